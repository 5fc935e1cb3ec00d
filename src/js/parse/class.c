/* Classes: their members, their private names, and the code that defines their fields.
 *
 * A private name is a variable of the class's body, and so is a field's computed key. Each
 * initializer is first read as a function of its own, for its errors and its free names. One
 * function then stands for all fields: it holds a list of them, from which js_parse_fields makes
 * its tree when it is first called. */

#include "js/parse/parser.h"

/* The items of each entry in such a list. */
enum {
    FIELD_KEY,      /* a constant, the name of a variable, or undefined for a static block */
    FIELD_KEY_KIND, /* the js_node_kind that says which */
    FIELD_POSITION,
    FIELD_INITIALIZER, /* where its `=` or its block starts; 0 if it has none */
    FIELD_ITEMS,
};

/* What a class has for its instances, or for itself. */
typedef struct class_side {
    js_list fields;
    const js_node *brand; /* the name of its first private method */
} class_side;

typedef struct class_state {
    js_node *class;
    class_side sides[2];       /* by whether they are static */
    number_map lone_accessors; /* private getters or setters that the other may join */
} class_state;

static js_key hidden_name(js_vm *vm, const char *prefix, js_string *text)
{
    return js_key_from_string(vm, js_concatenate(vm, js_string_from_text(vm, prefix), text));
}

js_key js_private_function_name(js_vm *vm, js_key private_name, bool is_setter)
{
    return hidden_name(vm, is_setter ? "set " : "get ",
                       js_as_string((js_value){private_name.bits}));
}

js_key js_computed_key_name(js_vm *vm, uint32_t position)
{
    return hidden_name(vm, "key ", js_number_to_string(vm, position));
}

static void declare_hidden(js_parser *parser, js_key name, js_binding_kind kind)
{
    js_add_variable(parser->function.tree, parser->function.scope, name, kind)->is_captured = true;
}

/* ---- Private names --------------------------------------------------------------------------- */

/* Outside all classes of this text, only those around the code that is being compiled are left. */
static void check_private_uses(js_parser *parser)
{
    for (uint32_t i = 0; i < parser->private_uses.count; i++) {
        js_private_use use = parser->private_uses.items[i];
        const js_layout *layout = parser->outer;
        while (layout && !js_layout_find(layout, use.name))
            layout = layout->parent;
        if (!layout)
            js_syntax_error(&parser->lexer, use.position, "no class around this declares '%s'",
                            js_name_text(parser, use.name));
    }
    parser->private_uses.count = 0;
}

js_node *js_parse_private_name(js_parser *parser)
{
    js_node *node = js_parse_literal(parser);
    node->kind = NODE_PRIVATE;
    vector_push(&parser->outermost.memory, &parser->private_uses,
                (js_private_use){node->name, node->position});
    if (parser->class_depth == 0)
        check_private_uses(parser);
    return node;
}

static void resolve_private_uses(js_parser *parser, uint32_t first)
{
    js_private_use *uses = parser->private_uses.items;
    uint32_t kept = first;
    for (uint32_t i = first; i < parser->private_uses.count; i++)
        if (!js_scope_find(parser->function.tree, parser->function.scope, uses[i].name))
            uses[kept++] = uses[i];
    parser->private_uses.count = kept;
    if (parser->class_depth == 0)
        check_private_uses(parser);
}

/* Says whether the member completes a pair of a getter and a setter. */
static bool joins_accessor(js_parser *parser, class_state *state, const js_node *member)
{
    uint32_t *lone = number_map_at(parser->function.tree->memory, &state->lone_accessors,
                                   member->first->name.bits);
    uint32_t other = member->role == PROPERTY_GETTER ? PROPERTY_SETTER : PROPERTY_GETTER;
    bool joins = *lone == other * 2 + member->is_static;
    *lone = joins ? NO_INDEX : member->role * 2U + member->is_static;
    return joins;
}

