/* Code for the start and end of a function or script: its parameters, what it has without saying
 * so, and its declarations. */

#include "js/objects/module.h"
#include "js/parse/emit.h"

static js_variable *implicit_variable(const js_emitter *e, js_key name)
{
    js_variable *variable = js_scope_find(e->tree, e->tree->parameter_scope, name);
    return variable && variable->is_implicit ? variable : NULL;
}

void js_emit_block_functions(js_emitter *e, const js_scope *scope)
{
    js_register mark = e->top;
    for (const js_node *each = scope->functions; each; each = each->third, e->top = mark)
        js_initialize_name(e, each->second->name, js_emit_closure(e, each->first, ANY_REGISTER));
}

/* ---- Declarations that live outside: those of scripts, and the vars of sloppy eval code -------
 */

typedef struct var_home {
    const js_layout
        *layout; /* of the function whose eval code this is; NULL for the global scope */
    uint32_t hops;
    bool is_hidden; /* by a lexical declaration on the way */
} var_home;

static var_home find_var_home(const js_emitter *e, js_key name)
{
    var_home home = {.layout = e->tree->code->outer};
    for (; home.layout; home.layout = home.layout->parent, home.hops++) {
        const js_layout_entry *entry = js_layout_find(home.layout, name);
        home.is_hidden |= entry && entry->kind >= JS_BINDING_BLOCK_FUNCTION;
        if (home.layout->cell.flags & JS_LAYOUT_TAKES_VARS)
            break;
    }
    return home;
}

/* `value` is ANY_REGISTER if it is only declared. */
static void define_eval_var(js_emitter *e, var_home home, js_key name, js_register value)
{
    const js_layout_entry *entry = js_layout_find(home.layout, name);
    if (entry && entry->kind != JS_BINDING_OWN_NAME) {
        if (value != ANY_REGISTER)
            EMIT(e, set_outer, home.hops, entry->slot, value);
        return;
    }
    js_register object = js_reserve(e, 1);
    EMIT(e, get_outer, object, home.hops,
         js_layout_find(home.layout, e->vm->names.eval_variables)->slot);
    EMIT(e, declare_binding, object, js_key_constant(e, name));
    if (value != ANY_REGISTER)
        EMIT(e, set_binding, object, js_key_constant(e, name), value);
}

static js_global_declaration declaration_of(const js_variable *variable)
{
    if (variable->kind >= JS_BINDING_LET)
        return variable->kind == JS_BINDING_LET ? JS_DECLARE_LET : JS_DECLARE_CONST;
    if (variable->is_function)
        return JS_DECLARE_FUNCTION;
    return variable->is_block_function ? JS_DECLARE_BLOCK_FUNCTION : JS_DECLARE_VAR;
}

static void define_outside(js_emitter *e, js_key name, js_global_declaration kind,
                           js_register value)
{
    js_register mark = e->top;
    var_home home = find_var_home(e, name);
    if (home.is_hidden)
        return;
    if (home.layout)
        define_eval_var(e, home, name, value);
    else
        EMIT(e, declare_global, js_key_constant(e, name), kind,
             value == ANY_REGISTER ? js_emit_constant(e, JS_HOLE, ANY_REGISTER) : value);
    e->top = mark;
}

/* All are checked before any is made. */
static void declare_outside(js_emitter *e, const js_scope *scope)
{
    for (const js_variable *each = scope->variables; each; each = each->next) {
        if (!each->lives_outside || each->is_block_function)
            continue;
        var_home home = find_var_home(e, each->name);
        if (home.is_hidden)
            js_emit_throw(e, JS_SYNTAX_ERROR, "a lexical declaration is already named", each->name);
        else if (!home.layout)
            EMIT(e, check_global, js_key_constant(e, each->name), declaration_of(each));
    }
    js_register mark = e->top;
    for (const js_node *each = scope->functions; each; each = each->third, e->top = mark)
        define_outside(e, each->second->name, JS_DECLARE_FUNCTION,
                       js_emit_closure(e, each->first, ANY_REGISTER));
    for (const js_variable *each = scope->variables; each; each = each->next)
        if (each->lives_outside && !each->is_function)
            define_outside(e, each->name, declaration_of(each), ANY_REGISTER);
}

