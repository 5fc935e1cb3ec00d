#include "tools/ir_reader/lexer.h"

#include "base/error.h"
#include "base/text.h"
#include "ir/text/spelling.h"
#include "os/locale.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NOT_A_DIGIT = 16 };

void fail_at(lexer *input, text_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    input->error = error_from_list(WEFT_INVALID, format, arguments);
    va_end(arguments);
    weft_error_set_place(input->error, "%u:%u", place.line, place.column);
    longjmp(input->escape, 1);
}

void fail_expecting(lexer *input, const char *expected)
{
    token found = input->next;
    if (found.kind == TOKEN_END_OF_FILE || found.kind == TOKEN_END_OF_LINE)
        fail_at(input, found.place, "expected %s, but the %s ends", expected,
                found.kind == TOKEN_END_OF_FILE ? "file" : "line");
    fail_at(input, found.place, "expected %s, but found '%.*s'", expected, TOKEN_SHOWN(found));
}

/* ---- Scanning ---- */

static bool skip_text(lexer *input, const char *text)
{
    size_t length = strlen(text);
    if ((size_t)(input->end - input->at) < length || memcmp(input->at, text, length) != 0)
        return false;
    input->at += length;
    return true;
}

static text_place current_place(const lexer *input)
{
    return (text_place){input->line, (uint32_t)(input->at - input->line_start) + 1};
}

static void skip_blanks(lexer *input)
{
    while (input->at < input->end && (*input->at == ' ' || *input->at == '\t'))
        input->at++;
    if (skip_text(input, ";"))
        input->at = find_line_end(input->at, input->end);
}

static void scan_quoted(lexer *input)
{
    while (!skip_text(input, "\"")) {
        if (input->at == input->end || (uint8_t)*input->at < ' ')
            fail_at(input, input->next.place, "the name has no closing quote");
        input->at++;
    }
}

static token_kind scan_token(lexer *input)
{
    if (input->at == input->end)
        return TOKEN_END_OF_FILE;
    size_t line_end = line_end_size(input->at, input->end);
    if (line_end > 0) {
        input->at += line_end;
        input->line++;
        input->line_start = input->at;
        return TOKEN_END_OF_LINE;
    }
    if (skip_text(input, "->"))
        return TOKEN_MARK;
    if (skip_text(input, "@\"")) {
        scan_quoted(input);
        return TOKEN_GLOBAL;
    }

    char first = *input->at++;
    if (first && strchr("(){}[],:=", first))
        return TOKEN_MARK;
    token_kind kind = first == '%'   ? TOKEN_VALUE
                      : first == '$' ? TOKEN_VARIABLE
                      : first == '@' ? TOKEN_GLOBAL
                                     : TOKEN_WORD;
    if (kind == TOKEN_WORD && !is_word_character(first))
        fail_at(input, input->next.place,
                first > ' ' && first <= '~' ? "unexpected '%c'" : "unexpected byte 0x%02x",
                (uint8_t)first);
    if (kind != TOKEN_WORD && (input->at == input->end || !is_word_character(*input->at)))
        fail_at(input, input->next.place, "'%c' is not followed by a name", first);
    while (input->at < input->end && is_word_character(*input->at))
        input->at++;
    return kind;
}

token take_token(lexer *input)
{
    token taken = input->next;
    skip_blanks(input);
    input->next = (token){.text = input->at, .place = current_place(input)};
    input->next.kind = scan_token(input);
    input->next.length = (uint32_t)(input->at - input->next.text);
    return taken;
}

void lexer_start(lexer *input, const char *text, size_t size)
{
    input->at = text + byte_order_mark_size(text, size);
    input->end = text + size;
    input->line_start = input->at;
    input->line = 1;
    do
        take_token(input);
    while (input->next.kind == TOKEN_END_OF_LINE);
}

/* ---- Expecting ---- */

bool accept_token(lexer *input, const char *text)
{
    if (!token_is(input->next, text))
        return false;
    take_token(input);
    return true;
}

void expect_token(lexer *input, const char *text)
{
    if (accept_token(input, text))
        return;
    char quoted[32];
    (void)snprintf(quoted, sizeof quoted, "'%s'", text);
    fail_expecting(input, quoted);
}

token expect_kind(lexer *input, token_kind kind, const char *description)
{
    if (input->next.kind != kind)
        fail_expecting(input, description);
    return take_token(input);
}

