/* Where each block of a valid function stands among its constructs. A snapshot, like its graphs. */
#pragma once

#include "spirv/cfg.h"

/* The merge instructions that concern a block, each NULL if there is none. An instruction stands
 * for its construct, because it outlives the joining of blocks. */
typedef struct spirv_role {
    spirv_instruction *merges;    /* that names it as the merge block */
    spirv_instruction *continues; /* of another block, that names it as the continue target */
    spirv_instruction *is_case_of;
} spirv_role;

/* The headers, as nodes, of the innermost constructs around a block; NO_INDEX where there is none.
 * A header stands outside its own construct. */
typedef struct spirv_nesting {
    uint32_t header;
    uint32_t loop;
    uint32_t breakable; /* a loop or a switch */
    uint16_t depth;
    bool is_continuing;     /* in the continue construct of `loop` */
    bool is_under_continue; /* in that of any loop, which no return may leave */
} spirv_nesting;

/* Only structurally reachable headers count. In a kernel nothing says that they nest. */
typedef struct spirv_structure {
    spirv_cfg branches;
    spirv_cfg structural;
    spirv_role *roles;       /* by node */
    spirv_nesting *nestings; /* by node */
    uint32_t deepest;
} spirv_structure;

spirv_structure spirv_structure_new(arena *memory, const spirv_module *module,
                                    const spirv_function *function);

/* The nesting of a block's branch, which lies inside any construct that the block heads. */
spirv_nesting spirv_nesting_at_exit(const spirv_structure *structure, uint32_t node);

/* The instruction that runs last before this one on every path, or NULL. */
const spirv_instruction *spirv_dominating(const spirv_structure *structure,
                                          const spirv_instruction *place);

static inline bool spirv_is_live(const spirv_structure *structure, const spirv_block *block)
{
    return is_reachable(&structure->branches.order, block->index);
}

static inline bool spirv_dominates(const spirv_structure *structure, const spirv_block *above,
                                   const spirv_block *below)
{
    return dominates(&structure->branches.dominators, above->index, below->index);
}

/* Whether it is a merge block or a continue target. */
static inline bool spirv_is_join(const spirv_structure *structure, uint32_t node)
{
    return structure->roles[node].merges || structure->roles[node].continues;
}

static inline uint32_t spirv_predecessor_count(const spirv_structure *structure, uint32_t node)
{
    return adjacency_count(structure->branches.flow.predecessors, node);
}

static inline bool spirv_heads(const spirv_block *block, uint32_t merge_opcode)
{
    return spirv_merge(block) && spirv_merge(block)->opcode == merge_opcode;
}

static inline bool spirv_ends_in(const spirv_block *block, uint32_t opcode)
{
    return spirv_terminator(block)->opcode == opcode;
}
