/* Reading and writing objects from C. */
#include "wasm/instance.h"

exact_type wasm_field_of(const wasm_object *object, uint32_t index)
{
    const runtime_type *type = type_of_object(object);
    if (type->kind != HEAP_ARRAY)
        return type->fields[index];
    exact_type element = type->fields[0];
    element.offset = ARRAY_ELEMENTS_OFFSET + index * wasm_type_size(element.type);
    return element;
}

weft_datum wasm_read_field(const wasm_object *object, uint32_t index)
{
    exact_type field = wasm_field_of(object, index);
    weft_datum value = {0};
    memcpy(value.v128, (const uint8_t *)object + field.offset, wasm_type_size(field.type));
    return value;
}

void wasm_write_field(weft_wasm_store *store, wasm_object *object, uint32_t index, weft_datum value)
{
    exact_type field = wasm_field_of(object, index);
    uint8_t *place = (uint8_t *)object + field.offset;
    memcpy(place, value.v128, wasm_type_size(field.type));
    if (is_managed(field.type))
        weft_heap_note_store(store->heap, place);
}

/* `size` is a constant wherever this is inlined. */
static inline void repeat(uint8_t *first, uint32_t count, const uint64_t *bits, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(first + i * size, bits, size);
}

void wasm_fill_elements(uint8_t *first, uint32_t count, uint32_t size, uint64_t low, uint64_t high,
                        weft_heap *heap)
{
    const uint64_t bits[] = {low, high};
    if (count == 0)
        return;
    if (size == sizeof(uint8_t))
        memset(first, (uint8_t)low, count);
    else if (size == sizeof(uint16_t))
        repeat(first, count, bits, sizeof(uint16_t));
    else if (size == sizeof(uint32_t))
        repeat(first, count, bits, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        repeat(first, count, bits, sizeof(uint64_t));
    else
        repeat(first, count, bits, sizeof bits);
    if (heap)
        weft_heap_note_stores(heap, first, (size_t)count * size);
}

void wasm_copy_references(uint64_t *to, const uint64_t *from, size_t size, weft_heap *heap)
{
    memmove(to, from, size);
    weft_heap_note_stores(heap, to, size);
}

int32_t wasm_copy_data(uint8_t *to, weft_wasm_instance *instance, uint32_t segment, uint32_t source,
                       uint64_t count)
{
    const weft_wasm_module *module = instance->module;
    wasm_span bytes = module->data_segments.items[segment].bytes;
    bool is_dropped = instance_part(instance, bool, module->dropped_data)[segment];
    if (!range_fits(source, count, is_dropped ? 0 : bytes.size))
        return -1;
    if (to && count)
        memcpy(to, module->bytes + bytes.offset + source, count);
    return 0;
}

int32_t wasm_copy_elements(uint64_t *to, weft_wasm_instance *instance, uint32_t segment,
                           uint32_t source, uint64_t count)
{
    if (!range_fits(source, count, element_count(instance, segment)))
        return -1;
    if (!to || !count)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        to[i] = wasm_element_at(instance, segment, source + i);
    weft_heap_note_stores(*instance_part(instance, weft_heap *, instance->module->heap), to,
                          count * sizeof *to);
    return 0;
}
