/* Code for generators, async functions and modules, which objects/coroutine.h describes.
 *
 * `function* f(a) { return a + (yield 1); }` comes to this, with its handler left out:
 *
 *         enter_coroutine c, this    ; if it is being resumed, goes to one of the `resume`s
 *         new_coroutine c
 *         suspend c, generator, {a}
 *         resume done, t, c, {a}     ; jumps if the generator is told to return
 *         suspend c, 1, {a}
 *         resume done, t, c, {a}
 *         add t, a, t
 *   done: mark c as returned
 *         return t
 *
 * Which registers are live at each `resume`, and so must be saved, is found once all is emitted. */

#include "base/bitset.h"
#include "js/objects/coroutine.h"
#include "js/parse/emit.h"
#include "js/parse/liveness.h"

static bool is_async(const js_emitter *e)
{
    return e->tree->code->cell.flags & JS_CODE_ASYNC;
}

static bool has_promise(const js_emitter *e)
{
    return js_function_kind_of(e->tree->code) == JS_FUNCTION_ASYNC;
}

/* Gives the label of the `resume`. That throws what it is told to throw. */
static js_label emit_suspension(js_emitter *e, js_register result, js_suspension how,
                                js_register received, js_label on_return)
{
    uint32_t saved = js_add_constant(e, JS_UNDEFINED);
    EMIT(e, suspend, e->coroutine, result, e->resume_count++, saved, how);
    js_label resumed = js_label_here(e);
    EMIT(e, resume, on_return, received, e->coroutine, saved);
    return resumed;
}

static void emit_yield_or_return(js_emitter *e, js_register value, js_label *resumed)
{
    js_label returns = js_label_new(e);
    js_label goes_on = js_label_new(e);
    *resumed = emit_suspension(e, value, JS_YIELDS, value, returns);
    EMIT(e, jump, goes_on);
    js_place_label(e, returns);
    if (is_async(e))
        js_emit_await_in_place(e, value);
    js_pass_return_on(e, value);
    js_place_label(e, goes_on);
}

/* ---- The start and the end ------------------------------------------------------------------- */

void js_emit_coroutine_entry(js_emitter *e)
{
    e->coroutine = js_reserve(e, 1);
    EMIT(e, enter_coroutine, e->coroutine, JS_REGISTER_THIS, js_add_constant(e, JS_UNDEFINED));
}

/* An async function runs at once. A generator first returns its object, and a module its coroutine,
 * with the scope in it. Gives the label from which exceptions end the coroutine. */
js_label js_emit_coroutine_start(js_emitter *e)
{
    EMIT(e, new_coroutine, e->coroutine, 0);
    bool is_module = e->tree->code->kind == JS_CODE_MODULE;
    if (has_promise(e) && !is_module)
        return js_label_here(e);
    js_register value = js_reserve(e, 1);
    js_label resumed;
    if (is_module) {
        js_label next = js_label_new(e);
        EMIT(e, set_local, e->coroutine, JS_COROUTINE_SENT, js_scope_register(e));
        resumed = emit_suspension(e, e->coroutine, JS_YIELDS, value, next);
        js_place_label(e, next);
    } else {
        EMIT(e, get_local, value, e->coroutine, JS_COROUTINE_OWNER);
        emit_yield_or_return(e, value, &resumed);
    }
    e->top = value;
    return resumed;
}

static void emit_end(js_emitter *e, js_register value, js_coroutine_point end)
{
    js_register result = js_reserve(e, 1);
    if (has_promise(e)) {
        EMIT(e, settle_coroutine, result, e->coroutine, value, end == JS_HAS_THROWN);
        EMIT(e, return_value, result);
    } else {
        EMIT(e, set_local, e->coroutine, JS_COROUTINE_POINT,
             js_emit_constant(e, js_int32(end), result));
        js_emit(e, end == JS_HAS_THROWN && !is_async(e) ? OP_rethrow : OP_return_value, &value);
    }
    e->top = result;
}

void js_emit_coroutine_return(js_emitter *e, js_register value)
{
    js_register mark = e->top;
    emit_end(e, value == ANY_REGISTER ? js_emit_constant(e, JS_UNDEFINED, ANY_REGISTER) : value,
             JS_HAS_RETURNED);
    e->top = mark;
}

