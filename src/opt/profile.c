/* Entries and loop headers are counted anyway, to find what is hot. Every other block runs as often
 * as the edges into it, so a branch needs only one counter. If a header has run 1,000 times and the
 * counter on its rarer edge says 10, then its other edge was taken 990 times, and that in turn is
 * the count of the block behind it. */
#include "opt/profile.h"

#include "opt/loop_entry.h"
#include "opt/surgery.h"

enum { LIGHTEST_TICK = 8, HEAVIEST_TICK = 64 };

/* ---- The plan ---- */

static bool is_dead_end(const function *fn, block_id id)
{
    return block_at(fn, id)->edge_count == 0 && block_terminator(fn, id)->op == WEFT_OP_TRAP;
}

/* A counter is best where it runs seldom, and where it needs no block of its own. */
static uint32_t cost_of_counting(const function *fn, const analysis *facts, block_id target)
{
    if (is_dead_end(fn, target))
        return 0;
    return block_at(fn, target)->is_cold ? 1 : predecessor_count(facts, target) == 1 ? 2 : 3;
}

static void plan_edges(const function *fn, counter_plan *plan, block_id id)
{
    const block *source = block_at(fn, id);
    const edge *edges = block_edges(fn, id);
    uint32_t op = block_terminator(fn, id)->op;
    uint32_t derived = op == WEFT_OP_SWITCH ? NO_INDEX : 0;
    if (op == WEFT_OP_BRANCH)
        derived = cost_of_counting(fn, &plan->facts, edges[0].target) <=
                  cost_of_counting(fn, &plan->facts, edges[1].target);

    for (uint32_t i = 0; i < source->edge_count; i++) {
        uint32_t *counter = &plan->edge_counters[source->first_edge + i];
        if (i == derived)
            *counter = DERIVED;
        else if (op != WEFT_OP_CATCH && !is_dead_end(fn, edges[i].target))
            *counter = plan->shape.edge_count++;
        plan->shape.hash = plan->shape.hash * 31 + ((uint64_t)*counter << 32 | edges[i].target);
    }
}

static bool is_header(const analysis *facts, block_id id)
{
    for_each_neighbour (predecessor, facts->flow.predecessors, id)
        if (is_retreating(&facts->order, predecessor, id))
            return true;
    return false;
}

counter_plan plan_counters(function *fn)
{
    counter_plan plan = {analyze_order(fn),
                         .edge_counters = arena_unset(fn->memory, uint32_t, fn->edges.count)};
    for (uint32_t i = 0; i < plan.facts.order.count; i++) {
        block_id id = plan.facts.order.reverse_postorder[i];
        if (is_header(&plan.facts, id))
            vector_push(fn->memory, &plan.headers, id);
        plan_edges(fn, &plan, id);
    }
    for (value_id value = 0; value < fn->code.count; value++)
        if (fn->code.items[value].op == WEFT_OP_COUNT_TARGET)
            vector_push(fn->memory, &plan.targets, value);
    plan.shape.tick_count = 1 + plan.headers.count;
    plan.shape.table_count = plan.targets.count;
    return plan;
}

static void name_tables(function *fn, const counter_plan *plan, const counters *counts)
{
    for (uint32_t i = 0; i < plan->targets.count; i++)
        instruction_at(fn, plan->targets.items[i])->immediate =
            offset_in_counters(counts, &counts->tables[i]);
}

/* ---- Counting ---- */

static void count_edge(weft_builder *b, const analysis *facts, block_id from, uint32_t place,
                       uint32_t offset)
{
    function *fn = b->fn;
    instruction count = {WEFT_OP_COUNT, .immediate = offset};
    block_id target = block_edges(fn, from)[place].target;
    if (predecessor_count(facts, target) == 1) {
        instruction *opening = instruction_at(fn, block_at(fn, target)->first);
        assert(opening->op == WEFT_OP_NOP);
        *opening = count;
    } else {
        split_edge(b, from, place);
        build_instruction(b, count);
        build_jump(b, target, NULL);
    }
}

static uint32_t weight_of(uint32_t length)
{
    return MAX(MIN(length, HEAVIEST_TICK), LIGHTEST_TICK);
}

