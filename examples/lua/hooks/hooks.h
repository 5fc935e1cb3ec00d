/* All that Lua's own files see of the compiler. prepare.py says where each hook goes. */
#pragma once

#include <lua.h>
#include <weft/weft.h>

#include <stdbool.h>
#include <stdint.h>

struct CallInfo;
struct Proto;
struct Table;
union StackValue;

/* Lies in each Proto. */
typedef struct jit_proto {
    int32_t heat; /* counts down at calls, returns and turns of loops; then jit_arrive is called */
    uint32_t serial; /* tells the function from all others, even from those that had its address */
    uint64_t entry; /* what compiled code calls: the function's code, or a way to the interpreter */
    weft_function *code;           /* for calls; NULL if there is none */
    struct jit_function *function; /* NULL while it is cold */
} jit_proto;

lua_State *jit_new_state(lua_Alloc plain);
void jit_open(lua_State *L);
void jit_learn_library(lua_State *L);
void jit_close(lua_State *L);

void jit_proto_init(lua_State *L, jit_proto *proto);
void jit_proto_free(jit_proto *proto);

/* What the interpreter must do after jit_arrive. */
typedef enum jit_order {
    JIT_INTERPRET,
    JIT_OBSERVE, /* the same, but call jit_step before each instruction */
    JIT_RELOAD,  /* compiled code has run; go on with whichever frame is now the innermost */
    JIT_RETURN,  /* compiled code has finished the frame for which the interpreter was called */
} jit_order;

jit_order jit_arrive(lua_State *L, struct Proto *proto, const uint32_t *pc, bool has_turned);
int jit_step(lua_State *L, const uint32_t *pc);
/* See templates.c. */
enum {
    JIT_FROM_TEMPLATE = 1 << 6, /* among a table's flags */
    /* The tag of a reserved key's value. Its payload is the number of nodes that Lua had made. */
    JIT_RESERVED = LUA_TNIL | 3 << 4,
};
void jit_observe_table(lua_State *L, struct Table *table, const uint32_t *next_pc);
void jit_drop_template(lua_State *L, struct Table *table);

/* These two go into luaV_execute, and use its variables. The first stands where a frame starts or
 * goes on after a call, and the second follows each jump back. */
#define JIT_ARRIVE()                                    \
    if (l_unlikely(--cl->p->jit.heat < 0)) {            \
        bool has_turned = false;                        \
        if (false) {                                    \
        jit_turn:                                       \
            has_turned = true;                          \
            trap = ci->u.l.trap;                        \
        }                                               \
        ci->u.l.savedpc = pc;                           \
        switch (jit_arrive(L, cl->p, pc, has_turned)) { \
        case JIT_INTERPRET:                             \
            break;                                      \
        case JIT_OBSERVE:                               \
            trap = ci->u.l.trap = 1;                    \
            break;                                      \
        case JIT_RELOAD:                                \
            ci = L->ci;                                 \
            goto startfunc;                             \
        case JIT_RETURN:                                \
            return;                                     \
        }                                               \
    }

#define JIT_TURN()                         \
    if (l_unlikely(--cl->p->jit.heat < 0)) \
    goto jit_turn

/* Lets C call compiled code without going through the interpreter. Is true if the call was made. */
bool jit_call(lua_State *L, union StackValue *function, int wanted);
#define JIT_CALL(L, function, wanted)                                    \
    (ttisLclosure(s2v(function)) && getproto(s2v(function))->jit.code && \
     jit_call(L, function, wanted))

/* Errors and yields leave compiled frames by longjmp. */
#define JIT_AFTER_SETJMP(status) \
    if ((status) != LUA_OK)      \
    weft_end_abandoned_runs()

/* For the innermost frame of a coroutine that goes on after a yield. */
void jit_join_frames(struct CallInfo *ci);

/* Does the work of table.sort and returns true, if its arguments allow that. */
bool jit_sort(lua_State *L);

/* Writes what "%lld" would, without the final zero, and returns the length. */
int jit_format_integer(char *buffer, lua_Integer number);
