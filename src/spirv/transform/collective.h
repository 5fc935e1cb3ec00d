/* Collective operations are those whose result depends on which invocations reach them together:
 * derivatives, barriers and subgroup operations. */
#pragma once

#include "spirv/module.h"

/* A function that is only declared may hold some. */
bool spirv_has_collectives(const spirv_module *module);

/* Whether there is one, or a call, from this instruction to the end of its block. */
bool spirv_may_be_collective_from(const spirv_module *module, const spirv_instruction *first);
