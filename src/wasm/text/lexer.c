/* Splits text into tokens. Comments count as space, and so do annotations, but for @custom and
 * @name, which are lists like any other. */
#include "wasm/text/lexer.h"

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"

#define MOST_TEXT_BYTES ((size_t)UINT32_MAX)

static wat_token here(const wat_lexer *lexer, wat_token_kind kind)
{
    return (wat_token){kind, 0, lexer->next, lexer->line,
                       (uint32_t)(lexer->next - lexer->line_start) + 1};
}

static _Noreturn void raise_error(const wat_lexer *lexer, wat_token at, weft_error *error)
{
    weft_error_free(lexer->context->error);
    lexer->context->error = weft_error_set_place(error, "%u:%u", at.line, at.column);
    longjmp(*lexer->context->memory->on_exhausted, 1);
}

void wat_fail(const wat_lexer *lexer, wat_token at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_error *error = error_from_list(WEFT_INVALID, format, arguments);
    va_end(arguments);
    raise_error(lexer, at, error);
}

void wat_unexpected(const wat_lexer *lexer, const char *expected)
{
    wat_token token = lexer->token;
    if (token.kind == WAT_END)
        wat_fail(lexer, token, "unexpected end of the text: expected %s", expected);
    wat_fail(lexer, token, "unexpected token '%s%.*s': expected %s",
             token.kind == WAT_OPEN ? "(" : "", WAT_SHOWN(token), expected);
}

/* ---- Characters ---- */

