/* The library's own iterators. */
#pragma once

#include "js/builtins/builtins.h"

typedef enum js_iteration { JS_ITERATE_KEYS, JS_ITERATE_VALUES, JS_ITERATE_ENTRIES } js_iteration;

/* The key, the value, or an array of both. */
js_value js_iteration_item(js_vm *vm, js_iteration iteration, js_value key, js_value value);

js_value js_array_iterator_new(js_vm *vm, js_object *array_like, js_iteration iteration);
js_value js_string_iterator_new(js_vm *vm, js_string *string);

/* Makes that intrinsic a prototype of iterators, tagged with the name of their class. */
void js_define_iterator_prototype(js_vm *vm, uint32_t intrinsic, const js_class *class,
                                  js_native_function *next, int32_t variant);

/* `groupBy`. `find_group` gives the array that `groups` has for a key, which it adds if need be. */
js_value js_group_by(js_vm *vm, const js_arguments *arguments, js_object *groups,
                     js_value (*find_group)(js_vm *vm, js_object *groups, js_value key));
