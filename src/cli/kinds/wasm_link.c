/* Gives a WebAssembly program what it imports: preloaded modules, shared memories and threads. */

#include "cli/kind.h"
#include "cli/kinds/wasm.h"
#include "cli/report.h"

enum { MOST_GUEST_THREADS = 1024 };

weft_error *guest_blame(const module_file *file, weft_error *error)
{
    if (!error || !file->name || weft_error_status(error) == WEFT_INTERRUPTED)
        return error;
    return exit_with(input_report(&file->input, error));
}

/* To the library, zero means no cap; one byte admits no page either. */
static weft_wasm_limits limits_of(const command_line *line)
{
    uint64_t most_memory = option_size(line, OPTION_MAX_MEMORY, UINT64_MAX);
    return (weft_wasm_limits){.memory_bytes = MAX(most_memory, 1)};
}

static weft_error *tolerate_unknown(const guest *program, weft_wasm_store *store,
                                    const module_file *file)
{
    bool is_asked = option_choice(program->line, OPTION_UNKNOWN_IMPORTS) != 0;
    return is_asked ? weft_wasm_define_traps(store, file->module) : NULL;
}

/* ---- Shared memories ---- */

static uint32_t count_shared_imports(const weft_wasm_module *module)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < weft_wasm_import_count(module); i++)
        count += weft_wasm_import_at(module, i)->description.bounds64.is_shared;
    return count;
}

static weft_error *supply_memory(weft_wasm_store *store, const weft_wasm_import *import,
                                 uint64_t most_bytes)
{
    weft_wasm_bounds64 pages = import->description.bounds64;
    pages.maximum = MIN(pages.maximum, most_bytes / WEFT_WASM_PAGE_SIZE);
    if (pages.minimum > pages.maximum)
        return weft_error_new(WEFT_LIMIT,
                              "the shared memory starts with %ju pages: the limit is %ju bytes",
                              (uintmax_t)pages.minimum, (uintmax_t)most_bytes);
    weft_wasm_item item = {.kind = WEFT_WASM_MEMORY};
    weft_error *error = weft_wasm_memory_new64(store, pages, &item.memory);
    return error ? error : weft_wasm_define(store, import->module.text, import->name.text, item);
}

/* They come first, so that a preloaded module can import one, or export its own in its place. */
static weft_error *supply_shared_memories(const guest *program)
{
    uint32_t count = count_shared_imports(program->module);
    weft_error *error = NULL;
    for (uint32_t i = 0; i < weft_wasm_import_count(program->module) && !error; i++) {
        const weft_wasm_import *import = weft_wasm_import_at(program->module, i);
        if (import->description.bounds64.is_shared)
            error = supply_memory(program->store, import,
                                  limits_of(program->line).memory_bytes / count);
    }
    return error;
}

/* ---- Threads ---- */

static bool offers_own_shared_memory(const weft_wasm_module *module)
{
    for (uint32_t i = 0; i < weft_wasm_export_count(module); i++) {
        if (weft_wasm_export_at(module, i)->description.bounds64.is_shared)
            return count_shared_imports(module) == 0;
    }
    return false;
}

/* A thread has its own instance of each preloaded module, unless that would split a memory. */
static weft_error *prepare_thread(weft_wasm_store *store, void *data)
{
    const guest *program = data;
    weft_wasm_limits limits = limits_of(program->line);
    weft_error *error = NULL;
    for (uint32_t i = 0; i < program->file_count && !error; i++) {
        const module_file *file = &program->files[i];
        error = tolerate_unknown(program, store, file);
        if (error || !file->name || offers_own_shared_memory(file->module))
            continue;
        weft_wasm_instance *instance;
        error = weft_wasm_instantiate(store, file->module, &limits, &instance);
        if (!error)
            error = weft_wasm_define_instance(store, file->name, instance);
    }
    return error;
}

static weft_error *allow_threads_if_imported(guest *program)
{
    for (uint32_t i = 0; i < weft_wasm_import_count(program->module); i++) {
        const weft_wasm_import *import = weft_wasm_import_at(program->module, i);
        if (strcmp(import->module.text, "wasi") != 0 ||
            strcmp(import->name.text, "thread-spawn") != 0)
            continue;
        weft_wasi_thread_options options = {MOST_GUEST_THREADS, limits_of(program->line),
                                            prepare_thread, program};
        return weft_wasi_allow_threads(program->wasi, &options);
    }
    return NULL;
}

/* ---- The program ---- */

static weft_error *instantiate_file(const guest *program, const module_file *file,
                                    weft_wasm_instance **instance)
{
    weft_wasm_limits limits = limits_of(program->line);
    weft_error *error = tolerate_unknown(program, program->store, file);
    if (!error)
        error = weft_wasi_instantiate(program->wasi, file->module, &limits, instance);
    if (!error && file->name)
        error = weft_wasm_define_instance(program->store, file->name, *instance);
    return guest_blame(file, error);
}

weft_error *guest_instantiate(guest *program, weft_wasm_instance **instance)
{
    weft_error *error = supply_shared_memories(program);
    if (!error)
        error = allow_threads_if_imported(program);
    for (uint32_t i = 0; i < program->file_count && !error; i++)
        error = instantiate_file(program, &program->files[i], instance);
    return error;
}
