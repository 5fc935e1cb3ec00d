/* Functions and scripts: parameters, directives and bodies.
 *
 * A function inside the one being compiled is read once, for its errors and its free names, and its
 * tree is dropped. The script remembers it, so any later parse steps over it. */

#include "js/parse/parser.h"

enum { METHOD_FLAGS = JS_CODE_MAY_USE_NEW_TARGET | JS_CODE_MAY_USE_SUPER };

static const uint16_t flags_of_kind[] = {
    [JS_CODE_FUNCTION] = JS_CODE_MAY_USE_NEW_TARGET,
    [JS_CODE_METHOD] = METHOD_FLAGS,
    [JS_CODE_GETTER] = METHOD_FLAGS,
    [JS_CODE_SETTER] = METHOD_FLAGS,
    [JS_CODE_INITIALIZER] = METHOD_FLAGS | JS_CODE_FORBIDS_ARGUMENTS,
    [JS_CODE_FIELDS] = METHOD_FLAGS | JS_CODE_FORBIDS_ARGUMENTS,
    [JS_CODE_STATIC_BLOCK] = METHOD_FLAGS | JS_CODE_FORBIDS_ARGUMENTS,
    [JS_CODE_BASE_CONSTRUCTOR] = METHOD_FLAGS,
    [JS_CODE_DERIVED_CONSTRUCTOR] = METHOD_FLAGS | JS_CODE_MAY_CALL_SUPER,
};

js_code *js_code_new(js_parser *parser, js_code_kind kind, uint32_t source_start)
{
    js_code *code = js_allocate_cell(parser->vm, JS_KIND_CODE, sizeof *code);
    code->cell.flags = flags_of_kind[kind];
    if (kind == JS_CODE_ARROW)
        code->cell.flags = parser->function.tree->code->cell.flags & JS_CODE_INHERITED_FLAGS;
    if (parser->function.is_strict)
        code->cell.flags |= JS_CODE_STRICT;
    code->kind = kind;
    code->realm = parser->vm->realm;
    code->script = parser->lexer.script;
    code->source_start = source_start;
    code->parameters_start = token_start(parser);
    return code;
}

static void parse_parameter_list(js_parser *parser, js_tree *tree)
{
    js_expect_token(parser, TOKEN_OPEN_PAREN);
    for (js_node **end = &tree->parameters; !at_token(parser, TOKEN_CLOSE_PAREN);) {
        uint32_t start = token_start(parser);
        if (accept_token(parser, TOKEN_ELLIPSIS)) {
            *end = js_node_new(parser, NODE_SPREAD, start);
            (*end)->first = js_parse_binding_target(parser, JS_BINDING_LATE_PARAMETER);
            break;
        }
        end = append_node(end, js_parse_binding_element(parser, JS_BINDING_LATE_PARAMETER));
        if (++tree->parameter_count > UINT16_MAX)
            js_syntax_error(&parser->lexer, start, "too many parameters");
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_PAREN);
}

static void parse_parameters(js_parser *parser, js_tree *tree)
{
    js_code *code = tree->code;
    if (code->kind == JS_CODE_ARROW && at_identifier(parser)) {
        tree->parameters = js_parse_binding_target(parser, JS_BINDING_LATE_PARAMETER);
        tree->parameter_count = 1;
    } else {
        parse_parameter_list(parser, tree);
    }

    uint32_t count = 0;
    code->declared_length = tree->parameter_count;
    for (const js_node *each = tree->parameters; each; each = each->next, count++) {
        tree->has_plain_parameters &= each->kind == NODE_NAME;
        if (each->kind == NODE_ASSIGN)
            code->declared_length = MIN(code->declared_length, count);
        if (each->kind == NODE_NAME)
            js_scope_find(tree, tree->parameter_scope, each->name)->parameter = count;
    }
    if ((code->kind == JS_CODE_GETTER && count != 0) ||
        (code->kind == JS_CODE_SETTER && (count != 1 || tree->parameter_count != 1)))
        js_syntax_error(&parser->lexer, code->parameters_start,
                        "a getter has no parameter, and a setter has one");
    if (tree->has_plain_parameters)
        return;
    code->cell.flags |= JS_CODE_HAS_PATTERNS;
    for (js_variable *each = tree->parameter_scope->variables; each; each = each->next)
        each->kind = JS_BINDING_LATE_PARAMETER;
    tree->var_scope = js_open_scope(parser, SCOPE_BODY);
}

