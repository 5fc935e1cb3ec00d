/* What the interpreter has seen each instruction do. A profile only ever grows. */
#pragma once

#include "lua_internals.h"

typedef struct jit_function jit_function;

enum {
    MOST_DEPTH = 5, /* of tables in a chain of __index */
    MOST_CALLEES = 3,
    MOST_TEMPLATE_NODES = 32,
};

typedef enum certainty { UNSEEN, FIXED, VARIES } certainty;

/* The node in which a key was found. */
typedef struct place {
    uint8_t certainty;
    uint8_t log_size;
    uint16_t index;
} place;

typedef enum sighting {
    SAW_RUN = 1,
    SAW_SLOW_CASE = 2,     /* something that only the runtime does */
    SAW_ARRAY = 4,         /* an integer key within the limit of the array part */
    SAW_HASH = 8,          /* any other key */
    SAW_METATABLE = 16,    /* a table had one, without the metamethod in question */
    SAW_METAMETHOD = 32,   /* a Lua function, which is among the callees */
    SAW_OTHER_CALLEE = 64, /* besides those that the profile lists */
    SAW_NEW_KEY = 128,
} sighting;

typedef struct profile {
    kinds operands[3]; /* of a call, its first arguments */
    kinds result;      /* of a store, the value that it replaces */
    kinds callee;
    jit_function *callees[MOST_CALLEES];
    lua_CFunction c_callee;
    place keys[MOST_DEPTH];
    place metamethods[MOST_DEPTH];
    uint8_t found;        /* has a bit for each depth at which the key was found */
    uint8_t missing;      /* likewise, where the chain ended without it */
    uint8_t method_depth; /* of the table whose metamethod was called */
    uint8_t sightings;
    uint8_t count_certainty;
    uint32_t count; /* of the values that an instruction takes or gives, if that is open */
} profile;

/* The hash part that a constructor will fill: all keys are in place, and all values are empty. */
typedef struct table_template {
    uint32_t size;
    uint32_t last_free;
    Node nodes[];
} table_template;

/* Gives the value of a key that came from a template and has not been set, or NULL. */
const TValue *find_reserved(const Table *table);

/* The kinds of one register at a loop's header. */
typedef struct loop_kinds {
    kinds always;
    kinds after_turn;
} loop_kinds;

typedef struct site {
    profile seen;
    uint32_t visits;
    uint32_t changed_at;
    uint32_t surprises; /* failed checks from which the profile has learned nothing */
    loop_kinds *loop;   /* by register, if the instruction is the header of a loop */
    table_template *template;
} site;

/* Returns false if memory ran out. */
bool profile_prepare(jit_function *function);
void profile_free(jit_function *function);

/* These look at the innermost frame, which is about to run the instruction. */
void profile_instruction(lua_State *L, jit_function *function, uint32_t pc);
void profile_turn(lua_State *L, jit_function *function, uint32_t pc);
