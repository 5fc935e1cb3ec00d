/* Making integers, and turning them into the machine's numbers. */
#include "js/values/bigint.h"

#include "js/values/vm.h"

#include <float.h>
#include <math.h>

enum { DIGITS_OF_A_DOUBLE = DBL_MAX_EXP / JS_BIGINT_DIGIT_BITS + 2 };

void js_bigint_check_size(js_vm *vm, uint64_t bit_count)
{
    if (bit_count > JS_MAX_BIGINT_BITS)
        js_throw_past_limit(vm, "a BigInt cannot have more than 2^30 bits");
}

js_bigint *js_bigint_new(js_vm *vm, uint64_t digit_count)
{
    enum { SPARE_DIGITS = 4 }; /* for an estimate that is too high */
    if (digit_count > SPARE_DIGITS)
        js_bigint_check_size(vm, (digit_count - SPARE_DIGITS) * JS_BIGINT_DIGIT_BITS);
    js_bigint *integer = js_take_cell(vm, JS_KIND_BIGINT,
                                      sizeof(js_bigint) + MAX(digit_count, 1) * sizeof(uint64_t));
    integer->cell.length = (uint32_t)digit_count;
    return integer;
}

static void trim(js_bigint *integer, bool is_negative)
{
    while (integer->cell.length > 0 && integer->digits[integer->cell.length - 1] == 0)
        integer->cell.length--;
    integer->cell.flags = is_negative && integer->cell.length > 0 ? JS_BIGINT_NEGATIVE : 0;
}

js_bigint *js_bigint_finish(js_vm *vm, js_bigint *integer, bool is_negative)
{
    trim(integer, is_negative);
    if (integer->cell.length > JS_MAX_BIGINT_BITS / JS_BIGINT_DIGIT_BITS)
        js_bigint_check_size(vm, js_bigint_bit_count(integer));
    return integer;
}

js_bigint *js_bigint_from_integer(js_vm *vm, __int128 integer)
{
    __uint128_t rest = integer < 0 ? -(__uint128_t)integer : (__uint128_t)integer;
    uint32_t count = 0U + (rest != 0) + (rest >> JS_BIGINT_DIGIT_BITS != 0) +
                     (rest >> 2 * JS_BIGINT_DIGIT_BITS != 0);
    js_bigint *made = js_bigint_new(vm, count);
    for (uint32_t i = 0; i < count; i++, rest >>= JS_BIGINT_DIGIT_BITS)
        made->digits[i] = (uint64_t)rest & JS_BIGINT_DIGIT_MASK;
    made->cell.flags = integer < 0 ? JS_BIGINT_NEGATIVE : 0;
    return made;
}

/* The digits are zeros, and DIGITS_OF_A_DOUBLE in number. */
static void set_to_double(js_bigint *integer, double whole)
{
    int exponent;
    double fraction = frexp(fabs(whole), &exponent);
    uint32_t shift = (uint32_t)MAX(exponent - DBL_MANT_DIG, 0);
    __uint128_t bits = (__uint128_t)(uint64_t)ldexp(fraction, exponent - (int)shift)
                       << shift % JS_BIGINT_DIGIT_BITS;
    uint64_t *low = &integer->digits[shift / JS_BIGINT_DIGIT_BITS];
    low[0] = (uint64_t)bits & JS_BIGINT_DIGIT_MASK;
    low[1] = (uint64_t)(bits >> JS_BIGINT_DIGIT_BITS);
    integer->cell.length = DIGITS_OF_A_DOUBLE;
    trim(integer, whole < 0);
}

js_bigint *js_bigint_from_double(js_vm *vm, double whole_and_finite)
{
    if (fabs(whole_and_finite) < 0x1p63)
        return js_bigint_from_integer(vm, (int64_t)whole_and_finite);
    js_bigint *integer = js_bigint_new(vm, DIGITS_OF_A_DOUBLE);
    set_to_double(integer, whole_and_finite);
    return integer;
}

uint64_t js_bigint_bit_count(const js_bigint *integer)
{
    if (js_bigint_is_zero(integer))
        return 0;
    uint64_t last = integer->cell.length - 1;
    return last * JS_BIGINT_DIGIT_BITS + 64 - (uint64_t)__builtin_clzll(integer->digits[last]);
}

uint64_t js_bigint_bits_at(const js_bigint *integer, uint64_t position)
{
    uint64_t index = position / JS_BIGINT_DIGIT_BITS;
    uint64_t skipped = position % JS_BIGINT_DIGIT_BITS;
    uint64_t bits = index < integer->cell.length ? integer->digits[index] >> skipped : 0;
    for (uint64_t filled = JS_BIGINT_DIGIT_BITS - skipped;
         filled < 64 && ++index < integer->cell.length; filled += JS_BIGINT_DIGIT_BITS)
        bits |= integer->digits[index] << filled;
    return bits;
}

uint64_t js_bigint_wrap(const js_bigint *integer)
{
    uint64_t magnitude = js_bigint_bits_at(integer, 0);
    return js_bigint_is_negative(integer) ? -magnitude : magnitude;
}

/* The highest 64 bits round as the whole does, if the lowest says whether any below it is set. */
double js_bigint_to_double(const js_bigint *integer)
{
    uint64_t count = js_bigint_bit_count(integer);
    uint64_t dropped = count > 64 ? count - 64 : 0;
    uint64_t top = js_bigint_bits_at(integer, dropped);
    for (uint64_t at = 0; at < dropped && !(top & 1); at += 64)
        top |= js_bigint_bits_at(integer, at) << (64 - MIN(dropped - at, 64)) != 0;
    double magnitude = dropped ? ldexp((double)top, (int)dropped) : (double)top;
    return js_bigint_is_negative(integer) ? -magnitude : magnitude;
}

int js_bigint_compare_magnitudes(const js_bigint *a, const js_bigint *b)
{
    if (a->cell.length != b->cell.length)
        return a->cell.length < b->cell.length ? -1 : 1;
    for (uint32_t i = a->cell.length; i-- > 0;)
        if (a->digits[i] != b->digits[i])
            return a->digits[i] < b->digits[i] ? -1 : 1;
    return 0;
}

int js_bigint_compare(const js_bigint *a, const js_bigint *b)
{
    int greater = js_bigint_is_negative(a) ? -1 : 1;
    if (js_bigint_is_negative(a) != js_bigint_is_negative(b))
        return greater;
    return greater * js_bigint_compare_magnitudes(a, b);
}

int js_bigint_compare_double(const js_bigint *integer, double number)
{
    if (isinf(number))
        return number > 0 ? -1 : 1;
    union {
        uint64_t words[1 + DIGITS_OF_A_DOUBLE];
        js_bigint integer;
    } whole = {{0}};
    set_to_double(&whole.integer, trunc(number));
    int order = js_bigint_compare(integer, &whole.integer);
    return order ? order : (trunc(number) > number) - (trunc(number) < number);
}
