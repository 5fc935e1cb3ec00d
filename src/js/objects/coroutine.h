/* Generators, async functions and modules: code that returns and is later resumed.
 *
 * A coroutine is an internal value whose items hold its state and its saved registers. To resume it
 * is to call its function again, with the coroutine for `this`. The bytecode does the rest (see
 * parse/emit_coroutine.c), so both tiers run it as they run any call. */
#pragma once

#include "js/objects/code.h"
#include "js/objects/promise.h"

enum {
    JS_COROUTINE_POINT, /* the number of the `resume` where it waits, or a js_coroutine_point */
    JS_COROUTINE_MODE,  /* going in, a js_resumption; coming out, a js_suspension */
    JS_COROUTINE_SENT,
    JS_COROUTINE_FUNCTION,
    JS_COROUTINE_OWNER, /* its generator or its promise; undefined for a module that does not await
                         */
    JS_COROUTINE_REGISTERS,
};

typedef enum js_coroutine_point {
    JS_IS_RUNNING = -1,
    JS_HAS_RETURNED = -2,
    JS_HAS_THROWN = -3, /* an async generator then returns the exception */
} js_coroutine_point;

typedef enum js_resumption { JS_RESUME_NEXT, JS_RESUME_THROW, JS_RESUME_RETURN } js_resumption;

typedef enum js_suspension {
    JS_YIELDS,
    JS_YIELDS_RESULT, /* as `yield*` does: an object with `value` and `done` */
    JS_AWAITS,
} js_suspension;

typedef struct js_generator {
    js_instance instance;
    js_value coroutine;
} js_generator;

typedef struct js_async_generator {
    js_generator generator;
    js_value first_request; /* undefined while it has nothing to do */
    js_value last_request;
} js_async_generator;

extern const js_class js_generator_class;
extern const js_class js_async_generator_class;

/* A BigInt has the same tag. */
static inline bool js_is_coroutine(js_value this_value)
{
    return js_tag_of(this_value) == JS_TAG_INTERNAL &&
           ((const js_cell *)js_as_cell(this_value))->kind == JS_KIND_VALUES;
}

static inline int32_t js_point_of(js_value coroutine)
{
    return js_as_int32(js_as_items(coroutine)[JS_COROUTINE_POINT]);
}

static inline js_suspension js_suspension_of(js_value coroutine)
{
    return (js_suspension)js_as_int32(js_as_items(coroutine)[JS_COROUTINE_MODE]);
}

/* With the owner that the function's kind calls for. */
js_value js_coroutine_new(js_vm *vm, js_closure *function, uint32_t register_count);

/* For one that is suspended. Gives what its function returns. */
js_value js_resume_coroutine(js_vm *vm, js_value coroutine, js_resumption mode, js_value sent);
void js_resume_awaiting(js_vm *vm, js_value coroutine, js_resumption mode, js_value sent);

/* A generator's `next`, `throw` and `return`. */
js_value js_generator_resume(js_vm *vm, const js_generator *generator, js_resumption mode,
                             js_value sent);

/* Its next value, or JS_HOLE at the end, with no result object in between. */
js_value js_generator_step(js_vm *vm, const js_generator *generator);

/* What those two give once its function has returned this. */
js_value js_generator_result(js_vm *vm, js_value coroutine, js_value returned);
js_value js_generator_value(js_vm *vm, js_value coroutine, js_value returned);

/* The methods of an async generator, whose answer settles the promise. */
void js_async_generator_enqueue(js_vm *vm, js_async_generator *generator, js_resumption mode,
                                js_value sent, js_promise *promise);

/* GetIterator for `for await`, which wraps an iterator that is not asynchronous. */
js_iterator js_async_iterator_open(js_vm *vm, js_value iterable);
js_iterator js_make_asynchronous(js_vm *vm, js_iterator inner);
