/* The tokens of the text format and of test scripts.
 *
 * A lexer stands on one token, and may be copied to come back to it. A read that fails never
 * returns: it leaves an error with a line and a column, and jumps to where the reading began. */
#pragma once

#include "base/vector.h"
#include "wasm/text/numbers.h"
#include "weft/wasm.h"

typedef enum wat_token_kind {
    WAT_END,
    WAT_OPEN, /* a parenthesis with the keyword after it, which is its text: "func", "@custom" */
    WAT_CLOSE,
    WAT_WORD, /* a keyword or a number */
    WAT_ID,
    WAT_STRING,
} wat_token_kind;

typedef struct wat_token {
    wat_token_kind kind;
    uint32_t length;
    const char *text; /* as written, with any dollar sign and quotes */
    uint32_t line;
    uint32_t column;
} wat_token;

/* Where decoded strings lie, and where a failure goes: to `memory->on_exhausted`. */
typedef struct wat_context {
    arena *memory;
    weft_error *error; /* NULL if it was memory that ran out */
} wat_context;

typedef struct wat_lexer {
    wat_token token;
    const char *next;
    const char *end;
    const char *line_start; /* moved on by each byte of the line that starts no character */
    uint32_t line;
    wat_context *context;
} wat_lexer;

wat_lexer wat_lexer_start(wat_context *context, const char *text, size_t size);

/* Moves on, and gives the token that the lexer stood on. */
wat_token wat_advance(wat_lexer *lexer);

_Noreturn void wat_fail(const wat_lexer *lexer, wat_token at, const char *format, ...)
    WEFT_PRINTF(3, 4);

/* Fails at the current token, in whose place `expected` should stand. */
_Noreturn void wat_unexpected(const wat_lexer *lexer, const char *expected);

/* For "%.*s" in a message, which a long token should not fill. */
#define WAT_SHOWN(token) (int)MIN((token).length, 80), (token).text

static inline bool wat_spells(wat_token token, const char *text)
{
    return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

static inline bool wat_is(const wat_lexer *lexer, wat_token_kind kind, const char *text)
{
    return lexer->token.kind == kind && wat_spells(lexer->token, text);
}

/* Moves on if the lexer stands on this. */
static inline bool wat_accept(wat_lexer *lexer, wat_token_kind kind, const char *text)
{
    bool is_there = wat_is(lexer, kind, text);
    if (is_there)
        wat_advance(lexer);
    return is_there;
}

static inline bool wat_at_close(const wat_lexer *lexer)
{
    return lexer->token.kind == WAT_CLOSE;
}

static inline bool wat_at_unsigned(const wat_lexer *lexer)
{
    return lexer->token.kind == WAT_WORD && wat_digit_value(lexer->token.text[0]) < 10;
}

void wat_open(wat_lexer *lexer, const char *keyword);
void wat_close(wat_lexer *lexer);

/* Moves past the parenthesis that closes `open`, whose list the lexer is directly inside. */
void wat_skip_rest(wat_lexer *lexer, wat_token open);

/* A number of `width` bits, after the first `skipped` characters of a word. */
uint64_t wat_read_number(wat_lexer *lexer, wat_number_parser *parse, uint32_t width,
                         uint32_t skipped);

/* Appends the bytes of all the strings that come next. */
void wat_read_strings(wat_lexer *lexer, byte_vector *bytes);

/* One string, which must be UTF-8. */
weft_wasm_name wat_read_name(wat_lexer *lexer);

/* What an identifier spells, without a terminator. Empty, and nothing is read, if none is next. */
weft_wasm_name wat_read_id(wat_lexer *lexer);

/* Whether it may stand in a keyword, or in an identifier without quotes. */
bool wat_is_word_character(char character);
