/* What the files on typed arrays and their buffers share. */
#pragma once

#include "js/builtins/builtins.h"

const char *js_typed_array_name(js_kind kind);

/* Zeroed, on a buffer of its own. These two need no script to have asked for typed arrays. */
js_typed_array *js_allocate_typed_array(js_vm *vm, js_kind kind, uint64_t length);
js_typed_array *js_view_as_typed_array(js_vm *vm, js_kind kind, js_view view);

/* Throws a TypeError if the buffer is detached, or has shrunk away under the view. */
void js_require_in_bounds(js_vm *vm, const js_view *view);

/* ValidateTypedArray. */
js_typed_array *js_this_typed_array(js_vm *vm, const js_arguments *arguments);

/* TypedArraySpeciesCreate, with a length or with a buffer's arguments. */
js_typed_array *js_typed_array_derive(js_vm *vm, js_typed_array *original, uint64_t length);
js_typed_array *js_typed_array_derive_view(js_vm *vm, js_typed_array *original, js_view view);

/* Both ranges are within bounds, and may overlap. Throws if only one array holds BigInts. */
void js_copy_typed(js_vm *vm, js_typed_array *target, uint64_t to, const js_typed_array *source,
                   uint64_t from, uint64_t count);

void js_define_typed_array_methods(js_vm *vm, js_object *prototype);

/* In sort.c. */
void js_sort_elements(js_vm *vm, js_typed_array *array);

/* In data_view.c. The first gives the view of a DataView or a typed array, and else NULL. */
const js_view *js_view_of(js_value value);
js_value js_data_view_new(js_vm *vm, js_object *prototype, js_view view);