static void declare_private(js_parser *parser, class_state *state, const js_node *member)
{
    js_vm *vm = parser->vm;
    const js_node *name = member->first;
    bool is_accessor = member->role == PROPERTY_GETTER || member->role == PROPERTY_SETTER;
    if (is_accessor && joins_accessor(parser, state, member))
        return;
    if (js_scope_find(parser->function.tree, parser->function.scope, name->name))
        js_syntax_error(&parser->lexer, name->position, "'%s' is already declared",
                        js_name_text(parser, name->name));
    if (strcmp(js_name_text(parser, name->name), "#constructor") == 0)
        js_syntax_error(&parser->lexer, name->position, "a constructor cannot be private");
    if (member->role == PROPERTY_FIELD) {
        declare_hidden(parser, name->name, JS_BINDING_KEY);
        return;
    }
    declare_hidden(parser, name->name,
                   is_accessor ? JS_BINDING_PRIVATE_ACCESSOR : JS_BINDING_PRIVATE_METHOD);
    declare_hidden(parser, js_private_function_name(vm, name->name, false), JS_BINDING_KEY);
    if (is_accessor)
        declare_hidden(parser, js_private_function_name(vm, name->name, true), JS_BINDING_KEY);
    if (!state->sides[member->is_static].brand)
        state->sides[member->is_static].brand = name;
}

/* ---- Fields ---------------------------------------------------------------------------------- */

static void list_field(js_vm *vm, js_list *fields, const js_node *key, uint32_t initializer)
{
    js_list_push(vm, fields, key->value);
    js_list_push(vm, fields, js_int32(key->kind));
    js_list_push(vm, fields, js_int32((int32_t)key->position));
    js_list_push(vm, fields, js_int32((int32_t)initializer));
}

static void parse_field(js_parser *parser, class_side *side, const js_node *member)
{
    const js_node *key = member->first;
    if (has_key(member, parser->vm->names.constructor))
        js_syntax_error(&parser->lexer, member->position, "a field cannot be named 'constructor'");
    if (member->is_computed) {
        key = js_name_node(parser, js_computed_key_name(parser->vm, member->position),
                           member->position);
        declare_hidden(parser, key->name, JS_BINDING_KEY);
    }
    bool has_value = at_token(parser, TOKEN_ASSIGN);
    list_field(parser->vm, &side->fields, key, has_value ? token_start(parser) : 0);
    if (has_value)
        js_parse_function(parser, JS_CODE_INITIALIZER, 0, member->position);
    js_end_statement(parser);
}

static void parse_static_block(js_parser *parser, class_side *side)
{
    uint32_t start = token_start(parser);
    js_node none = {.kind = NODE_EMPTY, .position = start, .value = JS_UNDEFINED};
    list_field(parser->vm, &side->fields, &none, start);
    js_parse_function(parser, JS_CODE_STATIC_BLOCK, 0, start);
}

/* NULL if there is nothing to define. The brand is a private field that comes first. */
static js_node *code_for_fields(js_parser *parser, const class_side *side, uint32_t position)
{
    js_vm *vm = parser->vm;
    js_list all = {0};
    if (side->brand)
        list_field(vm, &all, side->brand, 0);
    for (uint32_t i = 0; i < side->fields.count; i++)
        js_list_push(vm, &all, side->fields.items[i]);
    if (all.count == 0)
        return NULL;
    js_list_push(vm, &all, JS_HOLE);
    js_node *node = js_node_new(parser, NODE_FUNCTION, position);
    js_string *name = js_string_from_text(vm, "<fields>");
    node->code = js_code_new(parser, JS_CODE_FIELDS, position);
    node->code->name = name;
    node->code->fields = all.items;
    return node;
}

js_node *js_parse_fields(js_parser *parser, const js_code *code)
{
    js_node *first = NULL;
    js_node **end = &first;
    js_refer(parser, parser->vm->names.this_, 0);
    for (const js_value *entry = code->fields; !js_is_hole(entry[FIELD_KEY]);
         entry += FIELD_ITEMS) {
        uint32_t position = (uint32_t)js_as_int32(entry[FIELD_POSITION]);
        uint32_t initializer = (uint32_t)js_as_int32(entry[FIELD_INITIALIZER]);
        js_node_kind key_kind = (js_node_kind)js_as_int32(entry[FIELD_KEY_KIND]);
        js_node *field = js_node_new(parser, NODE_FIELD, position);
        end = append_node(end, field);
        if (initializer)
            js_lexer_seek(&parser->lexer, initializer);
        if (key_kind == NODE_EMPTY) {
            field->second = js_parse_function(parser, JS_CODE_STATIC_BLOCK, 0, position);
            continue;
        }
        field->first = js_node_new(parser, key_kind, position);
        field->first->value = entry[FIELD_KEY];
        if (initializer && accept_token(parser, TOKEN_ASSIGN))
            field->second = js_parse_assignment(parser);
    }
    return first;
}

