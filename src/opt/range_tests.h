/* Makes a function test, as it runs, what has been inferred of its integers. */
#pragma once

#include "opt/interval.h"

/* That `value` has one of these orderings with `other`, or with `bound` if there is no other. */
typedef struct range_claim {
    value_id before; /* the instruction */
    value_id value;
    value_id other;
    uint32_t orderings;
    int64_t bound;
} range_claim;

typedef VECTOR(range_claim) claim_vector;

/* Gives a copy that traps with WEFT_TRAP_WRONG_RANGE where a claim does not hold. */
function *add_range_tests(function *fn, const claim_vector *claims);
