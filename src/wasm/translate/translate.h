/* From WebAssembly to weft's IR, on the public builder alone. */
#pragma once

#include "wasm/module.h"

/* A function is a plain address: its store keeps it until that is freed. */
static inline weft_type ir_type(value_type type)
{
    switch (type) {
    case WEFT_WASM_I32:
        return WEFT_I32;
    case WEFT_WASM_F32:
        return WEFT_F32;
    case WEFT_WASM_F64:
        return WEFT_F64;
    case WEFT_WASM_V128:
        return WEFT_V128;
    default:
        return is_managed(type) ? WEFT_REF : WEFT_I64;
    }
}

/* NULL if memory ran out. */
const weft_signature *wasm_ir_signature(weft_engine *engine, weft_wasm_signature signature);

/* Fills in the `instances` of each type. Requires the notes of validation. */
void wasm_find_method_tables(weft_wasm_module *module);

/* Builds the body of a validated function; `data` is its module_function. It only reads the module,
 * so it may run on any thread. */
void wasm_translate(weft_builder *builder, void *data);

/* The code behind host functions of this signature, which must outlive it, as must `memory`. Its
 * context is the host_function. */
weft_function *wasm_declare_host_entry(weft_engine *engine, const char *name,
                                       const weft_wasm_signature *signature, arena *memory);
