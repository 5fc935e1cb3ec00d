/* add-dead-continue BLOCK TARGET WITNESS FRESH: adds a branch that is never taken, to the continue
 * target of the innermost loop around the block. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/dead_edge.h"

static spirv_id continue_target(const spirv_structure *structure, spirv_nesting nesting,
                                random_source *random)
{
    (void)random;
    if (nesting.loop == NO_INDEX || nesting.is_continuing)
        return 0;
    return spirv_merge(structure->branches.blocks[nesting.loop])->operands[1];
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    return spirv_propose_dead_edge(subject, random, continue_target, operands);
}

static const char *target_rule(const spirv_structure *structure, const spirv_block *source,
                               const spirv_block *target)
{
    spirv_id legal =
        continue_target(structure, spirv_nesting_at_exit(structure, source->index), NULL);
    if (!legal)
        return "the block is not in the body of a loop";
    return legal == target->id ? NULL : "the target does not continue the innermost loop";
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    return spirv_dead_edge_obstacle(subject, step, target_rule);
}

const transformation spirv_step_add_dead_continue = {
    .name = "add-dead-continue",
    .operand_count = 4,
    .propose = propose,
    .obstacle = obstacle,
    .apply = spirv_add_dead_edge,
};
