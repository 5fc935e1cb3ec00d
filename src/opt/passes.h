/* The scalar passes. Each returns the function that it was given, changed or not, or a new one. */
#pragma once

#include "ir/analysis.h"

function *thread_dispatch(function *fn);
function *lower_switches(function *fn);
function *promote_variables(function *fn);
function *simplify(function *fn);
function *hoist_invariants(function *fn);

/* Without `infers` it only lowers, and all values stay boxed. A callback can make it fail. */
weft_error *specialize(function **fn, bool infers);

/* Turns unused instructions into no-ops and drops unused parameters, leaving the graph as it is. */
void remove_dead_code(function *fn);
