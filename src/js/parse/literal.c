/* Literals: numbers, strings, regular expressions, templates, arrays, objects and classes. */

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
    } else if (at_token(parser, TOKEN_STAR)) {
        js_unsupported_syntax(&parser->lexer, token_start(parser), "generators");
    } else if (parser->lexer.token.kind < TOKEN_NUMBER || at_token(parser, TOKEN_BACKQUOTE)) {
        js_unexpected_token(parser);
    } else {
        property->first = js_parse_literal(parser);
    }
    return property;
}

static bool has_key(const js_node *property, js_key key)
{
    return !property->is_computed && property->first->value.bits == key.bits;
}

static bool at_key(const js_parser *parser)
{
    return parser->lexer.token.kind >= TOKEN_NUMBER || at_token(parser, TOKEN_OPEN_BRACKET) ||
           at_token(parser, TOKEN_STAR) || at_token(parser, TOKEN_HASH);
}

/* A key, and the `get` or `set` before it. */
static js_node *parse_property_head(js_parser *parser)
{
    js_token_kind word = parser->lexer.token.kind;
    js_node *property = js_parse_property_key(parser);
    if (word == TOKEN_ASYNC && at_key(parser))
        js_unsupported_syntax(&parser->lexer, property->position, "async functions");
    if ((word == TOKEN_GET || word == TOKEN_SET) && at_key(parser)) {
        uint32_t start = property->position;
        property = js_parse_property_key(parser);
        property->position = start;
        property->role = word == TOKEN_GET ? PROPERTY_GETTER : PROPERTY_SETTER;
    } else if (at_token(parser, TOKEN_OPEN_PAREN)) {
        property->role = PROPERTY_METHOD;
    }
    return property;
}

static js_node *parse_method(js_parser *parser, const js_node *property)
{
    static const js_code_kind kinds[] = {[PROPERTY_GETTER] = JS_CODE_GETTER,
                                         [PROPERTY_SETTER] = JS_CODE_SETTER,
                                         [PROPERTY_METHOD] = JS_CODE_METHOD};
    return js_parse_function(parser, kinds[property->role], property->position);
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
    js_node *property = parse_property_head(parser);
    if (property->role != PROPERTY_VALUE) {
        property->second = parse_method(parser, property);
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

static js_code_kind constructor_kind(const js_node *class)
{
    return class->first ? JS_CODE_DERIVED_CONSTRUCTOR : JS_CODE_BASE_CONSTRUCTOR;
}

/* NULL for the constructor, which goes into the class. */
static js_node *parse_class_member(js_parser *parser, js_node *class)
{
    js_lexer *lexer = &parser->lexer;
    bool is_static =
        at_token(parser, TOKEN_STATIC) && js_lexer_peek(lexer).kind != TOKEN_OPEN_PAREN;
    if (is_static)
        skip_token(parser);
    if (is_static && !at_key(parser))
        js_unsupported_syntax(lexer, token_start(parser), "class fields and static blocks");
    js_node *member = parse_property_head(parser);
    member->is_static = is_static;
    if (member->role == PROPERTY_VALUE)
        js_unsupported_syntax(lexer, member->position, "class fields");
    if (is_static && has_key(member, parser->vm->names.prototype))
        js_syntax_error(lexer, member->position, "a static method cannot be named 'prototype'");
    if (is_static || !has_key(member, parser->vm->names.constructor)) {
        member->second = parse_method(parser, member);
        return member;
    }
    if (member->role != PROPERTY_METHOD || class->third)
        js_syntax_error(lexer, member->position, "a class has one constructor, a plain method");
    class->third = js_parse_function(parser, constructor_kind(class), class->position);
    return NULL;
}

js_node *js_parse_class(js_parser *parser, bool needs_name)
{
    js_node *class = js_node_new(parser, NODE_CLASS, token_start(parser));
    bool was_strict = parser->function.is_strict;
    parser->function.is_strict = true;
    skip_token(parser);
    class->scope = js_open_scope(parser, SCOPE_BLOCK);
    if (needs_name || at_identifier(parser)) {
        class->fourth = js_parse_identifier(parser);
        js_declare(parser, class->fourth, JS_BINDING_CONST);
    }
    if (accept_token(parser, TOKEN_EXTENDS))
        class->first = js_parse_enclosed(parser, js_parse_left_side);
    js_expect_token(parser, TOKEN_OPEN_BRACE);
    for (js_node **end = &class->second; !at_token(parser, TOKEN_CLOSE_BRACE);) {
        js_node *member =
            accept_token(parser, TOKEN_SEMICOLON) ? NULL : parse_class_member(parser, class);
        if (member)
            end = append_node(end, member);
    }
    if (!class->third) {
        class->third = js_node_new(parser, NODE_FUNCTION, class->position);
        class->third->code = js_code_new(parser, constructor_kind(class), class->position);
        class->third->code->cell.flags |= JS_CODE_IMPLICIT;
    }
    class->third->code->source_end = parser->lexer.token.end;
    if (class->fourth)
        JS_STORE(parser->vm, class->third->code->name, js_as_string(class->fourth->value));
    js_close_scope(parser);
    parser->function.is_strict = was_strict;
    skip_token(parser);
    return class;
}
