/* Small steps of instructions, which compiled code calls without an escape. */
#include "runtime/runtime.h"

const TValue absent_value = {ABSTKEYCONSTANT};

/* ---- Barriers ---- */

void mark_table(lua_State *L, Table *table)
{
    if (isblack(table))
        luaC_barrierback_(L, obj2gco(table));
}

void mark_upvalue(lua_State *L, UpVal *upvalue)
{
    luaC_barrier(L, upvalue, upvalue->v);
}

/* ---- Tables ---- */

/* The key is beyond the array's limit. A table that has no nodes needs no division for its hash. */
const TValue *find_outside(Table *table, lua_Integer key)
{
    return isdummy(table) && isrealasize(table) ? &absent_value : luaH_getint(table, key);
}

const TValue *find_value(Table *table, uint32_t tag, int64_t payload)
{
    return luaH_get(table, &(TValue){{.i = payload}, (lu_byte)tag});
}

/* ---- Strings ---- */

int32_t is_before(const TString *left, const TString *right)
{
    TValue operands[] = {{{.p = (void *)left}, ctb(left->tt)},
                         {{.p = (void *)right}, ctb(right->tt)}};
    return luaV_lessthan(NULL, &operands[0], &operands[1]);
}

/* ---- Lists of values ---- */

void fill_with_nil(StkId first, int32_t start, int32_t end)
{
    for (int32_t i = start; i < end; i++)
        setnilvalue(s2v(first + i));
}

void move_values(lua_State *L, StkId target, StkId first, int32_t wanted)
{
    int32_t count = (int32_t)(L->top - first);
    for (int32_t i = 0; i < count; i++)
        setobjs2s(L, target + i, first + i);
    fill_with_nil(target, count, wanted);
    L->top = target + count;
}

int32_t insert_call_metamethod(lua_State *L, StkId function)
{
    const TValue *method = luaT_gettmbyobj(L, s2v(function), TM_CALL);
    if (!ttisLclosure(method) || L->stack_last - L->top <= 1)
        return false;
    for (StkId moved = L->top++; moved > function; moved--)
        setobjs2s(L, moved, moved - 1);
    setobj2s(L, function, method);
    return true;
}
