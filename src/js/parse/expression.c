/* Expressions, by precedence climbing.
 *
 * What stands in parentheses is read as an expression. If it proves to be the parameters of an
 * arrow function, it is read again as such. */

#include "js/parse/parser.h"

/* clang-format off */
static const uint8_t precedences[TOKEN_COUNT] = {
    [TOKEN_COALESCE] = 1,
    [TOKEN_OR] = 2, [TOKEN_AND] = 3, [TOKEN_BAR] = 4, [TOKEN_CARET] = 5, [TOKEN_AMPERSAND] = 6,
    [TOKEN_EQUAL] = 7, [TOKEN_UNEQUAL] = 7, [TOKEN_STRICT_EQUAL] = 7, [TOKEN_STRICT_UNEQUAL] = 7,
    [TOKEN_LESS] = 8, [TOKEN_LESS_EQUAL] = 8, [TOKEN_GREATER] = 8, [TOKEN_GREATER_EQUAL] = 8,
    [TOKEN_IN] = 8, [TOKEN_INSTANCEOF] = 8,
    [TOKEN_LEFT] = 9, [TOKEN_RIGHT] = 9, [TOKEN_UNSIGNED] = 9,
    [TOKEN_PLUS] = 10, [TOKEN_MINUS] = 10,
    [TOKEN_STAR] = 11, [TOKEN_SLASH] = 11, [TOKEN_PERCENT] = 11,
    [TOKEN_POWER] = 12,
};

static const uint8_t compound_operators[TOKEN_COUNT] = {
    [TOKEN_PLUS_ASSIGN] = TOKEN_PLUS, [TOKEN_MINUS_ASSIGN] = TOKEN_MINUS,
    [TOKEN_STAR_ASSIGN] = TOKEN_STAR, [TOKEN_SLASH_ASSIGN] = TOKEN_SLASH,
    [TOKEN_PERCENT_ASSIGN] = TOKEN_PERCENT, [TOKEN_CARET_ASSIGN] = TOKEN_CARET,
    [TOKEN_AMPERSAND_ASSIGN] = TOKEN_AMPERSAND, [TOKEN_BAR_ASSIGN] = TOKEN_BAR,
    [TOKEN_LEFT_ASSIGN] = TOKEN_LEFT, [TOKEN_RIGHT_ASSIGN] = TOKEN_RIGHT,
    [TOKEN_UNSIGNED_ASSIGN] = TOKEN_UNSIGNED, [TOKEN_POWER_ASSIGN] = TOKEN_POWER,
    [TOKEN_AND_ASSIGN] = TOKEN_AND, [TOKEN_OR_ASSIGN] = TOKEN_OR,
    [TOKEN_COALESCE_ASSIGN] = TOKEN_COALESCE,
};
/* clang-format on */

void js_refuse_cover_error(js_parser *parser)
{
    if (parser->function.cover_error)
        js_syntax_error(&parser->lexer, parser->function.cover_error,
                        "this is valid in a pattern, but not in an object literal");
}

/* Within brackets of any kind, `in` is an operator again. */
js_node *js_parse_enclosed(js_parser *parser, js_node *(*parse)(js_parser *parser))
{
    bool forbade_in = parser->function.forbids_in;
    parser->function.forbids_in = false;
    js_node *node = parse(parser);
    parser->function.forbids_in = forbade_in;
    return node;
}

static js_node *take_operator(js_parser *parser, js_node_kind kind, js_node *first)
{
    js_node *node = js_node_new(parser, kind, token_start(parser));
    node->token = (uint8_t)parser->lexer.token.kind;
    node->first = first;
    skip_token(parser);
    return node;
}

static js_node *special_name(js_parser *parser, js_key name, uint32_t position)
{
    js_node *node = js_name_node(parser, name, position);
    node->reference = js_refer(parser, name, 0);
    return node;
}

static bool is_bare_arrow(const js_node *node)
{
    return node->kind == NODE_FUNCTION && node->code->kind == JS_CODE_ARROW &&
           !node->is_parenthesized;
}

