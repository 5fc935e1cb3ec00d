/* The core instructions that work on each component by itself.
 *
 * Where SPIR-V leaves a result undefined, it is some fixed value, and never a trap. */
#include "spirv/compute/translate/translator.h"

#include <math.h>

static uint32_t width_of(const translator *t, scalar_id integer)
{
    return type_of(t, integer) == WEFT_I64 ? 64 : 32;
}

static scalar_id negate(translator *t, application of)
{
    return op2(t, WEFT_OP_SUB, integer_like(t, of.x, 0), of.x);
}

static scalar_id complement(translator *t, application of)
{
    return with_integer(t, WEFT_OP_XOR, of.x, UINT64_MAX);
}

static scalar_id logical_not(translator *t, application of)
{
    return with_integer(t, WEFT_OP_EQ, of.x, 0);
}

/* Gives x if it compares so with y, and else y. */
scalar_id keep_if(translator *t, application of)
{
    return choose(t, op2(t, of.op, of.x, of.y), of.x, of.y);
}

/* Whether it is a constant that settles a tie: one that is no zero, or else the zero that wins. */
static bool settles_ties(const translator *t, scalar_id x, weft_op op, bool wins_ties)
{
    uint64_t bits;
    uint64_t sign = UINT64_C(1) << (type_of(t, x) == WEFT_F64 ? 63 : 31);
    return program_is_constant(t->p, x, &bits) &&
           (bits & ~sign || (wins_ties && bits == (op == WEFT_OP_FMIN ? sign : 0)));
}

/* `op` is FMIN or FMAX, which put -0 below +0. If either operand is a NaN, the second is taken. */
scalar_id float_extreme(translator *t, application of)
{
    bool is_least = of.op == WEFT_OP_FMIN;
    scalar_id winner =
        keep_if(t, (application){is_least ? WEFT_OP_FLT : WEFT_OP_FGT, .x = of.x, of.y});
    if (settles_ties(t, of.x, of.op, false) || settles_ties(t, of.y, of.op, true))
        return winner;
    scalar_id bits = bits_of(t, of.x);
    bits = op2(t, is_least ? WEFT_OP_OR : WEFT_OP_AND, bits, bits_of(t, of.y));
    return choose(t, op2(t, WEFT_OP_FEQ, of.x, of.y), from_bits(t, bits, type_of(t, of.x)), winner);
}

/* The same, but a NaN loses to any number. */
scalar_id number_extreme(translator *t, application of)
{
    return choose(t, op2(t, WEFT_OP_FNE, of.y, of.y), of.x, float_extreme(t, of));
}

/* By zero, a signed quotient is zero, and all else has every bit set. */
static scalar_id divide(translator *t, application of)
{
    scalar_id is_zero = with_integer(t, WEFT_OP_EQ, of.y, 0);
    if (of.op != WEFT_OP_DIV_S) {
        scalar_id result = op2(t, of.op, of.x, choose(t, is_zero, integer_like(t, of.y, 1), of.y));
        return choose(t, is_zero, integer_like(t, of.x, UINT64_MAX), result);
    }
    /* Dividing by -1 could overflow, and by -1, 0 or 1 it is the same to multiply. */
    scalar_id is_small = with_integer(t, WEFT_OP_LE_U, with_integer(t, WEFT_OP_ADD, of.y, 1), 2);
    scalar_id result = op2(t, of.op, of.x, choose(t, is_small, integer_like(t, of.y, 1), of.y));
    return choose(t, is_small, op2(t, WEFT_OP_MUL, of.x, of.y), result);
}

/* The remainder with the divisor's sign. */
static scalar_id signed_modulo(translator *t, application of)
{
    scalar_id rest = divide(t, of);
    scalar_id differs = with_integer(t, WEFT_OP_LT_S, op2(t, WEFT_OP_XOR, rest, of.y), 0);
    scalar_id is_off = op2(t, WEFT_OP_AND, differs, with_integer(t, WEFT_OP_NE, rest, 0));
    return choose(t, is_off, op2(t, WEFT_OP_ADD, rest, of.y), rest);
}

/* `op` rounds the quotient. */
static scalar_id float_modulo(translator *t, application of)
{
    scalar_id times = op1(t, of.op, op2(t, WEFT_OP_FDIV, of.x, of.y));
    return op2(t, WEFT_OP_FSUB, of.x, op2(t, WEFT_OP_FMUL, of.y, times));
}

static scalar_id shift(translator *t, application of)
{
    return op2(t, of.op, of.x, resized(t, of.y, of.result, false));
}

/* `op` is the opposite comparison. */
static scalar_id unordered(translator *t, application of)
{
    return with_integer(t, WEFT_OP_EQ, op2(t, of.op, of.x, of.y), 0);
}

