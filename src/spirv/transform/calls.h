/* Functions and the calls of them. */
#pragma once

#include "spirv/module.h"

enum { SPIRV_MOST_PARAMETERS = 255 };

typedef VECTOR(spirv_instruction *) spirv_instructions;

static inline bool spirv_is_call(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpFunctionCall;
}

static inline bool spirv_is_return(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpReturn || instruction->opcode == SpvOpReturnValue;
}

bool spirv_is_entry_point(const spirv_module *module, const spirv_function *function);

/* NULL unless `id` is a function with a body. */
spirv_function *spirv_function_of(const spirv_module *module, spirv_id id);

/* Gathers the calls of the function. False if anything else depends on its signature, as an entry
 * point or an export does. */
bool spirv_find_calls(arena *memory, const spirv_module *module, const spirv_function *function,
                      spirv_instructions *calls);

/* Gives the function the type that its result and its parameters now call for. */
void spirv_update_signature(spirv_module *module, spirv_function *function, spirv_id fresh);