/* NULL as soon as it can only be a list of parameters. */
static js_node *parse_parenthesized(js_parser *parser)
{
    js_node *sequence = js_node_new(parser, NODE_SEQUENCE, token_start(parser));
    skip_token(parser);
    js_node **end = &sequence->first;
    do {
        if (at_token(parser, TOKEN_CLOSE_PAREN) || at_token(parser, TOKEN_ELLIPSIS))
            return NULL;
        end = append_node(end, js_parse_element(parser));
    } while (accept_token(parser, TOKEN_COMMA));
    js_expect_token(parser, TOKEN_CLOSE_PAREN);
    if (at_token(parser, TOKEN_ARROW))
        return NULL;
    js_refuse_cover_error(parser);
    js_node *node = sequence->first->next ? sequence : sequence->first;
    node->is_parenthesized = true;
    return node;
}

static js_node *parse_group_or_arrow(js_parser *parser)
{
    uint32_t start = token_start(parser);
    if (!js_script_find_function(parser->lexer.script, start)) {
        js_tree *tree = parser->function.tree;
        uint32_t reference_count = tree->references.count;
        js_node *node = js_parse_enclosed(parser, parse_parenthesized);
        if (node)
            return node;
        tree->references.count = reference_count;
        parser->function.cover_error = 0;
        js_lexer_seek(&parser->lexer, start);
    }
    return js_parse_function(parser, JS_CODE_ARROW, 0, start);
}

static js_node *parse_list(js_parser *parser, js_node *(*parse_argument)(js_parser *parser))
{
    js_node *first = NULL;
    uint32_t count = 0;
    skip_token(parser);
    for (js_node **end = &first; !at_token(parser, TOKEN_CLOSE_PAREN);) {
        if (++count > UINT16_MAX)
            js_syntax_error(&parser->lexer, token_start(parser), "too many arguments");
        if (at_token(parser, TOKEN_ELLIPSIS)) {
            js_node *spread = take_operator(parser, NODE_SPREAD, NULL);
            spread->first = parse_argument(parser);
            spread->may_assign = spread->first->may_assign;
            end = append_node(end, spread);
        } else {
            end = append_node(end, parse_argument(parser));
        }
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_PAREN);
    return first;
}

static js_node *parse_arguments(js_parser *parser)
{
    return parse_list(parser, js_parse_assignment);
}

static js_node *parse_arguments_or_parameters(js_parser *parser)
{
    return parse_list(parser, js_parse_element);
}

/* After `async`, at a parenthesis. */
static js_node *parse_async_call_or_arrow(js_parser *parser, js_node *name)
{
    uint32_t start = token_start(parser);
    if (!js_script_find_function(parser->lexer.script, start)) {
        js_tree *tree = parser->function.tree;
        uint32_t reference_count = tree->references.count;
        js_node *call = js_node_new(parser, NODE_CALL, name->position);
        name->reference = js_refer(parser, name->name, 0);
        call->first = name;
        call->second = js_parse_enclosed(parser, parse_arguments_or_parameters);
        if (!at_token(parser, TOKEN_ARROW)) {
            js_refuse_cover_error(parser);
            return call;
        }
        if (parser->function.await_name > start)
            js_syntax_error(&parser->lexer, start, "'await' is a reserved word");
        tree->references.count = reference_count;
        parser->function.cover_error = 0;
        js_lexer_seek(&parser->lexer, start);
    }
    return js_parse_function(parser, JS_CODE_ARROW, JS_CODE_ASYNC, name->position);
}

static js_node *parse_name_or_arrow(js_parser *parser, bool takes_calls)
{
    if (js_at_function(parser))
        return js_parse_function_keyword(parser, FUNCTION_EXPRESSION);
    bool is_async = at_token(parser, TOKEN_ASYNC);
    js_node *name = js_parse_identifier(parser);
    if (is_async && !parser->lexer.token.starts_line && takes_calls) {
        if (at_token(parser, TOKEN_OPEN_PAREN))
            return parse_async_call_or_arrow(parser, name);
        if (at_identifier(parser) && js_lexer_peek(&parser->lexer).kind == TOKEN_ARROW)
            return js_parse_function(parser, JS_CODE_ARROW, JS_CODE_ASYNC, name->position);
    }
    if (at_token(parser, TOKEN_ARROW)) {
        js_lexer_seek(&parser->lexer, name->position);
        return js_parse_function(parser, JS_CODE_ARROW, 0, name->position);
    }
    name->reference = js_refer(parser, name->name, 0);
    return name;
}

