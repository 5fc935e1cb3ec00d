/* Lengauer and Tarjan, "A Fast Algorithm for Finding Dominators in a Flowgraph" (1979), with path
 * compression alone: O(edges * log nodes). The iterative method and Semi-NCA are quadratic on
 * shapes that real programs have, such as many jumps out of a deep nest.
 *
 * A vertex is a node's number in the walk's preorder. */
#include "graph/dominators.h"

#include "graph/forest.h"

typedef struct vertex {
    uint32_t semidominator;
    uint32_t dominator;
    uint32_t ancestor; /* the walk's parent at first, then ever higher */
    uint32_t best;     /* has the least semidominator from here up to below `ancestor` */
    uint32_t bucket;   /* lists the vertices whose semidominator this is */
    uint32_t next_in_bucket;
} vertex;

/* The vertex of least semidominator among `start` and its ancestors above `limit`, which are the
 * ones already processed. Halves the path as it climbs. */
static uint32_t least_on_path(vertex *vertices, uint32_t start, uint32_t limit)
{
    uint32_t least = start;
    for (uint32_t at = start; at > limit; at = vertices[at].ancestor) {
        vertex *here = &vertices[at];
        if (here->ancestor > limit) {
            const vertex *above = &vertices[here->ancestor];
            if (vertices[above->best].semidominator < vertices[here->best].semidominator)
                here->best = above->best;
            here->ancestor = above->ancestor;
        }
        if (vertices[here->best].semidominator < vertices[least].semidominator)
            least = here->best;
    }
    return least;
}

/* Gives each vertex in the bucket its dominator, or an ancestor that has the same one. */
static void empty_bucket(vertex *vertices, uint32_t owner)
{
    for (uint32_t at = vertices[owner].bucket; at != NO_INDEX; at = vertices[at].next_in_bucket) {
        uint32_t least = least_on_path(vertices, at, owner);
        vertices[at].dominator = vertices[least].semidominator < owner ? least : owner;
    }
}

static void find_semidominator(vertex *vertices, const graph *flow, const graph_order *order,
                               uint32_t current)
{
    uint32_t parent = vertices[current].ancestor;
    uint32_t found = parent;
    for_each_neighbour (predecessor, flow->predecessors, order->preorder[current]) {
        uint32_t from = order->preorder_number[predecessor];
        if (from == NO_INDEX)
            continue;
        if (from > current)
            from = vertices[least_on_path(vertices, from, current)].semidominator;
        found = MIN(found, from);
    }

    vertices[current].semidominator = found;
    vertices[current].dominator = found;
    if (found != parent) {
        vertices[current].next_in_bucket = vertices[found].bucket;
        vertices[found].bucket = current;
    }
}

dominator_tree graph_dominators(arena *memory, const graph *flow, const graph_order *order)
{
    dominator_tree tree = {
        .parent = arena_unset(memory, uint32_t, flow->node_count),
        .depth = arena_zeroed(memory, uint32_t, flow->node_count),
        .enter = arena_unset(memory, uint32_t, flow->node_count),
        .size = arena_zeroed(memory, uint32_t, flow->node_count),
    };
    vertex *vertices = arena_array(memory, vertex, order->count);
    for (uint32_t at = 0; at < order->count; at++) {
        uint32_t parent = at ? order->preorder_number[order->parent[order->preorder[at]]] : 0;
        vertices[at] =
            (vertex){.semidominator = at, .ancestor = parent, .best = at, .bucket = NO_INDEX};
    }

    for (uint32_t at = order->count; at-- > 0;) {
        empty_bucket(vertices, at);
        if (at > 0)
            find_semidominator(vertices, flow, order, at);
    }

    for (uint32_t at = 1; at < order->count; at++) {
        vertex *here = &vertices[at];
        if (here->dominator != here->semidominator)
            here->dominator = vertices[here->dominator].dominator;
        uint32_t node = order->preorder[at];
        tree.parent[node] = order->preorder[here->dominator];
        tree.depth[node] = tree.depth[tree.parent[node]] + 1;
    }
    number_forest(order->reverse_postorder, order->count, tree.parent, tree.enter, tree.size);
    return tree;
}
