/* The facts about a function's graph that passes and the back end share. */
#pragma once

#include "graph/dominators.h"
#include "graph/loops.h"
#include "ir/function.h"

#define LOWEST_FREQUENCY 1e-9F

typedef struct analysis {
    graph flow; /* without the edges of unreachable blocks */
    graph_order order;
    dominator_tree dominators;
    loop_forest loops;
} analysis;

/* Finds `flow` and `order` alone, and empties the blocks that cannot be reached. */
analysis analyze_order(function *fn);

/* Finds all the facts but the dominators. Also gives every edge a probability and every block its
 * frequency, and marks as cold the blocks that only lead to cold ones or only follow them. */
analysis analyze_frequencies(function *fn);

/* The same with the dominators, found only once for a function whose graph stays as it is. */
const analysis *known_facts(function *fn);

/* About how many instructions run for each run of a function whose frequencies are known. */
float work_of(const function *fn);

static inline uint32_t predecessor_count(const analysis *facts, block_id id)
{
    return adjacency_count(facts->flow.predecessors, id);
}
