/* Code for classes, their fields and their private names.
 *
 * The variable of a private field holds its symbol. Private methods and accessors are not stored in
 * instances. Those have one private field, the brand, whose symbol is in the variable of each such
 * name; the functions are in variables beside it. So `this.#m()` tests for the brand, and calls
 * what the optimizing tier knows to be a constant. */

#include "js/parse/emit.h"

/* Neither `with` nor eval's variables can hide these. */
static js_register load_private_function(js_emitter *e, js_key name, bool is_setter,
                                         js_register hint)
{
    return js_load_special(e, js_private_function_name(e->vm, name, is_setter), hint);
}

static uint32_t new_private_cache(js_emitter *e)
{
    return js_add_cache(e, (js_key){0});
}

/* Gives the kind of the name, and the register of its symbol. */
static js_binding_kind load_private_name(js_emitter *e, const js_node *name, js_register *symbol)
{
    js_binding binding = js_resolve(e, name->name);
    *symbol = js_load_binding(e, &binding, ANY_REGISTER);
    js_set_call_position(e, name->position, js_key_constant(e, name->name));
    return binding.kind;
}

static js_register load_accessor(js_emitter *e, const js_node *name, bool is_setter)
{
    js_register function = load_private_function(e, name->name, is_setter, ANY_REGISTER);
    js_label exists = js_label_new(e);
    EMIT(e, jump_nullish, exists, function, false);
    js_emit_throw(e, JS_TYPE_ERROR, is_setter ? "there is no setter for" : "there is no getter for",
                  name->name);
    js_place_label(e, exists);
    return function;
}

void js_emit_private_get(js_emitter *e, const js_node *name, js_register base, js_register result)
{
    js_register mark = e->top;
    js_register symbol;
    js_binding_kind kind = load_private_name(e, name, &symbol);
    EMIT(e, get_private, kind == JS_BINDING_KEY ? result : symbol, base, symbol,
         new_private_cache(e));
    if (kind == JS_BINDING_PRIVATE_METHOD)
        load_private_function(e, name->name, false, result);
    else if (kind == JS_BINDING_PRIVATE_ACCESSOR)
        js_emit_method_call(e, result, load_accessor(e, name, false), base, ANY_REGISTER);
    e->top = mark;
}

void js_emit_private_set(js_emitter *e, const js_node *name, js_register base, js_register value)
{
    js_register mark = e->top;
    js_register symbol;
    js_binding_kind kind = load_private_name(e, name, &symbol);
    if (kind == JS_BINDING_KEY)
        EMIT(e, set_private, base, symbol, value, new_private_cache(e));
    else
        EMIT(e, get_private, symbol, base, symbol, new_private_cache(e));
    if (kind == JS_BINDING_PRIVATE_METHOD)
        js_emit_throw(e, JS_TYPE_ERROR, "cannot assign to the method", name->name);
    else if (kind == JS_BINDING_PRIVATE_ACCESSOR)
        js_emit_method_call(e, symbol, load_accessor(e, name, true), base, value);
    e->top = mark;
}

js_register js_emit_private_in(js_emitter *e, const js_node *node, js_register hint)
{
    js_register mark = e->top;
    js_register object = js_emit_expression(e, node->second, ANY_REGISTER);
    js_register symbol;
    load_private_name(e, node->first, &symbol);
    js_register result = js_result(e, mark, hint);
    EMIT(e, has_private, result, symbol, object);
    return result;
}

/* ---- Fields ---------------------------------------------------------------------------------- */

static void call_as_method(js_emitter *e, const js_node *function, js_register home)
{
    js_register closure = js_emit_closure(e, function, ANY_REGISTER);
    EMIT(e, set_home, closure, home);
    js_emit_method_call(e, closure, closure, home, ANY_REGISTER);
}

void js_emit_field(js_emitter *e, const js_node *node)
{
    js_register object = js_load_special(e, e->vm->names.this_, ANY_REGISTER);
    if (!node->first) {
        call_as_method(e, node->second, object);
        return;
    }
    js_register key = node->first->kind == NODE_CONSTANT
                          ? js_emit_pushed(e, node->first)
                          : js_load_special(e, node->first->name, ANY_REGISTER);
    js_register value = node->second ? js_emit_named_value(e, node, key)
                                     : js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER);
    js_set_position(e, node->position);
    EMIT(e, define_field, object, key, value, new_private_cache(e));
}

