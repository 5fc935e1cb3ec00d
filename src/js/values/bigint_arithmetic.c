/* The operators on integers. libtommath does the work, but for what fits in 128 bits, and for
 * the commonest operators on short integers (bigint_short.c).
 *
 * A call of the library cannot be interrupted. So a large product or quotient is split, with a poll
 * at each step, until each call takes milliseconds. The parts live in the heap, which counts them
 * against the limit and frees them after an interrupt. */
#include "js/values/bigint_short.h"
#include "js/values/vm.h"

#include <tommath.h>

_Static_assert(MP_DIGIT_BIT == JS_BIGINT_DIGIT_BITS && sizeof(mp_digit) == sizeof(uint64_t),
               "the library reads our digits in place");

enum { MAX_WHOLE_FACTOR = 4096, MAX_WHOLE_QUOTIENT = 24, SMALL_DIGITS = 2, SMALL_BITS = 126 };

static uint32_t length_of(const js_bigint *integer)
{
    return integer->cell.length;
}

/* ---- The library ---- */

/* To be read only. */
static mp_int view(const js_bigint *integer)
{
    return (mp_int){.used = (int)length_of(integer),
                    .alloc = (int)length_of(integer),
                    .sign = js_bigint_is_negative(integer) ? MP_NEG : MP_ZPOS,
                    .dp = (mp_digit *)integer->digits};
}

/* Room for a result, which is made first: nothing may unwind while the library holds memory. */
static js_bigint *reserve(js_vm *vm, uint64_t digit_count)
{
    js_poll(vm);
    js_bigint *result = js_bigint_new(vm, digit_count);
    if (digit_count > MAX_WHOLE_FACTOR)
        js_heap_require(vm, digit_count * sizeof(mp_digit));
    return result;
}

static void copy_and_clear(js_bigint *result, mp_int *made, mp_err error)
{
    if (error == MP_OKAY) {
        assert((uint32_t)made->used <= length_of(result));
        memcpy(result->digits, made->dp, (size_t)made->used * sizeof(mp_digit));
        result->cell.flags = made->sign == MP_NEG ? JS_BIGINT_NEGATIVE : 0;
    }
    mp_clear(made);
}

static js_bigint *finish(js_vm *vm, js_bigint *result, mp_err error)
{
    if (error != MP_OKAY)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    return js_bigint_finish(vm, result, js_bigint_is_negative(result));
}

typedef mp_err binary_function(const mp_int *a, const mp_int *b, mp_int *result);

static js_bigint *apply(js_vm *vm, binary_function *function, const js_bigint *a,
                        const js_bigint *b)
{
    js_bigint *result = reserve(vm, function == mp_mul ? (uint64_t)length_of(a) + length_of(b)
                                                       : MAX(length_of(a), length_of(b)) + 1);
    mp_int first = view(a);
    mp_int second = view(b);
    mp_int made = {0};
    mp_err error = mp_init(&made);
    if (error == MP_OKAY)
        error = function(&first, &second, &made);
    copy_and_clear(result, &made, error);
    return finish(vm, result, error);
}

/* To the left by a positive count. To the right, it rounds down. */
static js_bigint *shift(js_vm *vm, js_bigint *integer, int64_t count)
{
    if (count == 0 || js_bigint_is_zero(integer))
        return integer;
    count = MAX(count, -(int64_t)js_bigint_bit_count(integer));
    js_bigint *result =
        reserve(vm, (uint64_t)(length_of(integer) + count / JS_BIGINT_DIGIT_BITS + 1));
    mp_int given = view(integer);
    mp_int made = {0};
    mp_err error = mp_init(&made);
    if (error == MP_OKAY)
        error = count > 0 ? mp_mul_2d(&given, (int)count, &made)
                          : mp_signed_rsh(&given, (int)-count, &made);
    copy_and_clear(result, &made, error);
    return finish(vm, result, error);
}

