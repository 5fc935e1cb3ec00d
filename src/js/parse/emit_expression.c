/* Code for operators and conditions, and the dispatch over all expressions. */

#include "js/parse/emit.h"

typedef js_register expression_emitter(js_emitter *e, const js_node *node, js_register hint);

/* The other forms of each follow it: see JS_ARITHMETIC_FORMS and JS_COMPARISON_FORMS. */
enum { INT_FORM = 1, JUMP_FORM = 1, JUMP_INT_FORM = 2 };

/* clang-format off */
static const uint8_t opcodes[TOKEN_COUNT] = {
    [TOKEN_PLUS] = OP_add, [TOKEN_MINUS] = OP_subtract, [TOKEN_STAR] = OP_multiply,
    [TOKEN_SLASH] = OP_divide, [TOKEN_PERCENT] = OP_remainder, [TOKEN_AMPERSAND] = OP_bit_and,
    [TOKEN_BAR] = OP_bit_or, [TOKEN_CARET] = OP_bit_xor, [TOKEN_LEFT] = OP_shift_left,
    [TOKEN_RIGHT] = OP_shift_right, [TOKEN_UNSIGNED] = OP_shift_right_unsigned,
    [TOKEN_EQUAL] = OP_equal, [TOKEN_UNEQUAL] = OP_equal,
    [TOKEN_STRICT_EQUAL] = OP_strict_equal, [TOKEN_STRICT_UNEQUAL] = OP_strict_equal,
    [TOKEN_LESS] = OP_less, [TOKEN_LESS_EQUAL] = OP_less_equal, [TOKEN_GREATER] = OP_greater,
    [TOKEN_GREATER_EQUAL] = OP_greater_equal,
    [TOKEN_POWER] = OP_power,
    [TOKEN_IN] = OP_has_property, [TOKEN_INSTANCEOF] = OP_instance_of,
};
/* clang-format on */

static bool is_comparison(js_opcode opcode)
{
    return opcode >= OP_equal && opcode <= OP_greater_equal;
}

static bool is_negated(const js_node *node)
{
    return node->token == TOKEN_UNEQUAL || node->token == TOKEN_STRICT_UNEQUAL;
}

static bool is_int32(const js_node *node)
{
    return node->kind == NODE_CONSTANT && js_is_int32(node->value);
}

static js_node with_operands_of(const js_node *node)
{
    js_node copy = {0};
    memcpy(&copy, node, offsetof(js_node, third));
    return copy;
}

typedef VECTOR(const js_node *) node_vector;

/* Generated programs join more operands by one operator than recursion could follow. This lists the
 * operators of such a chain, the last first, and returns the first, which it does not list. */
static const js_node *list_chain(js_emitter *e, const js_node *node, node_vector *later)
{
    for (; node->first->kind == node->kind && node->first->token == node->token; node = node->first)
        vector_push(e->memory, later, node);
    return node;
}

/* Its value if it is a constant, else JS_HOLE. */
static js_value constant_of(js_emitter *e, const js_node *node)
{
    if (js_node_is_named(node, e->vm->names.undefined)) {
        js_binding binding = js_resolve(e, node->name);
        return binding.storage == IN_GLOBAL && !binding.is_dynamic ? JS_UNDEFINED : JS_HOLE;
    }
    return node->kind == NODE_CONSTANT ? node->value : JS_HOLE;
}

js_register js_emit_operator(js_emitter *e, const js_node *node, js_register left, js_register mark,
                             js_register hint)
{
    js_opcode opcode = opcodes[node->token];
    uint32_t operands[5] = {0, left};
    if (opcode < OP_equal && is_int32(node->second)) {
        opcode += INT_FORM;
        operands[2] = (uint32_t)js_as_int32(node->second->value);
    } else {
        operands[2] = js_emit_expression(e, node->second, ANY_REGISTER);
    }
    if (opcode == OP_instance_of) {
        operands[3] = js_add_cache(e, e->vm->symbols.hasInstance);
        operands[4] = js_add_cache(e, e->vm->names.prototype);
    }
    operands[0] = js_result(e, mark, hint);
    js_set_position(e, node->position);
    js_emit(e, opcode, operands);
    if (is_negated(node))
        EMIT(e, logical_not, operands[0], operands[0]);
    return operands[0];
}

static js_type type_named(js_emitter *e, js_value name)
{
    js_type type = 0;
    while (type < JS_TYPE_COUNT && !js_strictly_equal(e->vm, name, js_type_name(e->vm, type)))
        type++;
    return type;
}

