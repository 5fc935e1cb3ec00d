/* add-dead-block BLOCK WITNESS FRESH: ends the block with an `if` that is never taken.
 *
 * Running the new arm would show, so no compiler may drop it: it zeroes what the block stored last,
 * or else returns early. Where it can do neither it is empty. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/values.h"

enum { ARM = SPIRV_CONDITION_IDS, MERGE, ZERO, IDS_NEEDED };

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_block *block =
        spirv_propose_block(subject, random, spirv_labels_any_block, operands);
    if (spirv_liveness_obstacle(subject, block))
        return false;
    spirv_propose_witness(subject, random, spirv_exit(block), operands);
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *block = spirv_step_block(subject, step, 0);
    const char *reason = spirv_liveness_obstacle(subject, block);
    if (!reason)
        reason = spirv_cut_obstacle(subject, spirv_exit(block));
    if (!reason)
        reason = spirv_depth_obstacle(subject, block);
    if (!reason)
        reason = spirv_witness_obstacle(subject, step.operands[1], spirv_exit(block));
    return reason ? reason : spirv_fresh_obstacle(subject, step, IDS_NEEDED);
}

static bool add_store(spirv_module *module, const spirv_block *header, spirv_block *arm,
                      spirv_id fresh)
{
    for (const spirv_instruction *each = header->body.last; each; each = each->previous) {
        spirv_id type =
            each->opcode == SpvOpStore ? spirv_definition(module, each->operands[1])->type : 0;
        if (!spirv_has_zero(module, type))
            continue;
        spirv_instruction *store =
            spirv_instruction_new(module, SpvOpStore, 0, 0, each->operands, each->count);
        store->operands[1] = spirv_zero(module, type, fresh);
        spirv_append(&arm->body, store);
        return true;
    }
    return false;
}

static bool add_return(spirv_module *module, spirv_block *arm, spirv_id fresh)
{
    spirv_id type = arm->body.function->header.first->type;
    if (spirv_definition_as(module, type, SpvOpTypeVoid))
        spirv_append(&arm->body, spirv_instruction_new(module, SpvOpReturn, 0, 0, NULL, 0));
    else if (spirv_has_zero(module, type))
        spirv_append(&arm->body,
                     SPIRV_NEW(module, SpvOpReturnValue, 0, 0, spirv_zero(module, type, fresh)));
    return arm->body.last->opcode != SpvOpLabel;
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_block *header = spirv_step_block(subject, step, 0);
    bool may_return =
        !spirv_structure_around(subject, header)->nestings[header->index].is_under_continue;
    spirv_witness witness = spirv_witness_at(subject, step.operands[1], spirv_exit(header));
    spirv_id fresh = spirv_step_fresh(step);
    const spirv_block *merge = spirv_cut(subject, spirv_exit(header), fresh + MERGE);

    spirv_block *arm = spirv_add_block(module, header, fresh + ARM);
    if (add_store(module, header, arm, fresh + ZERO) || !may_return ||
        !add_return(module, arm, fresh + ZERO))
        spirv_end_with_jump(module, arm, merge);
    spirv_id never = spirv_hidden_condition(module, spirv_exit(header), witness, false, fresh);
    spirv_make_selection(module, header, never, arm->id, merge->id, merge);
}

const transformation spirv_step_add_dead_block = {
    .name = "add-dead-block",
    .operand_count = 3,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
