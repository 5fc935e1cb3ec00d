/* A WebAssembly program, as the command holds it. */
#pragma once

#include "cli/cache.h"
#include "weft/wasm.h"

#include <stdatomic.h>

typedef struct module_file {
    const char *name; /* under which --preload offers its exports */
    input_file input;
    cache_entry *cached; /* NULL without a cache */
    weft_wasm_module *module;
    weft_wasm_instance *instance; /* the first thread's */
} module_file;

/* A shared memory that modules import, and that no preloaded one offers them. */
typedef struct supplied_memory {
    const weft_wasm_import *import;
    weft_wasm_bounds64 pages;
    weft_wasm_memory *memory;
} supplied_memory;

typedef struct guest {
    const command_line *line;
    weft_engine *engine;
    module_file *files; /* those of --preload, and then FILE */
    uint32_t file_count;
    atomic_uint ready_count; /* the files that the first thread has instantiated */
    VECTOR(supplied_memory) supplied;
    weft_wasm_module *module; /* FILE's */
    weft_wasm_store *store;
    weft_wasi *wasi;
} guest;

/* A failure of a preloaded module is reported under that file's name. */
weft_error *guest_blame(const module_file *file, weft_error *error);

/* Whether any of its modules imports wasi.thread-spawn. */
bool guest_has_threads(const guest *program);

/* Instantiates each module in turn, and leaves FILE's instance. */
weft_error *guest_instantiate(guest *program, weft_wasm_instance **instance);
