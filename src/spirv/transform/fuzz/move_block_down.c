/* move-block-down BLOCK: swaps the block with the one after it. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/operands.h"

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    return spirv_propose_block(subject, random, spirv_labels_any_block, operands);
}

static bool uses_ids_of(const spirv_module *module, const spirv_block *user,
                        const spirv_block *home)
{
    for_each_in_list (instruction, &user->body)
        for_each_id (id, module, instruction)
            if (spirv_definition(module, *id)->list == &home->body)
                return true;
    return false;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *block = spirv_step_block(subject, step, 0);
    const char *reason = spirv_liveness_obstacle(subject, block);
    if (reason)
        return reason;
    const spirv_block *next = block->next;
    if (!block->previous)
        return "the block is the entry of its function";
    if (!next)
        return "the block is the last of its function";
    const spirv_structure *structure = spirv_structure_around(subject, block);
    if (spirv_dominates(structure, block, next))
        return "the block dominates the next";
    if (!spirv_is_live(structure, next) && uses_ids_of(subject->module, next, block))
        return "the next block is unreachable, and uses an id that this one defines";
    return NULL;
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_block *block = spirv_step_block(subject, step, 0);
    spirv_block_move_after(block->next, block);
}

const transformation spirv_step_move_block_down = {
    .name = "move-block-down",
    .operand_count = 1,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