void js_emit_coroutine_handler(js_emitter *e, js_label start)
{
    js_register exception = js_reserve(e, 1);
    js_catch_here(e, start, js_label_here(e), exception);
    emit_end(e, exception, JS_HAS_THROWN);
}

/* The callee and its scope come anew with each call. */
static js_value *list_live_registers(js_emitter *e, bitset live)
{
    js_list numbers = {0};
    for (uint32_t i = 0; i < e->frame_size; i++)
        if (bitset_has(live, i) && i != e->coroutine && i != JS_REGISTER_CALLEE &&
            i != JS_REGISTER_SCOPE)
            js_list_push(e->vm, &numbers, js_int32((int32_t)i));
    return js_as_items(js_record_new(e->vm, numbers.items, numbers.count));
}

void js_list_saved_registers(js_emitter *e)
{
    const js_code *code = e->tree->code;
    js_liveness facts = js_find_liveness(e->memory, code);
    js_value *offsets = js_allocate_values(e->vm, e->resume_count);
    js_instruction *maker = NULL;
    uint32_t count = 0;
    int32_t most = 0;
    for (uint32_t offset = 0; offset < js_body_of(code)->size;) {
        js_instruction *at = js_instruction_at(code->instructions, (int32_t)offset);
        if (at->opcode == OP_enter_coroutine) {
            js_store(e->vm, js_constant_operand(at, 2), js_internal_value(js_values_of(offsets)));
        } else if (at->opcode == OP_new_coroutine) {
            maker = at;
        } else if (at->opcode == OP_resume) {
            js_values *saved =
                js_values_of(list_live_registers(e, (bitset){js_live_at(&facts, offset)}));
            js_store(e->vm, js_constant_operand(at, 3), js_internal_value(saved));
            offsets[count++] = js_int32((int32_t)offset);
            most = MAX(most, (int32_t)saved->cell.length);
        }
        offset += js_instruction_size(at);
    }
    assert(maker);
    maker->operands[1] = most;
}

/* ---- Expressions ----------------------------------------------------------------------------- */

void js_emit_await_in_place(js_emitter *e, js_register value)
{
    js_label next = js_label_new(e);
    EMIT(e, await_value, value, e->coroutine, value);
    emit_suspension(e, value, JS_AWAITS, value, next);
    js_place_label(e, next);
}

js_register js_emit_await(js_emitter *e, const js_node *node, js_register hint)
{
    js_register value = js_scratch(e, hint);
    js_emit_into(e, node->first, value);
    js_set_position(e, node->position);
    js_emit_await_in_place(e, value);
    return value;
}

js_register js_emit_yield(js_emitter *e, const js_node *node, js_register hint)
{
    js_register value = js_scratch(e, hint);
    js_label resumed;
    if (node->first)
        js_emit_into(e, node->first, value);
    else
        js_emit_constant(e, JS_UNDEFINED, value);
    js_set_position(e, node->position);
    if (is_async(e))
        js_emit_await_in_place(e, value);
    emit_yield_or_return(e, value, &resumed);
    return value;
}

/* ---- Iteration ------------------------------------------------------------------------------- */

/* Calls a method of an iterator, for a result that must be an object. */
static void emit_request(js_emitter *e, js_register result, js_register method,
                         js_register iterator, js_register argument)
{
    js_emit_method_call(e, result, method, iterator, argument);
    if (is_async(e))
        js_emit_await_in_place(e, result);
    EMIT(e, require_result, result);
}

static void emit_jump_if_done(js_emitter *e, js_register result, js_label target)
{
    js_register done = js_reserve(e, 1);
    EMIT(e, get_property, done, result, js_add_cache(e, e->vm->names.done));
    EMIT(e, jump_true, target, done);
    e->top = done;
}

static void emit_take_value(js_emitter *e, js_register result)
{
    EMIT(e, get_property, result, result, js_add_cache(e, e->vm->names.value));
}

void js_emit_step(js_emitter *e, const js_node *loop, js_register iterator, js_register value,
                  js_label done)
{
    js_emit_method_call(e, value, iterator + JS_ITERATOR_NEXT, iterator, ANY_REGISTER);
    if (loop->is_async)
        js_emit_await_in_place(e, value);
    EMIT(e, require_result, value);
    emit_jump_if_done(e, value, done);
    emit_take_value(e, value);
}

