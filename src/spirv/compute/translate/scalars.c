/* Arithmetic on single scalars, of which all of a shader's computation is made. */
#include "spirv/compute/translate/translator.h"

#include <math.h>

/* Which NaN an operation gives may depend on the order of its operands, and on what was folded. */
static scalar_id canonical(translator *t, scalar_id x)
{
    weft_type type = type_of(t, x);
    if (!t->source->is_reproducible || (type != WEFT_F32 && type != WEFT_F64))
        return x;
    return choose(t, op2(t, WEFT_OP_FEQ, x, x), x, float_like(t, x, NAN));
}

scalar_id op1(translator *t, weft_op op, scalar_id x)
{
    return canonical(t, program_apply(t->p, op, x, NO_SCALAR, NO_SCALAR));
}

scalar_id op2(translator *t, weft_op op, scalar_id x, scalar_id y)
{
    return canonical(t, program_apply(t->p, op, x, y, NO_SCALAR));
}

scalar_id fused(translator *t, scalar_id x, scalar_id y, scalar_id addend)
{
    return canonical(t, program_apply(t->p, WEFT_OP_FMA, x, y, addend));
}

scalar_id choose(translator *t, scalar_id condition, scalar_id if_true, scalar_id if_false)
{
    return program_apply(t->p, WEFT_OP_SELECT, if_true, if_false, condition);
}

scalar_id integer_like(translator *t, scalar_id like, uint64_t bits)
{
    return program_constant(t->p, type_of(t, like), bits);
}

scalar_id float_like(translator *t, scalar_id like, double number)
{
    weft_type type = type_of(t, like);
    weft_datum constant = {0};
    if (type == WEFT_F32)
        constant.f32 = (float)number;
    else
        constant.f64 = number;
    return program_constant(t->p, type, (uint64_t)constant.i64);
}

scalar_id with_integer(translator *t, weft_op op, scalar_id x, uint64_t bits)
{
    return op2(t, op, x, integer_like(t, x, bits));
}

scalar_id with_float(translator *t, weft_op op, scalar_id x, double number)
{
    return op2(t, op, x, float_like(t, x, number));
}

scalar_id resized(translator *t, scalar_id integer, weft_type type, bool is_signed)
{
    if (type_of(t, integer) == type)
        return integer;
    weft_op extension = is_signed ? WEFT_OP_EXTEND_S : WEFT_OP_EXTEND_U;
    return op1(t, type == WEFT_I32 ? WEFT_OP_WRAP : extension, integer);
}

scalar_id resized_float(translator *t, scalar_id x, weft_type type)
{
    if (type_of(t, x) == type)
        return x;
    return op1(t, type == WEFT_F32 ? WEFT_OP_DEMOTE : WEFT_OP_PROMOTE, x);
}

scalar_id bits_of(translator *t, scalar_id scalar)
{
    weft_type type = type_of(t, scalar);
    if (type != WEFT_F32 && type != WEFT_F64)
        return scalar;
    return program_apply(t->p, type == WEFT_F32 ? WEFT_OP_F32_BITS : WEFT_OP_F64_BITS, scalar,
                         NO_SCALAR, NO_SCALAR);
}

scalar_id from_bits(translator *t, scalar_id bits, weft_type type)
{
    if (type != WEFT_F32 && type != WEFT_F64)
        return bits;
    return program_apply(t->p, type == WEFT_F32 ? WEFT_OP_F32_FROM_BITS : WEFT_OP_F64_FROM_BITS,
                         bits, NO_SCALAR, NO_SCALAR);
}

scalar_id workspace_field(translator *t, weft_type type, size_t offset)
{
    return program_add(t->p, (node){NODE_FIELD, (uint8_t)type, .bits = offset});
}

scalar_id call_out_if(translator *t, scalar_id is_needed, scalar_id otherwise, c_callee callee,
                      scalar_id x, scalar_id y)
{
    node call = {NODE_CALL, (uint8_t)callee.result, .operand_count = y.id ? 4 : 3,
                 (scalar_id[]){is_needed, otherwise, x, y},
                 .callee = arena_copy(t->memory, &callee, sizeof callee)};
    return canonical(t, program_add(t->p, call));
}

scalar_id call_out(translator *t, c_callee callee, scalar_id x, scalar_id y)
{
    scalar_id always = i32_constant(t, 1);
    return call_out_if(t, always, program_constant(t->p, callee.result, 0), callee, x, y);
}
