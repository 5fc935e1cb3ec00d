/* The storage of arrays. */
#pragma once

#include "js/objects/object.h"

js_object *js_array_new(js_vm *vm);
js_object *js_array_from(js_vm *vm, const js_value *values, uint32_t count);

/* All holes. */
js_object *js_array_with_length(js_vm *vm, js_object *prototype, uint32_t length);

/* Makes room for so many elements in all. It may move `elements`. */
void js_array_reserve(js_vm *vm, js_object *array, uint32_t count);

/* CreateDataProperty at the array's length. */
void js_array_push(js_vm *vm, js_object *array, js_value value);

/* True of an extensible array with a writable length, all of whose indices are in `elements`
 * (element_count is array_length), and whose prototypes have no index properties. Until a script
 * runs, its elements may then be read and written directly, a JS_HOLE being an absent one. */
bool js_array_is_dense(const js_object *object);

/* Whether the elements below `end` are the object's first slots. */
static inline bool js_has_frozen_elements(const js_object *object, uint64_t end)
{
    return object->cell.flags & JS_OBJECT_FROZEN_LIST && end <= object->array_length;
}

/* Sets the length of a dense array and keeps it dense; new elements are holes. Amortized O(1) for
 * each element added. It may move `elements`. */
void js_array_resize(js_vm *vm, js_object *array, uint32_t length);

/* The same, but elements come and go at the front, and the caller fills in the new ones. */
void js_array_resize_front(js_vm *vm, js_object *array, uint32_t length);

/* For any object, with indices up to 2^53. The setter and js_define_index throw if refused. */
js_value js_get_index(js_vm *vm, js_object *object, uint64_t index);
void js_set_index(js_vm *vm, js_object *object, uint64_t index, js_value value);
void js_define_index(js_vm *vm, js_object *object, uint64_t index, js_value value);
bool js_has_index(js_vm *vm, js_object *object, uint64_t index);
uint64_t js_length_of(js_vm *vm, js_object *array_like);

/* Copies the elements of an array or an arguments object, and gives their number. It writes nothing
 * and gives NO_INDEX if they exceed `room`, or if reading them might run a script. */
uint32_t js_copy_short_list(const js_vm *vm, const js_object *list, js_value *target,
                            uint32_t room);

/* Whether a slot of the object holds just that. */
bool js_has_own_data(const js_object *object, js_key key, const js_object *expected);

/* js_get, for a key that is neither an index nor `length`. It is quicker for an array that inherits
 * data, or nothing, from the usual prototypes. */
js_value js_get_of_array(js_vm *vm, js_object *object, js_key key);
