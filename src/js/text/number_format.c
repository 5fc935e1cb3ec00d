/* Numbers to text: first the digits, then their layout.
 *
 * Numbers of everyday size get their digits in 128-bit integers, the shortest by Steele and White's
 * method. All other digits come from the C library, which prints them exactly. */
#include "js/text/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ALL_DIGITS = 767,     /* no double has more */
    MAX_PLAIN_POINT = 21, /* beyond these two, a number is written with an exponent */
    MIN_PLAIN_POINT = -5,
    MAX_FRACTION_DIGITS = DBL_MANT_DIG - DBL_MIN_EXP, /* in binary, of the smallest number */
};

typedef unsigned __int128 uint128;

/* The number 0.DIGITS times ten to `point`. */
typedef struct decimal {
    char digits[ALL_DIGITS + NUMBER_TEXT_SIZE];
    int32_t count;
    int32_t point;
} decimal;

static const char digit_characters[] = "0123456789abcdefghijklmnopqrstuvwxyz";

uint32_t number_format_integer(int64_t value, char text[NUMBER_TEXT_SIZE])
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    uint32_t length = 1 + (value < 0);
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
        length++;
    text[0] = '-';
    text[length] = '\0';
    char *next = text + length;
    do {
        *--next = digit_characters[magnitude % 10];
        magnitude /= 10;
    } while (magnitude > 0);
    return length;
}

/* Ties go to even. */
static void print_digits(double magnitude, int32_t count, decimal *number)
{
    char text[sizeof number->digits];
    (void)snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    const char *exponent = strrchr(text, 'e');
    number->digits[0] = text[0];
    memcpy(number->digits + 1, exponent - (count - 1), (size_t)count - 1);
    number->count = count;
    number->point = (int32_t)strtol(exponent + 1, NULL, 10) + 1;
}

static void append_digit(decimal *number, uint32_t digit)
{
    if (digit == 0 && number->count == 0)
        number->point--;
    else
        number->digits[number->count++] = digit_characters[digit];
}

static void increment(decimal *number)
{
    while (number->count > 0 && number->digits[number->count - 1] == '9')
        number->count--;
    if (number->count > 0) {
        number->digits[number->count - 1]++;
    } else {
        number->digits[number->count++] = '1';
        number->point++;
    }
}

/* At least the first `count` of the exact digits, unless the rest are zeros. */
static void leading_digits(double magnitude, int32_t count, decimal *number)
{
    enum { FRACTION_BITS = 124 };
    if (magnitude < 0x1p-64 || magnitude >= 0x1p63) {
        print_digits(magnitude, magnitude == 0 ? 1 : ALL_DIGITS, number);
        return;
    }
    int64_t whole = (int64_t)magnitude;
    uint128 rest = (uint128)((magnitude - (double)whole) * 0x1p124);
    number->count = whole > 0 ? (int32_t)number_format_integer(whole, number->digits) : 0;
    number->point = number->count;
    while (rest && number->count < count) {
        rest *= 10;
        append_digit(number, (uint32_t)(rest >> FRACTION_BITS));
        rest &= ((uint128)1 << FRACTION_BITS) - 1;
    }
}

/* Keeps `count` of the exact digits. Ties go up. */
static void round_digits(decimal *number, int32_t count)
{
    bool rounds_up = count >= 0 && count < number->count && number->digits[count] >= '5';
    number->count = MIN(MAX(count, 0), number->count);
    if (rounds_up)
        increment(number);
}

static bool reads_back(decimal *number, double magnitude)
{
    number->digits[number->count] = 'e';
    number_format_integer(number->point - number->count, number->digits + number->count + 1);
    return strtod(number->digits, NULL) == magnitude;
}

static void shortest_by_trial(double magnitude, decimal *number)
{
    for (int32_t count = isnormal(magnitude) ? DBL_DIG : 1; count < DBL_DECIMAL_DIG; count++) {
        print_digits(magnitude, count, number);
        if (reads_back(number, magnitude))
            return;
        /* Above a power of two the gaps are wider, so the farther neighbour may still do. */
        increment(number);
        if (reads_back(number, magnitude))
            return;
    }
    print_digits(magnitude, DBL_DECIMAL_DIG, number);
}

/* `magnitude` has a fraction, and is large enough for that to fit in 124 bits. */
static void shortest_with_fraction(double magnitude, decimal *number)
{
    int exponent;
    uint64_t significand = (uint64_t)ldexp(frexp(magnitude, &exponent), DBL_MANT_DIG);
    /* In quarters of the last bit, so that half of each gap to a neighbour is whole. */
    int32_t shift = DBL_MANT_DIG - exponent + 2;
    uint128 one = (uint128)1 << shift;
    uint128 rest = (uint128)significand << 2 & (one - 1);
    uint128 above = 2;
    uint128 below = is_power_of_two(significand) ? 1 : 2;

    int64_t whole = (int64_t)magnitude;
    number->count = whole > 0 ? (int32_t)number_format_integer(whole, number->digits) : 0;
    number->point = number->count;
    for (;;) {
        rest *= 10;
        above *= 10;
        below *= 10;
        uint32_t digit = (uint32_t)(rest >> shift);
        rest &= one - 1;
        bool down_will_do = rest < below;
        bool up_will_do = one - rest < above;
        if (up_will_do && (!down_will_do || rest + digit % 2 > one / 2))
            digit++;
        append_digit(number, digit);
        if (down_will_do || up_will_do)
            return;
    }
}

