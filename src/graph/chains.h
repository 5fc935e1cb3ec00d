/* Orders nodes so that heavy edges fall through: the bottom-up method of Pettis and Hansen,
 * "Profile Guided Code Positioning" (1990). */
#pragma once

#include "graph/graph.h"

/* Every node once, reachable or not, with the entry first. `weights` is by edge, and none is
 * negative or NaN. Among equal edges the lower number joins first; among equal chains the one that
 * starts with the lower node is placed first. */
uint32_t *graph_chain_order(arena *memory, const graph *flow, const float *weights);
