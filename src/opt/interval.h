/* What can be known of integers: an interval for one, and the ways in which two may be ordered. */
#pragma once

#include "ir/function.h"

/* Of an i32 or an i64, read as signed. It is empty if `low` is above `high`. */
typedef struct interval {
    int64_t low;
    int64_t high;
} interval;

/* Any two integers are ordered in exactly one of these ways. A set of them stands for a comparison,
 * signed or unsigned, or for all that is known of a pair. */
typedef enum ordering {
    EQUAL = 1 << 0,
    LESS = 1 << 1,           /* and of the same sign, so less as unsigned too */
    GREATER = 1 << 2,        /* likewise */
    FIRST_NEGATIVE = 1 << 3, /* and the second not: less as signed, and greater as unsigned */
    SECOND_NEGATIVE = 1 << 4,

    ANY_ORDERING = (1 << 5) - 1,
    SIGNED_LESS = LESS | FIRST_NEGATIVE,
    SIGNED_GREATER = GREATER | SECOND_NEGATIVE,
    UNSIGNED_LESS = LESS | SECOND_NEGATIVE,
    UNSIGNED_GREATER = GREATER | FIRST_NEGATIVE,
} ordering;

static inline interval whole_interval(uint32_t type)
{
    return type == WEFT_I32 ? (interval){INT32_MIN, INT32_MAX} : (interval){INT64_MIN, INT64_MAX};
}

static inline bool is_empty(interval range)
{
    return range.low > range.high;
}

/* The least interval that holds both. */
interval interval_hull(interval a, interval b);

/* The orderings in which an integer comparison holds. */
uint32_t orderings_of(uint32_t comparison);

/* The same set, for the pair the other way round. */
uint32_t orderings_mirrored(uint32_t orderings);

/* The orderings that a value of `a` and a value of `b` can have. */
uint32_t possible_orderings(interval a, interval b);

/* The values of `a` that have one of these orderings with some value of `b`. */
interval interval_restricted(interval a, interval b, uint32_t orderings);

/* The results of an add, a sub or a mul that do not overflow. Returns whether all results fit. */
bool interval_arithmetic(uint32_t op, uint32_t type, interval a, interval b, interval *result);

/* Whether `and` with that mask leaves every value of `a` as it is. */
bool is_within_mask(interval a, interval mask);

/* What an instruction that gives an integer can give. `a` and `b` are its first two operands, where
 * those are integers. */
interval interval_of_result(const instruction *ins, interval a, interval b);
