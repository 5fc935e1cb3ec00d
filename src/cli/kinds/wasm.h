/* A WebAssembly program, as the command holds it. */
#pragma once

#include "cli/cache.h"
#include "weft/wasm.h"

typedef struct module_file {
    const char *name; /* under which --preload offers its exports */
    input_file input;
    cache_entry *cached; /* NULL without a cache */
    weft_wasm_module *module;
} module_file;

typedef struct guest {
    const command_line *line;
    weft_engine *engine;
    module_file *files; /* those of --preload, and then FILE */
    uint32_t file_count;
    weft_wasm_module *module; /* FILE's */
    weft_wasm_store *store;
    weft_wasi *wasi;
} guest;

/* A failure of a preloaded module is reported under that file's name. */
weft_error *guest_blame(const module_file *file, weft_error *error);

/* Instantiates each module in turn, and leaves FILE's instance. */
weft_error *guest_instantiate(guest *program, weft_wasm_instance **instance);
