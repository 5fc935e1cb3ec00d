/* Numbers of 8 and 16 bits.
 *
 * Each is held as its bits, extended with zeros to an i32; that goes for halves too. So what only
 * moves them keeps every bit, and needs to know nothing. Arithmetic widens its operands, works in
 * 32 bits, and narrows the result, which for halves rounds just as arithmetic in 16 bits would. */
#include "spirv/compute/translator.h"

weft_value widened(translator *t, weft_value held, scalar_kind kind, bool is_signed)
{
    if (kind == KIND_F16)
        return float_from_half(t, held);
    if (!is_signed || !(kind & NARROW))
        return held;
    return op1(t, kind == KIND_I8 ? WEFT_OP_EXTEND8_S : WEFT_OP_EXTEND16_S, held);
}

weft_value narrowed(translator *t, weft_value wide, scalar_kind kind)
{
    if (kind == KIND_F16)
        return half_from_float(t, wide);
    return kind & NARROW ? with_integer(t, WEFT_OP_AND, wide, mask_of_kind(kind)) : wide;
}

const weft_value *widened_floats(translator *t, value floats)
{
    if (floats.type->kind != KIND_F16)
        return floats.scalars;
    weft_value *wide = scalars_new(t, floats.type);
    for (uint32_t i = 0; i < floats.type->scalar_count; i++)
        wide[i] = float_from_half(t, floats.scalars[i]);
    return wide;
}

void define_narrowed(translator *t, const weft_value *wide)
{
    const data_type *type = result_type(t);
    weft_value *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = narrowed(t, wide[i], type->kind);
    define(t, scalars);
}

weft_value load_scalar(translator *t, scalar_kind kind, weft_value address, uint32_t offset,
                       uint32_t access)
{
    weft_op op = kind == KIND_I8 ? WEFT_OP_LOAD8_U
                 : kind & NARROW ? WEFT_OP_LOAD16_U
                                 : WEFT_OP_LOAD;
    return weft_load(t->b, op, machine_type(kind), address, (int32_t)offset, access);
}

void store_scalar(translator *t, scalar_kind kind, weft_value address, uint32_t offset,
                  weft_value scalar, uint32_t access)
{
    weft_op op = kind == KIND_I8 ? WEFT_OP_STORE8 : kind & NARROW ? WEFT_OP_STORE16 : WEFT_OP_STORE;
    weft_store(t->b, op, address, (int32_t)offset, scalar, access);
}
