/* What the steps on SPIR-V share: naming places, drawing them, and cutting blocks.
 *
 * A step that makes ids has an operand FRESH, the first of a run that it may use. The run is long
 * enough for the types and constants that the step needs, in case no earlier step has made them. */
#pragma once

#include "fuzz/steps.h"
#include "spirv/transform/editor.h"

/* Whether a step is worth trying on the instruction. A label stands for its block. */
typedef bool spirv_filter(const spirv_instruction *instruction);

struct fuzz_subject {
    spirv_editor *editor;
    spirv_module *module;
    spirv_id first_fresh;
    spirv_id next_fresh; /* above every run that a step has been given */
    spirv_id proposed_end;
    index_vector built_ins; /* the variables that can be witnesses */

    spirv_filter *filter; /* that the `candidates` have passed since the latest step, or NULL */
    VECTOR(spirv_instruction *) candidates;
};

/* To be called after each effect. */
void spirv_settle(fuzz_subject *subject);

static inline const spirv_structure *spirv_structure_around(fuzz_subject *subject,
                                                            const spirv_block *block)
{
    return spirv_structure_of(subject->editor, block->body.function);
}

/* The block that an operand names, or NULL. */
static inline spirv_block *spirv_step_block(const fuzz_subject *subject, fuzz_step step,
                                            uint32_t operand)
{
    return spirv_block_of(subject->module, step.operands[operand]);
}

/* The instruction of a block that the first two operands, ID OFFSET, name; or NULL. */
spirv_instruction *spirv_step_place(const fuzz_subject *subject, fuzz_step step);

/* ---- Proposals ---- */

/* A random instruction of a block that passes the filter, or NULL. */
spirv_instruction *spirv_draw(fuzz_subject *subject, random_source *random, spirv_filter *filter);

/* The same, but now and then one that an earlier step has made, so that steps build on each other
 * even in a large module. */
spirv_instruction *spirv_draw_often_new(fuzz_subject *subject, random_source *random,
                                        spirv_filter *filter);

/* As spirv_draw, for a block, whose id becomes the next operand. */
spirv_block *spirv_propose_block(fuzz_subject *subject, random_source *random, spirv_filter *filter,
                                 index_vector *operands);

static inline void spirv_propose(fuzz_subject *subject, index_vector *operands, uint32_t operand)
{
    vector_push(subject->module->memory, operands, operand);
}

void spirv_propose_fresh(fuzz_subject *subject, index_vector *operands, uint32_t count);

/* Adds the operands ID OFFSET. */
void spirv_propose_place(fuzz_subject *subject, index_vector *operands,
                         const spirv_instruction *place);

spirv_filter spirv_may_start_block;
spirv_filter spirv_labels_any_block, spirv_labels_jump, spirv_labels_branch, spirv_labels_loop;

/* ---- Obstacles: each gives a reason, or NULL ---- */

/* Of a step whose last operand is FRESH. */
const char *spirv_fresh_obstacle(const fuzz_subject *subject, fuzz_step step, uint32_t count);

/* `block` may be NULL. */
const char *spirv_liveness_obstacle(fuzz_subject *subject, const spirv_block *block);

/* To nesting `levels` more constructs in the function of this block. */
const char *spirv_nesting_obstacle(fuzz_subject *subject, const spirv_block *block,
                                   uint32_t levels);

/* To making one new construct there. */
const char *spirv_depth_obstacle(fuzz_subject *subject, const spirv_block *block);

/* To starting a new block at this instruction. */
const char *spirv_cut_obstacle(fuzz_subject *subject, const spirv_instruction *first);

/* The first instruction after all that must open the block. */
spirv_instruction *spirv_first_movable(const spirv_module *module, const spirv_block *block);

/* ---- Effects ---- */

static inline spirv_id spirv_step_fresh(fuzz_step step)
{
    return step.operands[step.operand_count - 1];
}

spirv_block *spirv_add_block(spirv_module *module, spirv_block *previous, spirv_id id);
void spirv_end_with_jump(spirv_module *module, spirv_block *block, const spirv_block *target);

/* Moves the instructions from `first` on to a new block, and gives that. The old one branches to
 * it.
 */
spirv_block *spirv_cut(fuzz_subject *subject, spirv_instruction *first, spirv_id id);

/* Turns the block's OpBranch into an OpBranchConditional. */
void spirv_make_conditional(spirv_module *module, spirv_block *block, spirv_id condition,
                            spirv_id if_true, spirv_id if_false);

/* The same, as the header of a new selection. */
void spirv_make_selection(spirv_module *module, spirv_block *block, spirv_id condition,
                          spirv_id if_true, spirv_id if_false, const spirv_block *merge);
