/* Checks a module's control flow, SSA, layout and limits, in near-linear time. */
#pragma once

#include "spirv/environment.h"

/* Gives the first broken rule. `environment` may be NULL. Sets each block's `index`. */
weft_error *spirv_check(arena *scratch, const spirv_module *module,
                        const spirv_environment *environment);
