/* The library's own iterators. */
#pragma once

#include "js/builtins/builtins.h"
#include "js/objects/native_iterator.h"

js_value js_array_iterator_new(js_vm *vm, js_object *array_like, js_iteration iteration);
js_value js_string_iterator_new(js_vm *vm, js_string *string);

/* Makes that intrinsic a prototype of iterators, tagged with the name of their class. */
void js_define_iterator_prototype(js_vm *vm, uint32_t intrinsic, const js_class *class,
                                  js_native_function *next, int32_t variant);

void js_define_native_iterator_prototype(js_vm *vm, uint32_t intrinsic, js_iterated over);

/* `groupBy`. `find_group` gives the array that `groups` has for a key, which it adds if need be. */
js_value js_group_by(js_vm *vm, const js_arguments *arguments, js_object *groups,
                     js_value (*find_group)(js_vm *vm, js_object *groups, js_value key));
