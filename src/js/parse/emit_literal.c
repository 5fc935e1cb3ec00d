/* Code that makes things: closures, arrays, objects, templates and regular expressions. */

#include "js/parse/emit.h"

enum { MAX_VALUES_AT_ONCE = 64 };

/* The code whose name an anonymous function or class would take, or NULL. */
static js_code *anonymous_code(const js_node *node)
{
    if (node->kind == NODE_CLASS)
        return node->fourth ? NULL : node->third->code;
    if (node->kind == NODE_FUNCTION && !(node->code->cell.flags & JS_CODE_BINDS_OWN_NAME))
        return node->code;
    return NULL;
}

void js_name_anonymous(const js_vm *vm, const js_node *value, const js_node *target)
{
    js_code *code = anonymous_code(value);
    if (code && target->kind == NODE_NAME && !target->is_parenthesized) {
        bool is_default = js_node_is_named(target, vm->names.default_export);
        js_key name = is_default ? vm->names.default_ : target->name;
        JS_STORE(vm, code->name, js_as_string((js_value){name.bits}));
    } else if (code && target->kind == NODE_MEMBER && target->token != TOKEN_OPEN_BRACKET) {
        JS_STORE(vm, code->name, js_as_string(target->second->value));
        code->cell.flags |= JS_CODE_NAME_IS_A_LABEL;
    }
}

js_register js_emit_closure(js_emitter *e, const js_node *node, js_register hint)
{
    js_register result = js_result(e, e->top, hint);
    JS_STORE(e->vm, node->code->outer, js_current_layout(e));
    EMIT(e, new_closure, result, js_add_constant(e, js_internal_value(node->code)),
         js_scope_register(e));
    return result;
}

static bool is_elision(const js_node *node)
{
    return node && node->kind == NODE_CONSTANT && js_is_hole(node->value);
}

/* Computes the nodes from `*next` into consecutive registers, up to a spread or the limit. They are
 * all elisions or none, so that optimized code can tell whether an array has holes. */
static uint32_t push_elements(js_emitter *e, const js_node **next, bool are_elisions)
{
    uint32_t count = 0;
    for (; *next && (*next)->kind != NODE_SPREAD && is_elision(*next) == are_elisions &&
           count < MAX_VALUES_AT_ONCE;
         count++) {
        js_emit_pushed(e, *next);
        *next = (*next)->next;
    }
    return count;
}

js_register js_emit_list(js_emitter *e, const js_node *first, js_register hint)
{
    js_register mark = e->top;
    uint32_t count = push_elements(e, &first, false);
    js_register array = js_result(e, mark, first ? ANY_REGISTER : hint);
    EMIT(e, new_array, array, mark, count);
    for (mark = e->top; first; e->top = mark) {
        if (first->kind == NODE_SPREAD) {
            js_register iterable = js_emit_expression(e, first->first, ANY_REGISTER);
            js_set_position(e, first->position);
            EMIT(e, append_spread, array, iterable);
            first = first->next;
        } else {
            count = push_elements(e, &first, is_elision(first));
            EMIT(e, append, array, mark, count);
        }
    }
    return array;
}

js_register js_emit_array(js_emitter *e, const js_node *node, js_register hint)
{
    return js_emit_list(e, node->first, hint);
}

static js_definition definition_of(const js_node *property)
{
    if (property->role == PROPERTY_GETTER)
        return JS_DEFINE_GETTER;
    return property->role == PROPERTY_SETTER ? JS_DEFINE_SETTER : JS_DEFINE_VALUE;
}

static void name_after_key(js_emitter *e, const js_node *property)
{
    js_code *code = anonymous_code(property->second);
    if (code)
        JS_STORE(e->vm, code->name,
                 js_function_name(e->vm, property->first->value, definition_of(property)));
}

static bool needs_home(const js_node *value)
{
    return value->kind == NODE_FUNCTION && value->code->kind >= JS_CODE_METHOD &&
           value->code->cell.flags & JS_CODE_NEEDS_HOME;
}

js_register js_emit_named_value(js_emitter *e, const js_node *property, js_register key)
{
    bool is_computed = property->is_computed || property->first->kind == NODE_NAME;
    if (!is_computed)
        name_after_key(e, property);
    else if (property->second->kind == NODE_CLASS && anonymous_code(property->second))
        return js_emit_named_class(e, property->second, key, ANY_REGISTER);
    js_register value = js_emit_expression(e, property->second, ANY_REGISTER);
    js_set_position(e, property->position);
    if (is_computed && anonymous_code(property->second))
        EMIT(e, name_function, value, key, definition_of(property));
    return value;
}

void js_emit_property(js_emitter *e, const js_node *property, js_register object, uint32_t flags)
{
    js_register mark = e->top;
    js_register key = js_emit_pushed(e, property->first);
    if (property->is_computed)
        EMIT(e, to_key, key, key);
    js_register value = js_emit_named_value(e, property, key);
    if (needs_home(property->second))
        EMIT(e, set_home, value, object);
    if (definition_of(property) | flags)
        EMIT(e, define_property, object, key, value, definition_of(property) | flags);
    else
        EMIT(e, define_field, object, key, value, js_add_cache(e, (js_key){0}));
    e->top = mark;
}