/* Whether an equality with this constant has an instruction of its own. */
static bool has_special_test(js_emitter *e, const js_node *node, const js_node *subject,
                             js_value constant)
{
    js_opcode opcode = opcodes[node->token];
    if (opcode != OP_equal && opcode != OP_strict_equal)
        return false;
    if (subject->kind == NODE_UNARY && subject->token == TOKEN_TYPEOF && js_is_string(constant))
        return type_named(e, constant) < JS_TYPE_COUNT;
    return js_is_nullish(constant) || (opcode == OP_strict_equal && js_is_boolean(constant));
}

static void emit_special_test(js_emitter *e, const js_node *node, const js_node *subject,
                              js_value constant, bool when, js_label target)
{
    js_register value = js_is_string(constant) ? js_emit_typeof_operand(e, subject->first)
                                               : js_emit_expression(e, subject, ANY_REGISTER);
    if (js_is_string(constant))
        EMIT(e, jump_type, target, value, type_named(e, constant), when);
    else if (opcodes[node->token] == OP_equal)
        EMIT(e, jump_nullish, target, value, when);
    else
        EMIT(e, jump_identical, target, value, js_share_constant(e, constant), when);
}

static void emit_compare_jump(js_emitter *e, js_opcode opcode, js_register left,
                              const js_node *right, uint32_t position, bool when, js_label target)
{
    uint32_t operand = is_int32(right) ? (uint32_t)js_as_int32(right->value)
                                       : js_emit_expression(e, right, ANY_REGISTER);
    js_set_position(e, position);
    js_emit(e, opcode + (is_int32(right) ? JUMP_INT_FORM : JUMP_FORM),
            (const uint32_t[]){target, left, operand, when});
}

static void emit_comparison_branch(js_emitter *e, const js_node *node, bool when, js_label target)
{
    js_value left = constant_of(e, node->first);
    js_value right = constant_of(e, node->second);
    when ^= is_negated(node);
    if (has_special_test(e, node, node->first, right))
        emit_special_test(e, node, node->first, right, when, target);
    else if (has_special_test(e, node, node->second, left))
        emit_special_test(e, node, node->second, left, when, target);
    else
        emit_compare_jump(e, opcodes[node->token],
                          js_emit_operand(e, node->first, node->second->may_assign), node->second,
                          node->position, when, target);
}

void js_emit_case_test(js_emitter *e, js_register subject, const js_node *test, js_label target)
{
    js_register mark = e->top;
    emit_compare_jump(e, OP_strict_equal, subject, test, test->position, true, target);
    e->top = mark;
}

/* Emits all but the last expression, which it returns. */
static const js_node *emit_sequence_effects(js_emitter *e, const js_node *sequence)
{
    const js_node *each = sequence->first;
    for (; each->next; each = each->next)
        js_emit_effect(e, each);
    return each;
}

/* Jumps if an operand of `&&` or `||`, but the last, decides it. */
static void emit_leading_branches(js_emitter *e, const js_node *node, js_label target)
{
    bool decisive = node->token == TOKEN_OR;
    node_vector later = {0};
    const js_node *link = list_chain(e, node, &later);
    js_emit_branch(e, link->first, decisive, target);
    for (; link != node; link = vector_pop(&later))
        js_emit_branch(e, link->second, decisive, target);
}

/* Jumps if the node's truth is `when`. */
void js_emit_branch(js_emitter *e, const js_node *node, bool when, js_label target)
{
    js_poll(e->vm);
    js_register mark = e->top;
    if (node->kind == NODE_CONSTANT) {
        if (js_to_boolean(node->value) == when)
            EMIT(e, jump, target);
    } else if (node->kind == NODE_UNARY && node->token == TOKEN_NOT) {
        js_emit_branch(e, node->first, !when, target);
    } else if (node->kind == NODE_SEQUENCE) {
        js_emit_branch(e, emit_sequence_effects(e, node), when, target);
    } else if (node->kind == NODE_LOGICAL && node->token != TOKEN_COALESCE) {
        bool decisive = node->token == TOKEN_OR;
        js_label skip = js_label_new(e);
        emit_leading_branches(e, node, decisive == when ? target : skip);
        js_emit_branch(e, node->second, when, target);
        js_place_label(e, skip);
    } else if (node->kind == NODE_BINARY && is_comparison(opcodes[node->token])) {
        emit_comparison_branch(e, node, when, target);
    } else {
        js_register value = js_emit_expression(e, node, ANY_REGISTER);
        js_emit(e, when ? OP_jump_true : OP_jump_false, (const uint32_t[]){target, value});
    }
    e->top = mark;
}

