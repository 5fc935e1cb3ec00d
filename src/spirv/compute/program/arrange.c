/* Numbers the reachable blocks in their structured order, drops the rest, and joins those that only
 * jump to the next. Then finds their predecessors, loops and dominators. */
#include "spirv/compute/program/program.h"

/* Every edge but a back edge leads on in the order, so one walk finds all that is reachable. */
static uint32_t *count_ways_in(const program *p)
{
    uint32_t *counts = arena_zeroed(p->memory, uint32_t, p->blocks.count);
    counts[0] = 1;
    for (block_id id = 0; id != NO_INDEX; id = p->blocks.items[id].next) {
        const block *self = &p->blocks.items[id];
        for (uint32_t i = 0; counts[id] && i < self->edges.count; i++)
            counts[self->edges.items[i].target]++;
    }
    return counts;
}

static void join_blocks(program *p, block *first, const block *second)
{
    block joined = *second;
    joined.nodes = first->nodes;
    joined.asks_to_unroll = first->asks_to_unroll;
    vector_append(p->memory, &joined.nodes, second->nodes.items, second->nodes.count);
    *first = joined;
}

static void renumber(program *p)
{
    const block *old = p->blocks.items;
    const uint32_t *ways_in = count_ways_in(p);
    uint32_t *numbers = arena_unset(p->memory, uint32_t, p->blocks.count);
    p->blocks.items = arena_array(p->memory, block, p->blocks.count);
    p->blocks.capacity = p->blocks.count;
    p->blocks.count = 0;
    for (block_id id = 0; id != NO_INDEX; id = old[id].next) {
        numbers[id] = p->blocks.count;
        block *last = id > 0 ? &vector_last(&p->blocks) : NULL;
        if (ways_in[id] == 1 && last && last->ending == END_JUMP &&
            last->edges.items[0].target == id)
            join_blocks(p, last, &old[id]);
        else if (ways_in[id])
            vector_push(p->memory, &p->blocks, old[id]);
    }
    for (block_id id = 0; id < p->blocks.count; id++) {
        block *self = &p->blocks.items[id];
        for (uint32_t i = 0; i < self->edges.count; i++)
            self->edges.items[i].target = numbers[self->edges.items[i].target];
        for (uint32_t i = 0; i < self->nodes.count; i++)
            p->nodes.items[self->nodes.items[i]].block = id;
    }
}

static graph link_blocks(program *p)
{
    pair_vector edges = {0};
    for (block_id id = 0; id < p->blocks.count; id++) {
        const block *self = &p->blocks.items[id];
        for (uint32_t i = 0; i < self->edges.count; i++) {
            edge *each = &self->edges.items[i];
            block *target = &p->blocks.items[each->target];
            each->input = target->predecessors.count;
            vector_push(p->memory, &target->predecessors, id);
            vector_push(p->memory, &edges, (index_pair){id, each->target});
            if (each->target <= id)
                target->latch = id;
        }
    }
    return graph_new(p->memory, p->blocks.count, 0,
                     adjacency_from_pairs(p->memory, p->blocks.count, &edges));
}

static void find_loops(program *p)
{
    block_id loop = NO_INDEX;
    for (block_id id = 0; id < p->blocks.count; id++) {
        block *self = &p->blocks.items[id];
        if (self->latch != NO_INDEX) {
            assert(self->predecessors.count == 2 && self->predecessors.items[0] == id - 1);
            assert(loop == NO_INDEX || loop_holds(p, loop, self->latch));
            self->outer = loop;
            loop = id;
        }
        self->loop = loop;
        if (loop != NO_INDEX && p->blocks.items[loop].latch == id)
            loop = p->blocks.items[loop].outer;
    }
}

void arrange_blocks(program *p)
{
    renumber(p);
    graph flow = link_blocks(p);
    graph_order order = graph_walk(p->memory, &flow);
    p->dominators = graph_dominators(p->memory, &flow, &order);
    find_loops(p);
}
