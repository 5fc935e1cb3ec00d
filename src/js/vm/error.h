/* Exceptions and termination.
 *
 * Both unwind the C stack with longjmp, so no call needs a check after it, and no function may hold
 * memory from malloc across a call that takes a `vm`, unless under js_protect. A script can catch
 * an exception; nothing but a public entry stops a termination. */
#pragma once

#include "js/vm/value.h"
#include "weft/error.h"

#include <setjmp.h>

typedef enum js_error_type {
    JS_ERROR,
    JS_EVAL_ERROR,
    JS_RANGE_ERROR,
    JS_REFERENCE_ERROR,
    JS_SYNTAX_ERROR,
    JS_TYPE_ERROR,
    JS_URI_ERROR,
    JS_ERROR_TYPE_COUNT,
} js_error_type;

typedef enum js_termination {
    JS_NOT_TERMINATED,
    JS_INTERRUPTED,
    JS_PAST_MEMORY_LIMIT,
    JS_OUT_OF_MEMORY,
    JS_ENDED_BY_HOST,
} js_termination;

struct js_builder;

/* These two run no script. The first gives the string that the object has or inherits, and the
 * second writes "NAME: MESSAGE", with the name of `named`. `message` may be NULL. */
js_string *js_inherited_text(js_vm *vm, js_object *object, js_key key, const char *fallback);
void js_append_error_heading(js_vm *vm, struct js_builder *text, js_object *named,
                             js_string *message);

/* An object of JS_KIND_ERROR with `stack`, and with `message` unless that is NULL. */
js_object *js_error_new(js_vm *vm, js_object *prototype, js_string *message);

_Noreturn void js_throw(js_vm *vm, js_value exception);
_Noreturn void js_throw_error(js_vm *vm, js_error_type type, const char *format, ...)
    WEFT_PRINTF(3, 4);
_Noreturn void js_terminate(js_vm *vm, js_termination reason);

#define js_throw_type_error(vm, ...) js_throw_error(vm, JS_TYPE_ERROR, __VA_ARGS__)
#define js_throw_range_error(vm, ...) js_throw_error(vm, JS_RANGE_ERROR, __VA_ARGS__)

typedef struct js_catcher {
    jmp_buf target;
    struct js_catcher *outer;
    uint32_t pauses;
    bool is_boundary; /* optimized code was entered here, so weft does the unwinding */
} js_catcher;

/* Runs `body`, and says whether it returned. If not, the caller cleans up and calls js_rethrow; or,
 * unless vm->termination is set, it may take vm->exception and go on. */
bool js_protect(js_vm *vm, void (*body)(js_vm *vm, void *context), void *context);
_Noreturn void js_rethrow(js_vm *vm);
