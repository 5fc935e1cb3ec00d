/* The tokens of the text form, and the numbers and names that they spell.
 *
 * The first error ends the reading: it is left in `error`, and control goes to `escape`. */
#pragma once

#include "tools/ir_reader/read.h"

typedef enum token_kind {
    TOKEN_END_OF_FILE,
    TOKEN_END_OF_LINE,
    TOKEN_MARK, /* punctuation */
    TOKEN_WORD, /* a keyword, label or number */
    TOKEN_VALUE,
    TOKEN_VARIABLE,
    TOKEN_GLOBAL,
} token_kind;

/* The text is as written, with its sigil and quotes. */
typedef struct token {
    token_kind kind;
    uint32_t length;
    const char *text;
    text_place place;
} token;

/* For "%.*s". Cuts a long token short. */
#define TOKEN_SHOWN(shown) (int)MIN((shown).length, 60), (shown).text

typedef struct lexer {
    arena *memory;
    const char *at;
    const char *end;
    const char *line_start;
    uint32_t line;
    token next;
    weft_error *error;
    jmp_buf escape;
} lexer;

void lexer_start(lexer *input, const char *text, size_t size);

_Noreturn void fail_at(lexer *input, text_place place, const char *format, ...) WEFT_PRINTF(3, 4);

/* Fails at the next token, saying what should have stood there. */
_Noreturn void fail_expecting(lexer *input, const char *expected);

static inline bool token_is(token candidate, const char *text)
{
    return candidate.length == strlen(text) && memcmp(candidate.text, text, candidate.length) == 0;
}

token take_token(lexer *input);

/* Takes the next token if it is this keyword or mark. */
bool accept_token(lexer *input, const char *text);
void expect_token(lexer *input, const char *text);
token expect_kind(lexer *input, token_kind kind, const char *description);

/* Takes the end of a line and any blank lines after it. The end of the file will do. */
void expect_line_end(lexer *input);

/* TYPE_NONE, and nothing is taken, if the next token names no type. */
uint8_t accept_type(lexer *input);
uint8_t expect_type(lexer *input);

/* An integer from `lowest` to `highest`, in two's complement. */
uint64_t expect_integer(lexer *input, int64_t lowest, uint64_t highest);

/* What follows the type in a constant. The bytes beyond its size are zero. */
weft_datum expect_literal(lexer *input, uint32_t type);
wide_datum expect_vector(lexer *input, uint32_t type);

/* The name that a TOKEN_GLOBAL spells, as a new string. */
const char *global_name(lexer *input, token global);
