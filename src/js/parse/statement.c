/* Statements and declarations. */

#include "js/parse/parser.h"

typedef js_node *statement_parser(js_parser *parser);

static js_node *parse_statement(js_parser *parser);

static js_node *take_keyword(js_parser *parser, js_node_kind kind)
{
    js_node *node = js_node_new(parser, kind, token_start(parser));
    node->token = (uint8_t)parser->lexer.token.kind;
    skip_token(parser);
    return node;
}

static js_node *parse_condition(js_parser *parser)
{
    js_expect_token(parser, TOKEN_OPEN_PAREN);
    js_node *condition = js_parse_expression(parser);
    js_expect_token(parser, TOKEN_CLOSE_PAREN);
    return condition;
}

static js_node *parse_block(js_parser *parser)
{
    js_node *block = js_node_new(parser, NODE_BLOCK, token_start(parser));
    js_expect_token(parser, TOKEN_OPEN_BRACE);
    block->scope = js_open_scope(parser, SCOPE_BLOCK);
    for (js_node **end = &block->first; !accept_token(parser, TOKEN_CLOSE_BRACE);)
        end = append_node(end, js_parse_statement_item(parser));
    js_close_scope(parser);
    return block;
}

static bool at_declaration(js_parser *parser)
{
    if (!at_token(parser, TOKEN_LET))
        return at_token(parser, TOKEN_VAR) || at_token(parser, TOKEN_CONST);
    js_token_kind next = js_lexer_peek(&parser->lexer).kind;
    return next == TOKEN_OPEN_BRACKET || next == TOKEN_OPEN_BRACE ||
           (next >= TOKEN_NAME && next < TOKEN_BREAK);
}

static bool at_in_or_of(const js_parser *parser)
{
    return at_token(parser, TOKEN_IN) || at_token(parser, TOKEN_OF);
}

static js_node *parse_declarator(js_parser *parser, js_binding_kind kind)
{
    js_node *node = js_node_new(parser, NODE_ASSIGN, token_start(parser));
    js_node *target = node->first = js_parse_binding_target(parser, kind);
    if (accept_token(parser, TOKEN_ASSIGN))
        node->second = js_parse_assignment(parser);
    else if (parser->function.forbids_in && at_in_or_of(parser))
        return node;
    else if (kind == JS_BINDING_CONST || js_is_pattern(target))
        js_syntax_error(&parser->lexer, node->position, "this declaration needs a value");
    else if (kind == JS_BINDING_VAR)
        parser->function.tree->references.items[target->reference].flags = 0;
    return node;
}

static js_node *parse_declaration(js_parser *parser)
{
    js_node *node = take_keyword(parser, NODE_DECLARATION);
    js_binding_kind kind = node->token == TOKEN_VAR   ? JS_BINDING_VAR
                           : node->token == TOKEN_LET ? JS_BINDING_LET
                                                      : JS_BINDING_CONST;
    js_node **end = &node->first;
    do
        end = append_node(end, parse_declarator(parser, kind));
    while (accept_token(parser, TOKEN_COMMA));
    return node;
}

static js_node *parse_declaration_statement(js_parser *parser)
{
    js_node *node = parse_declaration(parser);
    js_end_statement(parser);
    return node;
}

bool js_at_function(js_parser *parser)
{
    if (!at_token(parser, TOKEN_ASYNC))
        return at_token(parser, TOKEN_FUNCTION);
    js_token next = js_lexer_peek(&parser->lexer);
    return next.kind == TOKEN_FUNCTION && !next.starts_line;
}

/* Annex B lets such a one stand behind `if`, `else` or a label. */
static bool at_sloppy_function(js_parser *parser)
{
    return at_token(parser, TOKEN_FUNCTION) && !parser->function.is_strict &&
           js_lexer_peek(&parser->lexer).kind != TOKEN_STAR;
}

static js_node *parse_class_declaration(js_parser *parser)
{
    js_node *node = js_node_new(parser, NODE_DECLARATION, token_start(parser));
    node->token = TOKEN_LET;
    node->first = js_node_new(parser, NODE_ASSIGN, node->position);
    node->first->second = js_parse_class(parser, true);
    node->first->first = node->first->second->fourth;
    js_declare(parser, node->first->first, JS_BINDING_LET);
    return node;
}

/* The body of `if`, `with` or a loop. */
static js_node *parse_body(js_parser *parser)
{
    js_node *body = parse_statement(parser);
    const js_node *inner = body;
    while (inner->kind == NODE_LABEL)
        inner = inner->first;
    if (inner->kind == NODE_FUNCTION_DECLARATION)
        js_syntax_error(&parser->lexer, inner->position, "a function cannot be declared here");
    return body;
}

