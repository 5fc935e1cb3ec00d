/* Exceptions and terminations as the embedder's errors, and back. */

#include "base/error.h"
#include "js/api/api.h"
#include "js/objects/code.h"

#include <stdlib.h>

static const char frame_prefix[] = "\n    at ";

typedef struct description {
    weft_js *js;
    js_value thrown;
    js_place place;
    weft_error *error;
} description;

/* ---- Outwards ---- */

static const char *plain_text(js_vm *vm, js_value error, js_key key)
{
    return js_string_to_utf8(vm, js_inherited_text(vm, js_as_object(error), key, ""), NULL);
}

static void add_frames(js_vm *vm, weft_error *error, js_value thrown)
{
    if (!js_has_kind(thrown, JS_KIND_ERROR))
        return;
    const char *stack = plain_text(vm, thrown, vm->names.stack);

    /* A message may quote the stack of another error. */
    const char *message = plain_text(vm, thrown, vm->names.message);
    const char *quotation = strstr(message, frame_prefix) ? strstr(stack, message) : NULL;
    char *line =
        strstr(quotation && quotation != stack ? quotation + strlen(message) : stack, frame_prefix);
    while (line) {
        const char *name = line + strlen(frame_prefix);
        line = strstr(name, frame_prefix);
        if (line)
            *line = '\0';
        weft_error_add_frame(error, name, 0);
    }
}

/* An exception that passes a callback may yet be caught, so there no script runs to convert it. */
static void word_message(js_vm *vm, void *context)
{
    description *about = context;
    js_value thrown = about->thrown;
    bool is_error = js_has_kind(thrown, JS_KIND_ERROR);
    const char *prefix = is_error ? "" : "uncaught exception: ";
    const char *text;
    if (!about->js->latest_ticket || !js_is_object(thrown)) {
        text = js_string_to_utf8(vm, js_display(vm, thrown), NULL);
    } else if (is_error) {
        js_object *error = js_as_object(thrown);
        js_builder heading = {0};
        js_append_error_heading(vm, &heading, error,
                                js_inherited_text(vm, error, vm->names.message, ""));
        text = js_string_to_utf8(vm, js_builder_finish(vm, &heading), NULL);
    } else {
        text = js_describe(vm, thrown);
    }
    about->error = weft_error_new(WEFT_EXCEPTION, "%s%s", prefix, text);
}

static void add_details(js_vm *vm, void *context)
{
    const description *about = context;
    if (about->place.script) {
        js_line_and_column where = js_locate(vm, about->place);
        weft_error_set_place(about->error, "%u:%u", where.line, where.column);
        about->js->failed_script = strdup(js_string_to_utf8(vm, about->place.script->name, NULL));
    }
    if (weft_error_status(about->error) != WEFT_EXCEPTION)
        return;
    js_value *box = js_allocate_values(vm, 1);
    box[0] = about->thrown;
    js_value ticket = js_internal_value(js_values_of(box));
    js_hold(vm, ticket);
    if (about->js->latest_ticket)
        *about->js->latest_ticket = ticket;
    weft_error_set_code(about->error, ticket.bits);
    add_frames(vm, about->error, about->thrown);
}

static weft_error *termination_error(weft_js *js)
{
    switch (js->vm->termination) {
    case JS_INTERRUPTED:
        return weft_error_new(WEFT_INTERRUPTED, "interrupted");
    case JS_PAST_MEMORY_LIMIT:
        return weft_error_new(WEFT_LIMIT,
                              "out of memory: the script needs more than its limit of "
                              "%zu bytes",
                              weft_heap_limit(js->vm->heap));
    case JS_MISSING_BARRIER:
        js->vm->has_missed_barrier = false;
        return weft_error_new(
            WEFT_INVALID, "a barrier is missing: a cell of kind %d refers to a new one of kind %d",
            js->vm->missed_kinds[0], js->vm->missed_kinds[1]);
    case JS_ENDED_BY_HOST:
        return js->vm->host_error;
    default:
        return error_out_of_memory();
    }
}

/* Converting the value may run a script, which may throw or be terminated in its turn. */
weft_error *js_error_for_embedder(weft_js *js)
{
    js_vm *vm = js->vm;
    description about = {js, vm->exception, vm->throw_place, NULL};
    if (!vm->termination)
        js_protect(vm, word_message, &about);
    if (vm->termination == JS_ENDED_BY_HOST)
        return termination_error(js);
    if (vm->termination)
        about.error = termination_error(js);
    if (!about.error)
        about.error = weft_error_new(WEFT_EXCEPTION, "uncaught exception, which has no text");
    free(js->failed_script);
    js->failed_script = NULL;
    js_protect(vm, add_details, &about);
    return about.error;
}

const char *weft_js_failed_script(const weft_js *js)
{
    return js->failed_script;
}

/* ---- Inwards ---- */

static bool is_held(const weft_js *js, js_value ticket)
{
    for (uint32_t i = js->vm->handles.count; i-- > 0;)
        if (js_identical(js->vm->handles.items[i], ticket))
            return true;
    return js->latest_ticket && js_identical(*js->latest_ticket, ticket);
}

/* An error's code names a box with the value in it. It is trusted only while that is held. */
static bool find_thrown(const weft_js *js, const weft_error *error, js_value *thrown)
{
    js_value ticket = {weft_error_code(error)};
    if (weft_error_status(error) != WEFT_EXCEPTION || js_tag_of(ticket) != JS_TAG_INTERNAL ||
        !is_held(js, ticket) || ((const js_cell *)js_as_cell(ticket))->kind != JS_KIND_VALUES)
        return false;
    *thrown = js_as_items(ticket)[0];
    return true;
}

weft_js_value weft_js_thrown(const weft_js *js, const weft_error *error)
{
    js_value thrown;
    return js_export(find_thrown(js, error, &thrown) ? thrown : JS_UNDEFINED);
}

static js_value throw_value(js_vm *vm, js_request *request)
{
    js_throw(vm, js_import(request->value));
}

weft_error *weft_js_throw(weft_js *js, weft_js_value value)
{
    return js_serve(throw_value, &(js_request){js, .value = value}, NULL);
}

typedef struct failure {
    weft_js *js;
    weft_error *error;
} failure;

static void throw_as_error(js_vm *vm, void *context)
{
    const failure *given = context;
    js_value thrown;
    if (find_thrown(given->js, given->error, &thrown))
        js_throw(vm, thrown);
    js_error_type type = weft_error_status(given->error) == WEFT_INVALID ? JS_TYPE_ERROR : JS_ERROR;
    js_string *message = js_string_from_text(vm, weft_error_message(given->error));
    js_throw(vm,
             js_object_value(js_error_new(vm, vm->intrinsics[JS_ERROR_PROTOTYPE + type], message)));
}

static void end_script(js_vm *vm, void *context)
{
    const failure *given = context;
    given->js->vm->host_error = given->error;
    js_terminate(vm, JS_ENDED_BY_HOST);
}

void js_take_from_host(weft_js *js, weft_error *error)
{
    bool is_thrown =
        weft_error_status(error) == WEFT_EXCEPTION || weft_error_status(error) == WEFT_INVALID;
    js_protect(js->vm, is_thrown ? throw_as_error : end_script, &(failure){js, error});
    if (is_thrown)
        weft_error_free(error);
}
