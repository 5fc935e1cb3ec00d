/* Scalar arithmetic, on bits.
 *
 * An f32 is computed as a double and then rounded. That equals rounding once, because a double has
 * more than twice the digits (Figueroa, "When is double rounding innocuous?"). The core does not
 * link libm, so roots and rounding are spelled out. */
#include "ir/evaluate.h"

typedef __int128 int128;
typedef unsigned __int128 uint128;

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };
#define HIDDEN_BIT (UINT64_C(1) << FRACTION_BITS)
#define QUIET_BIT (HIDDEN_BIT >> 1)

static uint32_t width_of(weft_type type)
{
    return 8 * type_size(type);
}

static uint64_t sign_bit(weft_type type)
{
    return UINT64_C(1) << (width_of(type) - 1);
}

/* ---- Integers -------------------------------------------------------------------------------- */

static uint32_t division_trap(weft_op op, weft_type type, uint64_t a, uint64_t b)
{
    if (class_of(op) != CLASS_DIVISION)
        return 0;
    if (b == 0)
        return WEFT_TRAP_DIVIDE_BY_ZERO;
    bool overflows = op == WEFT_OP_DIV_S && a == sign_bit(type) && b == type_mask(type);
    return overflows ? WEFT_TRAP_OVERFLOW : 0;
}

static uint64_t rotate_left(uint64_t bits, uint64_t count, uint32_t width)
{
    return bits << count % width | bits >> -count % width;
}

/* The result may have bits beyond the width. */
static uint64_t integer_arithmetic(weft_op op, uint32_t width, uint64_t a, uint64_t b)
{
    int64_t x = sign_extend(a, width);
    int64_t y = sign_extend(b, width);
    switch (op) {
    case WEFT_OP_ADD:
        return a + b;
    case WEFT_OP_SUB:
        return a - b;
    case WEFT_OP_MUL:
        return a * b;
    case WEFT_OP_MUL_HIGH_S:
        return (uint64_t)((int128)x * y >> width);
    case WEFT_OP_MUL_HIGH_U:
        return (uint64_t)((uint128)a * b >> width);
    case WEFT_OP_DIV_S:
        return (uint64_t)(x / y);
    case WEFT_OP_DIV_U:
        return a / b;
    case WEFT_OP_REM_S:
        return y == -1 ? 0 : (uint64_t)(x % y);
    case WEFT_OP_REM_U:
        return a % b;
    case WEFT_OP_AND:
        return a & b;
    case WEFT_OP_OR:
        return a | b;
    case WEFT_OP_XOR:
        return a ^ b;
    case WEFT_OP_SHL:
        return a << b % width;
    case WEFT_OP_SHR_S:
        return (uint64_t)(x >> b % width);
    case WEFT_OP_SHR_U:
        return a >> b % width;
    case WEFT_OP_ROTL:
        return rotate_left(a, b, width);
    case WEFT_OP_ROTR:
        return rotate_left(a, -b, width);
    case WEFT_OP_CLZ:
        return a ? (uint32_t)__builtin_clzll(a << (64 - width)) : width;
    case WEFT_OP_CTZ:
        return a ? lowest_bit(a) : width;
    case WEFT_OP_POPCNT:
        return (uint32_t)__builtin_popcountll(a);
    case WEFT_OP_BYTE_SWAP:
        return __builtin_bswap64(a) >> (64 - width);
    case WEFT_OP_EXTEND8_S:
        return (uint64_t)sign_extend(a, 8);
    case WEFT_OP_EXTEND16_S:
        return (uint64_t)sign_extend(a, 16);
    default:
        UNREACHABLE();
    }
}

static bool overflows(int128 exact, uint32_t width)
{
    return exact != sign_extend((uint64_t)exact, width);
}

