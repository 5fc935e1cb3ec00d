/* Nodes, tokens and names: the parser's smallest steps. */

#include "js/parse/parser.h"

enum { NODES_BETWEEN_CHECKS = 4096, MAX_QUOTED_LENGTH = 40 };

static const char *const unsupported[TOKEN_COUNT] = {
    [TOKEN_COALESCE] = "'?\?' operators",
    [TOKEN_OPTIONAL] = "optional chains ('?.')",
    [TOKEN_POWER] = "'**' operators",
    [TOKEN_AND_ASSIGN] = "logical assignments",
    [TOKEN_OR_ASSIGN] = "logical assignments",
    [TOKEN_HASH] = "private names",
    [TOKEN_IMPORT] = "modules",
    [TOKEN_EXPORT] = "modules",
    [TOKEN_AWAIT] = "async functions and 'await'",
};

js_node *js_node_new(js_parser *parser, js_node_kind kind, uint32_t position)
{
    if (++parser->node_count % NODES_BETWEEN_CHECKS == 0)
        js_heap_require(parser->vm, parser->node_count * sizeof(js_node));
    arena *memory = parser->function.tree->memory;
    bool is_short = kind <= NODE_DECLARATION && kind != NODE_CLASS && kind != NODE_CONDITIONAL;
    js_node *node = is_short ? arena_allocate_filled(memory, offsetof(js_node, third), 0)
                             : arena_zeroed(memory, js_node, 1);
    node->kind = (uint8_t)kind;
    node->position = position;
    return node;
}

js_node *js_constant_node(js_parser *parser, js_value value, uint32_t position)
{
    js_node *node = js_node_new(parser, NODE_CONSTANT, position);
    node->value = value;
    return node;
}

static const char *token_text(js_parser *parser)
{
    const js_token *token = &parser->lexer.token;
    uint32_t end = MIN(MAX(token->end, token->start + 1), token->start + MAX_QUOTED_LENGTH);
    js_string *text = js_substring(parser->vm, parser->lexer.script->source, token->start, end);
    return js_string_to_utf8(parser->vm, text, NULL);
}

static void refuse_unsupported(js_parser *parser)
{
    static const char await[] = "await";
    const js_token *token = &parser->lexer.token;
    uint32_t length = sizeof await - 1;
    bool follows_await = token->previous_end >= length &&
                         span_matches_at(parser->lexer.text, token->previous_end - length,
                                         span_of_latin1(await, length));
    const char *what = unsupported[follows_await ? TOKEN_AWAIT : token->kind];
    if (what)
        js_unsupported_syntax(&parser->lexer, token->start, what);
}

void js_unexpected_token(js_parser *parser)
{
    refuse_unsupported(parser);
    if (at_token(parser, TOKEN_END))
        js_syntax_error(&parser->lexer, token_start(parser), "unexpected end of input");
    js_syntax_error(&parser->lexer, token_start(parser), "unexpected '%s'", token_text(parser));
}

void js_expect_token(js_parser *parser, js_token_kind kind)
{
    if (accept_token(parser, kind))
        return;
    refuse_unsupported(parser);
    if (at_token(parser, TOKEN_END))
        js_syntax_error(&parser->lexer, token_start(parser),
                        "expected '%s' before the end of input", js_token_spelling(kind));
    js_syntax_error(&parser->lexer, token_start(parser), "expected '%s' but found '%s'",
                    js_token_spelling(kind), token_text(parser));
}

void js_end_statement(js_parser *parser)
{
    if (!accept_token(parser, TOKEN_SEMICOLON) && !at_token(parser, TOKEN_CLOSE_BRACE) &&
        !at_token(parser, TOKEN_END) && !parser->lexer.token.starts_line)
        js_unexpected_token(parser);
}

const char *js_name_text(const js_parser *parser, js_key name)
{
    return js_key_to_utf8(parser->vm, name);
}

void js_check_identifier(js_parser *parser, const js_node *name)
{
    if (js_keyword_of(name->value) >= (parser->function.is_strict ? TOKEN_LET : TOKEN_BREAK))
        js_syntax_error(&parser->lexer, name->position, "'%s' is a reserved word",
                        js_name_text(parser, name->name));
}

void js_check_binding_name(js_parser *parser, const js_node *name)
{
    js_check_identifier(parser, name);
    if (parser->function.is_strict && (js_node_is_named(name, parser->vm->names.eval) ||
                                       js_node_is_named(name, parser->vm->names.arguments)))
        js_syntax_error(&parser->lexer, name->position,
                        "'%s' cannot be declared or assigned in strict mode",
                        js_name_text(parser, name->name));
}

js_node *js_parse_identifier(js_parser *parser)
{
    if (!at_identifier(parser))
        js_unexpected_token(parser);
    js_node *node = js_node_new(parser, NODE_NAME, token_start(parser));
    node->value = parser->lexer.token.value;
    js_check_identifier(parser, node);
    skip_token(parser);
    return node;
}
