/* The only calls that go up the layers of src/js. api/realm.c fills the table. */
#pragma once

#include "js/values/run.h"
#include "js/values/unwind.h"

typedef struct js_closure js_closure;
typedef struct js_code js_code;

/* Each is js_NAME of the layer that is named, whose header says what it does. */
typedef struct js_hooks {
    /* objects */
    void (*throw_limit_error)(js_vm *vm, js_termination termination, const char *message);

    /* interpreter */
    js_value (*call_closure)(js_vm *vm, js_closure *closure, js_value this_value,
                             const js_value *values, uint32_t count, js_object *new_target);

    /* builtins */
    void (*install_global)(js_vm *vm, js_key name);
    void (*install_intrinsic)(js_vm *vm, uint32_t intrinsic);
    js_object *(*regexp_compile)(js_vm *vm, js_string *pattern, js_string *flags);
    js_value (*host_method)(js_vm *vm, js_value method, uint32_t argument_count);
    js_object *(*regexp_instantiate)(js_vm *vm, js_object *compiled);

    /* modules */
    js_value (*import_dynamically)(js_vm *vm, js_string *referrer, js_value specifier,
                                   js_value options);

    /* jit */
    bool (*prepare_call)(js_vm *vm, js_closure *callee);
    js_value (*run_optimized)(js_vm *vm, js_frame *frame, js_caller caller);
    js_value (*enter_loop)(js_vm *vm, js_frame *frame);
    void (*break_assumptions)(js_vm *vm, js_object *object, js_key key);
    void (*trace_units)(js_vm *vm, const js_code *code);
} js_hooks;
