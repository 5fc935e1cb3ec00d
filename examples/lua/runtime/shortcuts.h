/* The common cases of library functions, on Lua's own structures and without a frame. */
#pragma once

#include "runtime/runtime.h"

/* table_shortcuts.c */
shortcut try_insert, try_next, try_pack, try_rawset, try_remove, try_select, try_unpack;

/* string_shortcuts.c */
shortcut try_concat, try_find, try_format, try_match, try_sub, try_tonumber, try_tostring;

static inline TValue *argument_at(StkId function, int index)
{
    return s2v(function + 1 + index);
}

/* Leaves `*number` as it is for an argument that is missing. Returns false if it is no integer. */
static inline bool read_optional(StkId function, int count, int index, lua_Integer *number)
{
    if (index >= count || ttisnil(argument_at(function, index)))
        return true;
    *number = argument_at(function, index)->value_.i;
    return ttisinteger(argument_at(function, index));
}

/* The first argument, if it is a table whose length and elements no metamethod can change. */
static inline Table *plain_table(lua_State *L, StkId function, int count)
{
    if (count == 0 || !ttistable(argument_at(function, 0)))
        return NULL;
    Table *table = hvalue(argument_at(function, 0));
    Table *metatable = table->metatable;
    return fasttm(L, metatable, TM_LEN) || fasttm(L, metatable, TM_NEWINDEX) ? NULL : table;
}
