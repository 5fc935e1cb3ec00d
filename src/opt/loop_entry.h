/* On-stack replacement. Quick code leaves a hot loop by writing its state to a buffer and calling a
 * second function, which reads the state and starts at the loop's header. The quick frame stays
 * beneath it, so the addresses of slots stay good.
 *
 * Both sides find the state in the same body by the same rules, which is how they agree. */
#pragma once

#include "ir/builder.h"
#include "opt/profile.h"

/* The buffer holds the variables, the slots' addresses, and the values of the one block. */
typedef struct handover {
    index_vector variables; /* those that are ever read, unless the caller narrows them */
    index_vector slots;
    adjacency values; /* by block: its parameters, and then what else is live there */
    bool is_known;    /* else no block can be entered */
} handover;

/* For the blocks that are listed, in a body that nothing has changed since it was built. */
handover find_handover(const function *fn, const analysis *facts, index_vector blocks);
bool can_enter(const function *fn, const handover *state, block_id id);

/* Ends the current block by handing the state at the start of `id` to the function `target`.
 * `buffer` is a slot, which grows to hold that. */
void build_handover(weft_builder *b, const handover *state, block_id id, value_id buffer,
                    value_id target, const weft_signature *signature);

/* Gives each loop its tick, and a way out. */
void add_loop_exits(weft_builder *b, const handover *state, const counters *counts,
                    const loop_hooks *hooks);

/* The tick of the outermost loop that holds the given one and is likely to turn again soon.
 * Entering there leaves the loops inside it in their shape. */
uint32_t widen_loop(const function *fn, const counter_plan *plan, const counters *counts,
                    uint32_t tick_index);

/* Makes the function start at that block, with the buffer as its one parameter. */
void enter_at_block(function *fn, const handover *state, block_id start,
                    const weft_signature *signature);

/* Bodies with the same hash are taken to be the same. */
uint64_t hash_body(const function *fn);
