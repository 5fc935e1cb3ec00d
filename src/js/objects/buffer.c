#include "js/objects/realm.h"
#include "js/objects/shape.h"
#include "js/objects/typed_array.h"

#include <math.h>

/* ---- Buffers ---- */

static js_array_buffer *empty_buffer(js_vm *vm, js_object *prototype, uint64_t wanted_size)
{
    if (wanted_size > JS_MAX_BUFFER_SIZE)
        js_throw_range_error(vm, "invalid array buffer length");
    js_shape *shape = js_root_shape(vm, JS_KIND_ARRAY_BUFFER, prototype);
    js_array_buffer *buffer = (js_array_buffer *)js_object_allocate(vm, shape, sizeof *buffer, 0);
    buffer->max_size = NO_INDEX;
    return buffer;
}

js_array_buffer *js_array_buffer_new(js_vm *vm, js_object *prototype, uint64_t size)
{
    js_array_buffer *buffer = empty_buffer(vm, prototype, size);
    JS_STORE(vm, buffer->bytes, js_allocate_bytes(vm, size));
    buffer->size = buffer->capacity = (uint32_t)size;
    return buffer;
}

static void note_change(js_vm *vm, js_array_buffer *buffer)
{
    if (!vm->has_changed_buffers)
        js_note_change(vm, js_intrinsic_of_realm(vm, 0, JS_OBJECT_PROTOTYPE), vm->names.buffers);
    vm->has_changed_buffers = buffer->has_changed = true;
}

static void replace_bytes(js_vm *vm, js_array_buffer *buffer, uint8_t *bytes, uint32_t capacity)
{
    if (buffer->is_lent)
        js_list_push(vm, &buffer->former_bytes, js_internal_value((js_cell *)buffer->bytes - 1));
    JS_STORE(vm, buffer->bytes, bytes);
    buffer->capacity = capacity;
    buffer->is_lent = false;
}

void js_resize_buffer(js_vm *vm, js_array_buffer *buffer, uint32_t size)
{
    if (size == buffer->size)
        return;
    note_change(vm, buffer);
    if (size > buffer->capacity || size < buffer->capacity / 4) {
        uint32_t capacity = MIN(MAX(size, MIN(size, buffer->size) * 2), buffer->max_size);
        uint8_t *bytes = js_allocate_bytes(vm, capacity);
        memcpy(bytes, buffer->bytes, MIN(size, buffer->size));
        replace_bytes(vm, buffer, bytes, capacity);
    } else if (size < buffer->size) {
        memset(buffer->bytes + size, 0, buffer->size - size);
    }
    buffer->size = size;
}

js_array_buffer *js_transfer_buffer(js_vm *vm, js_array_buffer *buffer, js_object *prototype,
                                    uint64_t size)
{
    js_array_buffer *heir;
    if (size == buffer->size) {
        heir = empty_buffer(vm, prototype, size);
        heir->bytes = buffer->bytes;
        heir->size = buffer->size;
        heir->capacity = buffer->capacity;
    } else {
        heir = js_array_buffer_new(vm, prototype, size);
        memcpy(heir->bytes, buffer->bytes, MIN(size, buffer->size));
    }
    note_change(vm, buffer);
    replace_bytes(vm, buffer, js_allocate_bytes(vm, 0), 0);
    buffer->size = 0;
    buffer->is_detached = true;
    return heir;
}

/* ---- Typed arrays ---- */

uint32_t js_element_size(js_kind typed_array_kind)
{
    static const uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 4, 8, 2, 8, 8};
    return sizes[typed_array_kind - JS_KIND_INT8_ARRAY];
}

js_typed_array *js_typed_array_new(js_vm *vm, js_kind kind, js_object *prototype, js_view view)
{
    js_shape *shape = js_root_shape(vm, kind, prototype);
    js_typed_array *array = (js_typed_array *)js_object_allocate(vm, shape, sizeof *array, 0);
    array->view = view;
    array->first_bytes = js_view_bytes(&view);
    array->first_length = js_view_size(&view) / js_element_size(kind);
    return array;
}

enum {
    HALF_FRACTION_BITS = 10,
    HALF_MIN_EXPONENT = -14,
    HALF_ONE = 1 << HALF_FRACTION_BITS, /* the bit before the point */
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_SIGN = 0x8000,
};

/* A significand that rounds up to two carries into the exponent, as far as infinity. */
static uint16_t to_half(double number)
{
    if (isnan(number))
        return HALF_NAN;
    double size = fmin(fabs(number), 0x1p16);
    int exponent = size < 0x1p-14 ? HALF_MIN_EXPONENT : ilogb(size);
    long significand = lrint(scalbn(size, HALF_FRACTION_BITS - exponent));
    return (uint16_t)((signbit(number) ? HALF_SIGN : 0) +
                      (exponent - HALF_MIN_EXPONENT) * HALF_ONE + significand);
}

static double from_half(uint16_t bits)
{
    int size = bits % HALF_SIGN;
    if (size > HALF_INFINITY)
        return NAN;
    int steps = MAX(size / HALF_ONE - 1, 0);
    double magnitude =
        size == HALF_INFINITY
            ? (double)INFINITY
            : scalbn(size - steps * HALF_ONE, HALF_MIN_EXPONENT + steps - HALF_FRACTION_BITS);
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

double js_round_to_half(double number)
{
    return from_half(to_half(number));
}

js_value js_to_element(js_vm *vm, js_kind kind, js_value value)
{
    if (js_kind_holds_bigints(kind))
        return js_bigint_value(js_to_bigint(vm, value));
    return js_is_number(value) ? value : js_double(js_to_number(vm, value));
}

js_value js_element_load(js_vm *vm, js_kind kind, const uint8_t *bytes, uint32_t index)
{
    if (js_kind_is_common_typed_array(kind))
        return js_load_typed(kind, bytes, index);
    if (kind == JS_KIND_FLOAT16_ARRAY)
        return js_double(from_half(JS_LOAD_ELEMENT(uint16_t, bytes, index)));
    uint64_t bits = JS_LOAD_ELEMENT(uint64_t, bytes, index);
    return js_bigint_value(js_bigint_from_integer(
        vm, kind == JS_KIND_BIGINT64_ARRAY ? (__int128)(int64_t)bits : bits));
}

void js_element_store(js_kind kind, uint8_t *bytes, uint32_t index, js_value element)
{
    if (js_kind_is_common_typed_array(kind))
        js_store_typed(kind, bytes, index, element);
    else if (kind == JS_KIND_FLOAT16_ARRAY)
        JS_STORE_ELEMENT(uint16_t, bytes, index, to_half(js_as_number(element)));
    else
        JS_STORE_ELEMENT(uint64_t, bytes, index, js_bigint_wrap(js_as_bigint(element)));
}

void js_typed_set(js_vm *vm, js_typed_array *array, uint64_t index, js_value value)
{
    js_kind kind = js_kind_of(&array->object);
    js_value element = js_to_element(vm, kind, value);
    if (index < js_typed_length(array))
        js_element_store(kind, js_typed_bytes(array), (uint32_t)index, element);
}
