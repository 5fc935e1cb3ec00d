/* A turn of `for ... in pairs(t)`. */
#include "runtime/runtime.h"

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
    return isabstkey(found) || rawtt(found) == JIT_RESERVED
               ? -1
               : size + ((const Node *)found - table->node) + 1;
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
