/* The commonest transcendental functions of 32-bit floats, without calls.
 *
 * Each reduces its argument and evaluates a polynomial in doubles, and rounds once at the end. The
 * polynomials interpolate at Chebyshev nodes, with relative errors below 2^-26. */
#include "spirv/compute/translator.h"

#include <math.h>

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, BEYOND_ANY_EXPONENT = 160 };

static weft_value polynomial(translator *t, weft_value x, const double *coefficients,
                             uint32_t count)
{
    weft_value sum = float_like(t, x, coefficients[count - 1]);
    for (uint32_t i = count - 1; i-- > 0;)
        sum = with_float(t, WEFT_OP_FADD, op2(t, WEFT_OP_FMUL, sum, x), coefficients[i]);
    return sum;
}

static weft_value odd_polynomial(translator *t, weft_value x, const double *coefficients,
                                 uint32_t count)
{
    weft_value square = op2(t, WEFT_OP_FMUL, x, x);
    return op2(t, WEFT_OP_FMUL, x, polynomial(t, square, coefficients, count));
}

static weft_value sine_of_turns(translator *t, weft_value turns)
{
    /* Of pi times x, for x from -1/2 to 1/2. */
    static const double sine[] = {3.141592640077203, -5.167710076668316, 2.5500773865289372,
                                  -0.5982904112836939, 0.07765591227685842};
    weft_value rest = op2(t, WEFT_OP_FSUB, turns, op1(t, WEFT_OP_NEAREST, turns));
    weft_value halves = op1(t, WEFT_OP_FABS, op2(t, WEFT_OP_FADD, rest, rest));
    weft_value mirrored = op2(t, WEFT_OP_FSUB, float_like(t, halves, 1), halves);
    weft_value acute = keep_if(t, (application){WEFT_OP_FLT, .x = halves, mirrored});
    return odd_polynomial(t, op2(t, WEFT_OP_COPYSIGN, acute, rest), sine, COUNT_OF(sine));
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

    /* The sum is rounded to an integer, whose lowest bits are the biased exponent. */
    const double rounder = 0x1.8p52 + EXPONENT_BIAS;
    weft_value sum = with_float(t, WEFT_OP_FADD, x, rounder);
    weft_value rest = op2(t, WEFT_OP_FSUB, x, with_float(t, WEFT_OP_FSUB, sum, rounder));
    weft_value scale = with_integer(t, WEFT_OP_SHL, bits_of(t, sum), FRACTION_BITS);
    return op2(t, WEFT_OP_FMUL, polynomial(t, rest, power, COUNT_OF(power)),
               from_bits(t, scale, WEFT_F64));
}

/* For a positive, finite x. */
static weft_value binary_logarithm(translator *t, weft_value x)
{
    /* Of m, in terms of (m - 1) / (m + 1), for m from the root of 1/2 to that of 2. */
    static const double logarithm[] = {2.8853900797862377, 0.9617988527701116, 0.5767136031337606,
                                       0.4317607215482747};
    weft_value bits = bits_of(t, x);
    weft_value above = op2(t, WEFT_OP_SUB, bits, bits_of(t, float_like(t, x, M_SQRT1_2)));
    weft_value exponent = with_integer(t, WEFT_OP_SHR_S, above, FRACTION_BITS);
    bits = op2(t, WEFT_OP_SUB, bits, with_integer(t, WEFT_OP_SHL, exponent, FRACTION_BITS));
    weft_value m = from_bits(t, bits, WEFT_F64);
    weft_value ratio =
        op2(t, WEFT_OP_FDIV, with_float(t, WEFT_OP_FSUB, m, 1), with_float(t, WEFT_OP_FADD, m, 1));
    return op2(t, WEFT_OP_FADD, op1(t, WEFT_OP_TO_F64_S, exponent),
               odd_polynomial(t, ratio, logarithm, COUNT_OF(logarithm)));
}

static weft_value approximate(translator *t, application of)
{
    weft_value x = op1(t, WEFT_OP_PROMOTE, of.x);
    switch (t->opcode) {
    case GLSLstd450Sin:
        return sine_of_turns(t, with_float(t, WEFT_OP_FMUL, x, M_1_PI / 2));
    case GLSLstd450Cos:
        return sine_of_turns(
            t, with_float(t, WEFT_OP_FADD, with_float(t, WEFT_OP_FMUL, x, M_1_PI / 2), 0.25));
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
