/* The transcendental functions of 32-bit floats, without calls, so that they run in lanes.
 *
 * Each reduces its argument and evaluates a polynomial. The polynomials are fitted for the least
 * relative error, which is below 2^-25. An argument outside the usual range goes to the C library.
 */
#include "spirv/compute/translate/translator.h"

#include <math.h>

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127, SIGN_BIT = 31, MOST_TERMS = 9 };
enum { WIDE_FRACTION_BITS = 52, WIDE_EXPONENT_BIAS = 1023, BEYOND_ANY_EXPONENT = 160 };

/* Adding this rounds a number to an integer, which then stands in the lowest bits. */
#define ROUNDER 0x1.8p23
#define WIDE_ROUNDER 0x1.8p52

#define POLYNOMIAL(t, x, ...) \
    polynomial(t, x, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static scalar_id sum(translator *t, scalar_id x, scalar_id y)
{
    return op2(t, WEFT_OP_FADD, x, y);
}

static scalar_id difference(translator *t, scalar_id x, scalar_id y)
{
    return op2(t, WEFT_OP_FSUB, x, y);
}

static scalar_id product(translator *t, scalar_id x, scalar_id y)
{
    return op2(t, WEFT_OP_FMUL, x, y);
}

static scalar_id ratio(translator *t, scalar_id x, scalar_id y)
{
    return op2(t, WEFT_OP_FDIV, x, y);
}

static scalar_id plus_multiple(translator *t, scalar_id addend, scalar_id x, double factor)
{
    return fused(t, x, float_like(t, x, factor), addend);
}

/* What a float lacks of a constant. */
static double rest_of(double constant)
{
    return constant - (double)(float)constant;
}

/* By Estrin's scheme, whose chains of operations are shorter than Horner's. */
static scalar_id polynomial(translator *t, scalar_id x, const double *coefficients, uint32_t count)
{
    scalar_id terms[MOST_TERMS] = {0};
    for (uint32_t i = 0; i < count; i++)
        terms[i] = float_like(t, x, coefficients[i]);
    for (uint32_t gap = 1; gap < count; gap *= 2, x = product(t, x, x)) {
        for (uint32_t i = 0; i + gap < count; i += 2 * gap)
            terms[i] = fused(t, terms[i + gap], x, terms[i]);
    }
    return terms[0];
}

/* In this order of operands a NaN stays. */
static scalar_id at_most(translator *t, scalar_id x, double most)
{
    return keep_if(t, (application){WEFT_OP_FLT, .x = float_like(t, x, most), x});
}

static scalar_id within(translator *t, scalar_id x, double bound)
{
    return at_most(t, keep_if(t, (application){WEFT_OP_FGT, .x = float_like(t, x, -bound), x}),
                   bound);
}

static scalar_id unless_rare(translator *t, application of, scalar_id is_rare, scalar_id usual)
{
    return call_out_if(t, is_rare, usual, library_callee(t, WEFT_F32), of.x, of.y);
}

static scalar_id exceeds(translator *t, scalar_id x, double bound)
{
    return with_float(t, WEFT_OP_FGT, op1(t, WEFT_OP_FABS, x), bound);
}

/* ---- Exponentials ---- */

/* A power is 2^n times one plus the excess. `rounded` has n plus twice the bias in its low bits. */
typedef struct power {
    scalar_id rounded;
    scalar_id excess;
} power;

#define POWER_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)

static power power_of_e(translator *t, scalar_id x)
{
    scalar_id rounded = plus_multiple(t, float_like(t, x, POWER_ROUNDER), x, M_LOG2E);
    scalar_id n = with_float(t, WEFT_OP_FSUB, rounded, POWER_ROUNDER);
    scalar_id r = plus_multiple(t, plus_multiple(t, x, n, -M_LN2), n, -rest_of(M_LN2));
    scalar_id tail =
        POLYNOMIAL(t, r, 0.49999994, 0.166665211, 0.0416682586, 0.00836867467, 0.00138213951);
    return (power){rounded, fused(t, product(t, r, r), tail, r)};
}

/* In two steps, since 2^n itself may be no normal float. */
static scalar_id scaled(translator *t, scalar_id x, scalar_id rounded)
{
    scalar_id first = with_integer(t, WEFT_OP_SHR_U, bits_of(t, rounded), 1);
    scalar_id second = op2(t, WEFT_OP_SUB, bits_of(t, rounded), first);
    x = product(t, x, from_bits(t, with_integer(t, WEFT_OP_SHL, first, FRACTION_BITS), WEFT_F32));
    return product(t, x,
                   from_bits(t, with_integer(t, WEFT_OP_SHL, second, FRACTION_BITS), WEFT_F32));
}

static scalar_id exponential(translator *t, application of)
{
    power found = power_of_e(t, within(t, of.x, BEYOND_ANY_EXPONENT * M_LN2));
    return scaled(t, with_float(t, WEFT_OP_FADD, found.excess, 1), found.rounded);
}

static scalar_id binary_exponential(translator *t, application of)
{
    scalar_id x = within(t, of.x, BEYOND_ANY_EXPONENT);
    scalar_id rounded = with_float(t, WEFT_OP_FADD, x, POWER_ROUNDER);
    scalar_id r = difference(t, x, with_float(t, WEFT_OP_FSUB, rounded, POWER_ROUNDER));
    scalar_id tail =
        POLYNOMIAL(t, r, 0.240226477, 0.0555035882, 0.00961849652, 0.00133913034, 0.000153306231);
    tail = fused(t, tail, r, float_like(t, r, M_LN2));
    return scaled(t, fused(t, tail, r, float_like(t, r, 1)), rounded);
}

/* For x from 0 to 80. */
static scalar_id exponential_less_one(translator *t, scalar_id x)
{
    power found = power_of_e(t, x);
    scalar_id biased = with_integer(t, WEFT_OP_SUB, bits_of(t, found.rounded), EXPONENT_BIAS);
    scalar_id scale = from_bits(t, with_integer(t, WEFT_OP_SHL, biased, FRACTION_BITS), WEFT_F32);
    return fused(t, found.excess, scale, with_float(t, WEFT_OP_FSUB, scale, 1));
}

static scalar_id hyperbolic(translator *t, application of)
{
    scalar_id size = op1(t, WEFT_OP_FABS, of.x);
    if (t->opcode == GLSLstd450Tanh) {
        scalar_id e = exponential_less_one(t, at_most(t, sum(t, size, size), 20));
        return op2(t, WEFT_OP_COPYSIGN, ratio(t, e, with_float(t, WEFT_OP_FADD, e, 2)), of.x);
    }
    scalar_id e = exponential_less_one(t, size);
    scalar_id share = ratio(t, e, with_float(t, WEFT_OP_FADD, e, 1));
    scalar_id result =
        t->opcode == GLSLstd450Sinh
            ? op2(t, WEFT_OP_COPYSIGN, with_float(t, WEFT_OP_FMUL, sum(t, e, share), 0.5), of.x)
            : plus_multiple(t, float_like(t, e, 1), product(t, e, share), 0.5);
    return unless_rare(t, of, exceeds(t, of.x, 80), result);
}

/* ---- Logarithms ---- */

/* A number is 2^exponent times one plus the excess, which is within the root of 2 of one. */
typedef struct split {
    scalar_id exponent;
    scalar_id excess;
    scalar_id is_rare; /* it is not positive, normal and finite, and the others mean nothing */
} split;

static split split_of(translator *t, scalar_id x)
{
    enum { LEAST_NORMAL = 1 << FRACTION_BITS, INFINITE = 0xff << FRACTION_BITS };
    scalar_id bits = bits_of(t, x);
    scalar_id above = op2(t, WEFT_OP_SUB, bits, bits_of(t, float_like(t, x, M_SQRT1_2)));
    scalar_id exponent = with_integer(t, WEFT_OP_SHR_S, above, FRACTION_BITS);
    scalar_id rest =
        op2(t, WEFT_OP_SUB, bits, with_integer(t, WEFT_OP_SHL, exponent, FRACTION_BITS));
    split found = {.exponent = op1(t, WEFT_OP_TO_F32_S, exponent)};
    found.excess = with_float(t, WEFT_OP_FSUB, from_bits(t, rest, WEFT_F32), 1);
    found.is_rare = with_integer(t, WEFT_OP_GE_U, with_integer(t, WEFT_OP_SUB, bits, LEAST_NORMAL),
                                 INFINITE - LEAST_NORMAL);
    return found;
}

/* What the logarithm of 1 + f has over f, divided by the square of f. */
static scalar_id logarithm_tail(translator *t, scalar_id f)
{
    scalar_id tail = POLYNOMIAL(t, f, 0.333333254, -0.250016004, 0.200019985, -0.166087568,
                                0.141812667, -0.13244842, 0.129081547, -0.0762186795);
    return fused(t, tail, f, float_like(t, f, -0.499999881));
}

static scalar_id natural_logarithm_of(translator *t, split x)
{
    scalar_id square = product(t, x.excess, x.excess);
    return plus_multiple(t, fused(t, square, logarithm_tail(t, x.excess), x.excess), x.exponent,
                         M_LN2);
}

static scalar_id logarithm(translator *t, application of)
{
    split x = split_of(t, of.x);
    if (t->opcode == GLSLstd450Log)
        return unless_rare(t, of, x.is_rare, natural_logarithm_of(t, x));
    scalar_id scale = with_float(t, WEFT_OP_FMUL, x.excess, M_LOG2E);
    scalar_id small =
        fused(t, scale, logarithm_tail(t, x.excess), float_like(t, scale, rest_of(M_LOG2E)));
    scalar_id result = plus_multiple(t, product(t, x.excess, small), x.excess, M_LOG2E);
    return unless_rare(t, of, x.is_rare, sum(t, result, x.exponent));
}

/* Each is the logarithm of 1 + u, to which is added what that sum has lost. */
static scalar_id inverse_hyperbolic(translator *t, application of)
{
    scalar_id one = float_like(t, of.x, 1);
    scalar_id size = op1(t, WEFT_OP_FABS, of.x);
    scalar_id u;
    if (t->opcode == GLSLstd450Atanh) {
        u = ratio(t, sum(t, size, size), difference(t, one, size));
    } else if (t->opcode == GLSLstd450Asinh) {
        scalar_id root = op1(t, WEFT_OP_SQRT, fused(t, size, size, one));
        u = fused(t, size, ratio(t, size, sum(t, one, root)), size);
    } else {
        scalar_id less = difference(t, of.x, one);
        u = sum(t, less, op1(t, WEFT_OP_SQRT, product(t, less, sum(t, of.x, one))));
    }
    scalar_id whole = sum(t, one, u);
    split x = split_of(t, whole);
    scalar_id lost = ratio(t, difference(t, u, difference(t, whole, one)), whole);
    scalar_id result = sum(t, natural_logarithm_of(t, x), lost);
    if (t->opcode == GLSLstd450Atanh)
        result = with_float(t, WEFT_OP_FMUL, result, 0.5);
    scalar_id is_rare = op2(t, WEFT_OP_OR, x.is_rare, exceeds(t, of.x, 0x1p60));
    if (t->opcode == GLSLstd450Acosh)
        is_rare = op2(t, WEFT_OP_OR, is_rare, op2(t, WEFT_OP_FLT, of.x, one));
    return unless_rare(t, of, is_rare, op2(t, WEFT_OP_COPYSIGN, result, of.x));
}

/* ---- Powers, in doubles, because the exponential magnifies the error of the logarithm ---- */

static scalar_id wide_binary_logarithm(translator *t, split x)
{
    scalar_id f = op1(t, WEFT_OP_PROMOTE, x.excess);
    scalar_id s = ratio(t, f, with_float(t, WEFT_OP_FADD, f, 2));
    scalar_id series = POLYNOMIAL(t, product(t, s, s), 2.8853900797862377, 0.9617988527701116,
                                  0.5767136031337606, 0.4317607215482747);
    return fused(t, s, series, op1(t, WEFT_OP_PROMOTE, x.exponent));
}

static scalar_id wide_binary_exponential(translator *t, scalar_id x)
{
    const double rounder = WIDE_ROUNDER + WIDE_EXPONENT_BIAS;
    x = within(t, x, BEYOND_ANY_EXPONENT);
    scalar_id rounded = with_float(t, WEFT_OP_FADD, x, rounder);
    scalar_id r = difference(t, x, with_float(t, WEFT_OP_FSUB, rounded, rounder));
    scalar_id series =
        POLYNOMIAL(t, r, 1, 0.6931471880262288, 0.24022650760568087, 0.05550357114219124,
                   0.009618082557285924, 0.001339086336464892, 0.0001545316294214853);
    scalar_id scale = with_integer(t, WEFT_OP_SHL, bits_of(t, rounded), WIDE_FRACTION_BITS);
    return product(t, series, from_bits(t, scale, WEFT_F64));
}

static scalar_id raised(translator *t, application of)
{
    /* A reproducible result must not depend on whether an operand is known to be a constant. */
    if (of.y.id == float_like(t, of.y, 2).id && !t->source->is_reproducible)
        return product(t, of.x, of.x);
    split x = split_of(t, of.x);
    scalar_id exponent = product(t, wide_binary_logarithm(t, x), op1(t, WEFT_OP_PROMOTE, of.y));
    scalar_id result = op1(t, WEFT_OP_DEMOTE, wide_binary_exponential(t, exponent));

    /* Zero is common, since a base is often clamped. */
    scalar_id vanishes = op2(t, WEFT_OP_AND, with_integer(t, WEFT_OP_EQ, bits_of(t, of.x), 0),
                             with_float(t, WEFT_OP_FGT, of.y, 0));
    return unless_rare(t, of, op2(t, WEFT_OP_XOR, x.is_rare, vanishes),
                       choose(t, vanishes, of.x, result));
}

/* ---- Angles ---- */

static scalar_id with_sign_changed(translator *t, scalar_id x, scalar_id bits, uint32_t which)
{
    scalar_id sign = with_integer(t, WEFT_OP_SHL, with_integer(t, WEFT_OP_AND, bits, 1U << which),
                                  SIGN_BIT - which);
    return from_bits(t, op2(t, WEFT_OP_XOR, bits_of(t, x), sign), WEFT_F32);
}

/* The angle is n right angles, plus r, plus a little that r has no room for. */
static scalar_id circular(translator *t, application of)
{
    static const double right_angle[] = {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50};
    scalar_id rounded = plus_multiple(t, float_like(t, of.x, ROUNDER), of.x, M_2_PI);
    scalar_id n = with_float(t, WEFT_OP_FSUB, rounded, ROUNDER);
    scalar_id rough = plus_multiple(t, of.x, n, -right_angle[0]);
    scalar_id finer = with_float(t, WEFT_OP_FMUL, n, right_angle[1]);
    scalar_id r = difference(t, rough, finer);
    scalar_id little =
        plus_multiple(t, plus_multiple(t, finer, n, -right_angle[1]), n, -right_angle[2]);
    little = sum(t, difference(t, difference(t, rough, r), finer), little);

    scalar_id s = product(t, r, r);
    scalar_id sine = POLYNOMIAL(t, s, -0.166666538, 0.00833210908, -0.000195083703);
    sine = sum(t, r, fused(t, product(t, r, s), sine, little));
    scalar_id cosine = POLYNOMIAL(t, s, -0.5, 0.0416666418, -0.00138871488, 2.44156236e-05);
    cosine = fused(t, s, cosine, float_like(t, s, 1));

    scalar_id turns = with_integer(t, WEFT_OP_ADD, bits_of(t, rounded), t->opcode == GLSLstd450Cos);
    scalar_id is_even =
        with_integer(t, WEFT_OP_EQ, with_integer(t, WEFT_OP_SHL, turns, SIGN_BIT), 0);
    scalar_id result = choose(t, is_even, sine, cosine);
    if (t->opcode == GLSLstd450Tan)
        result = ratio(t, result, choose(t, is_even, cosine, sine));
    result = with_sign_changed(t, result, turns, t->opcode != GLSLstd450Tan);
    return unless_rare(t, of, exceeds(t, of.x, 0x1p21), result);
}

/* Finds it in the first eighth of the circle, and reflects it. */
static scalar_id angle_of(translator *t, scalar_id y, scalar_id x)
{
    scalar_id rise = op1(t, WEFT_OP_FABS, y);
    scalar_id run = op1(t, WEFT_OP_FABS, x);
    scalar_id is_steep = op2(t, WEFT_OP_FGT, rise, run);
    scalar_id slope = ratio(t, choose(t, is_steep, run, rise), choose(t, is_steep, rise, run));
    scalar_id of_equals = choose(t, with_float(t, WEFT_OP_FEQ, rise, 0), rise, float_like(t, x, 1));
    slope = choose(t, op2(t, WEFT_OP_FEQ, rise, run), of_equals, slope);

    scalar_id s = product(t, slope, slope);
    scalar_id tail = POLYNOMIAL(t, s, -0.333331525, 0.199937686, -0.142110229, 0.106658801,
                                -0.0755195245, 0.0432087928, -0.0163660496, 0.00292022387);
    scalar_id angle = fused(t, product(t, slope, s), tail, slope);
    angle = choose(t, is_steep, difference(t, float_like(t, x, M_PI_2), angle), angle);
    angle = choose(t, with_integer(t, WEFT_OP_LT_S, bits_of(t, x), 0),
                   difference(t, float_like(t, x, M_PI), angle), angle);
    return op2(t, WEFT_OP_COPYSIGN, angle, y);
}

static scalar_id inverse_circular(translator *t, application of)
{
    scalar_id one = float_like(t, of.x, 1);
    if (t->opcode == GLSLstd450Atan || t->opcode == GLSLstd450Atan2)
        return angle_of(t, of.x, of.y.id ? of.y : one);
    scalar_id other = op1(t, WEFT_OP_SQRT, fused(t, op1(t, WEFT_OP_FNEG, of.x), of.x, one));
    return t->opcode == GLSLstd450Asin ? angle_of(t, of.x, other) : angle_of(t, other, of.x);
}

/* A double has room for the exact product. */
static scalar_id times_power_of_two(translator *t, application of)
{
    scalar_id n = keep_if(
        t, (application){WEFT_OP_LT_S, .x = of.y, i32_constant(t, 2 * BEYOND_ANY_EXPONENT)});
    n = keep_if(t, (application){WEFT_OP_GT_S, .x = n, i32_constant(t, -2 * BEYOND_ANY_EXPONENT)});
    n = op1(t, WEFT_OP_EXTEND_U, with_integer(t, WEFT_OP_ADD, n, WIDE_EXPONENT_BIAS));
    scalar_id scale = from_bits(t, with_integer(t, WEFT_OP_SHL, n, WIDE_FRACTION_BITS), WEFT_F64);
    return op1(t, WEFT_OP_DEMOTE, product(t, op1(t, WEFT_OP_PROMOTE, of.x), scale));
}

scalar_id elementary(translator *t, application of)
{
    static scalar_id (*const functions[])(translator * t, application of) = {
        [GLSLstd450Sin] = circular,
        [GLSLstd450Cos] = circular,
        [GLSLstd450Tan] = circular,
        [GLSLstd450Asin] = inverse_circular,
        [GLSLstd450Acos] = inverse_circular,
        [GLSLstd450Atan] = inverse_circular,
        [GLSLstd450Atan2] = inverse_circular,
        [GLSLstd450Sinh] = hyperbolic,
        [GLSLstd450Cosh] = hyperbolic,
        [GLSLstd450Tanh] = hyperbolic,
        [GLSLstd450Asinh] = inverse_hyperbolic,
        [GLSLstd450Acosh] = inverse_hyperbolic,
        [GLSLstd450Atanh] = inverse_hyperbolic,
        [GLSLstd450Pow] = raised,
        [GLSLstd450Exp] = exponential,
        [GLSLstd450Exp2] = binary_exponential,
        [GLSLstd450Log] = logarithm,
        [GLSLstd450Log2] = logarithm,
        [GLSLstd450Ldexp] = times_power_of_two,
    };
    if (of.result != WEFT_F32)
        return call_out(t, library_callee(t, of.result), of.x, of.y);
    return functions[t->opcode](t, of);
}
