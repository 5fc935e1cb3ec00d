/* What a function's bytecode tells without being run: its loops, and the lives of its registers. */
#pragma once

#include "lua_internals.h"

#define NO_TARGET UINT32_MAX

typedef struct register_set {
    uint64_t words[4];
} register_set;

/* The facts that hold just before one instruction. */
typedef struct flow {
    /* Those that the code may still read, and all locals in scope, which the collector and the
     * debug library can see. */
    register_set live;
    register_set shared; /* those to which an open upvalue may point */
    uint32_t loop_end;   /* if this is a loop's header, the pc after the loop; otherwise 0 */
} flow;

typedef struct register_use {
    register_set read;
    register_set written;
} register_use;

/* Gives an array by pc, to be freed with `free`, or NULL if memory ran out. Its loops nest. */
flow *analyze_flow(const Proto *proto);

/* Of the instructions from `start` up to `end`. */
register_use use_of_range(const Proto *proto, uint32_t start, uint32_t end);
bool touches_register(const Proto *proto, uint32_t pc, int index);

/* Gives NO_TARGET unless the instruction is a jump or belongs to a `for` loop. */
uint32_t jump_target(const Proto *proto, uint32_t pc);

/* Whether a return comes within a few instructions, with no call or jump back before it. */
bool returns_soon(const Proto *proto, uint32_t pc);

static inline bool has_register(const register_set *set, int index)
{
    return set->words[index / 64] >> (index % 64) & 1;
}

static inline bool is_arithmetic(OpCode op)
{
    return op >= OP_ADDI && op <= OP_SHR;
}

static inline bool is_return(OpCode op)
{
    return op >= OP_RETURN && op <= OP_RETURN1;
}