/* Annex B lets a function stand here as if in a block of its own. */
static js_node *parse_arm(js_parser *parser)
{
    if (!at_sloppy_function(parser))
        return parse_body(parser);
    js_node *block = js_node_new(parser, NODE_BLOCK, token_start(parser));
    block->scope = js_open_scope(parser, SCOPE_BLOCK);
    block->first = js_parse_function_keyword(parser, FUNCTION_DECLARATION);
    js_close_scope(parser);
    return block;
}

static js_node *parse_if(js_parser *parser)
{
    js_node *first = take_keyword(parser, NODE_IF);
    for (js_node *node = first;; node = node->third = take_keyword(parser, NODE_IF)) {
        node->first = parse_condition(parser);
        node->second = parse_arm(parser);
        if (!accept_token(parser, TOKEN_ELSE))
            return first;
        if (!at_token(parser, TOKEN_IF)) {
            node->third = parse_arm(parser);
            return first;
        }
    }
}

static void parse_loop_body(js_parser *parser, js_node *loop)
{
    js_enclosure enclosure = {.statement = loop, .outer = parser->function.enclosure};
    parser->function.enclosure = &enclosure;
    loop->fourth = parse_body(parser);
    parser->function.enclosure = enclosure.outer;
}

static js_node *parse_while(js_parser *parser)
{
    js_node *loop = take_keyword(parser, NODE_FOR);
    parser->function.loop_depth++;
    loop->second = parse_condition(parser);
    parse_loop_body(parser, loop);
    parser->function.loop_depth--;
    return loop;
}

static js_node *parse_do(js_parser *parser)
{
    js_node *loop = take_keyword(parser, NODE_DO);
    parser->function.loop_depth++;
    parse_loop_body(parser, loop);
    js_expect_token(parser, TOKEN_WHILE);
    loop->second = parse_condition(parser);
    parser->function.loop_depth--;
    accept_token(parser, TOKEN_SEMICOLON);
    return loop;
}

/* What stands before the first semicolon, `in` or `of`. */
static js_node *parse_for_start(js_parser *parser, bool is_async)
{
    if (at_declaration(parser))
        return parse_declaration(parser);
    bool starts_with_let = at_token(parser, TOKEN_LET);
    bool starts_with_async = at_token(parser, TOKEN_ASYNC) && !is_async;
    js_node *node = js_parse_element(parser);
    if ((starts_with_let || (starts_with_async && node->kind == NODE_NAME)) &&
        at_token(parser, TOKEN_OF))
        js_unexpected_token(parser);
    if (at_in_or_of(parser)) {
        parser->function.cover_error = 0;
        js_make_target(parser, node);
        return node;
    }
    js_refuse_cover_error(parser);
    return js_parse_expression_after(parser, node);
}

static void parse_for_subject(js_parser *parser, js_node *loop)
{
    loop->kind = at_token(parser, TOKEN_IN) ? NODE_FOR_IN : NODE_FOR_OF;
    if (loop->first->kind == NODE_DECLARATION) {
        const js_node *declarator = loop->first->first;
        bool may_have_value = loop->kind == NODE_FOR_IN && loop->first->token == TOKEN_VAR &&
                              !parser->function.is_strict && !js_is_pattern(declarator->first);
        if (declarator->next || (declarator->second && !may_have_value))
            js_syntax_error(&parser->lexer, declarator->position,
                            "this loop declares one variable, without a value");
    }
    skip_token(parser);
    loop->second = (loop->kind == NODE_FOR_IN ? js_parse_expression : js_parse_assignment)(parser);
}

static js_node *parse_for(js_parser *parser)
{
    js_node *loop = take_keyword(parser, NODE_FOR);
    loop->is_async = parser->function.awaits && accept_token(parser, TOKEN_AWAIT);
    if (!loop->is_async && at_token(parser, TOKEN_AWAIT))
        js_refuse_await(parser);
    if (loop->is_async)
        parser->function.tree->code->cell.flags |= JS_CODE_ASYNC;
    js_expect_token(parser, TOKEN_OPEN_PAREN);
    loop->scope = js_open_scope(parser, SCOPE_BLOCK);
    parser->function.loop_depth++;
    parser->function.forbids_in = true;
    if (!at_token(parser, TOKEN_SEMICOLON))
        loop->first = parse_for_start(parser, loop->is_async);
    parser->function.forbids_in = false;
    if (loop->is_async && !at_token(parser, TOKEN_OF))
        js_expect_token(parser, TOKEN_OF);
    if (at_in_or_of(parser)) {
        parse_for_subject(parser, loop);
    } else {
        js_expect_token(parser, TOKEN_SEMICOLON);
        if (!at_token(parser, TOKEN_SEMICOLON))
            loop->second = js_parse_expression(parser);
        js_expect_token(parser, TOKEN_SEMICOLON);
        if (!at_token(parser, TOKEN_CLOSE_PAREN))
            loop->third = js_parse_expression(parser);
    }
    js_expect_token(parser, TOKEN_CLOSE_PAREN);
    parse_loop_body(parser, loop);
    parser->function.loop_depth--;
    js_close_scope(parser);
    return loop;
}

