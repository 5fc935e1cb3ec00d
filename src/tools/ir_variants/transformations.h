/* The steps on weft's IR. docs/fuzzing.md lists their operands. */
#pragma once

#include "tools/ir_variants/subject.h"

/* Of reshape.c. */
extern const transformation ir_move_block_down, ir_split_block, ir_merge_blocks,
    ir_add_loop_preheader, ir_add_dead_edge, ir_toggle_cold;

/* Of rewrite.c. */
extern const transformation ir_swap_branch_operands, ir_set_branch_weights, ir_swap_parameters,
    ir_select_to_branch, ir_pass_through_variable, ir_pass_through_slot;

/* The block that a step's first operand names. */
static inline loose_block *block_of(const fuzz_subject *subject, fuzz_step step)
{
    return find_block(subject, step.operands[0]);
}

/* The proposal of a step that takes a block and nothing else. */
bool propose_any_block(fuzz_subject *subject, random_source *random, index_vector *operands);
