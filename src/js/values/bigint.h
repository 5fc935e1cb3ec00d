/* Integers of any size. They never change, and all that makes one checks its size. */
#pragma once

#include "js/values/string.h"

enum { JS_BIGINT_DIGIT_BITS = 60, JS_MAX_BIGINT_BITS = 1 << 30 };
enum { JS_BIGINT_NEGATIVE = 1 };

#define JS_BIGINT_DIGIT_MASK ((UINT64_C(1) << JS_BIGINT_DIGIT_BITS) - 1)

/* The digits of its magnitude are laid out as libtommath's are, the lowest first. The cell's length
 * counts them, and the last is not 0. */
struct js_bigint {
    js_cell cell;
    uint64_t digits[];
};

static inline bool js_bigint_is_zero(const js_bigint *integer)
{
    return integer->cell.length == 0;
}

static inline bool js_bigint_is_negative(const js_bigint *integer)
{
    return integer->cell.flags & JS_BIGINT_NEGATIVE;
}

void js_bigint_check_size(js_vm *vm, uint64_t bit_count);

/* For one that the caller fills in, and then finishes: that drops leading zeros. */
js_bigint *js_bigint_new(js_vm *vm, uint64_t digit_count);
js_bigint *js_bigint_finish(js_vm *vm, js_bigint *integer, bool is_negative);

js_bigint *js_bigint_from_integer(js_vm *vm, __int128 integer);
js_bigint *js_bigint_from_double(js_vm *vm, double whole_and_finite);

/* Of the magnitude: how many bits it has, and 64 of them from `position` up. */
uint64_t js_bigint_bit_count(const js_bigint *integer);
uint64_t js_bigint_bits_at(const js_bigint *integer, uint64_t position);

uint64_t js_bigint_wrap(const js_bigint *integer); /* modulo 2^64 */
double js_bigint_to_double(const js_bigint *integer);

/* Negative, zero or positive. `number` is not NaN. */
int js_bigint_compare(const js_bigint *a, const js_bigint *b);
int js_bigint_compare_magnitudes(const js_bigint *a, const js_bigint *b);
int js_bigint_compare_double(const js_bigint *integer, double number);

/* ---- bigint_arithmetic.c ---- */

typedef enum js_bigint_operator {
    JS_BIGINT_ADD,
    JS_BIGINT_SUBTRACT,
    JS_BIGINT_MULTIPLY,
    JS_BIGINT_DIVIDE,
    JS_BIGINT_REMAINDER,
    JS_BIGINT_POWER,
    JS_BIGINT_AND,
    JS_BIGINT_OR,
    JS_BIGINT_XOR,
    JS_BIGINT_SHIFT_LEFT,
    JS_BIGINT_SHIFT_RIGHT,
} js_bigint_operator;

/* Throws a RangeError for a divisor of zero, or a negative exponent. */
js_bigint *js_bigint_binary(js_vm *vm, js_bigint_operator operation, js_bigint *a, js_bigint *b);
js_bigint *js_bigint_negate(js_vm *vm, const js_bigint *integer);
js_bigint *js_bigint_not(js_vm *vm, js_bigint *integer);

typedef struct js_division {
    js_bigint *quotient;
    js_bigint *remainder;
} js_division;

/* The divisor is positive, and the dividend not negative. */
js_division js_bigint_divide(js_vm *vm, js_bigint *dividend, js_bigint *divisor);

/* BigInt.asIntN and asUintN. */
js_bigint *js_bigint_truncate(js_vm *vm, js_bigint *integer, uint64_t bits, bool is_signed);

/* ---- bigint_text.c ---- */

js_string *js_bigint_to_string(js_vm *vm, js_bigint *integer, uint32_t radix);

/* StringToBigInt, which also reads a literal that is rid of its `n` and its separators. NULL if the
 * text is no integer. */
js_bigint *js_bigint_from_text(js_vm *vm, text_span text);
