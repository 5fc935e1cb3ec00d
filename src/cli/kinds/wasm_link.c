/* Gives a WebAssembly program what it imports: preloaded modules, shared memories and threads. */

#include "cli/kind.h"
#include "cli/kinds/wasm.h"
#include "cli/report.h"
#include "wasm/module.h"

enum { MOST_GUEST_THREADS = 1024 };

weft_error *guest_blame(const module_file *file, weft_error *error)
{
    if (!error || !file->name || weft_error_status(error) == WEFT_INTERRUPTED)
        return error;
    return exit_with(input_report(&file->input, error));
}

static weft_error *tolerate_unknown(const guest *program, weft_wasm_store *store,
                                    const module_file *file)
{
    bool is_asked = option_choice(program->line, OPTION_UNKNOWN_IMPORTS) != 0;
    return is_asked ? weft_wasm_define_traps(store, file->module) : NULL;
}

/* ---- Shared memories ---- */

static bool is_same_name(weft_wasm_name a, weft_wasm_name b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* The last module before `importer` that offers what it imports, or NULL. */
static const module_file *provider_of(const guest *program, const module_file *importer,
                                      const weft_wasm_import *import)
{
    for (const module_file *file = importer; file > program->files;) {
        file--;
        if (strcmp(file->name, import->module.text) != 0)
            continue;
        for (uint32_t i = 0; i < weft_wasm_export_count(file->module); i++) {
            if (is_same_name(weft_wasm_export_at(file->module, i)->name, import->name))
                return file;
        }
    }
    return NULL;
}

/* All that import one name get one memory, whose bounds must suit each of them. */
static void want_memory(guest *program, const weft_wasm_import *import)
{
    weft_wasm_bounds64 pages = import->description.bounds64;
    for (uint32_t i = 0; i < program->supplied.count; i++) {
        supplied_memory *each = &program->supplied.items[i];
        if (is_same_name(each->import->module, import->module) &&
            is_same_name(each->import->name, import->name)) {
            each->pages.minimum = MAX(each->pages.minimum, pages.minimum);
            each->pages.maximum = MIN(each->pages.maximum, pages.maximum);
            return;
        }
    }
    supplied_memory wanted = {.import = import, .pages = pages};
    vector_push(program->line->memory, &program->supplied, wanted);
}

static weft_error *make_memory(const guest *program, supplied_memory *wanted)
{
    weft_wasm_bounds64 pages = wanted->pages;
    if (pages.minimum > pages.maximum)
        return weft_error_new(WEFT_INVALID,
                              "one module needs %ju pages of the shared memory %s.%s, and another "
                              "allows only %ju",
                              (uintmax_t)pages.minimum, wanted->import->module.text,
                              wanted->import->name.text, (uintmax_t)pages.maximum);
    return weft_wasm_memory_new64(program->store, pages, &wanted->memory);
}

static weft_error *make_shared_memories(guest *program)
{
    const module_file *end = program->files + program->file_count;
    for (const module_file *file = program->files; file < end; file++) {
        for (uint32_t i = 0; i < weft_wasm_import_count(file->module); i++) {
            const weft_wasm_import *import = weft_wasm_import_at(file->module, i);
            if (import->description.bounds64.is_shared && !provider_of(program, file, import))
                want_memory(program, import);
        }
    }
    weft_error *error = NULL;
    for (uint32_t i = 0; i < program->supplied.count && !error; i++)
        error = make_memory(program, &program->supplied.items[i]);
    return error;
}

static weft_error *supply_shared_memories(const guest *program, weft_wasm_store *store)
{
    weft_error *error = NULL;
    for (uint32_t i = 0; i < program->supplied.count && !error; i++) {
        const supplied_memory *each = &program->supplied.items[i];
        error = weft_wasm_define(store, each->import->module.text, each->import->name.text,
                                 (weft_wasm_item){WEFT_WASM_MEMORY, .memory = each->memory});
    }
    return error;
}

/* ---- Threads ---- */

bool guest_has_threads(const guest *program)
{
    const module_file *end = program->files + program->file_count;
    for (const module_file *file = program->files; file < end; file++) {
        for (uint32_t i = 0; i < weft_wasm_import_count(file->module); i++) {
            const weft_wasm_import *import = weft_wasm_import_at(file->module, i);
            if (strcmp(import->module.text, "wasi") == 0 &&
                strcmp(import->name.text, "thread-spawn") == 0)
                return true;
        }
    }
    return false;
}

/* A second instance of such a module would split the memory, so threads have none. */
static bool offers_own_shared_memory(const weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->exports.count; i++) {
        if (module->exports.items[i].description.bounds64.is_shared &&
            !is_imported(module, WEFT_WASM_MEMORY, module->export_targets.items[i]))
            return true;
    }
    return false;
}

