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

/* As in the library's own frame, `true` stands in front of the callee, and behind `kept` values. */
static int continue_protected_call(lua_State *L, int status, lua_KContext kept)
{
    if (status != LUA_OK && status != LUA_YIELD)
        setbfvalue(s2v(L->ci->func + 1 + kept));
    return lua_gettop(L) - (int)kept;
}

/* What is kept is nothing, or the callee and the handler. */
static void call_protected(lua_State *L, int kept)
{
    StkId first = L->ci->func + 1;
    int distance = kept ? 2 : 1;
    int count = (int)(L->top - first) - distance;
    for (StkId moved = L->top; moved-- > first + distance;)
        setobjs2s(L, moved + distance, moved);
    L->top += distance;
    setobjs2s(L, first + kept + 1, first);
    setbtvalue(s2v(first + kept));
    int status = lua_pcallk(L, count, LUA_MULTRET, kept, kept, continue_protected_call);
    luaD_poscall(L, L->ci, continue_protected_call(L, status, kept));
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
    call_protected(L, 2);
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

/* Compiled code marks its callees as fresh, so that the interpreter returns to it. After a yield it
 * is gone, and the interpreter can go straight from one of those frames to the next. */
void jit_join_frames(CallInfo *ci)
{
    for (; ci->callstatus & CIST_FRESH && isLua(ci->previous) &&
           GET_OPCODE(ci->previous->u.l.savedpc[-1]) == OP_CALL;
         ci = ci->previous)
        ci->callstatus &= (uint16_t)~CIST_FRESH;
}
