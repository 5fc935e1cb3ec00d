/* The numbers of the text format. */
#pragma once

#include "base/common.h"

typedef enum wat_number_status {
    NUMBER_READ,
    NUMBER_MALFORMED,
    NUMBER_TOO_LARGE
} wat_number_status;

/* 16 or more for what is no digit. */
static inline uint32_t wat_digit_value(char character)
{
    uint32_t decimal = (uint32_t)(character - '0');
    uint32_t letter = (uint32_t)((character | 0x20) - 'a');
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}

/* Digits in this radix, with single underscores between them. */
wat_number_status wat_parse_digits(const char *text, const char *end, uint32_t radix,
                                   uint64_t *value);

/* Each of these reads all of its text as a number of `width` bits, and gives those bits. */
typedef wat_number_status wat_number_parser(const char *text, const char *end, uint32_t width,
                                            uint64_t *bits);
wat_number_parser wat_parse_unsigned;
wat_number_parser wat_parse_integer; /* signed or not */
wat_number_parser wat_parse_float;

typedef struct wat_float_text {
    char text[32];
} wat_float_text;

/* The fewest decimal digits that read back as these bits. */
wat_float_text wat_format_float(uint64_t bits, uint32_t width);
