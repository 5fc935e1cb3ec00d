/* Puts counters into quick code, and turns their counts into the probabilities of edges.
 *
 * All of these take a function just as a counting builder has made it. */
#pragma once

#include "ir/analysis.h"
#include "ir/counters.h"

typedef struct counter_plan {
    analysis facts; /* the order alone */
    profile_shape shape;
    index_vector headers;    /* the targets of retreating edges, in reverse postorder */
    uint32_t *edge_counters; /* by edge of the function: a counter, DERIVED or UNCOUNTED */
    index_vector targets;    /* the count_target instructions */
} counter_plan;

enum { DERIVED = NO_INDEX - 1, UNCOUNTED = NO_INDEX };

counter_plan plan_counters(function *fn);

/* `on_tick` takes the index of a loop's tick, and gives 0 or the address of a function that
 * finishes the run. The runtime counts entries, in front of the code. */
typedef struct loop_hooks {
    runtime_hook on_tick;
    const weft_signature *entry_signature; /* from an i64 to the function's results */
} loop_hooks;

struct handover;

/* Fills in what the ticks of new counters say of their loops. */
void describe_ticks(const function *fn, const counter_plan *plan, const struct handover *state,
                    const counters *counts);
void add_counters(function *fn, const counter_plan *plan, const struct handover *state,
                  const counters *counts, const loop_hooks *hooks);

/* `counts` has the plan's shape. Each count_target is left naming its table, for the inliner.
 * Returns how often each block has run. */
const double *apply_counts(function *fn, const counter_plan *plan, const counters *counts);

void drop_target_counts(function *fn);