static void shortest_digits(double magnitude, decimal *number)
{
    if (magnitude >= 0x1p-64 && magnitude != floor(magnitude))
        shortest_with_fraction(magnitude, number);
    else
        shortest_by_trial(magnitude, number);
    while (number->count > 1 && number->digits[number->count - 1] == '0')
        number->count--;
}

/* Digits `from` up to `to`, with zeros where the number has none. */
static char *put_digits(char *next, const decimal *number, int32_t from, int32_t to)
{
    for (int32_t i = from; i < to; i++)
        *next++ = (char)(i >= 0 && i < number->count ? number->digits[i] : '0');
    return next;
}

static char *put_with_point(char *next, const decimal *number, int32_t point, int32_t count)
{
    next = put_digits(next, number, MIN(point - 1, 0), point);
    if (count > point)
        *next++ = '.';
    return put_digits(next, number, point, count);
}

static uint32_t lay_out(char *text, double value, const decimal *number, int32_t count,
                        bool with_exponent)
{
    text[0] = '-';
    char *next =
        put_with_point(text + (value < 0), number, with_exponent ? 1 : number->point, count);
    if (with_exponent) {
        char exponent[NUMBER_TEXT_SIZE];
        number_format_integer(number->point - 1, exponent);
        next = stpcpy(stpcpy(next, number->point > 0 ? "e+" : "e"), exponent);
    }
    *next = '\0';
    return (uint32_t)(next - text);
}

uint32_t number_format(double value, char text[NUMBER_TEXT_SIZE])
{
    if (!isfinite(value)) {
        const char *name = isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
        return (uint32_t)(stpcpy(text, name) - text);
    }
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
        return number_format_integer((int64_t)value, text);
    decimal number;
    shortest_digits(fabs(value), &number);
    return lay_out(text, value, &number, number.count,
                   number.point < MIN_PLAIN_POINT || number.point > MAX_PLAIN_POINT);
}

uint32_t number_format_fixed(double value, uint32_t decimals, char text[NUMBER_LONG_TEXT_SIZE])
{
    if (fabs(value) >= 1e21)
        return number_format(value, text);
    decimal number;
    leading_digits(fabs(value), MAX_PLAIN_POINT + (int32_t)decimals + 1, &number);
    round_digits(&number, number.point + (int32_t)decimals);
    return lay_out(text, value, &number, number.point + (int32_t)decimals, false);
}

uint32_t number_format_exponential(double value, uint32_t decimals,
                                   char text[NUMBER_LONG_TEXT_SIZE])
{
    decimal number;
    if (decimals == NO_INDEX) {
        shortest_digits(fabs(value), &number);
        return lay_out(text, value, &number, number.count, true);
    }
    leading_digits(fabs(value), (int32_t)decimals + 2, &number);
    round_digits(&number, (int32_t)decimals + 1);
    return lay_out(text, value, &number, (int32_t)decimals + 1, true);
}

uint32_t number_format_precision(double value, uint32_t digits, char text[NUMBER_LONG_TEXT_SIZE])
{
    decimal number;
    leading_digits(fabs(value), (int32_t)digits + 1, &number);
    round_digits(&number, (int32_t)digits);
    return lay_out(text, value, &number, (int32_t)digits,
                   number.point < MIN_PLAIN_POINT || number.point > (int32_t)digits);
}

/* Writes the digits of a fraction until the rest is lost in the number's precision, and returns
 * how many. Rounding up may carry into `whole`. */
static uint32_t fraction_in_radix(double magnitude, uint32_t radix, uint8_t *digits, double *whole)
{
    double rest = magnitude - *whole;
    double precision = fmax((nextafter(magnitude, INFINITY) - magnitude) / 2, DBL_TRUE_MIN);
    uint32_t count = 0;
    /* A host may have subnormal numbers taken for zero, and then `precision` can be. */
    while (rest > 0 && rest >= precision && count < MAX_FRACTION_DIGITS) {
        rest *= radix;
        precision *= radix;
        uint8_t digit = (uint8_t)fmin(rest, radix - 1); /* the product may have been rounded up */
        digits[count++] = digit;
        rest -= digit;
        if ((rest > 0.5 || (rest == 0.5 && digit % 2)) && rest + precision > 1) {
            while (count > 0 && ++digits[count - 1] == radix)
                count--;
            *whole += count == 0;
            break;
        }
    }
    return count;
}

/* Least significant first. Those below the number's precision are zero. */
static uint32_t whole_in_radix(double whole, uint32_t radix, uint8_t *digits)
{
    uint32_t count = 0;
    while (whole / radix >= 0x1p53) {
        whole /= radix;
        digits[count++] = 0;
    }
    uint64_t rest = (uint64_t)whole;
    do {
        digits[count++] = (uint8_t)(rest % radix);
        rest /= radix;
    } while (rest > 0);
    return count;
}

uint32_t number_format_radix(double value, uint32_t radix, char text[NUMBER_LONG_TEXT_SIZE])
{
    if (radix == 10 || !isfinite(value))
        return number_format(value, text);
    uint8_t fraction[MAX_FRACTION_DIGITS];
    uint8_t integer[DBL_MAX_EXP];
    double whole = floor(fabs(value));
    uint32_t fraction_count = fraction_in_radix(fabs(value), radix, fraction, &whole);

    uint32_t length = 0;
    if (value < 0)
        text[length++] = '-';
    for (uint32_t i = whole_in_radix(whole, radix, integer); i-- > 0;)
        text[length++] = digit_characters[integer[i]];
    if (fraction_count > 0)
        text[length++] = '.';
    for (uint32_t i = 0; i < fraction_count && length < NUMBER_LONG_TEXT_SIZE - 1; i++)
        text[length++] = digit_characters[fraction[i]];
    text[length] = '\0';
    return length;
}
