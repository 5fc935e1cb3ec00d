/* The instructions of GLSL.std.450 that work on each component by itself. The transcendental
 * functions of 32-bit floats are in elementary.c, and the C library serves for the rest. */
#include "spirv/compute/translate/translator.h"

#include <math.h>

typedef struct library_function {
    const char *names[2]; /* for floats and for doubles */
    weft_c_function *addresses[2];
} library_function;

static float float_significand(float x)
{
    return frexpf(x, &(int){0});
}

static double double_significand(double x)
{
    return frexp(x, &(int){0});
}

static int exponent_of(double x)
{
    int exponent;
    frexp(x, &exponent);
    return exponent;
}

// clang-format off
#define PAIR(single, wide) {{#single, #wide}, {(weft_c_function *)single, (weft_c_function *)wide}}
#define LIBRARY(name) PAIR(name##f, name)
// clang-format on

static const library_function library[] = {
    [GLSLstd450Sin] = LIBRARY(sin),
    [GLSLstd450Cos] = LIBRARY(cos),
    [GLSLstd450Tan] = LIBRARY(tan),
    [GLSLstd450Asin] = LIBRARY(asin),
    [GLSLstd450Acos] = LIBRARY(acos),
    [GLSLstd450Atan] = LIBRARY(atan),
    [GLSLstd450Sinh] = LIBRARY(sinh),
    [GLSLstd450Cosh] = LIBRARY(cosh),
    [GLSLstd450Tanh] = LIBRARY(tanh),
    [GLSLstd450Asinh] = LIBRARY(asinh),
    [GLSLstd450Acosh] = LIBRARY(acosh),
    [GLSLstd450Atanh] = LIBRARY(atanh),
    [GLSLstd450Atan2] = LIBRARY(atan2),
    [GLSLstd450Pow] = LIBRARY(pow),
    [GLSLstd450Exp] = LIBRARY(exp),
    [GLSLstd450Log] = LIBRARY(log),
    [GLSLstd450Exp2] = LIBRARY(exp2),
    [GLSLstd450Log2] = LIBRARY(log2),
    [GLSLstd450Ldexp] = LIBRARY(ldexp),
    [GLSLstd450Frexp] = PAIR(float_significand, double_significand),
};

static c_callee callee_for(const library_function *pair, weft_type type)
{
    return (c_callee){pair->names[is_wide(type)], pair->addresses[is_wide(type)], type};
}

c_callee library_callee(const translator *t, weft_type type)
{
    return callee_for(&library[t->opcode], type);
}

static scalar_id scale_by_power(translator *t, application of)
{
    of.y = resized(t, of.y, WEFT_I32, true);
    return elementary(t, of);
}

static scalar_id absolute(translator *t, application of)
{
    scalar_id negated = op2(t, WEFT_OP_SUB, integer_like(t, of.x, 0), of.x);
    return choose(t, with_integer(t, WEFT_OP_LT_S, of.x, 0), negated, of.x);
}

static scalar_id integer_sign(translator *t, application of)
{
    scalar_id is_positive = with_integer(t, WEFT_OP_GT_S, of.x, 0);
    scalar_id sign = op2(t, WEFT_OP_SUB, is_positive, with_integer(t, WEFT_OP_LT_S, of.x, 0));
    return resized(t, sign, of.result, true);
}

static scalar_id float_sign(translator *t, application of)
{
    scalar_id unit = op2(t, WEFT_OP_COPYSIGN, float_like(t, of.x, 1), of.x);
    return choose(t, with_float(t, WEFT_OP_FEQ, of.x, 0), float_like(t, of.x, 0), unit);
}

static scalar_id fraction(translator *t, application of)
{
    return op2(t, WEFT_OP_FSUB, of.x, op1(t, WEFT_OP_FLOOR, of.x));
}

static scalar_id radians(translator *t, application of)
{
    return with_float(t, WEFT_OP_FMUL, of.x, M_PI / 180);
}

static scalar_id degrees(translator *t, application of)
{
    return with_float(t, WEFT_OP_FMUL, of.x, 180 / M_PI);
}

static scalar_id inverse_root(translator *t, application of)
{
    return op2(t, WEFT_OP_FDIV, float_like(t, of.x, 1), op1(t, WEFT_OP_SQRT, of.x));
}

