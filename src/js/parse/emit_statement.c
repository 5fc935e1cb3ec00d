/* Code for statements. A loop tests at its end, and once more before it is entered. */

#include "js/parse/emit.h"

enum { MIN_TABLE_CASES = 4, MAX_ENTRIES_PER_CASE = 12 };

/* Why a `finally` runs; the numbers from FIRST_EXIT on are its exits. */
enum { REACHED_NORMALLY, REACHED_BY_THROW, FIRST_EXIT };

static void emit_statement(js_emitter *e, const js_node *node);

void js_emit_statements(js_emitter *e, const js_node *first)
{
    for (const js_node *each = first; each; each = each->next)
        emit_statement(e, each);
}

static void emit_jump(js_emitter *e, const js_node *node)
{
    js_register value = ANY_REGISTER;
    if (node->kind == NODE_RETURN && node->first)
        value = js_function_kind_of(e->tree->code) == JS_FUNCTION_ASYNC_GENERATOR
                    ? js_emit_await(e, node, ANY_REGISTER)
                    : js_emit_expression(e, node->first, ANY_REGISTER);
    js_pass_jump_on(e, node, value);
}

static void emit_expression_statement(js_emitter *e, const js_node *node)
{
    if (e->completion == ANY_REGISTER)
        js_emit_effect(e, node->first);
    else
        js_emit_into(e, node->first, e->completion);
}

static void emit_declaration(js_emitter *e, const js_node *node)
{
    for (const js_node *each = node->first; each; each = each->next)
        js_emit_declarator(e, each, node->token != TOKEN_VAR);
}

static void emit_block(js_emitter *e, const js_node *node)
{
    js_scope_mark mark = js_enter_scope(e, node->scope);
    js_emit_block_functions(e, node->scope);
    js_emit_statements(e, node->first);
    js_leave_scope(e, mark);
}

static void emit_if(js_emitter *e, const js_node *node)
{
    js_label done = js_label_new(e);
    for (; node && node->kind == NODE_IF; node = node->third) {
        if (node->second->kind == NODE_BREAK || node->second->kind == NODE_CONTINUE) {
            js_emit_branch(e, node->first, true, js_jump_label(e, node->second));
            continue;
        }
        js_label otherwise = js_label_new(e);
        js_emit_branch(e, node->first, false, otherwise);
        emit_statement(e, node->second);
        if (node->third)
            EMIT(e, jump, done);
        js_place_label(e, otherwise);
    }
    if (node)
        emit_statement(e, node);
    js_place_label(e, done);
}

static js_label emit_loop_header(js_emitter *e, const js_node *loop)
{
    js_label header = js_label_here(e);
    js_set_position(e, loop->position);
    EMIT(e, loop, (uint32_t)e->vm->first_loop_countdown);
    return header;
}

static void copy_loop_scope(js_emitter *e, const js_node *loop)
{
    if (loop->scope && loop->scope->layout && loop->first->token == TOKEN_LET)
        EMIT(e, copy_scope, loop->scope->register_, loop->scope->register_);
}

static void emit_loop(js_emitter *e, const js_node *node)
{
    js_scope_mark mark = js_enter_scope(e, node->scope);
    if (node->first)
        (node->first->kind == NODE_DECLARATION ? emit_declaration : js_emit_effect)(e, node->first);
    copy_loop_scope(e, node);
    js_control control;
    js_open_control(e, &control, node);
    if (node->second && node->kind == NODE_FOR)
        js_emit_branch(e, node->second, false, control.on_break);
    bool repeats = node->kind == NODE_FOR || node->second->kind != NODE_CONSTANT ||
                   js_to_boolean(node->second->value);
    js_label header = repeats ? emit_loop_header(e, node) : 0;
    emit_statement(e, node->fourth);
    js_place_label(e, control.on_continue);
    copy_loop_scope(e, node);
    if (node->third)
        js_emit_effect(e, node->third);
    if (node->second)
        js_emit_branch(e, node->second, true, header);
    else
        EMIT(e, jump, header);
    js_close_control(e, &control);
    js_leave_scope(e, mark);
}

static js_protocol protocol_of(const js_emitter *e, const js_node *loop)
{
    if (e->tree->code->script->cell.flags & JS_SCRIPT_IS_SELF_HOSTED)
        return JS_ITERATE_NATIVELY;
    return loop->is_async ? JS_ITERATE_ASYNC : JS_ITERATE_QUICKLY;
}

/* The loop's own variables are there, but not initialized, while its subject is computed. */
static js_register open_iteration(js_emitter *e, const js_node *node)
{
    if (node->first->kind == NODE_DECLARATION && node->first->first->second)
        emit_declaration(e, node->first);
    js_register state = js_reserve(e, JS_ITERATION_REGISTERS);
    js_scope_mark mark = js_enter_scope(e, node->scope);
    js_register subject = js_emit_expression(e, node->second, ANY_REGISTER);
    js_set_position(e, node->second->position);
    if (node->kind == NODE_FOR_IN)
        EMIT(e, for_in_open, state, subject);
    else
        js_emit_iterator_open(e, state, subject, protocol_of(e, node));
    js_leave_scope(e, mark);
    return state;
}

