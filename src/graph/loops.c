/* Havlak's loops, found innermost first by walking back from each retreating edge, with finished
 * loops collapsed into their headers by union-find.
 *
 * Havlak hands an edge that enters a loop from the side on to each enclosing loop, which is
 * quadratic. As in Ramalingam, "Identifying Loops in Almost Linear Time" (1999), an edge here stays
 * hidden until the search comes to the nearest common ancestor of its ends. No loop with a lower
 * header can hold its source, and any other that holds its target does. */
#include "graph/loops.h"

#include "graph/forest.h"

typedef struct edge_state {
    uint32_t source;
    uint32_t next; /* in the one list that the edge is on */
} edge_state;

typedef struct loop_search {
    const graph *flow;
    const graph_order *order;
    loop_forest loops;
    edge_state *edges;

    /* By node. The entries of a header cover the loop collapsed into it. */
    uint32_t *hidden;    /* lists the edges whose ends have this as nearest common ancestor */
    uint32_t *entering;  /* lists the revealed edges that lead here */
    uint32_t *highest;   /* the least preorder number of that ancestor, over edges leading here */
    uint32_t *collapsed; /* towards the outermost header found so far; NO_INDEX there */

    uint32_t *pending;
    uint32_t pending_count;
} loop_search;

static uint32_t outermost(const loop_search *search, uint32_t node)
{
    uint32_t *collapsed = search->collapsed;
    while (collapsed[node] != NO_INDEX) {
        if (collapsed[collapsed[node]] != NO_INDEX)
            collapsed[node] = collapsed[collapsed[node]];
        node = collapsed[node];
    }
    return node;
}

static void push_edge(loop_search *search, uint32_t *list, uint32_t edge)
{
    search->edges[edge].next = *list;
    *list = edge;
}

/* `path` rises, and starts at 0. */
static uint32_t last_not_above(const uint32_t *path, uint32_t length, uint32_t bound)
{
    if (path[length - 1] <= bound)
        return path[length - 1];
    while (length > 1) {
        uint32_t half = length / 2;
        if (path[half] <= bound)
            path += half;
        length -= half;
    }
    return *path;
}

/* Files each edge that does not retreat under the nearest common ancestor of its ends. */
static void hide_edges(loop_search *search, arena *memory)
{
    const graph_order *order = search->order;
    adjacency successors = search->flow->successors;
    uint32_t *path = arena_array(memory, uint32_t, order->count); /* of preorder numbers */
    uint32_t length = 0;
    for (uint32_t number = 0; number < order->count; number++) {
        uint32_t node = order->preorder[number];
        while (length > 0 && order->preorder[path[length - 1]] != order->parent[node])
            length--;
        path[length++] = number;

        for (uint32_t edge = successors.starts[node]; edge < successors.starts[node + 1]; edge++) {
            uint32_t target = successors.items[edge];
            if (is_retreating(order, node, target))
                continue;
            uint32_t ancestor = last_not_above(path, length, order->preorder_number[target]);
            search->edges[edge].source = node;
            push_edge(search, &search->hidden[order->preorder[ancestor]], edge);
            search->highest[target] = MIN(search->highest[target], ancestor);
        }
    }
}

static void reveal_edges(loop_search *search, uint32_t ancestor)
{
    for (uint32_t edge = search->hidden[ancestor], next; edge != NO_INDEX; edge = next) {
        next = search->edges[edge].next;
        uint32_t target = outermost(search, search->flow->successors.items[edge]);
        push_edge(search, &search->entering[target], edge);
    }
}

static void add_to_loop(loop_search *search, uint32_t header, uint32_t node)
{
    node = outermost(search, node);
    if (node == header)
        return;
    loop_forest *loops = &search->loops;
    if (is_loop_header(loops, node))
        loops->parent[node] = header;
    else
        loops->header[node] = header;
    if (search->highest[node] < search->order->preorder_number[header])
        loops->is_irreducible[header] = true;
    search->highest[header] = MIN(search->highest[header], search->highest[node]);
    search->collapsed[node] = header;
    search->pending[search->pending_count++] = node;
}

static void collapse_loop(loop_search *search, uint32_t header)
{
    for_each_neighbour (latch, search->flow->predecessors, header)
        if (is_reachable(search->order, latch) && is_retreating(search->order, latch, header))
            add_to_loop(search, header, latch);
    while (search->pending_count > 0) {
        uint32_t node = search->pending[--search->pending_count];
        for (uint32_t edge = search->entering[node]; edge != NO_INDEX;
             edge = search->edges[edge].next)
            add_to_loop(search, header, search->edges[edge].source);
    }
}

