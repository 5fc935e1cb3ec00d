/* What running code counts. It updates these words without locks, so threads may lose counts, and
 * nothing but speed may depend on them. */
#pragma once

#include "ir/function.h"

/* Counts down, and calls the runtime on passing zero. */
typedef struct tick {
    _Atomic int64_t remaining;
    _Atomic uint64_t granted; /* all that `remaining` was ever given */
    uint32_t weight;          /* about how many instructions run for each count */
    block_id block;
    bool can_be_entered; /* of a loop */
} tick;

static inline uint64_t tick_count(const tick *counter)
{
    int64_t count = (int64_t)(counter->granted - (uint64_t)counter->remaining);
    return (uint64_t)MAX(count, 0);
}

/* That of an edge which was taken `count` times in `total`, and is one of `edge_count`. What was
 * never seen may yet happen. */
static inline float counted_probability(double count, double total, uint32_t edge_count)
{
    const double unseen_count = 0.25;
    const double rarest_branch = 0.001;
    double probability = (count + unseen_count) / (total + unseen_count * edge_count);
    return (float)(edge_count == 2 ? MAX(MIN(probability, 1 - rarest_branch), rarest_branch)
                                   : probability);
}

/* A call's targets, by the low half of their addresses, which also picks the entry. Targets that
 * collide share a count, and the latest has the entry: most likely the more frequent. */
enum { TARGET_TABLE_SIZE = 16, TARGET_INDEX_SHIFT = 4 };

typedef struct target_table {
    struct target_count {
        _Atomic uint32_t target;
        _Atomic uint32_t count;
    } entries[TARGET_TABLE_SIZE];
} target_table;

/* Two bodies of one shape have the same counters for the same things. */
typedef struct profile_shape {
    uint64_t hash;
    uint32_t tick_count;
    uint32_t edge_count;
    uint32_t table_count;
} profile_shape;

/* These lie in one piece, in this order. An instruction names one by its offset. */
typedef struct counters {
    profile_shape shape;
    tick *ticks; /* the entry's, then one for each loop */
    _Atomic uint64_t *edges;
    target_table *tables;
} counters;

static inline uint32_t offset_in_counters(const counters *counts, const void *counter)
{
    return (uint32_t)((uintptr_t)counter - (uintptr_t)counts->ticks);
}

/* What is counted where guards fail. It lasts through every compilation of its function. */
typedef struct failure_counters {
    _Atomic uint64_t guards; /* those of the embedder */
    tick guesses;            /* those that the inliner made */
    target_table targets;    /* what the inliner did not guess */
} failure_counters;

/* The offsets from here on are in an imaginary array of the code's failure_counters. */
enum { FIRST_FAILURE_OFFSET = 1 << 30 };

/* A function of the runtime that compiled code calls. */
typedef struct runtime_hook {
    const char *name;
    uintptr_t address;
    const weft_signature *signature; /* from i64s to one i64 */
} runtime_hook;

/* The position of a call whose frame is no part of the program, and is left out of backtraces. */
#define HIDDEN_POSITION UINT32_MAX
