/* Promises, and the queue of jobs that their reactions join. */
#pragma once

#include "js/objects/objects.h"

typedef enum js_promise_state { JS_PENDING, JS_FULFILLED, JS_REJECTED } js_promise_state;

typedef struct js_promise {
    js_instance instance;
    js_value result;   /* while it is pending: its latest reaction, or undefined */
    js_script *script; /* with `position`, where it was rejected */
    uint32_t position;
    uint8_t state; /* js_promise_state */
    bool is_handled;
    bool is_resolved;  /* by js_settle_capability */
    bool is_from_host; /* which alone may settle it */
} js_promise;

extern const js_class js_promise_class;

static inline js_value js_promise_value(const js_promise *promise)
{
    return js_object_value(&promise->instance.object);
}

static inline js_promise *js_as_promise(js_value value)
{
    return (js_promise *)js_as_object(value);
}

/* A NULL prototype is the usual one. */
js_promise *js_promise_new(js_vm *vm, js_object *prototype);

/* For a promise that is pending. A reason that has just been thrown keeps the place of its throw.
 */
void js_resolve_promise(js_vm *vm, js_promise *promise, js_value resolution);
void js_reject_promise(js_vm *vm, js_promise *promise, js_value reason);

/* A promise with the means to settle it. It is three values, so that it can be stored as items.
 * One that the engine has made for itself needs no functions, and they are undefined. */
typedef struct js_capability {
    js_value promise;
    js_value resolve;
    js_value reject;
} js_capability;

js_capability js_capability_of(js_vm *vm, js_promise *promise); /* with functions */
js_capability js_capability_new(js_vm *vm, js_value constructor, bool needs_functions);

/* Gives what the function returns. Only the first of these counts. */
js_value js_settle_capability(js_vm *vm, const js_capability *capability, js_promise_state state,
                              js_value value);

/* Runs `body`; if that throws, rejects the promise with what was thrown. */
void js_reject_if_thrown(js_vm *vm, const js_capability *capability,
                         void (*body)(js_vm *vm, void *context), void *context);

/* The standard's PromiseResolve. An undefined constructor is Promise. */
js_value js_promise_resolve(js_vm *vm, js_value constructor, js_value value);

/* PerformPromiseThen. Each handler is a function or undefined, and `derived` may be NULL. */
void js_promise_then(js_vm *vm, js_promise *promise, js_value on_fulfilled, js_value on_rejected,
                     const js_capability *derived);

/* The same, with one C function for both outcomes. Its `variant` is the js_promise_state, and its
 * callee's `data` is that given here. */
void js_promise_then_in_c(js_vm *vm, js_promise *promise, js_native_function *function,
                          js_value data, const js_capability *derived);

/* Resumes the coroutine once the value has settled. */
void js_await(js_vm *vm, js_value coroutine, js_value value);

/* A function without a name, as promises make them. */
js_value js_anonymous_native(js_vm *vm, js_native_function *function, uint32_t length,
                             int32_t variant, js_value data);

/* ---- Jobs ---- */

/* Queues a call. The callee may be a native of js_anonymous_native. */
void js_enqueue_call(js_vm *vm, js_value function);

/* Runs jobs until there are none. If one throws, the others stay queued. */
void js_run_jobs(js_vm *vm);

/* Throws the reason of a rejected promise, from the place of its rejection. */
_Noreturn void js_throw_rejection(js_vm *vm, js_promise *promise);

/* The oldest promise that was rejected, still has no handler and has not been taken; or NULL. */
js_promise *js_take_unhandled_rejection(js_vm *vm);
