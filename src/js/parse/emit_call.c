/* Code for calls. The callee's frame begins among the temporaries, so that the arguments are
 * computed right into their places. */

#include "js/objects/hosting.h"
#include "js/parse/emit.h"

typedef struct argument_list {
    const js_node *first;
    uint32_t count;
    bool spreads;
    bool may_assign;
} argument_list;

static argument_list survey(const js_node *first)
{
    argument_list arguments = {.first = first};
    for (const js_node *each = first; each; each = each->next) {
        arguments.count++;
        arguments.spreads |= each->kind == NODE_SPREAD;
        arguments.may_assign |= each->may_assign;
    }
    return arguments;
}

/* Starts the callee's frame above all that is in use. */
static js_register push_arguments(js_emitter *e, const argument_list *arguments)
{
    js_register frame = js_reserve(e, JS_REGISTER_ARGUMENTS);
    for (const js_node *each = arguments->first; each; each = each->next)
        js_emit_pushed(e, each);
    return frame;
}

/* The constant by which an error would name the callee, or NO_INDEX. */
static uint32_t callee_name(js_emitter *e, const js_node *callee)
{
    while (callee && (callee->kind == NODE_SEQUENCE || callee->kind == NODE_CHAIN))
        for (callee = callee->first; callee->next;)
            callee = callee->next;
    if (callee && (callee->kind == NODE_MEMBER || callee->kind == NODE_SUPER_MEMBER))
        callee = callee->second->kind == NODE_CONSTANT || callee->second->kind == NODE_PRIVATE
                     ? callee->second
                     : NULL;
    else if (callee && callee->kind != NODE_NAME)
        callee = NULL;
    return callee && js_is_string(callee->value) ? js_share_constant(e, callee->value) : NO_INDEX;
}

static uint32_t new_profile(js_emitter *e)
{
    return js_add_constant(e, JS_HOLE);
}

/* `receiver` is ANY_REGISTER unless the callee is a method. */
static js_register emit_callee(js_emitter *e, const js_node *node, bool may_assign,
                               js_register *receiver)
{
    *receiver = ANY_REGISTER;
    if (node->kind == NODE_CHAIN && node->first->kind == NODE_MEMBER) { /* in parentheses */
        js_register callee = js_reserve(e, 1);
        *receiver = js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER);
        js_label outer = js_open_chain(e);
        js_target member = js_prepare_target(e, node->first, 0);
        js_emit_move(e, *receiver, member.receiver);
        js_emit_move(e, callee, js_load_target(e, &member, e->top, callee));
        js_close_chain(e, outer, callee, JS_UNDEFINED);
        return callee;
    }
    bool is_reference = node->kind == NODE_MEMBER || node->kind == NODE_SUPER_MEMBER ||
                        (node->kind == NODE_NAME && js_resolve(e, node->name).is_dynamic);
    if (!is_reference)
        return js_emit_operand(e, node, may_assign);
    js_target target = js_prepare_target(
        e, node, TARGET_IS_CALLED | (may_assign ? TARGET_OUTLASTS_ASSIGNMENTS : 0));
    *receiver = target.receiver;
    return js_load_target(e, &target, e->top, ANY_REGISTER);
}

/* Leaves for `done` if the callee is the real `eval`. */
static void emit_direct_eval(js_emitter *e, js_register result, js_register callee,
                             js_register source, js_label done)
{
    js_label other = js_label_new(e);
    EMIT(e, jump_unless_eval, other, callee);
    EMIT(e, direct_eval, result, source, js_scope_register(e),
         js_share_constant(e, js_internal_value(js_current_layout(e))));
    EMIT(e, jump, done);
    js_place_label(e, other);
}

/* Whether the callee is spelled like a method that has a self-hosted form. */
static bool may_be_hosted(const js_emitter *e, const js_node *callee, uint32_t argument_count)
{
    const js_vm *vm = e->vm;
    if (callee->kind != NODE_MEMBER || callee->second->kind != NODE_CONSTANT ||
        argument_count == 0 || argument_count > 2)
        return false;
    const js_key names[] = {vm->names.every,       vm->names.filter,   vm->names.find,
                            vm->names.findIndex,   vm->names.findLast, vm->names.findLastIndex,
                            vm->names.forEach,     vm->names.map,      vm->names.reduce,
                            vm->names.reduceRight, vm->names.some};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].bits == callee->second->value.bits)
            return true;
    return false;
}

