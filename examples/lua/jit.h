/* What the compiler keeps for a Lua state, and for each function that has grown warm. */
#pragma once

#include "profile.h"

#include <weft/speculate.h>

/* One compilation of a function, from one entry. */
typedef struct unit {
    struct unit *older; /* of the same function; frames may still be running in it */
    jit_function *function;
    struct entry *entry;
    weft_function *code;
    uint32_t pc;
    bool is_call; /* the code makes its own frame; otherwise it continues the interpreter's */

    uint32_t built_at; /* by the clock of the profiles */
    uint32_t polls;    /* how often it was asked for while it was being compiled */
    uint32_t failures;
    uint32_t length; /* in instructions, inlined and copied ones included */
    int32_t extent;  /* how many slots of the stack its frames take, inlined ones included */

    jit_function **inlined; /* the function itself comes first */
    uint32_t inlined_count;
    struct snapshot **snapshots; /* by the tags of frame states */
    uint32_t snapshot_count;
} unit;

/* A place where compiled code can take over: a call, a loop's header, or the return from a call. */
typedef struct entry {
    unit *current; /* NULL until one is ready */
    unit *coming;  /* which is being compiled */
    int32_t arrivals;
    uint32_t version; /* how many units it has had */
    bool is_futile;   /* the interpreter finishes the function sooner than code could be entered */
} entry;

struct jit_function {
    struct jit *jit;
    Proto *proto;        /* NULL once that has been collected */
    uint32_t references; /* from the Proto, from profiles and from units */
    uint32_t watch;      /* how many more arrivals are to be observed in any case */
    bool is_observed;
    struct flow *flow; /* NULL until it is first needed */
    unit *units;
    entry call;
    entry *entries; /* by pc */
    site *sites;    /* by pc */
};

enum { MOST_LIBRARY_FUNCTIONS = 64 };

typedef struct jit {
    global_State *globals;
    weft_engine *engine;
    const weft_signature *signature; /* of all compiled code; see translate/frames.c */
    weft_function *to_interpreter;
    bool is_stressed, is_eager, is_waiting, is_checking, is_logging, is_dumping, has_statistics;

    uintptr_t stack_limit, stack_start; /* of the part of the C stack that compiled code may use */
    bool must_interpret;                /* the next arrival comes out of compiled code */
    uint32_t clock;                     /* counts the changes of profiles */
    uint32_t serial;
    int32_t rounds; /* how often a function has been loaded after another was compiled */
    bool has_compiled_since_load;

    lua_CFunction library[MOST_LIBRARY_FUNCTIONS]; /* by the rows of translate/library.c */
    lua_CFunction next, ipairs_step;
    struct pattern_cache *patterns;
    TString *characters[UINT8_MAX + 1]; /* these strings are never collected */
    TString *type_names[LUA_NUMTYPES];
    TString *integer_name, *float_name, *metatable_name, *pairs_name, *tostring_name, *empty_string;
} jit;

/* Returns NULL if memory ran out, or if the function is too large to compile. */
jit_function *jit_function_of(jit *self, Proto *proto);
jit_function *jit_function_hold(jit_function *function);
void jit_function_release(jit_function *function);

/* Has the interpreter observe the function's next few arrivals. */
void jit_watch(jit_function *function, uint32_t arrivals);

/* Counts a failed check of the unit, and has it compiled again if there have been many. */
void jit_count_failure(unit *failed, jit_function *guessing, uint32_t pc);

/* With the option `log`, writes a line about that place to standard error. */
void jit_log(const jit_function *function, uint32_t pc, const char *format, ...) WEFT_PRINTF(3, 4);
