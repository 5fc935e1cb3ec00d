/* Property descriptors and prototypes as scripts hand them over: for Object, Reflect and Proxy. */
#pragma once

#include "js/builtins/builtins.h"

js_descriptor js_to_descriptor(js_vm *vm, js_value value);

/* An object of the fields that are present. */
js_value js_from_descriptor(js_vm *vm, const js_descriptor *descriptor);

/* The same of an own property, or undefined. */
js_value js_describe_property(js_vm *vm, js_object *object, js_key key);

/* Throws unless the value is an object or null. */
js_object *js_to_prototype(js_vm *vm, js_value value);

static inline js_value js_object_or_null(const js_object *object)
{
    return object ? js_object_value(object) : JS_NULL;
}

/* An array that takes over the storage of the list. */
js_value js_array_of_keys(js_vm *vm, js_key_list keys);
