#include "tools/ir_text.h"

#include "ir/builder.h"
#include "ir/text/print.h"
#include "ir/text/read.h"
#include "opt/pipeline.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

weft_error *ir_check(arena *memory, ir_source source)
{
    text_module module;
    return read_text(memory, source.text, source.size, &module);
}

static weft_error *placed_at(const text_function *culprit, weft_error *error)
{
    return weft_error_set_place(error, "%u:%u", culprit->place.line, culprit->place.column);
}

/* A search of the mathematics library goes on into the rest of the C library. */
static uintptr_t address_in_c_library(const char *name)
{
    void *library = dlopen(LIBM_SO, RTLD_LAZY);
    return library ? (uintptr_t)dlsym(library, name) : 0;
}

static weft_error *link_function(const text_function *source)
{
    const char *name = source->declaration.name;
    if (!source->body)
        return placed_at(source,
                         weft_error_new(WEFT_INVALID, "@%s is declared, but has no body", name));
    const function *fn = source->body;
    for (value_id value = 0; value < fn->code.count; value++) {
        if (instruction_at(fn, value)->op != WEFT_OP_SYMBOL)
            continue;
        symbol *named = &fn->symbols.items[instruction_at(fn, value)->immediate];
        named->address = address_in_c_library(named->name);
        if (!named->address)
            return placed_at(source,
                             weft_error_new(WEFT_INVALID, "@%s uses @%s, which the C library lacks",
                                            name, named->name));
    }
    return NULL;
}

static weft_type *public_types(arena *memory, const uint8_t *types, uint32_t count)
{
    weft_type *widened = arena_array(memory, weft_type, count);
    for (uint32_t i = 0; i < count; i++)
        widened[i] = types[i];
    return widened;
}

static ir_export declare(arena *memory, weft_engine *engine, const weft_function *declaration)
{
    const weft_signature *types = declaration->signature;
    ir_export declared = {
        .name = declaration->name,
        .parameters = public_types(memory, types->parameters, types->parameter_count),
        .results = public_types(memory, types->results, types->result_count),
        .parameter_count = types->parameter_count,
        .result_count = types->result_count,
    };
    const weft_signature *signature =
        weft_signature_new(engine, declared.parameters, declared.parameter_count, declared.results,
                           declared.result_count);
    declared.function =
        weft_function_new(engine, declaration->name, signature,
                          declaration->flags | WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_TRUSTED,
                          declaration->build, declaration->data);
    if (!declared.function)
        arena_exhausted(memory);
    return declared;
}

weft_error *ir_load(arena *memory, ir_source source, weft_engine *engine, bool will_run,
                    ir_exports *exports)
{
    text_module module;
    weft_error *error = read_text(memory, source.text, source.size, &module);
    for (uint32_t i = 0; i < module.count && !error; i++) {
        text_function *each = module.items[i];
        ir_export declared = declare(memory, engine, &each->declaration);
        each->callee = declared.function;
        if (each->body)
            vector_push(memory, exports, declared);
        if (will_run)
            error = link_function(each);
    }
    return error;
}

static pass_id pass_named(const char *name)
{
    pass_id pass = 0;
    while (strcmp(weft_pass_name(pass), name) != 0)
        pass++;
    return pass;
}

weft_error *ir_optimize(arena *memory, ir_source source, const char *const *passes,
                        uint32_t pass_count, text_buffer *result)
{
    text_module module;
    weft_error *error = read_text(memory, source.text, source.size, &module);
    VECTOR(const function *) optimized = {0};
    for (uint32_t i = 0; i < module.count && !error; i++) {
        if (!module.items[i]->body)
            continue;
        compilation job = {.is_optimizing = true, .is_checking = true};
        function *fn = NULL;
        error = build_function(memory, &module.items[i]->declaration, pass_count > 0, &fn);
        if (!error && pass_count == 0)
            error = optimize(&job, &fn);
        for (uint32_t k = 0; k < pass_count && !error; k++)
            error = run_pass(&job, pass_named(passes[k]), &fn);
        vector_push(memory, &optimized, fn);
    }
    if (!error)
        print_functions(memory, result, optimized.items, optimized.count);
    return error;
}
