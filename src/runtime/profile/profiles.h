/* The counters of one piece of quick code. They outlast it, to guide the function's inlining. */
#pragma once

#include "runtime/functions.h"

/* All but the counters is guarded by the engine's lock, or never changes. */
typedef struct profile {
    resource lifetime;
    function_record *_Atomic owner; /* orders a tick, which comes without a lock, after all this */
    counters counts;
    uint64_t body_hash; /* if it has loops */
    uint32_t size;      /* of the body */
    bool has_tail_calls;
    bool is_aged;                  /* so the function's next quick code goes on counting here */
    bool has_failed;               /* to be optimized, so it stays quick */
    weft_error *fault;             /* of the compiler's own, for the next tick to raise */
    uint32_t heat;                 /* how often it has ticked */
    uint32_t loop_heat;            /* at which another loop may be compiled */
    uint32_t loop_count;           /* of those that have been, and whose code is still in use */
    installed_code **loop_entries; /* by tick */
    _Alignas(16) tick first_counter[];
} profile;

/* These require the engine's lock, and give NULL or false without memory. */
profile *profile_new(function_record *owner, profile_shape shape);
bool allocate_counters(weft_engine *engine, profile_shape shape, counters *counts);

static inline profile *profile_of_entry(tick *first)
{
    return (profile *)((char *)first - offsetof(profile, first_counter));
}

/* Lets it count that many more before it ticks. */
void tick_grant(tick *counter, int64_t count);

static inline bool is_same_shape(profile_shape a, profile_shape b)
{
    return a.hash == b.hash && a.tick_count == b.tick_count && a.edge_count == b.edge_count &&
           a.table_count == b.table_count;
}

/* What is known of the function, or NULL. Requires the engine's lock. */
static inline const counters *counts_of(const function_record *record)
{
    return record->profile ? &record->profile->counts : record->saved_counts;
}