static js_node *parse_member(js_parser *parser, js_node_kind kind, js_node *object)
{
    js_node *member = take_operator(parser, kind, object);
    if (member->token == TOKEN_OPEN_BRACKET) {
        member->second = js_parse_enclosed(parser, js_parse_expression);
        js_expect_token(parser, TOKEN_CLOSE_BRACKET);
    } else if (at_token(parser, TOKEN_PRIVATE_NAME) && kind == NODE_MEMBER) {
        member->position = token_start(parser);
        member->second = js_parse_private_name(parser);
    } else if (parser->lexer.token.kind >= TOKEN_NAME) {
        member->position = token_start(parser);
        member->second = js_parse_literal(parser);
    } else {
        js_unexpected_token(parser);
    }
    if (object && object->kind == NODE_NAME)
        parser->function.tree->references.items[object->reference].flags |= REFERENCE_ONLY_INSPECTS;
    return member;
}

static bool may_use(const js_parser *parser, uint32_t flag)
{
    return parser->function.tree->code->cell.flags & flag;
}

static js_node *parse_super(js_parser *parser)
{
    const js_vm *vm = parser->vm;
    uint32_t start = token_start(parser);
    skip_token(parser);
    js_refer(parser, vm->names.this_, 0);
    if (at_token(parser, TOKEN_OPEN_PAREN) && may_use(parser, JS_CODE_MAY_CALL_SUPER)) {
        js_refer(parser, vm->names.new_target, 0);
        js_refer(parser, vm->names.active_function, 0);
        js_node *call = js_node_new(parser, NODE_SUPER_CALL, start);
        call->second = js_parse_enclosed(parser, parse_arguments);
        return call;
    }
    if ((!at_token(parser, TOKEN_DOT) && !at_token(parser, TOKEN_OPEN_BRACKET)) ||
        !may_use(parser, JS_CODE_MAY_USE_SUPER))
        js_syntax_error(&parser->lexer, start, "'super' is not allowed here");
    js_refer(parser, vm->names.home, 0);
    return parse_member(parser, NODE_SUPER_MEMBER, NULL);
}

static js_node *parse_postfixes(js_parser *parser, bool takes_calls);

static js_node *parse_new(js_parser *parser)
{
    js_node *node = take_operator(parser, NODE_NEW, NULL);
    if (accept_token(parser, TOKEN_DOT)) {
        js_expect_token(parser, TOKEN_TARGET);
        if (!may_use(parser, JS_CODE_MAY_USE_NEW_TARGET))
            js_syntax_error(&parser->lexer, node->position, "'new.target' is not allowed here");
        return special_name(parser, parser->vm->names.new_target, node->position);
    }
    js_poll(parser->vm);
    node->first = parse_postfixes(parser, false);
    if (is_bare_arrow(node->first) ||
        (node->first->kind == NODE_SUPER_CALL && !node->first->is_parenthesized))
        js_syntax_error(&parser->lexer, node->first->position, "this cannot follow 'new'");
    if (at_token(parser, TOKEN_OPEN_PAREN))
        node->second = js_parse_enclosed(parser, parse_arguments);
    return node;
}

static js_node *parse_import_arguments(js_parser *parser)
{
    js_node *node = js_node_new(parser, NODE_IMPORT, token_start(parser));
    js_expect_token(parser, TOKEN_OPEN_PAREN);
    node->first = js_parse_assignment(parser);
    if (accept_token(parser, TOKEN_COMMA) && !at_token(parser, TOKEN_CLOSE_PAREN)) {
        node->second = js_parse_assignment(parser);
        accept_token(parser, TOKEN_COMMA);
    }
    js_expect_token(parser, TOKEN_CLOSE_PAREN);
    return node;
}

static js_node *parse_import(js_parser *parser, bool takes_calls)
{
    uint32_t start = token_start(parser);
    skip_token(parser);
    if (at_token(parser, TOKEN_OPEN_PAREN) && takes_calls) {
        js_node *node = js_parse_enclosed(parser, parse_import_arguments);
        node->position = start;
        return node;
    }
    if (!parser->lexer.is_module || !accept_token(parser, TOKEN_DOT))
        js_syntax_error(&parser->lexer, start, "this 'import' is valid only %s a module",
                        at_token(parser, TOKEN_DOT) ? "in" : "at the top of");
    js_expect_token(parser, TOKEN_META);
    return special_name(parser, parser->vm->names.import_meta, start);
}

