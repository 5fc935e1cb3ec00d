/* The reference interpreter: what a function means, with no folding, pass or machine code between.
 *
 * It is the oracle for the compiler's tests. Nothing in it is meant to be fast. */
#pragma once

#include "tools/ir_reader/read.h"

/* A check that fails means this trap, so a deoptimizer that raises it agrees. */
enum { TRAP_OF_FAILED_CHECK = WEFT_TRAP_USER + 100 };

typedef struct interpreter_options {
    void *context;
    uint64_t step_limit; /* instructions before WEFT_INTERRUPTED, or 0 for no limit */

    /* An access with WEFT_MAY_FAULT traps unless it lies within these bytes. */
    const uint8_t *mapped;
    size_t mapped_size;

    /* Targets of indirect calls, beyond those whose address the interpreted code takes. */
    weft_function *const *targets;
    uint32_t target_count;
} interpreter_options;

/* As weft_run, but C code that it calls must not use weft_raise. */
weft_error *interpret(weft_function *entry, const interpreter_options *options,
                      const weft_datum *arguments, weft_datum *results);

/* NULL if the module has none of that name. */
text_function *find_text_function(const text_module *module, const char *name);
