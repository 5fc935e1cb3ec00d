/* pass-through-phi ID OFFSET OPERAND FRESH: gives the block of the use a phi that takes the operand
 * on every way in, and itself on a back edge. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/use.h"

static bool comes_from_above(const fuzz_subject *subject, const spirv_use *use)
{
    (void)subject;
    return use->value->list != use->place->list && use->place->list->block->previous;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_use use;
    if (!spirv_propose_use(subject, random, comes_from_above, operands, &use))
        return false;
    spirv_propose_fresh(subject, operands, 1);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_use use;
    const char *reason = spirv_use_obstacle(subject, step, 1, &use);
    if (reason)
        return reason;
    if (!comes_from_above(subject, &use))
        return "the use is in the entry block, or in that of its value";
    const spirv_block *block = use.place->list->block;
    uint32_t count = spirv_predecessor_count(spirv_structure_around(subject, block), block->index);
    return count < SPIRV_MOST_WORDS / 2 - 1 ? NULL : "the block has too many predecessors";
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_builder builder;
    spirv_use use = spirv_begin_at_use(subject, step, &builder);
    const spirv_block *block = use.place->list->block;
    const spirv_structure *structure = spirv_structure_around(subject, block);
    arena *scratch = &subject->editor->scratch;
    arena_reset(scratch);
    index_vector pairs = {0};
    for_each_neighbour (source, structure->branches.flow.predecessors, block->index) {
        const spirv_block *parent = structure->branches.blocks[source];
        bool is_back_edge = spirv_dominates(structure, block, parent);
        vector_push(scratch, &pairs, is_back_edge ? builder.next : *use.operand);
        vector_push(scratch, &pairs, parent->id);
    }
    builder.place = block->body.first->next;
    *use.operand = spirv_build(&builder, SpvOpPhi, use.type->result, pairs.items, pairs.count);
}

const transformation spirv_step_pass_through_phi = {
    .name = "pass-through-phi",
    .operand_count = 4,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
