/* On-stack replacement. Quick code leaves a hot loop by writing its state to a buffer and calling a
 * second function, which reads the state and starts at the loop's header. The quick frame stays
 * beneath it, so the addresses of slots stay good.
 *
 * Both sides find the state in the same body by the same rules, which is how they agree. */
#pragma once

#include "ir/builder.h"
#include "opt/profile.h"

/* The buffer holds the variables, the slots' addresses, and the values of the one loop. */
typedef struct handover {
    const counter_plan *plan;
    index_vector variables; /* those that are ever read */
    index_vector slots;
    adjacency values; /* by header: its parameters, and then what else is live there */
    bool is_known;    /* else no loop can be entered */
} handover;

handover find_handover(const function *fn, const counter_plan *plan);

/* Gives each loop its tick, and a way out. */
void add_loop_exits(weft_builder *b, const handover *state, const counters *counts,
                    const loop_hooks *hooks);

/* The tick of the outermost loop that holds the given one and is likely to turn again soon.
 * Entering there leaves the loops inside it in their shape. */
uint32_t widen_loop(const function *fn, const counter_plan *plan, const counters *counts,
                    uint32_t tick_index);

/* Makes the function start at that header, with the buffer as its one parameter. */
void enter_at_loop(function *fn, const counter_plan *plan, block_id header,
                   const weft_signature *signature);

/* Bodies with the same hash are taken to be the same. */
uint64_t hash_body(const function *fn);
