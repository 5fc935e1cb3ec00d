/* Makes tables and closures without ever collecting, so that compiled code need not escape. */
#include "runtime/allocator.h"
#include "runtime/runtime.h"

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
        size_t count = template->size;
        Node *nodes = try_allocate(g, 0, count * sizeof(Node));
        if (!nodes)
            return NULL;
        for (size_t i = 0; i < count; i++)
            nodes[i] = template->nodes[i];
        table->flags |= JIT_FROM_TEMPLATE;
        table->node = nodes;
        table->lsizenode = (lu_byte)__builtin_ctz(template->size);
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

/* Lua asserts that they lie below the top, which compiled code does not keep up to date. */
void close_upvalues_from(lua_State *L, StkId level)
{
    StkId top = L->top;
    L->top = L->stack_last;
    luaF_closeupval(L, level);
    L->top = top;
}
