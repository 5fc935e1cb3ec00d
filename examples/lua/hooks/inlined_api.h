/* Comes before all of Lua's files. Its libraries spend most of their time in these small functions
 * of the API, whose tests of the index vanish once they are inlined. */
#pragma once

#include <lprefix.h>

#include <ldo.h>
#include <lobject.h>
#include <ltable.h>
#include <lvm.h>

#ifdef NDEBUG
static inline __attribute__((always_inline)) TValue *index2value(lua_State *L, int index);

#define INLINED(name) extern __attribute__((always_inline)) __typeof__(name) name
INLINED(lua_checkstack);
INLINED(lua_compare);
INLINED(lua_geti);
INLINED(lua_gettop);
INLINED(lua_pushboolean);
INLINED(lua_pushinteger);
INLINED(lua_pushnumber);
INLINED(lua_pushvalue);
INLINED(lua_seti);
INLINED(lua_settop);
INLINED(lua_toboolean);
INLINED(lua_tothread);
INLINED(lua_touserdata);
INLINED(lua_type);
INLINED(lua_xmove);

/* And the interpreter spends much of its time in these. */
INLINED(luaD_poscall);
INLINED(luaD_precall);
INLINED(luaH_getint);
INLINED(luaH_getshortstr);
INLINED(luaV_idiv);
INLINED(luaV_mod);
#endif
