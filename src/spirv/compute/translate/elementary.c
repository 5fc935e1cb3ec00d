/* The commonest transcendental functions of 32-bit floats, without calls.
 *
 * Each reduces its argument and evaluates a polynomial in doubles, and rounds once at the end. The
 * polynomials interpolate at Chebyshev nodes, with relative errors below 2^-26. */
#include "spirv/compute/translate/translator.h"

#include <math.h>

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, BEYOND_ANY_EXPONENT = 160, MOST_TERMS = 8 };

/* Adding this rounds a double to an integer, which then stands in the lowest bits. */
#define ROUNDER 0x1.8p52

/* By Estrin's scheme, whose chains of operations are shorter than Horner's. */
static scalar_id polynomial(translator *t, scalar_id x, const double *coefficients, uint32_t count)
{
    scalar_id terms[MOST_TERMS] = {0};
    for (uint32_t i = 0; i < count; i++)
        terms[i] = float_like(t, x, coefficients[i]);
    for (uint32_t gap = 1; gap < count; gap *= 2, x = op2(t, WEFT_OP_FMUL, x, x)) {
        for (uint32_t i = 0; i + gap < count; i += 2 * gap)
            terms[i] = fused(t, terms[i + gap], x, terms[i]);
    }
    return terms[0];
}

static scalar_id even_polynomial(translator *t, scalar_id x, const double *coefficients,
                                 uint32_t count)
{
    return polynomial(t, op2(t, WEFT_OP_FMUL, x, x), coefficients, count);
}

/* Of pi times x. Each half turn changes the sign. */
static scalar_id sine_of_half_turns(translator *t, scalar_id x)
{
    /* The sine over x, for x from -1/2 to 1/2. */
    static const double sine[] = {3.141592640077203, -5.167710076668316, 2.5500773865289372,
                                  -0.5982904112836939, 0.07765591227685842};
    scalar_id whole = op1(t, WEFT_OP_NEAREST, x);
    scalar_id rest = op2(t, WEFT_OP_FSUB, x, whole);
    scalar_id count = bits_of(t, with_float(t, WEFT_OP_FADD, whole, ROUNDER));
    scalar_id turned =
        op2(t, WEFT_OP_XOR, bits_of(t, rest), with_integer(t, WEFT_OP_SHL, count, 63));
    return op2(t, WEFT_OP_FMUL, from_bits(t, turned, WEFT_F64),
               even_polynomial(t, rest, sine, COUNT_OF(sine)));
}

static scalar_id power_of_two(translator *t, scalar_id x)
{
    /* Two to the x, for x from -1/2 to 1/2. */
    static const double power[] = {1,
                                   0.6931471880262288,
                                   0.24022650760568087,
                                   0.05550357114219124,
                                   0.009618082557285924,
                                   0.001339086336464892,
                                   0.0001545316294214853};
    /* In this order of operands a NaN stays. */
    x = keep_if(t, (application){WEFT_OP_FGT, .x = float_like(t, x, -BEYOND_ANY_EXPONENT), x});
    x = keep_if(t, (application){WEFT_OP_FLT, .x = float_like(t, x, BEYOND_ANY_EXPONENT), x});

    const double rounder = ROUNDER + EXPONENT_BIAS;
    scalar_id sum = with_float(t, WEFT_OP_FADD, x, rounder);
    scalar_id rest = op2(t, WEFT_OP_FSUB, x, with_float(t, WEFT_OP_FSUB, sum, rounder));
    scalar_id scale = with_integer(t, WEFT_OP_SHL, bits_of(t, sum), FRACTION_BITS);
    return op2(t, WEFT_OP_FMUL, polynomial(t, rest, power, COUNT_OF(power)),
               from_bits(t, scale, WEFT_F64));
}

/* For a positive, finite x. */
static scalar_id binary_logarithm(translator *t, scalar_id x)
{
    /* That of m over the ratio (m - 1) / (m + 1), for m from the root of 1/2 to that of 2. */
    static const double logarithm[] = {2.8853900797862377, 0.9617988527701116, 0.5767136031337606,
                                       0.4317607215482747};
    scalar_id bits = bits_of(t, x);
    scalar_id above = op2(t, WEFT_OP_SUB, bits, bits_of(t, float_like(t, x, M_SQRT1_2)));
    bits =
        op2(t, WEFT_OP_SUB, bits, with_integer(t, WEFT_OP_AND, above, UINT64_MAX << FRACTION_BITS));

    /* Biased, it fits in the lowest bits of the rounder. */
    scalar_id exponent = with_integer(
        t, WEFT_OP_SHR_U, with_integer(t, WEFT_OP_XOR, above, UINT64_C(1) << 63), FRACTION_BITS);
    exponent =
        from_bits(t, op2(t, WEFT_OP_OR, exponent, bits_of(t, float_like(t, x, ROUNDER))), WEFT_F64);
    exponent = with_float(t, WEFT_OP_FSUB, exponent, ROUNDER + 2 * (EXPONENT_BIAS + 1));
    scalar_id m = from_bits(t, bits, WEFT_F64);
    scalar_id ratio =
        op2(t, WEFT_OP_FDIV, with_float(t, WEFT_OP_FSUB, m, 1), with_float(t, WEFT_OP_FADD, m, 1));
    return fused(t, ratio, even_polynomial(t, ratio, logarithm, COUNT_OF(logarithm)), exponent);
}

static scalar_id approximate(translator *t, application of)
{
    scalar_id x = op1(t, WEFT_OP_PROMOTE, of.x);
    switch (t->opcode) {
    case GLSLstd450Sin:
        return sine_of_half_turns(t, with_float(t, WEFT_OP_FMUL, x, M_1_PI));
    case GLSLstd450Cos:
        return sine_of_half_turns(
            t, with_float(t, WEFT_OP_FADD, with_float(t, WEFT_OP_FMUL, x, M_1_PI), 0.5));
    case GLSLstd450Exp2:
        return power_of_two(t, x);
    case GLSLstd450Exp:
        return power_of_two(t, with_float(t, WEFT_OP_FMUL, x, M_LOG2E));
    case GLSLstd450Log2:
        return binary_logarithm(t, x);
    case GLSLstd450Log:
        return with_float(t, WEFT_OP_FMUL, binary_logarithm(t, x), M_LN2);
    default:
        return power_of_two(
            t, op2(t, WEFT_OP_FMUL, binary_logarithm(t, x), op1(t, WEFT_OP_PROMOTE, of.y)));
    }
}

scalar_id elementary(translator *t, application of)
{
    if (of.result != WEFT_F32)
        return call_library(t, of);
    return op1(t, WEFT_OP_DEMOTE, approximate(t, of));
}

scalar_id logarithmic(translator *t, application of)
{
    if (of.result != WEFT_F32)
        return call_library(t, of);
    scalar_id result = elementary(t, of);

    /* As integers, the positive and finite floats are those from 1 to below infinity. */
    scalar_id infinity = bits_of(t, float_like(t, of.x, INFINITY));
    scalar_id is_special = op2(t, WEFT_OP_GE_U, with_integer(t, WEFT_OP_SUB, bits_of(t, of.x), 1),
                               with_integer(t, WEFT_OP_SUB, infinity, 1));
    return call_out_if(t, is_special, result, library_callee(t, WEFT_F32), of.x, of.y);
}
