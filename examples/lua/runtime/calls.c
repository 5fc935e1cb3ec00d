/* Calls from compiled code to functions that have none. */
#include "runtime/runtime.h"

int32_t run_interpreter(lua_State *L, StkId function, int32_t count, int32_t mode)
{
    L->top = function + 1 + count;
    CallInfo *ci = luaD_precall(L, function, (int16_t)mode);
    ci->callstatus = (uint16_t)(mode >> 16);
    luaV_execute(L, ci);
    return false;
}

void run_call(lua_State *L, StkId function, int32_t wanted)
{
    CallInfo *ci = luaD_precall(L, function, wanted);
    if (ci) {
        ci->callstatus = CIST_FRESH;
        luaV_execute(L, ci);
    }
}

void run_shortcut(lua_State *L, StkId function, int32_t wanted, shortcut *attempt)
{
    int count = attempt(L, function, (int)(L->top - function) - 1);
    if (count == DECLINED) {
        run_call(L, function, wanted);
        return;
    }
    for (; count < wanted; count++)
        setnilvalue(s2v(function + count));
    L->top = function + count;
    luaC_checkGC(L);
}

/* If memory runs out, the collector must see the registers of frames that are not yet pushed. */
CallInfo *extend_frames(lua_State *L)
{
    StkId top = L->top;
    L->top = L->stack_last - 1;
    CallInfo *ci = luaE_extendCI(L);
    L->top = top;
    return ci;
}