void expect_line_end(lexer *input)
{
    if (input->next.kind != TOKEN_END_OF_LINE && input->next.kind != TOKEN_END_OF_FILE)
        fail_expecting(input, "the end of the line");
    while (input->next.kind == TOKEN_END_OF_LINE)
        take_token(input);
}

uint8_t accept_type(lexer *input)
{
    for (uint32_t type = WEFT_I32; type < TYPE_LIMIT; type++)
        if (accept_token(input, type_name(type)))
            return (uint8_t)type;
    return TYPE_NONE;
}

uint8_t expect_type(lexer *input)
{
    uint8_t type = accept_type(input);
    if (type == TYPE_NONE)
        fail_expecting(input, "a type");
    return type;
}

/* ---- Numbers and names ---- */

static uint32_t digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return (uint32_t)(character - '0');
    int lower = character | ('a' - 'A');
    return lower >= 'a' && lower <= 'f' ? (uint32_t)(lower - 'a' + 10) : NOT_A_DIGIT;
}

static const char *next_word(lexer *input, const char *description)
{
    if (input->next.kind != TOKEN_WORD)
        fail_expecting(input, description);
    return arena_string(input->memory, input->next.text, input->next.length);
}

uint64_t expect_integer(lexer *input, int64_t lowest, uint64_t highest)
{
    const char *digits = next_word(input, "an integer");
    bool is_negative = *digits == '-';
    digits += is_negative;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (*end || digit_value(*digits) > 9)
        fail_expecting(input, "an integer");
    if (errno || magnitude > (is_negative ? -(uint64_t)lowest : highest))
        fail_at(input, input->next.place, "%.*s is not from %" PRId64 " to %" PRIu64,
                TOKEN_SHOWN(input->next), lowest, highest);
    take_token(input);
    return is_negative ? -magnitude : magnitude;
}

static weft_datum expect_float(lexer *input, uint32_t type)
{
    const char *digits = next_word(input, "a number");
    weft_datum datum = {0};
    char *end;
    errno = 0;
    if (type == WEFT_F32)
        datum.f32 = strtof_l(digits, &end, os_c_locale());
    else
        datum.f64 = strtod_l(digits, &end, os_c_locale());
    if (*end)
        fail_expecting(input, "a number");
    if (errno && isinf(type == WEFT_F32 ? datum.f32 : datum.f64))
        fail_at(input, input->next.place, "%.*s is too large for %s", TOKEN_SHOWN(input->next),
                type_name(type));
    take_token(input);
    return datum;
}

wide_datum expect_vector(lexer *input, uint32_t type)
{
    const char *description = type == WEFT_V128 ? "0x and up to 32 hexadecimal digits"
                                                : "0x and up to 64 hexadecimal digits";
    const char *digits = next_word(input, description);
    uint32_t length = input->next.length;
    wide_datum datum = {0};
    if (strncmp(digits, "0x", 2) != 0 || length == 2 || length - 2 > 2 * type_size(type))
        fail_expecting(input, description);
    for (uint32_t i = 0; i < length - 2; i++) {
        uint32_t digit = digit_value(digits[length - 1 - i]);
        if (digit == NOT_A_DIGIT)
            fail_expecting(input, description);
        datum.bytes[i / 2] |= (uint8_t)(digit << (i % 2 * 4));
    }
    take_token(input);
    return datum;
}

weft_datum expect_literal(lexer *input, uint32_t type)
{
    if ((type == WEFT_F32 || type == WEFT_F64) && !accept_token(input, "bits"))
        return expect_float(input, type);
    weft_datum datum = {0};
    uint64_t mask = type_mask(type);
    datum.i64 = (int64_t)(expect_integer(input, (int64_t) ~(mask >> 1), mask) & mask);
    return datum;
}

const char *global_name(lexer *input, token global)
{
    if (global.text[1] != '"')
        return arena_string(input->memory, global.text + 1, global.length - 1);

    char *name = arena_string(input->memory, global.text + 2, global.length - 3);
    char *out = name;
    for (const char *at = name; *at; at++) {
        if (*at != '\\') {
            *out++ = *at;
            continue;
        }
        uint32_t high = digit_value(at[1]);
        uint32_t low = high == NOT_A_DIGIT ? NOT_A_DIGIT : digit_value(at[2]);
        if (low == NOT_A_DIGIT || high + low == 0)
            fail_at(input, global.place, "a backslash needs two hexadecimal digits, from 01 to ff");
        *out++ = (char)(high << 4 | low);
        at += 2;
    }
    *out = '\0';
    return name;
}