static js_node *parse_case(js_parser *parser, bool *has_default)
{
    js_node *node = js_node_new(parser, NODE_CASE, token_start(parser));
    if (accept_token(parser, TOKEN_DEFAULT)) {
        if (*has_default)
            js_syntax_error(&parser->lexer, node->position, "a switch has only one 'default'");
        *has_default = true;
    } else {
        js_expect_token(parser, TOKEN_CASE);
        node->first = js_parse_expression(parser);
    }
    js_expect_token(parser, TOKEN_COLON);
    for (js_node **end = &node->second; !at_token(parser, TOKEN_CASE) &&
                                        !at_token(parser, TOKEN_DEFAULT) &&
                                        !at_token(parser, TOKEN_CLOSE_BRACE);)
        end = append_node(end, js_parse_statement_item(parser));
    return node;
}

static js_node *parse_switch(js_parser *parser)
{
    js_node *node = take_keyword(parser, NODE_SWITCH);
    node->first = parse_condition(parser);
    js_expect_token(parser, TOKEN_OPEN_BRACE);
    node->scope = js_open_scope(parser, SCOPE_SWITCH);
    js_enclosure enclosure = {.statement = node, .outer = parser->function.enclosure};
    parser->function.enclosure = &enclosure;
    bool has_default = false;
    for (js_node **end = &node->second; !accept_token(parser, TOKEN_CLOSE_BRACE);)
        end = append_node(end, parse_case(parser, &has_default));
    parser->function.enclosure = enclosure.outer;
    js_close_scope(parser);
    return node;
}

static bool is_loop(const js_node *node)
{
    return node->kind >= NODE_FOR && node->kind <= NODE_FOR_OF;
}

/* A label that `continue` may name stands, with only other labels between, before a loop. */
static js_node *find_labelled(js_parser *parser, const js_node *label, bool continues)
{
    js_node *inner = NULL;
    for (const js_enclosure *each = parser->function.enclosure; each; each = each->outer) {
        js_node *statement = each->statement;
        if (statement->kind != NODE_LABEL ||
            (inner && statement->second->position < inner->position))
            inner = is_loop(statement) ? statement : NULL;
        if (!js_key_equals(each->label, label->name))
            continue;
        if (continues && !inner)
            js_syntax_error(&parser->lexer, label->position, "this label is not that of a loop");
        return continues ? inner : statement;
    }
    return NULL;
}

static js_node *parse_jump(js_parser *parser)
{
    bool continues = at_token(parser, TOKEN_CONTINUE);
    js_node *node = take_keyword(parser, continues ? NODE_CONTINUE : NODE_BREAK);
    if (at_identifier(parser) && !parser->lexer.token.starts_line) {
        const js_node *label = js_parse_identifier(parser);
        if (!(node->first = find_labelled(parser, label, continues)))
            js_syntax_error(&parser->lexer, label->position, "no statement has the label '%s'",
                            js_name_text(parser, label->name));
    }
    for (const js_enclosure *each = parser->function.enclosure; !node->first; each = each->outer) {
        if (!each)
            js_syntax_error(&parser->lexer, node->position, "'%s' is outside any loop",
                            js_token_spelling(node->token));
        if (is_loop(each->statement) || (each->statement->kind == NODE_SWITCH && !continues))
            node->first = each->statement;
    }
    js_end_statement(parser);
    return node;
}

static js_node *parse_return(js_parser *parser)
{
    js_node *node = take_keyword(parser, NODE_RETURN);
    js_code_kind kind = parser->function.tree->code->kind;
    if (kind < JS_CODE_FUNCTION || kind == JS_CODE_STATIC_BLOCK)
        js_syntax_error(&parser->lexer, node->position, "'return' is outside any function");
    if (!at_token(parser, TOKEN_SEMICOLON) && !at_token(parser, TOKEN_CLOSE_BRACE) &&
        !parser->lexer.token.starts_line)
        node->first = js_parse_expression(parser);
    js_end_statement(parser);
    return node;
}

static js_node *parse_throw(js_parser *parser)
{
    js_node *node = take_keyword(parser, NODE_THROW);
    if (parser->lexer.token.starts_line)
        js_syntax_error(&parser->lexer, node->position, "'throw' needs a value on its line");
    node->first = js_parse_expression(parser);
    js_end_statement(parser);
    return node;
}

