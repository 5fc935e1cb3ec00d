/* What the files of the bytecode compiler share.
 *
 * Registers form a stack: parameters, the variables of open scopes, then temporaries. Code for an
 * expression takes a `hint`, the register in which its value is wanted or ANY_REGISTER, and returns
 * the one in which it is. The hint may be a variable, so only the last instruction may write it. */
#pragma once

#include "js/parse/tree.h"

#define ANY_REGISTER NO_INDEX

typedef uint32_t js_register;
typedef uint32_t js_label;

/* A `break`, `continue` or `return` that must first run a `finally` or close an iterator. */
typedef struct js_exit {
    const js_node *jump;
    js_label label;
} js_exit;

/* A statement that a jump may leave. */
typedef struct js_control {
    const js_node *statement;
    js_label on_break;
    js_label on_continue;
    bool intercepts;
    js_register returned; /* if it intercepts: the value of a `return` on its way */
    VECTOR(js_exit) exits;
    struct js_control *outer;
} js_control;

typedef struct js_emitter {
    js_vm *vm;
    js_tree *tree;
    arena *memory;

    index_vector words; /* until the end, `j`, `k` and `c` operands are indices */
    index_vector labels;
    VECTOR(js_value) constants;
    number_map constant_places;
    VECTOR(js_key) cache_keys;
    VECTOR(js_handler) handlers;
    VECTOR(js_position) positions;
    uint32_t last_instruction; /* its first word; NO_INDEX if a label follows it */

    js_register top;
    js_register variable_top; /* those from here up are temporaries */
    js_register frame_size;
    js_register completion;     /* of a script or eval code; else ANY_REGISTER */
    js_register derived_result; /* a derived constructor checks this, beyond any handler, */
    js_label derived_exit;      /* here */
    js_label chain_exit;        /* where the optional chain in hand goes if it is cut short */
    js_register coroutine;      /* of a generator, an async function or a module */
    uint32_t resume_count;
    js_scope *scope;
    js_control *control;
} js_emitter;

typedef enum js_storage { IN_REGISTER, IN_LOCAL_SCOPE, IN_OUTER_SCOPE, IN_GLOBAL } js_storage;

/* Where a name is, unless an object of `with` or of eval's variables has it. */
typedef struct js_binding {
    js_key name;
    js_storage storage;
    js_binding_kind kind;
    uint32_t scope; /* its register, or the number of hops */
    uint32_t index;
    js_variable *variable; /* if it is of this function */
    bool may_be_hole;
    bool is_hole;
    bool is_set_once;
    bool is_dynamic; /* such an object lies on the way */
} js_binding;

/* A name or a property, with its base and key evaluated. */
typedef struct js_target {
    const js_node *node;
    js_binding binding;
    js_register base; /* of a dynamic name: the object that has it, or undefined */
    js_register key;  /* ANY_REGISTER if it is a constant */
    js_register receiver;
} js_target;

typedef struct js_scope_mark {
    js_scope *scope;
    js_register top;
    js_register variable_top;
} js_scope_mark;

/* emit.c */
void js_emit(js_emitter *e, js_opcode opcode, const uint32_t *operands);
#define EMIT(e, name, ...) js_emit(e, OP_##name, (const uint32_t[]){__VA_ARGS__})
void js_emit_move(js_emitter *e, js_register to, js_register from);
js_register js_emit_constant(js_emitter *e, js_value value, js_register hint);
void js_emit_throw(js_emitter *e, js_error_type type, const char *before, js_key name);
void js_set_position(js_emitter *e, uint32_t position);
void js_set_call_position(js_emitter *e, uint32_t position, uint32_t callee);
js_label js_label_new(js_emitter *e);
void js_place_label(js_emitter *e, js_label label);
js_label js_label_here(js_emitter *e);
uint32_t js_add_constant(js_emitter *e, js_value value);
uint32_t js_share_constant(js_emitter *e, js_value value);
uint32_t js_add_cache(js_emitter *e, js_key key);