/* `op` is the comparison for less than. */
static scalar_id clamp_integer(translator *t, application of)
{
    weft_op greater = of.op == WEFT_OP_LT_S ? WEFT_OP_GT_S : WEFT_OP_GT_U;
    scalar_id raised = keep_if(t, (application){greater, .x = of.x, of.y});
    return keep_if(t, (application){of.op, .x = raised, of.z});
}

static scalar_id clamp(translator *t, application of)
{
    scalar_id raised = float_extreme(t, (application){WEFT_OP_FMAX, .x = of.x, of.y});
    return float_extreme(t, (application){WEFT_OP_FMIN, .x = raised, of.z});
}

static scalar_id clamp_number(translator *t, application of)
{
    scalar_id raised = number_extreme(t, (application){WEFT_OP_FMAX, .x = of.x, of.y});
    return number_extreme(t, (application){WEFT_OP_FMIN, .x = raised, of.z});
}

scalar_id clamp_float(translator *t, scalar_id x, double least, double most)
{
    return clamp(t, (application){.x = x, float_like(t, x, least), float_like(t, x, most)});
}

static scalar_id mix(translator *t, application of)
{
    scalar_id rest = op2(t, WEFT_OP_FSUB, float_like(t, of.z, 1), of.z);
    scalar_id first = op2(t, WEFT_OP_FMUL, of.x, rest);
    return op2(t, WEFT_OP_FADD, first, op2(t, WEFT_OP_FMUL, of.y, of.z));
}

static scalar_id step(translator *t, application of)
{
    return choose(t, op2(t, WEFT_OP_FLT, of.y, of.x), float_like(t, of.x, 0),
                  float_like(t, of.x, 1));
}

static scalar_id smooth_step(translator *t, application of)
{
    scalar_id gap = op2(t, WEFT_OP_FSUB, of.y, of.x);
    scalar_id u = clamp_float(t, op2(t, WEFT_OP_FDIV, op2(t, WEFT_OP_FSUB, of.z, of.x), gap), 0, 1);
    scalar_id slope = op2(t, WEFT_OP_FSUB, float_like(t, u, 3), with_float(t, WEFT_OP_FMUL, u, 2));
    return op2(t, WEFT_OP_FMUL, op2(t, WEFT_OP_FMUL, u, u), slope);
}

/* Rounds twice, as Vulkan allows. */
static scalar_id multiply_add(translator *t, application of)
{
    return op2(t, WEFT_OP_FADD, op2(t, WEFT_OP_FMUL, of.x, of.y), of.z);
}

static scalar_id lowest_set_bit(translator *t, application of)
{
    scalar_id index = resized(t, op1(t, WEFT_OP_CTZ, of.x), of.result, false);
    return choose(t, with_integer(t, WEFT_OP_EQ, of.x, 0), integer_like(t, index, UINT64_MAX),
                  index);
}

/* With WEFT_OP_SHR_S, the highest that differs from the sign. */
static scalar_id highest_set_bit(translator *t, application of)
{
    uint32_t top = type_of(t, of.x) == WEFT_I64 ? 63 : 31;
    if (of.op == WEFT_OP_SHR_S)
        of.x = op2(t, WEFT_OP_XOR, of.x, with_integer(t, WEFT_OP_SHR_S, of.x, top));
    scalar_id index = op2(t, WEFT_OP_SUB, integer_like(t, of.x, top), op1(t, WEFT_OP_CLZ, of.x));
    return resized(t, index, of.result, true);
}

