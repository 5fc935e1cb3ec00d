/* The parts of a function body that validation and translation read alike. */
#pragma once

#include "wasm/module.h"

typedef struct local_run {
    uint32_t end; /* one past the index of its last local */
    weft_wasm_type type;
} local_run;

/* The types of a function's parameters and locals. Five bytes can declare thousands, so only as
 * many are spelled out as the body has bytes; the others are searched for. */
typedef struct wasm_locals {
    weft_wasm_signature signature;
    VECTOR(local_run) runs;
    VECTOR(weft_wasm_type) first_types;
    uint32_t count;
} wasm_locals;

/* Reads the declarations that open a body. `locals` is all zeros, or was used for another body. */
void wasm_read_locals(wasm_locals *locals, wasm_reader *reader, weft_wasm_signature signature,
                      arena *memory);

weft_wasm_type wasm_search_local_type(const wasm_locals *locals, uint32_t index);

static inline weft_wasm_type local_type(const wasm_locals *locals, uint32_t index)
{
    if (UNLIKELY(index >= locals->first_types.count))
        return wasm_search_local_type(locals, index);
    return locals->first_types.items[index];
}

/* The result lives as long as the module. */
const weft_wasm_signature *wasm_read_block_type(const weft_wasm_module *module,
                                                wasm_reader *reader);

typedef struct type_list {
    const weft_wasm_type *types;
    uint32_t count;
} type_list;

/* What a branch to a block, loop or if must carry. */
static inline type_list label_types(wasm_form form, const weft_wasm_signature *type)
{
    if (form == FORM_LOOP)
        return (type_list){type->parameters, type->parameter_count};
    return (type_list){type->results, type->result_count};
}

/* Passes over the immediates of a valid instruction. */
void wasm_skip_immediates(wasm_reader *reader, const wasm_opcode *opcode);
