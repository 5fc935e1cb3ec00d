/* Guesses what holds of a loop's counters in every turn. The guesses are yet to be proved. */
#pragma once

#include "ir/analysis.h"
#include "opt/interval.h"

/* That a parameter of a header has one of these orderings with a value from before the loop. */
typedef struct invariant {
    value_id parameter;
    value_id other;
    uint32_t orderings; /* to which those of the way into the loop are still to be added */
} invariant;

typedef struct loop_invariants {
    VECTOR(invariant) all;
    adjacency of_header; /* places in `all` */
} loop_invariants;

loop_invariants guess_invariants(const function *fn, const analysis *facts);
