/* Error objects, and throwing them. */
#pragma once

#include "js/values/vm.h"
#include "weft/error.h"

typedef enum js_error_type {
    JS_ERROR,
    JS_EVAL_ERROR,
    JS_RANGE_ERROR,
    JS_REFERENCE_ERROR,
    JS_SYNTAX_ERROR,
    JS_TYPE_ERROR,
    JS_URI_ERROR,
    JS_AGGREGATE_ERROR,
    JS_ERROR_TYPE_COUNT,
} js_error_type;

struct js_builder;

/* These two run no script. The first gives the string that the object has or inherits, and the
 * second writes "NAME: MESSAGE", with the name of `named`. `message` may be NULL. */
js_string *js_inherited_text(js_vm *vm, js_object *object, js_key key, const char *fallback);
void js_append_error_heading(js_vm *vm, struct js_builder *text, js_object *named,
                             js_string *message);

/* What `stack` would be for an error with the object's name and message. If `skipped` is a
 * function, the frames up to its innermost are left out. */
js_string *js_stack_text(js_vm *vm, js_object *object, js_value skipped);

/* An object of JS_KIND_ERROR with `stack`, and with `message` unless that is NULL. */
js_object *js_error_new(js_vm *vm, js_object *prototype, js_string *message);

_Noreturn void js_throw(js_vm *vm, js_value exception);

/* The same, but the latest exception keeps the place of its first throw. */
_Noreturn void js_throw_again(js_vm *vm, js_value exception);

/* Of the innermost frame that runs a text of the embedder's, and not eval code. */
js_place js_place_in_file(const js_frame *frame);

_Noreturn void js_throw_error(js_vm *vm, js_error_type type, const char *format, ...)
    WEFT_PRINTF(3, 4);

/* Terminates the script, or with JS_NOT_TERMINATED throws a RangeError. */
_Noreturn void js_throw_limit_error(js_vm *vm, js_termination termination, const char *message);

#define js_throw_type_error(vm, ...) js_throw_error(vm, JS_TYPE_ERROR, __VA_ARGS__)
#define js_throw_range_error(vm, ...) js_throw_error(vm, JS_RANGE_ERROR, __VA_ARGS__)