static void emit_turn(js_emitter *e, const js_node *node, js_register value)
{
    js_scope_mark mark = js_enter_scope(e, node->scope);
    if (node->first->kind == NODE_DECLARATION)
        js_emit_binding(e, node->first->first->first, value, node->first->token != TOKEN_VAR);
    else
        js_emit_binding(e, node->first, value, false);
    emit_statement(e, node->fourth);
    js_leave_scope(e, mark);
}

static void emit_for_in(js_emitter *e, const js_node *node)
{
    js_register state = open_iteration(e, node);
    js_register key = js_reserve(e, 1);
    js_control control;
    js_open_control(e, &control, node);
    js_label header = js_label_new(e);
    EMIT(e, for_in_next, header, key, state);
    EMIT(e, jump, control.on_break);
    js_place_label(e, header);
    emit_loop_header(e, node);
    emit_turn(e, node, key);
    js_place_label(e, control.on_continue);
    js_set_position(e, node->position);
    EMIT(e, for_in_next, header, key, state);
    js_close_control(e, &control);
}

/* This loop steps at its top, so that a value is made in one place and need not be made at all. The
 * `next` of a script is called by ordinary instructions, and so is inlined like any method. */
static void emit_for_of(js_emitter *e, const js_node *node)
{
    js_register iterator = open_iteration(e, node);
    js_register value = js_reserve(e, 1);
    js_control control;
    js_open_control(e, &control, node);
    js_label header = emit_loop_header(e, node);
    js_label start = js_label_new(e);
    if (!node->is_async) {
        js_label calls = js_label_new(e);
        EMIT(e, jump_if_method, calls, iterator + JS_ITERATOR_NEXT);
        EMIT(e, iterator_next, start, value, 0, iterator);
        EMIT(e, jump, control.on_break);
        js_place_label(e, calls);
    }
    js_emit_step(e, node, iterator, value, control.on_break);
    js_place_label(e, start);
    emit_turn(e, node, value);
    js_place_label(e, control.on_continue);
    js_set_position(e, node->position);
    EMIT(e, jump, header);
    e->control = control.outer;
    js_emit_iterator_exits(e, &control, iterator, start, control.on_continue);
    js_close_control(e, &control);
}

/* Says whether the cases, whose labels count up from `first_label`, were fit for a table. */
static bool emit_jump_table(js_emitter *e, const js_node *node, js_register subject,
                            js_label first_label, js_label otherwise)
{
    int64_t lowest = INT32_MAX;
    int64_t highest = INT32_MIN;
    int64_t count = 0;
    for (const js_node *each = node->second; each; each = each->next) {
        if (!each->first)
            continue;
        if (each->first->kind != NODE_CONSTANT || !js_is_int32(each->first->value))
            return false;
        lowest = MIN(lowest, js_as_int32(each->first->value));
        highest = MAX(highest, js_as_int32(each->first->value));
        count++;
    }
    if (count < MIN_TABLE_CASES || highest - lowest >= count * MAX_ENTRIES_PER_CASE)
        return false;

    uint32_t size = (uint32_t)(highest - lowest + 1);
    js_label *targets = arena_unset(e->memory, js_label, size);
    js_label label = first_label;
    for (const js_node *each = node->second; each; each = each->next, label++)
        if (each->first && targets[js_as_int32(each->first->value) - lowest] == NO_INDEX)
            targets[js_as_int32(each->first->value) - lowest] = label;
    EMIT(e, jump_table, otherwise, subject, (uint32_t)lowest, size);
    for (uint32_t i = 0; i < size; i++)
        EMIT(e, jump, targets[i] == NO_INDEX ? otherwise : targets[i]);
    return true;
}

static void emit_switch(js_emitter *e, const js_node *node)
{
    bool tests_assign = false;
    for (const js_node *each = node->second; each; each = each->next)
        tests_assign |= each->first && each->first->may_assign;
    js_register subject = js_emit_operand(e, node->first, tests_assign);
    js_scope_mark mark = js_enter_scope(e, node->scope);
    js_emit_block_functions(e, node->scope);
    js_control control;
    js_open_control(e, &control, node);

    js_label first_label = e->labels.count;
    js_label otherwise = control.on_break;
    for (const js_node *each = node->second; each; each = each->next) {
        js_label label = js_label_new(e);
        otherwise = each->first ? otherwise : label;
    }
    if (!emit_jump_table(e, node, subject, first_label, otherwise)) {
        js_label label = first_label;
        for (const js_node *each = node->second; each; each = each->next, label++)
            if (each->first)
                js_emit_case_test(e, subject, each->first, label);
        EMIT(e, jump, otherwise);
    }
    for (const js_node *each = node->second; each; each = each->next) {
        js_place_label(e, first_label++);
        js_emit_statements(e, each->second);
    }
    js_close_control(e, &control);
    js_leave_scope(e, mark);
}

