/* What the files of the parser share. It descends recursively, under js_poll's check of the stack,
 * and with the collector paused, since trees hold strings where the collector does not look. */
#pragma once

#include "js/parse/tree.h"

/* A statement that `break` can leave. */
typedef struct js_enclosure {
    js_node *statement;
    js_key label; /* of a NODE_LABEL */
    struct js_enclosure *outer;
} js_enclosure;

/* The memory for functions at one depth of nesting. Each in turn uses it and gives it back. */
typedef struct js_level {
    arena memory;
    struct js_level *deeper;
} js_level;

/* The parser's state within one function. */
typedef struct js_function_state {
    js_tree *tree;
    js_level *level;
    js_scope *scope;
    js_enclosure *enclosure;
    uint32_t loop_depth;
    uint32_t cover_error; /* where the literal in hand is valid only as a pattern; or 0 */
    uint32_t await_name;  /* the end of the latest `await` that was taken for a name */
    bool yields;          /* `yield` is an operator */
    bool awaits;
    bool reserves_await; /* it is no name, even where it is no operator */
    bool in_parameters;
    bool forbids_in;
    bool is_strict;
} js_function_state;

typedef struct js_private_use {
    js_key name;
    uint32_t position;
} js_private_use;

typedef struct js_parser {
    js_lexer lexer;
    js_vm *vm;
    js_function_state function;
    js_level outermost;
    struct js_module *module;            /* that is being parsed, or NULL */
    VECTOR(js_private_use) private_uses; /* that no class has declared so far */
    uint32_t class_depth;
    const js_layout *outer; /* of the code that is being compiled */
    uint32_t assignment_count;
    size_t node_count; /* of all trees in use */
} js_parser;

static inline bool at_token(const js_parser *parser, js_token_kind kind)
{
    return parser->lexer.token.kind == kind;
}

static inline uint32_t token_start(const js_parser *parser)
{
    return parser->lexer.token.start;
}

static inline void skip_token(js_parser *parser)
{
    js_lexer_advance(&parser->lexer);
}

static inline bool accept_token(js_parser *parser, js_token_kind kind)
{
    if (!at_token(parser, kind))
        return false;
    skip_token(parser);
    return true;
}

static inline bool at_identifier(const js_parser *parser)
{
    return parser->lexer.token.kind >= TOKEN_NAME && parser->lexer.token.kind < TOKEN_BREAK;
}

/* Appends to a list, given the address of its last link, and returns the new one. */
static inline js_node **append_node(js_node **end, js_node *node)
{
    *end = node;
    return &node->next;
}

/* parser.c */
js_node *js_node_new(js_parser *parser, js_node_kind kind, uint32_t position);
js_node *js_constant_node(js_parser *parser, js_value value, uint32_t position);
_Noreturn void js_unexpected_token(js_parser *parser);
_Noreturn void js_refuse_await(js_parser *parser);
void js_expect_token(js_parser *parser, js_token_kind kind);
void js_end_statement(js_parser *parser);
js_node *js_parse_identifier(js_parser *parser); /* makes no reference to it */
js_node *js_name_node(js_parser *parser, js_key name, uint32_t position);
void js_check_identifier(js_parser *parser, const js_node *name);
void js_check_binding_name(js_parser *parser, const js_node *name);
const char *js_name_text(const js_parser *parser, js_key name);

/* scope.c */
js_scope *js_open_scope(js_parser *parser, js_scope_kind kind);
void js_close_scope(js_parser *parser);
js_variable *js_add_variable(js_tree *tree, js_scope *scope, js_key name, js_binding_kind kind);
js_variable *js_declare(js_parser *parser, js_node *name, js_binding_kind kind);
void js_declare_function(js_parser *parser, js_node *declaration);
uint32_t js_refer(js_parser *parser, js_key name, uint32_t flags);
void js_refer_to_free_names(js_parser *parser, const js_code *inner);
void js_resolve_references(js_parser *parser);

/* expression.c */
js_node *js_parse_expression(js_parser *parser);
js_node *js_parse_assignment(js_parser *parser);
js_node *js_parse_element(js_parser *parser); /* the same, if it may yet prove to be a pattern */
js_node *js_parse_enclosed(js_parser *parser, js_node *(*parse)(js_parser *parser));
js_node *js_parse_expression_after(js_parser *parser, js_node *first);
js_node *js_parse_left_side(js_parser *parser);
void js_refuse_cover_error(js_parser *parser);

/* literal.c */
js_node *js_parse_literal(js_parser *parser); /* a number or a string */
js_node *js_parse_regexp(js_parser *parser);
js_node *js_parse_template(js_parser *parser, js_node *tag);
js_node *js_parse_array(js_parser *parser);
js_node *js_parse_object(js_parser *parser);

js_node *js_parse_property_key(js_parser *parser); /* a NODE_PROPERTY without its value */
js_node *js_parse_property_head(js_parser *parser, bool may_be_private); /* with its modifiers */
js_node *js_parse_method(js_parser *parser, const js_node *property);

static inline bool has_key(const js_node *property, js_key key)
{
    return !property->is_computed && property->first->kind == NODE_CONSTANT &&
           property->first->value.bits == key.bits;
}

/* class.c */
js_node *js_parse_class(js_parser *parser, bool needs_name);
js_node *js_parse_private_name(js_parser *parser); /* where it is used */
js_node *js_parse_fields(js_parser *parser, const js_code *code);

/* module.c */
js_node *js_parse_module_item(js_parser *parser);
void js_check_exports(js_parser *parser);

/* pattern.c */
js_node *js_parse_binding_target(js_parser *parser, js_binding_kind kind);
js_node *js_parse_binding_element(js_parser *parser, js_binding_kind kind);
void js_make_simple_target(js_parser *parser, js_node *node);
void js_make_target(js_parser *parser, js_node *node);
void js_expose_member(js_parser *parser, const js_node *node);

/* statement.c */
js_node *js_parse_statement_item(js_parser *parser);
bool js_at_function(js_parser *parser); /* with or without `async` */

/* function.c */
js_code *js_code_new(js_parser *parser, js_code_kind kind, uint32_t source_start);
js_tree *js_parse_code(js_parser *parser, js_code *code);
js_node *js_parse_function(js_parser *parser, js_code_kind kind, uint32_t flags,
                           uint32_t source_start);

typedef enum js_function_use {
    FUNCTION_EXPRESSION,
    FUNCTION_DECLARATION,
    FUNCTION_DEFAULT_EXPORT
} js_function_use;

/* From `function` or `async`. A declaration is a NODE_FUNCTION_DECLARATION, and is declared. */
js_node *js_parse_function_keyword(js_parser *parser, js_function_use use);
