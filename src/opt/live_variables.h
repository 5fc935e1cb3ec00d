/* Which variables may be read before they are set, from the start of each block. */
#pragma once

#include "ir/analysis.h"

/* Each of the two has a set of variables for each block. */
typedef struct live_variables {
    uint64_t *words;   /* NULL if the function is past the budget */
    uint64_t *written; /* those that the block sets */
    uint32_t width;    /* of a set, in words */
} live_variables;

/* Needs only the order among the facts. */
live_variables find_live_variables(const function *fn, const analysis *facts);

/* In rising order. */
index_vector variables_live_at(arena *memory, live_variables live, block_id id);