static js_node *parse_primary(js_parser *parser, bool takes_calls)
{
    uint32_t start = token_start(parser);
    js_token_kind kind = parser->lexer.token.kind;
    switch (kind) {
    case TOKEN_NUMBER:
    case TOKEN_STRING:
        return js_parse_literal(parser);
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_NULL:
        skip_token(parser);
        return js_constant_node(
            parser, kind == TOKEN_NULL ? JS_NULL : js_boolean(kind == TOKEN_TRUE), start);
    case TOKEN_THIS:
        skip_token(parser);
        return special_name(parser, parser->vm->names.this_, start);
    case TOKEN_SLASH:
    case TOKEN_SLASH_ASSIGN:
        return js_parse_regexp(parser);
    case TOKEN_BACKQUOTE:
        return js_parse_template(parser, NULL);
    case TOKEN_OPEN_PAREN:
        return parse_group_or_arrow(parser);
    case TOKEN_OPEN_BRACKET:
        return js_parse_enclosed(parser, js_parse_array);
    case TOKEN_OPEN_BRACE:
        return js_parse_enclosed(parser, js_parse_object);
    case TOKEN_IMPORT:
        return parse_import(parser, takes_calls);
    case TOKEN_EXPORT:
        js_syntax_error(&parser->lexer, start, "'export' is valid only at the top of a module");
    case TOKEN_CLASS:
        return js_parse_class(parser, false);
    case TOKEN_NEW:
        return parse_new(parser);
    case TOKEN_SUPER:
        return parse_super(parser);
    default:
        return parse_name_or_arrow(parser, takes_calls);
    }
}

static js_node *parse_call(js_parser *parser, js_node *callee, bool is_optional)
{
    bool is_named = callee->kind == NODE_NAME || callee->kind == NODE_MEMBER;
    js_node *call =
        js_node_new(parser, NODE_CALL, is_named ? callee->position : token_start(parser));
    js_expose_member(parser, callee);
    call->first = callee;
    call->second = js_parse_enclosed(parser, parse_arguments);
    if (js_node_is_named(callee, parser->vm->names.eval) && !is_optional) {
        parser->function.tree->calls_eval = true;
        parser->function.tree->code->cell.flags |= JS_CODE_CONTAINS_EVAL;
    }
    return call;
}

static js_node *parse_optional(js_parser *parser, js_node *object)
{
    js_token_kind next = js_lexer_peek(&parser->lexer).kind;
    if (next == TOKEN_OPEN_PAREN || next == TOKEN_OPEN_BRACKET)
        skip_token(parser);
    js_node *node = next == TOKEN_OPEN_PAREN ? parse_call(parser, object, true)
                                             : parse_member(parser, NODE_MEMBER, object);
    node->is_optional = true;
    return node;
}

static js_node *parse_postfixes(js_parser *parser, bool takes_calls)
{
    js_node *node = parse_primary(parser, takes_calls);
    js_node *chain = NULL;
    while (!is_bare_arrow(node)) {
        if (at_token(parser, TOKEN_DOT) || at_token(parser, TOKEN_OPEN_BRACKET)) {
            node = parse_member(parser, NODE_MEMBER, node);
        } else if (at_token(parser, TOKEN_OPEN_PAREN) && takes_calls) {
            node = parse_call(parser, node, false);
        } else if (at_token(parser, TOKEN_OPTIONAL)) {
            if (!takes_calls)
                js_syntax_error(&parser->lexer, token_start(parser), "'?.' cannot follow 'new'");
            chain = chain ? chain : js_node_new(parser, NODE_CHAIN, token_start(parser));
            node = parse_optional(parser, node);
        } else if (at_token(parser, TOKEN_BACKQUOTE)) {
            if (chain)
                js_syntax_error(&parser->lexer, token_start(parser),
                                "a template cannot follow '?.'");
            js_expose_member(parser, node);
            node = js_parse_template(parser, node);
        } else {
            break;
        }
    }
    if (chain)
        chain->first = node;
    return chain ? chain : node;
}

static js_node *as_operand(js_parser *parser, js_node *node)
{
    if (is_bare_arrow(node))
        js_syntax_error(&parser->lexer, node->position, "this arrow function needs parentheses");
    return node;
}