/* What throws between `start` and `end` goes to here. */
void js_catch_here(js_emitter *e, js_label start, js_label end, js_register exception);
void js_finish_code(js_emitter *e);

static inline js_register js_reserve(js_emitter *e, uint32_t count)
{
    e->top += count;
    e->frame_size = MAX(e->frame_size, e->top);
    return e->top - count;
}

/* Frees the temporaries from `mark` up, and gives the register for a result. */
static inline js_register js_result(js_emitter *e, js_register mark, js_register hint)
{
    e->top = mark;
    return hint == ANY_REGISTER ? js_reserve(e, 1) : hint;
}

/* A register for a result that is built in several steps. */
static inline js_register js_scratch(js_emitter *e, js_register hint)
{
    return hint == ANY_REGISTER || hint < e->variable_top ? js_reserve(e, 1) : hint;
}

static inline uint32_t js_key_constant(js_emitter *e, js_key key)
{
    return js_share_constant(e, (js_value){key.bits});
}

/* emit_scope.c */
js_scope_mark js_enter_scope(js_emitter *e, js_scope *scope);
void js_leave_scope(js_emitter *e, js_scope_mark mark);
js_register js_scope_register(const js_emitter *e);
js_layout *js_current_layout(const js_emitter *e);
js_binding js_resolve(js_emitter *e, js_key name);
js_register js_load_binding(js_emitter *e, const js_binding *binding, js_register hint);
void js_store_binding(js_emitter *e, const js_binding *binding, js_register value);
void js_initialize_name(js_emitter *e, js_key name, js_register value);
js_register js_load_special(js_emitter *e, js_key name, js_register hint);

/* Gives the register of the first object on the way that has the name, or of undefined. Unless
 * `receiver` is ANY_REGISTER, it is set to what a call takes as `this`. */
js_register js_find_holder(js_emitter *e, js_key name, js_register receiver);

/* emit_target.c */
enum { TARGET_IS_READ_TOO = 1, TARGET_OUTLASTS_ASSIGNMENTS = 2, TARGET_IS_CALLED = 4 };
js_target js_prepare_target(js_emitter *e, const js_node *node, uint32_t flags);
js_register js_load_target(js_emitter *e, const js_target *target, js_register mark,
                           js_register hint);
