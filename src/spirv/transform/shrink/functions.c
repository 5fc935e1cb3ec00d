/* Passes on whole functions and their signatures. */
#include "spirv/transform/fuzz/steps.h"
#include "spirv/transform/shrink/passes.h"

/* Its calls go with it, and so does its entry point, unless that is the only one. */
void spirv_remove_functions(spirv_reducer *reducer)
{
    const spirv_module *module = reducer->module;
    const spirv_list *entries = &module->sections[SPIRV_ENTRY_POINTS];
    spirv_id only = entries->first && !entries->first->next ? entries->first->operands[1] : 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        spirv_instruction *opening = module->functions.items[i]->header.first;
        if (opening->result != only && spirv_cuts_next(reducer))
            spirv_remove(reducer, opening, 0);
    }
}

/* Another function takes the place of the first entry point's, which goes. */
void spirv_replace_entry_point(spirv_reducer *reducer)
{
    const spirv_module *module = reducer->module;
    spirv_instruction *entry = module->sections[SPIRV_ENTRY_POINTS].first;
    spirv_instruction *former = entry ? spirv_definition(module, entry->operands[1]) : NULL;
    for (uint32_t i = 0; former && i < module->functions.count; i++) {
        const spirv_instruction *opening = module->functions.items[i]->header.first;
        if (opening != former && opening->operands[1] == former->operands[1] &&
            spirv_cuts_next(reducer))
            entry->operands[1] = opening->result;
    }
    if (!former || entry->operands[1] == former->result)
        return;
    for_each_in_list (mode, &module->sections[SPIRV_EXECUTION_MODES])
        if (mode->operands[0] == former->result)
            mode->operands[0] = entry->operands[1];
    spirv_remove(reducer, former, 0);
}

static bool find_calls(const spirv_reducer *reducer, const spirv_function *function,
                       spirv_instructions *calls)
{
    return spirv_find_calls(reducer->module->memory, reducer->module, function, calls);
}

static void inline_only_call(spirv_reducer *reducer, spirv_function *function)
{
    spirv_instructions calls = {0};
    if (!find_calls(reducer, function, &calls) || calls.count != 1)
        return;
    fuzz_subject subject = {.editor = reducer->editor, .module = reducer->module};
    const uint32_t operands[] = {calls.items[0]->result, reducer->module->bound};
    fuzz_step step = {operands, COUNT_OF(operands)};
    if (spirv_step_inline_function.obstacle(&subject, step))
        return;
    spirv_step_inline_function.apply(&subject, step);
    spirv_remove(reducer, function->header.first, 0);
    spirv_finish_removals(reducer);
}

/* Backwards, since functions go on the way. */
void spirv_inline_only_calls(spirv_reducer *reducer)
{
    for (uint32_t i = reducer->module->functions.count; i-- > 0;)
        if (spirv_cuts_next(reducer))
            inline_only_call(reducer, reducer->module->functions.items[i]);
}

static void drop_argument(spirv_instruction *call, uint32_t operand)
{
    call->count--;
    memmove(call->operands + operand, call->operands + operand + 1,
            (call->count - operand) * sizeof *call->operands);
}

static bool remove_parameters(spirv_reducer *reducer, const spirv_function *function)
{
    bool has_changed = false;
    uint32_t operand = 1; /* of a call */
    for_each_in_list (parameter, &function->header) {
        if (parameter->opcode != SpvOpFunctionParameter)
            continue;
        spirv_instructions calls = {0};
        if (!spirv_cuts_next(reducer) || !find_calls(reducer, function, &calls)) {
            operand++;
            continue;
        }
        for (uint32_t i = 0; i < calls.count; i++)
            drop_argument(calls.items[i], operand);
        spirv_remove(reducer, parameter, 0);
        has_changed = true;
    }
    return has_changed;
}

void spirv_remove_parameters(spirv_reducer *reducer)
{
    spirv_module *module = reducer->module;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (!remove_parameters(reducer, module->functions.items[i]))
            continue;
        spirv_finish_removals(reducer);
        spirv_update_signature(module, module->functions.items[i], spirv_unused_id(module));
    }
}

static void remove_result(spirv_reducer *reducer, spirv_function *function)
{
    spirv_module *module = reducer->module;
    spirv_instructions calls = {0};
    if (!find_calls(reducer, function, &calls))
        return;
    spirv_id nothing =
        spirv_find_or_add(module, SpvOpTypeVoid, 0, NULL, 0, spirv_unused_id(module));
    for (uint32_t i = 0; i < calls.count; i++) {
        spirv_instruction *call = calls.items[i];
        spirv_insert_before(call, spirv_instruction_new(module, SpvOpFunctionCall, nothing,
                                                        spirv_unused_id(module), call->operands,
                                                        call->count));
        spirv_remove(reducer, call, 0);
    }
    for_each_block (block, function) {
        if (spirv_ends_in(block, SpvOpReturnValue)) {
            spirv_terminator(block)->opcode = SpvOpReturn;
            spirv_terminator(block)->count = 0;
        }
    }
    function->header.first->type = nothing;
    spirv_update_signature(module, function, spirv_unused_id(module));
}

/* Makes a function return nothing. */
void spirv_remove_results(spirv_reducer *reducer)
{
    const spirv_module *module = reducer->module;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        spirv_function *function = module->functions.items[i];
        if (!spirv_definition_as(module, function->header.first->type, SpvOpTypeVoid) &&
            spirv_cuts_next(reducer))
            remove_result(reducer, function);
    }
}
