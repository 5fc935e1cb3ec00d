/* What arrays, typed arrays and other objects with a length have in common. */
#pragma once

#include "js/builtins/builtins.h"

typedef struct js_array_like {
    js_object *object;
    uint64_t length;
} js_array_like;

/* Get. Since loops over elements may be of any length, this and the next one poll. */
static inline js_value js_element(js_vm *vm, js_object *object, uint64_t index)
{
    js_poll(vm);
    if (index < object->element_count && !js_is_hole(object->elements[index]))
        return object->elements[index];
    return js_get_index(vm, object, index);
}

/* HasProperty and Get: JS_HOLE if there is no such element. */
static inline js_value js_element_or_hole(js_vm *vm, js_object *object, uint64_t index)
{
    js_poll(vm);
    if (index < object->element_count && !js_is_hole(object->elements[index]))
        return object->elements[index];
    return js_has_index(vm, object, index) ? js_get_index(vm, object, index) : JS_HOLE;
}

js_array_like js_to_array_like(js_vm *vm, js_value value);

/* CreateListFromArrayLike, for a call. */
typedef struct js_argument_list {
    js_value *values;
    uint32_t count;
    js_value few[8];
} js_argument_list;

void js_list_arguments(js_vm *vm, js_object *array_like, js_argument_list *list);

/* What `splice` and `toSpliced` are asked to do. */
typedef struct js_splice {
    js_range removed;
    const js_value *items;
    uint32_t added;
} js_splice;

js_splice js_splice_arguments(js_vm *vm, const js_arguments *arguments, uint64_t length);

/* Defines the methods of array_like.c on the prototype of arrays or of all typed arrays. */
void js_define_array_like_methods(js_vm *vm, js_object *prototype, bool is_typed);
bool js_is_array_like_method(const js_native *native, bool is_typed);
_Noreturn void js_throw_nothing_to_reduce(js_vm *vm, const js_arguments *arguments);

/* An ordinary array, unless `constructor` is another constructor. */
js_object *js_array_construct(js_vm *vm, js_value constructor, uint64_t length);
js_native_function js_array_from_async;

/* ArraySpeciesCreate, in array.c. */
js_object *js_array_derive(js_vm *vm, js_object *original, uint64_t length);

/* In sort.c. It is stable, and returns the values in their new order: with `comparator`
 * undefined, that of their texts. */
js_value *js_sort(js_vm *vm, const js_value *values, uint32_t count, js_value comparator);
