/* Code that reads, assigns and deletes names and properties, and that takes patterns apart. */

#include "js/parse/emit.h"

/* The key of a member that is spelled with a string that is no index; else zero bits. */
static js_key constant_key(js_emitter *e, const js_node *key)
{
    if (key->kind != NODE_CONSTANT || !js_is_string(key->value))
        return (js_key){0};
    js_key name = js_key_from_string(e->vm, js_as_string(key->value));
    return js_key_is_index(name) ? (js_key){0} : name;
}

/* Strings and arrays have a `length` that is in no shape, so it has an instruction of its own. */
static void emit_get(js_emitter *e, js_register result, js_register base, js_key name)
{
    js_emit(e, js_key_equals(name, e->vm->names.length) ? OP_get_length : OP_get_property,
            (const uint32_t[]){result, base, js_add_cache(e, name)});
}

static void prepare_member(js_emitter *e, js_target *target, uint32_t flags)
{
    const js_node *node = target->node;
    bool outlasts = flags & TARGET_OUTLASTS_ASSIGNMENTS;
    target->base = js_emit_operand(e, node->first, outlasts || node->second->may_assign);
    target->receiver = target->base;
    js_emit_optional_test(e, node, target->base);
    target->binding.name = constant_key(e, node->second);
    if (target->binding.name.bits || node->second->kind == NODE_PRIVATE)
        return;
    js_register mark = e->top;
    target->key = js_emit_operand(e, node->second, outlasts);
    if (flags & TARGET_IS_READ_TOO && node->second->kind != NODE_CONSTANT &&
        node->second->kind != NODE_BINARY) {
        js_register key = js_result(e, mark, ANY_REGISTER);
        js_set_position(e, node->position);
        EMIT(e, to_element_key, key, target->base, target->key);
        target->key = key;
    }
}

static void prepare_super(js_emitter *e, js_target *target, uint32_t flags)
{
    js_set_position(e, target->node->position);
    target->receiver = js_load_special(e, e->vm->names.this_, ANY_REGISTER);
    target->key = js_emit_pushed(e, target->node->second);
    target->base = js_reserve(e, 1);
    EMIT(e, get_prototype, target->base, js_load_special(e, e->vm->names.home, target->base));
    if (flags & TARGET_IS_READ_TOO)
        EMIT(e, to_element_key, target->key, target->base, target->key);
}

js_target js_prepare_target(js_emitter *e, const js_node *node, uint32_t flags)
{
    js_target target = {
        .node = node, .base = ANY_REGISTER, .key = ANY_REGISTER, .receiver = ANY_REGISTER};
    if (node->kind == NODE_MEMBER) {
        prepare_member(e, &target, flags);
    } else if (node->kind == NODE_SUPER_MEMBER) {
        prepare_super(e, &target, flags);
    } else if (node->kind == NODE_NAME) {
        target.binding = js_resolve(e, node->name);
        if (target.binding.is_dynamic && flags & TARGET_IS_CALLED)
            target.receiver = js_reserve(e, 1);
        if (target.binding.is_dynamic)
            target.base = js_find_holder(e, node->name, target.receiver);
    } else {
        js_emit_effect(e, node);
        js_emit_throw(e, JS_REFERENCE_ERROR, "invalid target of an assignment", (js_key){0});
    }
    return target;
}

static js_register load_name(js_emitter *e, const js_target *target, js_register hint,
                             bool may_be_missing)
{
    const js_binding *binding = &target->binding;
    js_label done = 0;
    if (binding->is_dynamic) {
        js_label absent = js_label_new(e);
        done = js_label_new(e);
        hint = js_result(e, e->top, hint);
        EMIT(e, jump_nullish, absent, target->base, true);
        EMIT(e, get_binding, hint, target->base, js_key_constant(e, binding->name));
        EMIT(e, jump, done);
        js_place_label(e, absent);
    }
    js_register result;
    if (may_be_missing && binding->storage == IN_GLOBAL) {
        result = js_result(e, e->top, hint);
        EMIT(e, get_global, result, js_add_cache(e, binding->name), true);
    } else {
        result = js_load_binding(e, binding, hint);
    }
    if (!binding->is_dynamic)
        return result;
    js_emit_move(e, hint, result);
    js_place_label(e, done);
    return hint;
}