/* ---- Classes --------------------------------------------------------------------------------- */

static js_code_kind constructor_kind(const js_node *class)
{
    return class->first ? JS_CODE_DERIVED_CONSTRUCTOR : JS_CODE_BASE_CONSTRUCTOR;
}

static bool accept_static(js_parser *parser)
{
    if (!at_token(parser, TOKEN_STATIC))
        return false;
    js_token_kind next = js_lexer_peek(&parser->lexer).kind;
    return next != TOKEN_OPEN_PAREN && next != TOKEN_ASSIGN && next != TOKEN_SEMICOLON &&
           next != TOKEN_CLOSE_BRACE && accept_token(parser, TOKEN_STATIC);
}

/* NULL for a static block, and for the constructor, which goes into the class. */
static js_node *parse_member(js_parser *parser, class_state *state)
{
    js_lexer *lexer = &parser->lexer;
    js_node *class = state->class;
    bool is_static = accept_static(parser);
    if (is_static && at_token(parser, TOKEN_OPEN_BRACE)) {
        parse_static_block(parser, &state->sides[true]);
        return NULL;
    }
    js_node *member = js_parse_property_head(parser, true);
    member->is_static = is_static;
    if (member->role == PROPERTY_VALUE)
        member->role = PROPERTY_FIELD;
    if (member->first->kind == NODE_PRIVATE)
        declare_private(parser, state, member);
    if (is_static && has_key(member, parser->vm->names.prototype))
        js_syntax_error(lexer, member->position, "a static member cannot be named 'prototype'");

    if (member->role == PROPERTY_FIELD) {
        parse_field(parser, &state->sides[is_static], member);
        return member;
    }
    if (is_static || !has_key(member, parser->vm->names.constructor)) {
        member->second = js_parse_method(parser, member);
        return member;
    }
    if (member->role != PROPERTY_METHOD || member->is_async || member->is_generator || class->third)
        js_syntax_error(lexer, member->position, "a class has one constructor, a plain method");
    class->third = js_parse_function(parser, constructor_kind(class), 0, class->position);
    return NULL;
}

/* Stops at the closing brace. */
static js_node *parse_body(js_parser *parser, js_node *class)
{
    class_state state = {.class = class};
    js_node *body = js_node_new(parser, NODE_CLASS_BODY, token_start(parser));
    uint32_t first_use = parser->private_uses.count;
    js_expect_token(parser, TOKEN_OPEN_BRACE);
    body->scope = js_open_scope(parser, SCOPE_BLOCK);
    parser->class_depth++;
    for (js_node **end = &body->first; !at_token(parser, TOKEN_CLOSE_BRACE);) {
        js_node *member =
            accept_token(parser, TOKEN_SEMICOLON) ? NULL : parse_member(parser, &state);
        if (member)
            end = append_node(end, member);
    }
    parser->class_depth--;
    resolve_private_uses(parser, first_use);
    body->second = code_for_fields(parser, &state.sides[false], class->position);
    body->third = code_for_fields(parser, &state.sides[true], class->position);
    js_close_scope(parser);
    return body;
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
    class->second = parse_body(parser, class);

    if (!class->third) {
        class->third = js_node_new(parser, NODE_FUNCTION, class->position);
        class->third->code = js_code_new(parser, constructor_kind(class), class->position);
        class->third->code->cell.flags |= JS_CODE_IMPLICIT;
    }
    js_code *constructor = class->third->code;
    constructor->source_end = parser->lexer.token.end;
    if (class->second->second)
        constructor->cell.flags |= JS_CODE_HAS_FIELDS;
    if (class->fourth)
        JS_STORE(parser->vm, constructor->name, js_as_string(class->fourth->value));
    js_close_scope(parser);
    parser->function.is_strict = was_strict;
    skip_token(parser);
    return class;
}
