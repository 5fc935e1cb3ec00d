/* The syntax tree and the scopes of one function. A function inside it is only its js_code. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "js/parse/lexer.h"

/* Each comment names the fields in use: `first`, `second`, `third` and `fourth`, in that order. A
 * plural is a list, linked by `next`. Patterns are array and object literals. */
typedef enum js_node_kind {
    NODE_CONSTANT,        /* `value`, which is JS_HOLE for an elision */
    NODE_NAME,            /* `name`; `this` and `new.target` are names too */
    NODE_PRIVATE,         /* `name`, with its `#`: the key of a member, or before `in` */
    NODE_REGEXP,          /* pattern, flags */
    NODE_TEMPLATE,        /* pieces, alternately text and expression */
    NODE_TEMPLATE_OBJECT, /* pieces, alternately cooked and raw */
    NODE_ARRAY,           /* elements */
    NODE_OBJECT,          /* properties */
    NODE_PROPERTY,        /* key, value; `role` */
    NODE_SPREAD,          /* operand */
    NODE_FUNCTION,        /* `code` */
    NODE_CLASS,           /* heritage, body, constructor, name; `scope` */
    NODE_CLASS_BODY,      /* members, the code for fields, that for static ones; `scope` */
    NODE_MEMBER,          /* object, key */
    NODE_SUPER_MEMBER,    /* key, in `second` */
    NODE_CALL,            /* callee, arguments */
    NODE_SUPER_CALL,      /* arguments, in `second` */
    NODE_NEW,             /* callee, arguments */
    NODE_CHAIN,           /* members and calls, of which some are optional */
    NODE_IMPORT,          /* specifier, options or NULL */
    NODE_AWAIT,           /* operand */
    NODE_YIELD,           /* operand or NULL */
    NODE_DELEGATE,        /* operand: `yield*` */
    NODE_UNARY,           /* operand; `token` */
    NODE_PREFIX,          /* target; `token` */
    NODE_POSTFIX,
    NODE_BINARY,         /* left, right; `token` */
    NODE_LOGICAL,        /* left, right; `token` */
    NODE_CONDITIONAL,    /* condition, then, else */
    NODE_ASSIGN,         /* target, value; also a target with its default */
    NODE_COMPOUND,       /* target, value; `token` is the operator alone */
    NODE_LOGICAL_ASSIGN, /* the same */
    NODE_SEQUENCE,       /* expressions */

    NODE_EMPTY,
    NODE_EXPRESSION,  /* expression */
    NODE_FIELD,       /* key, value or NULL; without a key, a static block */
    NODE_DECLARATION, /* declarators, each a NODE_ASSIGN whose value may be NULL; `token` */
    NODE_FUNCTION_DECLARATION, /* function, name, the scope's next one; `scope` */
    NODE_BLOCK,                /* statements; `scope` */
    NODE_IF,                   /* condition, then, else */
    NODE_FOR,                  /* start, condition, update, body; `scope`; also `while` */
    NODE_DO,                   /* condition in `second`, body in `fourth` */
    NODE_FOR_IN,               /* target or declaration, subject, body in `fourth`; `scope` */
    NODE_FOR_OF,
    NODE_SWITCH,   /* subject, cases; `scope` */
    NODE_CASE,     /* test or NULL, statements */
    NODE_LABEL,    /* body */
    NODE_BREAK,    /* the statement to leave */
    NODE_CONTINUE, /* the loop */
    NODE_RETURN,   /* value or NULL */
    NODE_THROW,    /* value */
    NODE_TRY,      /* body, parameter, handler, finalizer; the parameter's `scope` */
    NODE_WITH,     /* object, body; `scope` */
    NODE_KIND_COUNT,
} js_node_kind;

typedef enum js_property_role {
    PROPERTY_VALUE,
    PROPERTY_GETTER,
    PROPERTY_SETTER,
    PROPERTY_METHOD,
    PROPERTY_PROTOTYPE, /* `__proto__: value` */
    PROPERTY_FIELD,
} js_property_role;

typedef struct js_scope js_scope;

