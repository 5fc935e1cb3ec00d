/* Exceptions and terminations as the embedder's errors, and back. */

#include "base/error.h"
#include "js/api/api.h"
#include "js/vm/code.h"

static const char frame_prefix[] = "\n    at ";

typedef struct description {
    js_value thrown;
    js_place place;
    weft_error *error;
} description;

/* ---- Outwards ---- */

static void add_frames(js_vm *vm, weft_error *error, js_value thrown)
{
    js_descriptor stack;
    if (!js_has_kind(thrown, JS_KIND_ERROR) ||
        !js_get_own_property(vm, js_as_object(thrown), vm->names.stack, &stack) ||
        !js_is_string(stack.value))
        return;
    char *line = strstr(js_string_to_utf8(vm, js_as_string(stack.value), NULL), frame_prefix);
    while (line) {
        const char *name = line + strlen(frame_prefix);
        line = strstr(name, frame_prefix);
        if (line)
            *line = '\0';
        weft_error_add_frame(error, name, 0);
    }
}

static void word_message(js_vm *vm, void *context)
{
    description *about = context;
    const char *text = js_string_to_utf8(vm, js_display(vm, about->thrown), NULL);
    const char *prefix = js_has_kind(about->thrown, JS_KIND_ERROR) ? "" : "uncaught exception: ";
    about->error = weft_error_new(WEFT_EXCEPTION, "%s%s", prefix, text);
}

static void add_details(js_vm *vm, void *context)
{
    const description *about = context;
    if (about->place.script) {
        js_line_and_column where = js_locate(vm, about->place);
        weft_error_set_place(about->error, "%u:%u", where.line, where.column);
    }
    if (weft_error_status(about->error) != WEFT_EXCEPTION)
        return;
    js_value *box = js_allocate_values(vm, 1);
    box[0] = about->thrown;
    js_value ticket = js_internal_value(js_values_of(box));
    js_hold(vm, ticket);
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
                              js->vm->heap.limit);
    case JS_ENDED_BY_HOST:
        return js->host_error;
    default:
        return error_out_of_memory();
    }
}

/* Converting the value may run a script, which may throw or be terminated in its turn. */
weft_error *js_error_for_embedder(weft_js *js)
{
    js_vm *vm = js->vm;
    description about = {vm->exception, vm->throw_place, NULL};
    if (!vm->termination)
        js_protect(vm, word_message, &about);
    if (vm->termination == JS_ENDED_BY_HOST)
        return termination_error(js);
    if (vm->termination)
        about.error = termination_error(js);
    if (!about.error)
        about.error = weft_error_new(WEFT_EXCEPTION, "uncaught exception, which has no text");
    js_protect(vm, add_details, &about);
    return about.error;
}

/* ---- Inwards ---- */

/* An error's code names a box with the value in it. It is trusted only while that is held. */
static bool find_thrown(const js_vm *vm, const weft_error *error, js_value *thrown)
{
    js_value ticket = {weft_error_code(error)};
    if (weft_error_status(error) != WEFT_EXCEPTION || js_tag_of(ticket) != JS_TAG_INTERNAL)
        return false;
    for (uint32_t i = vm->handles.count; i-- > 0;) {
        if (js_identical(vm->handles.items[i], ticket) &&
            ((const js_cell *)js_as_cell(ticket))->kind == JS_KIND_VALUES) {
            *thrown = js_as_items(ticket)[0];
            return true;
        }
    }
    return false;
}

weft_js_value weft_js_thrown(const weft_js *js, const weft_error *error)
{
    js_value thrown;
    return js_export(find_thrown(js->vm, error, &thrown) ? thrown : JS_UNDEFINED);
}

static js_value throw_value(js_vm *vm, js_request *request)
{
    js_throw(vm, js_import(request->value));
}

weft_error *weft_js_throw(weft_js *js, weft_js_value value)
{
    return js_serve(throw_value, &(js_request){js, .value = value}, NULL);
}

static void throw_as_error(js_vm *vm, void *context)
{
    const weft_error *error = context;
    js_value thrown;
    if (find_thrown(vm, error, &thrown))
        js_throw(vm, thrown);
    js_error_type type = weft_error_status(error) == WEFT_INVALID ? JS_TYPE_ERROR : JS_ERROR;
    js_string *message = js_string_from_text(vm, weft_error_message(error));
    js_throw(vm,
             js_object_value(js_error_new(vm, vm->intrinsics[JS_ERROR_PROTOTYPE + type], message)));
}

void js_raise_from_host(weft_js *js, weft_error *error, size_t mark)
{
    bool is_thrown =
        weft_error_status(error) == WEFT_EXCEPTION || weft_error_status(error) == WEFT_INVALID;
    if (is_thrown)
        js_protect(js->vm, throw_as_error, error);
    weft_js_release(js, mark);
    if (!is_thrown) {
        js->host_error = error;
        js_terminate(js->vm, JS_ENDED_BY_HOST);
    }
    weft_error_free(error);
    js_rethrow(js->vm);
}
