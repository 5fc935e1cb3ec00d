/* The scalar passes. Each returns the function that it was given, changed or not, or a new one. */
#pragma once

#include "ir/analysis.h"

function *thread_dispatch(function *fn);
function *lower_switches(function *fn);
function *promote_variables(function *fn);
function *simplify(function *fn);
function *allow_sinking(function *fn);
function *scalarize(function *fn);
function *thread_branches(function *fn);
function *hoist_invariants(function *fn);
function *tell_offsets_apart(function *fn);
function *remove_dead_stores(function *fn);
function *apply_ranges(function *fn);
function *lower_objects(function *fn);
function *halve_vectors(function *fn);

/* Both lower the operations of type policies. The second leaves every value boxed, and so has work
 * only where the first has been disabled. If a callback fails, the result has an `error`. */
function *specialize(function *fn);
function *box_everything(function *fn);

/* Replaces each use of a value that has a substitute, which dominates it. Returns how often those
 * uses run, and infinity if one has become a constant, which may bring about anything. */
float substitute(function *fn, value_id *substitutes);

/* Gives an object that escapes only on rare paths a twin there, in place. */
void sink_allocations(function *fn);

/* Turns unused instructions into no-ops and drops unused parameters, leaving the graph as it is. */
void remove_dead_code(function *fn);
