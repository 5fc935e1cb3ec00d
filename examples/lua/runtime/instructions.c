/* The whole meaning of the instructions whose common cases are compiled. Operands are passed on by
 * their places in the stack, from which Lua's error messages tell the names of variables. */
#include "runtime/runtime.h"

typedef struct instruction {
    Instruction bits;
    OpCode op;
    StkId base;
    StkId a;
    int b, c;
    const LClosure *closure;
    TValue *constants;
} instruction;

static inline instruction decode(const lua_State *L, int distance)
{
    const CallInfo *ci = L->ci;
    Instruction bits = ci->u.l.savedpc[-distance];
    return (instruction){bits,
                         GET_OPCODE(bits),
                         ci->func + 1,
                         ci->func + 1 + GETARG_A(bits),
                         getarg(bits, POS_B, SIZE_B),
                         getarg(bits, POS_C, SIZE_C),
                         ci_func(ci),
                         ci_func(ci)->p->k};
}

/* Metamethods are called above the frame. */
static inline instruction begin(lua_State *L)
{
    L->top = L->ci->top;
    return decode(L, 1);
}

static TValue *register_or_constant(const instruction *i)
{
    return GETARG_k(i->bits) ? &i->constants[i->c] : s2v(i->base + i->c);
}

/* ---- Tables ---- */

static const TValue *find_in(const TValue *object, const TValue *key)
{
    return ttistable(object) ? luaH_get(hvalue(object), key) : NULL;
}

void run_get(lua_State *L)
{
    instruction i = begin(L);
    const TValue *object = i.op == OP_GETTABUP ? i.closure->upvals[i.b]->v : s2v(i.base + i.b);
    TValue integer;
    setivalue(&integer, i.c);
    TValue *key = i.op == OP_GETI       ? &integer
                  : i.op == OP_GETTABLE ? s2v(i.base + i.c)
                  : i.op == OP_SELF     ? register_or_constant(&i)
                                        : &i.constants[i.c];
    TValue name = *key; /* its register may be the one that gets `self` */
    if (i.op == OP_SELF)
        setobj2s(L, i.a + 1, object);
    const TValue *found = find_in(object, &name);
    if (found && !isempty(found)) {
        setobj2s(L, i.a, found);
    } else {
        luaV_finishget(L, object, &name, i.a, found);
    }
}

/* Doubles an array when it and the nodes are full, as a rehash would after counting all keys by
 * their sizes. */
static bool grow_array(lua_State *L, Table *table, const TValue *key)
{
    uint32_t size = luaH_realasize(table);
    if (!ttisinteger(key) || ivalue(key) != (lua_Integer)size + 1 || size & (size - 1) ||
        size >= 1U << 30 || table->lsizenode > 4 || !has_only_fields(table))
        return false;
    for (uint32_t i = 0; i < size; i++)
        if (isempty(&table->array[i]))
            return false;
    uint32_t larger = size ? 2 * size : 1;
    table->array =
        luaM_saferealloc_(L, table->array, size * sizeof(TValue), larger * sizeof(TValue));
    for (uint32_t i = size; i < larger; i++)
        setempty(&table->array[i]);
    table->alimit = larger;
    setrealasize(table);
    return true;
}

void store_value(lua_State *L, const TValue *object, TValue *key, TValue *stored)
{
    const TValue *found = find_in(object, key);
    if (found && isabstkey(found) && !ttisnil(stored) &&
        !fasttm(L, hvalue(object)->metatable, TM_NEWINDEX) && grow_array(L, hvalue(object), key)) {
        luaV_finishfastset(L, object, &hvalue(object)->array[ivalue(key) - 1], stored);
    } else if (found && !isempty(found)) {
        luaV_finishfastset(L, object, found, stored);
    } else {
        luaV_finishset(L, object, key, stored, found);
    }
}

void run_set(lua_State *L)
{
    instruction i = begin(L);
    TValue integer;
    setivalue(&integer, i.b);
    TValue *key = i.op == OP_SETI       ? &integer
                  : i.op == OP_SETTABLE ? s2v(i.base + i.b)
                                        : &i.constants[i.b];
    store_value(L, i.op == OP_SETTABUP ? i.closure->upvals[i.a - i.base]->v : s2v(i.a), key,
                register_or_constant(&i));
}

void run_new_table(lua_State *L)
{
    instruction i = decode(L, 2);
    L->top = i.a + 1;
    Table *table = luaH_new(L);
    sethvalue2s(L, i.a, table);
    luaH_resize(L, table, wide_operand(L->ci->u.l.savedpc - 2), i.b ? 1U << (i.b - 1) : 0);
    luaC_checkGC(L);
}

