/* Loads, stores and the other memory instructions.
 *
 * An access is the memory's base, plus the index extended with zeros, plus the offset. It has no
 * bounds check: what lies out of bounds faults (see MEMORY_GUARD). */
#include "wasm/translate/translator.h"

/* Copies and fills of a constant size up to this are done inline. */
enum { MAX_INLINE_BYTES = 128, MAX_PIECES = MAX_INLINE_BYTES / VECTOR_BYTES };

/* The first byte. The weft_wasm_memory lies just before it. */
static ir_place memory_start(const translator *t)
{
    if (has_own_memory(t->module))
        return context_place(t, 0);
    weft_value memory = load_field(t, WEFT_I64, context_place(t, INSTANCE_OFFSET),
                                   FIELD(weft_wasm_instance, memory), ACCESS_FIXED);
    return (ir_place){memory, sizeof(weft_wasm_memory)};
}

static ir_place memory_header(const translator *t)
{
    ir_place start = memory_start(t);
    return (ir_place){start.base, start.offset - (int32_t)sizeof(weft_wasm_memory)};
}

static weft_value memory_size(const translator *t)
{
    return load_field(t, WEFT_I64, memory_header(t), FIELD(weft_wasm_memory, size), ACCESS_SIZE);
}

static ir_place place_in_memory(const translator *t, weft_value index, uint32_t offset)
{
    const uint64_t max_displacement = MEMORY_GUARD - WEFT_WASM_PAGE_SIZE;
    ir_place start = memory_start(t);
    uint64_t constant;
    if (weft_is_constant(t->builder, index, &constant) && constant + offset <= max_displacement)
        return (ir_place){start.base, start.offset + (int32_t)(constant + offset)};

    weft_value distance = widen(t, index);
    if (offset > max_displacement) {
        distance = binary(t, WEFT_OP_ADD, distance, weft_i64(t->builder, offset));
        weft_value span = weft_constant(t->builder, WEFT_I64, MEMORY_SPAN);
        weft_trap_if(t->builder, binary(t, WEFT_OP_GE_U, distance, span), WEFT_TRAP_MEMORY_BOUNDS);
        offset = 0;
    }
    return (ir_place){binary(t, WEFT_OP_ADD, start.base, distance), start.offset + (int32_t)offset};
}

/* A memory never shrinks, so a constant address within its least size cannot fault. */
static uint32_t access_at(const translator *t, weft_value index, uint32_t offset, uint32_t size)
{
    uint64_t least = (uint64_t)t->module->memories.items[0].minimum * WEFT_WASM_PAGE_SIZE;
    uint64_t constant;
    if (weft_is_constant(t->builder, index, &constant) && constant + offset + size <= least)
        return ALIAS_MEMORY | WEFT_MOVABLE;
    return ACCESS_MEMORY;
}

/* ---- Loads and stores ---- */

/* How to move 1, 2, 4, 8 or 16 bytes that have no type of their own, by the size's logarithm. */
static const struct {
    weft_op load;
    weft_op store;
    weft_type type;
} raw_accesses[] = {
    {WEFT_OP_LOAD8_U, WEFT_OP_STORE8, WEFT_I32}, {WEFT_OP_LOAD16_U, WEFT_OP_STORE16, WEFT_I32},
    {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_I32},     {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_I64},
    {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_V128},
};

static weft_value load_raw(const translator *t, ir_place place, uint32_t size)
{
    uint32_t row = lowest_bit(size);
    return weft_load(t->builder, raw_accesses[row].load, raw_accesses[row].type, place.base,
                     place.offset, ACCESS_MEMORY);
}

static void store_raw(const translator *t, ir_place place, uint32_t size, weft_value value)
{
    weft_store(t->builder, raw_accesses[lowest_bit(size)].store, place.base, place.offset, value,
               ACCESS_MEMORY);
}

/* `vector` is the operand of a lane load. */
static weft_value load_vector(translator *t, const wasm_opcode *opcode, ir_place place,
                              weft_value vector)
{
    static const uint8_t zeros[VECTOR_BYTES];
    weft_builder *builder = t->builder;
    weft_value scalar = load_raw(t, place, opcode->size);
    switch (opcode->form) {
    case FORM_LOAD_EXTEND:
        return weft_unary(builder, opcode->op, weft_unary(builder, WEFT_OP_I64X2_SPLAT, scalar));
    case FORM_LOAD_SPLAT:
        return weft_unary(builder, opcode->op, scalar);
    case FORM_LOAD_ZERO:
        return weft_replace_lane(builder, opcode->op, weft_v128(builder, zeros), 0, scalar);
    default:
        return weft_replace_lane(builder, opcode->op, vector, read_byte(&t->reader), scalar);
    }
}

