/* Lua's private headers, and sets of its types. */
#pragma once

#pragma GCC visibility push(default)
#include <lauxlib.h>
#include <lua.h>
#pragma GCC visibility pop

#include <ldebug.h>
#include <ldo.h>
#include <lfunc.h>
#include <lgc.h>
#include <lobject.h>
#include <lopcodes.h>
#include <lstate.h>
#include <lstring.h>
#include <ltable.h>
#include <ltm.h>
#include <lvm.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A kind is a variant of a type, such as integer or false. A set has the bit of each kind's tag. */
typedef uint64_t kinds;

#define KIND(tag) ((kinds)1 << ((tag)&63))
#define NIL KIND(LUA_VNIL)
#define FALSE KIND(LUA_VFALSE)
#define TRUE KIND(LUA_VTRUE)
#define INTEGER KIND(LUA_VNUMINT)
#define FLOAT KIND(LUA_VNUMFLT)
#define SHORT_STRING KIND(LUA_VSHRSTR)
#define LONG_STRING KIND(LUA_VLNGSTR)
#define TABLE KIND(LUA_VTABLE)
#define LUA_CLOSURE KIND(LUA_VLCL)
#define LIGHT_FUNCTION KIND(LUA_VLCF)
#define C_CLOSURE KIND(LUA_VCCL)
#define USERDATA KIND(LUA_VUSERDATA)
#define LIGHT_USERDATA KIND(LUA_VLIGHTUSERDATA)
#define THREAD KIND(LUA_VTHREAD)

#define BOOLEAN (FALSE | TRUE)
#define FALSY (NIL | FALSE)
#define NUMBER (INTEGER | FLOAT)
#define STRING (SHORT_STRING | LONG_STRING)
#define C_FUNCTION (LIGHT_FUNCTION | C_CLOSURE)
#define COLLECTABLE (STRING | TABLE | LUA_CLOSURE | C_CLOSURE | USERDATA | THREAD)
#define ANY (NIL | BOOLEAN | NUMBER | LIGHT_FUNCTION | LIGHT_USERDATA | COLLECTABLE)

static inline kinds kind_of(const TValue *object)
{
    return KIND(rawtt(object));
}

static inline bool is_single(kinds set)
{
    return set && !(set & (set - 1));
}

/* The empty set is within none, since it stands for code that has not run. */
static inline bool is_within(kinds set, kinds limit)
{
    return set && !(set & ~limit);
}

static inline uint8_t tag_of_kind(kinds kind)
{
    return (uint8_t)(__builtin_ctzll(kind) | (kind & COLLECTABLE ? BIT_ISCOLLECTABLE : 0));
}
