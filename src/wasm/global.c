/* Globals, as the embedder sees them. */
#include "base/error.h"
#include "wasm/instance.h"

weft_error *weft_wasm_global_new(weft_wasm_store *store, weft_wasm_value value, bool is_mutable,
                                 weft_wasm_global **global)
{
    *global = NULL;
    if (!is_value_type(value.type))
        return weft_error_new(WEFT_INVALID, "the global's value has no type");
    weft_error *error = wasm_admit_value(store, value.type, &value);
    if (error)
        return error;

    RETURN_IF_EXHAUSTED(store);
    *global = arena_array(&store->memory, weft_wasm_global, 1);
    **global = (weft_wasm_global){store, value.type, is_mutable, datum_of_value(&value)};
    return NULL;
}

weft_wasm_value weft_wasm_global_get(const weft_wasm_global *global)
{
    return value_of_datum(global->type, &global->value);
}

weft_error *weft_wasm_global_set(weft_wasm_global *global, weft_wasm_value value)
{
    if (!global->is_mutable)
        return weft_error_new(WEFT_INVALID, "the global is immutable");
    weft_error *error = wasm_admit_value(global->store, global->type, &value);
    if (!error)
        global->value = datum_of_value(&value);
    return error;
}
