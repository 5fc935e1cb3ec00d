/* The iteration protocol, and the short cuts through it that no script can tell.
 *
 * The standard reads an iterator's `next` only once, so what is done to the prototypes afterwards
 * cannot change how it steps. It reads `return` when it closes, and so does this. */
#pragma once

#include "js/values/value.h"

/* Three values, so that it can lie in registers too. It goes in one of three ways:
 *
 *     source                            next
 *     an array, which has no iterator   the index, an int32
 *     a generator or native iterator    JS_HOLE, which stands for the library's own method
 *     any iterator                      its method; a number there is a double */
typedef struct js_iterator {
    js_value source;
    js_value next;
    js_value done; /* true once it has ended or thrown */
} js_iterator;

js_iterator js_iterator_open(js_vm *vm, js_value iterable);
js_iterator js_iterator_open_with(js_vm *vm, js_value iterable, js_value method);
js_value js_iterator_method(js_vm *vm, js_value iterable);

/* This always takes the last of the three ways. */
js_iterator js_iterator_open_by_calls(js_vm *vm, js_value iterable, js_value method);

/* Whether js_iterator_open_with would go by index. */
bool js_iterates_by_index(const js_vm *vm, js_value iterable, js_value method);

/* For what a method of an iterator has returned. The second gives JS_HOLE if that is done. */
js_object *js_require_result(js_vm *vm, js_value result);
js_value js_value_of_result(js_vm *vm, js_value result);

/* GetIteratorDirect: for what is an iterator already. After the second, `next` can be called. */
js_iterator js_iterator_direct(js_vm *vm, js_value iterator);
js_iterator js_iterator_by_calls(js_vm *vm, js_value iterator);

/* The next value, or JS_HOLE at the end. */
js_value js_iterator_step(js_vm *vm, js_iterator *iterator);

/* Pushes all values that are left onto an array that no script has seen. */
void js_iterator_drain(js_vm *vm, js_iterator *iterator, js_object *array);

void js_iterator_close(js_vm *vm, js_iterator *iterator);

/* Closes it on the way of an exception: whatever that throws is dropped. */
void js_iterator_abandon(js_vm *vm, js_iterator *iterator);

/* Calls `visit` for each value that is left, and abandons the iterator if that throws. */
void js_iterate(js_vm *vm, js_iterator *iterator,
                void (*visit)(js_vm *vm, js_value value, void *context), void *context);

/* {value, done} */
js_value js_iterator_result(js_vm *vm, js_value value, bool done);
