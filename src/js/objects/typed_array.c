/* Array buffers and typed arrays. A buffer is never detached or resized. */

#include "js/objects/typed_array.h"

#include "js/objects/shape.h"

uint32_t js_element_size(js_kind typed_array_kind)
{
    static const uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 4, 8};
    return sizes[typed_array_kind - JS_KIND_INT8_ARRAY];
}

js_array_buffer *js_array_buffer_new(js_vm *vm, js_object *prototype, uint64_t size)
{
    if (size > JS_MAX_BUFFER_SIZE)
        js_throw_range_error(vm, "invalid array buffer length");
    js_shape *shape = js_root_shape(vm, JS_KIND_ARRAY_BUFFER, prototype);
    js_array_buffer *buffer = (js_array_buffer *)js_object_allocate(vm, shape, sizeof *buffer, 0);
    buffer->bytes = js_allocate_bytes(vm, size);
    buffer->size = (uint32_t)size;
    return buffer;
}

js_typed_array *js_typed_array_new(js_vm *vm, js_kind kind, js_object *prototype,
                                   js_array_buffer *buffer, uint32_t offset, uint32_t length)
{
    js_shape *shape = js_root_shape(vm, kind, prototype);
    js_typed_array *array = (js_typed_array *)js_object_allocate(vm, shape, sizeof *array, 0);
    array->buffer = buffer;
    array->bytes = buffer->bytes + offset;
    array->length = length;
    return array;
}

js_value js_element_load(js_kind kind, const uint8_t *bytes, uint32_t index)
{
    return js_load_typed(kind, bytes, index);
}

void js_element_store(js_kind kind, uint8_t *bytes, uint32_t index, double number)
{
    js_store_typed(kind, bytes, index, js_double(number));
}