static void emit_find_method(js_emitter *e, js_register method, js_register iterator, js_key name,
                             js_label found)
{
    EMIT(e, get_method, method, iterator, js_key_constant(e, name));
    EMIT(e, jump_nullish, found, method, false);
}

void js_emit_async_close(js_emitter *e, js_register iterator)
{
    js_register method = js_reserve(e, 1);
    js_label done = js_label_new(e);
    EMIT(e, get_method, method, iterator, js_key_constant(e, e->vm->names.return_));
    EMIT(e, jump_nullish, done, method, true);
    emit_request(e, method, method, iterator, ANY_REGISTER);
    js_place_label(e, done);
    e->top = method;
}

/* The registers of a `yield*`. */
typedef struct delegation {
    js_register iterator;
    js_register value;  /* what was received, and then the inner result */
    js_register method; /* to which it is passed */
    js_register is_returning;
    js_label loop;
} delegation;

static void emit_delegated_return(js_emitter *e, const delegation *d)
{
    js_emit_constant(e, JS_TRUE, d->is_returning);
    emit_find_method(e, d->method, d->iterator, e->vm->names.return_, d->loop);
    if (is_async(e))
        js_emit_await_in_place(e, d->value);
    js_pass_return_on(e, d->value);
}

static void emit_delegated_throw(js_emitter *e, const delegation *d)
{
    emit_find_method(e, d->method, d->iterator, e->vm->names.throw_, d->loop);
    if (is_async(e))
        js_emit_async_close(e, d->iterator);
    else
        EMIT(e, iterator_close, d->iterator);
    js_emit_throw(e, JS_TYPE_ERROR, "the iterator has no method", e->vm->names.throw_);
}

/* Yields the inner result, and finds the method for whatever comes back. */
static void emit_delegated_yield(js_emitter *e, const delegation *d)
{
    js_label returns = js_label_new(e);
    if (is_async(e))
        emit_take_value(e, d->value);
    js_emit_constant(e, JS_FALSE, d->is_returning);
    js_label start =
        emit_suspension(e, d->value, is_async(e) ? JS_YIELDS : JS_YIELDS_RESULT, d->value, returns);
    js_emit_move(e, d->method, d->iterator + JS_ITERATOR_NEXT);
    EMIT(e, jump, d->loop);
    js_place_label(e, returns);
    if (is_async(e))
        js_emit_await_in_place(e, d->value);
    js_label end = js_label_here(e);
    emit_delegated_return(e, d);
    js_catch_here(e, start, end, d->value);
    emit_delegated_throw(e, d);
}

js_register js_emit_delegation(js_emitter *e, const js_node *node, js_register hint)
{
    delegation d = {.value = js_scratch(e, hint)};
    js_emit_into(e, node->first, d.value);
    d.iterator = js_reserve(e, JS_ITERATION_REGISTERS);
    d.method = js_reserve(e, 1);
    js_set_position(e, node->position);
    js_emit_iterator_open(e, d.iterator, d.value,
                          is_async(e) ? JS_ITERATE_ASYNC : JS_ITERATE_BY_CALLS);
    d.is_returning = js_emit_constant(e, JS_FALSE, ANY_REGISTER);
    js_emit_constant(e, JS_UNDEFINED, d.value);
    js_emit_move(e, d.method, d.iterator + JS_ITERATOR_NEXT);

    js_label finished = js_label_new(e);
    d.loop = js_label_here(e);
    EMIT(e, loop, (uint32_t)e->vm->first_loop_countdown);
    emit_request(e, d.value, d.method, d.iterator, d.value);
    emit_jump_if_done(e, d.value, finished);
    emit_delegated_yield(e, &d);

    js_label goes_on = js_label_new(e);
    js_place_label(e, finished);
    emit_take_value(e, d.value);
    EMIT(e, jump_identical, goes_on, d.is_returning, js_share_constant(e, JS_FALSE), true);
    js_pass_return_on(e, d.value);
    js_place_label(e, goes_on);
    return d.value;
}
