/* Shortcuts for lists. An empty element might be found through __index, so those that move elements
 * decline for a table that has one. */
#include "runtime/allocator.h"
#include "runtime/shortcuts.h"

static bool holds_in_array(lua_State *L, Table *table, lua_Integer last)
{
    return !fasttm(L, table->metatable, TM_INDEX) && reach_element(table, last);
}

static void read_element(TValue *target, const TValue *element)
{
    target->value_ = element->value_;
    settt_(target, isempty(element) ? LUA_VNIL : rawtt(element));
}

int try_insert(lua_State *L, StkId function, int count)
{
    Table *table = plain_table(L, function, count);
    if (!table || count < 2 || count > 3)
        return DECLINED;
    lua_Integer end = (lua_Integer)(luaH_getn(table) + 1);
    TValue *stored = argument_at(function, count - 1);
    if (count == 2) {
        store_value(L, argument_at(function, 0), &(TValue){{.i = end}, LUA_VNUMINT}, stored);
        return 0;
    }
    lua_Integer position = argument_at(function, 1)->value_.i;
    if (!ttisinteger(argument_at(function, 1)) || position < 1 || position > end ||
        !holds_in_array(L, table, end))
        return DECLINED;
    TValue *element = &table->array[position - 1];
    memmove(element + 1, element, (size_t)(end - position) * sizeof *element);
    luaV_finishfastset(L, argument_at(function, 0), element, stored);
    return 0;
}

int try_remove(lua_State *L, StkId function, int count)
{
    Table *table = plain_table(L, function, count);
    if (!table)
        return DECLINED;
    lua_Integer length = (lua_Integer)luaH_getn(table);
    lua_Integer position = length;
    if (!read_optional(function, count, 1, &position) || position < 1 || position > length ||
        !holds_in_array(L, table, length))
        return DECLINED;
    TValue *element = &table->array[position - 1];
    read_element(s2v(function), element);
    if (position < length)
        memmove(element, element + 1, (size_t)(length - position) * sizeof *element);
    setempty(&table->array[length - 1]);
    return 1;
}

int try_unpack(lua_State *L, StkId function, int count)
{
    Table *table = plain_table(L, function, count);
    if (!table)
        return DECLINED;
    lua_Integer first = 1;
    lua_Integer last =
        count > 2 && !ttisnil(argument_at(function, 2)) ? 0 : (lua_Integer)luaH_getn(table);
    if (!read_optional(function, count, 1, &first) || !read_optional(function, count, 2, &last) ||
        first < 1 || first > last || last - first + 1 >= L->stack_last - function ||
        !holds_in_array(L, table, last))
        return DECLINED;
    int length = (int)(last - first + 1);
    for (int i = 0; i < length; i++)
        read_element(s2v(function + i), &table->array[first - 1 + i]);
    return length;
}

int try_select(lua_State *L, StkId function, int count)
{
    const TValue *selector = argument_at(function, 0);
    if (count > 0 && ttisshrstring(selector) && svalue(selector)[0] == '#') {
        setivalue(s2v(function), count - 1);
        return 1;
    }
    if (count == 0 || !ttisinteger(selector) || ivalue(selector) < 1 || ivalue(selector) >= count)
        return DECLINED;
    int skipped = (int)ivalue(selector);
    for (int i = skipped; i < count; i++)
        setobj2s(L, function + i - skipped, argument_at(function, i));
    return count - skipped;
}

/* next(t) asks whether a table is empty. */
int try_next(lua_State *L, StkId function, int count)
{
    if (count != 1 || !ttistable(argument_at(function, 0)))
        return DECLINED;
    setnilvalue(s2v(function));
    return luaH_next(L, hvalue(argument_at(function, 0)), function) ? 2 : 1;
}

int try_pack(lua_State *L, StkId function, int count)
{
    Table *table = new_table(L, NULL, 0);
    const TValue *length = table ? add_field(L, table, G(L)->jit->characters['n']) : &absent_value;
    if (isabstkey(length))
        return DECLINED;
    setivalue((TValue *)length, count);
    TValue *array = count ? try_allocate(G(L), 0, (size_t)count * sizeof(TValue)) : NULL;
    if (count && !array)
        return DECLINED;
    table->array = array;
    table->alimit = (uint32_t)count;
    sethvalue2s(L, function, table);
    for (int i = 0; i < count; i++)
        setobj2t(L, &table->array[i], argument_at(function, i));
    return 1;
}

int try_rawset(lua_State *L, StkId function, int count)
{
    const TValue *key = argument_at(function, 1);
    if (count != 3 || !ttistable(argument_at(function, 0)) || ttisnil(key) || ttisfloat(key))
        return DECLINED;
    Table *table = hvalue(argument_at(function, 0));
    luaH_set(L, table, key, argument_at(function, 2));
    table->flags &= (lu_byte)~maskflags; /* forgets which metamethods it lacks */
    luaC_barrierback(L, obj2gco(table), argument_at(function, 2));
    sethvalue2s(L, function, table);
    return 1;
}