static void find_bodies(arena *memory, const graph *flow, const graph_order *order,
                        loop_forest loops)
{
    uint32_t node_count = flow->node_count;
    loop_search search = {
        .flow = flow,
        .order = order,
        .loops = loops,
        .edges = arena_array(memory, edge_state, flow->successors.starts[node_count]),
        .hidden = arena_unset(memory, uint32_t, node_count),
        .entering = arena_unset(memory, uint32_t, node_count),
        .highest = arena_unset(memory, uint32_t, node_count),
        .collapsed = arena_unset(memory, uint32_t, node_count),
        .pending = arena_array(memory, uint32_t, node_count),
    };
    hide_edges(&search, memory);
    for (uint32_t number = order->count; number-- > 0;) {
        uint32_t node = order->preorder[number];
        reveal_edges(&search, node);
        if (is_loop_header(&loops, node))
            collapse_loop(&search, node);
    }
}

static bool is_descendant(const graph_order *order, uint32_t node, uint32_t ancestor)
{
    return (order->preorder_number[node] >= order->preorder_number[ancestor]) &
           (order->rank[node] >= order->rank[ancestor]);
}

/* In a reducible graph a body is all that lies behind its header's latches, and no edge need be
 * hidden. Returns false on finding that the graph is not one; what it has set until then is right.
 */
static bool find_reducible_bodies(arena *memory, const graph *flow, const graph_order *order,
                                  loop_forest loops, index_vector headers)
{
    loop_search search = {.collapsed = arena_unset(memory, uint32_t, flow->node_count)};
    uint32_t *pending = arena_array(memory, uint32_t, flow->node_count + 1);
    for (uint32_t i = headers.count; i-- > 0;) {
        uint32_t header = pending[0] = headers.items[i];
        for (uint32_t count = 1; count > 0;) {
            uint32_t node = pending[--count];
            for_each_neighbour (source, flow->predecessors, node) {
                if (!is_reachable(order, source))
                    continue;
                if (!is_descendant(order, source, header)) {
                    if (node != header)
                        return false;
                    continue;
                }
                uint32_t member = outermost(&search, source);
                if (member == header)
                    continue;
                *(is_loop_header(&loops, member) ? &loops.parent[member] : &loops.header[member]) =
                    header;
                search.collapsed[member] = header;
                pending[count++] = member;
            }
        }
    }
    return true;
}

/* Marks the headers, and lists them with each before those that it encloses. */
static index_vector find_headers(arena *memory, const graph *flow, const graph_order *order,
                                 uint32_t *header)
{
    index_vector headers = {0};
    for (uint32_t rank = 0; rank < order->count; rank++) {
        uint32_t node = order->reverse_postorder[rank];
        for_each_neighbour (predecessor, flow->predecessors, node)
            if (is_reachable(order, predecessor) && is_retreating(order, predecessor, node))
                header[node] = node;
        if (header[node] == node)
            vector_push(memory, &headers, node);
    }
    return headers;
}

loop_forest graph_loops(arena *memory, const graph *flow, const graph_order *order)
{
    loop_forest loops = {
        .header = arena_unset(memory, uint32_t, flow->node_count),
        .depth = arena_zeroed(memory, uint32_t, flow->node_count),
        .parent = arena_unset(memory, uint32_t, flow->node_count),
        .is_irreducible = arena_zeroed(memory, bool, flow->node_count),
        .enter = arena_unset(memory, uint32_t, flow->node_count),
        .size = arena_zeroed(memory, uint32_t, flow->node_count),
    };
    index_vector headers = find_headers(memory, flow, order, loops.header);
    if (headers.count == 0)
        return loops;

    if (!find_reducible_bodies(memory, flow, order, loops, headers))
        find_bodies(memory, flow, order, loops);
    number_forest(headers.items, headers.count, loops.parent, loops.enter, loops.size);
    for (uint32_t number = 0; number < order->count; number++) {
        uint32_t node = order->preorder[number];
        bool is_header = is_loop_header(&loops, node);
        uint32_t around = is_header ? loops.parent[node] : loops.header[node];
        loops.depth[node] = (around == NO_INDEX ? 0 : loops.depth[around]) + is_header;
    }
    return loops;
}
