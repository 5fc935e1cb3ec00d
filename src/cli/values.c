/* The arguments and results of --invoke, as text. */

#include "cli/values.h"

#include "cli/report.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const expectations[] = {
    [WEFT_I32] = "an i32",
    [WEFT_I64] = "an i64",
    [WEFT_F32] = "an f32",
    [WEFT_F64] = "an f64",
    [WEFT_V128] = "a v128, as 0x and up to 32 digits",
    [WEFT_REF] = "null",
};

static bool is_hexadecimal(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0;
}

/* `most` is the largest unsigned number of the width. */
static bool parse_integer(const char *text, uint64_t most, weft_datum *value)
{
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    char *rest;
    errno = 0;
    uint64_t magnitude = strtoull(text, &rest, is_hexadecimal(text) ? 16 : 10);
    value->i64 = (int64_t)((is_negative ? -magnitude : magnitude) & most);
    return isdigit((unsigned char)*text) && !*rest && errno == 0 &&
           magnitude <= (is_negative ? most / 2 + 1 : most);
}

static bool parse_float(const char *text, weft_type type, weft_datum *value)
{
    char *rest;
    if (type == WEFT_F32)
        value->f32 = strtof(text, &rest);
    else
        value->f64 = strtod(text, &rest);
    return *text && !*rest;
}

static bool parse_vector(const char *text, weft_datum *value)
{
    if (!is_hexadecimal(text))
        return false;
    const char *digits = text + 2;
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[count] || count == 0 || count > 2 * sizeof value->v128)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char digit[] = {digits[count - 1 - i], '\0'};
        value->v128[i / 2] |= (uint8_t)(strtoul(digit, NULL, 16) << i % 2 * 4);
    }
    return true;
}

bool parse_value(const char *text, weft_type type, weft_datum *value)
{
    switch (type) {
    case WEFT_I32:
        return parse_integer(text, UINT32_MAX, value);
    case WEFT_I64:
        return parse_integer(text, UINT64_MAX, value);
    case WEFT_F32:
    case WEFT_F64:
        return parse_float(text, type, value);
    case WEFT_V128:
        return parse_vector(text, value);
    default:
        return strcmp(text, "null") == 0;
    }
}

weft_datum *values_parse(const command_line *line, const char *function, const weft_type *types,
                         uint32_t count)
{
    uint32_t given = line->operand_count - 1;
    if (given != count)
        usage_error(line, "'%s' takes %u argument%s, not %u", function, count,
                    count == 1 ? "" : "s", given);

    weft_datum *values = arena_zeroed(line->memory, weft_datum, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *text = line->operands[i + 1];
        if (!parse_value(text, types[i], &values[i]))
            usage_error(line, "argument %u of '%s' must be %s, not '%s'", i + 1, function,
                        expectations[types[i]], text);
    }
    return values;
}

static void print_float(double number, bool is_single)
{
    char text[32];
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    /* With few digits, %g would show 100 as 1e+02. */
    double shortest = strtod(text, NULL);
    if (strstr(text, "e+") && shortest > -1e15 && shortest < 1e15)
        printf("%.0f\n", number);
    else
        puts(text);
}

void value_print(weft_type type, weft_datum value)
{
    uint64_t halves[2];
    switch (type) {
    case WEFT_I32:
        printf("%" PRId32 "\n", value.i32);
        break;
    case WEFT_I64:
        printf("%" PRId64 "\n", value.i64);
        break;
    case WEFT_F32:
    case WEFT_F64:
        print_float(type == WEFT_F32 ? value.f32 : value.f64, type == WEFT_F32);
        break;
    case WEFT_V128:
        memcpy(halves, value.v128, sizeof halves);
        printf("0x%016" PRIx64 "%016" PRIx64 "\n", halves[1], halves[0]);
        break;
    default:
        puts(value.pointer ? "ref" : "null");
    }
}