static weft_error *refuse_what_threads_lack(const guest *program, const module_file *file)
{
    if (file->name && offers_own_shared_memory(file->module))
        return NULL;
    for (uint32_t i = 0; i < weft_wasm_import_count(file->module); i++) {
        const weft_wasm_import *import = weft_wasm_import_at(file->module, i);
        const module_file *provider = provider_of(program, file, import);
        if (provider && !import->description.bounds64.is_shared &&
            offers_own_shared_memory(provider->module))
            return weft_error_new(WEFT_INVALID,
                                  "threads cannot import %s.%s: the preloaded module defines a "
                                  "shared memory, so a thread cannot have its own instance of it; "
                                  "make that module import the memory",
                                  import->module.text, import->name.text);
    }
    return NULL;
}

static weft_error *offer_shared_memories(const module_file *file, weft_wasm_store *store)
{
    weft_error *error = NULL;
    weft_wasm_item item;
    for (uint32_t i = 0; !error && weft_wasm_instance_export(file->instance, i, &item); i++) {
        const weft_wasm_export *each = weft_wasm_export_at(file->module, i);
        if (each->description.bounds64.is_shared)
            error = weft_wasm_define(store, file->name, each->name.text, item);
    }
    return error;
}

/* The first thread has initialized all the memory that such a module has. */
static bool has_only_common_memories(const weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->memories.count; i++) {
        if (!is_imported(module, WEFT_WASM_MEMORY, i) ||
            !module->memories.items[i].limits.is_shared)
            return false;
    }
    return module->memories.count > 0;
}

static weft_error *instantiate_again(const module_file *file, weft_wasm_store *store)
{
    weft_wasm_instance *instance;
    weft_error *error = weft_wasm_instantiate(store, file->module, NULL, &instance);
    if (error)
        return error;
    weft_wasm_function *initialize = weft_wasm_find_function(instance, "_initialize");
    if (initialize && !has_only_common_memories(file->module))
        error = weft_wasm_call(initialize, NULL, 0, NULL, 0);
    return error ? error : weft_wasm_define_instance(store, file->name, instance);
}

/* A start function may spawn a thread while later modules have no instance yet. */
static weft_error *prepare_thread(weft_wasm_store *store, void *data)
{
    const guest *program = data;
    uint32_t ready_count = program->ready_count;
    weft_error *error = supply_shared_memories(program, store);
    for (uint32_t i = 0; i <= ready_count && i < program->file_count && !error; i++) {
        const module_file *file = &program->files[i];
        error = tolerate_unknown(program, store, file);
        if (error || !file->name || i == ready_count)
            continue;
        error = offers_own_shared_memory(file->module) ? offer_shared_memories(file, store)
                                                       : instantiate_again(file, store);
    }
    return error;
}

static weft_error *allow_threads(guest *program)
{
    for (uint32_t i = 0; i < program->file_count; i++) {
        weft_error *error = refuse_what_threads_lack(program, &program->files[i]);
        if (error)
            return guest_blame(&program->files[i], error);
    }
    weft_wasi_thread_options options = {
        .most_threads = MOST_GUEST_THREADS, .prepare = prepare_thread, .data = program};
    return weft_wasi_allow_threads(program->wasi, &options);
}

/* ---- The program ---- */

static weft_error *instantiate_file(guest *program, module_file *file)
{
    weft_error *error = tolerate_unknown(program, program->store, file);
    if (!error)
        error = weft_wasi_instantiate(program->wasi, file->module, NULL, &file->instance);
    if (!error && file->name)
        error = weft_wasm_define_instance(program->store, file->name, file->instance);
    if (!error)
        program->ready_count++;
    return guest_blame(file, error);
}

weft_error *guest_instantiate(guest *program, weft_wasm_instance **instance)
{
    weft_error *error = NULL;
    if (option_given(program->line, OPTION_MAX_MEMORY))
        error = weft_wasm_set_memory_limit(program->store,
                                           option_size(program->line, OPTION_MAX_MEMORY, 0));
    if (!error)
        error = make_shared_memories(program);
    if (!error)
        error = supply_shared_memories(program, program->store);
    if (!error && guest_has_threads(program))
        error = allow_threads(program);
    for (uint32_t i = 0; i < program->file_count && !error; i++)
        error = instantiate_file(program, &program->files[i]);
    *instance = program->files[program->file_count - 1].instance;
    return error;
}
