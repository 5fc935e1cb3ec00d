/* The common cases of library functions, on Lua's own structures and without a frame. */
#pragma once

#include "runtime/runtime.h"

/* table_shortcuts.c */
shortcut try_insert, try_next, try_pack, try_rawset, try_remove, try_select, try_unpack;

/* search_shortcuts.c */
shortcut try_find, try_match;

/* string_shortcuts.c */
shortcut try_concat, try_format, try_sub, try_tonumber, try_tostring;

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

/* Whether the array has that element. Like any access, this moves its limit, which decides which
 * border is found next. */
static inline bool reach_element(Table *table, lua_Integer last)
{
    return (lua_Unsigned)last - 1 < table->alimit ||
           ((lua_Unsigned)last - 1 < luaH_realasize(table) && luaH_getint(table, last));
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

/* Returns 1, as the number of results. */
static inline int give_string(lua_State *L, StkId target, const char *text, size_t length)
{
    TString *string =
        length == 1 ? G(L)->jit->characters[(uint8_t)*text] : luaS_newlstr(L, text, length);
    setsvalue2s(L, target, string);
    return 1;
}
