/* Memories and data segments. */
#include "wasm/decode/decoder.h"
#include "wasm/memory.h"

void wasm_decode_memory(decoder *d)
{
    wasm_limits limits = wasm_decode_limits(d);
    const char *fault = wasm_fault_of_memory(limits);
    if (fault)
        reader_invalid(d->reader, "%s", fault);
    if (d->module->memories.count == WASM_MAX_MEMORIES)
        wasm_fail(d->reader->source, d->reader->next - 1, WEFT_LIMIT,
                  "too many memories: the limit is %d", WASM_MAX_MEMORIES);
    d->module->has_shared_memory |= limits.is_shared;
    vector_push(d->memory, &d->module->memories, (module_memory){.limits = limits});
}

void wasm_decode_data_segment(decoder *d)
{
    enum { PASSIVE = 1, NAMES_MEMORY = 2 };
    uint32_t flags = read_u32(d->reader);
    if (flags > NAMES_MEMORY)
        reader_invalid(d->reader, "malformed data segment kind %u", flags);

    data_segment segment = {.mode = flags == PASSIVE ? SEGMENT_PASSIVE : SEGMENT_ACTIVE};
    if (segment.mode == SEGMENT_ACTIVE) {
        segment.memory = flags == NAMES_MEMORY ? read_u32(d->reader) : 0;
        if (segment.memory >= d->module->memories.count)
            reader_invalid(d->reader, "unknown memory %u", segment.memory);
        segment.offset =
            wasm_decode_constant(d, address_type(d->module->memories.items[segment.memory].limits));
    }
    segment.bytes = wasm_read_span(d->reader);
    vector_reserve(d->memory, &d->module->data_segments, d->items_left);
    vector_push(d->memory, &d->module->data_segments, segment);
}