/* The target's registers from `mark` up are given back. */
js_register js_load_target(js_emitter *e, const js_target *target, js_register mark,
                           js_register hint)
{
    const js_node *node = target->node;
    js_key name = target->binding.name;
    if (node->kind != NODE_NAME || target->binding.storage != IN_REGISTER ||
        target->binding.is_hole || target->binding.may_be_hole)
        js_set_position(e, node->position);
    if (node->kind == NODE_NAME)
        return load_name(e, target, hint, false);
    if (node->kind == NODE_MEMBER && node->second->kind == NODE_PRIVATE) {
        js_register value = js_scratch(e, hint);
        js_emit_private_get(e, node->second, target->base, value);
        return value;
    }
    js_register result = js_result(e, mark, hint);
    if (node->kind == NODE_SUPER_MEMBER)
        EMIT(e, get_super, result, target->base, target->key, target->receiver);
    else if (node->kind != NODE_MEMBER)
        return result;
    else if (!name.bits)
        EMIT(e, get_element, result, target->base, target->key);
    else
        emit_get(e, result, target->base, name);
    return result;
}

static void store_name(js_emitter *e, const js_target *target, js_register value)
{
    if (!target->binding.is_dynamic) {
        js_store_binding(e, &target->binding, value);
        return;
    }
    js_label absent = js_label_new(e);
    js_label done = js_label_new(e);
    EMIT(e, jump_nullish, absent, target->base, true);
    EMIT(e, set_binding, target->base, js_key_constant(e, target->binding.name), value);
    EMIT(e, jump, done);
    js_place_label(e, absent);
    js_store_binding(e, &target->binding, value);
    js_place_label(e, done);
}

/* The register that an assignment may write directly, or ANY_REGISTER. */
static js_register plain_register(const js_target *target)
{
    const js_binding *binding = &target->binding;
    bool is_plain = target->node->kind == NODE_NAME && binding->storage == IN_REGISTER &&
                    !binding->is_dynamic && !binding->is_hole && !binding->may_be_hole &&
                    binding->kind != JS_BINDING_CONST && binding->kind != JS_BINDING_OWN_NAME;
    return is_plain ? binding->index : ANY_REGISTER;
}

static void store_target(js_emitter *e, const js_target *target, js_register value)
{
    const js_node *node = target->node;
    if (plain_register(target) == ANY_REGISTER)
        js_set_position(e, node->position);
    if (node->kind == NODE_NAME)
        store_name(e, target, value);
    else if (node->kind == NODE_SUPER_MEMBER)
        EMIT(e, set_super, target->base, target->key, target->receiver, value);
    else if (node->kind == NODE_MEMBER && node->second->kind == NODE_PRIVATE)
        js_emit_private_set(e, node->second, target->base, value);
    else if (node->kind == NODE_MEMBER && target->key == ANY_REGISTER)
        EMIT(e, set_property, target->base, js_add_cache(e, target->binding.name), value);
    else if (node->kind == NODE_MEMBER)
        EMIT(e, set_element, target->base, target->key, value);
}

js_register js_emit_reference(js_emitter *e, const js_node *node, js_register hint)
{
    js_register mark = e->top;
    if (node->kind == NODE_MEMBER && node->second->kind == NODE_CONSTANT &&
        js_is_int32(node->second->value)) {
        js_register base = js_emit_expression(e, node->first, ANY_REGISTER);
        js_emit_optional_test(e, node, base);
        js_register result = js_result(e, mark, hint);
        js_set_position(e, node->position);
        EMIT(e, get_element_int, result, base, (uint32_t)js_as_int32(node->second->value));
        return result;
    }
    js_target target = js_prepare_target(e, node, 0);
    return js_load_target(e, &target, mark, hint);
}