static js_register emit_choice(js_emitter *e, const js_node *condition, const js_node *then,
                               const js_node *otherwise, js_register hint)
{
    js_register result = js_result(e, e->top, hint);
    js_label second = js_label_new(e);
    js_label done = js_label_new(e);
    js_emit_branch(e, condition, false, second);
    js_emit_into(e, then, result);
    EMIT(e, jump, done);
    js_place_label(e, second);
    js_emit_into(e, otherwise, result);
    js_place_label(e, done);
    return result;
}

static js_register emit_conditional(js_emitter *e, const js_node *node, js_register hint)
{
    return emit_choice(e, node->first, node->second, node->third, hint);
}

static js_register emit_one_operator(js_emitter *e, const js_node *node, js_register hint)
{
    js_register mark = e->top;
    if (has_special_test(e, node, node->first, constant_of(e, node->second)) ||
        has_special_test(e, node, node->second, constant_of(e, node->first))) {
        js_node yes = {.kind = NODE_CONSTANT, .value = JS_TRUE};
        js_node no = {.kind = NODE_CONSTANT, .value = JS_FALSE};
        return emit_choice(e, node, &yes, &no, hint);
    }
    js_node ordered = with_operands_of(node);
    bool commutes = node->token == TOKEN_STAR || node->token == TOKEN_AMPERSAND ||
                    node->token == TOKEN_BAR || node->token == TOKEN_CARET;
    if (commutes && is_int32(node->first))
        SWAP(ordered.first, ordered.second);
    js_register left = js_emit_operand(e, ordered.first, ordered.second->may_assign);
    return js_emit_operator(e, &ordered, left, mark, hint);
}

static js_register emit_binary(js_emitter *e, const js_node *node, js_register hint)
{
    js_register mark = e->top;
    if (node->first->kind == NODE_PRIVATE)
        return js_emit_private_in(e, node, hint);
    node_vector later = {0};
    if (node->token == TOKEN_PLUS || node->token == TOKEN_BAR)
        node = list_chain(e, node, &later);
    js_register result = emit_one_operator(e, node, later.count ? ANY_REGISTER : hint);
    while (later.count) {
        node = vector_pop(&later);
        result = js_emit_operator(e, node, result, mark, later.count ? ANY_REGISTER : hint);
    }
    return result;
}

void js_emit_short_circuit(js_emitter *e, js_token_kind token, js_register value, js_label target)
{
    js_opcode test = token == TOKEN_OR ? OP_jump_true : OP_jump_false;
    js_emit(e, token == TOKEN_COALESCE ? OP_jump_nullish : test,
            (const uint32_t[]){target, value, false});
}

static js_register emit_logical(js_emitter *e, const js_node *node, js_register hint)
{
    js_register result = js_scratch(e, hint);
    js_label done = js_label_new(e);
    node_vector later = {0};
    const js_node *link = list_chain(e, node, &later);
    js_emit_into(e, link->first, result);
    for (;; link = vector_pop(&later)) {
        js_emit_short_circuit(e, node->token, result, done);
        js_emit_into(e, link->second, result);
        if (link == node)
            break;
    }
    js_place_label(e, done);
    return result;
}

static js_register emit_unary(js_emitter *e, const js_node *node, js_register hint)
{
    static const uint8_t unary_opcodes[TOKEN_COUNT] = {
        [TOKEN_PLUS] = OP_to_number, [TOKEN_MINUS] = OP_negate,   [TOKEN_NOT] = OP_logical_not,
        [TOKEN_TILDE] = OP_bit_not,  [TOKEN_TYPEOF] = OP_type_of,
    };
    if (node->token == TOKEN_DELETE)
        return js_emit_delete(e, node->first, hint);
    if (node->token == TOKEN_VOID) {
        js_emit_effect(e, node->first);
        return js_emit_constant(e, JS_UNDEFINED, hint);
    }
    js_register mark = e->top;
    js_register operand = node->token == TOKEN_TYPEOF
                              ? js_emit_typeof_operand(e, node->first)
                              : js_emit_expression(e, node->first, ANY_REGISTER);
    js_register result = js_result(e, mark, hint);
    js_set_position(e, node->position);
    js_emit(e, unary_opcodes[node->token], (const uint32_t[]){result, operand});
    return result;
}

static js_register emit_constant(js_emitter *e, const js_node *node, js_register hint)
{
    return js_emit_constant(e, node->value, hint);
}

void js_emit_optional_test(js_emitter *e, const js_node *node, js_register value)
{
    if (node->is_optional)
        EMIT(e, jump_nullish, e->chain_exit, value, true);
}

js_label js_open_chain(js_emitter *e)
{
    js_label outer = e->chain_exit;
    e->chain_exit = js_label_new(e);
    return outer;
}

void js_close_chain(js_emitter *e, js_label outer, js_register result, js_value otherwise)
{
    js_label done = js_label_new(e);
    EMIT(e, jump, done);
    js_place_label(e, e->chain_exit);
    js_emit_constant(e, otherwise, result);
    js_place_label(e, done);
    e->chain_exit = outer;
}

