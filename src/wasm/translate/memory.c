/* The instructions on a memory's size, and on whole ranges of its bytes. */
#include "wasm/translate/memory.h"

/* Copies and fills of a constant size up to this are done inline. */
enum { MAX_INLINE_BYTES = 128, MAX_PIECES = MAX_INLINE_BYTES / VECTOR_BYTES };

/* Another thread may grow a shared memory at any time. */
weft_value wasm_memory_size(const translator *t, uint32_t memory)
{
    ir_place size = memory_header(t, memory);
    size.offset += FIELD(weft_wasm_memory, size);
    if (!limits_of(t, memory).is_shared)
        return load_field(t, WEFT_I64, size, 0, ACCESS_SIZE);
    weft_value address = address_of(t, size);
    return weft_atomic(t->builder, WEFT_OP_ATOMIC_LOAD, WEFT_I64, &address, ALIAS_SIZES);
}

/* ---- Copying and filling ---- */

typedef struct range_start {
    uint32_t memory;
    weft_value index;
} range_start;

typedef struct piece {
    uint32_t offset;
    uint32_t size;
} piece;

static ir_place place_of_piece(const translator *t, range_start start, piece part)
{
    return wasm_place_in_memory(t, start.memory, start.index, part.offset);
}

/* Cuts a small constant length into pieces; gives 0 for any other. The last piece may overlap the
 * one before. Storing it first makes a store that is out of bounds fault before anything is
 * written. */
static uint32_t cut_into_pieces(const translator *t, weft_value length, piece pieces[MAX_PIECES])
{
    uint64_t bytes;
    if (!weft_is_constant(t->builder, length, &bytes) || bytes > MAX_INLINE_BYTES)
        return 0;
    uint32_t size = VECTOR_BYTES;
    while (size > bytes)
        size /= 2;
    uint32_t count = 0;
    for (uint32_t offset = 0; offset < bytes; offset += size)
        pieces[count++] = (piece){MIN(offset, (uint32_t)bytes - size), size};
    return count;
}

static void trap_if_above(const translator *t, weft_value a, weft_value b)
{
    weft_trap_if(t->builder, binary(t, WEFT_OP_GT_U, a, b), WEFT_TRAP_MEMORY_BOUNDS);
}

static weft_value checked_address(const translator *t, range_start start, weft_value length)
{
    weft_value index = as_i64(t, start.index);
    weft_value end = binary(t, WEFT_OP_ADD, index, length);
    if (limits_of(t, start.memory).is_64)
        trap_if_above(t, index, end);
    trap_if_above(t, end, wasm_memory_size(t, start.memory));
    ir_place first = memory_start(t, start.memory);
    return address_of(t, (ir_place){binary(t, WEFT_OP_ADD, first.base, index), first.offset});
}

static void translate_copy(const translator *t, range_start target, range_start source,
                           weft_value length)
{
    piece pieces[MAX_PIECES];
    uint32_t count = cut_into_pieces(t, length, pieces);
    if (count == 0) {
        weft_value size = as_i64(t, length);
        weft_value to = checked_address(t, target, size);
        weft_value from = checked_address(t, source, size);
        weft_block done = skip_if_empty(t, length);
        call_helper(t, memmove, to, from, size);
        go_on_in(t, done);
        return;
    }

    weft_value values[MAX_PIECES];
    for (uint32_t i = 0; i < count; i++)
        values[i] = load_raw(t, place_of_piece(t, source, pieces[i]), pieces[i].size);
    for (uint32_t i = count; i-- > 0;)
        store_raw(t, place_of_piece(t, target, pieces[i]), pieces[i].size, values[i]);
}

static weft_value repeat_byte(const translator *t, weft_value byte, uint32_t size)
{
    if (size == VECTOR_BYTES)
        return weft_unary(t->builder, WEFT_OP_I8X16_SPLAT, byte);
    byte = binary(t, WEFT_OP_AND, byte, weft_i32(t->builder, UINT8_MAX));
    weft_type type = wasm_raw_access(size).type;
    weft_value ones = weft_constant(t->builder, type, UINT64_MAX / UINT8_MAX);
    return binary(t, WEFT_OP_MUL, type == WEFT_I64 ? widen(t, byte) : byte, ones);
}

static void translate_fill(const translator *t, range_start target, weft_value byte,
                           weft_value length)
{
    piece pieces[MAX_PIECES];
    uint32_t count = cut_into_pieces(t, length, pieces);
    if (count == 0) {
        weft_value size = as_i64(t, length);
        weft_value to = checked_address(t, target, size);
        weft_block done = skip_if_empty(t, length);
        call_helper(t, memset, to, byte, size);
        go_on_in(t, done);
    }
    for (uint32_t i = count; i-- > 0;)
        store_raw(t, place_of_piece(t, target, pieces[i]), pieces[i].size,
                  repeat_byte(t, byte, pieces[i].size));
}

static void translate_init(const translator *t, range_start target, uint32_t segment,
                           weft_value source, weft_value length)
{
    weft_value memory = address_of(t, memory_header(t, target.memory));
    weft_value instance = address_of(t, context_place(t, INSTANCE_OFFSET));
    weft_value index = weft_constant(t->builder, WEFT_I32, segment);
    weft_value start = as_i64(t, target.index);
    weft_value status =
        call_helper(t, wasm_memory_init, memory, instance, index, start, source, length);
    wasm_trap_on_failure(t, status, WEFT_TRAP_MEMORY_BOUNDS);
}

/* ---- Sizes ---- */

static weft_value page_count(const translator *t, uint32_t memory)
{
    weft_value shift = weft_i64(t->builder, lowest_bit(WEFT_WASM_PAGE_SIZE));
    weft_value pages = binary(t, WEFT_OP_SHR_U, wasm_memory_size(t, memory), shift);
    return limits_of(t, memory).is_64 ? pages : weft_unary(t->builder, WEFT_OP_WRAP, pages);
}

static weft_value grow(const translator *t, uint32_t memory, weft_value pages)
{
    weft_value header = address_of(t, memory_header(t, memory));
    weft_value added = as_i64(t, pages);
    weft_value instance = address_of(t, context_place(t, INSTANCE_OFFSET));
    weft_value before = call_helper(t, wasm_memory_grow, header, instance, added);
    return limits_of(t, memory).is_64 ? weft_unary(t->builder, WEFT_OP_EXTEND_S, before) : before;
}

void wasm_translate_memory(translator *t, wasm_form form)
{
    uint32_t segment = form == FORM_MEMORY_INIT ? read_u32(&t->reader) : 0;
    uint32_t memory = read_u32(&t->reader);
    if (form == FORM_MEMORY_SIZE || form == FORM_MEMORY_GROW) {
        weft_value pages =
            form == FORM_MEMORY_SIZE ? page_count(t, memory) : grow(t, memory, pop(t));
        push(t, pages);
        return;
    }

    const weft_value *operands = top(t, 3);
    t->operands.count -= 3;
    range_start target = {memory, operands[0]};
    if (form == FORM_MEMORY_COPY)
        translate_copy(t, target, (range_start){read_u32(&t->reader), operands[1]}, operands[2]);
    else if (form == FORM_MEMORY_FILL)
        translate_fill(t, target, operands[1], operands[2]);
    else
        translate_init(t, target, segment, operands[1], operands[2]);
}
