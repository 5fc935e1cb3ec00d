/* Literals: numbers, strings, regular expressions, templates, arrays and objects. */

#include "js/parse/parser.h"
#include "js/regexp/regexp.h"

js_node *js_parse_literal(js_parser *parser)
{
    const js_token *token = &parser->lexer.token;
    if (token->is_legacy_octal && parser->function.is_strict)
        js_syntax_error(&parser->lexer, token->start,
                        "octal numbers and escapes are not allowed in strict mode");
    js_node *node = js_constant_node(parser, token->value, token->start);
    skip_token(parser);
    return node;
}

js_node *js_parse_regexp(js_parser *parser)
{
    uint32_t start = token_start(parser);
    js_string *pattern;
    js_string *flags;
    js_lexer_read_regexp(&parser->lexer, &pattern, &flags);
    uint32_t middle = start + 1 + js_string_length(pattern);
    text_span text = parser->lexer.text;
    const char *problem =
        regexp_check(parser->function.tree->memory, span_slice(text, start + 1, middle),
                     span_slice(text, middle + 1, middle + 1 + js_string_length(flags)));
    if (problem)
        js_syntax_error(&parser->lexer, start, "invalid regular expression: %s", problem);
    js_node *node = js_node_new(parser, NODE_REGEXP, start);
    node->first = js_constant_node(parser, js_string_value(pattern), start);
    node->second = js_constant_node(parser, js_string_value(flags), start);
    return node;
}

/* With a tag, the result is a call whose first argument is the template object. */
js_node *js_parse_template(js_parser *parser, js_node *tag)
{
    js_node *node = js_node_new(parser, tag ? NODE_CALL : NODE_TEMPLATE, token_start(parser));
    js_node **texts = &node->first;
    js_node **values = NULL;
    if (tag) {
        node->first = tag;
        values =
            append_node(&node->second, js_node_new(parser, NODE_TEMPLATE_OBJECT, node->position));
        texts = &node->second->first;
    }
    for (;;) {
        uint32_t start = token_start(parser);
        js_template_piece piece = js_lexer_read_template(&parser->lexer);
        texts = append_node(texts, js_constant_node(parser, piece.cooked, start));
        if (tag)
            texts = append_node(texts, js_constant_node(parser, piece.raw, start));
        else if (js_is_undefined(piece.cooked))
            js_syntax_error(&parser->lexer, start, "invalid escape in a template");
        if (piece.is_last)
            return node;
        js_node ***end = tag ? &values : &texts;
        *end = append_node(*end, js_parse_enclosed(parser, js_parse_expression));
        if (!at_token(parser, TOKEN_CLOSE_BRACE))
            js_expect_token(parser, TOKEN_CLOSE_BRACE);
    }
}

static js_node *parse_spread(js_parser *parser)
{
    js_node *node = js_node_new(parser, NODE_SPREAD, token_start(parser));
    skip_token(parser);
    node->first = js_parse_element(parser);
    return node;
}

js_node *js_parse_array(js_parser *parser)
{
    js_node *array = js_node_new(parser, NODE_ARRAY, token_start(parser));
    skip_token(parser);
    for (js_node **end = &array->first; !at_token(parser, TOKEN_CLOSE_BRACKET);) {
        if (at_token(parser, TOKEN_COMMA))
            end = append_node(end, js_constant_node(parser, JS_HOLE, token_start(parser)));
        else if (at_token(parser, TOKEN_ELLIPSIS))
            end = append_node(end, parse_spread(parser));
        else
            end = append_node(end, js_parse_element(parser));
        if (!(array->ends_in_comma = accept_token(parser, TOKEN_COMMA)))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_BRACKET);
    return array;
}

js_node *js_parse_property_key(js_parser *parser)
{
    js_node *property = js_node_new(parser, NODE_PROPERTY, token_start(parser));
    if (accept_token(parser, TOKEN_OPEN_BRACKET)) {
        property->is_computed = true;
        property->first = js_parse_enclosed(parser, js_parse_assignment);
        js_expect_token(parser, TOKEN_CLOSE_BRACKET);
    } else if (parser->lexer.token.kind < TOKEN_NUMBER || at_token(parser, TOKEN_BACKQUOTE) ||
               at_token(parser, TOKEN_PRIVATE_NAME)) {
        js_unexpected_token(parser);
    } else {
        property->first = js_parse_literal(parser);
    }
    return property;
}

