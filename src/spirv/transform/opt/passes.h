/* The passes of `weft opt`. Each takes a valid and tidy function, and says whether it changed the
 * graph. If so, the function must be tidied again, and only then is it sure to be valid.
 *
 * In a tidy function every block is reachable, except for stubs: merge blocks and continue targets
 * that a reachable header needs, and that hold only a terminator. */
#pragma once

#include "spirv/transform/editor.h"

typedef struct spirv_optimizer {
    spirv_editor *editor;
    spirv_module *module;
    spirv_function *function;
    bitset decorated;

    /* By id: what stands in for a value or a label that has been removed, or 0. */
    spirv_id *replacements;

    /* These two are for the shrinker. The second, unless it is NULL, says by a block's id which arm
     * its branch is to take, or 0 if it is to stay; conditions are then ignored. */
    bool keeps_phis;
    spirv_id *taken_arms;
} spirv_optimizer;

bool spirv_fold_branches(spirv_optimizer *optimizer);
bool spirv_merge_blocks(spirv_optimizer *optimizer);
bool spirv_thread_jumps(spirv_optimizer *optimizer);
bool spirv_lay_out(spirv_optimizer *optimizer);

/* Removes unreachable blocks, the pairs of phis for edges that are gone, and phis that choose
 * nothing, and puts each block after its dominator. */
void spirv_tidy(spirv_optimizer *optimizer);

/* Puts the blocks in an order that follows the structure, with the heavier arm of a branch first.
 */
void spirv_order_blocks(spirv_optimizer *optimizer);

/* Whether a shader's branch has no merge instruction although neither arm leaves a construct. That
 * is legal if an earlier branch has one of the arms too, so no edge may then be taken away. */
bool spirv_is_tangled(spirv_optimizer *optimizer);

/* Applies `replacements` to the parents that the function's phis name. */
void spirv_replace_parents(spirv_optimizer *optimizer);

static inline spirv_id spirv_replaced(const spirv_optimizer *optimizer, spirv_id id)
{
    return optimizer->replacements[id] ? optimizer->replacements[id] : id;
}

/* Also resets the scratch arena. */
static inline const spirv_structure *spirv_begin_pass(spirv_optimizer *optimizer)
{
    arena_reset(&optimizer->editor->scratch);
    return spirv_structure_of(optimizer->editor, optimizer->function);
}