/* What depends on whether the body turns out to be strict. */
static void check_parameters(js_parser *parser, const js_tree *tree)
{
    bool allows_duplicates = !parser->function.is_strict && tree->has_plain_parameters &&
                             tree->code->kind == JS_CODE_FUNCTION;
    for (const js_variable *each = tree->parameter_scope->variables; each; each = each->next) {
        if (!each->is_parameter)
            continue;
        js_node name = {.kind = NODE_NAME, .position = tree->code->parameters_start};
        name.name = each->name;
        js_check_binding_name(parser, &name);
        if (each->assignments > 1 && !allows_duplicates)
            js_syntax_error(&parser->lexer, name.position, "two parameters are named '%s'",
                            js_name_text(parser, each->name));
    }
}

/* Returns the address of the list's last link. */
static js_node **parse_directives(js_parser *parser, js_tree *tree)
{
    static const char use_strict[] = "use strict";
    text_span wanted = span_of_latin1(use_strict, sizeof use_strict - 1);
    js_node **end = &tree->body;
    bool has_octal = false;
    while (at_token(parser, TOKEN_STRING)) {
        js_token token = parser->lexer.token;
        js_node *statement = js_parse_statement_item(parser);
        end = append_node(end, statement);
        if (statement->first->kind != NODE_CONSTANT)
            break;
        has_octal |= token.is_legacy_octal;
        if (token.end - token.start != wanted.length + 2 ||
            !span_matches_at(parser->lexer.text, token.start + 1, wanted))
            continue;
        if (has_octal || !tree->has_plain_parameters)
            js_syntax_error(&parser->lexer, token.start, "'use strict' cannot follow %s",
                            has_octal ? "an octal escape" : "defaults or patterns");
        parser->function.is_strict = true;
        tree->code->cell.flags |= JS_CODE_STRICT;
    }
    return end;
}

static void parse_body(js_parser *parser, js_tree *tree, js_token_kind closer)
{
    js_node **end = parse_directives(parser, tree);
    check_parameters(parser, tree);
    while (!at_token(parser, closer))
        end = append_node(end, js_parse_statement_item(parser));
    tree->code->body_end = parser->lexer.token.end;
}

/* The parameters of an arrow function see `yield` and `await` as the code around it does. */
static void set_keywords(js_parser *parser, const js_code *code, const js_function_state *outer)
{
    js_function_state *function = &parser->function;
    function->yields = code->cell.flags & JS_CODE_GENERATOR;
    function->awaits = code->cell.flags & JS_CODE_ASYNC || code->kind == JS_CODE_MODULE;
    function->reserves_await =
        function->awaits || parser->lexer.is_module || code->kind == JS_CODE_STATIC_BLOCK;
    if (outer && code->kind == JS_CODE_ARROW) {
        function->yields |= outer->yields;
        function->awaits |= outer->awaits;
        function->reserves_await |= outer->reserves_await;
    }
}

static void parse_initializer(js_parser *parser, js_tree *tree)
{
    js_expect_token(parser, TOKEN_ASSIGN);
    js_parse_assignment(parser);
    tree->code->body_end = parser->lexer.token.previous_end;
}

static void parse_module(js_parser *parser, js_tree *tree)
{
    tree->module = parser->module;
    for (js_node **end = &tree->body; !at_token(parser, TOKEN_END);)
        end = append_node(end, js_parse_module_item(parser));
    js_check_exports(parser);
}

static void parse_function_text(js_parser *parser, js_tree *tree, js_function_state *outer)
{
    parser->function.in_parameters = true;
    if (tree->code->kind != JS_CODE_STATIC_BLOCK)
        parse_parameters(parser, tree);
    parser->function.in_parameters = false;
    set_keywords(parser, tree->code, NULL);
    if (tree->code->kind == JS_CODE_ARROW)
        outer->await_name = MAX(outer->await_name, parser->function.await_name);
    if (tree->code->kind == JS_CODE_ARROW) {
        if (parser->lexer.token.starts_line)
            js_unexpected_token(parser);
        js_expect_token(parser, TOKEN_ARROW);
    }
    if (tree->code->kind != JS_CODE_ARROW || at_token(parser, TOKEN_OPEN_BRACE)) {
        tree->body_start = token_start(parser);
        js_expect_token(parser, TOKEN_OPEN_BRACE);
        parse_body(parser, tree, TOKEN_CLOSE_BRACE);
        return;
    }
    check_parameters(parser, tree);
    parser->function.forbids_in = tree->code->cell.flags & JS_CODE_ENDS_AT_IN;
    tree->body = js_node_new(parser, NODE_RETURN, token_start(parser));
    tree->body->first = js_parse_assignment(parser);
    tree->code->body_end = parser->lexer.token.previous_end;
}

