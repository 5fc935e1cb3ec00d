/* The optimizer of SPIR-V's control flow. */
#pragma once

#include "spirv/module.h"
#include "weft/error.h"

/* Requires a valid module. Without `names`, repeats all passes while they find work. Fails only
 * on an unknown name, and then changes nothing. */
weft_error *spirv_optimize(spirv_module *module, const char *const *names, uint32_t count);
