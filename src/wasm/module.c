/* The life of a module: from bytes, through validation, to functions declared to the engine. */
#include "base/error.h"
#include "wasm/limits.h"
#include "wasm/translate/translate.h"
#include "weft/speculate.h"

#include <stdio.h>
#include <stdlib.h>

/* Of WebAssembly for each of the IR, in ordinary code. A size that is too low only costs a look. */
enum { MOST_BYTES_PER_INSTRUCTION = 6 };

static void declare_function(weft_wasm_module *module, uint32_t index)
{
    module_function *function = &module->functions.items[index];
    defined_type *type = &module->types.items[function->type];
    char number[sizeof "function 4294967295"];
    const char *name = function->name.text;
    if (!function->name.length) {
        (void)snprintf(number, sizeof number, "function %u", index);
        name = number;
    }

    uint32_t flags = WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_TRUSTED |
                     WEFT_FUNCTION_STANDARD_FLOATS | WEFT_FUNCTION_BOUNDED_ABOVE;
    if (module->has_shared_memory) /* another thread may end this one */
        flags |= WEFT_FUNCTION_INTERRUPTIBLE;
    if (module->notes.functions[index] & NOTE_MAKES_TAIL_CALL)
        flags |= WEFT_FUNCTION_LEAVES_CONTEXT;
    if (is_imported(module, WEFT_WASM_FUNCTION, index))
        function->code =
            wasm_declare_host_entry(module->engine, name, &type->signature, &module->memory);
    else
        function->code =
            weft_function_new(module->engine, name, type->ir, flags, wasm_translate, function);
    if (!function->code)
        arena_exhausted(&module->memory);
    weft_function_set_size(function->code, function->body.size / MOST_BYTES_PER_INSTRUCTION);
}

static void declare_functions(weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->types.count; i++) {
        defined_type *type = &module->types.items[i];
        if (type->kind != HEAP_FUNC)
            continue;
        type->ir = wasm_ir_signature(module->engine, type->signature);
        if (!type->ir)
            arena_exhausted(&module->memory);
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        declare_function(module, i);
}

static body_notes blank_notes(weft_wasm_module *module)
{
    body_notes notes = {.count =
                            module->functions.count + module->tables.count + module->types.count};
    notes.functions = arena_zeroed(&module->memory, module_notes, notes.count);
    notes.tables = notes.functions + module->functions.count;
    notes.types = notes.tables + module->tables.count;
    return notes;
}

static void apply_notes(weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        module->uses_floats |= (module->notes.functions[i] & NOTE_USES_FLOATS) != 0;
    for (uint32_t i = 0; i < module->tables.count; i++) {
        module_table *table = &module->tables.items[i];
        uint8_t notes = module->notes.tables[i];
        table->may_grow |= (notes & NOTE_GROWN) != 0;
        table->may_hold_foreign |= (notes & NOTE_WRITTEN) != 0;
    }
    for (uint32_t i = 0; i < module->imported[WEFT_WASM_FUNCTION]; i++)
        module->may_call_foreign |= module->functions.items[i].is_referenced;
    if (module->has_objects)
        wasm_find_method_tables(module);
}

/* Without an engine, this only validates. Without `saved`, the code cannot be saved either. */
static weft_error *load(weft_wasm_module *module, wasm_source *source, size_t size,
                        const saved_code *saved, arena *scratch)
{
    jmp_buf failed;
    source->on_error = &failed;
    scratch->on_exhausted = &failed;
    module->memory.on_exhausted = &failed;
    if (setjmp(failed))
        return source->error ? source->error : error_out_of_memory();

    if (size > WASM_MAX_MODULE_BYTES)
        wasm_fail(source, source->bytes, WEFT_LIMIT, "a module of %zu bytes: the limit is %d", size,
                  WASM_MAX_MODULE_BYTES);
    wasm_reader reader = reader_of_span(source, (wasm_span){0, (uint32_t)size});
    wasm_decode(module, &reader, scratch);
    module->notes = blank_notes(module);
    weft_error *error = saved && saved->bytes ? wasm_restore_notes(module, *saved)
                                              : wasm_validate_bodies(module, scratch);
    if (error || !module->engine)
        return error;
    apply_notes(module);
    wasm_lay_out_instance(module);
    declare_functions(module);
    return saved ? wasm_restore_code(module, *saved, scratch) : NULL;
}

