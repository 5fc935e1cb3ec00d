#include "spirv/transform/calls.h"

#include "spirv/operands.h"
#include "spirv/transform/types.h"

spirv_function *spirv_function_of(const spirv_module *module, spirv_id id)
{
    const spirv_instruction *opening = spirv_definition_as(module, id, SpvOpFunction);
    return opening && opening->list->function->first ? opening->list->function : NULL;
}

bool spirv_is_entry_point(const spirv_module *module, const spirv_function *function)
{
    for_each_in_list (entry, &module->sections[SPIRV_ENTRY_POINTS])
        if (entry->operands[1] == function->header.first->result)
            return true;
    return false;
}

typedef struct call_search {
    arena *memory;
    const spirv_module *module;
    spirv_id function;
    spirv_instructions *calls;
    bool has_other_use;
} call_search;

static void look_for_use(void *context, spirv_instruction *user)
{
    call_search *search = context;
    if (user->opcode == SpvOpName || spirv_is_hint(user))
        return;
    for_each_id (id, search->module, user) {
        if (*id != search->function)
            continue;
        if (user->opcode == SpvOpFunctionCall)
            vector_push(search->memory, search->calls, user);
        else
            search->has_other_use = true;
    }
}

bool spirv_find_calls(arena *memory, const spirv_module *module, const spirv_function *function,
                      spirv_instructions *calls)
{
    call_search search = {memory, module, function->header.first->result, calls, false};
    spirv_visit(module, look_for_use, &search);
    return !search.has_other_use;
}

void spirv_update_signature(spirv_module *module, spirv_function *function, spirv_id fresh)
{
    index_vector types = {0};
    for_each_in_list (each, &function->header)
        if (each->opcode == SpvOpFunction || each->opcode == SpvOpFunctionParameter)
            vector_push(module->memory, &types, each->type);
    function->header.first->operands[1] =
        spirv_find_or_add(module, SpvOpTypeFunction, 0, types.items, types.count, fresh);
}
