/* Text to numbers. The hard cases of rounding are left to strtod, which is given only digits and
 * an exponent so that no locale can change its reading. */
#include "js/text/number.h"

#include <math.h>
#include <stdlib.h>

enum {
    DECISIVE_DIGITS = 768, /* of the later ones it matters only whether all are zero */
    EXACT_DIGITS = 15,
};

/* The integer that `digits` spell, times ten to `exponent`. */
typedef struct scanned_decimal {
    char digits[DECISIVE_DIGITS + 2 + NUMBER_TEXT_SIZE];
    uint32_t count;
    int64_t exponent;
} scanned_decimal;

static uint32_t unit_or_end(text_span text, uint32_t index)
{
    return index < text.length ? span_at(text, index) : 0;
}

static uint32_t scan_digits(text_span text, uint32_t index, scanned_decimal *number)
{
    for (uint32_t unit; digit_value(unit = unit_or_end(text, index)) < 10; index++) {
        if (number->count > DECISIVE_DIGITS) {
            number->exponent++;
            if (unit != '0')
                number->digits[DECISIVE_DIGITS] = '1';
        } else if (number->count > 0 || unit != '0') {
            number->digits[number->count++] = (char)unit;
        }
    }
    return index;
}

static uint32_t scan_exponent(text_span text, uint32_t start, scanned_decimal *number)
{
    if (unit_or_end(text, start) != 'e' && unit_or_end(text, start) != 'E')
        return start;
    uint32_t sign = unit_or_end(text, start + 1);
    uint32_t first = start + 1 + (sign == '+' || sign == '-');
    uint32_t index = first;
    int64_t exponent = 0;
    for (uint32_t digit; (digit = digit_value(unit_or_end(text, index))) < 10; index++)
        exponent = MIN(exponent * 10 + digit, (int64_t)UINT32_MAX);
    number->exponent += sign == '-' ? -exponent : exponent;
    return index > first ? index : start;
}

static double decimal_value(scanned_decimal *number)
{
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (number->count == 0)
        return 0;
    /* Clinger's short cut: one operation on exact operands rounds correctly. */
    if (number->count <= EXACT_DIGITS && llabs(number->exponent) < COUNT_OF(exact_powers)) {
        int64_t integer = 0;
        for (uint32_t i = 0; i < number->count; i++)
            integer = integer * 10 + (number->digits[i] - '0');
        double power = exact_powers[llabs(number->exponent)];
        return number->exponent < 0 ? (double)integer / power : (double)integer * power;
    }
    number->digits[number->count] = 'e';
    number_format_integer(number->exponent, number->digits + number->count + 1);
    return strtod(number->digits, NULL);
}

static uint32_t scan_decimal(text_span text, bool only_digits, double *value)
{
    scanned_decimal number;
    number.count = 0;
    number.exponent = 0;
    uint32_t end = scan_digits(text, 0, &number);
    if (!only_digits && unit_or_end(text, end) == '.') {
        uint32_t fraction = end + 1;
        end = scan_digits(text, fraction, &number);
        number.exponent -= end - fraction;
        if (end == 1)
            return 0;
    }
    if (!only_digits && end > 0)
        end = scan_exponent(text, end, &number);
    *value = decimal_value(&number);
    return end;
}

uint32_t number_scan_decimal(text_span text, double *value)
{
    return scan_decimal(text, false, value);
}

uint32_t number_scan_integer(text_span text, uint32_t radix, double *value)
{
    if (radix == 10)
        return scan_decimal(text, true, value);

    /* Digits past the first 58 bits only scale the number and break ties, which is exact in a
     * radix that is a power of two. The standard lets the others approximate. */
    uint64_t leading = 0;
    double scale = 1;
    uint32_t index = 0;
    for (uint32_t digit; (digit = digit_value(unit_or_end(text, index))) < radix; index++) {
        if (leading < UINT64_MAX / 64) {
            leading = leading * radix + digit;
        } else {
            leading |= digit != 0;
            scale *= radix;
        }
    }
    *value = (double)leading * scale;
    return index;
}

uint32_t number_scan_hex(text_span text, uint32_t index, uint32_t count)
{
    uint32_t value = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t digit = digit_value(unit_or_end(text, index + i));
        if (digit >= 16)
            return NO_INDEX;
        value = value * 16 + digit;
    }
    return value;
}

static uint32_t scan_signed(text_span text, double *value)
{
    uint32_t sign = unit_or_end(text, 0);
    uint32_t start = sign == '+' || sign == '-';
    text_span infinity = span_of_latin1("Infinity", strlen("Infinity"));
    uint32_t length = number_scan_decimal(span_slice(text, start, text.length), value);
    if (length == 0) {
        if (!span_matches_at(text, start, infinity))
            return 0;
        *value = INFINITY;
        length = infinity.length;
    }
    if (sign == '-')
        *value = -*value;
    return start + length;
}

static uint32_t prefixed_radix(text_span text)
{
    if (text.length <= 2 || span_at(text, 0) != '0')
        return 10;
    uint32_t letter = span_at(text, 1) | ('a' - 'A');
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

/* Whether it is a few decimal digits and nothing else, as most numbers are. */
static bool is_short_integer(text_span text, double *value)
{
    enum { MOST_DIGITS = 15 };
    if (text.is_wide || text.length == 0 || text.length > MOST_DIGITS)
        return false;
    int64_t integer = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t digit = text.narrow[i] - (uint32_t)'0';
        if (digit > 9)
            return false;
        integer = integer * 10 + digit;
    }
    *value = (double)integer;
    return true;
}

double number_from_text(text_span text)
{
    double value = NAN;
    if (is_short_integer(text, &value))
        return value;
    text = span_trim_end(span_trim_start(text));
    if (text.length == 0)
        return 0;
    uint32_t radix = prefixed_radix(text);
    uint32_t length =
        radix == 10 ? scan_signed(text, &value)
                    : 2 + number_scan_integer(span_slice(text, 2, text.length), radix, &value);
    return length == text.length ? value : NAN;
}

double number_from_prefix(text_span text)
{
    double value = NAN;
    return scan_signed(span_trim_start(text), &value) > 0 ? value : NAN;
}

static bool skip_prefix(text_span *text, const char *prefix)
{
    text_span part = span_of_latin1(prefix, (uint32_t)strlen(prefix));
    if (!span_matches_at(*text, 0, part))
        return false;
    *text = span_slice(*text, part.length, text->length);
    return true;
}

double integer_from_prefix(text_span text, uint32_t radix)
{
    double number;
    if ((radix == 0 || radix == 10) && is_short_integer(text, &number))
        return number;
    text = span_trim_start(text);
    bool is_negative = !skip_prefix(&text, "+") && skip_prefix(&text, "-");
    if ((radix == 0 || radix == 16) && (skip_prefix(&text, "0x") || skip_prefix(&text, "0X")))
        radix = 16;
    if (radix == 1 || radix > NOT_A_DIGIT ||
        number_scan_integer(text, radix ? radix : 10, &number) == 0)
        return NAN;
    return is_negative ? -number : number;
}