static js_division divide_whole(js_vm *vm, const js_bigint *dividend, const js_bigint *divisor)
{
    js_division division = {reserve(vm, length_of(dividend) - length_of(divisor) + 1),
                            reserve(vm, length_of(divisor))};
    mp_int a = view(dividend);
    mp_int b = view(divisor);
    mp_int quotient = {0};
    mp_int remainder = {0};
    mp_err error = mp_init_multi(&quotient, &remainder, NULL);
    if (error == MP_OKAY && b.used == 1)
        error = mp_div_d(&a, b.dp[0], &quotient, (mp_digit *)division.remainder->digits);
    else if (error == MP_OKAY)
        error = mp_div(&a, &b, &quotient, &remainder);
    copy_and_clear(division.quotient, &quotient, error);
    copy_and_clear(division.remainder, &remainder, error);
    return (js_division){finish(vm, division.quotient, error),
                         finish(vm, division.remainder, error)};
}

/* ---- Splitting ---- */

/* The digits from `start` up to `end`, as far as there are any, with the sign. */
static js_bigint *slice(js_vm *vm, const js_bigint *integer, uint32_t start, uint32_t end)
{
    end = MIN(end, length_of(integer));
    start = MIN(start, end);
    js_bigint *part = js_bigint_new(vm, end - start);
    memcpy(part->digits, integer->digits + start, (end - start) * sizeof(uint64_t));
    return js_bigint_finish(vm, part, js_bigint_is_negative(integer));
}

static js_bigint *join(js_vm *vm, js_bigint *high, uint32_t digit_count, const js_bigint *low)
{
    return apply(vm, mp_add, shift(vm, high, (int64_t)digit_count * JS_BIGINT_DIGIT_BITS), low);
}

/* Karatsuba's method, or where one factor is short the plain one. */
static js_bigint *multiply(js_vm *vm, const js_bigint *a, const js_bigint *b)
{
    enum { MAX_WHOLE_PRODUCTS = 1 << 22 };
    if (length_of(a) < length_of(b))
        SWAP(a, b);
    if (length_of(a) <= MAX_WHOLE_FACTOR || length_of(b) <= SMALL_DIGITS ||
        (uint64_t)length_of(a) * length_of(b) <= MAX_WHOLE_PRODUCTS)
        return apply(vm, mp_mul, a, b);
    js_bigint_check_size(vm, js_bigint_bit_count(a) + js_bigint_bit_count(b) - 1);
    uint32_t half = length_of(a) / 2;
    js_bigint *a_high = slice(vm, a, half, UINT32_MAX);
    js_bigint *a_low = slice(vm, a, 0, half);
    if (length_of(b) <= half)
        return join(vm, multiply(vm, a_high, b), half, multiply(vm, a_low, b));
    js_bigint *b_high = slice(vm, b, half, UINT32_MAX);
    js_bigint *b_low = slice(vm, b, 0, half);
    js_bigint *high = multiply(vm, a_high, b_high);
    js_bigint *low = multiply(vm, a_low, b_low);
    js_bigint *all =
        multiply(vm, apply(vm, mp_add, a_high, a_low), apply(vm, mp_add, b_high, b_low));
    js_bigint *middle = apply(vm, mp_sub, all, apply(vm, mp_add, high, low));
    return join(vm, join(vm, high, half, middle), half, low);
}

/* A long quotient is found in halves. A short one depends almost only on the divisor's high digits,
 * which give it or one more. */
js_division js_bigint_divide(js_vm *vm, js_bigint *dividend, js_bigint *divisor)
{
    if (js_bigint_compare(dividend, divisor) < 0)
        return (js_division){js_bigint_new(vm, 0), dividend};
    uint32_t length = length_of(dividend) - length_of(divisor);
    if (length_of(divisor) > MAX(length + 2, 2 * MAX_WHOLE_QUOTIENT)) {
        uint32_t dropped = length_of(divisor) - length - 2;
        js_bigint *guess = js_bigint_divide(vm, slice(vm, dividend, dropped, UINT32_MAX),
                                            slice(vm, divisor, dropped, UINT32_MAX))
                               .quotient;
        js_bigint *rest = apply(vm, mp_sub, dividend, multiply(vm, guess, divisor));
        if (!js_bigint_is_negative(rest))
            return (js_division){guess, rest};
        return (js_division){apply(vm, mp_sub, guess, js_bigint_from_integer(vm, 1)),
                             apply(vm, mp_add, rest, divisor)};
    }
    if (length <= MAX_WHOLE_QUOTIENT || length_of(divisor) == 1)
        return divide_whole(vm, dividend, divisor);
    uint32_t half = length / 2;
    js_division high = js_bigint_divide(vm, slice(vm, dividend, half, UINT32_MAX), divisor);
    js_division low =
        js_bigint_divide(vm, join(vm, high.remainder, half, slice(vm, dividend, 0, half)), divisor);
    return (js_division){join(vm, high.quotient, half, low.quotient), low.remainder};
}

