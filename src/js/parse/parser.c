/* Nodes, tokens and names: the parser's smallest steps. */

#include "js/parse/parser.h"

enum { NODES_BETWEEN_CHECKS = 4096, MAX_QUOTED_LENGTH = 40 };

js_node *js_node_new(js_parser *parser, js_node_kind kind, uint32_t position)
{
    if (++parser->node_count % NODES_BETWEEN_CHECKS == 0)
        js_heap_require(parser->vm, parser->node_count * sizeof(js_node));
    arena *memory = parser->function.tree->memory;
    bool is_short = kind <= NODE_DECLARATION && kind != NODE_CLASS && kind != NODE_CLASS_BODY &&
                    kind != NODE_CONDITIONAL;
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

js_node *js_name_node(js_parser *parser, js_key name, uint32_t position)
{
    js_node *node = js_node_new(parser, NODE_NAME, position);
    node->name = name;
    return node;
}

static const char *token_text(js_parser *parser)
{
    const js_token *token = &parser->lexer.token;
    uint32_t end = MIN(MAX(token->end, token->start + 1), token->start + MAX_QUOTED_LENGTH);
    js_string *text = js_substring(parser->vm, parser->lexer.script->source, token->start, end);
    return js_string_to_utf8(parser->vm, text, NULL);
}

void js_refuse_await(js_parser *parser)
{
    js_syntax_error(&parser->lexer, token_start(parser),
                    "'await' is valid only in an async function or at the top of a module");
}

/* Where `await` was taken for a name, what follows it is a surprise. */
static void refuse_misplaced_await(js_parser *parser)
{
    uint32_t end = parser->function.await_name;
    if (end && end == parser->lexer.token.previous_end)
        js_refuse_await(parser);
}

void js_unexpected_token(js_parser *parser)
{
    refuse_misplaced_await(parser);

    if (at_token(parser, TOKEN_END))
        js_syntax_error(&parser->lexer, token_start(parser), "unexpected end of input");
    js_syntax_error(&parser->lexer, token_start(parser), "unexpected '%s'", token_text(parser));
}

void js_expect_token(js_parser *parser, js_token_kind kind)
{
    if (accept_token(parser, kind))
        return;
    refuse_misplaced_await(parser);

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
    js_function_state *function = &parser->function;
    js_token_kind word = js_keyword_of(name->value);
    if (word >= (function->is_strict ? TOKEN_LET : TOKEN_BREAK) ||
        (word == TOKEN_YIELD && function->yields) ||
        (word == TOKEN_AWAIT && function->reserves_await))
        js_syntax_error(&parser->lexer, name->position, "'%s' is a reserved word",
                        js_name_text(parser, name->name));
    if (word == TOKEN_AWAIT)
        function->await_name =
            MAX(function->await_name, name->position + (uint32_t)sizeof "await" - 1);
    if (js_node_is_named(name, parser->vm->names.arguments) &&
        function->tree->code->cell.flags & JS_CODE_FORBIDS_ARGUMENTS)
        js_syntax_error(&parser->lexer, name->position,
                        "'arguments' is not allowed in a field or a static block");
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
