/* What can be declared or assigned to: names, properties and patterns. */

#include "js/parse/parser.h"

static js_node *bind_name(js_parser *parser, js_node *name, js_binding_kind kind)
{
    js_declare(parser, name, kind);
    if (kind == JS_BINDING_VAR)
        name->reference = js_refer(parser, name->name, REFERENCE_ASSIGNS);
    return name;
}

static js_node *with_default(js_parser *parser, js_node *target)
{
    if (!at_token(parser, TOKEN_ASSIGN))
        return target;
    js_node *node = js_node_new(parser, NODE_ASSIGN, token_start(parser));
    skip_token(parser);
    node->first = target;
    node->second = js_parse_enclosed(parser, js_parse_assignment);
    return node;
}

static js_node *parse_array_pattern(js_parser *parser, js_binding_kind kind)
{
    js_node *pattern = js_node_new(parser, NODE_ARRAY, token_start(parser));
    skip_token(parser);
    for (js_node **end = &pattern->first; !at_token(parser, TOKEN_CLOSE_BRACKET);) {
        uint32_t start = token_start(parser);
        if (accept_token(parser, TOKEN_ELLIPSIS)) {
            *end = js_node_new(parser, NODE_SPREAD, start);
            (*end)->first = js_parse_binding_target(parser, kind);
            break;
        }
        end = append_node(end, at_token(parser, TOKEN_COMMA)
                                   ? js_constant_node(parser, JS_HOLE, start)
                                   : js_parse_binding_element(parser, kind));
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_BRACKET);
    return pattern;
}

static js_node *parse_property_pattern(js_parser *parser, js_binding_kind kind)
{
    bool is_name = at_identifier(parser);
    js_node *property = js_parse_property_key(parser);
    if (is_name && !at_token(parser, TOKEN_COLON)) {
        js_node *name = js_node_new(parser, NODE_NAME, property->position);
        name->value = property->first->value;
        property->second = with_default(parser, bind_name(parser, name, kind));
    } else {
        js_expect_token(parser, TOKEN_COLON);
        property->second = js_parse_binding_element(parser, kind);
    }
    return property;
}

static js_node *parse_object_pattern(js_parser *parser, js_binding_kind kind)
{
    js_node *pattern = js_node_new(parser, NODE_OBJECT, token_start(parser));
    skip_token(parser);
    for (js_node **end = &pattern->first; !at_token(parser, TOKEN_CLOSE_BRACE);) {
        uint32_t start = token_start(parser);
        if (accept_token(parser, TOKEN_ELLIPSIS)) {
            *end = js_node_new(parser, NODE_SPREAD, start);
            (*end)->first = bind_name(parser, js_parse_identifier(parser), kind);
            break;
        }
        end = append_node(end, parse_property_pattern(parser, kind));
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_BRACE);
    return pattern;
}

js_node *js_parse_binding_target(js_parser *parser, js_binding_kind kind)
{
    js_poll(parser->vm);
    if (at_token(parser, TOKEN_OPEN_BRACKET))
        return parse_array_pattern(parser, kind);
    if (at_token(parser, TOKEN_OPEN_BRACE))
        return parse_object_pattern(parser, kind);
    return bind_name(parser, js_parse_identifier(parser), kind);
}

js_node *js_parse_binding_element(js_parser *parser, js_binding_kind kind)
{
    return with_default(parser, js_parse_binding_target(parser, kind));
}

static uint32_t *flags_of(js_parser *parser, const js_node *name)
{
    return &parser->function.tree->references.items[name->reference].flags;
}

/* Notes that more is done with a property than to read it. */
void js_expose_member(js_parser *parser, const js_node *node)
{
    if (node->kind == NODE_CHAIN)
        node = node->first;
    if (node->kind == NODE_MEMBER && node->first->kind == NODE_NAME)
        *flags_of(parser, node->first) &= ~(uint32_t)REFERENCE_ONLY_INSPECTS;
}

static _Noreturn void refuse_target(js_parser *parser, const js_node *node)
{
    js_syntax_error(&parser->lexer, node->position, "invalid target of an assignment");
}

/* Outside strict mode, an assignment to a call fails only when it runs. */
void js_make_simple_target(js_parser *parser, js_node *node)
{
    parser->assignment_count++;
    if (node->kind == NODE_NAME && !js_name_is_special(parser->vm, node->name)) {
        js_check_binding_name(parser, node);
        *flags_of(parser, node) |= REFERENCE_ASSIGNS;
    } else if (node->kind == NODE_MEMBER || node->kind == NODE_SUPER_MEMBER) {
        js_expose_member(parser, node);
    } else if (node->kind != NODE_CALL || parser->function.is_strict ||
               (node->second && node->second->kind == NODE_TEMPLATE_OBJECT)) {
        refuse_target(parser, node);
    }
}

static void make_element_target(js_parser *parser, const js_node *pattern, js_node *element)
{
    js_node *target = element;
    if (element->kind == NODE_SPREAD) {
        target = element->first;
        if (element->next || pattern->ends_in_comma)
            js_syntax_error(&parser->lexer, element->position, "the rest must come last");
        if (pattern->kind == NODE_OBJECT && js_is_pattern(target))
            refuse_target(parser, target);
    } else {
        if (element->kind == NODE_PROPERTY)
            target = element->second;
        if (target->kind == NODE_ASSIGN && !target->is_parenthesized) {
            if (target->first->kind == NODE_CALL)
                refuse_target(parser, target);
            return;
        }
    }
    if (target->kind == NODE_CALL)
        refuse_target(parser, target);
    if (target->kind != NODE_CONSTANT || !js_is_hole(target->value))
        js_make_target(parser, target);
}

void js_make_target(js_parser *parser, js_node *node)
{
    js_poll(parser->vm);
    if (!js_is_pattern(node) || node->is_parenthesized) {
        js_make_simple_target(parser, node);
        return;
    }
    for (js_node *element = node->first; element; element = element->next)
        make_element_target(parser, node, element);
}
