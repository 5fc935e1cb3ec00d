/* Structured control flow (section 2.11 of the specification), in near-linear time.
 *
 * The rules speak of constructs, which are sets of blocks; to list them would take time in
 * proportion to the depth of nesting. But merges and continue targets count as edges, so once a
 * header is known to dominate them, they are its children in the dominator tree. A construct is
 * then a subtree less one or two others: membership takes a few comparisons, and any two constructs
 * are nested or apart. So each branch need only be held against the innermost construct that it
 * leaves and the innermost that it enters, which one pass down the tree finds.
 *
 * In these files, to dominate and to be reachable are meant structurally. */
#pragma once

#include "spirv/check/checker.h"

typedef struct spirv_structure {
    spirv_checker *checker;
    spirv_cfg cfg;  /* with the structural edges */
    graph branches; /* without them */

    /* By node; NO_INDEX where there is none. */
    uint32_t *merge;
    uint32_t *continue_target;
    uint32_t *latch; /* of a reachable loop header: its back-edge block */

    /* By reachable node, from spirv_check_constructs: the outermost block of the case that it lies
     * in, unless a loop is nearer. The switch's header is that block's immediate dominator. */
    uint32_t *case_of;
} spirv_structure;

/* In the order of their use. */
void spirv_check_loops(spirv_structure *shape);
void spirv_check_constructs(spirv_structure *shape);
void spirv_check_switches(const spirv_structure *shape);

/* These two need `shape` in scope. */
#define BLOCK(node) spirv_id_name(shape->checker->module, shape->cfg.blocks[node]->id)
#define reject_block(node, ...) \
    reject(shape->checker, spirv_terminator(shape->cfg.blocks[node]), __VA_ARGS__)

static inline bool ends_in_switch(const spirv_structure *shape, uint32_t node)
{
    return spirv_terminator(shape->cfg.blocks[node])->opcode == SpvOpSwitch;
}
