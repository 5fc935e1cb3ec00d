/* Reduces a log to the steps that matter to a fault. */
#pragma once

#include "fuzz/judge.h"

/* Set the first three fields, and leave the rest zero. */
typedef struct fuzz_reduction {
    fuzz_judge *judge;
    const fuzz_language *language;
    fuzz_file original;

    bool is_found; /* then `log` is the shortest so far whose variant has the first one's symptom */
    text_buffer log;
    uint32_t first_length; /* in steps */
    uint32_t length;
} fuzz_reduction;

/* Finds nothing if the whole log does not show a fault. Otherwise no one step can be dropped from
 * the result, nor, from a short one, any two. */
weft_error *fuzz_reduce(fuzz_reduction *reduction, const char *log, size_t size);
