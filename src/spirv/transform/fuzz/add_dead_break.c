/* add-dead-break BLOCK TARGET WITNESS FRESH: adds a branch that is never taken, to the merge block
 * of the innermost construct, switch or loop around the block. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/dead_edge.h"

static spirv_id choose_merge(const spirv_structure *structure, spirv_nesting nesting,
                             random_source *random)
{
    const uint32_t headers[] = {nesting.header, nesting.breakable, nesting.loop};
    uint32_t header = headers[random_below(random, COUNT_OF(headers))];
    return header == NO_INDEX ? 0 : spirv_merge(structure->branches.blocks[header])->operands[0];
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    return spirv_propose_dead_edge(subject, random, choose_merge, operands);
}

static const char *target_rule(const spirv_structure *structure, const spirv_block *source,
                               const spirv_block *target)
{
    const spirv_instruction *merge = structure->roles[target->index].merges;
    if (!merge)
        return "the target is no merge block";
    const spirv_block *header = merge->list->block;
    spirv_nesting nesting = spirv_nesting_at_exit(structure, source->index);
    if (header->index != nesting.header && header->index != nesting.breakable &&
        header->index != nesting.loop)
        return "the target does not end the innermost construct, switch or loop";
    if (header->index == nesting.loop && nesting.is_continuing &&
        spirv_terminator(source)->operands[0] != header->id)
        return "only the back-edge block may leave a continue construct";
    return NULL;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    return spirv_dead_edge_obstacle(subject, step, target_rule);
}

const transformation spirv_step_add_dead_break = {
    .name = "add-dead-break",
    .operand_count = 4,
    .propose = propose,
    .obstacle = obstacle,
    .apply = spirv_add_dead_edge,
};