static js_register emit_chain(js_emitter *e, const js_node *node, js_register hint)
{
    js_register result = js_result(e, e->top, hint);
    js_label outer = js_open_chain(e);
    js_emit_into(e, node->first, result);
    js_close_chain(e, outer, result, JS_UNDEFINED);
    return result;
}

static js_register emit_import(js_emitter *e, const js_node *node, js_register hint)
{
    js_register mark = e->top;
    js_register specifier = js_emit_pushed(e, node->first);
    js_register options = node->second ? js_emit_pushed(e, node->second)
                                       : js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER);
    js_register result = js_result(e, mark, hint);
    js_set_position(e, node->position);
    EMIT(e, import_module, result, specifier, options);
    return result;
}

static js_register emit_sequence(js_emitter *e, const js_node *node, js_register hint)
{
    return js_emit_expression(e, emit_sequence_effects(e, node), hint);
}

static expression_emitter *const emitters[NODE_EMPTY] = {
    [NODE_CONSTANT] = emit_constant,
    [NODE_NAME] = js_emit_reference,
    [NODE_REGEXP] = js_emit_regexp,
    [NODE_TEMPLATE] = js_emit_template,
    [NODE_TEMPLATE_OBJECT] = js_emit_template_object,
    [NODE_ARRAY] = js_emit_array,
    [NODE_OBJECT] = js_emit_object,
    [NODE_FUNCTION] = js_emit_closure,
    [NODE_CLASS] = js_emit_class,
    [NODE_MEMBER] = js_emit_reference,
    [NODE_SUPER_MEMBER] = js_emit_reference,
    [NODE_CALL] = js_emit_call,
    [NODE_SUPER_CALL] = js_emit_super_call,
    [NODE_NEW] = js_emit_new,
    [NODE_CHAIN] = emit_chain,
    [NODE_IMPORT] = emit_import,
    [NODE_AWAIT] = js_emit_await,
    [NODE_YIELD] = js_emit_yield,
    [NODE_DELEGATE] = js_emit_delegation,
    [NODE_UNARY] = emit_unary,
    [NODE_PREFIX] = js_emit_update,
    [NODE_POSTFIX] = js_emit_update,
    [NODE_BINARY] = emit_binary,
    [NODE_LOGICAL] = emit_logical,
    [NODE_CONDITIONAL] = emit_conditional,
    [NODE_ASSIGN] = js_emit_assignment,
    [NODE_COMPOUND] = js_emit_compound,
    [NODE_LOGICAL_ASSIGN] = js_emit_logical_assignment,
    [NODE_SEQUENCE] = emit_sequence,
};

js_register js_emit_expression(js_emitter *e, const js_node *node, js_register hint)
{
    js_poll(e->vm);
    js_register mark = e->top;
    js_register result = emitters[node->kind](e, node, hint);
    e->top = MAX(mark, result + 1);
    return result;
}

void js_emit_into(js_emitter *e, const js_node *node, js_register destination)
{
    js_register mark = e->top;
    js_emit_move(e, destination, js_emit_expression(e, node, destination));
    e->top = mark;
}

js_register js_emit_pushed(js_emitter *e, const js_node *node)
{
    js_register mark = e->top;
    js_register value = js_emit_expression(e, node, ANY_REGISTER);
    js_emit_move(e, js_result(e, mark, ANY_REGISTER), value);
    return mark;
}

js_register js_emit_operand(js_emitter *e, const js_node *node, bool outlasts_assignments)
{
    if (outlasts_assignments && !js_node_is_named(node, e->vm->names.this_))
        return js_emit_pushed(e, node);
    return js_emit_expression(e, node, ANY_REGISTER);
}

void js_emit_effect(js_emitter *e, const js_node *node)
{
    js_poll(e->vm);
    js_register mark = e->top;
    if (node->kind == NODE_POSTFIX) {
        js_node prefix = with_operands_of(node);
        prefix.kind = NODE_PREFIX;
        js_emit_update(e, &prefix, ANY_REGISTER);
    } else if (node->kind == NODE_SEQUENCE) {
        js_emit_effect(e, emit_sequence_effects(e, node));
    } else if (node->kind == NODE_LOGICAL && node->token != TOKEN_COALESCE) {
        js_label done = js_label_new(e);
        emit_leading_branches(e, node, done);
        js_emit_effect(e, node->second);
        js_place_label(e, done);
    } else if (node->kind != NODE_CONSTANT) {
        js_emit_expression(e, node, ANY_REGISTER);
    }
    e->top = mark;
}