void wasm_translate_access(translator *t, const wasm_opcode *opcode)
{
    weft_builder *builder = t->builder;
    read_u32(&t->reader); /* the alignment is only a hint */
    uint32_t offset = read_u32(&t->reader);
    weft_value operand = opcode->first ? pop(t) : (weft_value){0};
    weft_value index = pop(t);
    ir_place place = place_in_memory(t, index, offset);
    switch (opcode->form) {
    case FORM_LOAD:
        push(t, weft_load(builder, opcode->op, ir_type(opcode->result), place.base, place.offset,
                          access_at(t, index, offset, opcode->size)));
        break;
    case FORM_STORE:
        weft_store(builder, opcode->op, place.base, place.offset, operand, ACCESS_MEMORY);
        break;
    case FORM_STORE_LANE:
        store_raw(t, place, opcode->size,
                  weft_extract_lane(builder, opcode->op, operand, read_byte(&t->reader)));
        break;
    default:
        push(t, load_vector(t, opcode, place, operand));
        break;
    }
}

/* ---- Copying and filling ---- */

typedef struct piece {
    uint32_t offset;
    uint32_t size;
} piece;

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

static weft_value checked_address(const translator *t, weft_value index, weft_value length)
{
    weft_value end = binary(t, WEFT_OP_ADD, widen(t, index), length);
    weft_trap_if(t->builder, binary(t, WEFT_OP_GT_U, end, memory_size(t)), WEFT_TRAP_MEMORY_BOUNDS);
    return address_of(t, place_in_memory(t, index, 0));
}

static void translate_copy(const translator *t, weft_value target, weft_value source,
                           weft_value length)
{
    piece pieces[MAX_PIECES];
    uint32_t count = cut_into_pieces(t, length, pieces);
    if (count == 0) {
        weft_value size = widen(t, length);
        weft_value to = checked_address(t, target, size);
        weft_value from = checked_address(t, source, size);
        weft_block done = skip_if_empty(t, length);
        call_helper(t, memmove, to, from, size);
        go_on_in(t, done);
        return;
    }

    weft_value values[MAX_PIECES];
    for (uint32_t i = 0; i < count; i++)
        values[i] = load_raw(t, place_in_memory(t, source, pieces[i].offset), pieces[i].size);
    for (uint32_t i = count; i-- > 0;)
        store_raw(t, place_in_memory(t, target, pieces[i].offset), pieces[i].size, values[i]);
}

static weft_value repeat_byte(const translator *t, weft_value byte, uint32_t size)
{
    if (size == VECTOR_BYTES)
        return weft_unary(t->builder, WEFT_OP_I8X16_SPLAT, byte);
    byte = binary(t, WEFT_OP_AND, byte, weft_i32(t->builder, UINT8_MAX));
    weft_type type = raw_accesses[lowest_bit(size)].type;
    weft_value ones = weft_constant(t->builder, type, UINT64_MAX / UINT8_MAX);
    return binary(t, WEFT_OP_MUL, type == WEFT_I64 ? widen(t, byte) : byte, ones);
}

static void translate_fill(const translator *t, weft_value target, weft_value byte,
                           weft_value length)
{
    piece pieces[MAX_PIECES];
    uint32_t count = cut_into_pieces(t, length, pieces);
    if (count == 0) {
        weft_value size = widen(t, length);
        weft_value to = checked_address(t, target, size);
        weft_block done = skip_if_empty(t, length);
        call_helper(t, memset, to, byte, size);
        go_on_in(t, done);
    }
    for (uint32_t i = count; i-- > 0;)
        store_raw(t, place_in_memory(t, target, pieces[i].offset), pieces[i].size,
                  repeat_byte(t, byte, pieces[i].size));
}

static void translate_init(const translator *t, uint32_t segment, const weft_value operands[3])
{
    weft_value instance = address_of(t, context_place(t, INSTANCE_OFFSET));
    weft_value index = weft_constant(t->builder, WEFT_I32, segment);
    weft_value status =
        call_helper(t, wasm_memory_init, instance, index, operands[0], operands[1], operands[2]);
    wasm_trap_on_failure(t, status, WEFT_TRAP_MEMORY_BOUNDS);
}

void wasm_translate_memory(translator *t, wasm_form form)
{
    uint32_t segment = form == FORM_MEMORY_INIT ? read_u32(&t->reader) : 0;
    read_bytes(&t->reader, form == FORM_MEMORY_COPY ? 2 : 1); /* the indices of memories */

    if (form == FORM_MEMORY_SIZE) {
        weft_value shift = weft_i64(t->builder, lowest_bit(WEFT_WASM_PAGE_SIZE));
        weft_value pages = binary(t, WEFT_OP_SHR_U, memory_size(t), shift);
        push(t, weft_unary(t->builder, WEFT_OP_WRAP, pages));
        return;
    }
    if (form == FORM_MEMORY_GROW) {
        weft_value memory = address_of(t, memory_header(t));
        weft_value pages = pop(t);
        push(t, call_helper(t, wasm_memory_grow, memory, pages));
        return;
    }

    const weft_value *operands = top(t, 3);
    t->operands.count -= 3;
    if (form == FORM_MEMORY_COPY)
        translate_copy(t, operands[0], operands[1], operands[2]);
    else if (form == FORM_MEMORY_FILL)
        translate_fill(t, operands[0], operands[1], operands[2]);
    else
        translate_init(t, segment, operands);
}
