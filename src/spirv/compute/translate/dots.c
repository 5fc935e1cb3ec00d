/* Dot products of integers, and of halves with an accumulator. */
#include "spirv/compute/translate/translator.h"

enum { PACKED_COUNT = 4, ACCUMULATOR = 2 };

/* A component, or if the operand is one word, one of its four bytes. */
static scalar_id factor_of(translator *t, value packed, uint32_t index, bool is_signed)
{
    if (packed.type->form == FORM_VECTOR)
        return widened(t, packed.scalars[index], packed.type->kind, is_signed);
    scalar_id raised = with_integer(t, WEFT_OP_SHL, packed.scalars[0], 24 - 8 * index);
    return with_integer(t, is_signed ? WEFT_OP_SHR_S : WEFT_OP_SHR_U, raised, 24);
}

/* Works at the top of the machine's word, where a narrow sum overflows as a wide one does. */
static scalar_id saturating_sum(translator *t, scalar_id x, scalar_id y, scalar_kind kind,
                                bool is_signed)
{
    uint32_t word_bits = kind == KIND_I64 ? 64 : 32;
    uint32_t spare = word_bits - bits_of_kind(kind);
    x = with_integer(t, WEFT_OP_SHL, x, spare);
    y = with_integer(t, WEFT_OP_SHL, y, spare);
    scalar_id sum = op2(t, WEFT_OP_ADD, x, y);
    scalar_id overflows = op2(t, WEFT_OP_LT_U, sum, x);
    scalar_id limit = integer_like(t, x, UINT64_MAX);
    if (is_signed) {
        scalar_id from_x = op2(t, WEFT_OP_XOR, sum, x);
        scalar_id from_both = op2(t, WEFT_OP_AND, from_x, op2(t, WEFT_OP_XOR, sum, y));
        overflows = with_integer(t, WEFT_OP_LT_S, from_both, 0);
        limit = with_integer(t, WEFT_OP_XOR, with_integer(t, WEFT_OP_SHR_S, x, word_bits - 1),
                             UINT64_MAX >> (65 - word_bits));
    }
    return with_integer(t, WEFT_OP_SHR_U, choose(t, overflows, limit, sum), spare);
}

static void dot_of_integers(translator *t)
{
    const data_type *type = result_type(t);
    const value factors[] = {operand(t, 0), operand(t, 1)};
    const data_type *shape = factors[0].type;
    const bool are_signed[] = {t->opcode != SpvOpUDot && t->opcode != SpvOpUDotAccSat,
                               t->opcode == SpvOpSDot || t->opcode == SpvOpSDotAccSat};
    scalar_id sum = program_constant(t->p, machine_type(type->kind), 0);
    for (uint32_t i = 0; i < (shape->length ? shape->length : PACKED_COUNT); i++) {
        scalar_id x[2];
        for (uint32_t k = 0; k < 2; k++)
            x[k] = resized(t, factor_of(t, factors[k], i, are_signed[k]), machine_type(type->kind),
                           are_signed[k]);
        sum = op2(t, WEFT_OP_ADD, sum, op2(t, WEFT_OP_MUL, x[0], x[1]));
    }
    if (t->opcode >= SpvOpSDotAccSat)
        sum = saturating_sum(t, sum, scalar_operand(t, ACCUMULATOR), type->kind, are_signed[0]);
    define_scalar(t, narrowed(t, sum, type->kind));
}

static void dot_of_halves(translator *t)
{
    value left = operand(t, 0);
    const scalar_id *x = widened_floats(t, left);
    const scalar_id *y = widened_floats(t, operand(t, 1));
    scalar_kind kind = t->opcode == SpvOpFDot2MixAcc16VALVE ? KIND_F16 : KIND_F32;
    scalar_id accumulator = widened(t, scalar_operand(t, ACCUMULATOR), kind, false);
    scalar_id first = op2(t, WEFT_OP_FMUL, x[0], y[0]);
    scalar_id sum = op2(t, WEFT_OP_FADD, first, op2(t, WEFT_OP_FMUL, x[1], y[1]));
    define_scalar(t, narrowed(t, op2(t, WEFT_OP_FADD, sum, accumulator), kind));
}

bool translate_dot(translator *t)
{
    static const handler handlers[] = {
        {SpvOpSDot, dot_of_integers},
        {SpvOpUDot, dot_of_integers},
        {SpvOpSUDot, dot_of_integers},
        {SpvOpSDotAccSat, dot_of_integers},
        {SpvOpUDotAccSat, dot_of_integers},
        {SpvOpSUDotAccSat, dot_of_integers},
        {SpvOpFDot2MixAcc32VALVE, dot_of_halves},
        {SpvOpFDot2MixAcc16VALVE, dot_of_halves},
    };
    return translate_by(t, handlers, COUNT_OF(handlers));
}
