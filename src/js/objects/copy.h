/* The own enumerable properties of an object, all at once. Where its shape shows that no script can
 * run meanwhile, these go through its slots and make no list of keys. */
#pragma once

#include "js/objects/native_iterator.h"
#include "js/objects/shape.h"

/* CopyDataProperties. `excluded` is undefined, or an array of primitives that stand for keys. */
void js_copy_properties(js_vm *vm, js_object *target, js_value source, js_value excluded);

/* The same by assignment, as Object.assign does it. */
void js_assign_properties(js_vm *vm, js_object *target, js_value source);

/* Whether `{...object}` has the very same shape, and no elements. */
bool js_is_cloned_whole(const js_vm *vm, const js_object *object);

/* What Object.keys, values and entries give. */
js_object *js_list_properties(js_vm *vm, js_object *object, js_iteration iteration);

/* To be asked just before each use of a listed key, since a getter may have changed the rest. */
bool js_is_enumerable(js_vm *vm, js_object *object, js_key key);
