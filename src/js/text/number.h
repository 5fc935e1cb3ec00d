/* Numbers to text and back, as ECMAScript prescribes, whatever the process's locale. */
#pragma once

#include "js/text/span.h"

enum {
    NUMBER_TEXT_SIZE = 32,        /* holds any number in decimal, and a terminator */
    NUMBER_LONG_TEXT_SIZE = 1104, /* holds any number in any radix and format */
    NUMBER_MAX_PRECISION = 100,
};

/* These write a terminated string and return its length. */

/* Number::toString: the fewest digits that read back as `value`. */
uint32_t number_format(double value, char text[NUMBER_TEXT_SIZE]);
uint32_t number_format_integer(int64_t value, char text[NUMBER_TEXT_SIZE]);
uint32_t number_format_radix(double value, uint32_t radix, char text[NUMBER_LONG_TEXT_SIZE]);

/* toFixed, toExponential and toPrecision of a finite value. To toExponential, NO_INDEX means as
 * many digits as are needed. */
uint32_t number_format_fixed(double value, uint32_t decimals, char text[NUMBER_LONG_TEXT_SIZE]);
uint32_t number_format_exponential(double value, uint32_t decimals,
                                   char text[NUMBER_LONG_TEXT_SIZE]);
uint32_t number_format_precision(double value, uint32_t digits, char text[NUMBER_LONG_TEXT_SIZE]);

/* StringToNumber: NaN unless all of `text`, less white space, is a number. */
double number_from_text(text_span text);

/* These read the longest prefix of `text` that is an unsigned number, and return its length, which
 * is 0 if there is none. The first reads `12`, `1.`, `.5e-3` and the like; the second only digits.
 */
uint32_t number_scan_decimal(text_span text, double *value);
uint32_t number_scan_integer(text_span text, uint32_t radix, double *value);

/* parseFloat and parseInt. */
double number_from_prefix(text_span text);
double integer_from_prefix(text_span text, uint32_t radix);

enum { NOT_A_DIGIT = 36 };

/* The value of a digit in any radix up to 36, or NOT_A_DIGIT. */
static inline uint32_t digit_value(uint32_t character)
{
    if (character - '0' < 10)
        return character - '0';
    uint32_t letter = (character | ('a' - 'A')) - 'a';
    return letter < 26 ? letter + 10 : NOT_A_DIGIT;
}

/* The value of exactly `count` hexadecimal digits at `index`, or NO_INDEX if they are not there. */
uint32_t number_scan_hex(text_span text, uint32_t index, uint32_t count);
