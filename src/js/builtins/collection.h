/* Map and Set, and their weak forms. A set is a map whose values are not used. */
#pragma once

#include "js/builtins/iterator.h"
#include "js/builtins/ordered_table.h"

typedef enum js_family { JS_MAP, JS_SET, JS_WEAK_MAP, JS_WEAK_SET, JS_FAMILY_COUNT } js_family;

/* Of the first two families. */
typedef struct js_collection {
    js_instance instance;
    js_ordered_table table;
} js_collection;

extern const js_class js_collection_classes[JS_FAMILY_COUNT];

/* JS_FAMILY_COUNT for any other value. */
static inline js_family js_family_of(js_value value)
{
    js_family family = JS_MAP;
    while (family < JS_FAMILY_COUNT && !js_has_class(value, &js_collection_classes[family]))
        family++;
    return family;
}

js_collection *js_collection_new(js_vm *vm, js_family family);

/* Methods of Map and Set that other code knows. The variant of each is the family. */
js_native_function js_collection_get, js_collection_has, js_collection_put, js_collection_size,
    js_collection_for_each;

/* Over the `this` of a call of such a method. */
js_value js_collection_iterator_new(js_vm *vm, const js_arguments *arguments, js_object *prototype,
                                    js_iteration iteration);

/* In set_operations.c. */
void js_define_set_operations(js_vm *vm, js_object *prototype);
