/* How compiled code finds the bytes of a linear memory. See wasm/memory.h for its layout. */
#pragma once

#include "wasm/translate/translator.h"

static inline wasm_limits limits_of(const translator *t, uint32_t memory)
{
    return t->module->memories.items[memory].limits;
}

/* An address, a length or a number of pages, of either type, as an i64. */
static inline weft_value as_i64(const translator *t, weft_value value)
{
    return weft_type_of(t->builder, value) == WEFT_I32 ? widen(t, value) : value;
}

/* The first byte. The weft_wasm_memory lies just before it. */
static inline ir_place memory_start(const translator *t, uint32_t memory)
{
    if (memory == 0 && has_inline_memory(t->module))
        return context_place(t, 0);
    ir_place slot = context_place(t, t->module->memories.items[memory].slot);
    return (ir_place){load_field(t, WEFT_I64, slot, 0, ACCESS_FIXED), sizeof(weft_wasm_memory)};
}

static inline ir_place memory_header(const translator *t, uint32_t memory)
{
    ir_place start = memory_start(t, memory);
    return (ir_place){start.base, start.offset - (int32_t)sizeof(weft_wasm_memory)};
}

/* In bytes. */
weft_value wasm_memory_size(const translator *t, uint32_t memory);

/* Where an access goes. If it is out of bounds, this traps, or else the access faults. */
ir_place wasm_place_in_memory(const translator *t, uint32_t memory, weft_value index,
                              uint64_t offset);

/* How to move 1, 2, 4, 8 or 16 bytes that have no type of their own. */
typedef struct raw_access {
    weft_op load;
    weft_op store;
    weft_type type;
} raw_access;

raw_access wasm_raw_access(uint32_t size);

static inline weft_value load_raw(const translator *t, ir_place place, uint32_t size)
{
    raw_access raw = wasm_raw_access(size);
    return weft_load(t->builder, raw.load, raw.type, place.base, place.offset, ACCESS_MEMORY);
}

static inline void store_raw(const translator *t, ir_place place, uint32_t size, weft_value value)
{
    weft_store(t->builder, wasm_raw_access(size).store, place.base, place.offset, value,
               ACCESS_MEMORY);
}
