/* The library's iterators over arrays, strings, maps and sets.
 *
 * They share one layout and one `next`. So whoever holds that `next` can take their values with no
 * result objects in between, and optimized code can do so without a call. */
#pragma once

#include "js/objects/function.h"

typedef enum js_iteration { JS_ITERATE_KEYS, JS_ITERATE_VALUES, JS_ITERATE_ENTRIES } js_iteration;

typedef enum js_iterated {
    JS_OVER_ARRAY, /* or anything with a length */
    JS_OVER_STRING,
    JS_OVER_MAP,
    JS_OVER_SET,
    JS_ITERATED_COUNT,
} js_iterated;

typedef struct js_native_iterator js_native_iterator;

/* Gives the next value, or JS_HOLE at the end. It is not called again after that. */
typedef js_value js_step_function(js_vm *vm, js_native_iterator *iterator);

/* A place in a source. All zeros is the start. */
typedef struct js_cursor {
    uint64_t index;
    uint64_t serial; /* in a map or set: see builtins/ordered_table.h */
} js_cursor;

struct js_native_iterator {
    js_instance instance;
    js_value source; /* undefined once it has ended */
    js_cursor cursor;
    js_step_function *step;
    js_iteration iteration;
};

extern const js_class js_native_iterator_classes[JS_ITERATED_COUNT];

js_value js_native_iterator_new(js_vm *vm, js_iterated over, js_object *prototype, js_value source,
                                js_iteration iteration, js_step_function *step);
js_value js_native_iterator_step(js_vm *vm, js_native_iterator *iterator);

/* Its variant is a js_iterated. */
js_native_function js_native_iterator_next;

/* The key, the value, or an array of both. */
js_value js_iteration_item(js_vm *vm, js_iteration iteration, js_value key, js_value value);