static js_node *parse_try(js_parser *parser)
{
    js_node *node = take_keyword(parser, NODE_TRY);
    node->first = parse_block(parser);
    if (accept_token(parser, TOKEN_CATCH)) {
        node->scope = js_open_scope(parser, SCOPE_CATCH);
        if (accept_token(parser, TOKEN_OPEN_PAREN)) {
            node->second = js_parse_binding_target(parser, at_identifier(parser) ? JS_BINDING_CATCH
                                                                                 : JS_BINDING_LET);
            js_expect_token(parser, TOKEN_CLOSE_PAREN);
        }
        node->third = parse_block(parser);
        js_close_scope(parser);
    }
    if (!node->third || at_token(parser, TOKEN_FINALLY)) {
        js_expect_token(parser, TOKEN_FINALLY);
        node->fourth = parse_block(parser);
    }
    return node;
}

static js_node *parse_with(js_parser *parser)
{
    js_node *node = take_keyword(parser, NODE_WITH);
    if (parser->function.is_strict)
        js_syntax_error(&parser->lexer, node->position, "'with' is not allowed in strict mode");
    node->first = parse_condition(parser);
    js_scope *scope = node->scope = js_open_scope(parser, SCOPE_BLOCK);
    scope->object = js_add_variable(parser->function.tree, scope, parser->vm->names.with_object,
                                    JS_BINDING_VAR);
    scope->object->is_captured = true;
    node->second = parse_body(parser);
    js_close_scope(parser);
    return node;
}

static js_node *parse_empty(js_parser *parser)
{
    js_node *node = take_keyword(parser, NODE_EMPTY);
    if (node->token == TOKEN_DEBUGGER)
        js_end_statement(parser);
    return node;
}

/* `second` marks where the statement behind all the labels starts. */
static js_node *parse_labelled(js_parser *parser, js_node *label)
{
    js_node *node = js_node_new(parser, NODE_LABEL, label->position);
    if (find_labelled(parser, label, false))
        js_syntax_error(&parser->lexer, label->position, "the label '%s' is already in use",
                        js_name_text(parser, label->name));
    parser->function.tree->references.count--;
    skip_token(parser);
    js_enclosure enclosure = {node, label->name, parser->function.enclosure};
    const js_node *outer = enclosure.outer ? enclosure.outer->statement : NULL;
    bool is_chained =
        outer && outer->kind == NODE_LABEL && outer->second->position == node->position;
    node->second = is_chained ? outer->second : label;
    node->second->position = token_start(parser);
    parser->function.enclosure = &enclosure;
    node->first = at_sloppy_function(parser)
                      ? js_parse_function_keyword(parser, FUNCTION_DECLARATION)
                      : parse_statement(parser);
    parser->function.enclosure = enclosure.outer;
    return node;
}

static js_node *parse_expression_statement(js_parser *parser)
{
    if (js_at_function(parser) || at_token(parser, TOKEN_CLASS) || at_token(parser, TOKEN_CONST) ||
        (at_token(parser, TOKEN_LET) && js_lexer_peek(&parser->lexer).kind == TOKEN_OPEN_BRACKET))
        js_syntax_error(&parser->lexer, token_start(parser), "a declaration cannot stand here");
    bool may_be_label = at_identifier(parser);
    js_node *node = js_node_new(parser, NODE_EXPRESSION, token_start(parser));
    node->first = js_parse_expression(parser);
    if (may_be_label && node->first->kind == NODE_NAME && at_token(parser, TOKEN_COLON))
        return parse_labelled(parser, node->first);
    js_end_statement(parser);
    return node;
}

static statement_parser *const parsers[TOKEN_COUNT] = {
    [TOKEN_OPEN_BRACE] = parse_block,
    [TOKEN_SEMICOLON] = parse_empty,
    [TOKEN_DEBUGGER] = parse_empty,
    [TOKEN_VAR] = parse_declaration_statement,
    [TOKEN_IF] = parse_if,
    [TOKEN_WHILE] = parse_while,
    [TOKEN_DO] = parse_do,
    [TOKEN_FOR] = parse_for,
    [TOKEN_SWITCH] = parse_switch,
    [TOKEN_BREAK] = parse_jump,
    [TOKEN_CONTINUE] = parse_jump,
    [TOKEN_RETURN] = parse_return,
    [TOKEN_THROW] = parse_throw,
    [TOKEN_TRY] = parse_try,
    [TOKEN_WITH] = parse_with,
};

static js_node *parse_statement(js_parser *parser)
{
    js_poll(parser->vm);
    statement_parser *parse = parsers[parser->lexer.token.kind];
    return parse ? parse(parser) : parse_expression_statement(parser);
}

js_node *js_parse_statement_item(js_parser *parser)
{
    js_poll(parser->vm);
    if (js_at_function(parser))
        return js_parse_function_keyword(parser, FUNCTION_DECLARATION);
    if (at_token(parser, TOKEN_CLASS))
        return parse_class_declaration(parser);
    return at_declaration(parser) ? parse_declaration_statement(parser) : parse_statement(parser);
}