/* Takes `get`, `set` or `async` unless it is the key itself. */
static bool accept_modifier(js_parser *parser, js_token_kind word)
{
    if (!at_token(parser, word))
        return false;
    js_token next = js_lexer_peek(&parser->lexer);
    bool starts_key = next.kind >= TOKEN_NUMBER || next.kind == TOKEN_OPEN_BRACKET;
    if (word == TOKEN_ASYNC)
        starts_key = (starts_key || next.kind == TOKEN_STAR) && !next.starts_line;
    return starts_key && accept_token(parser, word);
}

js_node *js_parse_property_head(js_parser *parser, bool may_be_private)
{
    uint32_t start = token_start(parser);
    bool is_async = accept_modifier(parser, TOKEN_ASYNC);
    bool is_generator = accept_token(parser, TOKEN_STAR);
    js_property_role role = PROPERTY_VALUE;
    if (is_async || is_generator)
        role = PROPERTY_METHOD;
    else if (accept_modifier(parser, TOKEN_GET))
        role = PROPERTY_GETTER;
    else if (accept_modifier(parser, TOKEN_SET))
        role = PROPERTY_SETTER;

    js_node *property;
    if (may_be_private && at_token(parser, TOKEN_PRIVATE_NAME)) {
        property = js_node_new(parser, NODE_PROPERTY, start);
        property->first = js_parse_literal(parser);
        property->first->kind = NODE_PRIVATE;
    } else {
        property = js_parse_property_key(parser);
    }
    if (role == PROPERTY_VALUE && at_token(parser, TOKEN_OPEN_PAREN))
        role = PROPERTY_METHOD;
    property->position = start;
    property->role = (uint8_t)role;
    property->is_async = is_async;
    property->is_generator = is_generator;
    return property;
}

js_node *js_parse_method(js_parser *parser, const js_node *property)
{
    static const js_code_kind kinds[] = {[PROPERTY_GETTER] = JS_CODE_GETTER,
                                         [PROPERTY_SETTER] = JS_CODE_SETTER,
                                         [PROPERTY_METHOD] = JS_CODE_METHOD};
    uint32_t flags = (property->is_async ? JS_CODE_ASYNC : 0U) |
                     (property->is_generator ? JS_CODE_GENERATOR : 0U);
    return js_parse_function(parser, kinds[property->role], flags, property->position);
}

static void note_cover_error(js_parser *parser, uint32_t position)
{
    if (!parser->function.cover_error)
        parser->function.cover_error = position;
}

static js_node *parse_shorthand(js_parser *parser, const js_node *property)
{
    js_node *name = js_node_new(parser, NODE_NAME, property->position);
    name->value = property->first->value;
    js_check_identifier(parser, name);
    name->reference = js_refer(parser, name->name, 0);
    if (!at_token(parser, TOKEN_ASSIGN))
        return name;
    js_node *node = js_node_new(parser, NODE_ASSIGN, token_start(parser));
    skip_token(parser);
    js_make_simple_target(parser, name);
    node->first = name;
    node->second = js_parse_assignment(parser);
    note_cover_error(parser, node->position);
    return node;
}

static js_node *parse_property(js_parser *parser, bool *has_prototype)
{
    bool is_name = at_identifier(parser);
    js_node *property = js_parse_property_head(parser, false);
    if (property->role != PROPERTY_VALUE) {
        property->second = js_parse_method(parser, property);
    } else if (is_name && !at_token(parser, TOKEN_COLON)) {
        property->second = parse_shorthand(parser, property);
    } else {
        js_expect_token(parser, TOKEN_COLON);
        property->second = js_parse_element(parser);
        if (has_key(property, parser->vm->names.proto)) {
            property->role = PROPERTY_PROTOTYPE;
            if (*has_prototype)
                note_cover_error(parser, property->position);
            *has_prototype = true;
        }
    }
    return property;
}

js_node *js_parse_object(js_parser *parser)
{
    js_node *object = js_node_new(parser, NODE_OBJECT, token_start(parser));
    bool has_prototype = false;
    skip_token(parser);
    for (js_node **end = &object->first; !at_token(parser, TOKEN_CLOSE_BRACE);) {
        end = append_node(end, at_token(parser, TOKEN_ELLIPSIS)
                                   ? parse_spread(parser)
                                   : parse_property(parser, &has_prototype));
        if (!(object->ends_in_comma = accept_token(parser, TOKEN_COMMA)))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_BRACE);
    return object;
}