typedef struct js_node {
    uint8_t kind; /* js_node_kind */
    union {
        uint8_t token; /* js_token_kind */
        uint8_t role;  /* js_property_role */
    };
    bool is_parenthesized : 1;
    bool may_assign : 1; /* an assignment is somewhere in it; known of whole operands only */
    bool is_computed : 1;
    bool is_static : 1;
    bool ends_in_comma : 1;
    bool is_optional : 1; /* a member or call that follows `?.` */
    bool is_async : 1;    /* a method, or a for-of loop */
    bool is_generator : 1;
    bool sets_var : 1; /* a function in a block that is a `var` too, by Annex B */
    uint32_t position;
    struct js_node *next;
    union {
        struct js_node *first;
        js_value value;
        js_key name;
        js_code *code;
    };
    union {
        struct js_node *second;
        uint32_t reference; /* of a name: its place in the function's list */
    };
    /* A node of a kind that uses none of these may end here. */
    struct js_node *third;
    struct js_node *fourth;
    js_scope *scope;
} js_node;

typedef struct js_variable {
    js_key name;
    js_binding_kind kind;
    uint32_t index;       /* its register, or its slot if it is captured */
    uint32_t parameter;   /* its last place among the parameters, or NO_INDEX */
    uint32_t assignments; /* how often it can be given a value; 2 stands for more too */
    bool is_captured;
    bool is_parameter;
    bool is_function;
    bool may_be_repeated;   /* a plain function in a block of sloppy code */
    bool is_implicit;       /* `this`, `arguments` and the like */
    bool is_block_function; /* a var that only Annex B declares */
    bool lives_outside;     /* a global, a var of eval code, or a var that a block passes on */
    bool is_initialized;    /* by the code emitted so far */
    struct js_variable *next;
} js_variable;

typedef enum js_scope_kind {
    SCOPE_PARAMETERS, /* the body too, if the parameters are plain names */
    SCOPE_BODY,
    SCOPE_BLOCK,
    SCOPE_SWITCH,
    SCOPE_CATCH,
} js_scope_kind;

struct js_scope {
    js_scope_kind kind;
    js_scope *parent;
    number_map places; /* of each name, in the function's `variables` */
    js_variable *variables;
    js_variable *last_variable;
    js_node *functions; /* declarations, linked by `third` */
    js_node *last_function;
    js_variable *object; /* that of `with`, or that for the vars of eval code */

    js_layout *layout; /* NULL if it needs nothing at run time */
    uint32_t register_;
};

enum {
    REFERENCE_ASSIGNS = 1,
    REFERENCE_REPEATS = 2, /* it is in a loop */
    REFERENCE_CAPTURES = 4,
    REFERENCE_ONLY_INSPECTS = 8, /* it is the object of a property that is read */
};

typedef struct js_reference {
    js_key name;
    js_scope *scope;
    uint32_t flags;
} js_reference;

typedef struct js_tree {
    arena *memory;
    js_code *code;
    struct js_module *module; /* if it is the top level of one */
    js_node *parameters;
    js_node *body;
    js_scope *parameter_scope;
    js_scope *var_scope;
    VECTOR(js_variable *) variables;
    VECTOR(js_reference) references;
    VECTOR(js_node *) block_functions;
    uint32_t parameter_count; /* without a rest parameter */
    uint32_t body_start;
    bool has_plain_parameters;
    bool calls_eval;
    bool maps_arguments;
    bool shares_arguments; /* the object may be changed, or seen by other code */
} js_tree;

/* The variable of exactly this scope, or NULL. */
js_variable *js_scope_find(const js_tree *tree, const js_scope *scope, js_key name);

/* Names of a class's hidden variables: the one for the method or getter of a private name, or for
 * its setter; and the one for the key of the field at a position. */
js_key js_private_function_name(js_vm *vm, js_key private_name, bool is_setter);
js_key js_computed_key_name(js_vm *vm, uint32_t position);

static inline bool js_starts_as_hole(js_binding_kind kind)
{
    return kind >= JS_BINDING_LATE_PARAMETER;
}

static inline bool js_is_lexical(js_binding_kind kind)
{
    return kind == JS_BINDING_IMPORT || kind == JS_BINDING_BLOCK_FUNCTION || kind >= JS_BINDING_LET;
}

static inline bool js_is_pattern(const js_node *node)
{
    return node->kind == NODE_ARRAY || node->kind == NODE_OBJECT;
}

static inline bool js_node_is_named(const js_node *node, js_key name)
{
    return node->kind == NODE_NAME && js_key_equals(node->name, name);
}

/* Whether a name is one that no script can declare: `this` or the like. */
static inline bool js_name_is_special(const js_vm *vm, js_key name)
{
    return js_key_equals(name, vm->names.this_) || js_key_equals(name, vm->names.new_target) ||
           js_key_equals(name, vm->names.home) || js_key_equals(name, vm->names.active_function) ||
           js_key_equals(name, vm->names.import_meta);
}
