/* Comes before all of Lua's files. Its libraries spend most of their time in these small functions
 * of the API, whose tests of the index vanish once they are inlined. */
#pragma once

#include <lprefix.h>

#include <ldo.h>
#include <lobject.h>
#include <ltable.h>
#include <lvm.h>

#ifdef NDEBUG
#define FRAMELESS static inline __attribute__((always_inline))
FRAMELESS TValue *index2value(lua_State *L, int index);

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

/* These lie between a coroutine and the one that it resumes. Where that nests deeply, the processor
 * mispredicts every return. */
FRAMELESS int auxresume(lua_State *L, lua_State *co, int narg);
FRAMELESS void ccall(lua_State *L, StkId func, int nResults, int inc);
FRAMELESS int precallC(lua_State *L, StkId func, int nresults, lua_CFunction f);
FRAMELESS void unroll(lua_State *L, void *ud);
#endif
