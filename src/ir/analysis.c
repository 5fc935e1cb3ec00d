/* Block frequencies flow forward from the entry along each edge's probability, and multiply at a
 * loop's header by the turns that the loop is expected to make, after Wu and Larus, "Static Branch
 * Frequency and Program Profile Analysis" (1994). */
#include "ir/analysis.h"

#define EXPECTED_TURNS 8.0F
#define COLD_WEIGHT 0.001F
#define HIGHEST_FREQUENCY 1e12F

analysis analyze_order(function *fn)
{
    analysis facts = {.flow = function_graph(fn->memory, fn)};
    facts.order = graph_walk(fn->memory, &facts.flow);

    bool has_dead_edges = false;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        block *dead = block_at(fn, id);
        if (!is_reachable(&facts.order, id)) {
            has_dead_edges |= dead->edge_count > 0;
            *dead = (block){.parameters = dead->parameters};
        }
    }
    if (has_dead_edges)
        facts.flow = function_graph(fn->memory, fn);
    return facts;
}

static void spread_coldness(function *fn, const analysis *facts)
{
    const graph_order *order = &facts->order;
    for (uint32_t i = order->count; i-- > 1;) {
        block_id id = order->reverse_postorder[i];
        bool is_doomed =
            block_at(fn, id)->edge_count > 0 || block_terminator(fn, id)->op == WEFT_OP_TRAP;
        for_each_neighbour (successor, facts->flow.successors, id)
            is_doomed &= block_at(fn, successor)->is_cold;
        block_at(fn, id)->is_cold |= is_doomed && !is_loop_header(&facts->loops, id);
    }
    for (uint32_t i = 1; i < order->count; i++) {
        block_id id = order->reverse_postorder[i];
        bool follows_cold = true;
        for_each_neighbour (predecessor, facts->flow.predecessors, id)
            follows_cold &=
                block_at(fn, predecessor)->is_cold || is_retreating(order, predecessor, id);
        block_at(fn, id)->is_cold |= follows_cold;
    }
}

static bool leaves_loop(const analysis *facts, block_id from, block_id to)
{
    block_id header = facts->loops.header[from];
    return header != NO_BLOCK && !loop_contains(&facts->loops, header, to);
}

/* A value is seldom equal to one given constant. */
static float weight_of_condition(const function *fn, const instruction *terminator)
{
    const instruction *condition = instruction_at(fn, terminator->operands[0]);
    if (condition->op == WEFT_OP_EQ || condition->op == WEFT_OP_FEQ)
        return 0.6F;
    return condition->op == WEFT_OP_NE || !is_comparison(condition->op) ? 1.5F : 1;
}

static void estimate_probabilities(function *fn, const analysis *facts, block_id id)
{
    const block *source = block_at(fn, id);
    edge *edges = block_edges(fn, id);
    const instruction *terminator = block_terminator(fn, id);
    bool is_known = source->edge_count == 0 || edges[0].probability != UNKNOWN_PROBABILITY;
    if (is_known)
        return;

    float total = 0;
    for (uint32_t i = 0; i < source->edge_count; i++) {
        float weight =
            i == 0 && terminator->op == WEFT_OP_BRANCH ? weight_of_condition(fn, terminator) : 1;
        if (block_at(fn, edges[i].target)->is_cold && !source->is_cold)
            weight = COLD_WEIGHT;
        else if (leaves_loop(facts, id, edges[i].target))
            weight = 1 / (EXPECTED_TURNS - 1);
        edges[i].probability = weight;
        total += weight;
    }
    for (uint32_t i = 0; i < source->edge_count; i++)
        edges[i].probability /= total;
}

/* Sums what flows along forward edges, each loop's header multiplying by its `turns`. Leaves in
 * `returning` the part of each header's frequency that comes back to it. */
static void propagate(function *fn, const analysis *facts, const float *turns, float *returning)
{
    const graph_order *order = &facts->order;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        block_at(fn, id)->frequency = id == ENTRY_BLOCK;
        returning[id] = 0;
    }
    for (uint32_t i = 0; i < order->count; i++) {
        block_id id = order->reverse_postorder[i];
        block *source = block_at(fn, id);
        float frequency = source->frequency * turns[id];
        source->frequency = MAX(MIN(frequency, HIGHEST_FREQUENCY), LOWEST_FREQUENCY);
        for (uint32_t k = 0; k < source->edge_count; k++) {
            edge out = block_edges(fn, id)[k];
            float flow = source->frequency * out.probability;
            if (is_retreating(order, id, out.target))
                returning[out.target] += flow / block_at(fn, out.target)->frequency;
            else
                block_at(fn, out.target)->frequency += flow;
        }
    }
}

/* A loop's turns follow from the flow that returns to its header, which is right once the turns of
 * the loops inside it are. So each round settles one more level of nesting. */
static void estimate_frequencies(function *fn, const analysis *facts)
{
    enum { MOST_ROUNDS = 6, MOST_TURNS = 1000 };
    float *turns = arena_array(fn->memory, float, fn->blocks.count);
    float *returning = arena_array(fn->memory, float, fn->blocks.count);
    uint32_t deepest = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        turns[id] = 1;
        deepest = MAX(deepest, is_reachable(&facts->order, id) ? facts->loops.depth[id] : 0);
    }

    propagate(fn, facts, turns, returning);
    for (uint32_t round = 0; round < MIN(deepest, MOST_ROUNDS); round++) {
        for (block_id id = 0; id < fn->blocks.count; id++) {
            bool is_measurable =
                is_loop_header(&facts->loops, id) && !facts->loops.is_irreducible[id];
            if (is_measurable)
                turns[id] = 1 / MAX(1 - returning[id], 1.0F / MOST_TURNS);
            else if (returning[id] > 0)
                turns[id] = 1 / MAX(1 - returning[id], 1 / EXPECTED_TURNS);
        }
        propagate(fn, facts, turns, returning);
    }
}

analysis analyze_frequencies(function *fn)
{
    analysis facts = analyze_order(fn);
    facts.loops = graph_loops(fn->memory, &facts.flow, &facts.order);
    bool is_known = fn->has_frequencies && fn->is_numbered;
    fn->has_frequencies = false;
    if (is_known)
        return facts;

    spread_coldness(fn, &facts);
    for (uint32_t i = 0; i < facts.order.count; i++)
        estimate_probabilities(fn, &facts, facts.order.reverse_postorder[i]);
    estimate_frequencies(fn, &facts);
    return facts;
}

float work_of(const function *fn)
{
    float work = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const block *each = block_at(fn, id);
        work += each->frequency * (float)(each->end - each->first);
    }
    return work;
}

const analysis *known_facts(function *fn)
{
    if (!fn->facts) {
        analysis facts = analyze_frequencies(fn);
        facts.dominators = graph_dominators(fn->memory, &facts.flow, &facts.order);
        fn->facts = arena_copy(fn->memory, &facts, sizeof facts);
    }
    return fn->facts;
}
