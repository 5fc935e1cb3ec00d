/* The commonest transcendental functions of 32-bit floats, without calls.
 *
 * Each reduces its argument and evaluates a polynomial in doubles, and rounds once at the end. The
 * polynomials interpolate at Chebyshev nodes, with relative errors below 2^-26. */
#include "spirv/compute/translator.h"

#include <math.h>

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, BEYOND_ANY_EXPONENT = 160, MOST_TERMS = 8 };

/* Adding this rounds a double to an integer, which then stands in the lowest bits. */
#define ROUNDER 0x1.8p52

/* By Estrin's scheme, whose chains of operations are shorter than Horner's. */
static weft_value polynomial(translator *t, weft_value x, const double *coefficients,
                             uint32_t count)
{
    weft_value terms[MOST_TERMS] = {0};
    for (uint32_t i = 0; i < count; i++)
        terms[i] = float_like(t, x, coefficients[i]);
    for (uint32_t gap = 1; gap < count; gap *= 2, x = op2(t, WEFT_OP_FMUL, x, x)) {
        for (uint32_t i = 0; i + gap < count; i += 2 * gap)
            terms[i] = op2(t, WEFT_OP_FADD, terms[i], op2(t, WEFT_OP_FMUL, terms[i + gap], x));
    }
    return terms[0];
}

static weft_value even_polynomial(translator *t, weft_value x, const double *coefficients,
                                  uint32_t count)
{
    return polynomial(t, op2(t, WEFT_OP_FMUL, x, x), coefficients, count);
}

/* Of pi times x. Each half turn changes the sign. */
static weft_value sine_of_half_turns(translator *t, weft_value x)
{
    /* The sine over x, for x from -1/2 to 1/2. */
    static const double sine[] = {3.141592640077203, -5.167710076668316, 2.5500773865289372,
                                  -0.5982904112836939, 0.07765591227685842};
    weft_value whole = op1(t, WEFT_OP_NEAREST, x);
    weft_value rest = op2(t, WEFT_OP_FSUB, x, whole);
    weft_value count = bits_of(t, with_float(t, WEFT_OP_FADD, whole, ROUNDER));
    weft_value turned =
        op2(t, WEFT_OP_XOR, bits_of(t, rest), with_integer(t, WEFT_OP_SHL, count, 63));
    return op2(t, WEFT_OP_FMUL, from_bits(t, turned, WEFT_F64),
               even_polynomial(t, rest, sine, COUNT_OF(sine)));
}

static weft_value power_of_two(translator *t, weft_value x)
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
    weft_value sum = with_float(t, WEFT_OP_FADD, x, rounder);
    weft_value rest = op2(t, WEFT_OP_FSUB, x, with_float(t, WEFT_OP_FSUB, sum, rounder));
    weft_value scale = with_integer(t, WEFT_OP_SHL, bits_of(t, sum), FRACTION_BITS);
    return op2(t, WEFT_OP_FMUL, polynomial(t, rest, power, COUNT_OF(power)),
               from_bits(t, scale, WEFT_F64));
}

/* For a positive, finite x. */
static weft_value binary_logarithm(translator *t, weft_value x)
{
    /* That of m over the ratio (m - 1) / (m + 1), for m from the root of 1/2 to that of 2. */
    static const double logarithm[] = {2.8853900797862377, 0.9617988527701116, 0.5767136031337606,
                                       0.4317607215482747};
    weft_value bits = bits_of(t, x);
    weft_value above = op2(t, WEFT_OP_SUB, bits, bits_of(t, float_like(t, x, M_SQRT1_2)));
    weft_value exponent = with_integer(t, WEFT_OP_SHR_S, above, FRACTION_BITS);
    bits = op2(t, WEFT_OP_SUB, bits, with_integer(t, WEFT_OP_SHL, exponent, FRACTION_BITS));
    weft_value m = from_bits(t, bits, WEFT_F64);
    weft_value ratio =
        op2(t, WEFT_OP_FDIV, with_float(t, WEFT_OP_FSUB, m, 1), with_float(t, WEFT_OP_FADD, m, 1));
    return op2(
        t, WEFT_OP_FADD, op1(t, WEFT_OP_TO_F64_S, exponent),
        op2(t, WEFT_OP_FMUL, ratio, even_polynomial(t, ratio, logarithm, COUNT_OF(logarithm))));
}

static weft_value approximate(translator *t, application of)
{
    weft_value x = op1(t, WEFT_OP_PROMOTE, of.x);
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

weft_value elementary(translator *t, application of)
{
    if (of.result != WEFT_F32)
        return call_library(t, of);
    return op1(t, WEFT_OP_DEMOTE, approximate(t, of));
}

weft_value logarithmic(translator *t, application of)
{
    if (of.result != WEFT_F32)
        return call_library(t, of);
    weft_value result = elementary(t, of);
    weft_block usual = weft_block_new(t->b, NULL, 0);
    weft_block special = weft_block_new(t->b, NULL, 0);
    weft_block done = weft_block_new(t->b, &of.result, 1);
    weft_block_set_cold(t->b, special);

    /* As integers, the positive and finite floats are those from 1 to below infinity. */
    weft_value infinity = bits_of(t, float_like(t, of.x, INFINITY));
    weft_branch(t->b,
                op2(t, WEFT_OP_LT_U, with_integer(t, WEFT_OP_SUB, bits_of(t, of.x), 1),
                    with_integer(t, WEFT_OP_SUB, infinity, 1)),
                usual, special);
    weft_begin(t->b, usual);
    weft_jump(t->b, done, &result);
    weft_begin(t->b, special);
    weft_jump(t->b, done, (weft_value[]){call_library(t, of)});
    weft_begin(t->b, done);
    return weft_block_parameter(t->b, done, 0);
}
