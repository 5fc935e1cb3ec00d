#include "wasm/text/read/fragment.h"

void wat_emit_unsigned(wat_fragment *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        emit_byte(to, (value & 0x7f) | 0x80);
    emit_byte(to, (uint32_t)value);
}

void wat_emit_signed(wat_fragment *to, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        emit_byte(to, (value & 0x7f) | 0x80);
    emit_byte(to, value & 0x7f);
}

void wat_emit_name(wat_fragment *to, weft_wasm_name name)
{
    wat_emit_unsigned(to, name.length);
    emit_bytes(to, name.text, name.length);
}

void wat_emit_fragment(wat_fragment *to, const wat_fragment *piece)
{
    uint32_t first = to->places.count;
    vector_append(to->memory, &to->places, piece->places.items, piece->places.count);
    for (uint32_t i = first; i < to->places.count; i++)
        to->places.items[i].offset += to->bytes.count;
    emit_bytes(to, piece->bytes.items, piece->bytes.count);
}

void wat_emit_vector(wat_fragment *to, const wat_fragment *items)
{
    wat_emit_unsigned(to, items->item_count);
    wat_emit_fragment(to, items);
}

void wat_emit_sized(wat_fragment *to, const wat_fragment *piece)
{
    wat_emit_unsigned(to, piece->bytes.count);
    wat_emit_fragment(to, piece);
}
