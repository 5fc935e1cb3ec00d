/* Loads and stores. An access is the memory's base, plus the index, plus the offset. */
#include "wasm/translate/memory.h"
#include "weft/speculate.h"

#define MAX_DISPLACEMENT (MEMORY_GUARD - WEFT_WASM_PAGE_SIZE)

static bool is_constant_within(const translator *t, weft_value index, uint64_t offset, uint64_t end,
                               uint64_t *constant)
{
    return weft_is_constant(t->builder, index, constant) && range_fits(*constant, offset, end);
}

ir_place wasm_place_in_memory(const translator *t, uint32_t memory, weft_value index,
                              uint64_t offset)
{
    ir_place start = memory_start(t, memory);
    uint64_t constant;
    if (is_constant_within(t, index, offset, MAX_DISPLACEMENT, &constant))
        return (ir_place){start.base, start.offset + (int32_t)(constant + offset)};

    bool is_64 = limits_of(t, memory).is_64;
    weft_value distance = is_64 ? index : widen(t, index);
    uint64_t far = offset > MAX_DISPLACEMENT ? MIN(offset, memory_span(is_64)) : 0;
    if (is_64 || far) {
        weft_value end = weft_constant(t->builder, WEFT_I64, memory_span(is_64) - far);
        weft_trap_if(t->builder, binary(t, WEFT_OP_GE_U, distance, end), WEFT_TRAP_MEMORY_BOUNDS);
    }
    if (far) {
        distance = binary(t, WEFT_OP_ADD, distance, weft_constant(t->builder, WEFT_I64, far));
        offset = 0;
    }
    return (ir_place){binary(t, WEFT_OP_ADD, start.base, distance), start.offset + (int32_t)offset};
}

/* A host that enters code which can fault must first find out which signals it blocks. That costs
 * more than all of a small export, so such a function compares its addresses with the size, up to
 * its first loop. Stress leaves them to the guard pages, so that tests of small functions try both.
 */
bool wasm_is_accessor(const module_function *function)
{
    enum { LARGEST_BODY = 128 };
    return function->is_exported && function->body.size <= LARGEST_BODY &&
           !weft_engine_is_stressed(function->module->engine);
}

/* Follows wasm_place_in_memory, which has trapped if the sum could wrap around. */
static uint32_t guard_access(const translator *t, memory_argument argument, weft_value index,
                             uint32_t size)
{
    if (!t->compares_bounds)
        return ACCESS_MEMORY;
    weft_value end = binary(t, WEFT_OP_ADD, as_i64(t, index),
                            weft_constant(t->builder, WEFT_I64, argument.offset + size));
    weft_trap_if(t->builder, binary(t, WEFT_OP_GT_U, end, wasm_memory_size(t, argument.memory)),
                 WEFT_TRAP_MEMORY_BOUNDS);
    return ALIAS_MEMORY;
}

/* A memory never shrinks, so a constant address within its least size cannot fault. */
static uint32_t access_at(const translator *t, memory_argument argument, weft_value index,
                          uint32_t size)
{
    uint64_t pages = limits_of(t, argument.memory).minimum;
    uint64_t least = MIN(pages, MAX_DISPLACEMENT / WEFT_WASM_PAGE_SIZE) * WEFT_WASM_PAGE_SIZE;
    uint64_t constant;
    if (least > 0 && is_constant_within(t, index, argument.offset, least - size, &constant))
        return ALIAS_MEMORY | WEFT_MOVABLE;
    return guard_access(t, argument, index, size);
}

raw_access wasm_raw_access(uint32_t size)
{
    static const raw_access by_logarithm[] = {
        {WEFT_OP_LOAD8_U, WEFT_OP_STORE8, WEFT_I32}, {WEFT_OP_LOAD16_U, WEFT_OP_STORE16, WEFT_I32},
        {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_I32},     {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_I64},
        {WEFT_OP_LOAD, WEFT_OP_STORE, WEFT_V128},
    };
    return by_logarithm[lowest_bit(size)];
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
    memory_argument argument = read_memory_argument(&t->reader);
    weft_value operand = opcode->first ? pop(t) : (weft_value){0};
    weft_value index = pop(t);
    ir_place place = wasm_place_in_memory(t, argument.memory, index, argument.offset);
    switch (opcode->form) {
    case FORM_LOAD:
        push(t, weft_load(builder, opcode->op, ir_type(opcode->result), place.base, place.offset,
                          access_at(t, argument, index, opcode->size)));
        break;
    case FORM_STORE:
        weft_store(builder, opcode->op, place.base, place.offset, operand,
                   access_at(t, argument, index, opcode->size) & ~(uint32_t)WEFT_MOVABLE);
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