void js_emit_function_as_var(js_emitter *e, const js_node *declaration)
{
    if (!declaration->sets_var)
        return;
    js_key name = declaration->second->name;
    js_binding inner = js_resolve(e, name);
    js_register value = js_load_binding(e, &inner, ANY_REGISTER);
    if (js_scope_find(e->tree, e->tree->var_scope, name)->lives_outside) {
        define_outside(e, name, JS_DECLARE_BLOCK_FUNCTION, value);
        return;
    }
    js_scope *scope = e->scope;
    e->scope = e->tree->var_scope;
    js_initialize_name(e, name, value);
    e->scope = scope;
}

/* ---- Functions ------------------------------------------------------------------------------- */

static void open_eval_variables(js_emitter *e, const js_scope *scope)
{
    if (!scope->object)
        return;
    js_register object = js_reserve(e, 1);
    EMIT(e, new_object, object, true);
    EMIT(e, set_local, scope->register_, scope->object->index, object);
    e->top = object;
}

static void map_parameters(js_emitter *e, js_register arguments)
{
    const js_tree *tree = e->tree;
    js_value *slots = js_allocate_values(e->vm, tree->parameter_count);
    for (uint32_t i = 0; i < tree->parameter_count; i++)
        slots[i] = JS_UNDEFINED;
    for (const js_variable *each = tree->parameter_scope->variables; each; each = each->next)
        if (each->is_parameter)
            slots[each->parameter] = js_int32((int32_t)each->index);
    EMIT(e, map_arguments, arguments, tree->parameter_scope->register_,
         js_add_constant(e, js_internal_value(js_values_of(slots))));
}

static void initialize_implicit(js_emitter *e, const js_variable *variable, js_register arguments)
{
    const js_vm *vm = e->vm;
    js_register mark = e->top;
    js_register value = JS_REGISTER_CALLEE;
    if (js_key_equals(variable->name, vm->names.this_)) {
        value = JS_REGISTER_THIS;
        if (!js_code_is_strict(e->tree->code))
            EMIT(e, coerce_this, value);
    } else if (js_key_equals(variable->name, vm->names.new_target)) {
        EMIT(e, load_new_target, value = js_reserve(e, 1));
    } else if (js_key_equals(variable->name, vm->names.home)) {
        EMIT(e, load_home, value = js_reserve(e, 1));
    } else if (js_key_equals(variable->name, vm->names.arguments)) {
        value = arguments;
    }
    js_initialize_name(e, variable->name, value);
    e->top = mark;
}

static const js_node *rest_parameter(const js_tree *tree)
{
    const js_node *each = tree->parameters;
    while (each && each->kind != NODE_SPREAD)
        each = each->next;
    return each;
}

/* What the parameters of an async function throw rejects its promise. */
static bool starts_at_once(const js_code *code)
{
    return js_function_kind_of(code) == JS_FUNCTION_ASYNC && code->kind != JS_CODE_MODULE;
}

/* Extra arguments lie where the other registers do, so they are collected first. */
static void emit_parameters(js_emitter *e, js_label *coroutine_start)
{
    js_tree *tree = e->tree;
    js_register arguments = JS_REGISTER_CALLEE;
    js_register rest = ANY_REGISTER;
    if (implicit_variable(e, e->vm->names.arguments))
        EMIT(e, new_arguments, arguments = js_reserve(e, 1));
    if (rest_parameter(tree))
        EMIT(e, new_rest, rest = js_reserve(e, 1), arguments, tree->parameter_count);

    if (starts_at_once(tree->code))
        *coroutine_start = js_emit_coroutine_start(e);
    js_enter_scope(e, tree->parameter_scope);
    e->variable_top = e->top;
    open_eval_variables(e, tree->parameter_scope);
    for (const js_variable *each = tree->parameter_scope->variables; each; each = each->next)
        if (each->is_implicit)
            initialize_implicit(e, each, arguments);
    if (tree->code->kind == JS_CODE_BASE_CONSTRUCTOR)
        js_emit_field_definitions(e, JS_REGISTER_THIS);
    js_register given = JS_REGISTER_ARGUMENTS;
    for (const js_node *each = tree->parameters; each; each = each->next, given++) {
        bool is_repeated = tree->has_plain_parameters &&
                           js_scope_find(tree, tree->parameter_scope, each->name)->parameter !=
                               given - JS_REGISTER_ARGUMENTS;
        if (!is_repeated)
            js_emit_binding(e, each, each->kind == NODE_SPREAD ? rest : given, true);
    }
    if (tree->maps_arguments)
        map_parameters(e, arguments);
}