static js_register load_fields_key(js_emitter *e)
{
    return js_emit_constant(e, (js_value){e->vm->fields_key.bits}, ANY_REGISTER);
}

/* An arrow function or eval code that calls `super` cannot know whether the class has fields. */
void js_emit_field_definitions(js_emitter *e, js_register instance)
{
    const js_code *code = e->tree->code;
    bool is_constructor = code->kind >= JS_CODE_BASE_CONSTRUCTOR;
    if (is_constructor && !(code->cell.flags & JS_CODE_HAS_FIELDS))
        return;
    js_register mark = e->top;
    js_register constructor = is_constructor
                                  ? JS_REGISTER_CALLEE
                                  : js_load_special(e, e->vm->names.active_function, ANY_REGISTER);
    js_register key = load_fields_key(e);
    js_register function = js_reserve(e, 1);
    js_label done = js_label_new(e);
    if (!is_constructor) {
        EMIT(e, has_private, function, key, constructor);
        EMIT(e, jump_false, done, function);
    }
    EMIT(e, get_private, function, constructor, key, new_private_cache(e));
    js_emit_method_call(e, function, function, instance, ANY_REGISTER);
    js_place_label(e, done);
    e->top = mark;
}

/* ---- Classes --------------------------------------------------------------------------------- */

static void make_private_names(js_emitter *e, const js_node *body)
{
    js_register mark = e->top;
    js_register brands[2] = {ANY_REGISTER, ANY_REGISTER}; /* by whether they are static */
    js_register field = js_reserve(e, 1);
    for (const js_node *member = body->first; member; member = member->next) {
        if (member->first->kind != NODE_PRIVATE)
            continue;
        js_register *symbol = member->role == PROPERTY_FIELD ? &field : &brands[member->is_static];
        bool is_new = *symbol == ANY_REGISTER;
        if (is_new)
            *symbol = js_reserve(e, 1);
        if (is_new || member->role == PROPERTY_FIELD)
            EMIT(e, new_private_name, *symbol, js_key_constant(e, member->first->name));
        js_initialize_name(e, member->first->name, *symbol);
    }
    e->top = mark;
}

static void emit_member(js_emitter *e, const js_node *member, js_register home)
{
    js_register mark = e->top;
    if (member->role == PROPERTY_FIELD && member->is_computed) {
        js_register key = js_emit_pushed(e, member->first);
        EMIT(e, to_key, key, key);
        js_initialize_name(e, js_computed_key_name(e->vm, member->position), key);
    } else if (member->role != PROPERTY_FIELD && member->first->kind == NODE_PRIVATE) {
        js_register function = js_emit_named_value(e, member, ANY_REGISTER);
        EMIT(e, set_home, function, home);
        js_initialize_name(
            e,
            js_private_function_name(e->vm, member->first->name, member->role == PROPERTY_SETTER),
            function);
    } else if (member->role != PROPERTY_FIELD) {
        js_emit_property(e, member, home, JS_DEFINE_HIDDEN);
    }
    e->top = mark;
}

js_register js_emit_named_class(js_emitter *e, const js_node *node, js_register key,
                                js_register hint)
{
    const js_node *body = node->second;
    js_register constructor = js_scratch(e, hint);
    js_scope_mark mark = js_enter_scope(e, node->scope);
    js_register prototype =
        node->first ? js_emit_pushed(e, node->first) : js_emit_constant(e, JS_HOLE, ANY_REGISTER);
    js_enter_scope(e, body->scope);
    make_private_names(e, body);
    js_emit_closure(e, node->third, constructor);
    js_set_position(e, node->position);
    EMIT(e, new_class, prototype, constructor, prototype);
    if (key != ANY_REGISTER)
        EMIT(e, name_function, constructor, key, JS_DEFINE_VALUE);
    for (const js_node *member = body->first; member; member = member->next)
        emit_member(e, member, member->is_static ? constructor : prototype);
    if (body->second) {
        js_register function = js_emit_closure(e, body->second, ANY_REGISTER);
        EMIT(e, set_home, function, prototype);
        EMIT(e, define_field, constructor, load_fields_key(e), function, new_private_cache(e));
    }
    if (node->fourth)
        js_initialize_name(e, node->fourth->name, constructor);
    if (body->third)
        call_as_method(e, body->third, constructor);
    js_leave_scope(e, mark);
    return constructor;
}

js_register js_emit_class(js_emitter *e, const js_node *node, js_register hint)
{
    return js_emit_named_class(e, node, ANY_REGISTER, hint);
}