void run_set_list(lua_State *L)
{
    int distance = GET_OPCODE(L->ci->u.l.savedpc[-1]) == OP_EXTRAARG ? 2 : 1;
    instruction i = decode(L, distance);
    if (i.b)
        L->top = i.a + 1 + i.b;
    Table *table = hvalue(s2v(i.a));
    uint32_t start = wide_operand(L->ci->u.l.savedpc - distance);
    uint32_t count = (uint32_t)(L->top - i.a) - 1;
    if (start + count > luaH_realasize(table))
        luaH_resizearray(L, table, start + count);
    for (uint32_t index = 0; index < count; index++)
        setobj2t(L, &table->array[start + index], s2v(i.a + 1 + index));
    mark_table(L, table);
}

/* ---- Operators ---- */

/* The saved pc is behind the instruction that calls the metamethod, as luaV_finishOp expects. */
void run_arithmetic(lua_State *L)
{
    instruction i = begin(L);
    instruction own = decode(L, 2);
    TValue integer;
    setivalue(&integer, sC2int(i.b));
    const TValue *left = s2v(i.a);
    const TValue *right = i.op == OP_MMBIN    ? s2v(i.base + i.b)
                          : i.op == OP_MMBINK ? &i.constants[i.b]
                                              : &integer;
    bool is_flipped = GETARG_k(i.bits);
    if (own.op == OP_ADDI && ttisnumber(left)) { /* it takes x - 0 for x + 0, unlike a metamethod */
        setivalue(&integer, sC2int(own.c));
        i.c = TM_ADD;
    }
    luaO_arith(L, LUA_OPADD + (i.c - TM_ADD), is_flipped ? right : left, is_flipped ? left : right,
               own.a);
}

void run_unary(lua_State *L)
{
    instruction i = begin(L);
    const TValue *operand = s2v(i.base + i.b);
    if (i.op == OP_LEN)
        luaV_objlen(L, i.a, operand);
    else
        luaO_arith(L, i.op == OP_UNM ? LUA_OPUNM : LUA_OPBNOT, operand, operand, i.a);
}

static bool compare(lua_State *L, const instruction *i)
{
    const TValue *left = s2v(i->a);
    TValue number;
    if (i->c) {
        setfltvalue(&number, sC2int(i->b));
    } else {
        setivalue(&number, sC2int(i->b));
    }
    switch (i->op) {
    case OP_EQ:
        return luaV_equalobj(L, left, s2v(i->base + i->b));
    case OP_LT:
        return luaV_lessthan(L, left, s2v(i->base + i->b));
    case OP_LE:
        return luaV_lessequal(L, left, s2v(i->base + i->b));
    case OP_EQK:
        return luaV_rawequalobj(left, &i->constants[i->b]);
    case OP_EQI:
        return luaV_rawequalobj(left, &number);
    case OP_LTI:
        return luaV_lessthan(L, left, &number);
    case OP_LEI:
        return luaV_lessequal(L, left, &number);
    case OP_GTI:
        return luaV_lessthan(L, &number, left);
    default:
        return luaV_lessequal(L, &number, left);
    }
}

int32_t run_comparison(lua_State *L)
{
    instruction i = begin(L);
    bool holds = compare(L, &i);
    L->ci->u.l.savedpc += holds != GETARG_k(i.bits);
    return holds;
}

void run_concat(lua_State *L)
{
    instruction i = decode(L, 1);
    L->top = i.a + i.b;
    if (!concatenate(L, i.a, i.b))
        luaV_concat(L, i.b);
    L->top = L->ci->func + 2 + GETARG_A(i.bits);
    luaC_checkGC(L);
}

/* ---- Variables and calls ---- */

void run_close(lua_State *L)
{
    luaF_close(L, begin(L).a, LUA_OK, true);
}

void run_close_all(lua_State *L)
{
    instruction i = decode(L, 1);
    int count = L->ci->u2.nres = i.b ? i.b - 1 : (int)(L->top - i.a);
    L->top = i.a + count > L->ci->top ? i.a + count : L->ci->top;
    luaF_close(L, i.base, CLOSEKTOP, true);
    L->top = decode(L, 1).a + count;
    L->ci->u.l.savedpc--;
}

void run_to_be_closed(lua_State *L)
{
    instruction i = begin(L);
    luaF_newtbcupval(L, i.op == OP_TFORPREP ? i.a + 3 : i.a);
    if (i.op == OP_TFORPREP)
        L->ci->u.l.savedpc += GETARG_Bx(i.bits);
}

void run_vararg(lua_State *L)
{
    instruction i = begin(L);
    luaT_getvarargs(L, L->ci, i.a, i.c - 1);
}

void run_iterator(lua_State *L)
{
    instruction i = decode(L, 1);
    for (int index = 0; index < 3; index++)
        setobjs2s(L, i.a + 4 + index, i.a + index);
    L->top = i.a + 7;
    luaD_call(L, i.a + 4, i.c);
}

void run_collector(lua_State *L)
{
    L->top = decode(L, 1).a;
    luaC_step(L);
    L->ci->u.l.savedpc--;
    if (!L->ci->u.l.trap)
        return;

    /* The stack may have shrunk. Compiled code would grow it, and so owe the collector again. */
    jit_watch(ci_func(L->ci)->p->jit.function, 1);
    G(L)->jit->must_interpret = true;
}