/* `op` compares the truth that they are ordered and differ with zero. */
static scalar_id apart(translator *t, application of)
{
    scalar_id is_less = op2(t, WEFT_OP_FLT, of.x, of.y);
    return with_integer(t, of.op, op2(t, WEFT_OP_OR, is_less, op2(t, WEFT_OP_FGT, of.x, of.y)), 0);
}

static scalar_id is_nan(translator *t, application of)
{
    return op2(t, WEFT_OP_FNE, of.x, of.x);
}

static scalar_id is_infinite(translator *t, application of)
{
    return with_float(t, WEFT_OP_FEQ, op1(t, WEFT_OP_FABS, of.x), INFINITY);
}

/* `op` is the conversion to 32 bits. */
static scalar_id convert(translator *t, application of)
{
    static const uint8_t to_64_bits[] = {
        [WEFT_OP_TO_I32_S] = WEFT_OP_TO_I64_S,
        [WEFT_OP_TO_I32_U] = WEFT_OP_TO_I64_U,
        [WEFT_OP_TO_F32_S] = WEFT_OP_TO_F64_S,
        [WEFT_OP_TO_F32_U] = WEFT_OP_TO_F64_U,
    };
    return op1(t, is_wide(of.result) ? (weft_op)to_64_bits[of.op] : of.op, of.x);
}

static scalar_id resize(translator *t, application of)
{
    return resized(t, of.x, of.result, of.op == WEFT_OP_EXTEND_S);
}

static scalar_id resize_float(translator *t, application of)
{
    uint32_t mode = decoration(t, t->at->result, SpvDecorationFPRoundingMode);
    if (mode != NO_INDEX && mode != SpvFPRoundingModeRTE)
        refuse_named(t, "another rounding mode", spirv_name_of(SPIRV_KIND_FPRoundingMode, mode));
    return resized_float(t, of.x, of.result);
}

static scalar_id quantize(translator *t, application of)
{
    scalar_id rounded = op1(t, WEFT_OP_FROM_HALF, op1(t, WEFT_OP_TO_HALF, of.x));
    scalar_id is_tiny = with_float(t, WEFT_OP_FLT, op1(t, WEFT_OP_FABS, rounded), 0x1p-14);
    return choose(t, is_tiny, with_float(t, WEFT_OP_FMUL, rounded, 0), rounded);
}

static scalar_id count_bits(translator *t, application of)
{
    return resized(t, op1(t, WEFT_OP_POPCNT, of.x), of.result, false);
}

static scalar_id reverse_bits(translator *t, application of)
{
    static const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
    scalar_id x = op1(t, WEFT_OP_BYTE_SWAP, of.x);
    for (uint32_t i = 0; i < COUNT_OF(masks); i++) {
        scalar_id low = with_integer(t, WEFT_OP_AND, x, masks[i]);
        scalar_id high = with_integer(t, WEFT_OP_AND, x, ~masks[i]);
        x = op2(t, WEFT_OP_OR, with_integer(t, WEFT_OP_SHL, low, 1U << i),
                with_integer(t, WEFT_OP_SHR_U, high, 1U << i));
    }
    scalar_kind kind = result_type(t)->kind;
    return with_integer(t, WEFT_OP_SHR_U, x, width_of(t, x) - bits_of_kind(kind));
}

/* Raises the field to the top, and `op` brings it down. */
static scalar_id extract_field(translator *t, application of)
{
    scalar_id count = resized(t, of.z, of.result, false);
    scalar_id spare = op2(t, WEFT_OP_SUB, integer_like(t, of.x, width_of(t, of.x)), count);
    scalar_id above = op2(t, WEFT_OP_SUB, spare, resized(t, of.y, of.result, false));
    scalar_id field = op2(t, of.op, op2(t, WEFT_OP_SHL, of.x, above), spare);
    return choose(t, with_integer(t, WEFT_OP_NE, count, 0), field, integer_like(t, of.x, 0));
}

static scalar_id insert_field(translator *t, application of)
{
    application ones = {WEFT_OP_SHR_U, of.result, integer_like(t, of.x, UINT64_MAX),
                        integer_like(t, of.x, 0), .z = of.w};
    scalar_id offset = resized(t, of.z, of.result, false);
    scalar_id mask = op2(t, WEFT_OP_SHL, extract_field(t, ones), offset);
    scalar_id changes = op2(t, WEFT_OP_XOR, of.x, op2(t, WEFT_OP_SHL, of.y, offset));
    return op2(t, WEFT_OP_XOR, of.x, op2(t, WEFT_OP_AND, changes, mask));
}