js_register js_emit_call(js_emitter *e, const js_node *node, js_register hint)
{
    js_register mark = e->top;
    argument_list arguments = survey(node->second);
    bool may_be_eval = js_node_is_named(node->first, e->vm->names.eval) && !node->is_optional &&
                       arguments.count > 0 && arguments.first->kind != NODE_TEMPLATE_OBJECT;
    js_register receiver;
    js_register callee = emit_callee(e, node->first, arguments.may_assign, &receiver);
    js_emit_optional_test(e, node, callee);
    if (arguments.spreads && receiver == ANY_REGISTER)
        receiver = js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER);
    js_register values = arguments.spreads ? js_emit_list(e, arguments.first, ANY_REGISTER)
                                           : push_arguments(e, &arguments);
    js_register source = values + JS_REGISTER_ARGUMENTS;
    if (may_be_eval && arguments.spreads) {
        source = js_reserve(e, 1);
        EMIT(e, get_element_int, source, values, 0);
    }

    js_register result = js_result(e, mark, hint);
    js_label done = js_label_new(e);
    js_set_call_position(e, node->position, callee_name(e, node->first));
    if (may_be_eval)
        emit_direct_eval(e, result, callee, source, done);
    if (!arguments.spreads && may_be_hosted(e, node->first, arguments.count))
        EMIT(e, select_hosted, callee, receiver, source, (uint32_t)js_hosting_countdown(e->vm),
             js_add_constant(e, JS_UNDEFINED));
    if (arguments.spreads)
        EMIT(e, call_spread, result, callee, receiver, new_profile(e), values);
    else if (receiver == ANY_REGISTER)
        EMIT(e, call_function, result, values, arguments.count, new_profile(e), callee, 0);
    else
        EMIT(e, call, result, values, arguments.count, new_profile(e), callee, receiver);
    js_place_label(e, done);
    return result;
}

void js_emit_method_call(js_emitter *e, js_register result, js_register callee,
                         js_register receiver, js_register argument)
{
    js_register frame = js_reserve(e, JS_REGISTER_ARGUMENTS);
    if (argument != ANY_REGISTER)
        js_emit_move(e, js_reserve(e, 1), argument);
    EMIT(e, call, result, frame, argument != ANY_REGISTER, new_profile(e), callee, receiver);
    e->top = frame;
}

static js_register emit_construct(js_emitter *e, const js_node *node, js_register callee,
                                  js_register new_target, js_register mark, js_register hint)
{
    argument_list arguments = survey(node->second);
    js_register values = arguments.spreads ? js_emit_list(e, arguments.first, ANY_REGISTER)
                                           : push_arguments(e, &arguments);
    js_register result = js_result(e, mark, hint);
    js_set_call_position(e, node->position, callee_name(e, node->first));
    if (arguments.spreads) {
        EMIT(e, construct_spread, result, callee, new_target, values);
    } else {
        EMIT(e, create_this, values + JS_REGISTER_THIS, callee, new_target,
             js_add_cache(e, e->vm->names.prototype));
        EMIT(e, construct, result, values, arguments.count, new_profile(e), callee, new_target);
    }
    return result;
}

js_register js_emit_new(js_emitter *e, const js_node *node, js_register hint)
{
    js_register mark = e->top;
    js_register callee = js_emit_operand(e, node->first, survey(node->second).may_assign);
    return emit_construct(e, node, callee, callee, mark, hint);
}

js_register js_emit_super_call(js_emitter *e, const js_node *node, js_register hint)
{
    js_register result = js_scratch(e, hint);
    js_register parent = js_reserve(e, 1);
    EMIT(e, get_prototype, parent, js_load_special(e, e->vm->names.active_function, parent));
    js_register new_target = js_load_special(e, e->vm->names.new_target, ANY_REGISTER);
    emit_construct(e, node, parent, new_target, e->top, result);

    js_binding receiver = js_resolve(e, e->vm->names.this_);
    receiver.may_be_hole = false;
    EMIT(e, check_unbound, js_load_binding(e, &receiver, parent));
    js_initialize_name(e, e->vm->names.this_, result);
    js_emit_field_definitions(e, result);
    return result;
}