static js_level *deeper_level(js_parser *parser)
{
    js_level *level = parser->function.level;
    if (!level)
        return &parser->outermost;
    if (!level->deeper) {
        level->deeper = arena_zeroed(&parser->outermost.memory, js_level, 1);
        level->deeper->memory =
            (arena){.on_exhausted = level->memory.on_exhausted, .is_frugal = true};
    }
    return level->deeper;
}

js_tree *js_parse_code(js_parser *parser, js_code *code)
{
    js_function_state outer = parser->function;
    js_level *level = deeper_level(parser);
    js_tree *tree = arena_zeroed(&level->memory, js_tree, 1);
    tree->memory = &level->memory;
    tree->code = code;
    tree->has_plain_parameters = true;
    parser->function =
        (js_function_state){.tree = tree, .level = level, .is_strict = js_code_is_strict(code)};
    tree->parameter_scope = tree->var_scope = js_open_scope(parser, SCOPE_PARAMETERS);
    set_keywords(parser, code, &outer);
    if (code->kind == JS_CODE_MODULE)
        parse_module(parser, tree);
    else if (code->kind < JS_CODE_FUNCTION)
        parse_body(parser, tree, TOKEN_END);
    else if (code->kind == JS_CODE_INITIALIZER)
        parse_initializer(parser, tree);
    else if (code->kind == JS_CODE_FIELDS)
        tree->body = js_parse_fields(parser, code);
    else if (!(code->cell.flags & JS_CODE_IMPLICIT))
        parse_function_text(parser, tree, &outer);
    js_resolve_references(parser);
    parser->function = outer;
    return tree;
}

static js_node *parse_named_function(js_parser *parser, js_code_kind kind, uint32_t source_start,
                                     const js_node *name, uint32_t flags)
{
    js_code *code = js_script_find_function(parser->lexer.script, token_start(parser));
    if (!code) {
        size_t node_count = parser->node_count;
        code = js_code_new(parser, kind, source_start);
        code->name = name ? js_as_string(name->value) : NULL;
        code->cell.flags |=
            (uint16_t)(flags | (parser->function.forbids_in ? JS_CODE_ENDS_AT_IN : 0));
        arena_reset(js_parse_code(parser, code)->memory);
        parser->node_count = node_count;
        code->source_end = code->body_end;
        js_script_add_function(parser->vm, parser->lexer.script, code);
    }
    js_lexer_seek(&parser->lexer, code->body_end);
    js_refer_to_free_names(parser, code);
    js_node *node = js_node_new(parser, NODE_FUNCTION, source_start);
    node->code = code;
    return node;
}

js_node *js_parse_function(js_parser *parser, js_code_kind kind, uint32_t flags,
                           uint32_t source_start)
{
    return parse_named_function(parser, kind, source_start, NULL, flags);
}

/* An expression's name is bound inside it, and a declaration's outside. */
static void check_function_name(js_parser *parser, const js_node *name, const js_code *code)
{
    js_function_state outer = parser->function;
    parser->function.is_strict = js_code_is_strict(code);
    if (code->cell.flags & JS_CODE_BINDS_OWN_NAME)
        set_keywords(parser, code, NULL);
    js_check_binding_name(parser, name);
    parser->function = outer;
}

js_node *js_parse_function_keyword(js_parser *parser, js_function_use use)
{
    const js_vm *vm = parser->vm;
    uint32_t start = token_start(parser);
    uint32_t flags = accept_token(parser, TOKEN_ASYNC) ? JS_CODE_ASYNC : 0;
    skip_token(parser);
    flags |= accept_token(parser, TOKEN_STAR) ? JS_CODE_GENERATOR : 0;
    js_node *name = NULL;
    if (at_identifier(parser)) {
        name = js_name_node(parser, (js_key){parser->lexer.token.value.bits}, token_start(parser));
        flags |= use == FUNCTION_EXPRESSION ? JS_CODE_BINDS_OWN_NAME : 0;
        skip_token(parser);
    } else if (use == FUNCTION_DECLARATION) {
        js_unexpected_token(parser);
    }
    js_node *function = parse_named_function(parser, JS_CODE_FUNCTION, start, name, flags);
    if (name)
        check_function_name(parser, name, function->code);
    if (use == FUNCTION_EXPRESSION)
        return function;

    js_node *declaration = js_node_new(parser, NODE_FUNCTION_DECLARATION, start);
    declaration->first = function;
    declaration->second = name ? name : js_name_node(parser, vm->names.default_export, start);
    if (!name)
        JS_STORE(vm, function->code->name, js_as_string((js_value){vm->names.default_.bits}));
    js_declare_function(parser, declaration);
    return declaration;
}
