#include "spirv/transform/fuzz/use.h"

enum { STEP_OPERAND = 2, DRAWS = 32 };

static const char *find_use(fuzz_subject *subject, spirv_instruction *user, uint32_t operand,
                            spirv_use *use)
{
    const spirv_module *module = subject->module;
    if (!user)
        return "no block has such an instruction";
    if (!spirv_takes_any_value(module, user, operand))
        return "there is no such operand, or it cannot be just any value";
    spirv_id *id = &user->operands[operand];
    if (!spirv_is_plain_value(subject->editor, *id))
        return "the operand is no plain value";
    *use = (spirv_use){id, spirv_definition(module, *id), spirv_type_of(module, *id), user};
    if (user->opcode == SpvOpPhi)
        use->place = spirv_exit(spirv_block_of(module, id[1]));
    else if (!user->next)
        use->place = spirv_exit(user->list->block);
    return NULL;
}

static bool has_operands(const spirv_instruction *instruction)
{
    return instruction->count > 0 && instruction->opcode != SpvOpVariable &&
           instruction->opcode != SpvOpLoad && instruction->opcode != SpvOpBranch;
}

bool spirv_propose_use(fuzz_subject *subject, random_source *random, spirv_use_filter *filter,
                       index_vector *operands, spirv_use *use)
{
    for (uint32_t i = 0; i < DRAWS; i++) {
        spirv_instruction *user = spirv_draw_often_new(subject, random, has_operands);
        uint32_t operand = user ? random_below(random, user->count) : 0;
        if (find_use(subject, user, operand, use) || (filter && !filter(subject, use)))
            continue;
        spirv_propose_place(subject, operands, user);
        spirv_propose(subject, operands, operand);
        return !spirv_liveness_obstacle(subject, use->place->list->block);
    }
    return false;
}

const char *spirv_use_obstacle(fuzz_subject *subject, fuzz_step step, uint32_t id_count,
                               spirv_use *use)
{
    const char *reason =
        find_use(subject, spirv_step_place(subject, step), step.operands[STEP_OPERAND], use);
    if (!reason)
        reason = spirv_liveness_obstacle(subject, use->place->list->block);
    return reason ? reason : spirv_fresh_obstacle(subject, step, id_count);
}

spirv_use spirv_begin_at_use(fuzz_subject *subject, fuzz_step step, spirv_builder *builder)
{
    spirv_use use = {0};
    find_use(subject, spirv_step_place(subject, step), step.operands[STEP_OPERAND], &use);
    *builder = (spirv_builder){subject->module, use.place, spirv_step_fresh(step)};
    return use;
}