bool wat_is_word_character(char character)
{
    static const bool is_punctuation[128] = {
        ['"'] = true, ['('] = true, [')'] = true, [','] = true, [';'] = true,
        ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    uint8_t code = (uint8_t)character;
    return code > ' ' && code < 0x7f && !is_punctuation[code];
}

/* Zero past the end. */
static char peek(const wat_lexer *lexer, ptrdiff_t distance)
{
    return (char)(lexer->end - lexer->next > distance ? lexer->next[distance] : 0);
}

static bool looks_at(const wat_lexer *lexer, const char pair[2])
{
    return peek(lexer, 0) == pair[0] && peek(lexer, 1) == pair[1];
}

static bool at_line_end(const wat_lexer *lexer)
{
    return lexer->next == lexer->end || *lexer->next == '\n' || *lexer->next == '\r';
}

static void skip_character(wat_lexer *lexer)
{
    if (at_line_end(lexer)) {
        lexer->next += looks_at(lexer, "\r\n") ? 2 : 1;
        lexer->line_start = lexer->next;
        lexer->line++;
        return;
    }
    uint32_t length =
        utf8_sequence_length((const uint8_t *)lexer->next, (size_t)(lexer->end - lexer->next));
    if (!length)
        wat_fail(lexer, here(lexer, WAT_WORD), "malformed UTF-8 encoding");
    lexer->next += length;
    lexer->line_start += length - 1;
}

static _Noreturn void refuse_character(wat_lexer *lexer)
{
    wat_token at = here(lexer, WAT_WORD);
    skip_character(lexer);
    if (lexer->next - at.text > 1)
        wat_fail(lexer, at, "illegal character '%.*s'", (int)(lexer->next - at.text), at.text);
    wat_fail(lexer, at, "illegal character 0x%02x", (unsigned)*at.text);
}

/* ---- Strings ---- */

/* Reads what follows a backslash into `bytes`, and gives their number; 0 if it is no escape. */
static uint32_t decode_escape(const char **next, const char *end, uint8_t bytes[UTF8_MOST_BYTES])
{
    static const char letters[] = {'t', 'n', 'r', '"', '\'', '\\'};
    static const uint8_t meanings[] = {'\t', '\n', '\r', '"', '\'', '\\'};
    const char *text = *next;
    if (end - text < 2)
        return 0;
    const char *letter = memchr(letters, text[0], sizeof letters);
    if (letter) {
        bytes[0] = meanings[letter - letters];
        *next += 1;
        return 1;
    }
    if (text[0] != 'u') {
        bytes[0] = (uint8_t)(wat_digit_value(text[0]) << 4 | wat_digit_value(text[1]));
        *next += 2;
        return wat_digit_value(text[0]) < 16 && wat_digit_value(text[1]) < 16;
    }
    const char *brace = text[1] == '{' ? memchr(text, '}', (size_t)(end - text)) : NULL;
    uint64_t scalar;
    if (!brace || wat_parse_digits(text + 2, brace, 16, &scalar) != NUMBER_READ ||
        !is_unicode_scalar(scalar))
        return 0;
    *next = brace + 1;
    return utf8_encode((uint32_t)scalar, bytes);
}

static void skip_string(wat_lexer *lexer)
{
    wat_token start = here(lexer, WAT_STRING);
    lexer->next++;
    while (peek(lexer, 0) != '"') {
        if (at_line_end(lexer))
            wat_fail(lexer, start, "unclosed string");
        if ((uint8_t)*lexer->next < ' ' || *lexer->next == '\x7f')
            refuse_character(lexer);
        wat_token at = here(lexer, WAT_STRING);
        skip_character(lexer);
        uint8_t bytes[UTF8_MOST_BYTES];
        if (*at.text == '\\' && !decode_escape(&lexer->next, lexer->end, bytes))
            wat_fail(lexer, at, "illegal escape in a string");
    }
    lexer->next++;
}

/* Of a string, or of an identifier in quotes. */
static void decode_string(const wat_lexer *lexer, wat_token token, byte_vector *bytes)
{
    vector_reserve(lexer->context->memory, bytes, (size_t)token.length + UTF8_MOST_BYTES);
    const char *end = token.text + token.length;
    for (const char *next = token.text + 1 + (token.text[0] != '"'); next < end - 1;) {
        char character = *next++;
        if (character == '\\')
            bytes->count += decode_escape(&next, end, &bytes->items[bytes->count]);
        else
            bytes->items[bytes->count++] = (uint8_t)character;
    }
}

static weft_wasm_name decode_name(const wat_lexer *lexer, wat_token token)
{
    byte_vector bytes = {0};
    decode_string(lexer, token, &bytes);
    if (utf8_valid_length(bytes.items, bytes.count) != bytes.count)
        wat_fail(lexer, token, "malformed UTF-8 encoding");
    bytes.items[bytes.count] = 0;
    return (weft_wasm_name){(const char *)bytes.items, bytes.count};
}

/* ---- Space ---- */

static void skip_block_comment(wat_lexer *lexer)
{
    wat_token start = here(lexer, WAT_OPEN);
    uint32_t depth = 0;
    do {
        if (lexer->next == lexer->end)
            wat_fail(lexer, start, "unclosed comment");
        if (looks_at(lexer, "(;") || looks_at(lexer, ";)")) {
            depth += *lexer->next == '(' ? 1 : UINT32_MAX;
            lexer->next += 2;
        } else {
            skip_character(lexer);
        }
    } while (depth > 0);
}

static void skip_blanks_and_comments(wat_lexer *lexer)
{
    while (lexer->next < lexer->end) {
        if (*lexer->next == ' ' || *lexer->next == '\t') {
            lexer->next++;
        } else if (at_line_end(lexer)) {
            skip_character(lexer);
        } else if (looks_at(lexer, "(;")) {
            skip_block_comment(lexer);
        } else if (looks_at(lexer, ";;")) {
            while (!at_line_end(lexer))
                skip_character(lexer);
        } else {
            return;
        }
    }
}

static void skip_word(wat_lexer *lexer)
{
    while (lexer->next < lexer->end && wat_is_word_character(*lexer->next))
        lexer->next++;
}

static wat_token ended(const wat_lexer *lexer, wat_token token)
{
    token.length = (uint32_t)(lexer->next - token.text);
    return token;
}

/* Does nothing, and says so, at an annotation that has a meaning. */
static bool skip_annotation(wat_lexer *lexer)
{
    wat_token start = here(lexer, WAT_OPEN);
    lexer->next += strlen("(@");
    wat_token id = here(lexer, WAT_STRING);
    bool is_quoted = peek(lexer, 0) == '"';
    (is_quoted ? skip_string : skip_word)(lexer);
    id = ended(lexer, id);
    if (wat_spells(id, "custom") || wat_spells(id, "name")) {
        lexer->next = start.text;
        return false;
    }
    if ((is_quoted ? decode_name(lexer, id).length : id.length) == 0)
        wat_fail(lexer, start, "empty annotation id");

    for (uint32_t depth = 1; depth > 0;) {
        skip_blanks_and_comments(lexer);
        if (lexer->next == lexer->end)
            wat_fail(lexer, start, "unclosed annotation");
        char character = *lexer->next;
        if ((uint8_t)character < ' ' || (uint8_t)character >= 0x7f)
            refuse_character(lexer);
        depth += (uint32_t)((character == '(') - (character == ')'));
        (character == '"' ? skip_string : skip_character)(lexer);
    }
    return true;
}

static void skip_space(wat_lexer *lexer)
{
    do
        skip_blanks_and_comments(lexer);
    while (looks_at(lexer, "(@") && skip_annotation(lexer));
}

/* ---- Tokens ---- */

/* A word, an identifier or a string. Nothing but space or a parenthesis may follow it. */
static wat_token scan_atom(wat_lexer *lexer)
{
    char first = *lexer->next;
    wat_token token = here(lexer, first == '"' ? WAT_STRING : first == '$' ? WAT_ID : WAT_WORD);
    lexer->next += first == '$';
    bool is_quoted = peek(lexer, 0) == '"';
    (is_quoted ? skip_string : skip_word)(lexer);
    token = ended(lexer, token);
    if (first == '$' && token.length == strlen(is_quoted ? "$\"\"" : "$"))
        wat_fail(lexer, token, "empty identifier");

    char after = peek(lexer, 0);
    if (at_line_end(lexer) || after == ' ' || after == '\t' || after == '(' || after == ')' ||
        looks_at(lexer, ";;"))
        return token;
    if ((uint8_t)after < ' ' || (uint8_t)after >= 0x7f)
        refuse_character(lexer);
    if (after == '"' || wat_is_word_character(after))
        wat_fail(lexer, here(lexer, WAT_WORD), "a space must part a string from the next token");
    wat_fail(lexer, here(lexer, WAT_WORD), "unexpected character '%c'", after);
}

static wat_token scan_open(wat_lexer *lexer)
{
    wat_token token = here(lexer, WAT_OPEN);
    lexer->next++;
    bool is_annotation = peek(lexer, 0) == '@';
    skip_space(lexer);
    if (!is_annotation && (peek(lexer, 0) < 'a' || peek(lexer, 0) > 'z'))
        wat_fail(lexer, token, "a keyword must follow this parenthesis");
    wat_token keyword = scan_atom(lexer);
    token.text = keyword.text;
    token.length = keyword.length;
    return token;
}

wat_token wat_advance(wat_lexer *lexer)
{
    wat_token passed = lexer->token;
    skip_space(lexer);
    if (lexer->next == lexer->end) {
        lexer->token = here(lexer, WAT_END);
    } else if (*lexer->next == ')') {
        lexer->token = here(lexer, WAT_CLOSE);
        lexer->token.length = 1;
        lexer->next++;
    } else {
        lexer->token = *lexer->next == '(' ? scan_open(lexer) : scan_atom(lexer);
    }
    return passed;
}

wat_lexer wat_lexer_start(wat_context *context, const char *text, size_t size)
{
    text = size ? text : "";
    const char *start = text + byte_order_mark_size(text, size);
    wat_lexer lexer = {
        .next = start, .end = text + size, .line_start = start, .line = 1, .context = context};
    if (size > MOST_TEXT_BYTES)
        raise_error(&lexer, here(&lexer, WAT_END),
                    weft_error_new(WEFT_LIMIT, "a text of %zu bytes: the limit is %zu", size,
                                   MOST_TEXT_BYTES));
    wat_advance(&lexer);
    return lexer;
}

/* ---- Reading ---- */

void wat_open(wat_lexer *lexer, const char *keyword)
{
    if (!wat_accept(lexer, WAT_OPEN, keyword))
        wat_unexpected(lexer, text_format(lexer->context->memory, "'(%s'", keyword));
}

void wat_close(wat_lexer *lexer)
{
    if (!wat_at_close(lexer))
        wat_unexpected(lexer, "')'");
    wat_advance(lexer);
}

void wat_skip_rest(wat_lexer *lexer, wat_token open)
{
    for (uint32_t depth = 1; depth > 0;) {
        wat_token_kind kind = wat_advance(lexer).kind;
        if (kind == WAT_END)
            wat_fail(lexer, open, "'(%.*s' is never closed", WAT_SHOWN(open));
        depth += (uint32_t)((kind == WAT_OPEN) - (kind == WAT_CLOSE));
    }
}

uint64_t wat_read_number(wat_lexer *lexer, wat_number_parser *parse, uint32_t width,
                         uint32_t skipped)
{
    wat_token token = lexer->token;
    uint64_t bits = 0;
    wat_number_status status = NUMBER_MALFORMED;
    if (token.kind == WAT_WORD)
        status = parse(token.text + skipped, token.text + token.length, width, &bits);
    if (status == NUMBER_MALFORMED)
        wat_unexpected(lexer, parse == wat_parse_float     ? "a number"
                              : parse == wat_parse_integer ? "an integer"
                                                           : "an integer without a sign");
    if (status == NUMBER_TOO_LARGE)
        wat_fail(lexer, token, "constant out of range: %.*s does not fit in %u bits",
                 WAT_SHOWN(token), width);
    wat_advance(lexer);
    return bits;
}

void wat_read_strings(wat_lexer *lexer, byte_vector *bytes)
{
    while (lexer->token.kind == WAT_STRING)
        decode_string(lexer, wat_advance(lexer), bytes);
}

weft_wasm_name wat_read_name(wat_lexer *lexer)
{
    if (lexer->token.kind != WAT_STRING)
        wat_unexpected(lexer, "a string");
    return decode_name(lexer, wat_advance(lexer));
}

weft_wasm_name wat_read_id(wat_lexer *lexer)
{
    if (lexer->token.kind != WAT_ID)
        return (weft_wasm_name){"", 0};
    wat_token token = wat_advance(lexer);
    if (token.text[1] == '"')
        return decode_name(lexer, token);
    return (weft_wasm_name){token.text + 1, token.length - 1};
}
