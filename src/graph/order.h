/* The depth-first walk from a graph's entry, which takes each node's successors first to last. */
#pragma once

#include "graph/graph.h"

typedef struct graph_order {
    uint32_t count; /* of reachable nodes: the length of the two orders */
    uint32_t *preorder;
    uint32_t *reverse_postorder;

    /* By node; NO_INDEX for an unreachable one. */
    uint32_t *preorder_number;
    uint32_t *rank;   /* the place in `reverse_postorder` */
    uint32_t *parent; /* in the walk's tree; NO_INDEX for the entry too */
} graph_order;

graph_order graph_walk(arena *memory, const graph *flow);

static inline bool is_reachable(const graph_order *order, uint32_t node)
{
    return order->rank[node] != NO_INDEX;
}

/* Whether the edge between two reachable nodes closes a cycle. */
static inline bool is_retreating(const graph_order *order, uint32_t from, uint32_t to)
{
    return order->rank[to] <= order->rank[from];
}
