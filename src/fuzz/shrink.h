/* Shrinks a program itself, while it keeps showing a fault. What it computes may change. */
#pragma once

#include "fuzz/judge.h"

/* A pass lists the places where it could simplify a program, the same ones each time. A cut is a
 * run of them. */
typedef struct fuzz_cut {
    uint32_t pass;
    uint32_t first;
    uint32_t end;
} fuzz_cut;

typedef struct fuzz_shrinker {
    uint32_t pass_count;
    uint32_t (*count_places)(arena *memory, fuzz_file program, uint32_t pass);

    /* False unless the result is valid, and smaller by a measure that cannot fall for ever. */
    bool (*make_cut)(const struct fuzz_shrinker *shrinker, arena *memory, fuzz_file program,
                     fuzz_cut cut, fuzz_file *smaller);
    uint32_t (*count_instructions)(fuzz_file program);
} fuzz_shrinker;

/* `best` starts as a valid program that has the symptom, and is at all times the smallest so far.
 * Unless the judge stops, no one place of any pass can be cut from the result. */
void fuzz_shrink(fuzz_judge *judge, const fuzz_shrinker *shrinker, fuzz_verdict symptom,
                 fuzz_file *best);
