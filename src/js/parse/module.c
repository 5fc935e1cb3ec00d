/* `import` and `export`, which are noted in the parser's module. */

#include "js/objects/module.h"

#include "js/parse/parser.h"
#include "js/text/unicode.h"

static js_value position_value(uint32_t position)
{
    return js_int32((int32_t)position);
}

static js_node *parse_string(js_parser *parser)
{
    if (!at_token(parser, TOKEN_STRING))
        js_unexpected_token(parser);
    return js_parse_literal(parser);
}

/* Any word, or a string. */
static js_node *parse_export_name(js_parser *parser)
{
    if (parser->lexer.token.kind >= TOKEN_NAME)
        return js_parse_literal(parser);
    js_node *name = parse_string(parser);
    text_span text = js_span(js_as_string(name->value));
    for (uint32_t at = 0; at < text.length; at++) {
        uint32_t character = span_code_point_at(text, at);
        if (is_surrogate(character))
            js_syntax_error(&parser->lexer, name->position, "this name is not well-formed Unicode");
        at += character >= FIRST_SUPPLEMENTARY;
    }
    return name;
}

/* `with { type: "json" }`. Gives the type. */
static js_value parse_attributes(js_parser *parser)
{
    js_value type = JS_UNDEFINED;
    if (!accept_token(parser, TOKEN_WITH))
        return type;
    js_expect_token(parser, TOKEN_OPEN_BRACE);
    while (!at_token(parser, TOKEN_CLOSE_BRACE)) {
        const js_node *key = parse_export_name(parser);
        if (!js_key_equals(key->name, parser->vm->names.type) || !js_is_undefined(type))
            js_syntax_error(&parser->lexer, key->position, "an import has one attribute, 'type'");
        js_expect_token(parser, TOKEN_COLON);
        type = parse_string(parser)->value;
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_BRACE);
    return type;
}

/* From the specifier to the end of the declaration. Gives the request's index. */
static js_value parse_request(js_parser *parser)
{
    const js_node *specifier = parse_string(parser);
    js_module_request request = {specifier->value, parse_attributes(parser),
                                 position_value(specifier->position), JS_UNDEFINED};
    js_end_statement(parser);
    return js_int32(
        (int32_t)js_module_append(parser->vm, &parser->module->requests, &request, sizeof request));
}

/* ---- Imports --------------------------------------------------------------------------------- */

/* Its request is the next one. Until code is emitted, the variable's index is that of the entry. */
static void add_import(js_parser *parser, js_value name, js_node *local)
{
    js_module *module = parser->module;
    js_import_entry entry = {js_int32((int32_t)JS_ENTRY_COUNT(module->requests, js_module_request)),
                             name, local->value, position_value(local->position)};
    js_variable *variable = js_declare(parser, local, JS_BINDING_IMPORT);
    variable->is_captured = true;
    variable->index = js_module_append(parser->vm, &module->imports, &entry, sizeof entry);
}

static void parse_named_imports(js_parser *parser)
{
    js_expect_token(parser, TOKEN_OPEN_BRACE);
    while (!at_token(parser, TOKEN_CLOSE_BRACE)) {
        js_value name = parser->lexer.token.value;
        if (js_lexer_peek(&parser->lexer).kind == TOKEN_AS) {
            parse_export_name(parser);
            skip_token(parser);
        }
        add_import(parser, name, js_parse_identifier(parser));
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_BRACE);
}

static void parse_import_clause(js_parser *parser)
{
    if (at_identifier(parser)) {
        add_import(parser, (js_value){parser->vm->names.default_.bits},
                   js_parse_identifier(parser));
        if (!accept_token(parser, TOKEN_COMMA))
            return;
    }
    if (accept_token(parser, TOKEN_STAR)) {
        js_expect_token(parser, TOKEN_AS);
        add_import(parser, JS_NAMESPACE, js_parse_identifier(parser));
    } else {
        parse_named_imports(parser);
    }
}

static void parse_import(js_parser *parser)
{
    if (!at_token(parser, TOKEN_STRING)) {
        parse_import_clause(parser);
        js_expect_token(parser, TOKEN_FROM);
    }
    parse_request(parser);
}

/* ---- Exports --------------------------------------------------------------------------------- */

static void add_export(js_parser *parser, const js_node *exported, js_value request, js_value name)
{
    js_export_entry entry = {request, name, position_value(exported->position)};
    if (!js_module_add_export(parser->vm, parser->module, exported->value, entry))
        js_syntax_error(&parser->lexer, exported->position, "'%s' is already exported",
                        js_name_text(parser, exported->name));
}

static void export_target(js_parser *parser, const js_node *target)
{
    js_poll(parser->vm);
    if (target->kind == NODE_NAME)
        add_export(parser, target, JS_UNDEFINED, target->value);
    else if (target->kind == NODE_PROPERTY || target->kind == NODE_FUNCTION_DECLARATION)
        export_target(parser, target->second);
    else if (target->kind == NODE_ASSIGN || target->kind == NODE_SPREAD)
        export_target(parser, target->first);
    else if (target->kind != NODE_CONSTANT)
        for (const js_node *each = target->first; each; each = each->next)
            export_target(parser, each);
}