js_register js_emit_typeof_operand(js_emitter *e, const js_node *node)
{
    if (node->kind != NODE_NAME)
        return js_emit_expression(e, node, ANY_REGISTER);
    js_target target = js_prepare_target(e, node, 0);
    js_set_position(e, node->position);
    return load_name(e, &target, ANY_REGISTER, true);
}

js_register js_emit_delete(js_emitter *e, const js_node *node, js_register hint)
{
    js_register result = js_scratch(e, hint);
    if (node->kind == NODE_CHAIN) {
        js_label outer = js_open_chain(e);
        js_emit_delete(e, node->first, result);
        js_close_chain(e, outer, result, JS_TRUE);
    } else if (node->kind == NODE_MEMBER) {
        js_register base = js_emit_operand(e, node->first, node->second->may_assign);
        js_emit_optional_test(e, node, base);
        js_register key = js_emit_expression(e, node->second, ANY_REGISTER);
        js_set_position(e, node->position);
        EMIT(e, delete_property, result, base, key);
    } else if (node->kind == NODE_SUPER_MEMBER) {
        js_prepare_target(e, node, 0);
        js_emit_throw(e, JS_REFERENCE_ERROR, "cannot delete a property of 'super'", (js_key){0});
    } else if (node->kind == NODE_NAME && !js_name_is_special(e->vm, node->name)) {
        js_target target = js_prepare_target(e, node, 0);
        js_label done = js_label_new(e);
        if (target.binding.is_dynamic) {
            js_label absent = js_label_new(e);
            EMIT(e, jump_nullish, absent, target.base, true);
            EMIT(e, delete_property, result, target.base, js_emit_constant(e, node->value, result));
            EMIT(e, jump, done);
            js_place_label(e, absent);
        }
        if (target.binding.storage == IN_GLOBAL)
            EMIT(e, delete_global, result, js_key_constant(e, node->name));
        else
            js_emit_constant(e, JS_FALSE, result);
        js_place_label(e, done);
    } else {
        js_emit_effect(e, node);
        js_emit_constant(e, JS_TRUE, result);
    }
    return result;
}

js_register js_emit_assignment(js_emitter *e, const js_node *node, js_register hint)
{
    (void)hint;
    if (js_is_pattern(node->first)) {
        js_register value = js_emit_pushed(e, node->second);
        js_emit_binding(e, node->first, value, false);
        return value;
    }
    js_target target = js_prepare_target(
        e, node->first, node->second->may_assign ? TARGET_OUTLASTS_ASSIGNMENTS : 0);
    js_name_anonymous(e->vm, node->second, node->first);
    js_register value = js_emit_expression(e, node->second, plain_register(&target));
    store_target(e, &target, value);
    return value;
}

js_register js_emit_compound(js_emitter *e, const js_node *node, js_register hint)
{
    (void)hint;
    bool outlasts = node->second->may_assign;
    js_target target = js_prepare_target(
        e, node->first, TARGET_IS_READ_TOO | (outlasts ? TARGET_OUTLASTS_ASSIGNMENTS : 0));
    js_register mark = e->top;
    js_register old = js_load_target(e, &target, mark, ANY_REGISTER);
    if (outlasts && old < mark) {
        js_emit_move(e, js_reserve(e, 1), old);
        old = e->top - 1;
    }
    js_register value = js_emit_operator(e, node, old, mark, plain_register(&target));
    store_target(e, &target, value);
    return value;
}