js_node *js_parse_left_side(js_parser *parser)
{
    js_poll(parser->vm);
    return as_operand(parser, parse_postfixes(parser, true));
}

static js_node *parse_unary(js_parser *parser);

static js_node *parse_prefix(js_parser *parser, js_node_kind kind)
{
    js_node *node = take_operator(parser, kind, NULL);
    js_node *operand = node->first = as_operand(parser, parse_unary(parser));
    if (kind != NODE_PREFIX && at_token(parser, TOKEN_POWER))
        js_syntax_error(&parser->lexer, node->position, "this needs parentheses before '**'");
    if (kind == NODE_PREFIX) {
        js_make_simple_target(parser, operand);
    } else if (node->token == TOKEN_DELETE) {
        const js_node *member = operand->kind == NODE_CHAIN ? operand->first : operand;
        if (member->kind == NODE_MEMBER && member->second->kind == NODE_PRIVATE)
            js_syntax_error(&parser->lexer, node->position, "a private name cannot be deleted");
        js_expose_member(parser, operand);
        if (parser->function.is_strict && operand->kind == NODE_NAME &&
            !js_name_is_special(parser->vm, operand->name))
            js_syntax_error(&parser->lexer, node->position,
                            "a variable cannot be deleted in strict mode");
    } else if (operand->kind == NODE_CONSTANT && node->token == TOKEN_VOID) {
        return js_constant_node(parser, JS_UNDEFINED, node->position);
    } else if (operand->kind == NODE_CONSTANT && js_is_number(operand->value)) {
        double number = js_as_number(operand->value);
        if (node->token == TOKEN_MINUS || node->token == TOKEN_NOT)
            return js_constant_node(
                parser, node->token == TOKEN_NOT ? js_boolean(number == 0) : js_number(-number),
                node->position);
    }
    return node;
}

static void refuse_in_parameters(js_parser *parser)
{
    if (parser->function.in_parameters)
        js_syntax_error(&parser->lexer, token_start(parser), "'%s' is not allowed in parameters",
                        js_token_spelling(parser->lexer.token.kind));
}

static js_node *parse_unary(js_parser *parser)
{
    js_poll(parser->vm);
    switch (parser->lexer.token.kind) {
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
        return parse_prefix(parser, NODE_PREFIX);
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_NOT:
    case TOKEN_TILDE:
    case TOKEN_TYPEOF:
    case TOKEN_VOID:
    case TOKEN_DELETE:
        return parse_prefix(parser, NODE_UNARY);
    case TOKEN_AWAIT:
        if (!parser->function.awaits)
            break;
        refuse_in_parameters(parser);
        parser->function.tree->code->cell.flags |= JS_CODE_ASYNC;
        return parse_prefix(parser, NODE_AWAIT);
    default:
        break;
    }
    js_node *node = parse_postfixes(parser, true);
    if ((!at_token(parser, TOKEN_INCREMENT) && !at_token(parser, TOKEN_DECREMENT)) ||
        parser->lexer.token.starts_line)
        return node;
    js_make_simple_target(parser, node);
    return take_operator(parser, NODE_POSTFIX, node);
}

/* The first operand of operators that bind more tightly than `floor`. */
static js_node *parse_operand(js_parser *parser, uint32_t floor)
{
    if (!at_token(parser, TOKEN_PRIVATE_NAME))
        return parse_unary(parser);
    if (js_lexer_peek(&parser->lexer).kind != TOKEN_IN || precedences[TOKEN_IN] <= floor ||
        parser->function.forbids_in)
        js_unexpected_token(parser);
    return js_parse_private_name(parser);
}

static bool is_logical(js_token_kind token)
{
    return token == TOKEN_AND || token == TOKEN_OR || token == TOKEN_COALESCE;
}

static bool is_bare_and_or(const js_node *node)
{
    return node->kind == NODE_LOGICAL && node->token != TOKEN_COALESCE && !node->is_parenthesized;
}

