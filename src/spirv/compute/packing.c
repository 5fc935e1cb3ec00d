/* Bit casts, and the packing of small numbers into words. */
#include "spirv/compute/translator.h"

enum {
    EXTRA_DIGITS = 13, /* that a float's significand has over a half's */
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    FLOAT_INFINITY = 0x7f800000,
    EXTRA_BIAS = (127 - 15) << 23,
};

/* Rounds to the nearest, ties to even. */
weft_value half_from_float(translator *t, weft_value single)
{
    weft_value size = op1(t, WEFT_OP_FABS, single);
    weft_value bits = bits_of(t, size);
    weft_value is_odd =
        with_integer(t, WEFT_OP_AND, with_integer(t, WEFT_OP_SHR_U, bits, EXTRA_DIGITS), 1);
    weft_value rounded = with_integer(t, WEFT_OP_ADD, op2(t, WEFT_OP_ADD, bits, is_odd),
                                      (1U << (EXTRA_DIGITS - 1)) - 1 - EXTRA_BIAS);
    weft_value normal = with_integer(t, WEFT_OP_SHR_U, rounded, EXTRA_DIGITS);
    weft_value subnormal = op1(t, WEFT_OP_TO_I32_S,
                               op1(t, WEFT_OP_NEAREST, with_float(t, WEFT_OP_FMUL, size, 0x1p24)));

    weft_value half = choose(t, with_float(t, WEFT_OP_FLT, size, 0x1p-14), subnormal, normal);
    half = choose(t, with_float(t, WEFT_OP_FGE, size, 0x1p16), weft_i32(t->b, HALF_INFINITY), half);
    half = choose(t, op2(t, WEFT_OP_FNE, size, size), weft_i32(t->b, HALF_NAN), half);
    weft_value high = with_integer(t, WEFT_OP_SHR_U, bits_of(t, single), 16);
    return op2(t, WEFT_OP_OR, half, with_integer(t, WEFT_OP_AND, high, HALF_SIGN));
}

/* Ignores the upper half of its operand. */
weft_value float_from_half(translator *t, weft_value half)
{
    weft_value size = with_integer(t, WEFT_OP_AND, half, HALF_SIGN - 1);
    weft_value shifted = with_integer(t, WEFT_OP_SHL, size, EXTRA_DIGITS);
    weft_value finite = with_float(t, WEFT_OP_FMUL, from_bits(t, shifted, WEFT_F32), 0x1p112);
    weft_value bits =
        choose(t, with_integer(t, WEFT_OP_LT_U, size, HALF_INFINITY), bits_of(t, finite),
               with_integer(t, WEFT_OP_OR, shifted, FLOAT_INFINITY));
    weft_value sign =
        with_integer(t, WEFT_OP_SHL, with_integer(t, WEFT_OP_AND, half, HALF_SIGN), 16);
    return from_bits(t, op2(t, WEFT_OP_OR, bits, sign), WEFT_F32);
}

void translate_bitcast(translator *t)
{
    const data_type *type = result_type(t);
    value cast = operand(t, 0);
    require_storable(t, cast.type);
    uint32_t size = size_of_kind(type->kind);
    uint32_t old_size = size_of_kind(cast.type->kind);

    weft_type word = size == sizeof(uint64_t) ? WEFT_I64 : WEFT_I32;
    weft_value *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        weft_value bits = bits_of(t, cast.scalars[i * size / old_size]);
        if (size < old_size)
            bits = with_integer(t, WEFT_OP_SHR_U, bits, i * size % old_size * 8);
        bits = resized(t, bits, word, false);
        if (size < old_size && type->kind & NARROW)
            bits = with_integer(t, WEFT_OP_AND, bits, mask_of_kind(type->kind));
        for (uint32_t k = 1; k < size / old_size; k++) {
            weft_value part =
                resized(t, bits_of(t, cast.scalars[i * size / old_size + k]), word, false);
            bits = op2(t, WEFT_OP_OR, bits, with_integer(t, WEFT_OP_SHL, part, k * old_size * 8));
        }
        scalars[i] = from_bits(t, bits, machine_type(type->kind));
    }
    define(t, scalars);
}

typedef struct format {
    uint8_t pack;
    uint8_t unpack;
    uint8_t count;
    bool is_signed;
    uint16_t one; /* the field that stands for 1; 0 if the fields are halves */
} format;

static const format formats[] = {
    {GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, 4, true, INT8_MAX},
    {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, 4, false, UINT8_MAX},
    {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, 2, true, INT16_MAX},
    {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, 2, false, UINT16_MAX},
    {GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16, 2, false, 0},
};

static weft_value field_from_float(translator *t, const format *how, weft_value x)
{
    if (!how->one)
        return half_from_float(t, x);
    x = with_float(t, WEFT_OP_FMUL, clamp_float(t, x, how->is_signed ? -1 : 0, 1), how->one);
    return op1(t, WEFT_OP_TO_I32_S, op1(t, WEFT_OP_NEAREST, x));
}

static void pack(translator *t, const format *how)
{
    value vector = operand(t, 0);
    uint32_t width = 32U / how->count;
    weft_value word = weft_i32(t->b, 0);
    for (uint32_t i = 0; i < how->count; i++) {
        weft_value field = field_from_float(t, how, vector.scalars[i]);
        field = with_integer(t, WEFT_OP_AND, field, (1U << width) - 1);
        word = op2(t, WEFT_OP_OR, word, with_integer(t, WEFT_OP_SHL, field, i * width));
    }
    define_scalar(t, word);
}

static weft_value float_from_field(translator *t, const format *how, weft_value field)
{
    if (!how->one)
        return float_from_half(t, field);
    weft_value x = with_float(t, WEFT_OP_FDIV, op1(t, WEFT_OP_TO_F32_S, field), how->one);
    return how->is_signed ? clamp_float(t, x, -1, 1) : x;
}

static void unpack(translator *t, const format *how)
{
    weft_value word = scalar_operand(t, 0);
    uint32_t width = 32U / how->count;
    weft_value *scalars = scalars_new(t, result_type(t));
    for (uint32_t i = 0; i < how->count; i++) {
        weft_value field = with_integer(t, WEFT_OP_SHL, word, 32 - (i + 1) * width);
        field = with_integer(t, how->is_signed ? WEFT_OP_SHR_S : WEFT_OP_SHR_U, field, 32 - width);
        scalars[i] = float_from_field(t, how, field);
    }
    define(t, scalars);
}

bool translate_packing(translator *t)
{
    if (t->opcode == GLSLstd450PackDouble2x32 || t->opcode == GLSLstd450UnpackDouble2x32) {
        translate_bitcast(t);
        return true;
    }
    for (const format *how = formats; how < formats + COUNT_OF(formats); how++) {
        if (t->opcode == how->pack || t->opcode == how->unpack) {
            (t->opcode == how->pack ? pack : unpack)(t, how);
            return true;
        }
    }
    return false;
}
