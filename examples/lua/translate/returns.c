/* Returns and tail calls. In an inlined function both end at the frame's exit. */
#include "translate/translator.h"

enum { SLOT_SIZE = sizeof(StackValue) };

static void write_at_home(translator *t, const value *values, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        write_value(t, (location){t->home, i * SLOT_SIZE, .alias = IN_STACK}, values[i],
                    UNKNOWN_TAG);
}

/* Moves an open list down. The frame's slots mean nothing afterwards. */
static void move_open_list(translator *t, int32_t first, weft_value wanted)
{
    const frame *f = t->frame;
    for (int32_t i = first; i < t->slot_count; i++)
        store_slot(t, i);
    CALL_C(t, ANYWHERE, NO_RESULT, move_values, t->L,
           f->caller ? address_of_slot(t, f->home) : t->home, address_of_slot(t, first), wanted);
    note_effect(t);
    forget_slots(t, f->home, t->slot_count);
}

/* ---- Returns ---- */

static void return_to_caller(translator *t, int32_t first, int32_t count, const value *results)
{
    frame *f = t->frame;
    if (count == OPEN_COUNT) {
        move_open_list(t, first, i32(t, f->wanted));
        t->now.top = f->wanted == LUA_MULTRET ? TOP_IN_STATE : TOP_CLOSED;
    } else {
        give_results(t, &(call){.function = f->home, .wanted = f->wanted}, results, count);
    }
    if (t->now.pushed > f->depth)
        set_pushed(t, f->depth);
    jump_to(t, f->exit);
}

static void return_from_unit(translator *t, int32_t first, int32_t count, const value *results)
{
    weft_value wanted = UNARY(t, EXTEND16_S, t->mode);
    set_pushed(t, 0);
    if (count == OPEN_COUNT) {
        move_open_list(t, first, wanted);
    } else {
        write_at_home(t, results, count);
        STORE(t, t->L, lua_State, top, WITH(t, ADD, t->home, count * SLOT_SIZE), IN_FRAMES);
        weft_block filled = only_if(t, WITH(t, GT_S, wanted, count), 0.02F);
        CALL_C(t, IN_STACK, NO_RESULT, fill_with_nil, t->home, i32(t, count), wanted);
        end_join(t, filled, NO_VALUE);
    }
    weft_return(t->builder, (weft_value[]){i32(t, false)});
    t->is_reachable = false;
}

void translate_return(translator *t, Instruction i)
{
    OpCode op = GET_OPCODE(i);
    bool closes = op == OP_RETURN && GETARG_k(i);
    if (closes && has_seen(t, SAW_SLOW_CASE)) {
        begin_escape(t, t->frame->pc + 1);
        CALL_C(t, ANYWHERE, NO_RESULT, run_close_all, t->L);
        end_escape(t, GETARG_B(i) ? frame_top(t->frame) : slot_a(t, i));
        t->now.top = GETARG_B(i) ? TOP_CLOSED : TOP_IN_STATE;
    } else if (closes) {
        check(t, has_nothing_to_close(t, 0));
    }
    int32_t first = slot_a(t, i);
    int32_t count = op == OP_RETURN ? GETARG_B(i) - 1 : op == OP_RETURN1;
    if (count == OPEN_COUNT) {
        guess_top(t, first);
        count = t->now.top >= 0 ? t->now.top - first : OPEN_COUNT;
    }
    const value *results = count == OPEN_COUNT ? NULL : get_all(t, first, count);
    close_upvalues(t, 0);
    (t->frame->caller ? return_to_caller : return_from_unit)(t, first, count, results);
}

/* ---- Tail calls ---- */

/* Ends the current frame, and gives the call that takes its place. */
static call replace_frame(translator *t, const call *made)
{
    frame *f = t->frame;
    const value *values =
        made->count == OPEN_COUNT ? NULL : get_all(t, made->function, made->count + 1);
    close_upvalues(t, 0);
    if (t->now.pushed > f->depth)
        set_pushed(t, f->depth);
    if (!values) {
        move_open_list(t, made->function, i32(t, 0));
        if (f->caller)
            learn_kinds(t, f->home, LUA_CLOSURE);
    } else if (f->caller) {
        give_results(t, &(call){.function = f->home, .wanted = LUA_MULTRET}, values,
                     made->count + 1);
    } else {
        write_at_home(t, values, made->count + 1);
    }
    return (call){f->home, made->count, f->wanted, f->status | CIST_TAIL,
                  f->caller ? f->caller->next_pc : 0};
}

/* A NULL callee is called, and not inlined. */
static void call_in_place(translator *t, const call *made, jit_function *callee, junction *exit)
{
    frame *f = t->frame;
    call replacing = replace_frame(t, made);
    t->frame = f->caller;
    if (callee) {
        inline_call(t, &replacing, callee, exit);
    } else {
        call_compiled_code(t, &replacing);
        jump_to(t, exit);
    }
    t->frame = f;
    move_to(t, f->pc);
}

static void jump_to_callee(translator *t, const call *made)
{
    weft_value address = entry_of(t, get(t, made->function).payload);
    weft_value mode = WITH(t, OR, t->mode, call_mode(0, CIST_FRESH | CIST_TAIL));
    weft_value arguments[] = {t->home, count_of_arguments(t, made), mode};
    replace_frame(t, made);
    weft_tail_call_indirect(t->builder, t->jit->signature, address, t->L, arguments);
    t->is_reachable = false;
}

static void call_lua_in_place(translator *t, const call *made)
{
    if (!t->frame->caller)
        jump_to_callee(t, made);
    else if (inline_likely_callees(t, made, t->frame->exit, call_in_place))
        call_in_place(t, made, NULL, t->frame->exit);
}

/* What is no function may lead to a Lua function, which must replace the frame too. */
static void call_object_in_place(translator *t, call made)
{
    junction is_resolved = {0};
    if (made.count != OPEN_COUNT)
        t->now.top = made.function + 1 + made.count;
    store_all(t);
    store_top(t);
    weft_value has_method = CALL_C(t, ANYWHERE, WEFT_I32, insert_call_metamethod, t->L,
                                   address_of_slot(t, made.function));
    note_effect(t);
    branch_to(t, has_method, &is_resolved, 1 - RARELY);
    leave(t);
    arrive_at(t, &is_resolved);
    forget_slots(t, made.function, t->slot_count);
    learn_kinds(t, made.function, LUA_CLOSURE);
    made.count = OPEN_COUNT;
    call_lua_in_place(t, &made);
}

/* A C function is called as usual, and the next instruction returns its results. */
void translate_tail_call(translator *t, Instruction i)
{
    call made = call_at(t, i, LUA_MULTRET);
    if (call_library(t, &made))
        return;
    if (!t->frame->caller)
        poll_hooks(t);
    resolve_call_metamethod(t, &made);
    junction others = {0};
    if (split_off_lua_callees(t, &made, &others))
        call_lua_in_place(t, &made);
    if (!arrive_at(t, &others))
        return;
    weft_value is_in_c = is_among(t, get(t, made.function), C_FUNCTION);
    if (is_within(t->site->seen.callee, C_FUNCTION | LUA_CLOSURE)) {
        check(t, is_in_c);
    } else {
        branch_to(t, is_in_c, &others, 0.5F);
        call_object_in_place(t, made);
        arrive_at(t, &others);
    }
    call_c_function(t, &made, run_call, NULL);
}
