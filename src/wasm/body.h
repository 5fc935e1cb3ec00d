/* The parts of a function body that validation and translation read alike. */
#pragma once

#include "wasm/module.h"

typedef struct local_run {
    uint32_t end; /* one past the index of its last local */
    value_type type;
} local_run;

/* The types of a function's parameters and locals. Five bytes can declare thousands, so only as
 * many are spelled out as the body has bytes; the others are searched for. */
typedef struct wasm_locals {
    const function_type *signature;
    VECTOR(local_run) runs;
    VECTOR(value_type) first_types;
    uint32_t count;
} wasm_locals;

/* Reads the declarations that open a body. `locals` is all zeros, or was used for another body. */
void wasm_read_locals(wasm_locals *locals, wasm_reader *reader, const weft_wasm_module *module,
                      const function_type *signature, arena *memory);

value_type wasm_search_local_type(const wasm_locals *locals, uint32_t index);

static inline value_type local_type(const wasm_locals *locals, uint32_t index)
{
    if (UNLIKELY(index >= locals->first_types.count))
        return wasm_search_local_type(locals, index);
    return locals->first_types.items[index];
}

/* The result lives as long as both the module and `memory`. */
const function_type *wasm_read_block_type(const weft_wasm_module *module, wasm_reader *reader,
                                          arena *memory);

/* What a branch to a frame of this form must carry. */
static inline type_list label_types(wasm_form form, const function_type *type)
{
    return form == FORM_LOOP ? type->parameters : type->results;
}

/* A clause of a try_table. */
typedef struct catch_clause {
    uint32_t tag; /* NO_INDEX if it catches all */
    uint32_t label;
    bool gives_exception;
} catch_clause;

catch_clause wasm_read_catch_clause(const weft_wasm_module *module, wasm_reader *reader);

/* The immediates of br_on_cast and br_on_cast_fail. */
typedef struct cast_branch {
    uint32_t label;
    value_type from;
    value_type to;
    value_type rest; /* of a reference that fails the test */
} cast_branch;

cast_branch wasm_read_cast_branch(const weft_wasm_module *module, wasm_reader *reader);

/* The immediate of ref.test or ref.cast. */
static inline value_type read_cast_type(const weft_wasm_module *module, wasm_reader *reader,
                                        wasm_form form)
{
    bool admits_null = form == FORM_REF_TEST_NULL || form == FORM_REF_CAST_NULL;
    return wasm_read_heap_type(module, reader) | (admits_null ? 0 : TYPE_NOT_NULL);
}

/* Passes over the immediates of a valid instruction. */
void wasm_skip_immediates(wasm_reader *reader, const wasm_opcode *opcode);
