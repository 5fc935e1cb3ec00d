/* The loop nesting forest of a graph's reachable nodes, irreducible loops included.
 *
 * A loop is named by its header: the target of a retreating edge, and the first of the loop's nodes
 * that the depth-first walk meets. Its body is the header's descendants in that walk which reach
 * the header again without leaving them. */
#pragma once

#include "graph/order.h"

typedef struct loop_forest {
    /* By node. */
    uint32_t *header; /* of the innermost loop that holds it (a header's own), or NO_INDEX */
    uint32_t *depth;  /* how many loops hold it */

    /* By header. */
    uint32_t *parent;     /* the header of the enclosing loop, or NO_INDEX */
    bool *is_irreducible; /* some edge enters the body elsewhere than at the header */
    uint32_t *enter;      /* the number in a preorder of the forest */
    uint32_t *size;       /* how many loops it holds, itself included */
} loop_forest;

loop_forest graph_loops(arena *memory, const graph *flow, const graph_order *order);

static inline bool is_loop_header(const loop_forest *loops, uint32_t node)
{
    return loops->header[node] == node;
}

static inline bool loop_contains(const loop_forest *loops, uint32_t header, uint32_t node)
{
    uint32_t inner = loops->header[node];
    return inner != NO_INDEX && loops->enter[inner] - loops->enter[header] < loops->size[header];
}
