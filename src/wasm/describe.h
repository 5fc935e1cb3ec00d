/* Types and names, as error messages show them. */
#pragma once

#include "wasm/types.h"

const char *wasm_kind_name(weft_wasm_kind kind);

/* As the text format spells it, such as "(ref null 3)". Without `types`, a defined type is shown
 * only by its kind. */
const char *wasm_describe_type(arena *memory, const defined_type *types, value_type type);

/* As in "function (i32, i32) -> (i64)" or "memory of 1 to 2 pages". */
const char *wasm_describe(arena *memory, const weft_wasm_description *description);

/* A terminated copy that is safe to print: control characters become escapes. */
weft_wasm_name wasm_printable_name(arena *memory, weft_wasm_name name);
