/* Checks what function.h promises: structure, types, and that definitions dominate their uses. */
#pragma once

#include "ir/function.h"

typedef struct ir_fault {
    const char *message; /* NULL if there is none */
    block_id block;
    value_id value; /* NO_VALUE if the fault is the block's own */
} ir_fault;

/* The first fault. With `checks_unreachable`, blocks that the entry does not reach must be sound
 * too, in all but dominance. */
ir_fault find_fault(const function *fn, arena *scratch, bool checks_unreachable);

/* The first fault as an error, which names values and blocks as `print_function_ids` does. */
weft_error *verify_function(const function *fn, arena *scratch);