static bool integer_test(weft_op op, uint32_t width, uint64_t a, uint64_t b)
{
    int128 x = sign_extend(a, width);
    int128 y = sign_extend(b, width);
    switch (op) {
    case WEFT_OP_EQ:
        return a == b;
    case WEFT_OP_NE:
        return a != b;
    case WEFT_OP_LT_S:
        return x < y;
    case WEFT_OP_GE_S:
        return x >= y;
    case WEFT_OP_GT_S:
        return x > y;
    case WEFT_OP_LE_S:
        return x <= y;
    case WEFT_OP_LT_U:
        return a < b;
    case WEFT_OP_GE_U:
        return a >= b;
    case WEFT_OP_GT_U:
        return a > b;
    case WEFT_OP_LE_U:
        return a <= b;
    case WEFT_OP_ADD_OVERFLOWS:
        return overflows(x + y, width);
    case WEFT_OP_SUB_OVERFLOWS:
        return overflows(x - y, width);
    case WEFT_OP_MUL_OVERFLOWS:
        return overflows(x * y, width);
    case WEFT_OP_ADD_OVERFLOWS_U:
        return ((uint128)a + b) >> width;
    case WEFT_OP_SUB_OVERFLOWS_U:
        return a < b;
    case WEFT_OP_MUL_OVERFLOWS_U:
        return ((uint128)a * b) >> width;
    default:
        UNREACHABLE();
    }
}

/* ---- Floats ---------------------------------------------------------------------------------- */

static uint64_t double_bits(double number)
{
    return (uint64_t)(weft_datum){.f64 = number}.i64;
}

static uint64_t float_bits(float number)
{
    return (uint32_t)(weft_datum){.f32 = number}.i32;
}

static double number_from_bits(weft_type type, uint64_t bits)
{
    weft_datum datum = {.i64 = (int64_t)bits};
    return type == WEFT_F32 ? datum.f32 : datum.f64;
}

/* The result of arithmetic, so a NaN comes out quiet. */
static uint64_t rounded_bits(weft_type type, double number)
{
    if (__builtin_isnan(number))
        number = number_from_bits(WEFT_F64, double_bits(number) | QUIET_BIT);
    return type == WEFT_F32 ? float_bits((float)number) : double_bits(number);
}

/* Rounds to nearest, finding one bit at a time. */
static uint64_t integer_root(uint128 square)
{
    uint64_t root = 0;
    for (uint64_t bit = HIDDEN_BIT; bit; bit >>= 1) {
        if ((uint128)(root | bit) * (root | bit) <= square)
            root |= bit;
    }
    return root + (square - (uint128)root * root > root);
}

static double square_root(double x)
{
    if (x < 0)
        return (x - x) * __builtin_inf(); /* the CPU's own NaN, whose sign a program can print */
    if (x == 0 || !__builtin_isfinite(x))
        return x;

    bool is_subnormal = x < 0x1p-1022;
    uint64_t bits = double_bits(is_subnormal ? x * 0x1p108 : x);
    uint64_t twice_exponent = (bits >> FRACTION_BITS) + EXPONENT_BIAS;
    uint128 significand = bits % HIDDEN_BIT | HIDDEN_BIT;
    uint64_t root = integer_root(significand << (FRACTION_BITS + twice_exponent % 2));
    double result = number_from_bits(WEFT_F64, twice_exponent / 2 * HIDDEN_BIT + root - HIDDEN_BIT);
    return is_subnormal ? result * 0x1p-54 : result;
}

static double round_to_integer(weft_op op, double x)
{
    if (!(x > -0x1p52 && x < 0x1p52))
        return x;

    int64_t whole = (int64_t)x;
    double rest = x - (double)whole;
    if (op == WEFT_OP_CEIL)
        whole += rest > 0;
    else if (op == WEFT_OP_FLOOR)
        whole -= rest < 0;
    else if (op == WEFT_OP_NEAREST && whole % 2)
        whole += (rest >= 0.5) - (rest <= -0.5);
    else if (op == WEFT_OP_NEAREST)
        whole += (rest > 0.5) - (rest < -0.5);
    return whole == 0 && __builtin_signbit(x) ? -0.0 : (double)whole;
}

