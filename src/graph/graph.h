/* Directed graphs as adjacency arrays. Nodes are the numbers below `node_count`.
 *
 * Every algorithm of this folder takes near-linear time, and none recurses. */
#pragma once

#include "base/vector.h"

/* One list for each node: that of node n is `items[starts[n]]` up to `items[starts[n + 1]]`. */
typedef struct adjacency {
    uint32_t *starts;
    uint32_t *items;
} adjacency;

/* An edge's number is its place in `successors.items`. */
typedef struct graph {
    uint32_t node_count;
    uint32_t entry;
    adjacency successors;
    adjacency predecessors; /* each list in rising order, with an item for each edge */
} graph;

typedef struct index_pair {
    uint32_t key;
    uint32_t item;
} index_pair;

typedef VECTOR(index_pair) pair_vector;

static inline uint32_t adjacency_count(adjacency lists, uint32_t node)
{
    return lists.starts[node + 1] - lists.starts[node];
}

static inline uint32_t *adjacency_list(adjacency lists, uint32_t node)
{
    return lists.items + lists.starts[node];
}

/* Declares `item`, and runs through the list of `node`. */
#define for_each_neighbour(item, lists, node)                                                \
    for (uint32_t item##_at = (lists).starts[node], item##_end = (lists).starts[(node) + 1], \
                  item = 0;                                                                  \
         item##_at < item##_end && (item = (lists).items[item##_at], 1); item##_at++)

/* Groups the items by their keys, which are below `key_count`, keeping their order. */
adjacency adjacency_from_pairs(arena *memory, uint32_t key_count, const pair_vector *pairs);

/* Keeps `successors`, and derives the predecessors. */
graph graph_new(arena *memory, uint32_t node_count, uint32_t entry, adjacency successors);
