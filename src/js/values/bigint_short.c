/* Sums, products and quotients of short integers, straight into their cells. A digit has four bits
 * to spare, which hold a carry or a borrow. */
#include "js/values/bigint_short.h"

enum { BITS = JS_BIGINT_DIGIT_BITS };
#define MASK JS_BIGINT_DIGIT_MASK

typedef unsigned __int128 uint128;

static uint64_t digit_of(const js_bigint *integer, uint32_t index)
{
    return index < integer->cell.length ? integer->digits[index] : 0;
}

static js_bigint *add(js_vm *vm, const js_bigint *a, const js_bigint *b, bool b_is_negative)
{
    bool is_negative = js_bigint_is_negative(a);
    bool subtracts = is_negative != b_is_negative;
    if (js_bigint_compare_magnitudes(a, b) < 0) {
        SWAP(a, b);
        is_negative = b_is_negative;
    }
    uint32_t length = a->cell.length;
    js_bigint *sum = js_bigint_new(vm, length + 1);
    int64_t carry = 0;
    for (uint32_t i = 0; i < length; i++) {
        int64_t other = (int64_t)digit_of(b, i);
        carry += (int64_t)a->digits[i] + (subtracts ? -other : other);
        sum->digits[i] = (uint64_t)carry & MASK;
        carry >>= BITS;
    }
    sum->digits[length] = (uint64_t)carry;
    return js_bigint_finish(vm, sum, is_negative);
}

_Static_assert(JS_SHORT_DIGITS < 1 << (128 - 2 * BITS), "a column's products fit in 128 bits");

static js_bigint *multiply(js_vm *vm, const js_bigint *a, const js_bigint *b)
{
    uint32_t a_length = a->cell.length;
    uint32_t b_length = b->cell.length;
    js_bigint *product = js_bigint_new(vm, a_length + b_length);
    uint128 sum = 0;
    for (uint32_t column = 0; column < a_length + b_length; column++) {
        uint32_t end = MIN(column + 1, a_length);
        for (uint32_t i = column < b_length ? 0 : column - b_length + 1; i < end; i++)
            sum += (uint128)a->digits[i] * b->digits[column - i];
        product->digits[column] = (uint64_t)sum & MASK;
        sum >>= BITS;
    }
    return js_bigint_finish(vm, product, js_bigint_is_negative(a) != js_bigint_is_negative(b));
}

/* ---- Long division: Algorithm D of Knuth's "Seminumerical Algorithms", section 4.3.1 ---- */

/* Writes one digit more than the integer has. */
static void scale(uint64_t *scaled, const js_bigint *integer, uint32_t shift)
{
    uint64_t carry = 0;
    for (uint32_t i = 0; i < integer->cell.length; i++) {
        scaled[i] = (integer->digits[i] << shift & MASK) | carry;
        carry = integer->digits[i] >> (BITS - shift);
    }
    scaled[integer->cell.length] = carry;
}

/* Takes the greatest multiple of the divisor from the `length` + 1 digits of `rest`, and gives the
 * factor. The divisor's top bit is set, so the first guess is at most two too high. */
static uint64_t take_multiple(uint64_t *rest, const uint64_t *divisor, uint32_t length)
{
    uint128 top = (uint128)rest[length] << BITS | rest[length - 1];
    uint64_t factor = MIN((uint64_t)(top / divisor[length - 1]), MASK);
    if (factor == 0)
        return 0;
    int64_t borrow = 0;
    for (uint32_t i = 0; i < length; i++) {
        __int128 difference = (int64_t)rest[i] + borrow - (__int128)((uint128)factor * divisor[i]);
        rest[i] = (uint64_t)difference & MASK;
        borrow = (int64_t)(difference >> BITS);
    }
    for (borrow += (int64_t)rest[length]; borrow < 0; factor--) {
        uint64_t carry = 0;
        for (uint32_t i = 0; i < length; i++) {
            carry += rest[i] + divisor[i];
            rest[i] = carry & MASK;
            carry >>= BITS;
        }
        borrow += (int64_t)carry;
    }
    rest[length] = 0;
    return factor;
}

static js_bigint *divide(js_vm *vm, js_bigint *a, const js_bigint *b, bool wants_remainder)
{
    if (js_bigint_compare_magnitudes(a, b) < 0)
        return wants_remainder ? a : js_bigint_new(vm, 0);
    uint32_t length = b->cell.length;
    uint32_t steps = a->cell.length - length + 1;
    uint32_t shift = (uint32_t)__builtin_clzll(b->digits[length - 1]) - (64 - BITS);
    js_bigint *result = js_bigint_new(vm, wants_remainder ? length : steps);
    uint64_t rest[JS_SHORT_DIGITS + 1];
    uint64_t divisor[JS_SHORT_DIGITS + 1];
    scale(rest, a, shift);
    scale(divisor, b, shift);
    for (uint32_t i = steps; i-- > 0;) {
        uint64_t factor = take_multiple(rest + i, divisor, length);
        if (!wants_remainder)
            result->digits[i] = factor;
    }
    for (uint32_t i = 0; wants_remainder && i < length; i++)
        result->digits[i] = rest[i] >> shift | (rest[i + 1] << (BITS - shift) & MASK);
    bool flips = !wants_remainder && js_bigint_is_negative(b);
    return js_bigint_finish(vm, result, js_bigint_is_negative(a) != flips);
}

/* ---- Bits, of what is not negative ---- */

static js_bigint *mask(js_vm *vm, const js_bigint *a, const js_bigint *b)
{
    js_bigint *result = js_bigint_new(vm, MIN(a->cell.length, b->cell.length));
    for (uint32_t i = 0; i < result->cell.length; i++)
        result->digits[i] = a->digits[i] & b->digits[i];
    return js_bigint_finish(vm, result, false);
}

static js_bigint *shift_right(js_vm *vm, const js_bigint *integer, uint64_t count)
{
    uint32_t dropped = (uint32_t)MIN(count / BITS, integer->cell.length);
    js_bigint *result = js_bigint_new(vm, integer->cell.length - dropped);
    for (uint32_t i = 0; i < result->cell.length; i++)
        result->digits[i] = integer->digits[dropped + i] >> count % BITS |
                            (digit_of(integer, dropped + i + 1) << (BITS - count % BITS) & MASK);
    return js_bigint_finish(vm, result, false);
}

js_bigint *js_bigint_short_binary(js_vm *vm, js_bigint_operator operation, js_bigint *a,
                                  js_bigint *b)
{
    bool has_sign = js_bigint_is_negative(a) || js_bigint_is_negative(b);
    switch (operation) {
    case JS_BIGINT_ADD:
    case JS_BIGINT_SUBTRACT:
        return add(vm, a, b, js_bigint_is_negative(b) != (operation == JS_BIGINT_SUBTRACT));
    case JS_BIGINT_MULTIPLY:
        return multiply(vm, a, b);
    case JS_BIGINT_DIVIDE:
    case JS_BIGINT_REMAINDER:
        return divide(vm, a, b, operation == JS_BIGINT_REMAINDER);
    case JS_BIGINT_AND:
        return has_sign ? NULL : mask(vm, a, b);
    case JS_BIGINT_SHIFT_RIGHT:
        return has_sign || b->cell.length > 1 ? NULL : shift_right(vm, a, digit_of(b, 0));
    default:
        return NULL;
    }
}
