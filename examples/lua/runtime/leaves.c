/* Functions that compiled code calls with its registers and frames wherever they happen to be. None
 * of them collects, raises an error or runs Lua code. */
#include "runtime/allocator.h"
#include "runtime/runtime.h"

const TValue absent_value = {ABSTKEYCONSTANT};

/* ---- Making objects ---- */

static inline GCObject *try_new_object(global_State *g, lu_byte tag, size_t size)
{
    GCObject *object = try_allocate(g, novariant(tag), size);
    if (object) {
        object->next = g->allgc;
        object->tt = tag;
        object->marked = luaC_white(g);
        g->allgc = object;
    }
    return object;
}

/* A table that is given up half-way is whole enough to be collected. */
Table *new_table(lua_State *L, const table_template *template, uint32_t array_size)
{
    static const Node no_nodes = {.u.tt_ = LUA_VEMPTY};
    global_State *g = G(L);
    Table *table = (Table *)try_new_object(g, LUA_VTABLE, sizeof(Table));
    if (!table)
        return NULL;
    table->flags = (lu_byte)maskflags;
    table->lsizenode = 0;
    table->alimit = 0;
    table->array = NULL;
    table->node = (Node *)&no_nodes;
    table->lastfree = NULL;
    table->metatable = NULL;

    if (template) {
        size_t count = (size_t)1 << template->log_size;
        Node *nodes = try_allocate(g, 0, count * sizeof(Node));
        if (!nodes)
            return NULL;
        for (size_t i = 0; i < count; i++)
            nodes[i] = template->nodes[i];
        table->node = nodes;
        table->lsizenode = template->log_size;
        table->lastfree = nodes + template->last_free;
    }
    if (array_size > 0) {
        table->array = try_allocate(g, 0, array_size * sizeof(TValue));
        if (!table->array)
            return NULL;
        for (uint32_t i = 0; i < array_size; i++)
            setempty(&table->array[i]);
        table->alimit = array_size;
    }
    return table;
}

/* A thread lists its open upvalues from the top of its stack down. */
static UpVal *open_upvalue(lua_State *L, TValue *variable)
{
    UpVal **link = &L->openupval;
    while (*link && (*link)->v > variable)
        link = &(*link)->u.open.next;
    if (*link && (*link)->v == variable)
        return *link;

    UpVal *upvalue = (UpVal *)try_new_object(G(L), LUA_VUPVAL, sizeof(UpVal));
    if (!upvalue)
        return NULL;
    upvalue->tbc = false;
    upvalue->v = variable;
    upvalue->u.open.previous = link;
    upvalue->u.open.next = *link;
    if (*link)
        (*link)->u.open.previous = &upvalue->u.open.next;
    *link = upvalue;
    if (!isintwups(L)) {
        L->twups = G(L)->twups;
        G(L)->twups = L;
    }
    return upvalue;
}

LClosure *new_closure(lua_State *L, const LClosure *outer, StkId base, int32_t index)
{
    Proto *proto = outer->p->p[index];
    size_t size = (size_t)sizeLclosure(proto->sizeupvalues);
    LClosure *closure = (LClosure *)try_new_object(G(L), LUA_VLCL, size);
    if (!closure)
        return NULL;
    closure->p = proto;
    closure->nupvalues = (lu_byte)proto->sizeupvalues;
    for (int i = 0; i < proto->sizeupvalues; i++) {
        Upvaldesc source = proto->upvalues[i];
        closure->upvals[i] =
            source.instack ? open_upvalue(L, s2v(base + source.idx)) : outer->upvals[source.idx];
        if (!closure->upvals[i])
            return NULL;
    }
    return closure;
}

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

/* For a constructor whose list has an open end. Its hash part could hold keys of that list. */
int32_t lengthen_array(lua_State *L, Table *table, uint32_t size)
{
    global_State *g = G(L);
    size_t old_size = table->alimit * sizeof(TValue);
    if (!isdummy(table) || !isrealasize(table))
        return false;
    if (size <= table->alimit)
        return true;
    TValue *array = g->frealloc(g->ud, table->array, old_size, size * sizeof(TValue));
    if (!array)
        return false;
    g->GCdebt += (l_mem)(size * sizeof(TValue) - old_size);
    while (table->alimit < size)
        setempty(&array[table->alimit++]);
    table->array = array;
    return true;
}

/* The key is beyond the array's limit. A table that has no nodes needs no division for its hash. */
const TValue *find_outside(Table *table, lua_Integer key)
{
    return isdummy(table) && isrealasize(table) ? &absent_value : luaH_getint(table, key);
}

const TValue *find_value(Table *table, uint32_t tag, int64_t payload)
{
    return luaH_get(table, &(TValue){{.i = payload}, (lu_byte)tag});
}

/* The collector may have marked the key as dead since the loop removed it. */
static bool has_key(const Node *node, uint32_t tag, int64_t payload)
{
    if (keyisdead(node))
        return tag & BIT_ISCOLLECTABLE && keyival(node) == payload;
    return keytt(node) == tag && (novariant(tag) == LUA_TBOOLEAN || keyival(node) == payload);
}

/* Positions count through the array and then the nodes. Gives the one after the key's, or -1. */
static int64_t position_after(Table *table, uint32_t size, uint32_t tag, int64_t payload,
                              uint64_t hint)
{
    if (tag == LUA_VNIL)
        return 0;
    if (tag == LUA_VNUMINT && (uint64_t)payload - 1 < size)
        return payload;
    if (hint < (uint64_t)sizenode(table) && has_key(gnode(table, hint), tag, payload))
        return (int64_t)(size + hint + 1);
    const TValue *found = tag == LUA_VNUMFLT ? &absent_value : find_value(table, tag, payload);
    return isabstkey(found) ? -1 : size + ((const Node *)found - table->node) + 1;
}

/* The loop's fourth register is almost always nil. Its payload is then free to remember the latest
 * node, which saves looking the key up again. */
iteration next_entry(lua_State *L, Table *table, uint32_t tag, int64_t payload, StkId loop)
{
    TValue *hint = s2v(loop + 3);
    TValue *key = s2v(loop + 4);
    uint32_t size = isrealasize(table) ? table->alimit : luaH_realasize(table);
    int64_t position = position_after(table, size, tag, payload, (uint64_t)hint->value_.i);
    if (position < 0)
        return ITERATION_DECLINED;

    for (; position < size; position++)
        if (!isempty(&table->array[position])) {
            setivalue(key, position + 1);
            setobj2s(L, loop + 5, &table->array[position]);
            return ITERATION_GOES_ON;
        }
    for (position -= size; position < sizenode(table); position++) {
        const Node *node = gnode(table, position);
        if (!isempty(gval(node))) {
            getnodekey(L, key, node);
            setobj2s(L, loop + 5, gval(node));
            if (ttisnil(hint))
                hint->value_.i = position;
            return ITERATION_GOES_ON;
        }
    }
    return ITERATION_ENDS;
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
