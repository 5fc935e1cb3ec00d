/* Code for `break`, `continue` and `return`.
 *
 * A jump out of a `try` with a `finally`, or out of an iteration, goes to a stub behind that
 * statement, which does what is due and then passes the jump on. */

#include "js/parse/emit.h"

void js_open_control(js_emitter *e, js_control *control, const js_node *statement)
{
    *control = (js_control){.statement = statement, .outer = e->control};
    control->on_break = js_label_new(e);
    control->on_continue = js_label_new(e);
    control->intercepts =
        statement->kind == NODE_FOR_OF || statement->kind == NODE_TRY ||
        (statement->kind == NODE_ARRAY && e->tree->code->cell.flags & JS_CODE_GENERATOR);
    if (control->intercepts)
        control->returned = js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER);
    e->control = control;
}

void js_close_control(js_emitter *e, const js_control *control)
{
    e->control = control->outer;
    js_place_label(e, control->on_break);
}

void js_emit_return(js_emitter *e, js_register value)
{
    if (js_code_is_coroutine(e->tree->code)) {
        js_emit_coroutine_return(e, value);
        return;
    }
    if (e->tree->code->kind != JS_CODE_DERIVED_CONSTRUCTOR) {
        js_emit(e, value == ANY_REGISTER ? OP_return_undefined : OP_return_value, &value);
        return;
    }
    if (value == ANY_REGISTER)
        js_emit_constant(e, JS_UNDEFINED, e->derived_result);
    else
        js_emit_move(e, e->derived_result, value);
    EMIT(e, jump, e->derived_exit);
}

static bool goes_alike(const js_node *a, const js_node *b)
{
    return a->kind == b->kind && (a->kind == NODE_RETURN || a->first == b->first);
}

static js_label exit_label(js_emitter *e, js_control *control, const js_node *jump)
{
    for (uint32_t i = 0; i < control->exits.count; i++)
        if (goes_alike(control->exits.items[i].jump, jump))
            return control->exits.items[i].label;
    js_exit exit = {jump, js_label_new(e)};
    vector_push(e->memory, &control->exits, exit);
    return exit.label;
}

/* The next stop of a `break` or `continue`. */
js_label js_jump_label(js_emitter *e, const js_node *jump)
{
    for (js_control *control = e->control;; control = control->outer) {
        bool is_target = control->statement == jump->first;
        if (is_target && jump->kind == NODE_CONTINUE)
            return control->on_continue;
        if (control->intercepts)
            return exit_label(e, control, jump);
        if (is_target)
            return control->on_break;
    }
}

void js_pass_jump_on(js_emitter *e, const js_node *jump, js_register value)
{
    if (jump->kind != NODE_RETURN) {
        EMIT(e, jump, js_jump_label(e, jump));
        return;
    }
    js_control *control = e->control;
    while (control && !control->intercepts)
        control = control->outer;
    if (!control) {
        js_emit_return(e, value);
        return;
    }
    if (value == ANY_REGISTER)
        js_emit_constant(e, JS_UNDEFINED, control->returned);
    else
        js_emit_move(e, control->returned, value);
    EMIT(e, jump, exit_label(e, control, jump));
}

void js_pass_return_on(js_emitter *e, js_register value)
{
    static const js_node any_return = {.kind = NODE_RETURN};
    js_pass_jump_on(e, &any_return, value);
}

void js_emit_iterator_open(js_emitter *e, js_register iterator, js_register iterable,
                           js_protocol protocol)
{
    EMIT(e, iterator_open, iterator, iterable, protocol, js_add_cache(e, e->vm->symbols.iterator));
}

static void emit_abandon(js_emitter *e, const js_node *statement, js_register iterator)
{
    if (!statement->is_async) {
        EMIT(e, iterator_abandon, iterator);
        return;
    }
    js_label start = js_label_here(e);
    js_emit_async_close(e, iterator);
    js_catch_here(e, start, js_label_here(e), iterator + JS_ITERATOR_DONE);
}

void js_emit_iterator_exits(js_emitter *e, const js_control *control, js_register iterator,
                            js_label start, js_label end)
{
    js_register exception = js_reserve(e, 1);
    js_catch_here(e, start, end, exception);
    emit_abandon(e, control->statement, iterator);
    EMIT(e, rethrow, exception);
    for (uint32_t i = 0; i < control->exits.count; i++) {
        const js_node *jump = control->exits.items[i].jump;
        js_place_label(e, control->exits.items[i].label);
        if (control->statement->is_async)
            js_emit_async_close(e, iterator);
        else
            EMIT(e, iterator_close, iterator);
        if (jump->kind == NODE_BREAK && jump->first == control->statement)
            EMIT(e, jump, control->on_break);
        else
            js_pass_jump_on(e, jump, control->returned);
    }
}
