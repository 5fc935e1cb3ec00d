/* add-parameter ID OFFSET OPERAND FRESH: turns a constant operand into a new parameter of its
 * function, for which every call passes the constant. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/calls.h"
#include "spirv/transform/fuzz/use.h"

enum { PARAMETER, SIGNATURE, IDS_NEEDED };

static bool is_suitable(const fuzz_subject *subject, const spirv_use *use)
{
    return spirv_makes_constant(use->value) &&
           !spirv_is_entry_point(subject->module, use->place->list->function);
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_use use;
    if (!spirv_propose_use(subject, random, is_suitable, operands, &use))
        return false;
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

static bool find_calls(fuzz_subject *subject, const spirv_function *function,
                       spirv_instructions *calls)
{
    arena_reset(&subject->editor->scratch);
    return spirv_find_calls(&subject->editor->scratch, subject->module, function, calls);
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_use use;
    const char *reason = spirv_use_obstacle(subject, step, IDS_NEEDED, &use);
    if (reason)
        return reason;
    if (!spirv_makes_constant(use.value))
        return "the operand is no constant";
    const spirv_function *function = use.place->list->function;
    if (!find_calls(subject, function, &(spirv_instructions){0}))
        return "more than calls depend on the function's signature";
    const spirv_instruction *signature =
        spirv_definition(subject->module, function->header.first->operands[1]);
    return signature->count <= SPIRV_MOST_PARAMETERS ? NULL : "the function has 255 parameters";
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_builder builder;
    spirv_use use = spirv_begin_at_use(subject, step, &builder);
    spirv_function *function = use.place->list->function;
    spirv_id fresh = spirv_step_fresh(step);
    spirv_append(&function->header,
                 spirv_instruction_new(module, SpvOpFunctionParameter, use.type->result,
                                       fresh + PARAMETER, NULL, 0));
    spirv_update_signature(module, function, fresh + SIGNATURE);
    *use.operand = fresh + PARAMETER;

    spirv_instructions calls = {0};
    find_calls(subject, function, &calls);
    for (uint32_t i = 0; i < calls.count; i++)
        spirv_add_operand(module, calls.items[i], use.value->result);
}

const transformation spirv_step_add_parameter = {
    .name = "add-parameter",
    .operand_count = 4,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
