/* Numbers of 8 and 16 bits.
 *
 * Each is held as its bits, extended with zeros to an i32; that goes for halves too. So what only
 * moves them keeps every bit, and needs to know nothing. Arithmetic widens its operands, works in
 * 32 bits, and narrows the result, which for halves rounds just as arithmetic in 16 bits would. */
#include "spirv/compute/translate/translator.h"

scalar_id widened(translator *t, scalar_id held, scalar_kind kind, bool is_signed)
{
    if (kind == KIND_F16)
        return op1(t, WEFT_OP_FROM_HALF, held);
    if (!is_signed || !(kind & NARROW))
        return held;
    return op1(t, kind == KIND_I8 ? WEFT_OP_EXTEND8_S : WEFT_OP_EXTEND16_S, held);
}

scalar_id narrowed(translator *t, scalar_id wide, scalar_kind kind)
{
    if (kind == KIND_F16)
        return op1(t, WEFT_OP_TO_HALF, wide);
    return kind & NARROW ? with_integer(t, WEFT_OP_AND, wide, mask_of_kind(kind)) : wide;
}

const scalar_id *widened_floats(translator *t, value floats)
{
    if (floats.type->kind != KIND_F16)
        return floats.scalars;
    scalar_id *wide = scalars_new(t, floats.type);
    for (uint32_t i = 0; i < floats.type->scalar_count; i++)
        wide[i] = op1(t, WEFT_OP_FROM_HALF, floats.scalars[i]);
    return wide;
}

void define_narrowed(translator *t, const scalar_id *wide)
{
    const data_type *type = result_type(t);
    scalar_id *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = narrowed(t, wide[i], type->kind);
    define(t, scalars);
}
