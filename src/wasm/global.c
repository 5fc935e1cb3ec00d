/* Globals, as the embedder sees them. */
#include "base/error.h"
#include "wasm/instance.h"

weft_error *weft_wasm_global_new(weft_wasm_store *store, weft_wasm_value value, bool is_mutable,
                                 weft_wasm_global **global)
{
    *global = NULL;
    if (!wasm_is_public_type(value.type))
        return weft_error_new(WEFT_INVALID, "the global's value has no type");
    weft_wasm_global made = {store, {.type = value.type}, is_mutable, .is_of_host = true};
    weft_error *error = wasm_admit_value(store, made.type, &value, &made.value);
    if (error)
        return error;

    RETURN_IF_EXHAUSTED(store);
    weft_wasm_global *kept = arena_copy(&store->memory, &made, sizeof made);
    if (is_managed(value.type))
        vector_push(&store->memory, &store->managed_globals, kept);
    *global = kept;
    return NULL;
}

/* Without the memory to lend an object, the host gets a reference that has expired. */
weft_wasm_value weft_wasm_global_get(const weft_wasm_global *global)
{
    weft_wasm_value value = value_of_datum(wasm_top_type(global->type.type), &global->value);
    weft_error_free(lend_value(global->store, &value));
    return value;
}

weft_error *weft_wasm_global_set(weft_wasm_global *global, weft_wasm_value value)
{
    if (!global->is_mutable)
        return weft_error_new(WEFT_INVALID, "the global is immutable");
    weft_datum datum;
    weft_error *error = wasm_admit_value(global->store, global->type, &value, &datum);
    if (!error)
        global->value = datum;
    return error;
}