static const formula formulas[] = {
    [SpvOpConvertFToU] = {1, WEFT_OP_TO_I32_U, convert},
    [SpvOpConvertFToS] = {1, WEFT_OP_TO_I32_S, convert},
    [SpvOpConvertSToF] = {1, WEFT_OP_TO_F32_S, convert},
    [SpvOpConvertUToF] = {1, WEFT_OP_TO_F32_U, convert},
    [SpvOpUConvert] = {1, WEFT_OP_EXTEND_U, resize},
    [SpvOpSConvert] = {1, WEFT_OP_EXTEND_S, resize},
    [SpvOpFConvert] = {1, 0, resize_float},
    [SpvOpQuantizeToF16] = {1, 0, quantize},
    [SpvOpConvertPtrToU] = {1, WEFT_OP_EXTEND_U, resize},
    [SpvOpConvertUToPtr] = {1, WEFT_OP_EXTEND_U, resize},

    [SpvOpSNegate] = {1, 0, negate},
    [SpvOpIAdd] = {2, WEFT_OP_ADD, NULL},
    [SpvOpISub] = {2, WEFT_OP_SUB, NULL},
    [SpvOpIMul] = {2, WEFT_OP_MUL, NULL},
    [SpvOpUDiv] = {2, WEFT_OP_DIV_U, divide},
    [SpvOpSDiv] = {2, WEFT_OP_DIV_S, divide},
    [SpvOpUMod] = {2, WEFT_OP_REM_U, divide},
    [SpvOpSRem] = {2, WEFT_OP_REM_S, divide},
    [SpvOpSMod] = {2, WEFT_OP_REM_S, signed_modulo},

    [SpvOpFNegate] = {1, WEFT_OP_FNEG, NULL},
    [SpvOpFAdd] = {2, WEFT_OP_FADD, NULL},
    [SpvOpFSub] = {2, WEFT_OP_FSUB, NULL},
    [SpvOpFMul] = {2, WEFT_OP_FMUL, NULL},
    [SpvOpFDiv] = {2, WEFT_OP_FDIV, NULL},
    [SpvOpFRem] = {2, WEFT_OP_TRUNC, float_modulo},
    [SpvOpFMod] = {2, WEFT_OP_FLOOR, float_modulo},
    [SpvOpVectorTimesScalar] = {2, WEFT_OP_FMUL, NULL},
    [SpvOpIsNan] = {1, 0, is_nan},
    [SpvOpIsInf] = {1, 0, is_infinite},

    [SpvOpLogicalEqual] = {2, WEFT_OP_EQ, NULL},
    [SpvOpLogicalNotEqual] = {2, WEFT_OP_NE, NULL},
    [SpvOpLogicalOr] = {2, WEFT_OP_OR, NULL},
    [SpvOpLogicalAnd] = {2, WEFT_OP_AND, NULL},
    [SpvOpLogicalNot] = {1, 0, logical_not},

    [SpvOpIEqual] = {2, WEFT_OP_EQ, NULL},
    [SpvOpINotEqual] = {2, WEFT_OP_NE, NULL},
    [SpvOpUGreaterThan] = {2, WEFT_OP_GT_U, NULL},
    [SpvOpSGreaterThan] = {2, WEFT_OP_GT_S, NULL},
    [SpvOpUGreaterThanEqual] = {2, WEFT_OP_GE_U, NULL},
    [SpvOpSGreaterThanEqual] = {2, WEFT_OP_GE_S, NULL},
    [SpvOpULessThan] = {2, WEFT_OP_LT_U, NULL},
    [SpvOpSLessThan] = {2, WEFT_OP_LT_S, NULL},
    [SpvOpULessThanEqual] = {2, WEFT_OP_LE_U, NULL},
    [SpvOpSLessThanEqual] = {2, WEFT_OP_LE_S, NULL},

    [SpvOpFOrdEqual] = {2, WEFT_OP_FEQ, NULL},
    [SpvOpFUnordEqual] = {2, WEFT_OP_EQ, apart},
    [SpvOpFOrdNotEqual] = {2, WEFT_OP_NE, apart},
    [SpvOpFUnordNotEqual] = {2, WEFT_OP_FNE, NULL},
    [SpvOpFOrdLessThan] = {2, WEFT_OP_FLT, NULL},
    [SpvOpFUnordLessThan] = {2, WEFT_OP_FGE, unordered},
    [SpvOpFOrdGreaterThan] = {2, WEFT_OP_FGT, NULL},
    [SpvOpFUnordGreaterThan] = {2, WEFT_OP_FLE, unordered},
    [SpvOpFOrdLessThanEqual] = {2, WEFT_OP_FLE, NULL},
    [SpvOpFUnordLessThanEqual] = {2, WEFT_OP_FGT, unordered},
    [SpvOpFOrdGreaterThanEqual] = {2, WEFT_OP_FGE, NULL},
    [SpvOpFUnordGreaterThanEqual] = {2, WEFT_OP_FLT, unordered},

    [SpvOpShiftRightLogical] = {2, WEFT_OP_SHR_U, shift},
    [SpvOpShiftRightArithmetic] = {2, WEFT_OP_SHR_S, shift},
    [SpvOpShiftLeftLogical] = {2, WEFT_OP_SHL, shift},
    [SpvOpBitwiseOr] = {2, WEFT_OP_OR, NULL},
    [SpvOpBitwiseXor] = {2, WEFT_OP_XOR, NULL},
    [SpvOpBitwiseAnd] = {2, WEFT_OP_AND, NULL},
    [SpvOpNot] = {1, 0, complement},
    [SpvOpBitFieldInsert] = {4, 0, insert_field},
    [SpvOpBitFieldSExtract] = {3, WEFT_OP_SHR_S, extract_field},
    [SpvOpBitFieldUExtract] = {3, WEFT_OP_SHR_U, extract_field},
    [SpvOpBitReverse] = {1, 0, reverse_bits},
    [SpvOpBitCount] = {1, 0, count_bits},
};