static const formula formulas[] = {
    [GLSLstd450Round] = {1, WEFT_OP_NEAREST, NULL},
    [GLSLstd450RoundEven] = {1, WEFT_OP_NEAREST, NULL},
    [GLSLstd450Trunc] = {1, WEFT_OP_TRUNC, NULL},
    [GLSLstd450FAbs] = {1, WEFT_OP_FABS, NULL},
    [GLSLstd450SAbs] = {1, WEFT_OP_EXTEND_S, absolute},
    [GLSLstd450FSign] = {1, 0, float_sign},
    [GLSLstd450SSign] = {1, WEFT_OP_EXTEND_S, integer_sign},
    [GLSLstd450Floor] = {1, WEFT_OP_FLOOR, NULL},
    [GLSLstd450Ceil] = {1, WEFT_OP_CEIL, NULL},
    [GLSLstd450Fract] = {1, 0, fraction},
    [GLSLstd450Radians] = {1, 0, radians},
    [GLSLstd450Degrees] = {1, 0, degrees},
    [GLSLstd450Sqrt] = {1, WEFT_OP_SQRT, NULL},
    [GLSLstd450InverseSqrt] = {1, 0, inverse_root},
    [GLSLstd450FMin] = {2, WEFT_OP_FMIN, float_extreme},
    [GLSLstd450UMin] = {2, WEFT_OP_LT_U, keep_if},
    [GLSLstd450SMin] = {2, WEFT_OP_LT_S, keep_if},
    [GLSLstd450FMax] = {2, WEFT_OP_FMAX, float_extreme},
    [GLSLstd450UMax] = {2, WEFT_OP_GT_U, keep_if},
    [GLSLstd450SMax] = {2, WEFT_OP_GT_S, keep_if},
    [GLSLstd450FClamp] = {3, 0, clamp},
    [GLSLstd450UClamp] = {3, WEFT_OP_LT_U, clamp_integer},
    [GLSLstd450SClamp] = {3, WEFT_OP_LT_S, clamp_integer},
    [GLSLstd450FMix] = {3, 0, mix},
    [GLSLstd450Step] = {2, 0, step},
    [GLSLstd450SmoothStep] = {3, 0, smooth_step},
    [GLSLstd450Fma] = {3, 0, multiply_add},
    [GLSLstd450Ldexp] = {2, WEFT_OP_EXTEND_S, scale_by_power},
    [GLSLstd450FindILsb] = {1, 0, lowest_set_bit},
    [GLSLstd450FindSMsb] = {1, WEFT_OP_SHR_S, highest_set_bit},
    [GLSLstd450FindUMsb] = {1, 0, highest_set_bit},
    [GLSLstd450NMin] = {2, WEFT_OP_FMIN, number_extreme},
    [GLSLstd450NMax] = {2, WEFT_OP_FMAX, number_extreme},
    [GLSLstd450NClamp] = {3, 0, clamp_number},
};

/* Gives the fraction, and sets `*other` to the whole part or to the exponent. */
static scalar_id split_number(translator *t, bool is_modf, scalar_id x, scalar_id *other)
{
    if (is_modf) {
        *other = op1(t, WEFT_OP_TRUNC, x);
        scalar_id rest = choose(t, op2(t, WEFT_OP_FEQ, x, *other), float_like(t, x, 0),
                                op2(t, WEFT_OP_FSUB, x, *other));
        return op2(t, WEFT_OP_COPYSIGN, rest, x);
    }
    scalar_id wide = resized_float(t, x, WEFT_F64);
    *other = call_out(t, (c_callee){"exponent_of", (weft_c_function *)exponent_of, WEFT_I32}, wide,
                      NO_SCALAR);
    return call_out(t, callee_for(&library[GLSLstd450Frexp], type_of(t, x)), x, NO_SCALAR);
}

/* The second part goes through a pointer, or follows the first in a struct. */
static void translate_split(translator *t, bool is_modf, bool has_pointer)
{
    value x = operand(t, 0);
    const data_type *type = result_type(t);
    location pointer = has_pointer ? pointer_operand(t, 1) : (location){0};
    const data_type *first = has_pointer ? type : part_type(t, type, 0);
    const data_type *second = has_pointer ? pointer.type : part_type(t, type, 1);
    uint32_t count = first->scalar_count;

    scalar_id *scalars = arena_array(t->memory, scalar_id, 2 * count);
    for (uint32_t i = 0; i < count; i++) {
        scalar_id other;
        scalar_id part =
            split_number(t, is_modf, widened(t, x.scalars[i], first->kind, false), &other);
        scalars[i] = narrowed(t, part, first->kind);
        scalars[count + i] = narrowed(t, other, second->kind);
    }
    if (has_pointer)
        store_through(t, pointer, scalars + count);
    define(t, scalars);
}

bool translate_glsl(translator *t)
{
    uint32_t which = t->opcode;
    if (which < COUNT_OF(formulas) && formulas[which].operand_count)
        apply_formula(t, &formulas[which]);
    else if (which >= GLSLstd450Sin && which <= GLSLstd450Log2)
        apply_formula(t, &(formula){which == GLSLstd450Atan2 || which == GLSLstd450Pow ? 2 : 1, 0,
                                    elementary});
    else if (which == GLSLstd450Modf || which == GLSLstd450ModfStruct)
        translate_split(t, true, which == GLSLstd450Modf);
    else if (which == GLSLstd450Frexp || which == GLSLstd450FrexpStruct)
        translate_split(t, false, which == GLSLstd450Frexp);
    else
        return false;
    return true;
}