/* A var starts with the value of the parameter that has its name. */
static void enter_separate_body(js_emitter *e)
{
    js_tree *tree = e->tree;
    js_enter_scope(e, tree->var_scope);
    open_eval_variables(e, tree->var_scope);
    js_register mark = e->top;
    for (const js_variable *each = tree->var_scope->variables; each; each = each->next) {
        const js_variable *outer = js_scope_find(tree, tree->parameter_scope, each->name);
        if (!outer || each->kind != JS_BINDING_VAR || outer->kind == JS_BINDING_OWN_NAME ||
            each == tree->var_scope->object)
            continue;
        e->scope = tree->parameter_scope;
        js_register value = js_load_special(e, each->name, ANY_REGISTER);
        e->scope = tree->var_scope;
        js_initialize_name(e, each->name, value);
        e->top = mark;
    }
}

static void emit_implicit_derived_constructor(js_emitter *e)
{
    js_register arguments = js_reserve(e, 3);
    js_register parent = arguments + 1;
    js_register new_target = arguments + 2;
    EMIT(e, new_rest, arguments, JS_REGISTER_CALLEE, 0);
    EMIT(e, get_prototype, parent, JS_REGISTER_CALLEE);
    EMIT(e, load_new_target, new_target);
    EMIT(e, construct_spread, parent, parent, new_target, arguments);
    js_emit_field_definitions(e, parent);
    EMIT(e, return_value, parent);
}

static void emit_statements_and_return(js_emitter *e)
{
    js_emit_statements(e, e->tree->body);
    js_emit_return(e, e->completion);
}

static void emit_derived_statements(js_emitter *e)
{
    js_register result = e->derived_result = js_reserve(e, 1);
    e->derived_exit = js_label_new(e);
    emit_statements_and_return(e);
    js_place_label(e, e->derived_exit);
    js_binding receiver = js_resolve(e, e->vm->names.this_);
    receiver.may_be_hole = false;
    EMIT(e, derived_result, result, result, js_load_binding(e, &receiver, ANY_REGISTER));
    EMIT(e, return_value, result);
}

static void emit_body(js_emitter *e)
{
    js_tree *tree = e->tree;
    js_code_kind kind = tree->code->kind;
    bool is_coroutine = js_code_is_coroutine(tree->code);
    js_label coroutine_start = 0;
    if (is_coroutine)
        js_emit_coroutine_entry(e);
    else if (kind < JS_CODE_FUNCTION)
        e->completion = js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER);
    emit_parameters(e, &coroutine_start);
    if (tree->var_scope != tree->parameter_scope)
        enter_separate_body(e);
    if (kind == JS_CODE_SCRIPT || (kind == JS_CODE_EVAL && !js_code_is_strict(tree->code)))
        declare_outside(e, tree->var_scope);
    else
        js_emit_block_functions(e, tree->var_scope);
    if (tree->module)
        JS_STORE(e->vm, tree->module->layout, tree->var_scope->layout);
    if (is_coroutine && !starts_at_once(tree->code))
        coroutine_start = js_emit_coroutine_start(e);
    if (kind == JS_CODE_DERIVED_CONSTRUCTOR)
        emit_derived_statements(e);
    else
        emit_statements_and_return(e);
    if (is_coroutine)
        js_emit_coroutine_handler(e, coroutine_start);
}

void js_emit_function(js_vm *vm, js_tree *tree)
{
    const js_code *code = tree->code;
    js_emitter emitter = {.vm = vm,
                          .tree = tree,
                          .memory = tree->memory,
                          .last_instruction = NO_INDEX,
                          .completion = ANY_REGISTER};
    js_emitter *e = &emitter;
    js_reserve(e, JS_REGISTER_ARGUMENTS + tree->parameter_count);
    e->variable_top = e->top;
    js_emit(e, OP_protect, NULL);
    if (code->kind >= JS_CODE_BASE_CONSTRUCTOR)
        js_emit(e, OP_require_new, NULL);
    if (code->kind == JS_CODE_DERIVED_CONSTRUCTOR && code->cell.flags & JS_CODE_IMPLICIT)
        emit_implicit_derived_constructor(e);
    else
        emit_body(e);
    js_finish_code(e);
    if (js_code_is_coroutine(code))
        js_list_saved_registers(e);
}
