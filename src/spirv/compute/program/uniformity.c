/* Finds which values and branches are the same in all lanes, and where lanes wait.
 *
 * In lanes, the blocks run in their structured order. Lanes that a branch sends ahead wait at its
 * target, while the earliest block at which there are any lanes runs, under a mask of those. So
 * lanes meet again at merge blocks, at continue targets and after calls. A uniform branch stays a
 * branch, unless it would pass a block at which others may be waiting; then its lanes wait too:
 *
 *     loop {
 *         if (mine) {              lanes for which it is false wait at `join`
 *             if (ours) break;     uniform, but `join` must run first: they wait at `done`
 *         }
 *         join:
 *     }
 *     done:                        so the loop is divergent, and a phi here varies
 *
 * This is partial linearization (Moll and Hack, 2018), which the structured order makes simple:
 * the blocks during which lanes may wait at a block are an interval that ends there.
 *
 * Shapes and waits depend on each other. Both start from the best case, and sweeps over the program
 * make them worse until they hold. That takes a few more sweeps than loops are nested. */
#include "spirv/compute/program/plan.h"

/* After these, one last sweep assumes the worst of every phi and edge. */
enum { MOST_SWEEPS = 24 };

typedef struct analysis {
    plan how;
    bool has_changed;
    bool assumes_worst;
    index_vector open; /* blocks whose next wait has not been found yet */
} analysis;

static void find_next_waits(analysis *a)
{
    block_plan *blocks = a->how.blocks;
    a->open.count = 0;
    for (block_id id = 0; id < a->how.p->blocks.count; id++) {
        while (a->open.count && vector_last(&a->open) >= blocks[id].waits_since)
            blocks[vector_pop(&a->open)].next_wait = id;
        blocks[id].next_wait = NO_INDEX;
        vector_push(a->how.p->memory, &a->open, id);
    }
}

/* Lanes that have left a loop wait through all of its later turns. */
static void note_wait(analysis *a, block_id origin, block_id target)
{
    const program *p = a->how.p;
    block_id since = origin + 1;
    for (block_id loop = p->blocks.items[origin].loop;
         loop != NO_INDEX && !loop_holds(p, loop, target); loop = p->blocks.items[loop].outer) {
        a->has_changed |= !a->how.blocks[loop].is_divergent_loop;
        a->how.blocks[loop].is_divergent_loop = true;
        since = loop;
    }
    a->has_changed |= since < a->how.blocks[target].waits_since;
    a->how.blocks[target].waits_since = MIN(since, a->how.blocks[target].waits_since);
}

static void note_edges(analysis *a, block_id id)
{
    const block *self = &a->how.p->blocks.items[id];
    bool all_wait = a->assumes_worst || ends_divergently(&a->how, self);
    for (uint32_t i = 0; i < self->edges.count; i++) {
        block_id target = self->edges.items[i].target;
        bool is_next = self->edges.count == 1 && target == id + 1;
        if (target > id && !is_next && (all_wait || a->how.blocks[id].next_wait < target))
            note_wait(a, id, target);
    }
}

/* What goes round a loop may get worse only a few times. */
static shape widened(shape old, shape next)
{
    if (old.spread == SPREAD_UNKNOWN)
        return next;
    next = shapes_joined(old, next);
    if (next.most > MAX(old.most, 1))
        next.most = UINT32_MAX;
    if (next.zeros < old.zeros)
        next.zeros = next.zeros < 3 ? 0 : old.zeros > 6 ? MIN(next.zeros, 6) : 3;
    return next;
}

static void update_phi(analysis *a, uint32_t index)
{
    const node *phi = &a->how.p->nodes.items[index];
    shape joined = {0};
    for (uint32_t k = 0; k < phi->operand_count; k++)
        joined = shapes_joined(joined, shape_of(&a->how, phi->operands[k]));
    if (a->how.blocks[phi->block].waits_since != NO_INDEX)
        joined = varying_shape(joined.most);
    shape old = a->how.shapes[index];
    if (a->how.p->blocks.items[phi->block].latch != NO_INDEX) {
        joined = a->assumes_worst ? varying_shape(UINT32_MAX) : widened(old, joined);
        a->has_changed |=
            joined.spread != old.spread || joined.zeros != old.zeros || joined.most != old.most;
    }
    a->how.shapes[index] = joined;
}

static void sweep(analysis *a)
{
    const program *p = a->how.p;
    a->has_changed = false;
    for (block_id id = 0; id < p->blocks.count; id++) {
        const block *self = &p->blocks.items[id];
        for (uint32_t i = 0; i < self->phis.count; i++)
            update_phi(a, self->phis.items[i]);
        for (uint32_t i = 0; i < self->nodes.count; i++) {
            uint32_t index = self->nodes.items[i];
            shape found = shape_of_node(&a->how, &p->nodes.items[index]);
            if (p->nodes.items[index].op == NODE_KEPT)
                a->has_changed |= found.spread != a->how.shapes[index].spread;
            a->how.shapes[index] = found;
        }
        note_edges(a, id);
    }
    find_next_waits(a);
}

plan plan_for(const program *p, uint32_t width)
{
    analysis a = {.how = {p, width, arena_zeroed(p->memory, shape, p->nodes.count),
                          arena_array(p->memory, block_plan, p->blocks.count)}};
    for (block_id id = 0; id < p->blocks.count; id++)
        a.how.blocks[id] = (block_plan){NO_INDEX, NO_INDEX, false};
    for (uint32_t i = 0; i < p->nodes.count; i++) {
        if (width == 1)
            a.how.shapes[i] = (shape){SPREAD_UNIFORM, .most = UINT32_MAX};
        else if (is_floating(&p->nodes.items[i]))
            a.how.shapes[i] = shape_of_node(&a.how, &p->nodes.items[i]);
    }
    if (width == 1)
        return a.how;

    a.has_changed = true;
    for (uint32_t i = 0; i < MOST_SWEEPS && a.has_changed; i++)
        sweep(&a);
    if (a.has_changed) {
        a.assumes_worst = true;
        for (block_id id = 0; id < p->blocks.count; id++)
            note_edges(&a, id);
        sweep(&a);
    }
    return a.how;
}
