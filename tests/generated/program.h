/* Random programs that always end, and whose every result and effect is determined.
 *
 * A program is a seed. Its functions are drawn anew from that seed whenever weft builds them, so no
 * choice may depend on what the builder has folded. */
#pragma once

#include "samples.h"

enum {
    FUNCTION_LIMIT = 6,
    PARAMETER_LIMIT = 24,
    RESULT_LIMIT = 12,
    PART_LIMIT = 1 << 14,
    REGION_COUNT = 4,
    REGION_SIZE = 128,
};

/* What a context points to. Region i has the alias class i + 1. */
typedef struct world {
    _Alignas(16) uint8_t regions[REGION_COUNT][REGION_SIZE];
    uint8_t constants[REGION_SIZE];
    uint8_t *pointers[REGION_COUNT]; /* to the regions */
    int64_t calls_left;
} world;

/* All that a program can change. Behind it lies a page that faults. */
typedef struct universe {
    world worlds[2];
    uint64_t trace; /* a hash of the calls to C */
} universe;

/* Each program leaves out some of these, so that the others meet more often. */
typedef enum feature {
    HAS_FLOATS = 1 << 0,
    HAS_VECTORS = 1 << 1,
    HAS_REFERENCES = 1 << 2,
    HAS_MEMORY = 1 << 3,
    HAS_SLOTS = 1 << 4,
    HAS_ATOMICS = 1 << 5,
    HAS_CALLS = 1 << 6,
    HAS_C_CALLS = 1 << 7,
    HAS_TRAPS = 1 << 8,
    HAS_PRESSURE = 1 << 9,
    HAS_LOOPS = 1 << 10,
    HAS_IRREDUCIBLE_LOOPS = 1 << 11,
    HAS_SWITCHES = 1 << 12,
    HAS_NESTING = 1 << 13,
    HAS_WIDE_VECTORS = 1 << 14,
} feature;

typedef struct routine {
    struct program *program;
    uint64_t seed;
    uint32_t flags;
    bool is_leaf;
    uint32_t parameter_count;
    uint32_t result_count;
    weft_type parameters[PARAMETER_LIMIT];
    weft_type results[RESULT_LIMIT];
    const weft_signature *signature;
} routine;

/* Shrinking leaves out parts of a program, each of which is known by its own seed. */
typedef struct part_list {
    uint32_t count;
    uint64_t seeds[PART_LIMIT];
} part_list;

typedef struct cuts {
    part_list omitted;
    part_list drawn; /* all the others, if `is_listing` */
    bool is_listing;
} cuts;

typedef struct program {
    cuts *cuts; /* NULL for the whole program */
    weft_engine *engine;
    universe *universe;
    uint32_t features;
    uint32_t size; /* scales the blocks of a function, and the statements of a block */
    uint32_t function_count;
    routine routines[FUNCTION_LIMIT];
    weft_function *functions[FUNCTION_LIMIT]; /* the first is the entry */
} program;

/* The one universe, which stays at its address. */
universe *the_universe(void);
void universe_reset(universe *state, random_source *random);

/* False if memory ran out. */
bool program_declare(program *result, weft_engine *engine, uint64_t seed);
weft_type program_type(const program *owner, random_source *random);