static weft_error *make_module(weft_engine *engine, const uint8_t *bytes, size_t size,
                               const saved_code *saved, weft_wasm_module **module)
{
    *module = calloc(1, sizeof **module);
    if (!*module)
        return error_out_of_memory();
    (*module)->engine = engine;
    (*module)->bytes = size ? bytes : (const uint8_t *)"";

    arena scratch = {0};
    wasm_source source = {.bytes = (*module)->bytes, .function = NO_INDEX};
    weft_error *error = load(*module, &source, size, saved, &scratch);
    arena_free(&scratch);
    if (error) {
        weft_wasm_module_free(*module);
        *module = NULL;
    }
    return error;
}

static weft_error *make_runnable(weft_engine *engine, const uint8_t *bytes, size_t size,
                                 const saved_code *saved, weft_wasm_module **module)
{
    *module = NULL;
    return engine ? make_module(engine, bytes, size, saved, module)
                  : weft_error_new(WEFT_INVALID, "a module needs an engine");
}

weft_error *weft_wasm_module_new(weft_engine *engine, const uint8_t *bytes, size_t size,
                                 weft_wasm_module **module)
{
    return make_runnable(engine, bytes, size, NULL, module);
}

weft_error *weft_wasm_module_restore(weft_engine *engine, const uint8_t *bytes, size_t size,
                                     const uint8_t *saved, size_t saved_size,
                                     weft_wasm_module **module)
{
    return make_runnable(engine, bytes, size, &(saved_code){saved, saved_size}, module);
}

weft_error *weft_wasm_validate(const uint8_t *bytes, size_t size)
{
    weft_wasm_module *module;
    weft_error *error = make_module(NULL, bytes, size, NULL, &module);
    weft_wasm_module_free(module);
    return error;
}

void weft_wasm_module_free(weft_wasm_module *module)
{
    if (!module)
        return;
    for (uint32_t i = 0; i < module->functions.count && module->functions.items[i].code; i++)
        weft_function_free(module->functions.items[i].code);
    weft_image_free(module->image);
    arena_free(&module->memory);
    free(module);
}

static int by_falling_size(const void *a, const void *b)
{
    uint32_t first = ((const module_function *)a)->body.size;
    uint32_t second = ((const module_function *)b)->body.size;
    return (first < second) - (first > second);
}

/* The largest come first, so that no thread is left with one of them when the others are done. */
weft_error *weft_wasm_module_compile(weft_wasm_module *module)
{
    uint32_t count = module->functions.count;
    if (count == 0)
        return NULL;
    module_function *sorted = calloc(count, sizeof *sorted + sizeof(weft_function *));
    if (!sorted)
        return error_out_of_memory();
    memcpy(sorted, module->functions.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_falling_size);

    weft_function **functions = (weft_function **)(sorted + count);
    for (uint32_t i = 0; i < count; i++)
        functions[i] = sorted[i].code;
    weft_error *error = weft_compile(functions, count);
    free(sorted);
    return error;
}

uint32_t weft_wasm_import_count(const weft_wasm_module *module)
{
    return module->imports.count;
}

const weft_wasm_import *weft_wasm_import_at(const weft_wasm_module *module, uint32_t index)
{
    return index < module->imports.count ? &module->imports.items[index] : NULL;
}

uint32_t weft_wasm_export_count(const weft_wasm_module *module)
{
    return module->exports.count;
}

const weft_wasm_export *weft_wasm_export_at(const weft_wasm_module *module, uint32_t index)
{
    return index < module->exports.count ? &module->exports.items[index] : NULL;
}
