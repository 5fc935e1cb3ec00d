/* Splits assembly into words. White space parts them, except inside quotes or after a backslash,
 * and a semicolon starts a comment. */
#pragma once

#include "base/common.h"

typedef struct spirv_token {
    const char *start;
    uint32_t length; /* 0 at the end of the text */
    uint32_t line;
} spirv_token;

typedef struct spirv_lexer {
    spirv_token token; /* the next to be taken */
    spirv_token ahead; /* the one after it */
    const char *next;
    const char *end;
    uint32_t line;
} spirv_lexer;

/* Skips a byte-order mark. */
spirv_lexer spirv_lexer_new(const char *text, size_t size);
spirv_token spirv_lexer_take(spirv_lexer *lexer);

static inline bool spirv_token_is(spirv_token token, const char *word)
{
    return token.length == strlen(word) && memcmp(token.start, word, token.length) == 0;
}

static inline bool spirv_token_starts(spirv_token token, char first)
{
    return token.length > 0 && token.start[0] == first;
}

/* Whether it may stand in an id's name. */
static inline bool spirv_is_name_character(char character)
{
    return (uint8_t)((character | 0x20) - 'a') < 26 || (uint8_t)(character - '0') < 10 ||
           character == '_';
}