/* Front ends mostly build a loop's blocks together, so that its span tells its size. */
static uint32_t span_of_loop(const function *fn, const analysis *facts, block_id header)
{
    value_id first = block_at(fn, header)->first;
    value_id end = first;
    for_each_neighbour (predecessor, facts->flow.predecessors, header)
        end = MAX(end, block_at(fn, predecessor)->end);
    return end - first;
}

void describe_ticks(const function *fn, const counter_plan *plan, const handover *state,
                    const counters *counts)
{
    counts->ticks[0].weight = weight_of(fn->code.count);
    for (uint32_t i = 0; i < plan->headers.count; i++) {
        tick *counter = &counts->ticks[1 + i];
        counter->block = plan->headers.items[i];
        counter->weight = weight_of(span_of_loop(fn, &plan->facts, counter->block));
        counter->can_be_entered = can_enter(fn, state, counter->block);
    }
}

void add_counters(function *fn, const counter_plan *plan, const handover *state,
                  const counters *counts, const loop_hooks *hooks)
{
    const analysis *facts = &plan->facts;
    name_tables(fn, plan, counts);
    weft_builder *b = builder_resume(fn);
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.preorder[i];
        for (uint32_t place = 0; place < block_at(fn, id)->edge_count; place++) {
            uint32_t counter = plan->edge_counters[block_at(fn, id)->first_edge + place];
            if (counter < DERIVED)
                count_edge(b, facts, id, place,
                           offset_in_counters(counts, &counts->edges[counter]));
        }
    }
    add_loop_exits(b, state, counts, hooks);
}

/* ---- Reading the counts ---- */

typedef struct reading {
    const counter_plan *plan;
    double *runs; /* by block */
    double *edges;
} reading;

static void apply_to_block(function *fn, const reading *seen, block_id id)
{
    const block *source = block_at(fn, id);
    const uint32_t *counters_here = seen->plan->edge_counters + source->first_edge;
    double counted = 0;
    for (uint32_t i = 0; i < source->edge_count; i++)
        counted += counters_here[i] < DERIVED ? seen->edges[counters_here[i]] : 0;
    uint32_t op = block_terminator(fn, id)->op;
    double total = op == WEFT_OP_SWITCH ? counted : MAX(seen->runs[id], counted);

    for (uint32_t i = 0; i < source->edge_count; i++) {
        edge *out = &block_edges(fn, id)[i];
        uint32_t counter = counters_here[i];
        double count = counter < DERIVED    ? seen->edges[counter]
                       : counter == DERIVED ? total - counted
                                            : 0;
        seen->runs[out->target] += count;
        if (total > 0 && (op == WEFT_OP_BRANCH || op == WEFT_OP_SWITCH))
            out->probability = counted_probability(count, total, source->edge_count);
    }
}

const double *apply_counts(function *fn, const counter_plan *plan, const counters *counts)
{
    name_tables(fn, plan, counts);

    /* The code may be running, so the counts are taken at one go. */
    reading seen = {plan, arena_zeroed(fn->memory, double, fn->blocks.count),
                    arena_array(fn->memory, double, plan->shape.edge_count)};
    double *turns = arena_array(fn->memory, double, plan->shape.tick_count);
    for (uint32_t i = 0; i < plan->shape.tick_count; i++)
        turns[i] = (double)tick_count(&counts->ticks[i]);
    for (uint32_t i = 0; i < plan->shape.edge_count; i++)
        seen.edges[i] = (double)counts->edges[i];

    uint32_t ticked = 0;
    for (uint32_t i = 0; i < plan->facts.order.count; i++) {
        block_id id = plan->facts.order.reverse_postorder[i];
        if (i == 0 || (ticked <= plan->headers.count && plan->headers.items[ticked - 1] == id))
            seen.runs[id] = turns[ticked++];
        apply_to_block(fn, &seen, id);
    }
    return seen.runs;
}

void drop_target_counts(function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++)
        if (fn->code.items[value].op == WEFT_OP_COUNT_TARGET)
            erase(fn, value);
}