static void emit_labelled(js_emitter *e, const js_node *node)
{
    js_control control;
    js_open_control(e, &control, node);
    emit_statement(e, node->first);
    js_close_control(e, &control);
}

static void emit_throw(js_emitter *e, const js_node *node)
{
    js_register value = js_emit_expression(e, node->first, ANY_REGISTER);
    js_set_position(e, node->position);
    EMIT(e, throw_value, value);
}

static void reset_completion(js_emitter *e)
{
    if (e->completion != ANY_REGISTER)
        js_emit_constant(e, JS_UNDEFINED, e->completion);
}

static void emit_try_catch(js_emitter *e, const js_node *node)
{
    js_label start = js_label_here(e);
    emit_statement(e, node->first);
    if (!node->third)
        return;
    js_label end = js_label_here(e);
    js_label done = js_label_new(e);
    EMIT(e, jump, done);
    js_register exception = js_reserve(e, 1);
    js_catch_here(e, start, end, exception);
    reset_completion(e);
    js_scope_mark mark = js_enter_scope(e, node->scope);
    if (node->second)
        js_emit_binding(e, node->second, exception, true);
    emit_statement(e, node->third);
    js_leave_scope(e, mark);
    js_place_label(e, done);
}

/* What a `finally` computes is not the statement's completion value, unless it jumps away. */
static void emit_finalizer(js_emitter *e, const js_node *block)
{
    js_register saved = js_reserve(e, 1);
    if (e->completion != ANY_REGISTER)
        js_emit_move(e, saved, e->completion);
    reset_completion(e);
    emit_statement(e, block);
    if (e->completion != ANY_REGISTER)
        js_emit_move(e, e->completion, saved);
}

static void emit_try(js_emitter *e, const js_node *node)
{
    if (!node->fourth) {
        emit_try_catch(e, node);
        return;
    }
    js_register reason = js_reserve(e, 1);
    js_label finalizer = js_label_new(e);
    js_control control;
    js_open_control(e, &control, node);
    js_label start = js_label_here(e);
    emit_try_catch(e, node);
    js_label end = js_label_here(e);
    e->control = control.outer;

    EMIT(e, load_int, reason, REACHED_NORMALLY);
    EMIT(e, jump, finalizer);
    for (uint32_t i = 0; i < control.exits.count; i++) {
        js_place_label(e, control.exits.items[i].label);
        EMIT(e, load_int, reason, FIRST_EXIT + i);
        EMIT(e, jump, finalizer);
    }
    js_catch_here(e, start, end, control.returned);
    EMIT(e, load_int, reason, REACHED_BY_THROW);
    js_place_label(e, finalizer);
    emit_finalizer(e, node->fourth);

    EMIT(e, jump_strict_equal_int, control.on_break, reason, REACHED_NORMALLY, true);
    for (uint32_t i = 0; i < control.exits.count; i++) {
        js_label next = js_label_new(e);
        EMIT(e, jump_strict_equal_int, next, reason, FIRST_EXIT + i, false);
        js_pass_jump_on(e, control.exits.items[i].jump, control.returned);
        js_place_label(e, next);
    }
    EMIT(e, rethrow, control.returned);
    js_close_control(e, &control);
}

static void emit_with(js_emitter *e, const js_node *node)
{
    js_register object = js_emit_pushed(e, node->first);
    js_set_position(e, node->position);
    EMIT(e, to_object, object, object);
    js_scope_mark mark = js_enter_scope(e, node->scope);
    EMIT(e, set_local, node->scope->register_, node->scope->object->index, object);
    emit_statement(e, node->second);
    js_leave_scope(e, mark);
}

static const struct {
    void (*emit)(js_emitter *e, const js_node *node);
    bool resets_completion;
} statements[NODE_KIND_COUNT] = {
    [NODE_EXPRESSION] = {emit_expression_statement, false},
    [NODE_FIELD] = {js_emit_field, false},
    [NODE_DECLARATION] = {emit_declaration, false},
    [NODE_FUNCTION_DECLARATION] = {js_emit_function_as_var, false},
    [NODE_BLOCK] = {emit_block, false},
    [NODE_IF] = {emit_if, true},
    [NODE_FOR] = {emit_loop, true},
    [NODE_DO] = {emit_loop, true},
    [NODE_FOR_IN] = {emit_for_in, true},
    [NODE_FOR_OF] = {emit_for_of, true},
    [NODE_SWITCH] = {emit_switch, true},
    [NODE_LABEL] = {emit_labelled, false},
    [NODE_BREAK] = {emit_jump, false},
    [NODE_CONTINUE] = {emit_jump, false},
    [NODE_RETURN] = {emit_jump, false},
    [NODE_THROW] = {emit_throw, false},
    [NODE_TRY] = {emit_try, true},
    [NODE_WITH] = {emit_with, true},
};

static void emit_statement(js_emitter *e, const js_node *node)
{
    js_poll(e->vm);
    js_register mark = e->top;
    if (statements[node->kind].resets_completion)
        reset_completion(e);
    if (node->kind != NODE_EMPTY)
        statements[node->kind].emit(e, node);
    e->top = mark;
}
