/* Memories and data segments. */
#include "wasm/decode/decoder.h"

void wasm_decode_memory(decoder *d)
{
    wasm_limits limits = wasm_decode_limits(d);
    if (limits.is_64)
        reader_refuse(d->reader, "memory64");
    if (limits.is_shared)
        reader_refuse(d->reader, "threads");
    if (MAX(limits.minimum, limits.maximum) > WASM_MAX_PAGES)
        reader_invalid(d->reader, "memory size must be at most %d pages (4GiB)", WASM_MAX_PAGES);
    if (d->module->memories.count)
        reader_refuse(d->reader, "multiple memories (multi-memory)");
    vector_push(d->memory, &d->module->memories, bounds_of_limits(limits));
}

void wasm_decode_data_segment(decoder *d)
{
    enum { PASSIVE = 1, NAMES_MEMORY = 2 };
    uint32_t flags = read_u32(d->reader);
    if (flags > NAMES_MEMORY)
        reader_invalid(d->reader, "malformed data segment kind %u", flags);

    data_segment segment = {.mode = flags == PASSIVE ? SEGMENT_PASSIVE : SEGMENT_ACTIVE};
    if (segment.mode == SEGMENT_ACTIVE) {
        uint32_t memory = flags == NAMES_MEMORY ? read_u32(d->reader) : 0;
        if (memory >= d->module->memories.count)
            reader_invalid(d->reader, "unknown memory %u", memory);
        segment.offset = wasm_decode_constant(d, WEFT_WASM_I32);
    }
    segment.bytes = wasm_read_span(d->reader);
    vector_reserve(d->memory, &d->module->data_segments, d->items_left);
    vector_push(d->memory, &d->module->data_segments, segment);
}
