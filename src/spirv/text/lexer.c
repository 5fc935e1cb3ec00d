#include "spirv/text/lexer.h"

#include "base/text.h"

static bool is_space(char character)
{
    return character == ' ' || character == '\n' || character == '\t' || character == '\r';
}

/* Of a CR and an LF, only the LF is. */
static bool is_at_line_end(const spirv_lexer *lexer)
{
    return line_end_size(lexer->next, lexer->end) == 1;
}

static void skip_space(spirv_lexer *lexer)
{
    bool is_comment = false;
    for (; lexer->next < lexer->end; lexer->next++) {
        char character = *lexer->next;
        lexer->line += is_at_line_end(lexer);
        is_comment = character == ';' || (is_comment && !is_at_line_end(lexer));
        if (!is_comment && !is_space(character))
            return;
    }
}

static spirv_token scan(spirv_lexer *lexer)
{
    skip_space(lexer);
    spirv_token token = {lexer->next, 0, lexer->line};
    bool is_quoted = false, is_escaped = false;
    for (; lexer->next < lexer->end; lexer->next++) {
        char character = *lexer->next;
        if (!is_quoted && !is_escaped && (is_space(character) || character == ';'))
            break;
        lexer->line += is_at_line_end(lexer);
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    token.length = (uint32_t)(lexer->next - token.start);
    return token;
}

spirv_lexer spirv_lexer_new(const char *text, size_t size)
{
    spirv_lexer lexer = {
        .next = text + byte_order_mark_size(text, size), .end = text + size, .line = 1};
    lexer.token = scan(&lexer);
    lexer.ahead = scan(&lexer);
    return lexer;
}

spirv_token spirv_lexer_take(spirv_lexer *lexer)
{
    spirv_token taken = lexer->token;
    lexer->token = lexer->ahead;
    lexer->ahead = scan(lexer);
    return taken;
}
