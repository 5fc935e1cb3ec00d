/* Matching a module's imports with what a store defines. */
#pragma once

#include "wasm/instance.h"

/* Finds an item for each import. `keys` are those of the module's types in this store. */
weft_error *wasm_resolve_imports(weft_wasm_store *store, const weft_wasm_module *module,
                                 const type_key *keys, weft_wasm_item *items, arena *scratch);

/* Puts those items in their slots. */
void wasm_bind_imports(weft_wasm_instance *instance, const type_key *keys,
                       const weft_wasm_item *items);
