/* Calls. Each likely Lua callee is inlined behind a guard, and known functions of the library are
 * done in place. All others escape: to compiled code by the Proto's entry, or to the runtime. */
#include "translate/translator.h"

enum { SLOT_SHIFT = 4 };

weft_value count_of_arguments(translator *t, const call *made)
{
    if (made->count != OPEN_COUNT)
        return i32(t, made->count);
    weft_value size = BINARY(t, SUB, LOAD(t, t->L, lua_State, top, IN_FRAMES),
                             address_of_slot(t, made->function + 1));
    return UNARY(t, WRAP, WITH(t, SHR_U, size, SLOT_SHIFT));
}

weft_value entry_of(translator *t, weft_value closure)
{
    return LOAD(t, LOAD(t, closure, LClosure, p, IN_LAYOUT), Proto, jit.entry, IN_LAYOUT);
}

call call_at(translator *t, Instruction i, int wanted)
{
    int32_t function = slot_a(t, i);
    guess_top(t, function);
    int32_t end = GETARG_B(i) ? function + GETARG_B(i) : t->now.top;
    return (call){function, end >= 0 ? end - function - 1 : OPEN_COUNT, wanted, CIST_FRESH,
                  t->frame->pc + 1};
}

void give_results(translator *t, const call *made, const value *results, int32_t count)
{
    int32_t end = made->function + (made->wanted == LUA_MULTRET ? count : made->wanted);
    for (int32_t i = made->function; i < end; i++)
        set(t, i, i - made->function < count ? results[i - made->function] : simple_value(NIL));
    for (int32_t i = end; i < t->slot_count; i++)
        t->slots[i] = (slot){simple_value(ANY), false, true, t->slots[i].stored_tag};
    t->now.top = made->wanted == LUA_MULTRET ? end : TOP_CLOSED;
}

/* ---- Escapes ---- */

static void begin_call(translator *t, const call *made)
{
    t->now.top = made->count == OPEN_COUNT ? TOP_IN_STATE : TOP_CLOSED;
    begin_escape(t, made->next_pc);
}

static void end_call(translator *t, const call *made)
{
    if (made->function == frame_top(t->frame)) /* a metamethod has made a tail call */
        end_metamethod(t);
    else
        end_escape(t, made->function);
    t->now.top = made->wanted == LUA_MULTRET ? TOP_IN_STATE : TOP_CLOSED;
}

void call_compiled_code(translator *t, const call *made)
{
    weft_value address = entry_of(t, get(t, made->function).payload);
    weft_value arguments[] = {address_of_slot(t, made->function), count_of_arguments(t, made),
                              i32(t, call_mode(made->wanted, made->status))};
    begin_call(t, made);
    weft_call_indirect(t->builder, t->jit->signature, address, t->L, arguments, &(weft_value){0});
    end_call(t, made);
}

void call_c_function(translator *t, const call *made, call_runner *run, shortcut *attempt)
{
    begin_call(t, made);
    if (made->count != OPEN_COUNT)
        STORE(t, t->L, lua_State, top, address_of_slot(t, made->function + 1 + made->count),
              IN_FRAMES);
    weft_value function = address_of_slot(t, made->function);
    if (attempt)
        CALL_C(t, ANYWHERE, NO_RESULT, run_shortcut, t->L, function, i32(t, made->wanted),
               i64(t, (intptr_t)attempt));
    else
        CALL_C(t, ANYWHERE, NO_RESULT, run, t->L, function, i32(t, made->wanted));
    end_call(t, made);
}

/* ---- Choosing ---- */

bool inline_likely_callees(translator *t, const call *made, junction *done, inliner *inline_one)
{
    const profile *seen = &t->site->seen;
    bool is_complete = !has_seen(t, SAW_OTHER_CALLEE) && !has_failed(t);
    for (uint32_t i = 0; i < MOST_CALLEES && seen->callees[i] && !has_seen(t, SAW_OTHER_CALLEE);
         i++) {
        if (!may_inline(t, seen->callees[i], made)) {
            is_complete = false;
            continue;
        }
        weft_value holds = is_closure_of(t, get(t, made->function).payload, seen->callees[i]);
        junction other = {0};
        if (is_complete && (i + 1 == MOST_CALLEES || !seen->callees[i + 1]))
            check(t, holds);
        else
            branch_to(t, negate(t, holds), &other, 0.5F);
        inline_one(t, made, seen->callees[i], done);
        if (!arrive_at(t, &other))
            break;
    }
    return t->is_reachable;
}

bool split_off_lua_callees(translator *t, const call *made, junction *others)
{
    kinds likely = likely_kinds(t, made->function, t->site->seen.callee);
    if (!(likely & LUA_CLOSURE))
        jump_to(t, others);
    else if (likely == LUA_CLOSURE)
        expect(t, made->function, LUA_CLOSURE);
    else
        branch_to(t, negate(t, is_among(t, get(t, made->function), LUA_CLOSURE)), others, 0.5F);
    if (t->is_reachable)
        learn_kinds(t, made->function, LUA_CLOSURE);
    return t->is_reachable;
}

void translate_plain_call(translator *t, Instruction i)
{
    call made = call_at(t, i, GETARG_C(i) - 1);
    if (call_library(t, &made))
        return;
    resolve_call_metamethod(t, &made);
    junction others = {0};
    junction done = {0};
    if (split_off_lua_callees(t, &made, &others) &&
        inline_likely_callees(t, &made, &done, inline_call))
        call_compiled_code(t, &made);
    if (others.edges) {
        jump_to(t, &done);
        arrive_at(t, &others);
        call_c_function(t, &made, run_call, NULL);
    }
    arrive_at(t, &done);
}

/* ---- Extra arguments ---- */

/* Those of an inlined function are slots like any other. */
void translate_vararg(translator *t, Instruction i)
{
    enum { MOST_GUESSED = 8 };
    const frame *f = t->frame;
    const profile *seen = &t->site->seen;
    call made = {.function = slot_a(t, i), .wanted = GETARG_C(i) - 1};
    int32_t count = f->extra_count;
    if (!f->caller && (seen->count_certainty != FIXED || seen->count > MOST_GUESSED)) {
        RUN(t, run_vararg, f->pc + 1, NO_SLOT);
        forget_slots(t, made.function,
                     made.wanted == LUA_MULTRET ? t->slot_count : made.function + made.wanted);
        t->now.top = made.wanted == LUA_MULTRET ? TOP_IN_STATE : TOP_CLOSED;
        return;
    }
    if (!f->caller) {
        count = (int32_t)seen->count;
        check(t, WITH(t, EQ, t->extra_count, count));
    }
    int32_t length = made.wanted == LUA_MULTRET ? count : made.wanted;
    for (int32_t index = 0; index < length; index++) {
        int32_t source = f->base - 1 - count + index;
        set(t, made.function + index,
            index >= count ? simple_value(NIL)
            : f->caller    ? get(t, source)
                           : read_known(t, location_of_slot(t, source), ANY));
    }
    t->now.top = made.wanted == LUA_MULTRET ? made.function + count : TOP_CLOSED;
}