js_register js_emit_logical_assignment(js_emitter *e, const js_node *node, js_register hint)
{
    js_register result = js_scratch(e, hint);
    js_target target = js_prepare_target(
        e, node->first,
        TARGET_IS_READ_TOO | (node->second->may_assign ? TARGET_OUTLASTS_ASSIGNMENTS : 0));
    js_label done = js_label_new(e);
    js_emit_move(e, result, js_load_target(e, &target, e->top, result));
    js_emit_short_circuit(e, node->token, result, done);
    js_name_anonymous(e->vm, node->second, node->first);
    js_emit_into(e, node->second, result);
    store_target(e, &target, result);
    js_place_label(e, done);
    return result;
}

js_register js_emit_update(js_emitter *e, const js_node *node, js_register hint)
{
    uint32_t step = node->token == TOKEN_INCREMENT ? 1 : (uint32_t)-1;
    js_target target = js_prepare_target(e, node->first, TARGET_IS_READ_TOO);
    js_register variable = plain_register(&target);
    js_register value = js_result(e, e->top, variable);
    js_register old = js_load_target(e, &target, e->top, value);
    js_register result = value;
    js_set_position(e, node->position);
    if (node->kind == NODE_PREFIX) {
        EMIT(e, increment, value, old, step);
    } else {
        result = js_scratch(e, hint);
        js_emit_move(e, value, old);
        EMIT(e, post_increment, result, value, step);
    }
    store_target(e, &target, value);
    return result;
}

/* ---- Patterns -------------------------------------------------------------------------------- */

/* One element of a pattern. Its target is evaluated before its value is fetched. */
typedef struct element {
    const js_node *target;
    const js_node *fallback;
    js_target place;
    bool initializes;
} element;

static element open_element(js_emitter *e, const js_node *node, bool initializes)
{
    element opened = {.target = node, .initializes = initializes};
    if (node->kind == NODE_ASSIGN || node->kind == NODE_SPREAD) {
        opened.target = node->first;
        opened.fallback = node->second;
    }
    if (!initializes && !js_is_pattern(opened.target))
        opened.place = js_prepare_target(e, opened.target, TARGET_OUTLASTS_ASSIGNMENTS);
    return opened;
}

static void emit_pattern(js_emitter *e, const js_node *pattern, js_register value,
                         bool initializes);

/* A default overwrites `value`. */
static void close_element(js_emitter *e, const element *opened, js_register value)
{
    if (opened->fallback) {
        js_label given = js_label_new(e);
        EMIT(e, jump_identical, given, value, js_share_constant(e, JS_UNDEFINED), false);
        js_name_anonymous(e->vm, opened->fallback, opened->target);
        js_emit_into(e, opened->fallback, value);
        js_place_label(e, given);
    }
    if (js_is_pattern(opened->target))
        emit_pattern(e, opened->target, value, opened->initializes);
    else if (opened->initializes)
        js_initialize_name(e, opened->target->name, value);
    else
        store_target(e, &opened->place, value);
}

/* False if nothing but the iterator itself can throw while this element of a pattern is bound. */
static bool may_throw(js_emitter *e, const js_node *node, bool initializes)
{
    if (node->kind == NODE_CONSTANT)
        return false;
    if (node->kind == NODE_ASSIGN && node->second->kind != NODE_CONSTANT)
        return true;
    const js_node *name =
        node->kind == NODE_ASSIGN || node->kind == NODE_SPREAD ? node->first : node;
    if (name->kind != NODE_NAME)
        return true;
    js_target target = {.node = name, .binding = js_resolve(e, name->name)};
    return !initializes && plain_register(&target) == ANY_REGISTER;
}

