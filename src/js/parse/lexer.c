/* Reads tokens from a script's source. */

#include "js/parse/lexer.h"

#include "js/parse/compile.h"
#include "js/text/number.h"
#include "js/text/unicode.h"
#include "js/values/bigint.h"

#include <stdarg.h>
#include <stdio.h>

enum { END_OF_TEXT = MAX_CODE_POINT + 1, BAD_ESCAPE, MAX_MESSAGE_SIZE = 256 };

#define SPELLING(name, spelling) [TOKEN_##name] = spelling,
static const char *const spellings[TOKEN_COUNT] = {JS_PUNCTUATORS(SPELLING) JS_KEYWORDS(SPELLING)};

const char *js_token_spelling(js_token_kind kind)
{
    return spellings[kind];
}

void js_register_keywords(js_vm *vm)
{
    for (uint32_t kind = TOKEN_NAME + 1; kind < TOKEN_COUNT; kind++) {
        js_string *word = js_intern(vm, js_string_from_text(vm, spellings[kind]));
        word->cell.flags |= (uint16_t)(kind << JS_STRING_KEYWORD_SHIFT);
        js_list_push(vm, &vm->permanent, js_string_value(word));
    }
}

void js_syntax_error(const js_lexer *lexer, uint32_t position, const char *format, ...)
{
    char message[MAX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    js_throw_syntax_error_at(lexer->vm, (js_place){lexer->script, position},
                             js_string_from_text(lexer->vm, message));
}

void js_lexer_open(js_lexer *lexer, js_vm *vm, js_script *script)
{
    *lexer = (js_lexer){.vm = vm, .script = script};
    lexer->text = js_span(script->source);
    lexer->is_module = script->cell.flags & JS_SCRIPT_IS_MODULE;
    for (uint32_t kind = TOKEN_NUMBER - 1; kind > TOKEN_END; kind--)
        lexer->first_punctuator[(uint8_t)spellings[kind][0]] = (uint8_t)kind;
}

static inline uint32_t unit_at(const js_lexer *lexer, uint32_t at)
{
    return at < lexer->text.length ? span_at(lexer->text, at) : END_OF_TEXT;
}

/* The length of `ascii` if it stands at `at`, else 0. */
static inline uint32_t match(const js_lexer *lexer, uint32_t at, const char *ascii)
{
    uint32_t length = 0;
    for (; ascii[length]; length++)
        if (unit_at(lexer, at + length) != (uint8_t)ascii[length])
            return 0;
    return length;
}

static inline bool is_digit(uint32_t unit)
{
    return unit - '0' < 10;
}

static const bool name_parts[MAX_ASCII + 1] = {
    ['$'] = true, ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true};

static inline bool is_ascii_name_part(uint32_t unit)
{
    return unit <= MAX_ASCII && name_parts[unit];
}

static uint32_t skip_block_comment(js_lexer *lexer, uint32_t start)
{
    for (uint32_t at = start + 2;
         (at = span_find_in_line(lexer->text, at, '*', '*')) < lexer->text.length; at++) {
        uint32_t unit = span_at(lexer->text, at);
        if (unit == '*' && unit_at(lexer, at + 1) == '/')
            return at + 2;
        lexer->token.starts_line |= is_line_terminator(unit);
    }
    js_syntax_error(lexer, start, "the comment never ends");
}

static bool starts_odd_comment(const js_lexer *lexer, uint32_t at, uint32_t unit)
{
    if (unit == '<' && !lexer->is_module)
        return match(lexer, at, "<!--");
    if (unit == '-' && !lexer->is_module)
        return (lexer->token.starts_line || !lexer->token.previous_end) && match(lexer, at, "-->");
    return at == 0 && match(lexer, at, "#!");
}

/* Those that start no comment. */
static const bool starts_token[MAX_ASCII + 1] = {['!' ... '"'] = true,
                                                 ['$' ... ','] = true,
                                                 ['.'] = true,
                                                 ['0' ... ';'] = true,
                                                 ['=' ... '~'] = true};

static inline uint32_t skip_space(js_lexer *lexer, uint32_t at)
{
    for (;;) {
        uint32_t unit = unit_at(lexer, at);
        if (unit <= MAX_ASCII && starts_token[unit])
            return at;
        if (unit == ' ') {
            at++;
        } else if (is_line_terminator(unit)) {
            lexer->token.starts_line = true;
            at++;
        } else if (unit == '/' && unit_at(lexer, at + 1) == '*') {
            at = skip_block_comment(lexer, at);
        } else if (unit == '/' ? unit_at(lexer, at + 1) == '/'
                               : starts_odd_comment(lexer, at, unit)) {
            at = span_find_line_end(lexer->text, at);
        } else if ((unit < ' ' || unit > MAX_ASCII) && is_white_space(unit)) {
            at++;
        } else {
            return at;
        }
    }
}

static uint32_t read_hex(const js_lexer *lexer, uint32_t *at, uint32_t count)
{
    uint32_t value = number_scan_hex(lexer->text, *at, count);
    if (value == NO_INDEX)
        return BAD_ESCAPE;
    *at += count;
    return value;
}

/* What follows a `\u`. */
static uint32_t read_unicode_escape(const js_lexer *lexer, uint32_t *at)
{
    if (unit_at(lexer, *at) != '{')
        return read_hex(lexer, at, 4);
    uint32_t end = *at + 1;
    uint32_t value = 0;
    for (; digit_value(unit_at(lexer, end)) < 16 && value <= MAX_CODE_POINT; end++)
        value = value * 16 + digit_value(unit_at(lexer, end));
    if (end == *at + 1 || value > MAX_CODE_POINT || unit_at(lexer, end) != '}')
        return BAD_ESCAPE;
    *at = end + 1;
    return value;
}

static js_value interned(const js_lexer *lexer, js_builder *text)
{
    return js_string_value(js_intern(lexer->vm, js_builder_finish(lexer->vm, text)));
}

static js_value interned_source(const js_lexer *lexer, uint32_t start, uint32_t end)
{
    return js_string_value(js_intern_substring(lexer->vm, lexer->script->source, start, end));
}

/* One with escapes, or with characters beyond ASCII; or a private name. */
static __attribute__((noinline)) void read_odd_name(js_lexer *lexer)
{
    js_token *token = &lexer->token;
    js_builder name = {0};
    bool has_escape = false;
    bool is_private = unit_at(lexer, token->start) == '#';
    uint32_t at = token->start + is_private;
    if (is_private)
        js_append_unit(lexer->vm, &name, '#');
    while (at < lexer->text.length) {
        bool is_first = name.length == is_private;
        uint32_t character = span_code_point_at(lexer->text, at);
        uint32_t next = at + 1 + (character >= FIRST_SUPPLEMENTARY);
        bool is_escape = character == '\\';
        if (is_escape)
            character =
                unit_at(lexer, next++) == 'u' ? read_unicode_escape(lexer, &next) : BAD_ESCAPE;
        bool fits = character <= MAX_CODE_POINT &&
                    (is_first ? is_identifier_start(character) : is_identifier_part(character));
        if (!fits && is_escape)
            js_syntax_error(lexer, at, "invalid escape in a name");
        if (!fits && is_first)
            js_syntax_error(lexer, at, "unexpected character U+%04X", character);
        if (!fits)
            break;
        js_append_code_point(lexer->vm, &name, character);
        has_escape |= is_escape;
        at = next;
    }
    token->end = at;
    token->value = interned(lexer, &name);
    token->kind = has_escape ? TOKEN_NAME : js_keyword_of(token->value);
    if (is_private && name.length == 1)
        js_syntax_error(lexer, token->start, "unexpected '#'");
    if (is_private)
        token->kind = TOKEN_PRIVATE_NAME;
}

static inline void read_name(js_lexer *lexer)
{
    js_token *token = &lexer->token;
    uint32_t at = token->start;
    uint32_t unit;
    uint32_t hash = JS_HASH_START;
    for (; is_ascii_name_part(unit = unit_at(lexer, at)); at++)
        hash = js_hash_unit(hash, unit);
    if (UNLIKELY(unit == '\\' || unit > MAX_ASCII || at == token->start)) {
        read_odd_name(lexer);
        return;
    }
    token->end = at;
    token->value =
        js_string_value(js_intern_hashed(lexer->vm, lexer->script->source, token->start, at, hash));
    token->kind = js_keyword_of(token->value);
}

static uint32_t radix_of_prefix(uint32_t letter)
{
    letter |= 'a' - 'A';
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

/* A separator may stand between two digits. */
static uint32_t skip_digits(const js_lexer *lexer, uint32_t start, uint32_t radix)
{
    uint32_t at = start;
    while (digit_value(unit_at(lexer, at)) < radix ||
           (unit_at(lexer, at) == '_' && at > start && digit_value(unit_at(lexer, at + 1)) < radix))
        at++;
    return at;
}

static uint32_t skip_fraction_and_exponent(const js_lexer *lexer, uint32_t at)
{
    if (unit_at(lexer, at) == '.')
        at = skip_digits(lexer, at + 1, 10);
    if (unit_at(lexer, at) != 'e' && unit_at(lexer, at) != 'E')
        return at;
    uint32_t digits = at + 1 + (unit_at(lexer, at + 1) == '+' || unit_at(lexer, at + 1) == '-');
    return is_digit(unit_at(lexer, digits)) ? skip_digits(lexer, digits, 10) : at;
}

static text_span without_separators(const js_lexer *lexer, uint32_t start, uint32_t end)
{
    text_span digits = span_slice(lexer->text, start, end);
    if (span_find_in_line(digits, 0, '_', '_') >= digits.length)
        return digits;
    js_builder text = {0};
    for (uint32_t i = 0; i < digits.length; i++)
        if (span_at(digits, i) != '_')
            js_append_unit(lexer->vm, &text, span_at(digits, i));
    return js_span(js_builder_finish(lexer->vm, &text));
}

static __attribute__((noinline)) void read_number(js_lexer *lexer)
{
    js_token *token = &lexer->token;
    bool starts_with_zero = unit_at(lexer, token->start) == '0';
    uint32_t radix = starts_with_zero ? radix_of_prefix(unit_at(lexer, token->start + 1)) : 10;
    uint32_t start = radix == 10 ? token->start : token->start + 2;
    uint32_t integer_end = start;
    if (starts_with_zero && radix == 10) { /* takes no separators, and may be octal */
        bool is_octal = true;
        for (; is_digit(unit_at(lexer, integer_end)); integer_end++)
            is_octal &= unit_at(lexer, integer_end) < '8';
        token->is_legacy_octal = integer_end > start + 1;
        radix = token->is_legacy_octal && is_octal ? 8 : 10;
    } else {
        integer_end = skip_digits(lexer, start, radix);
    }
    uint32_t end = radix == 10 ? skip_fraction_and_exponent(lexer, integer_end) : integer_end;
    token->kind = TOKEN_NUMBER;
    bool is_bigint = unit_at(lexer, end) == 'n' && end == integer_end && !token->is_legacy_octal;
    token->end = end + is_bigint;
    uint32_t next = unit_at(lexer, token->end);
    if (end == start || is_ascii_name_part(next) || next == '\\')
        js_syntax_error(lexer, token->start, "invalid number");

    if (is_bigint) {
        token->value = js_bigint_value(
            js_bigint_from_text(lexer->vm, without_separators(lexer, token->start, end)));
        return;
    }
    text_span digits = without_separators(lexer, start, end);
    double number = 0;
    if (radix == 10)
        number_scan_decimal(digits, &number);
    else
        number_scan_integer(digits, radix, &number);
    token->value = js_number(number);
}

static uint32_t read_octal_escape(js_lexer *lexer, uint32_t *at, uint32_t first)
{
    lexer->token.is_legacy_octal |= first != '0' || is_digit(unit_at(lexer, *at));
    if (first >= '8')
        return first;
    uint32_t value = first - '0';
    for (uint32_t left = first <= '3' ? 2 : 1; left && digit_value(unit_at(lexer, *at)) < 8; left--)
        value = value * 8 + digit_value(unit_at(lexer, (*at)++));
    return value;
}

/* Appends what follows a backslash. False if that is malformed. */
static bool read_escape(js_lexer *lexer, uint32_t *at, js_builder *text)
{
    static const char letters[] = "bfnrtv";
    uint32_t unit = unit_at(lexer, *at);
    if (unit == END_OF_TEXT)
        return true;
    ++*at;
    if (is_line_terminator(unit)) {
        *at += unit == '\r' && unit_at(lexer, *at) == '\n';
        return true;
    }
    const char *letter = unit && unit <= MAX_ASCII ? strchr(letters, (int)unit) : NULL;
    if (letter)
        unit = (uint8_t) "\b\f\n\r\t\v"[letter - letters];
    else if (unit == 'x')
        unit = read_hex(lexer, at, 2);
    else if (unit == 'u')
        unit = read_unicode_escape(lexer, at);
    else if (is_digit(unit))
        unit = read_octal_escape(lexer, at, unit);
    if (unit != BAD_ESCAPE)
        js_append_code_point(lexer->vm, text, unit);
    return unit != BAD_ESCAPE;
}

static __attribute__((noinline)) void read_string(js_lexer *lexer, uint32_t quote)
{
    js_token *token = &lexer->token;
    js_builder text = {0};
    uint32_t plain = token->start + 1;
    uint32_t at = plain;
    for (uint32_t unit; (unit = unit_at(lexer, at)) != quote;) {
        if (unit == '\n' || unit == '\r' || unit == END_OF_TEXT)
            js_syntax_error(lexer, token->start, "the string does not end on its line");
        if (unit != '\\') {
            at = span_find_in_line(lexer->text, at + 1, (uint8_t)quote, '\\');
            continue;
        }
        js_append_substring(lexer->vm, &text, lexer->script->source, plain, at++);
        if (!read_escape(lexer, &at, &text))
            js_syntax_error(lexer, at - 2, "invalid escape in a string");
        plain = at;
    }
    if (text.length)
        js_append_substring(lexer->vm, &text, lexer->script->source, plain, at);
    token->kind = TOKEN_STRING;
    token->end = at + 1;
    token->value = text.length ? interned(lexer, &text) : interned_source(lexer, plain, at);
}

static inline void read_punctuator(js_lexer *lexer, uint32_t kind)
{
    js_token *token = &lexer->token;
    uint32_t length = 1;
    while (kind > TOKEN_TILDE &&
           (!(length = match(lexer, token->start, spellings[kind])) ||
            (kind == TOKEN_OPTIONAL && is_digit(unit_at(lexer, token->start + 2)))))
        kind++;
    token->kind = (js_token_kind)kind;
    token->end = token->start + length;
}

void js_lexer_advance(js_lexer *lexer)
{
    js_token *token = &lexer->token;
    token->previous_end = token->end;
    token->starts_line = token->is_legacy_octal = false;
    uint32_t at = token->start = skip_space(lexer, token->end);
    uint32_t unit = unit_at(lexer, at);
    if (is_digit(unit) || (unit == '.' && is_digit(unit_at(lexer, at + 1)))) {
        read_number(lexer);
    } else if (unit <= MAX_ASCII && lexer->first_punctuator[unit]) {
        read_punctuator(lexer, lexer->first_punctuator[unit]);
    } else if (unit == '"' || unit == '\'') {
        read_string(lexer, unit);
    } else if (unit == '`' || unit == END_OF_TEXT) {
        token->kind = unit == '`' ? TOKEN_BACKQUOTE : TOKEN_END;
        token->end = at;
    } else {
        read_name(lexer);
    }
}

void js_lexer_seek(js_lexer *lexer, uint32_t position)
{
    lexer->token.end = position;
    js_lexer_advance(lexer);
}

js_token js_lexer_peek(js_lexer *lexer)
{
    js_token current = lexer->token;
    js_lexer_advance(lexer);
    SWAP(current, lexer->token);
    return current;
}

void js_lexer_read_regexp(js_lexer *lexer, js_string **pattern, js_string **flags)
{
    uint32_t start = lexer->token.start;
    uint32_t at = start + 1;
    bool in_class = false;
    for (uint32_t unit; (unit = unit_at(lexer, at)) != '/' || in_class; at++) {
        if (unit == '\\')
            unit = unit_at(lexer, ++at);
        else if (unit == '[' || unit == ']')
            in_class = unit == '[';
        if (is_line_terminator(unit) || unit == END_OF_TEXT)
            js_syntax_error(lexer, start, "the regular expression does not end on its line");
    }
    uint32_t end = at + 1;
    while (is_ascii_name_part(unit_at(lexer, end)))
        end++;
    *pattern = js_substring(lexer->vm, lexer->script->source, start + 1, at);
    *flags = js_substring(lexer->vm, lexer->script->source, at + 1, end);
    js_lexer_seek(lexer, end);
}

/* Every line of a template ends in a line feed, however the file was saved. */
static void append_template_unit(const js_lexer *lexer, js_builder *text, uint32_t at)
{
    uint32_t unit = unit_at(lexer, at);
    if (unit != '\r' || unit_at(lexer, at + 1) != '\n')
        js_append_unit(lexer->vm, text, unit == '\r' ? '\n' : (uint16_t)unit);
}

js_template_piece js_lexer_read_template(js_lexer *lexer)
{
    js_builder cooked = {0};
    js_builder raw = {0};
    bool is_valid = true;
    uint32_t at = lexer->token.start + 1;
    lexer->token.is_legacy_octal = false;
    for (uint32_t unit; (unit = unit_at(lexer, at)) != '`' && !match(lexer, at, "${");) {
        if (unit == END_OF_TEXT)
            js_syntax_error(lexer, lexer->token.start, "the template never ends");
        if (unit == '\\') {
            at++;
            is_valid &= read_escape(lexer, &at, &cooked);
        } else {
            append_template_unit(lexer, &cooked, at++);
        }
    }
    for (uint32_t i = lexer->token.start + 1; i < at; i++)
        append_template_unit(lexer, &raw, i);

    is_valid &= !lexer->token.is_legacy_octal;
    js_template_piece piece = {is_valid ? interned(lexer, &cooked) : JS_UNDEFINED,
                               interned(lexer, &raw), unit_at(lexer, at) == '`'};
    js_lexer_seek(lexer, at + (piece.is_last ? 1 : 2));
    return piece;
}
