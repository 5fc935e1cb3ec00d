/* select-to-branch SELECT FRESH: turns an OpSelect into an `if` and a phi. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/calls.h"
#include "spirv/transform/collective.h"

enum { ARM, MERGE, IDS_NEEDED };

static bool is_select(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpSelect;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *select = spirv_draw(subject, random, is_select);
    if (!select)
        return false;
    spirv_propose(subject, operands, select->result);
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

/* Invocations that part at the new branch are not sure to meet again. */
static bool may_precede_collective(fuzz_subject *subject, const spirv_instruction *select)
{
    const spirv_module *module = subject->module;
    const spirv_block *home = select->list->block;
    if (!subject->editor->has_collectives)
        return false;
    if (!spirv_is_entry_point(module, home->body.function) ||
        spirv_may_be_collective_from(module, select))
        return true;

    const spirv_cfg *cfg = &spirv_structure_around(subject, home)->branches;
    graph onward = cfg->flow;
    onward.entry = home->index;
    arena_reset(&subject->editor->scratch);
    graph_order order = graph_walk(&subject->editor->scratch, &onward);
    bool comes_again = false;
    for_each_neighbour (source, cfg->flow.predecessors, home->index)
        comes_again |= is_reachable(&order, source);
    for (uint32_t i = comes_again ? 0 : 1; i < order.count; i++)
        if (spirv_may_be_collective_from(module, cfg->blocks[order.preorder[i]]->body.first))
            return true;
    return false;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_module *module = subject->module;
    const spirv_instruction *select = spirv_definition_as(module, step.operands[0], SpvOpSelect);
    if (!select || !select->list->block)
        return "there is no such OpSelect";
    const spirv_instruction *type = spirv_type_of(module, select->operands[0]);
    if (!type || type->opcode != SpvOpTypeBool)
        return "its condition is not one boolean";
    if (spirv_definition_as(module, select->operands[0], SpvOpUndef))
        return "a branch on an undefined value is undefined";
    const char *reason = spirv_liveness_obstacle(subject, select->list->block);
    if (!reason)
        reason = spirv_cut_obstacle(subject, select);
    if (!reason)
        reason = spirv_depth_obstacle(subject, select->list->block);
    if (!reason && may_precede_collective(subject, select))
        return "other invocations might reach a collective operation together";
    return reason ? reason : spirv_fresh_obstacle(subject, step, IDS_NEEDED);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_instruction *select = spirv_definition(module, step.operands[0]);
    spirv_block *header = select->list->block;
    const spirv_block *merge = spirv_cut(subject, select, spirv_step_fresh(step) + MERGE);
    spirv_block *arm = spirv_add_block(module, header, spirv_step_fresh(step) + ARM);
    spirv_end_with_jump(module, arm, merge);
    spirv_make_selection(module, header, select->operands[0], arm->id, merge->id, merge);

    const uint32_t pairs[] = {select->operands[1], arm->id, select->operands[2], header->id};
    select->opcode = SpvOpPhi;
    spirv_set_operands(module, select, pairs, COUNT_OF(pairs));
}

const transformation spirv_step_select_to_branch = {
    .name = "select-to-branch",
    .operand_count = 2,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
