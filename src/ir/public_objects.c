/* The public calls that build allocations and the barriers of weft/heap.h. */
#include "ir/checked.h"
#include "weft/heap.h"

/* A reference that no stack map lists would be freed while it is in use. */
static bool is_traced(const weft_builder *b, uint32_t type)
{
    return type == WEFT_REF || (type == WEFT_I64 && boxes_references(b->fn));
}

weft_value weft_allocate(weft_builder *builder, weft_type type, weft_value heap, weft_value header,
                         weft_value size)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    if (!is_traced(builder, checked_type(builder, type)))
        builder_reject(builder,
                       "an allocation gives a ref, or an i64 in a function that boxes references");
    instruction wanted = {WEFT_OP_ALLOCATE, .type = (uint8_t)type};
    wanted.operands[0] = checked_typed(builder, heap, WEFT_I64);
    wanted.operands[1] = checked_typed(builder, header, WEFT_I64);
    wanted.operands[2] = checked_typed(builder, size, WEFT_I64);
    require_block(builder);
    return (weft_value){build_instruction(builder, wanted)};
}

static value_id checked_word(weft_builder *b, weft_value given)
{
    value_id value = checked_value(b, given);
    if (type_of(b->fn, value) != WEFT_REF && type_of(b->fn, value) != WEFT_I64)
        builder_reject(b, "a barrier takes an i64 or a ref, and no %s",
                       type_name(type_of(b->fn, value)));
    return value;
}

void weft_write_barrier(weft_builder *builder, weft_value heap, weft_value address, int32_t offset,
                        weft_value value)
{
    BUILDER_CALL(builder, );
    instruction barrier = {.op = WEFT_OP_WRITE_BARRIER};
    barrier.operands[0] = checked_typed(builder, heap, WEFT_I64);
    barrier.operands[2] = checked_word(builder, value);
    value_id place = checked_word(builder, address);
    require_block(builder);
    if (type_of(builder->fn, place) == WEFT_REF)
        place = build_unary(builder, WEFT_OP_REF_BITS, place);
    if (offset)
        place = build_binary(builder, WEFT_OP_ADD, place,
                             build_constant(builder, WEFT_I64, (uint64_t)offset));
    barrier.operands[1] = place;
    build_instruction(builder, barrier);
}

void weft_store_reference(weft_builder *builder, weft_value heap, weft_value address,
                          int32_t offset, weft_value value, uint32_t access)
{
    weft_store(builder, WEFT_OP_STORE, address, offset, value, access);
    weft_write_barrier(builder, heap, address, offset, value);
}