/* ---- Operators ---- */

js_bigint *js_bigint_negate(js_vm *vm, const js_bigint *integer)
{
    return js_bigint_finish(vm, slice(vm, integer, 0, UINT32_MAX), !js_bigint_is_negative(integer));
}

js_bigint *js_bigint_not(js_vm *vm, js_bigint *integer)
{
    return js_bigint_binary(vm, JS_BIGINT_SUBTRACT, js_bigint_from_integer(vm, -1), integer);
}

static js_bigint *negate_if(js_vm *vm, js_bigint *integer, bool negates)
{
    return negates ? js_bigint_negate(vm, integer) : integer;
}

static js_bigint *divide(js_vm *vm, js_bigint *a, js_bigint *b, bool wants_remainder)
{
    bool a_is_negative = js_bigint_is_negative(a);
    bool b_is_negative = js_bigint_is_negative(b);
    js_division division =
        js_bigint_divide(vm, negate_if(vm, a, a_is_negative), negate_if(vm, b, b_is_negative));
    return wants_remainder ? negate_if(vm, division.remainder, a_is_negative)
                           : negate_if(vm, division.quotient, a_is_negative != b_is_negative);
}

/* Any count beyond the limit on size has the effect of any other. */
static int64_t to_count(const js_bigint *integer)
{
    int64_t size =
        js_bigint_bit_count(integer) > 31 ? INT32_MAX : (int64_t)js_bigint_bits_at(integer, 0);
    return js_bigint_is_negative(integer) ? -size : size;
}

static js_bigint *power(js_vm *vm, js_bigint *base, const js_bigint *exponent)
{
    if (js_bigint_is_negative(exponent))
        js_throw_past_limit(vm, "the exponent of a BigInt cannot be negative");
    if (js_bigint_is_zero(exponent))
        return js_bigint_from_integer(vm, 1);
    if (js_bigint_bit_count(base) <= 1)
        return negate_if(vm, base, js_bigint_is_negative(base) && exponent->digits[0] % 2 == 0);
    uint64_t count = (uint64_t)to_count(exponent);
    js_bigint_check_size(vm, (js_bigint_bit_count(base) - 1) * count + 1);

    uint64_t zeros = 0;
    while (js_bigint_bits_at(base, zeros) == 0)
        zeros += 64;
    zeros += lowest_bit(js_bigint_bits_at(base, zeros));
    js_bigint *odd = shift(vm, base, -(int64_t)zeros);
    js_bigint *result = odd;
    for (int bit = 62 - __builtin_clzll(count); bit >= 0; bit--) {
        result = js_bigint_binary(vm, JS_BIGINT_MULTIPLY, result, result);
        if (count >> bit & 1)
            result = js_bigint_binary(vm, JS_BIGINT_MULTIPLY, result, odd);
    }
    return shift(vm, result, (int64_t)(zeros * count));
}

static __int128 small_value(const js_bigint *integer)
{
    __int128 magnitude = length_of(integer) > 0 ? integer->digits[0] : 0;
    if (length_of(integer) > 1)
        magnitude |= (__int128)integer->digits[1] << JS_BIGINT_DIGIT_BITS;
    return js_bigint_is_negative(integer) ? -magnitude : magnitude;
}