/* A NaN wins, and -0 is less than 0. */
static double extreme(bool wants_least, double x, double y)
{
    if (__builtin_isunordered(x, y))
        return x + y;
    bool x_is_least = x < y || (x == y && __builtin_signbit(x));
    return x_is_least == wants_least ? x : y;
}

static uint64_t float_operation(weft_op op, weft_type type, uint64_t a, uint64_t b)
{
    double x = number_from_bits(type, a);
    double y = number_from_bits(type, b);
    switch (op) {
    case WEFT_OP_FEQ:
        return x == y;
    case WEFT_OP_FNE:
        return x != y;
    case WEFT_OP_FLT:
        return x < y;
    case WEFT_OP_FGE:
        return x >= y;
    case WEFT_OP_FGT:
        return x > y;
    case WEFT_OP_FLE:
        return x <= y;
    case WEFT_OP_FADD:
        return rounded_bits(type, x + y);
    case WEFT_OP_FSUB:
        return rounded_bits(type, x - y);
    case WEFT_OP_FMUL:
        return rounded_bits(type, x * y);
    case WEFT_OP_FDIV:
        return rounded_bits(type, x / y);
    case WEFT_OP_FMIN:
    case WEFT_OP_FMAX:
        return rounded_bits(type, extreme(op == WEFT_OP_FMIN, x, y));
    case WEFT_OP_COPYSIGN:
        return (a & ~sign_bit(type)) | (b & sign_bit(type));
    case WEFT_OP_FABS:
        return a & ~sign_bit(type);
    case WEFT_OP_FNEG:
        return a ^ sign_bit(type);
    case WEFT_OP_SQRT:
        return rounded_bits(type, square_root(x));
    default:
        return rounded_bits(type, round_to_integer(op, x));
    }
}

/* Every CPU that weft runs on has the instruction, though x86-64's compilers do not assume so. */
#ifdef __x86_64__
__attribute__((target("fma")))
#endif
uint64_t
evaluate_fma(weft_type type, uint64_t a, uint64_t b, uint64_t c)
{
    weft_datum x = {.i64 = (int64_t)a};
    weft_datum y = {.i64 = (int64_t)b};
    weft_datum z = {.i64 = (int64_t)c};
    return type == WEFT_F32 ? float_bits(__builtin_fmaf(x.f32, y.f32, z.f32))
                            : double_bits(__builtin_fma(x.f64, y.f64, z.f64));
}

/* ---- Conversions ----------------------------------------------------------------------------- */

static uint64_t saturate_signed(weft_type result, double x)
{
    uint64_t limit = sign_bit(result);
    if (__builtin_isnan(x))
        return 0;
    if (x >= (double)limit)
        return limit - 1;
    return x <= -(double)limit ? limit : (uint64_t)(int64_t)x & type_mask(result);
}

static uint64_t saturate_unsigned(weft_type result, double x)
{
    if (x >= 2 * (double)sign_bit(result))
        return type_mask(result);
    return x > 0 ? (uint64_t)x : 0;
}

/* A half has a sign, five bits of exponent and ten of fraction. */
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_LEAST_NORMAL = 0x400 };
enum { SINGLE_INFINITY = 0x7f800000, EXTRA_DIGITS = 13, EXTRA_BIAS = (127 - 15) << 23 };

static uint32_t from_half(uint32_t half)
{
    uint32_t sign = (half & HALF_SIGN) << 16;
    uint32_t magnitude = half % HALF_SIGN;
    if (magnitude < HALF_LEAST_NORMAL)
        return sign | (uint32_t)float_bits((float)magnitude * 0x1p-24F);
    if (magnitude < HALF_INFINITY)
        return sign | ((magnitude << EXTRA_DIGITS) + EXTRA_BIAS);
    magnitude |= magnitude > HALF_INFINITY ? HALF_QUIET : 0;
    return sign | SINGLE_INFINITY | magnitude << EXTRA_DIGITS;
}

