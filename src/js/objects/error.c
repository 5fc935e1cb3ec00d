/* Error objects, their stacks, and the place of a throw. */

#include "js/objects/code.h"
#include "js/text/number.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_STACK_LINES = 100, MAX_MESSAGE_SIZE = 512 };

/* A line of eval code would mislead where it is shown beside the name of a file. */
js_place js_place_in_file(const js_frame *frame)
{
    while (frame && !(frame->callee->code->script->cell.flags & JS_SCRIPT_FROM_EMBEDDER))
        frame = frame->caller;
    return frame ? js_frame_place(frame) : (js_place){0};
}

void js_throw_again(js_vm *vm, js_value exception)
{
    if (!js_identical(vm->exception, exception))
        js_throw(vm, exception);
    js_rethrow(vm);
}

void js_throw(js_vm *vm, js_value exception)
{
    vm->exception = exception;
    vm->throw_place = js_place_in_file(vm->frame);
    js_rethrow(vm);
}

static void append_number(js_vm *vm, js_builder *stack, uint32_t number)
{
    char text[NUMBER_TEXT_SIZE + 1] = ":";
    js_append_latin1(vm, stack, (uint8_t *)text, number_format_integer(number, text + 1) + 1);
}

static void append_stack_line(js_vm *vm, js_builder *stack, js_string *function, js_place place)
{
    js_append_ascii(vm, stack, "\n    at ");
    if (function && js_string_length(function)) {
        js_append_string(vm, stack, function);
        js_append_ascii(vm, stack, " ");
    }
    js_append_string(vm, stack, place.script->name);
    js_line_and_column where = js_locate(vm, place);
    append_number(vm, stack, where.line);
    append_number(vm, stack, where.column);
}

js_string *js_inherited_text(js_vm *vm, js_object *object, js_key key, const char *fallback)
{
    js_descriptor found;
    for (; object && !js_is_exotic(object); object = js_stored_prototype(object))
        if (js_get_own_property(vm, object, key, &found) && js_is_string(found.value))
            return js_as_string(found.value);
    return js_string_from_text(vm, fallback);
}

void js_append_error_heading(js_vm *vm, js_builder *text, js_object *named, js_string *message)
{
    js_append_string(vm, text, js_inherited_text(vm, named, vm->names.name, "Error"));
    if (message && js_string_length(message)) {
        js_append_ascii(vm, text, ": ");
        js_append_string(vm, text, message);
    }
}

static void append_frames(js_vm *vm, js_builder *stack, const js_frame *frame)
{
    for (uint32_t lines = 0; frame && lines < MAX_STACK_LINES; frame = frame->caller) {
        if (frame->callee->code->script->cell.flags & JS_SCRIPT_IS_SELF_HOSTED)
            continue;
        append_stack_line(vm, stack, frame->callee->code->name, js_frame_place(frame));
        lines++;
    }
}

/* Optimized code may have put a stand-in, which has only its code, in the place of a closure. */
static bool is_frame_of(const js_frame *frame, js_value function)
{
    if (js_kind_of(&frame->callee->object) == JS_KIND_FREE &&
        js_has_kind(function, JS_KIND_CLOSURE))
        return frame->callee->code == ((const js_closure *)js_as_object(function))->code;
    return &frame->callee->object == js_as_object(function);
}

js_string *js_stack_text(js_vm *vm, js_object *object, js_value skipped)
{
    js_builder stack = {0};
    js_append_error_heading(vm, &stack, object,
                            js_inherited_text(vm, object, vm->names.message, ""));
    const js_frame *frame = vm->frame;
    while (frame && js_is_callable(skipped) && !is_frame_of(frame, skipped))
        frame = frame->caller;
    append_frames(vm, &stack, frame && js_is_callable(skipped) ? frame->caller : frame);
    return js_builder_finish(vm, &stack);
}

static js_object *error_at(js_vm *vm, js_object *prototype, js_string *message, js_place source)
{
    js_builder stack = {0};
    js_append_error_heading(vm, &stack, prototype, message);
    if (source.script)
        append_stack_line(vm, &stack, NULL, source);
    append_frames(vm, &stack, vm->frame);

    js_shape *shape = js_root_shape(vm, JS_KIND_ERROR, prototype);
    js_object *error = js_object_allocate(vm, shape, sizeof *error, 2);
    js_value text = js_string_value(js_builder_finish(vm, &stack));
    js_add_slot(vm, error, vm->names.stack, JS_HIDDEN, text);
    if (message)
        js_add_slot(vm, error, vm->names.message, JS_HIDDEN, js_string_value(message));
    return error;
}

js_object *js_error_new(js_vm *vm, js_object *prototype, js_string *message)
{
    return error_at(vm, prototype, message, (js_place){0});
}

void js_throw_error(js_vm *vm, js_error_type type, const char *format, ...)
{
    char message[MAX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    js_object *prototype = vm->intrinsics[JS_ERROR_PROTOTYPE + type];
    js_throw(vm, js_object_value(js_error_new(vm, prototype, js_string_from_text(vm, message))));
}

void js_throw_syntax_error_at(js_vm *vm, js_place place, js_string *message)
{
    js_object *prototype = vm->intrinsics[JS_ERROR_PROTOTYPE + JS_SYNTAX_ERROR];
    vm->exception = js_object_value(error_at(vm, prototype, message, place));
    vm->throw_place =
        place.script->cell.flags & JS_SCRIPT_FROM_EMBEDDER ? place : js_place_in_file(vm->frame);
    js_rethrow(vm);
}

void js_throw_limit_error(js_vm *vm, js_termination termination, const char *message)
{
    if (termination == JS_NOT_TERMINATED)
        js_throw_range_error(vm, "%s", message);
    vm->termination = termination;
    js_throw(vm, JS_UNDEFINED);
}