bool is_signed_op(weft_op op)
{
    return op == WEFT_OP_DIV_S || op == WEFT_OP_REM_S || op == WEFT_OP_SHR_S ||
           op == WEFT_OP_LT_S || op == WEFT_OP_LE_S || op == WEFT_OP_GT_S || op == WEFT_OP_GE_S ||
           op == WEFT_OP_EXTEND_S || op == WEFT_OP_TO_F32_S || op == WEFT_OP_MUL_HIGH_S;
}

void apply_formula(translator *t, const formula *how)
{
    const data_type *type = result_type(t);
    value operands[4];
    uint32_t count = how->operand_count;
    for (uint32_t k = 0; k < count; k++)
        operands[k] = operand(t, k);

    scalar_id *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        scalar_id x[4] = {0};
        for (uint32_t k = 0; k < count; k++)
            x[k] = widened(t, operands[k].scalars[operands[k].type->form == FORM_SCALAR ? 0 : i],
                           operands[k].type->kind, is_signed_op(how->op));
        weft_type result = type->kind == KIND_F16 ? WEFT_F32 : machine_type(type->kind);
        application of = {how->op, result, x[0], x[1], x[2], x[3]};
        scalars[i] = how->compute ? how->compute(t, of)
                     : count == 1 ? op1(t, of.op, of.x)
                                  : op2(t, of.op, of.x, of.y);
    }
    define_narrowed(t, scalars);
}

/* The result is a struct of two: what `op` gives, and what did not fit. */
static void translate_extended_precision(translator *t, weft_op op, weft_op high)
{
    const data_type *pair = result_type(t);
    const data_type *type = part_type(t, pair, 0);
    const scalar_id *x = operand(t, 0).scalars;
    const scalar_id *y = operand(t, 1).scalars;
    scalar_id *scalars = scalars_new(t, pair);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        scalar_id left = widened(t, x[i], type->kind, is_signed_op(high));
        scalar_id right = widened(t, y[i], type->kind, is_signed_op(high));
        scalar_id result = op2(t, op, left, right);
        scalars[i] = narrowed(t, result, type->kind);
        scalar_id rest = op == WEFT_OP_MUL && type->kind & NARROW
                             ? with_integer(t, WEFT_OP_SHR_U, result, bits_of_kind(type->kind))
                             : op2(t, high, op == WEFT_OP_ADD ? scalars[i] : left, right);
        scalars[type->scalar_count + i] =
            narrowed(t, resized(t, rest, machine_type(type->kind), false), type->kind);
    }
    define(t, scalars);
}

bool translate_arithmetic(translator *t)
{
    if (t->opcode < COUNT_OF(formulas) && formulas[t->opcode].operand_count)
        apply_formula(t, &formulas[t->opcode]);
    else if (t->opcode == SpvOpIAddCarry)
        translate_extended_precision(t, WEFT_OP_ADD, WEFT_OP_LT_U);
    else if (t->opcode == SpvOpISubBorrow)
        translate_extended_precision(t, WEFT_OP_SUB, WEFT_OP_LT_U);
    else if (t->opcode == SpvOpUMulExtended)
        translate_extended_precision(t, WEFT_OP_MUL, WEFT_OP_MUL_HIGH_U);
    else if (t->opcode == SpvOpSMulExtended)
        translate_extended_precision(t, WEFT_OP_MUL, WEFT_OP_MUL_HIGH_S);
    else
        return false;
    return true;
}