static uint32_t to_half(uint32_t single)
{
    uint32_t sign = single >> 16 & HALF_SIGN;
    uint32_t magnitude = single & INT32_MAX;
    double number = number_from_bits(WEFT_F32, magnitude);
    if (magnitude > SINGLE_INFINITY)
        return sign | HALF_QUIET | (magnitude >> EXTRA_DIGITS) % HALF_SIGN;
    if (number < 0x1p-14)
        return sign | (uint32_t)round_to_integer(WEFT_OP_NEAREST, number * 0x1p24);
    uint32_t nudge = (1 << (EXTRA_DIGITS - 1)) - 1 + (magnitude >> EXTRA_DIGITS & 1);
    return sign | MIN((magnitude - EXTRA_BIAS + nudge) >> EXTRA_DIGITS, (uint32_t)HALF_INFINITY);
}

static uint64_t conversion(weft_op op, weft_type type, uint64_t a)
{
    weft_type result = (weft_type)operation_result(op, type);
    int64_t integer = sign_extend(a, width_of(type));
    switch (op) {
    case WEFT_OP_EXTEND_S:
        return (uint64_t)integer;
    case WEFT_OP_DEMOTE:
    case WEFT_OP_PROMOTE:
        return rounded_bits(result, number_from_bits(type, a));
    case WEFT_OP_TO_I32_S:
    case WEFT_OP_TO_I64_S:
        return saturate_signed(result, number_from_bits(type, a));
    case WEFT_OP_CHOP:
        return __builtin_fabs(number_from_bits(type, a)) < (double)sign_bit(result)
                   ? saturate_signed(result, number_from_bits(type, a))
                   : sign_bit(result);
    case WEFT_OP_TO_I32_U:
    case WEFT_OP_TO_I64_U:
        return saturate_unsigned(result, number_from_bits(type, a));
    case WEFT_OP_FROM_HALF:
        return from_half((uint32_t)a);
    case WEFT_OP_TO_HALF:
        return to_half((uint32_t)a);
    case WEFT_OP_TO_F32_S:
        return float_bits((float)integer);
    case WEFT_OP_TO_F32_U:
        return float_bits((float)a);
    case WEFT_OP_TO_F64_S:
        return double_bits((double)integer);
    case WEFT_OP_TO_F64_U:
        return double_bits((double)a);
    default:
        return a & type_mask(result);
    }
}

uint64_t evaluate_scalar(weft_op op, weft_type type, uint64_t a, uint64_t b)
{
    switch (class_of(op)) {
    case CLASS_INTEGER_COMPARISON:
    case CLASS_OVERFLOW:
    case CLASS_CARRY:
        return integer_test(op, width_of(type), a, b);
    case CLASS_FLOAT_COMPARISON:
    case CLASS_FLOAT:
        return float_operation(op, type, a, b);
    case CLASS_CONVERSION:
        return conversion(op, type, a);
    default:
        return integer_arithmetic(op, width_of(type), a, b) & type_mask(type);
    }
}

uint32_t evaluate(weft_op op, weft_type type, uint32_t lane, const weft_datum operands[3],
                  weft_datum *result)
{
    assert(op_is(op, IS_ARITHMETIC));
    if (is_vector_operation(op)) {
        *result = evaluate_vector(op, lane, operands);
        return 0;
    }
    if (op == WEFT_OP_SELECT) {
        *result = operands[operands[2].i32 ? 0 : 1];
        return 0;
    }

    uint64_t a = (uint64_t)operands[0].i64;
    uint64_t b = operations[op].operand_count > 1 ? (uint64_t)operands[1].i64 : 0;
    uint32_t trap = division_trap(op, type, a, b);
    *result = (weft_datum){0};
    if (op == WEFT_OP_FMA)
        result->i64 = (int64_t)evaluate_fma(type, a, b, (uint64_t)operands[2].i64);
    else if (!trap)
        result->i64 = (int64_t)evaluate_scalar(op, type, a, b);
    return trap;
}
