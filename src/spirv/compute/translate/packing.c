/* Bit casts, and the packing of small numbers into words. */
#include "spirv/compute/translate/translator.h"

void translate_bitcast(translator *t)
{
    const data_type *type = result_type(t);
    value cast = operand(t, 0);
    require_storable(t, cast.type);
    uint32_t size = size_of_kind(type->kind);
    uint32_t old_size = size_of_kind(cast.type->kind);

    weft_type word = size == sizeof(uint64_t) ? WEFT_I64 : WEFT_I32;
    scalar_id *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        scalar_id bits = bits_of(t, cast.scalars[i * size / old_size]);
        if (size < old_size)
            bits = with_integer(t, WEFT_OP_SHR_U, bits, i * size % old_size * 8);
        bits = resized(t, bits, word, false);
        if (size < old_size && type->kind & NARROW)
            bits = with_integer(t, WEFT_OP_AND, bits, mask_of_kind(type->kind));
        for (uint32_t k = 1; k < size / old_size; k++) {
            scalar_id part =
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

scalar_id fixed_from_float(translator *t, scalar_id x, uint32_t one, bool is_signed)
{
    x = with_float(t, WEFT_OP_FMUL, clamp_float(t, x, is_signed ? -1 : 0, 1), one);
    return op1(t, WEFT_OP_TO_I32_S, op1(t, WEFT_OP_NEAREST, x));
}

scalar_id float_from_fixed(translator *t, scalar_id fixed, uint32_t one, bool is_signed)
{
    scalar_id x = with_float(t, WEFT_OP_FDIV, op1(t, WEFT_OP_TO_F32_S, fixed), one);
    return is_signed ? clamp_float(t, x, -1, 1) : x;
}

static void pack(translator *t, const format *how)
{
    value vector = operand(t, 0);
    uint32_t width = 32U / how->count;
    scalar_id word = i32_constant(t, 0);
    for (uint32_t i = 0; i < how->count; i++) {
        scalar_id field = how->one
                              ? fixed_from_float(t, vector.scalars[i], how->one, how->is_signed)
                              : op1(t, WEFT_OP_TO_HALF, vector.scalars[i]);
        field = with_integer(t, WEFT_OP_AND, field, (1U << width) - 1);
        word = op2(t, WEFT_OP_OR, word, with_integer(t, WEFT_OP_SHL, field, i * width));
    }
    define_scalar(t, word);
}

static void unpack(translator *t, const format *how)
{
    scalar_id word = scalar_operand(t, 0);
    uint32_t width = 32U / how->count;
    scalar_id *scalars = scalars_new(t, result_type(t));
    for (uint32_t i = 0; i < how->count; i++) {
        scalar_id field = with_integer(t, WEFT_OP_SHL, word, 32 - (i + 1) * width);
        field = with_integer(t, how->is_signed ? WEFT_OP_SHR_S : WEFT_OP_SHR_U, field, 32 - width);
        scalars[i] = how->one ? float_from_fixed(t, field, how->one, how->is_signed)
                              : op1(t, WEFT_OP_FROM_HALF, field);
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
