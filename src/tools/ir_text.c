#include "tools/ir_text.h"

#include "ir/text/print.h"
#include "os/program.h"
#include "tools/ir_reader/read.h"
#include "tools/preview.h"

#include <dlfcn.h>

weft_error *ir_check(arena *memory, ir_source source)
{
    text_module module;
    return read_text(memory, source.text, source.size, &module);
}

static uintptr_t address_in_c_library(const char *name)
{
    void *library = dlopen(os_c_library_name(), RTLD_LAZY);
    return library ? (uintptr_t)dlsym(library, name) : 0;
}

static uintptr_t address_of_symbol(const weft_engine *engine, const char *name)
{
    for (hook_id id = HOOK_THROW; id <= HOOK_RETHROW; id++)
        if (strcmp(name, engine->hooks[id].name) == 0)
            return engine->hooks[id].address;
    return address_in_c_library(name);
}

static weft_error *link_function(const weft_engine *engine, const text_function *source)
{
    const char *name = source->declaration.name;
    if (!source->body)
        return weft_error_new(WEFT_INVALID, "@%s is declared, but has no body", name);
    if (source->declaration.types)
        return weft_error_new(WEFT_INVALID, "@%s has types, whose callbacks are not in the text",
                              name);
    const function *fn = source->body;
    for (value_id value = 0; value < fn->code.count; value++) {
        if (instruction_at(fn, value)->op != WEFT_OP_SYMBOL)
            continue;
        symbol *named = &fn->symbols.items[instruction_at(fn, value)->immediate];
        named->address = address_of_symbol(engine, named->name);
        if (!named->address)
            return weft_error_new(WEFT_INVALID, "@%s uses @%s, which the C library lacks", name,
                                  named->name);
    }
    return NULL;
}

/* Text has no slower tier to go on in. */
static void report_failed_check(const weft_frame *frames, uint32_t count, void *context,
                                weft_datum *results)
{
    (void)count, (void)context, (void)results;
    weft_error *error =
        weft_error_new(WEFT_TRAP, "a check has failed, with frame state %u", frames->tag);
    weft_raise(weft_error_add_frame(error, frames->function->name, frames->check->position));
}

static weft_type *public_types(arena *memory, const uint8_t *types, uint32_t count)
{
    weft_type *widened = arena_array(memory, weft_type, count);
    for (uint32_t i = 0; i < count; i++)
        widened[i] = types[i];
    return widened;
}

static const weft_signature *engines_own(arena *memory, weft_engine *engine,
                                         const weft_signature *types)
{
    const weft_signature *signature = weft_signature_new(
        engine, public_types(memory, types->parameters, types->parameter_count),
        types->parameter_count, public_types(memory, types->results, types->result_count),
        types->result_count);
    if (!signature)
        arena_exhausted(memory);
    return signature;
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
    declared.function =
        weft_function_new(engine, declaration->name, engines_own(memory, engine, types),
                          declaration->flags | WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_TRUSTED,
                          declaration->build, declaration->data);
    if (!declared.function)
        arena_exhausted(memory);
    declared.function->types = declaration->types;
    declared.function->extended_types = declaration->extended_types;
    weft_function_set_deoptimizer(declared.function, report_failed_check);
    return declared;
}

typedef struct assumption_table {
    number_map indices; /* by their numbers in the text */
    VECTOR(weft_assumption *) items;
} assumption_table;

/* Gives the body the engine's own signatures and assumptions, in place of the text's. */
static void adopt_body(arena *memory, weft_engine *engine, const function *fn,
                       assumption_table *known)
{
    for (uint32_t i = 0; i < fn->symbols.count; i++) {
        symbol *named = &fn->symbols.items[i];
        if (named->signature)
            named->signature = engines_own(memory, engine, named->signature);
    }
    for (value_id value = 0; value < fn->code.count; value++) {
        instruction *ins = instruction_at(fn, value);
        if (ins->op != WEFT_OP_ASSUME)
            continue;
        uint32_t *index = number_map_at(memory, &known->indices, constant_bits(ins));
        if (*index == NO_INDEX) {
            *index = known->items.count;
            vector_push(memory, &known->items, weft_assumption_new(engine));
        }
        uintptr_t address = (uintptr_t)known->items.items[*index];
        if (!address)
            arena_exhausted(memory);
        memcpy(ins->bits, &address, sizeof ins->bits);
    }
}

weft_error *ir_load(arena *memory, ir_source source, weft_engine *engine, bool will_run,
                    ir_exports *exports)
{
    text_module module;
    weft_error *error = read_text(memory, source.text, source.size, &module);
    assumption_table assumptions = {0};
    for (uint32_t i = 0; i < module.count && !error; i++) {
        text_function *each = module.items[i];
        ir_export declared = declare(memory, engine, &each->declaration);
        each->callee = declared.function;
        if (each->body) {
            adopt_body(memory, engine, each->body, &assumptions);
            vector_push(memory, exports, declared);
        }
        error = will_run ? link_function(engine, each) : NULL;
        if (error)
            weft_error_set_place(error, "%u:%u", each->place.line, each->place.column);
    }
    return error;
}

bool ir_has_step(const char *name)
{
    return can_preview(name);
}

weft_error *ir_optimize(arena *memory, ir_source source, weft_engine *engine,
                        const char *const *steps, uint32_t step_count, text_buffer *result)
{
    ir_exports exports = {0};
    weft_engine_set_checking(engine, true);
    weft_error *error = ir_load(memory, source, engine, false, &exports);
    VECTOR(const function *) optimized = {0};
    for (uint32_t i = 0; i < exports.count && !error; i++) {
        compile_job job;
        error = run_preview(memory, exports.items[i].function,
                            (preview){steps, step_count, .is_literal = step_count > 0}, &job);
        vector_push(memory, &optimized, job.fn);
    }
    if (!error)
        print_functions(memory, result, optimized.items, optimized.count);
    return error;
}