/* Takes the operators that bind more tightly than `floor`. */
static js_node *parse_binary(js_parser *parser, js_node *left, uint32_t floor)
{
    for (;;) {
        js_token_kind token = parser->lexer.token.kind;
        if (precedences[token] <= floor || (token == TOKEN_IN && parser->function.forbids_in))
            return left;
        left = take_operator(parser, is_logical(token) ? NODE_LOGICAL : NODE_BINARY, left);
        uint32_t assignments = parser->assignment_count;
        uint32_t right_floor = precedences[token] - (token == TOKEN_POWER ? 1U : 0U);
        js_node *right = as_operand(parser, parse_operand(parser, right_floor));
        left->second = parse_binary(parser, right, right_floor);
        left->second->may_assign = parser->assignment_count != assignments;
        if (token == TOKEN_COALESCE &&
            (is_bare_and_or(left->first) || is_bare_and_or(left->second)))
            js_syntax_error(&parser->lexer, left->position,
                            "'?\?' needs parentheses beside '&&' or '||'");
    }
}

static js_node *parse_yield(js_parser *parser)
{
    static const bool ends_operand[TOKEN_COUNT] = {
        [TOKEN_CLOSE_PAREN] = true, [TOKEN_CLOSE_BRACKET] = true, [TOKEN_CLOSE_BRACE] = true,
        [TOKEN_COMMA] = true,       [TOKEN_SEMICOLON] = true,     [TOKEN_COLON] = true,
        [TOKEN_IN] = true,
    };
    refuse_in_parameters(parser);
    js_node *node = take_operator(parser, NODE_YIELD, NULL);
    if (parser->lexer.token.starts_line || ends_operand[parser->lexer.token.kind])
        return node;
    if (accept_token(parser, TOKEN_STAR))
        node->kind = NODE_DELEGATE;
    js_poll(parser->vm);
    node->first = js_parse_assignment(parser);
    return node;
}

static js_node *parse_operators(js_parser *parser)
{
    if (at_token(parser, TOKEN_YIELD) && parser->function.yields)
        return parse_yield(parser);
    js_node *node = parse_operand(parser, 0);
    if (is_bare_arrow(node))
        return node;
    js_token_kind token = parser->lexer.token.kind;
    if (token == TOKEN_ASSIGN || compound_operators[token]) {
        if (token == TOKEN_ASSIGN && js_is_pattern(node))
            parser->function.cover_error = 0;
        (token == TOKEN_ASSIGN ? js_make_target : js_make_simple_target)(parser, node);
        js_node_kind kind =
            is_logical(compound_operators[token]) ? NODE_LOGICAL_ASSIGN : NODE_COMPOUND;
        if (kind == NODE_LOGICAL_ASSIGN && node->kind == NODE_CALL)
            js_syntax_error(&parser->lexer, node->position, "invalid target of an assignment");
        node = take_operator(parser, token == TOKEN_ASSIGN ? NODE_ASSIGN : kind, node);
        node->token = compound_operators[token];
        node->second = js_parse_assignment(parser);
        return node;
    }
    node = parse_binary(parser, node, 0);
    if (at_token(parser, TOKEN_QUESTION)) {
        node = take_operator(parser, NODE_CONDITIONAL, node);
        node->second = js_parse_enclosed(parser, js_parse_assignment);
        js_expect_token(parser, TOKEN_COLON);
        node->third = js_parse_assignment(parser);
    }
    return node;
}

static js_node *parse_assignment(js_parser *parser, bool may_be_pattern)
{
    uint32_t outer_error = parser->function.cover_error;
    uint32_t assignments = parser->assignment_count;
    parser->function.cover_error = 0;
    js_node *node = parse_operators(parser);
    if (!may_be_pattern || !js_is_pattern(node))
        js_refuse_cover_error(parser);
    if (outer_error)
        parser->function.cover_error = outer_error;
    node->may_assign = parser->assignment_count != assignments;
    return node;
}

js_node *js_parse_element(js_parser *parser)
{
    return parse_assignment(parser, true);
}

js_node *js_parse_assignment(js_parser *parser)
{
    return parse_assignment(parser, false);
}

js_node *js_parse_expression_after(js_parser *parser, js_node *first)
{
    if (!at_token(parser, TOKEN_COMMA))
        return first;
    js_node *sequence = js_node_new(parser, NODE_SEQUENCE, first->position);
    sequence->may_assign = true;
    for (js_node **end = append_node(&sequence->first, first); accept_token(parser, TOKEN_COMMA);)
        end = append_node(end, js_parse_assignment(parser));
    return sequence;
}

js_node *js_parse_expression(js_parser *parser)
{
    return js_parse_expression_after(parser, js_parse_assignment(parser));
}
