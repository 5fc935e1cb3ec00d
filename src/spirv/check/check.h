/* Checks a module against the specification and its environment, in near-linear time. */
#pragma once

#include "spirv/environment.h"

/* Gives the first broken rule. `environment` may be NULL.
 *
 * Though the module is const, this sets each block's `index`, borrows its arena's `on_exhausted`,
 * and makes a message's names in that arena: no other thread may use the module meanwhile. */
weft_error *spirv_check(arena *scratch, const spirv_module *module,
                        const spirv_environment *environment);
