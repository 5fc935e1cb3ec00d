/* Numbers to bits and back, in integer arithmetic alone.
 *
 * The specification fixes every bit, whatever the embedder's locale and rounding mode, and strtod
 * has rounded some subnormal numbers twice. A float is m × 10^e or m × 2^e, so multiplying
 * and dividing one long number by small ones converts it exactly. */
#include "wasm/text/numbers.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_DIGITS = 800,  /* a tie between two doubles has at most 768; of the rest, only 0 or not */
    MOST_DECADES = 330, /* 10 to this power is infinite, and its inverse rounds to zero */
    LIMB_BITS = 32,
    LIMB_COUNT = 160, /* four bits for each digit and decade, and a significand */
    SHORTEST_DIGITS = 17,
};

/* ---- Integers ---- */

/* The end of the digits that start at `text`; an underscore counts only between two. */
static const char *skip_digits(const char *text, const char *end, uint32_t radix)
{
    const char *next = text;
    while (next < end && wat_digit_value(*next) < radix) {
        next++;
        if (end - next > 1 && *next == '_' && wat_digit_value(next[1]) < radix)
            next++;
    }
    return next;
}

static bool skip_word(const char **text, const char *end, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(end - *text) < length || memcmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

/* Gives whether it was a minus. */
static bool skip_sign(const char **text, const char *end)
{
    return !skip_word(text, end, "+") && skip_word(text, end, "-");
}

static uint64_t low_bits(uint32_t width)
{
    return UINT64_MAX >> (64 - width);
}

wat_number_status wat_parse_digits(const char *text, const char *end, uint32_t radix,
                                   uint64_t *value)
{
    *value = 0;
    if (text == end || skip_digits(text, end, radix) != end)
        return NUMBER_MALFORMED;
    for (; text < end; text++) {
        if (*text != '_' && (__builtin_mul_overflow(*value, radix, value) ||
                             __builtin_add_overflow(*value, wat_digit_value(*text), value)))
            return NUMBER_TOO_LARGE;
    }
    return NUMBER_READ;
}

wat_number_status wat_parse_unsigned(const char *text, const char *end, uint32_t width,
                                     uint64_t *bits)
{
    uint32_t radix = skip_word(&text, end, "0x") ? 16 : 10;
    wat_number_status status = wat_parse_digits(text, end, radix, bits);
    return status == NUMBER_READ && *bits > low_bits(width) ? NUMBER_TOO_LARGE : status;
}

wat_number_status wat_parse_integer(const char *text, const char *end, uint32_t width,
                                    uint64_t *bits)
{
    const char *digits = text;
    bool is_negative = skip_sign(&digits, end);
    wat_number_status status = wat_parse_unsigned(digits, end, width, bits);
    if (status == NUMBER_READ && digits != text && *bits > low_bits(width - 1) + is_negative)
        return NUMBER_TOO_LARGE;
    if (is_negative)
        *bits = -*bits & low_bits(width);
    return status;
}

/* ---- Long numbers ---- */

typedef struct long_number {
    uint32_t count; /* the highest limb is not zero */
    uint32_t limbs[LIMB_COUNT];
} long_number;

static void multiply_add(long_number *number, uint32_t factor, uint32_t addend)
{
    uint64_t carry = addend;
    for (uint32_t i = 0; i < number->count; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= LIMB_BITS;
    }
    assert(number->count < LIMB_COUNT);
    if (carry)
        number->limbs[number->count++] = (uint32_t)carry;
}

/* Gives the remainder. */
static uint32_t divide(long_number *number, uint32_t divisor)
{
    uint64_t rest = 0;
    for (uint32_t i = number->count; i-- > 0;) {
        rest = rest << LIMB_BITS | number->limbs[i];
        number->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    if (number->count && number->limbs[number->count - 1] == 0)
        number->count--;
    return (uint32_t)rest;
}

/* Multiplies by base^power, rounding down. Gives whether anything was lost. */
static bool scale(long_number *number, uint32_t base, int64_t power)
{
    bool is_inexact = false;
    for (int64_t left = power < 0 ? -power : power; left > 0;) {
        uint32_t step = 1;
        for (; left > 0 && step <= UINT32_MAX / base; left--)
            step *= base;
        if (power > 0)
            multiply_add(number, step, 0);
        else
            is_inexact |= divide(number, step) != 0;
    }
    return is_inexact;
}

static int64_t bit_length(const long_number *number)
{
    return LIMB_BITS * (int64_t)number->count - __builtin_clz(number->limbs[number->count - 1]);
}

/* ---- Floats ---- */

typedef struct float_format {
    uint32_t fraction_bits;
    int64_t least_exponent; /* of the lowest bit of a subnormal number */
    uint64_t infinity;
} float_format;

static float_format format_of(uint32_t width)
{
    return width == 32 ? (float_format){23, -149, UINT64_C(0xff) << 23}
                       : (float_format){52, -1074, UINT64_C(0x7ff) << 52};
}

/* digits × 2^twos × 10^tens, and a little more if `is_inexact`. */
typedef struct exact_float {
    long_number digits;
    uint32_t digit_count;
    int64_t twos;
    int64_t tens;
    bool is_inexact;
} exact_float;

static void add_digits(exact_float *value, const char *text, const char *end, uint32_t radix,
                       bool is_fraction)
{
    for (; text < end; text++) {
        if (*text == '_')
            continue;
        bool is_kept = value->digit_count < MOST_DIGITS;
        if (is_kept) {
            multiply_add(&value->digits, radix, wat_digit_value(*text));
            value->digit_count += value->digits.count > 0;
        } else {
            value->is_inexact |= *text != '0';
        }
        int64_t places = !is_kept - is_fraction;
        if (radix == 10)
            value->tens += places;
        else
            value->twos += 4 * places;
    }
}

static bool scan_float(const char *text, const char *end, exact_float *value)
{
    uint32_t radix = skip_word(&text, end, "0x") ? 16 : 10;
    const char *next = skip_digits(text, end, radix);
    if (next == text)
        return false;
    add_digits(value, text, next, radix, false);
    if (skip_word(&next, end, ".")) {
        text = next;
        next = skip_digits(text, end, radix);
        add_digits(value, text, next, radix, true);
    }
    if (next == end)
        return true;

    if ((*next++ | 0x20) != (radix == 10 ? 'e' : 'p'))
        return false;
    bool is_negative = skip_sign(&next, end);
    uint64_t size;
    wat_number_status status = wat_parse_digits(next, end, 10, &size);
    /* Far enough out that no run of zeros in a text can bring it back. */
    const uint64_t most = UINT64_C(1) << 40;
    int64_t exponent = (int64_t)(status == NUMBER_READ ? MIN(size, most) : most);
    *(radix == 10 ? &value->tens : &value->twos) += is_negative ? -exponent : exponent;
    return status != NUMBER_MALFORMED;
}

/* To the nearest, and a tie to the even one. What is too large gives infinity or more. */
static uint64_t round_float(exact_float *value, float_format format)
{
    long_number *digits = &value->digits;
    if (digits->count == 0 || value->tens + value->digit_count < -MOST_DECADES)
        return 0;
    if (value->tens > MOST_DECADES)
        return format.infinity;
    if (value->tens < 0) {
        int64_t room = MAX(64 - 4 * value->tens - bit_length(digits), 0);
        scale(digits, 2, room);
        value->twos -= room;
    }
    value->is_inexact |= scale(digits, 10, value->tens);

    int64_t top = bit_length(digits) + value->twos;
    if (top < format.least_exponent)
        return 0;
    if (top > -format.least_exponent)
        return format.infinity;
    int64_t lowest = MAX(top - format.fraction_bits - 1, format.least_exponent);
    value->is_inexact |= scale(digits, 2, value->twos - lowest + 1);
    bool has_half = divide(digits, 2);
    uint64_t significand = 0;
    memcpy(&significand, digits->limbs, digits->count * sizeof *digits->limbs);
    significand += has_half && (value->is_inexact || significand % 2);
    /* The leading one, if there is one, carries into the exponent. */
    return ((uint64_t)(lowest - format.least_exponent) << format.fraction_bits) + significand;
}

static wat_number_status parse_magnitude(const char *text, const char *end, float_format format,
                                         uint64_t *bits)
{
    *bits = format.infinity;
    if (skip_word(&text, end, "inf"))
        return text == end ? NUMBER_READ : NUMBER_MALFORMED;
    if (skip_word(&text, end, "nan:0x")) {
        uint64_t payload;
        wat_number_status status = wat_parse_digits(text, end, 16, &payload);
        *bits |= payload;
        bool fits = payload != 0 && payload <= low_bits(format.fraction_bits);
        return status == NUMBER_READ && !fits ? NUMBER_TOO_LARGE : status;
    }
    if (skip_word(&text, end, "nan")) {
        *bits |= UINT64_C(1) << (format.fraction_bits - 1);
        return text == end ? NUMBER_READ : NUMBER_MALFORMED;
    }

    exact_float value = {0};
    if (!scan_float(text, end, &value))
        return NUMBER_MALFORMED;
    *bits = round_float(&value, format);
    return *bits < format.infinity ? NUMBER_READ : NUMBER_TOO_LARGE;
}

wat_number_status wat_parse_float(const char *text, const char *end, uint32_t width, uint64_t *bits)
{
    bool is_negative = skip_sign(&text, end);
    wat_number_status status = parse_magnitude(text, end, format_of(width), bits);
    *bits |= (uint64_t)is_negative << (width - 1);
    return status;
}

/* digits × 10^tens */
typedef struct decimal {
    uint64_t digits;
    int tens;
} decimal;

static long_number long_number_of(uint64_t value)
{
    return (long_number){.count = value > UINT32_MAX ? 2U : value != 0,
                         .limbs = {(uint32_t)value, (uint32_t)(value >> LIMB_BITS)}};
}

/* At least one more digit than a double can need, cut toward zero. */
static decimal leading_digits(uint64_t bits, float_format format)
{
    uint64_t field = bits >> format.fraction_bits;
    uint64_t biased = field - (field != 0);
    long_number number = long_number_of(bits - (biased << format.fraction_bits));
    int64_t twos = (int64_t)biased + format.least_exponent;
    int64_t decades = (bit_length(&number) + twos) * 30103 / 100000; /* log10(2), within two */
    decimal result = {.tens = (int)decades - SHORTEST_DIGITS - 4};

    scale(&number, 2, MAX(twos, 0));
    scale(&number, 10, -result.tens);
    scale(&number, 2, MIN(twos, 0));
    for (; bit_length(&number) > 63; result.tens++)
        divide(&number, 10);
    memcpy(&result.digits, number.limbs, sizeof result.digits);
    return result;
}

static decimal shortest_decimal(uint64_t bits, float_format format)
{
    decimal all = leading_digits(bits, format);
    uint64_t unit = 1;
    for (; all.digits / unit >= 10; all.tens++)
        unit *= 10;
    for (;; unit /= 10, all.tens--) {
        decimal tried = {(all.digits + unit / 2) / unit, all.tens};
        exact_float value = {long_number_of(tried.digits), SHORTEST_DIGITS, .tens = tried.tens};
        if (round_float(&value, format) == bits)
            return tried;
    }
}

static void format_decimal(char *text, size_t size, decimal value)
{
    static const char zeros[] = "00000000000000000000";
    for (; value.digits % 10 == 0; value.tens++)
        value.digits /= 10;
    char digits[sizeof "18446744073709551615"];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, value.digits);
    int point = count + value.tens;
    int length;
    if (point > SHORTEST_DIGITS || point < -4)
        length = snprintf(text, size, "%c%s%se%d", digits[0], count > 1 ? "." : "", digits + 1,
                          point - 1);
    else if (point >= count)
        length = snprintf(text, size, "%s%.*s", digits, value.tens, zeros);
    else if (point > 0)
        length = snprintf(text, size, "%.*s.%s", point, digits, digits + point);
    else
        length = snprintf(text, size, "0.%.*s%s", -point, zeros, digits);
    if (length < 0 || (size_t)length >= size)
        UNREACHABLE();
}

wat_float_text wat_format_float(uint64_t bits, uint32_t width)
{
    float_format format = format_of(width);
    wat_float_text result = {"-"};
    char *text = result.text + (bits >> (width - 1));
    size_t size = sizeof result.text - 1;
    bits &= low_bits(width - 1);

    uint64_t payload = bits & low_bits(format.fraction_bits);
    if (bits == 0)
        *text = '0';
    else if (bits < format.infinity)
        format_decimal(text, size, shortest_decimal(bits, format));
    else if (payload == 0 || payload == UINT64_C(1) << (format.fraction_bits - 1))
        (void)snprintf(text, size, payload ? "nan" : "inf");
    else
        (void)snprintf(text, size, "nan:0x%" PRIx64, payload);
    return result;
}
