/* Graphs for the tests of this folder. */
#pragma once

#include "base/random.h"
#include "graph/graph.h"

enum { MOST_RANDOM_NODES = 40, MILLION = 1000000 };

void add_edge(arena *memory, pair_vector *edges, uint32_t from, uint32_t to);
graph graph_of_edges(arena *memory, uint32_t node_count, const pair_vector *edges);

/* Small, with any entry, and often with self-loops, parallel edges and unreachable nodes. */
graph random_graph(arena *memory, uint64_t seed);