static void parse_star_export(js_parser *parser)
{
    const js_node *exported = accept_token(parser, TOKEN_AS) ? parse_export_name(parser) : NULL;
    js_expect_token(parser, TOKEN_FROM);
    js_value request = parse_request(parser);
    if (exported)
        add_export(parser, exported, request, JS_NAMESPACE);
    else
        js_module_append(parser->vm, &parser->module->stars, &request, sizeof request);
}

static void parse_named_exports(js_parser *parser)
{
    js_node *names = NULL; /* each with its exported name in `second` */
    uint32_t first_string = 0;
    for (js_node **end = &names; !at_token(parser, TOKEN_CLOSE_BRACE);) {
        if (at_token(parser, TOKEN_STRING) && !first_string)
            first_string = token_start(parser);
        js_node *name = parse_export_name(parser);
        name->second = accept_token(parser, TOKEN_AS) ? parse_export_name(parser) : name;
        end = append_node(end, name);
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    js_expect_token(parser, TOKEN_CLOSE_BRACE);
    js_value request = JS_UNDEFINED;
    if (accept_token(parser, TOKEN_FROM))
        request = parse_request(parser);
    else if (first_string)
        js_syntax_error(&parser->lexer, first_string, "a string cannot name a variable");
    else
        js_end_statement(parser);
    for (const js_node *each = names; each; each = each->next)
        add_export(parser, each->second, request, each->value);
}

static js_node *parse_default_value(js_parser *parser)
{
    js_node *node = js_node_new(parser, NODE_DECLARATION, token_start(parser));
    js_node *declarator = node->first = js_node_new(parser, NODE_ASSIGN, node->position);
    node->token = TOKEN_CONST;
    declarator->first = js_name_node(parser, parser->vm->names.default_export, node->position);
    if (at_token(parser, TOKEN_CLASS)) {
        declarator->second = js_parse_class(parser, false);
        if (declarator->second->fourth)
            declarator->first = declarator->second->fourth;
    } else {
        declarator->second = js_parse_assignment(parser);
        js_end_statement(parser);
    }
    js_declare(parser, declarator->first, JS_BINDING_LET);
    return node;
}

static js_node *parse_default_export(js_parser *parser)
{
    const js_node *exported = js_parse_literal(parser);
    bool is_function = js_at_function(parser);
    js_node *node = is_function ? js_parse_function_keyword(parser, FUNCTION_DEFAULT_EXPORT)
                                : parse_default_value(parser);
    add_export(parser, exported, JS_UNDEFINED,
               (is_function ? node->second : node->first->first)->value);
    return node;
}

/* NULL if it declares nothing. */
static js_node *parse_export(js_parser *parser)
{
    if (at_token(parser, TOKEN_DEFAULT))
        return parse_default_export(parser);
    if (accept_token(parser, TOKEN_STAR)) {
        parse_star_export(parser);
        return NULL;
    }
    if (accept_token(parser, TOKEN_OPEN_BRACE)) {
        parse_named_exports(parser);
        return NULL;
    }
    if (!at_token(parser, TOKEN_VAR) && !at_token(parser, TOKEN_LET) &&
        !at_token(parser, TOKEN_CONST) && !at_token(parser, TOKEN_CLASS) && !js_at_function(parser))
        js_unexpected_token(parser);
    js_node *declaration = js_parse_statement_item(parser);
    export_target(parser, declaration);
    return declaration;
}

js_node *js_parse_module_item(js_parser *parser)
{
    uint32_t start = token_start(parser);
    js_node *node = NULL;
    js_token_kind next =
        at_token(parser, TOKEN_IMPORT) ? js_lexer_peek(&parser->lexer).kind : TOKEN_DOT;
    if (accept_token(parser, TOKEN_EXPORT))
        node = parse_export(parser);
    else if (next != TOKEN_DOT && next != TOKEN_OPEN_PAREN && accept_token(parser, TOKEN_IMPORT))
        parse_import(parser);
    else
        node = js_parse_statement_item(parser);
    return node ? node : js_node_new(parser, NODE_EMPTY, start);
}

/* To export an import is to pass on what the other module exports. */
void js_check_exports(js_parser *parser)
{
    js_module *module = parser->module;
    js_tree *tree = parser->function.tree;
    for (uint32_t i = 0; i < JS_ENTRY_COUNT(module->exports, js_export_entry); i++) {
        js_export_entry *entry = JS_ENTRY_AT(module->exports, js_export_entry, i);
        if (!js_is_undefined(entry->request))
            continue;
        js_key name = {entry->name.bits};
        js_variable *variable = js_scope_find(tree, tree->var_scope, name);
        if (!variable)
            js_syntax_error(&parser->lexer, (uint32_t)js_as_int32(entry->position),
                            "'%s' is exported, but not declared", js_name_text(parser, name));
        variable->is_captured = true;
        if (variable->kind == JS_BINDING_IMPORT) {
            const js_import_entry *import =
                JS_ENTRY_AT(module->imports, js_import_entry, variable->index);
            entry->request = import->request;
            js_store(parser->vm, &entry->name, import->name);
        }
    }
    js_add_variable(tree, tree->var_scope, parser->vm->names.import_meta, JS_BINDING_KEY)
        ->is_captured = true;
}
