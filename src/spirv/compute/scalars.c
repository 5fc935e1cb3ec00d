/* Arithmetic on single scalars, of which all of a shader's computation is made. */
#include "spirv/compute/translator.h"

#include <math.h>

/* Which NaN an operation gives may depend on the order of its operands, and on what was folded. */
static weft_value canonical(translator *t, weft_value x)
{
    weft_type type = weft_type_of(t->b, x);
    if (!t->source->is_reproducible || (type != WEFT_F32 && type != WEFT_F64))
        return x;
    return choose(t, weft_binary(t->b, WEFT_OP_FEQ, x, x), x, float_like(t, x, NAN));
}

weft_value op1(translator *t, weft_op op, weft_value x)
{
    return canonical(t, weft_unary(t->b, op, x));
}

weft_value op2(translator *t, weft_op op, weft_value x, weft_value y)
{
    return canonical(t, weft_binary(t->b, op, x, y));
}

weft_value choose(translator *t, weft_value condition, weft_value if_true, weft_value if_false)
{
    return weft_ternary(t->b, WEFT_OP_SELECT, if_true, if_false, condition);
}

weft_value integer_like(translator *t, weft_value like, uint64_t bits)
{
    return weft_constant(t->b, weft_type_of(t->b, like), bits);
}

weft_value float_like(translator *t, weft_value like, double number)
{
    return weft_type_of(t->b, like) == WEFT_F32 ? weft_f32(t->b, (float)number)
                                                : weft_f64(t->b, number);
}

weft_value with_integer(translator *t, weft_op op, weft_value x, uint64_t bits)
{
    return op2(t, op, x, integer_like(t, x, bits));
}

weft_value with_float(translator *t, weft_op op, weft_value x, double number)
{
    return op2(t, op, x, float_like(t, x, number));
}

weft_value resized(translator *t, weft_value integer, weft_type type, bool is_signed)
{
    if (weft_type_of(t->b, integer) == type)
        return integer;
    weft_op extension = is_signed ? WEFT_OP_EXTEND_S : WEFT_OP_EXTEND_U;
    return op1(t, type == WEFT_I32 ? WEFT_OP_WRAP : extension, integer);
}

weft_value resized_float(translator *t, weft_value x, weft_type type)
{
    if (weft_type_of(t->b, x) == type)
        return x;
    return op1(t, type == WEFT_F32 ? WEFT_OP_DEMOTE : WEFT_OP_PROMOTE, x);
}

weft_value bits_of(translator *t, weft_value scalar)
{
    weft_type type = weft_type_of(t->b, scalar);
    if (type != WEFT_F32 && type != WEFT_F64)
        return scalar;
    return weft_unary(t->b, type == WEFT_F32 ? WEFT_OP_F32_BITS : WEFT_OP_F64_BITS, scalar);
}

weft_value from_bits(translator *t, weft_value bits, weft_type type)
{
    if (type != WEFT_F32 && type != WEFT_F64)
        return bits;
    return weft_unary(t->b, type == WEFT_F32 ? WEFT_OP_F32_FROM_BITS : WEFT_OP_F64_FROM_BITS, bits);
}

weft_value call_out(translator *t, c_callee callee, const weft_value *arguments, uint32_t count)
{
    weft_type types[3];
    assert(count <= COUNT_OF(types));
    for (uint32_t i = 0; i < count; i++)
        types[i] = weft_type_of(t->b, arguments[i]);
    const weft_signature *signature =
        weft_signature_new(t->source->engine, types, count, &callee.result, 1);
    weft_value returned;
    weft_call_c_writing(t->b, callee.written_class, signature,
                        weft_symbol(t->b, callee.name, (uintptr_t)callee.address), arguments,
                        &returned);
    return canonical(t, returned);
}
