/* From the heaviest down, an edge joins two chains if its source ends one and its target starts
 * another. The lightest edge of a cycle finds both its ends in one chain, and stays a jump.
 *
 * The entry's chain is placed first. Next comes, of the chains with weight from placed ones, that
 * with the least weight from unplaced ones, which keeps jumps going forward. Among equals it is
 * that with the most from placed ones, which keeps heavy jumps short. */
#include "graph/chains.h"

#include "base/heap.h"
#include "base/ranking.h"

#include <float.h>

/* A chain is named by its first node. */
typedef struct chain {
    double from_placed;
    double from_unplaced;
    uint32_t unplaced_edges; /* counted, because rounding may keep their weight from reaching 0 */
    bool is_placed;
} chain;

typedef struct placement {
    arena *memory;
    const graph *flow;
    const float *weights;
    const uint32_t *next; /* by node: what follows it in its chain */
    uint32_t *first;      /* by node: its chain */
    chain *chains;
    heap reached; /* a priority only rises, so stale entries come up after the chain is placed */
    heap all;     /* by least weight coming in */
    index_vector order;
} placement;

static double edge_weight(const float *weights, uint32_t edge)
{
    return MIN(weights[edge], FLT_MAX);
}

/* Gives each node's follower, and sets `first` for the nodes that start a chain. Only the ends of a
 * chain are ever joined, so it is enough that they know each other. */
static uint32_t *join_chains(arena *memory, const graph *flow, const float *weights,
                             uint32_t *first)
{
    uint32_t edge_count = flow->successors.starts[flow->node_count];
    uint32_t *source = arena_array(memory, uint32_t, edge_count);
    uint32_t *other_end = arena_array(memory, uint32_t, flow->node_count);
    uint32_t *next = arena_unset(memory, uint32_t, flow->node_count);
    for (uint32_t node = 0, edge = 0; node < flow->node_count; node++) {
        first[node] = other_end[node] = node;
        for (; edge < flow->successors.starts[node + 1]; edge++)
            source[edge] = node;
    }

    const uint32_t *heaviest = rank_by_weight(memory, weights, edge_count);
    for (uint32_t i = 0; i < edge_count; i++) {
        uint32_t edge = heaviest[i];
        uint32_t from = source[edge];
        uint32_t to = flow->successors.items[edge];
        if (next[from] != NO_INDEX || first[to] != to || to == flow->entry || other_end[from] == to)
            continue;
        uint32_t head = other_end[from];
        uint32_t tail = other_end[to];
        other_end[head] = tail;
        other_end[tail] = head;
        next[from] = to;
        first[to] = NO_INDEX;
    }
    return next;
}

/* Numbers that are not negative are ordered as their bits are. */
static uint64_t weight_bits(double weight)
{
    float narrow = weight > 0 ? (float)MIN(weight, FLT_MAX) : 0;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

/* Both criteria in the bits of one number. */
static double chain_priority(const chain *candidate)
{
    uint64_t unplaced = candidate->unplaced_edges ? weight_bits(candidate->from_unplaced) : 0;
    uint64_t bits = (INT32_MAX - unplaced) << 31 | weight_bits(candidate->from_placed);
    double priority;
    memcpy(&priority, &bits, sizeof priority);
    return priority;
}

static void weigh_chains(placement *state)
{
    const graph *flow = state->flow;
    for (uint32_t head = 0; head < flow->node_count; head++)
        if (state->first[head] == head)
            for (uint32_t node = head; node != NO_INDEX; node = state->next[node])
                state->first[node] = head;

    for (uint32_t node = 0, edge = 0; node < flow->node_count; node++) {
        for (; edge < flow->successors.starts[node + 1]; edge++) {
            uint32_t target = state->first[flow->successors.items[edge]];
            if (target != state->first[node] && state->weights[edge] > 0) {
                state->chains[target].from_unplaced += edge_weight(state->weights, edge);
                state->chains[target].unplaced_edges++;
            }
        }
    }

    for (uint32_t head = 0; head < flow->node_count; head++)
        if (state->first[head] == head)
            heap_push(state->memory, &state->all, -state->chains[head].from_unplaced, head);
}

static void place_node(placement *state, uint32_t node)
{
    vector_push(state->memory, &state->order, node);
    adjacency successors = state->flow->successors;
    for (uint32_t edge = successors.starts[node]; edge < successors.starts[node + 1]; edge++) {
        uint32_t head = state->first[successors.items[edge]];
        chain *target = &state->chains[head];
        if (target->is_placed || state->weights[edge] <= 0)
            continue;
        target->from_placed += edge_weight(state->weights, edge);
        target->from_unplaced -= edge_weight(state->weights, edge);
        target->unplaced_edges--;
        heap_push(state->memory, &state->reached, chain_priority(target), head);
    }
}

static void place_chain(placement *state, uint32_t head)
{
    if (state->chains[head].is_placed)
        return;
    state->chains[head].is_placed = true;
    for (uint32_t node = head; node != NO_INDEX; node = state->next[node])
        place_node(state, node);
}

uint32_t *graph_chain_order(arena *memory, const graph *flow, const float *weights)
{
    placement state = {
        .memory = memory,
        .flow = flow,
        .weights = weights,
        .first = arena_array(memory, uint32_t, flow->node_count),
        .chains = arena_zeroed(memory, chain, flow->node_count),
    };
    vector_reserve(memory, &state.order, flow->node_count);
    state.next = join_chains(memory, flow, weights, state.first);
    weigh_chains(&state);

    place_chain(&state, flow->entry);
    while (state.order.count < flow->node_count)
        place_chain(&state, heap_pop(state.reached.count ? &state.reached : &state.all).index);
    return state.order.items;
}