/* False if the result may not fit. */
static bool calculate_small(js_bigint_operator operation, const js_bigint *left,
                            const js_bigint *right, __int128 *result)
{
    __int128 a = small_value(left);
    __int128 b = small_value(right);
    switch (operation) {
    case JS_BIGINT_ADD:
    case JS_BIGINT_SUBTRACT:
        *result = operation == JS_BIGINT_ADD ? a + b : a - b;
        return true;
    case JS_BIGINT_MULTIPLY:
        if (js_bigint_bit_count(left) + js_bigint_bit_count(right) > SMALL_BITS)
            return false;
        *result = a * b;
        return true;
    case JS_BIGINT_DIVIDE:
    case JS_BIGINT_REMAINDER:
        *result = operation == JS_BIGINT_DIVIDE ? a / b : a % b;
        return true;
    case JS_BIGINT_AND:
    case JS_BIGINT_OR:
    case JS_BIGINT_XOR:
        *result = operation == JS_BIGINT_AND ? a & b : operation == JS_BIGINT_OR ? a | b : a ^ b;
        return true;
    case JS_BIGINT_SHIFT_LEFT:
    case JS_BIGINT_SHIFT_RIGHT:
        b = operation == JS_BIGINT_SHIFT_LEFT ? b : -b;
        if (js_bigint_bit_count(left) + b > SMALL_BITS)
            return false;
        *result = b >= 0 ? a * ((__int128)1 << b) : a >> MIN(-b, SMALL_BITS);
        return true;
    default:
        return false;
    }
}

js_bigint *js_bigint_binary(js_vm *vm, js_bigint_operator operation, js_bigint *a, js_bigint *b)
{
    static binary_function *const linear[] = {[JS_BIGINT_ADD] = mp_add,
                                              [JS_BIGINT_SUBTRACT] = mp_sub,
                                              [JS_BIGINT_AND] = mp_and,
                                              [JS_BIGINT_OR] = mp_or,
                                              [JS_BIGINT_XOR] = mp_xor};
    bool divides = operation == JS_BIGINT_DIVIDE || operation == JS_BIGINT_REMAINDER;
    if (divides && js_bigint_is_zero(b))
        js_throw_past_limit(vm, "a BigInt cannot be divided by zero");
    __int128 small;
    if (MAX(length_of(a), length_of(b)) <= SMALL_DIGITS && calculate_small(operation, a, b, &small))
        return js_bigint_from_integer(vm, small);
    js_bigint *result = MAX(length_of(a), length_of(b)) <= JS_SHORT_DIGITS
                            ? js_bigint_short_binary(vm, operation, a, b)
                            : NULL;
    if (result)
        return result;
    if (divides)
        return divide(vm, a, b, operation == JS_BIGINT_REMAINDER);
    switch (operation) {
    case JS_BIGINT_MULTIPLY:
        return multiply(vm, a, b);
    case JS_BIGINT_POWER:
        return power(vm, a, b);
    case JS_BIGINT_SHIFT_LEFT:
        return shift(vm, a, to_count(b));
    case JS_BIGINT_SHIFT_RIGHT:
        return shift(vm, a, -to_count(b));
    default:
        return apply(vm, linear[operation], a, b);
    }
}

js_bigint *js_bigint_truncate(js_vm *vm, js_bigint *integer, uint64_t bits, bool is_signed)
{
    if (bits > js_bigint_bit_count(integer) && (is_signed || !js_bigint_is_negative(integer)))
        return integer;
    if (bits <= 64) {
        __int128 modulus = (__int128)1 << bits;
        __int128 low = js_bigint_wrap(integer) & (modulus - 1);
        return js_bigint_from_integer(vm, is_signed && 2 * low >= modulus ? low - modulus : low);
    }
    js_bigint_check_size(vm, bits);
    js_bigint *high = shift(vm, integer, is_signed - (int64_t)bits);
    if (is_signed) /* to the nearest multiple */
        high = shift(vm, apply(vm, mp_add, high, js_bigint_from_integer(vm, 1)), -1);
    return apply(vm, mp_sub, integer, shift(vm, high, (int64_t)bits));
}
