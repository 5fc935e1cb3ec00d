/* Value types and signatures: comparing, numbering and printing them. */
#pragma once

#include "base/text.h"
#include "weft/wasm.h"

static inline bool is_reference_type(weft_wasm_type type)
{
    return type == WEFT_WASM_FUNCREF || type == WEFT_WASM_EXTERNREF;
}

static inline bool is_value_type(weft_wasm_type type)
{
    return (type >= WEFT_WASM_V128 && type <= WEFT_WASM_I32) || is_reference_type(type);
}

/* Two signatures are the same if their keys are. A short signature spells out its own key, so
 * call_indirect compares with a constant, whichever module or store the callee comes from. A long
 * one has no such key, and is numbered by each store. */
typedef uint64_t signature_key;

#define NO_SIGNATURE ((signature_key)0)
#define FIRST_LONG_SIGNATURE ((signature_key)1 << 63)

/* NO_SIGNATURE if the signature is long. */
signature_key wasm_short_signature_key(weft_wasm_signature signature);

bool wasm_same_types(const weft_wasm_type *a, uint32_t a_count, const weft_wasm_type *b,
                     uint32_t b_count);

const char *wasm_kind_name(weft_wasm_kind kind);

/* As in "function (i32, i32) -> (i64)" or "memory of 1 to 2 pages". */
const char *wasm_describe(arena *memory, const weft_wasm_description *description);

/* A terminated copy that is safe to print: control characters become escapes. */
weft_wasm_name wasm_printable_name(arena *memory, weft_wasm_name name);
