/* The dominator tree of a graph's reachable nodes. */
#pragma once

#include "graph/order.h"

typedef struct dominator_tree {
    /* All by node. */
    uint32_t *parent; /* the immediate dominator; NO_INDEX for the entry and unreachable nodes */
    uint32_t *depth;  /* 0 for the entry */
    uint32_t *enter;  /* the number in a preorder of this tree; NO_INDEX if unreachable */
    uint32_t *size;   /* of the subtree, the node included; 0 if unreachable */
} dominator_tree;

dominator_tree graph_dominators(arena *memory, const graph *flow, const graph_order *order);

/* A reachable node dominates itself. False if either node is unreachable. */
static inline bool dominates(const dominator_tree *tree, uint32_t above, uint32_t below)
{
    return tree->enter[below] - tree->enter[above] < tree->size[above];
}
