/* Faster ways to call pcall, xpcall and coroutine.yield. Unlike a shortcut, each makes the frame
 * that the library's function would have, since other code can look at it. */
#include "runtime/shortcuts.h"

static CallInfo *push_c_frame(lua_State *L, StkId function, int wanted)
{
    CallInfo *ci = L->ci->next;
    if (!ci || L->stack_last - L->top <= LUA_MINSTACK)
        return NULL;
    ci->func = function;
    ci->top = L->top + LUA_MINSTACK;
    ci->callstatus = CIST_C;
    ci->nresults = (int16_t)wanted;
    return L->ci = ci;
}

/* ---- Protected calls ---- */

/* After a yield, this gives the frame's results. The first `handler_count` values are none. */
static int continue_protected_call(lua_State *L, int status, lua_KContext handler_count)
{
    bool is_ok = status == LUA_OK || status == LUA_YIELD;
    lua_pushboolean(L, is_ok);
    lua_insert(L, is_ok ? (int)handler_count + 1 : -2);
    return is_ok ? lua_gettop(L) - (int)handler_count : 2;
}

/* The callee's results land just behind the place of the first one, so nothing needs to move. */
static void call_protected(lua_State *L, int handler_count)
{
    int count = (int)(L->top - L->ci->func) - 1;
    int status = lua_pcallk(L, count - 1 - handler_count, LUA_MULTRET, handler_count, handler_count,
                            continue_protected_call);
    if (L->hookmask) {
        luaD_poscall(L, L->ci, continue_protected_call(L, status, handler_count));
        return;
    }
    StkId function = L->ci->func;
    int wanted = L->ci->nresults;
    L->ci = L->ci->previous;
    settt_(s2v(function), status == LUA_OK ? LUA_VTRUE : LUA_VFALSE);
    if (handler_count)
        move_values(L, function + 1, function + 2, 0);
    fill_with_nil(function, (int)(L->top - function), wanted);
}

void run_pcall(lua_State *L, StkId function, int32_t wanted)
{
    if (L->top - function > 1 && push_c_frame(L, function, wanted))
        call_protected(L, 0);
    else
        run_call(L, function, wanted);
}

void run_xpcall(lua_State *L, StkId function, int32_t wanted)
{
    if (L->top - function <= 2 || !ttisfunction(argument_at(function, 1)) ||
        !push_c_frame(L, function, wanted)) {
        run_call(L, function, wanted);
        return;
    }
    TValue callee;
    setobj(L, &callee, argument_at(function, 0));
    setobj(L, argument_at(function, 0), argument_at(function, 1));
    setobj(L, argument_at(function, 1), &callee);
    call_protected(L, 1);
}

/* ---- Coroutines ---- */

/* A longjmp would leave the processor's stack of return addresses wrong for many returns to come.
 * So if no C function stands between here and lua_resume, this makes the frame that coroutine.yield
 * would have, and returns. Each compiled frame then finds `trap` set in that frame, finish_frames
 * and jit_arrive see the thread's status, and all return. */
void run_yield(lua_State *L, StkId function, int32_t wanted)
{
    if (L->nCcalls != L->resumed_at || !push_c_frame(L, function, wanted)) {
        run_call(L, function, wanted);
        return;
    }
    L->ci->u.c.k = NULL;
    L->ci->u.l.trap = true;
    L->ci->u2.nyield = (int)(L->top - function) - 1;
    L->status = LUA_YIELD;
}
