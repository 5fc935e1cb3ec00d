/* Imports that nothing in the store provides: they are all named in one error, or the functions
 * among them are defined as traps. */
#include "base/error.h"
#include "wasm/instance.h"

static const char *full_name(arena *memory, const weft_wasm_import *import)
{
    return text_format(memory, "%s.%s", wasm_printable_name(memory, import->module).text,
                       wasm_printable_name(memory, import->name).text);
}

weft_error *wasm_refuse_missing_imports(weft_wasm_store *store, const weft_wasm_module *module,
                                        arena *scratch)
{
    VECTOR(const char *) missing = {0};
    for (uint32_t i = 0; i < module->imports.count; i++) {
        const weft_wasm_import *import = &module->imports.items[i];
        if (!wasm_find_definition(store, import->module, import->name))
            vector_push(scratch, &missing,
                        text_format(scratch, "%s, a %s", full_name(scratch, import),
                                    wasm_describe(scratch, &import->description)));
    }
    if (missing.count <= 1)
        return missing.count ? weft_error_new(WEFT_INVALID, "unknown import %s", missing.items[0])
                             : NULL;
    text_buffer list = {0};
    for (uint32_t i = 0; i < missing.count; i++)
        text_print(scratch, &list, "\n  %s", missing.items[i]);
    return weft_error_new(WEFT_INVALID, "unknown imports, %u in all:%s", missing.count, list.items);
}

static weft_error *trap(void *name, weft_wasm_instance *caller, const weft_wasm_value *arguments,
                        weft_wasm_value *results)
{
    (void)caller, (void)arguments, (void)results;
    return weft_error_new(WEFT_TRAP, "call of the unknown import %s", (const char *)name);
}

/* Leaves `*name` NULL if the import is provided. */
static weft_error *name_if_missing(weft_wasm_store *store, const weft_wasm_import *import,
                                   const char **name)
{
    RETURN_IF_EXHAUSTED(store);
    if (!wasm_find_definition(store, import->module, import->name))
        *name = full_name(&store->memory, import);
    return NULL;
}

weft_error *weft_wasm_define_traps(weft_wasm_store *store, const weft_wasm_module *module)
{
    weft_error *error = NULL;
    for (uint32_t i = 0; i < module->imports.count && !error; i++) {
        const weft_wasm_import *import = &module->imports.items[i];
        const char *name = NULL;
        if (import->description.kind == WEFT_WASM_FUNCTION)
            error = name_if_missing(store, import, &name);
        if (name)
            error = weft_wasm_define_function(store, import->module.text, import->name.text,
                                              import->description.signature, trap, (char *)name);
    }
    return error;
}