js_register js_emit_reference(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_assignment(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_compound(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_logical_assignment(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_update(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_typeof_operand(js_emitter *e, const js_node *node);
js_register js_emit_delete(js_emitter *e, const js_node *node, js_register hint);

/* Assigns to a target or pattern, which may have a default; or initializes what it declares. */
void js_emit_binding(js_emitter *e, const js_node *target, js_register value, bool initializes);
void js_emit_declarator(js_emitter *e, const js_node *declarator, bool initializes);

/* emit_expression.c */
js_register js_emit_expression(js_emitter *e, const js_node *node, js_register hint);
void js_emit_into(js_emitter *e, const js_node *node, js_register destination);
js_register js_emit_pushed(js_emitter *e, const js_node *node); /* into a new temporary */
js_register js_emit_operand(js_emitter *e, const js_node *node, bool outlasts_assignments);
void js_emit_effect(js_emitter *e, const js_node *node);
void js_emit_branch(js_emitter *e, const js_node *node, bool when, js_label target);
void js_emit_short_circuit(js_emitter *e, js_token_kind token, js_register value, js_label target);
void js_emit_case_test(js_emitter *e, js_register subject, const js_node *test, js_label target);

/* `left` and a node, under an operator's token. */
js_register js_emit_operator(js_emitter *e, const js_node *node, js_register left, js_register mark,
                             js_register hint);

/* Jumps to the end of the chain if the node is optional and the value is null or undefined. */
void js_emit_optional_test(js_emitter *e, const js_node *node, js_register value);

/* Between these two, the optional links of a chain are emitted. If one cuts it short, `result` is
 * set to `otherwise`. */
js_label js_open_chain(js_emitter *e);
void js_close_chain(js_emitter *e, js_label outer, js_register result, js_value otherwise);

/* emit_call.c */
/* `argument` may be ANY_REGISTER, for none. */
void js_emit_method_call(js_emitter *e, js_register result, js_register callee,
                         js_register receiver, js_register argument);
js_register js_emit_call(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_new(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_super_call(js_emitter *e, const js_node *node, js_register hint);

/* emit_literal.c */
void js_name_anonymous(const js_vm *vm, const js_node *value, const js_node *target);
js_register js_emit_closure(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_list(js_emitter *e, const js_node *first, js_register hint);
js_register js_emit_array(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_object(js_emitter *e, const js_node *node, js_register hint);
void js_emit_property(js_emitter *e, const js_node *property, js_register object, uint32_t flags);

/* The value of a property or a field, named after its key if it is an anonymous function. */
js_register js_emit_named_value(js_emitter *e, const js_node *property, js_register key);
js_register js_emit_regexp(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_template(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_template_object(js_emitter *e, const js_node *node, js_register hint);

/* emit_class.c */
js_register js_emit_class(js_emitter *e, const js_node *node, js_register hint);

/* Names it after the key in a register, before its static members can look. */
js_register js_emit_named_class(js_emitter *e, const js_node *node, js_register key,
                                js_register hint);

void js_emit_field(js_emitter *e, const js_node *node);
void js_emit_field_definitions(js_emitter *e, js_register instance); /* in a constructor */
void js_emit_private_get(js_emitter *e, const js_node *name, js_register base, js_register result);
void js_emit_private_set(js_emitter *e, const js_node *name, js_register base, js_register value);
js_register js_emit_private_in(js_emitter *e, const js_node *node, js_register hint);

/* emit_coroutine.c */
void js_emit_coroutine_entry(js_emitter *e);
js_label js_emit_coroutine_start(js_emitter *e);
void js_emit_coroutine_return(js_emitter *e, js_register value);
void js_emit_coroutine_handler(js_emitter *e, js_label start);
void js_list_saved_registers(js_emitter *e); /* once the code is finished */
void js_emit_await_in_place(js_emitter *e, js_register value);
js_register js_emit_await(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_yield(js_emitter *e, const js_node *node, js_register hint);
js_register js_emit_delegation(js_emitter *e, const js_node *node, js_register hint);

/* Calls the iterator's `next`, and takes its result apart. */
void js_emit_step(js_emitter *e, const js_node *loop, js_register iterator, js_register value,
                  js_label done);
void js_emit_async_close(js_emitter *e, js_register iterator);

/* emit_control.c */
void js_open_control(js_emitter *e, js_control *control, const js_node *statement);
void js_close_control(js_emitter *e, const js_control *control);
js_label js_jump_label(js_emitter *e, const js_node *jump);

/* Sends a jump on its way, through all that intercepts it. A `value` is ANY_REGISTER for undefined,
 * and js_emit_return passes nothing. */
void js_pass_jump_on(js_emitter *e, const js_node *jump, js_register value);
void js_pass_return_on(js_emitter *e, js_register value);
void js_emit_return(js_emitter *e, js_register value);

void js_emit_iterator_open(js_emitter *e, js_register iterator, js_register iterable,
                           js_protocol protocol);

/* Closes the iterator for each jump that the control has intercepted, and for what is thrown
 * between `start` and `end`. Nothing may fall into this. */
void js_emit_iterator_exits(js_emitter *e, const js_control *control, js_register iterator,
                            js_label start, js_label end);

/* emit_statement.c */
void js_emit_statements(js_emitter *e, const js_node *first);

/* emit_function.c */
void js_emit_function(js_vm *vm, js_tree *tree);
void js_emit_block_functions(js_emitter *e, const js_scope *scope);
void js_emit_function_as_var(js_emitter *e, const js_node *declaration);
