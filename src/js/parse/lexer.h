/* Tokens. Only the parser can tell where a regular expression starts or a template goes on, so it
 * asks for those to be read again. */
#pragma once

#include "js/objects/code.h"
#include "js/text/span.h"

/* clang-format off */
/* Of those that start alike, the longer come first. Up to the tilde, none start alike. */
#define JS_PUNCTUATORS(X)                                                                          \
    X(OPEN_PAREN, "(") X(CLOSE_PAREN, ")") X(OPEN_BRACE, "{") X(CLOSE_BRACE, "}")                  \
    X(OPEN_BRACKET, "[") X(CLOSE_BRACKET, "]") X(SEMICOLON, ";") X(COMMA, ",") X(COLON, ":")       \
    X(TILDE, "~") X(ELLIPSIS, "...") X(DOT, ".") X(COALESCE_ASSIGN, "?\?=") X(COALESCE, "??")     \
    X(OPTIONAL, "?.")                                                                              \
    X(QUESTION, "?") X(STRICT_EQUAL, "===") X(EQUAL, "==") X(ARROW, "=>") X(ASSIGN, "=")           \
    X(STRICT_UNEQUAL, "!==") X(UNEQUAL, "!=") X(NOT, "!")                                          \
    X(INCREMENT, "++") X(PLUS_ASSIGN, "+=") X(PLUS, "+")                                           \
    X(DECREMENT, "--") X(MINUS_ASSIGN, "-=") X(MINUS, "-")                                         \
    X(POWER_ASSIGN, "**=") X(POWER, "**")                                                          \
    X(STAR_ASSIGN, "*=") X(STAR, "*") X(SLASH_ASSIGN, "/=") X(SLASH, "/")           \
    X(PERCENT_ASSIGN, "%=") X(PERCENT, "%") X(CARET_ASSIGN, "^=") X(CARET, "^")                    \
    X(AND_ASSIGN, "&&=") X(AND, "&&") X(AMPERSAND_ASSIGN, "&=") X(AMPERSAND, "&")                  \
    X(OR_ASSIGN, "||=") X(OR, "||") X(BAR_ASSIGN, "|=") X(BAR, "|")                                \
    X(LEFT_ASSIGN, "<<=") X(LEFT, "<<") X(LESS_EQUAL, "<=") X(LESS, "<")                           \
    X(UNSIGNED_ASSIGN, ">>>=") X(UNSIGNED, ">>>") X(RIGHT_ASSIGN, ">>=") X(RIGHT, ">>")            \
    X(GREATER_EQUAL, ">=") X(GREATER, ">") 

/* Names; then those that strict code reserves, from LET; then the reserved ones, from BREAK. */
#define JS_KEYWORDS(X)                                                                             \
    X(ASYNC, "async") X(AWAIT, "await") X(GET, "get") X(OF, "of") X(SET, "set")                    \
    X(TARGET, "target") X(AS, "as") X(FROM, "from") X(META, "meta")                                \
    X(LET, "let") X(IMPLEMENTS, "implements") X(INTERFACE, "interface") X(PACKAGE, "package")      \
    X(PRIVATE, "private") X(PROTECTED, "protected") X(PUBLIC, "public") X(STATIC, "static")        \
    X(YIELD, "yield")                                                                              \
    X(BREAK, "break") X(CASE, "case") X(CATCH, "catch") X(CLASS, "class") X(CONST, "const")        \
    X(CONTINUE, "continue") X(DEBUGGER, "debugger") X(DEFAULT, "default") X(DELETE, "delete")      \
    X(DO, "do") X(ELSE, "else") X(ENUM, "enum") X(EXPORT, "export") X(EXTENDS, "extends")          \
    X(FALSE, "false") X(FINALLY, "finally") X(FOR, "for") X(FUNCTION, "function") X(IF, "if")      \
    X(IMPORT, "import") X(IN, "in") X(INSTANCEOF, "instanceof") X(NEW, "new") X(NULL, "null")      \
    X(RETURN, "return") X(SUPER, "super") X(SWITCH, "switch") X(THIS, "this") X(THROW, "throw")    \
    X(TRUE, "true") X(TRY, "try") X(TYPEOF, "typeof") X(VAR, "var") X(VOID, "void")                \
    X(WHILE, "while") X(WITH, "with")

#define JS_TOKEN_ENUMERATOR(name, spelling) TOKEN_##name,
typedef enum js_token_kind {
    TOKEN_END,
    JS_PUNCTUATORS(JS_TOKEN_ENUMERATOR)
    TOKEN_NUMBER, TOKEN_STRING, TOKEN_BACKQUOTE, TOKEN_PRIVATE_NAME,
    TOKEN_NAME, /* also a keyword that is spelled with an escape */
    JS_KEYWORDS(JS_TOKEN_ENUMERATOR)
    TOKEN_COUNT
} js_token_kind;
/* clang-format on */

typedef struct js_token {
    js_token_kind kind;
    uint32_t start;
    uint32_t end;
    uint32_t previous_end;
    bool starts_line;
    bool is_legacy_octal; /* or holds such an escape */
    js_value value;       /* of a number, a string, a name or a keyword */
} js_token;

typedef struct js_lexer {
    js_vm *vm;
    js_script *script;
    text_span text;
    bool is_module;
    js_token token;
    uint8_t first_punctuator[128]; /* the first token that starts with each character */
} js_lexer;

typedef struct js_template_piece {
    js_value cooked; /* undefined if it has a bad escape */
    js_value raw;
    bool is_last;
} js_template_piece;

void js_lexer_open(js_lexer *lexer, js_vm *vm, js_script *script);
void js_lexer_advance(js_lexer *lexer);

/* Makes the token the first one at or after `position`. */
void js_lexer_seek(js_lexer *lexer, uint32_t position);
js_token js_lexer_peek(js_lexer *lexer);

/* Each reads on from the token's first character, and then advances. */
void js_lexer_read_regexp(js_lexer *lexer, js_string **pattern, js_string **flags);
js_template_piece js_lexer_read_template(js_lexer *lexer);

const char *js_token_spelling(js_token_kind kind);

/* The keyword that an interned name spells, or TOKEN_NAME. */
static inline js_token_kind js_keyword_of(js_value name)
{
    uint32_t kind = js_as_string(name)->cell.flags >> JS_STRING_KEYWORD_SHIFT;
    return kind ? (js_token_kind)kind : TOKEN_NAME;
}

_Noreturn void js_syntax_error(const js_lexer *lexer, uint32_t position, const char *format, ...)
    WEFT_PRINTF(3, 4);
