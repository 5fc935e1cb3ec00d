/* Hunts for a variant that shows a fault, and reduces its log to the steps that matter. */
#pragma once

#include "base/map.h"
#include "fuzz/language.h"

typedef enum fuzz_verdict { VERDICT_FINE, VERDICT_FAULT, VERDICT_STOP } fuzz_verdict;

/* Set the first five fields, and leave the rest zero. */
typedef struct fuzz_search {
    arena *memory;
    const fuzz_language *language;
    fuzz_file original;
    fuzz_verdict (*judge)(void *context, fuzz_file variant);
    void *context;

    bool is_found; /* then `log` is the shortest so far whose variant shows the fault */
    bool is_stopped;
    text_buffer log;
    uint32_t first_length; /* in steps, of the log that was found or given */
    uint32_t length;
    number_map verdicts; /* by the hash of a variant, so that none is judged twice */
} fuzz_search;

/* Tries the variants of `count` seeds from the plan's up, and reduces the first that shows the
 * fault. Leaves the latest seed in the plan. */
weft_error *fuzz_hunt(fuzz_search *search, fuzz_plan *plan, uint64_t count);

/* Finds nothing if the whole log does not show the fault. Otherwise no one step can be dropped from
 * the result, nor, from a short one, any two. */
weft_error *fuzz_reduce(fuzz_search *search, const char *log, size_t size);
