/* The storage of array buffers, and what of it a view sees.
 *
 * Any script that runs may detach or resize a buffer. So C code reads a view's length and address
 * after the last step that can run one, and never before:
 *
 *     js_value element = js_to_element(vm, kind, value);    // may call valueOf
 *     if (index < js_typed_length(array))
 *         js_element_store(kind, js_typed_bytes(array), index, element);
 */
#pragma once

#include "js/objects/object.h"

#define JS_MAX_BUFFER_SIZE INT32_MAX

typedef struct js_array_buffer {
    js_object object;
    uint8_t *bytes;
    uint32_t size;     /* 0 once it is detached */
    uint32_t capacity; /* beyond `size`, the bytes are zeros */
    uint32_t max_size; /* NO_INDEX unless it can be resized */
    bool is_shared;
    bool is_detached;
    bool has_changed; /* it has been detached or resized */
    bool is_lent;     /* the embedder has an address in it, so it keeps all that it has ever had: */
    js_list former_bytes;
} js_array_buffer;

/* Zeroed. A size past JS_MAX_BUFFER_SIZE throws a RangeError. */
js_array_buffer *js_array_buffer_new(js_vm *vm, js_object *prototype, uint64_t size);
void js_resize_buffer(js_vm *vm, js_array_buffer *buffer, uint32_t size);

/* Gives the bytes to a new buffer of that size, and detaches the old. */
js_array_buffer *js_transfer_buffer(js_vm *vm, js_array_buffer *buffer, js_object *prototype,
                                    uint64_t size);

static inline js_array_buffer *js_as_buffer(js_value value)
{
    return js_has_kind(value, JS_KIND_ARRAY_BUFFER) ? (js_array_buffer *)js_as_object(value) : NULL;
}

/* A range of a buffer. With a size of NO_INDEX it reaches to the end, wherever that is. */
typedef struct js_view {
    js_array_buffer *buffer;
    uint32_t offset;
    uint32_t size;
} js_view;

static inline bool js_is_out_of_bounds(const js_view *view)
{
    uint64_t end = (uint64_t)view->offset + (view->size == NO_INDEX ? 0 : view->size);
    return view->buffer->is_detached || end > view->buffer->size;
}

/* 0 if it is out of bounds. */
static inline uint32_t js_view_size(const js_view *view)
{
    if (js_is_out_of_bounds(view))
        return 0;
    return view->size == NO_INDEX ? view->buffer->size - view->offset : view->size;
}

static inline uint8_t *js_view_bytes(const js_view *view)
{
    return view->buffer->bytes + MIN(view->offset, view->buffer->size);
}

typedef struct js_typed_array {
    js_object object;
    js_view view;
    /* These hold until the buffer has changed. Optimized code relies on them until any has. */
    uint8_t *first_bytes;
    uint32_t first_length;
} js_typed_array;

static inline bool js_kind_is_typed_array(js_kind kind)
{
    return kind >= JS_KIND_INT8_ARRAY && kind <= JS_KIND_BIGUINT64_ARRAY;
}

/* Those whose elements the interpreter and optimized code reach without a call. */
static inline bool js_kind_is_common_typed_array(js_kind kind)
{
    return kind >= JS_KIND_INT8_ARRAY && kind <= JS_KIND_FLOAT64_ARRAY;
}

static inline bool js_kind_holds_bigints(js_kind kind)
{
    return kind == JS_KIND_BIGINT64_ARRAY || kind == JS_KIND_BIGUINT64_ARRAY;
}

static inline js_typed_array *js_as_typed_array(js_value value)
{
    bool is_one = js_is_object(value) && js_kind_is_typed_array(js_kind_of(js_as_object(value)));
    return is_one ? (js_typed_array *)js_as_object(value) : NULL;
}

uint32_t js_element_size(js_kind typed_array_kind);

/* The caller has checked the range and its alignment. */
js_typed_array *js_typed_array_new(js_vm *vm, js_kind kind, js_object *prototype, js_view view);

static inline uint32_t js_typed_length(const js_typed_array *array)
{
    if (!UNLIKELY(array->view.buffer->has_changed))
        return array->first_length;
    return js_view_size(&array->view) / js_element_size(js_kind_of(&array->object));
}

static inline uint8_t *js_typed_bytes(const js_typed_array *array)
{
    return UNLIKELY(array->view.buffer->has_changed) ? js_view_bytes(&array->view)
                                                     : array->first_bytes;
}

/* A number or a BigInt, whichever arrays of that kind hold. */
js_value js_to_element(js_vm *vm, js_kind kind, js_value value);

/* Element `index` of the array of that kind at `bytes`, which need no alignment. Neither runs a
 * script. */
js_value js_element_load(js_vm *vm, js_kind kind, const uint8_t *bytes, uint32_t index);
void js_element_store(js_kind kind, uint8_t *bytes, uint32_t index, js_value element);

/* Converts the value, and stores it if the array has that index then. */
void js_typed_set(js_vm *vm, js_typed_array *array, uint64_t index, js_value value);

/* To the nearest number of IEEE 754's binary16. */
double js_round_to_half(double number);