/* Computes the values of the leading properties whose shape can be known now, and gives that. */
static js_shape *push_plain_properties(js_emitter *e, const js_node **next)
{
    js_shape *shape = e->vm->shapes[JS_SHAPE_OBJECT];
    for (; *next && js_shape_size(shape) < MAX_VALUES_AT_ONCE; *next = (*next)->next) {
        const js_node *property = *next;
        if (property->kind == NODE_SPREAD || property->is_computed ||
            needs_home(property->second) ||
            (property->role != PROPERTY_VALUE && property->role != PROPERTY_METHOD))
            break;
        js_key key = js_to_key(e->vm, property->first->value);
        if (js_key_is_index(key) || js_shape_find(shape, key) != NO_INDEX)
            break;
        shape = js_shape_with(e->vm, shape, key, JS_PLAIN);
        name_after_key(e, property);
        js_emit_pushed(e, property->second);
    }
    return shape;
}

/* A guess at how many slots the properties from `next` on will need. */
static uint32_t room_for(const js_node *next)
{
    enum { SPREAD_SIZE = 4, MOST_ROOM = 16 };
    uint32_t room = 0;
    for (; next && room < MOST_ROOM; next = next->next)
        room += next->kind == NODE_SPREAD ? SPREAD_SIZE : 1;
    return room;
}

/* Makes the object with as many of its properties as one instruction can give it. */
static js_register open_object(js_emitter *e, const js_node **next, js_register hint)
{
    js_register mark = e->top;
    if (*next && (*next)->kind == NODE_SPREAD) {
        js_register source = js_emit_expression(e, (*next)->first, ANY_REGISTER);
        js_set_position(e, (*next)->position);
        *next = (*next)->next;
        js_register clone = js_result(e, mark, *next ? ANY_REGISTER : hint);
        EMIT(e, clone_object, clone, source, room_for(*next), js_add_cache(e, e->vm->names.object));
        return clone;
    }
    js_shape *shape = push_plain_properties(e, next);
    js_register object = js_result(e, mark, *next ? ANY_REGISTER : hint);
    EMIT(e, new_literal, object, mark, js_shape_size(shape),
         js_share_constant(e, js_internal_value(shape)));
    return object;
}

js_register js_emit_object(js_emitter *e, const js_node *node, js_register hint)
{
    const js_node *next = node->first;
    js_register object = open_object(e, &next, hint);
    for (js_register mark = e->top; next; next = next->next, e->top = mark) {
        if (next->kind == NODE_SPREAD) {
            js_register source = js_emit_expression(e, next->first, ANY_REGISTER);
            js_register none = js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER);
            EMIT(e, copy_properties, object, source, none);
        } else if (next->role == PROPERTY_PROTOTYPE) {
            EMIT(e, set_prototype, object, js_emit_expression(e, next->second, ANY_REGISTER));
        } else {
            js_emit_property(e, next, object, 0);
        }
    }
    return object;
}

js_register js_emit_regexp(js_emitter *e, const js_node *node, js_register hint)
{
    js_register result = js_result(e, e->top, hint);
    js_set_position(e, node->position);
    EMIT(e, new_regexp, result, js_add_constant(e, node->first->value));
    js_add_constant(e, node->second->value);
    return result;
}

/* Joins the strings from `first` to the top, into `first`. */
static void join_pieces(js_emitter *e, js_register first)
{
    uint32_t count = e->top - first;
    if (count % 4 == 3 || count == 0)
        js_emit_constant(e, js_string_value(e->vm->empty_string), js_reserve(e, 1));
    if (count == 2)
        EMIT(e, add, first, first, first + 1);
    else if (count > 2)
        EMIT(e, concatenate, first, first, first + 1, first + 2, first + 3);
    e->top = first + 1;
}

js_register js_emit_template(js_emitter *e, const js_node *node, js_register hint)
{
    (void)hint;
    js_register first = e->top;
    for (const js_node *each = node->first; each; each = each->next) {
        bool is_text = each->kind == NODE_CONSTANT && js_is_string(each->value);
        if (is_text && js_string_length(js_as_string(each->value)) == 0)
            continue;
        js_register piece = js_reserve(e, 1);
        js_register value = js_emit_expression(e, each, piece);
        js_set_position(e, each->position);
        if (!is_text)
            EMIT(e, to_string, piece, value);
        e->top = piece + 1;
        if (e->top - first == 4)
            join_pieces(e, first);
    }
    join_pieces(e, first);
    return first;
}

static void freeze_array(js_vm *vm, js_object *array)
{
    js_descriptor fixed = {.present = JS_WRITABLE};
    js_define_property(vm, array, vm->names.length, &fixed, JS_OR_THROW);
    js_prevent_extensions(vm, array, JS_OR_THROW);
}

js_register js_emit_template_object(js_emitter *e, const js_node *node, js_register hint)
{
    js_vm *vm = e->vm;
    js_object *cooked = js_array_new(vm);
    js_object *raw = js_array_new(vm);
    uint32_t index = 0;
    for (const js_node *each = node->first; each; each = each->next->next, index++) {
        js_define(vm, cooked, js_index_key(index), each->value, JS_ENUMERABLE);
        js_define(vm, raw, js_index_key(index), each->next->value, JS_ENUMERABLE);
    }
    js_define(vm, cooked, vm->names.raw, js_object_value(raw), 0);
    freeze_array(vm, raw);
    freeze_array(vm, cooked);
    return js_emit_constant(e, js_object_value(cooked), hint);
}
