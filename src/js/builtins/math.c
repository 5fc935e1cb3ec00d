/* Math. */
#include "js/builtins/math.h"

#include "js/builtins/builtins.h"
#include "js/interpreter/operation.h"

#include <math.h>
#include <time.h>

/* Halves go up, and a result of zero keeps the sign. */
double js_math_round(double number)
{
    double above = ceil(number);
    return above - 0.5 > number ? above - 1 : above;
}

static double sign(double number)
{
    return number > 0 ? 1 : number < 0 ? -1 : number;
}

/* The C library's may be off by one in the last place. A step of Newton's method, with the error of
 * the cube computed exactly, mends that. */
static double cube_root(double number)
{
    if (number == 0 || !isfinite(number))
        return number;
    int scale = ilogb(number) / 3;
    double scaled = scalbn(number, -3 * scale);
    double root = cbrt(scaled);
    double square = root * root;
    double excess = fma(square, root, -scaled) + fma(root, root, -square) * root;
    return scalbn(root - excess / (3 * square), scale);
}

static double round_to_float(double number)
{
    return (float)number;
}

static const struct {
    const char *name;
    double (*function)(double);
} unary_functions[] = {
    {"abs", fabs},
    {"acos", acos},
    {"acosh", acosh},
    {"asin", asin},
    {"asinh", asinh},
    {"atan", atan},
    {"atanh", atanh},
    {"cbrt", cube_root},
    {"ceil", ceil},
    {"cos", cos},
    {"cosh", cosh},
    {"exp", exp},
    {"expm1", expm1},
    {"f16round", js_round_to_half},
    {"floor", floor},
    {"fround", round_to_float},
    {"log", log},
    {"log10", log10},
    {"log1p", log1p},
    {"log2", log2},
    {"round", js_math_round},
    {"sign", sign},
    {"sin", sin},
    {"sinh", sinh},
    {"sqrt", sqrt},
    {"tan", tan},
    {"tanh", tanh},
    {"trunc", trunc},
};

static js_value math_unary(js_vm *vm, const js_arguments *arguments)
{
    return js_number(
        unary_functions[arguments->variant].function(js_number_argument(vm, arguments, 0)));
}

static js_value math_atan2(js_vm *vm, const js_arguments *arguments)
{
    double y = js_number_argument(vm, arguments, 0);
    return js_number(atan2(y, js_number_argument(vm, arguments, 1)));
}

static js_value math_pow(js_vm *vm, const js_arguments *arguments)
{
    double base = js_number_argument(vm, arguments, 0);
    return js_number(js_power(base, js_number_argument(vm, arguments, 1)));
}

static js_value math_clz32(js_vm *vm, const js_arguments *arguments)
{
    uint32_t bits = js_to_uint32(vm, js_argument(arguments, 0));
    return js_int32(bits ? __builtin_clz(bits) : 32);
}

static js_value math_imul(js_vm *vm, const js_arguments *arguments)
{
    uint32_t first = js_to_uint32(vm, js_argument(arguments, 0));
    return js_int32((int32_t)(first * js_to_uint32(vm, js_argument(arguments, 1))));
}

/* The sum of the squares is kept in two parts, so that a whole result is exact. */
static js_value math_hypot(js_vm *vm, const js_arguments *arguments)
{
    enum { FEW = 4 };
    double few[FEW];
    double *sides =
        arguments->count <= FEW ? few : js_allocate_bytes(vm, arguments->count * sizeof *sides);
    double longest = 0;
    bool has_nan = false;
    for (uint32_t i = 0; i < arguments->count; i++) {
        sides[i] = fabs(js_number_argument(vm, arguments, i));
        longest = sides[i] > longest ? sides[i] : longest;
        has_nan |= isnan(sides[i]);
    }
    if (isinf(longest) || has_nan || longest == 0)
        return js_number(has_nan && !isinf(longest) ? NAN : longest);
    if (arguments->count == 2)
        return js_number(hypot(sides[0], sides[1]));
    int scale = ilogb(longest);
    double sum = 0;
    double lost = 0;
    for (uint32_t i = 0; i < arguments->count; i++) {
        double side = scalbn(sides[i], -scale);
        double square = side * side;
        double total = sum + square;
        lost +=
            fma(side, side, -square) + (sum > square ? sum - total + square : square - total + sum);
        sum = total;
    }
    return js_number(scalbn(sqrt(sum + lost), scale));
}

/* `max`, and with the variant -1, `min`. */
static js_value math_extreme(js_vm *vm, const js_arguments *arguments)
{
    double best = -INFINITY;
    for (uint32_t i = 0; i < arguments->count; i++) {
        double next = arguments->variant * js_number_argument(vm, arguments, i);
        if (next > best || isnan(next) || (next == best && !signbit(next)))
            best = next;
    }
    return js_number(arguments->variant * best);
}

static js_value math_random(js_vm *vm, const js_arguments *arguments)
{
    (void)arguments;
    return js_double((double)(random_next(&js_library(vm)->random) >> 11) * 0x1p-53);
}

static const js_constant constants[] = {
    {"E", M_E},         {"LN10", M_LN10}, {"LN2", M_LN2},         {"LOG10E", M_LOG10E},
    {"LOG2E", M_LOG2E}, {"PI", M_PI},     {"SQRT1_2", M_SQRT1_2}, {"SQRT2", M_SQRT2},
};

static const js_native_entry functions[] = {
    METHOD("atan2", math_atan2, 2),     METHOD("clz32", math_clz32, 1),
    METHOD("hypot", math_hypot, 2),     METHOD("imul", math_imul, 2),
    VARIANT("max", math_extreme, 2, 1), VARIANT("min", math_extreme, 2, -1),
    METHOD("pow", math_pow, 2),         METHOD("random", math_random, 0),
};

void js_install_math(js_vm *vm)
{
    js_object *math = js_object_new(vm);
    js_define_global(vm, "Math", math);
    DEFINE_NATIVES(vm, math, functions);
    js_native_entry unary[COUNT_OF(unary_functions)];
    for (uint32_t i = 0; i < COUNT_OF(unary); i++)
        unary[i] = (js_native_entry)VARIANT(unary_functions[i].name, math_unary, 1, (int32_t)i);
    DEFINE_NATIVES(vm, math, unary);
    js_define_constants(vm, math, constants, COUNT_OF(constants));
    js_define_tag(vm, math, "Math");

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    js_library(vm)->random.state =
        ((uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec) ^ (uintptr_t)vm;
}
