/* What the command does with a file of IR text. Results live in `memory`. */
#pragma once

#include "base/text.h"
#include "weft/weft.h"

typedef struct ir_source {
    const char *text;
    size_t size;
} ir_source;

typedef struct ir_export {
    const char *name;
    weft_function *function;
    weft_type *parameters;
    weft_type *results;
    uint32_t parameter_count;
    uint32_t result_count;
} ir_export;

typedef VECTOR(ir_export) ir_exports;

weft_error *ir_check(arena *memory, ir_source source);

/* Gives the file's functions to the engine, and lists those that have a body. With `will_run`, each
 * must have one, and each symbol must be in the C library. */
weft_error *ir_load(arena *memory, ir_source source, weft_engine *engine, bool will_run,
                    ir_exports *exports);

/* Whether `ir_optimize` can run a step of that name. */
bool ir_has_step(const char *name);

/* Prints the functions after the optimizer. If any `steps` are named, the functions go through them
 * alone, just as they were written. */
weft_error *ir_optimize(arena *memory, ir_source source, weft_engine *engine,
                        const char *const *steps, uint32_t step_count, text_buffer *result);
