/* weft/inspect.h. The recording grows under the engine's lock, so it is read under that lock too.
 */
#include "weft/inspect.h"

#include "base/error.h"
#include "inspect/explain/explain.h"
#include "inspect/explain/record.h"

#include <stdlib.h>

struct weft_inspector {
    recording run;
    weft_engine *engine;
    source_file source;
    char only[];
};

static void free_inspector(observer *watching)
{
    weft_inspector *self = (weft_inspector *)watching;
    recording_free(&self->run);
    free(self);
}

weft_error *weft_inspector_new(weft_engine *engine, const char *only, weft_inspector **inspector)
{
    *inspector = NULL;
    if (strcmp(weft_version(), WEFT_VERSION) != 0)
        return weft_error_new(WEFT_UNSUPPORTED, "weft-inspect %s cannot read weft %s", WEFT_VERSION,
                              weft_version());
    if (engine->options.observer || engine->declared_count)
        return weft_error_new(WEFT_INVALID, "the engine already has an inspector, or functions");
    size_t name_size = only ? strlen(only) + 1 : 0;
    weft_inspector *made = calloc(1, sizeof *made + name_size);
    if (!made)
        return error_out_of_memory();
    made->engine = engine;
    weft_error *missing = listing_load_decoder();
    recording_start(&made->run, engine, only ? memcpy(made->only, only, name_size) : NULL);
    made->run.has_listings = !missing;
    made->run.watching.release = free_inspector;
    weft_error_free(missing);
    *inspector = made;
    return NULL;
}

void weft_inspector_set_source(weft_inspector *inspector, const char *text, size_t size,
                               weft_position_unit unit)
{
    position_unit own = unit == WEFT_POSITION_LINE        ? POSITION_LINE
                        : unit == WEFT_POSITION_CHARACTER ? POSITION_CHARACTER
                                                          : POSITION_BYTE;
    engine_lock(inspector->engine);
    inspector->source = (source_file){.bytes = text, .size = size, .unit = own};
    engine_unlock(inspector->engine);
}

weft_error *weft_inspector_start_sampling(weft_inspector *inspector)
{
    engine_lock(inspector->engine);
    weft_error *error = recording_start_sampling(&inspector->run);
    engine_unlock(inspector->engine);
    return error;
}

/* ---- Texts ---- */

typedef struct request {
    weft_inspector *inspector;
    const weft_function *function;
    const char *title;
    weft_error *(*write)(const struct request *wanted, arena *memory, text_buffer *text);
} request;

static weft_error *find_code(const request *wanted, const recorded_code **found)
{
    const recording *run = &wanted->inspector->run;
    *found = NULL;
    for (uint32_t i = 0; i < run->codes.count; i++) {
        const recorded_code *code = &run->codes.items[i];
        if (code->function == wanted->function &&
            code->function_number == ((const function_record *)wanted->function)->number &&
            !(code->enters_loop && *found && (*found)->is_optimized && !(*found)->enters_loop))
            *found = code;
    }
    if (*found)
        return NULL;
    return run->is_out_of_memory
               ? error_out_of_memory()
               : weft_error_new(WEFT_INVALID, "no code of %s has been recorded",
                                wanted->function ? wanted->function->name : "NULL");
}

static source_file source_in(const request *wanted, arena *memory)
{
    source_file source = wanted->inspector->source;
    source.memory = memory;
    return source;
}

static weft_error *write_ir(const request *wanted, arena *memory, text_buffer *text)
{
    const recorded_code *code;
    weft_error *error = find_code(wanted, &code);
    if (code)
        text_print(memory, text, "; %s\n%s", code->tier, code->optimized_text);
    return error;
}

static weft_error *write_code(const request *wanted, arena *memory, text_buffer *text)
{
    const recorded_code *code;
    weft_error *error = find_code(wanted, &code);
    if (!code)
        return error;
    if (!wanted->inspector->run.has_listings)
        return weft_error_new(WEFT_SYSTEM, "showing machine code needs " DECODER_SONAME);
    source_file source = source_in(wanted, memory);
    text_print(memory, text, "@%s: ; %s, %u bytes\n", code->name, code->tier, code->size);
    print_listing(memory, text, &code->lines, &source);
    return NULL;
}

static weft_error *write_page(const request *wanted, arena *memory, text_buffer *text)
{
    explain_subject subject = {.title = wanted->title, .source = source_in(wanted, memory)};
    weft_error_free(explain_write(memory, &wanted->inspector->run, &subject, text));
    return NULL;
}

static weft_error *write_in(arena *memory, const request *wanted, char **result)
{
    jmp_buf exhausted;
    memory->on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    text_buffer text = {0};
    weft_error *error = wanted->write(wanted, memory, &text);
    if (error)
        return error;
    *result = strndup(text.items, text.count);
    return *result ? NULL : error_out_of_memory();
}

static weft_error *serve(request wanted, char **result)
{
    arena memory = {0};
    *result = NULL;
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    engine_lock(wanted.inspector->engine);
    weft_error *error = write_in(&memory, &wanted, result);
    engine_unlock(wanted.inspector->engine);
    weft_set_float_mode(former);
    arena_free(&memory);
    return error;
}

weft_error *weft_inspect_ir(weft_inspector *inspector, const weft_function *declaration,
                            char **text)
{
    return serve((request){inspector, declaration, .write = write_ir}, text);
}

weft_error *weft_inspect_code(weft_inspector *inspector, const weft_function *declaration,
                              char **text)
{
    return serve((request){inspector, declaration, .write = write_code}, text);
}

weft_error *weft_inspect_page(weft_inspector *inspector, const char *title, char **page)
{
    recording_sum_up(&inspector->run, inspector->engine);
    return serve((request){inspector, .title = title, .write = write_page}, page);
}
