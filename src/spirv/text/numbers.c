/* A float is written in decimal where that is exact enough to read back, and else in hexadecimal.
 * There the exponent after the largest finite one stands for infinities and NaNs: a 32-bit 0x1p+128
 * is infinite, and 0x1.8p+128 is a quiet NaN. A long double holds all such values of every format.
 */

#include "spirv/text/numbers.h"

#include "os/locale.h"
#include "spirv/grammar.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(LDBL_MAX_EXP > DBL_MAX_EXP, "a long double must hold 0x1p+1024");

static const struct float_format {
    uint32_t encoding;
    uint8_t width;
    uint8_t fraction_bits;
} float_formats[] = {
    {NO_INDEX, 16, 10},
    {NO_INDEX, 32, 23},
    {NO_INDEX, 64, 52},
    {SpvFPEncodingBFloat16KHR, 16, 7},
    {SpvFPEncodingFloat8E4M3EXT, 8, 3},
    {SpvFPEncodingFloat8E5M2EXT, 8, 2},
};

spirv_number_type spirv_number_type_of(uint32_t opcode, const uint32_t *operands, uint32_t count)
{
    if (opcode == SpvOpTypeInt && count == 2 && operands[0] <= 64)
        return (spirv_number_type){(uint8_t)operands[0], 0, operands[1] != 0};
    for (uint32_t i = 0; opcode == SpvOpTypeFloat && count && i < COUNT_OF(float_formats); i++) {
        const struct float_format *format = &float_formats[i];
        if (format->width == operands[0] &&
            format->encoding == (count > 1 ? operands[1] : NO_INDEX))
            return (spirv_number_type){format->width, format->fraction_bits, true};
    }
    return (spirv_number_type){0};
}

static uint64_t low_bits(uint32_t count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static uint64_t sign_bit(spirv_number_type type)
{
    return UINT64_C(1) << (type.width - 1);
}

static uint64_t extend_sign(uint64_t bits, spirv_number_type type)
{
    return type.is_signed && (bits & sign_bit(type)) ? bits | ~low_bits(type.width) : bits;
}

static int exponent_bias(spirv_number_type type)
{
    return (1 << (type.width - type.fraction_bits - 2)) - 1;
}

/* ---- Reading ---- */

static bool is_hexadecimal(const char *digits)
{
    return digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
}

static bool parse_integer(const char *digits, bool is_negative, spirv_number_type type,
                          uint64_t *bits)
{
    char *rest;
    errno = 0;
    uint64_t size = strtoull(digits, &rest, 0);
    if (errno || *rest)
        return false;
    if (is_negative) {
        *bits = -size;
        return type.is_signed && size <= sign_bit(type);
    }
    /* Hexadecimal gives the bits, the sign's included. */
    *bits = extend_sign(size, type);
    return size <= low_bits(type.width) >> (type.is_signed && !is_hexadecimal(digits));
}

/* The bits of a value without a sign, cut toward zero. Past the last exponent they overflow. */
static uint64_t encode_float(long double size, spirv_number_type type)
{
    int least = 1 - exponent_bias(type);
    int exponent = size == 0 ? least : MAX(ilogbl(size), least);
    if (exponent > exponent_bias(type) + 1)
        return UINT64_MAX;
    /* The leading one, if there is one, carries into the exponent. */
    return ((uint64_t)(exponent - least) << type.fraction_bits) +
           (uint64_t)scalbnl(size, type.fraction_bits - exponent);
}

static bool parse_float(const char *digits, bool is_negative, spirv_number_type type,
                        uint64_t *bits)
{
    char *rest;
    bool is_exact = is_hexadecimal(digits);
    locale_t outer = uselocale(os_c_locale());
    long double size = is_exact           ? strtold(digits, &rest)
                       : type.width == 64 ? strtod(digits, &rest)
                                          : strtof(digits, &rest);
    uselocale(outer);

    uint64_t infinity = low_bits(type.width - 1u) & ~low_bits(type.fraction_bits);
    bool has_infinity = type.fraction_bits != 3; /* E4M3 has numbers there, and one NaN */
    *bits = encode_float(size, type);
    if (*rest || (is_exact && !strpbrk(digits, "pP")) ||
        (!is_exact && *bits >= (has_infinity ? infinity : sign_bit(type) - 1)))
        return false;
    *bits = (*bits < sign_bit(type) ? *bits : infinity) | (is_negative ? sign_bit(type) : 0);
    return true;
}

bool spirv_parse_number(const char *text, spirv_number_type type, uint64_t *bits)
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    if (!isdigit((unsigned char)digits[0]) && digits[0] != '.')
        return false;
    return (type.fraction_bits ? parse_float : parse_integer)(digits, text[0] == '-', type, bits);
}

/* ---- Writing ---- */

void spirv_print_decimal(arena *memory, text_buffer *text, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    text_append(memory, text, digits + start, sizeof digits - start);
}

static void print_hexadecimal_float(arena *memory, text_buffer *text, spirv_number_type type,
                                    uint64_t significand, int exponent)
{
    for (; significand && !(significand >> type.fraction_bits); exponent--)
        significand <<= 1;
    int digits = (type.fraction_bits + 3) / 4;
    uint64_t fraction = (significand & low_bits(type.fraction_bits))
                        << (4 * digits - type.fraction_bits);
    for (; digits > 0 && fraction % 16 == 0; digits--)
        fraction /= 16;
    text_print(memory, text, "0x%d%s%.*" PRIx64 "p%+d", significand != 0, digits ? "." : "", digits,
               fraction, significand ? exponent : 0);
}

static void print_float(arena *memory, text_buffer *text, spirv_number_type type, uint64_t bits)
{
    int bias = exponent_bias(type);
    int biased = (int)((bits & ~sign_bit(type)) >> type.fraction_bits);
    int exponent = MAX(biased, 1) - bias;
    uint64_t significand = (bits & low_bits(type.fraction_bits)) | (uint64_t)(biased != 0)
                                                                       << type.fraction_bits;
    if (bits & sign_bit(type))
        text_append(memory, text, "-", 1);
    if (type.width < 32 || exponent > bias || (biased == 0 && significand)) {
        print_hexadecimal_float(memory, text, type, significand, exponent);
        return;
    }

    char digits[32];
    locale_t outer = uselocale(os_c_locale());
    snprintf(digits, sizeof digits, "%.*g", type.width == 64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
             scalbn((double)significand, exponent - type.fraction_bits));
    uselocale(outer);
    text_append(memory, text, digits, strlen(digits));
}

static uint64_t join_words(spirv_number_type type, const uint32_t *words)
{
    return words[0] | (type.width > 32 ? (uint64_t)words[1] << 32 : 0);
}

bool spirv_is_canonical(spirv_number_type type, const uint32_t *words)
{
    uint64_t given = join_words(type, words), bits = given & low_bits(type.width);
    uint64_t extended = type.fraction_bits ? bits : extend_sign(bits, type);
    return given == (type.width > 32 ? extended : (uint32_t)extended);
}

void spirv_print_number(arena *memory, text_buffer *text, spirv_number_type type,
                        const uint32_t *words)
{
    uint64_t bits = join_words(type, words) & low_bits(type.width);
    if (type.fraction_bits) {
        print_float(memory, text, type, bits);
    } else if (type.is_signed && (bits & sign_bit(type))) {
        text_append(memory, text, "-", 1);
        spirv_print_decimal(memory, text, -extend_sign(bits, type));
    } else {
        spirv_print_decimal(memory, text, bits);
    }
}