static void emit_array_pattern(js_emitter *e, const js_node *pattern, js_register source,
                               bool initializes)
{
    js_register iterator = js_reserve(e, JS_ITERATION_REGISTERS);
    js_register value = js_reserve(e, 1);
    js_emit_iterator_open(e, iterator, source, JS_ITERATE_QUICKLY);
    js_control control; /* a generator may be told to return at a `yield` in here */
    js_open_control(e, &control, pattern);
    js_register mark = e->top;
    js_label start = js_label_here(e);
    bool needs_handler = false;
    for (const js_node *each = pattern->first; each; each = each->next, e->top = mark) {
        bool is_elision = each->kind == NODE_CONSTANT;
        needs_handler |= may_throw(e, each, initializes);
        element opened = is_elision ? (element){0} : open_element(e, each, initializes);
        if (each->kind == NODE_SPREAD)
            EMIT(e, iterator_rest, value, iterator);
        else
            EMIT(e, iterator_take, value, 0, iterator);
        if (!is_elision)
            close_element(e, &opened, value);
    }
    if (needs_handler) {
        js_label end = js_label_here(e);
        EMIT(e, jump, control.on_break);
        e->control = control.outer;
        js_emit_iterator_exits(e, &control, iterator, start, end);
    }
    js_close_control(e, &control);
    EMIT(e, iterator_close, iterator);
}

static void emit_property_pattern(js_emitter *e, const js_node *property, js_register source,
                                  js_register taken, bool initializes)
{
    js_key name = constant_key(e, property->first);
    js_register key = ANY_REGISTER;
    if (!name.bits || taken != ANY_REGISTER) {
        key = js_emit_pushed(e, property->first);
        EMIT(e, to_key, key, key);
    }
    if (taken != ANY_REGISTER)
        EMIT(e, append, taken, key, 1);
    element opened = open_element(e, property->second, initializes);
    js_register value = js_reserve(e, 1);
    js_set_position(e, property->position);
    if (name.bits)
        emit_get(e, value, source, name);
    else
        EMIT(e, get_element, value, source, key);
    close_element(e, &opened, value);
}

static void emit_object_pattern(js_emitter *e, const js_node *pattern, js_register source,
                                bool initializes)
{
    js_register taken = ANY_REGISTER;
    for (const js_node *each = pattern->first; each; each = each->next)
        if (each->kind == NODE_SPREAD)
            taken = js_emit_list(e, NULL, ANY_REGISTER);
    EMIT(e, require_coercible, source);
    js_register mark = e->top;
    for (const js_node *each = pattern->first; each; each = each->next, e->top = mark) {
        if (each->kind != NODE_SPREAD) {
            emit_property_pattern(e, each, source, taken, initializes);
            continue;
        }
        element opened = open_element(e, each, initializes);
        js_register rest = js_reserve(e, 1);
        EMIT(e, new_object, rest, false);
        EMIT(e, copy_properties, rest, source, taken);
        close_element(e, &opened, rest);
    }
}

static void emit_pattern(js_emitter *e, const js_node *pattern, js_register value, bool initializes)
{
    js_poll(e->vm);
    js_register mark = e->top;
    js_set_position(e, pattern->position);
    (pattern->kind == NODE_ARRAY ? emit_array_pattern : emit_object_pattern)(e, pattern, value,
                                                                             initializes);
    e->top = mark;
}

void js_emit_binding(js_emitter *e, const js_node *target, js_register value, bool initializes)
{
    js_register mark = e->top;
    element opened = open_element(e, target, initializes);
    close_element(e, &opened, value);
    e->top = mark;
}

void js_emit_declarator(js_emitter *e, const js_node *declarator, bool initializes)
{
    js_register mark = e->top;
    const js_node *target = declarator->first;
    if (js_is_pattern(target)) {
        js_emit_binding(e, target, js_emit_pushed(e, declarator->second), initializes);
    } else if (initializes) {
        js_binding binding = js_resolve(e, target->name);
        js_register value = binding.storage == IN_REGISTER ? binding.index : ANY_REGISTER;
        if (declarator->second) {
            js_name_anonymous(e->vm, declarator->second, target);
            value = js_emit_expression(e, declarator->second, value);
        } else {
            value = js_emit_constant(e, JS_UNDEFINED, value);
        }
        js_initialize_name(e, target->name, value);
    } else if (declarator->second) {
        js_emit_assignment(e, declarator, ANY_REGISTER);
    }
    e->top = mark;
}
