/* The blocks and their edges; program/uniformity.c gives the method.
 *
 * A phi's inputs travel in cells of their own. An edge to a block at which lanes wait adds its
 * lanes to that block's mask, and blends its inputs with those that are there. */
#include "spirv/compute/emit/emitter.h"

/* It is quicker to run so many operations for no lane than to guess wrong whether there is one. */
enum { LONGEST_UNTESTED_BLOCK = 12 };

typedef struct walk {
    emitter *e;
    uint32_t *input_cells;   /* by phi: the first */
    uint32_t *waiting_cells; /* by block: the mask of the lanes that wait there, or NO_INDEX */
    uint32_t mask_cell;      /* takes the mask along the other edges */
    bool *is_full;           /* by block */

    /* By block, the cells that are blended later. To clear them there keeps them from seeming to be
     * live all the way from the entry. */
    adjacency fresh_cells;
} walk;

static const block *block_at(const emitter *e, block_id id)
{
    return &e->p->blocks.items[id];
}

static bool is_waited_at(const emitter *e, block_id id)
{
    return e->how->blocks[id].waits_since != NO_INDEX;
}

static block_id next_wait(const emitter *e)
{
    return e->how->blocks[e->block].next_wait;
}

static segment_id segment_new(emitter *e)
{
    vector_push(e->memory, &e->segments, weft_block_new(e->b, NULL, 0));
    return e->segments.count - 1;
}

static void segment_begin(emitter *e, segment_id id)
{
    e->segment = id;
    weft_begin(e->b, e->segments.items[id]);
}

static weft_block edge_to(emitter *e, segment_id target)
{
    vector_push(e->memory, &e->edges, (index_pair){e->segment, target});
    return e->segments.items[target];
}

/* ---- Preparing ---- */

static block_id dominator_before(const emitter *e, block_id id, block_id limit)
{
    while (id >= limit)
        id = e->p->dominators.parent[id];
    return id;
}

static void note_fresh(emitter *e, pair_vector *fresh, block_id id, uint32_t first_cell)
{
    for (uint32_t index = first_cell; index < e->cells.count; index++)
        vector_push(e->memory, fresh, (index_pair){id, index});
}

static void make_cells(walk *w, block_id id, pair_vector *fresh)
{
    emitter *e = w->e;
    const block *self = block_at(e, id);
    uint32_t first = e->cells.count;
    for (uint32_t i = 0; i < self->phis.count; i++)
        w->input_cells[self->phis.items[i]] = cells_for(e, (scalar_id){self->phis.items[i]});
    if (is_waited_at(e, id)) {
        if (e->how->blocks[id].next_wait != NO_INDEX)
            w->waiting_cells[id] = cell_new(e, WEFT_V256);
        note_fresh(e, fresh, dominator_before(e, id, e->how->blocks[id].waits_since), first);
    }
    for (uint32_t i = 0; i < self->nodes.count; i++) {
        scalar_id x = {self->nodes.items[i]};
        const node *n = node_of(e->p, x);
        if (n->op == NODE_KEPT && is_kept_apart(e->how, n)) {
            e->value_cells[x.id] = cells_for(e, x);
            note_fresh(e, fresh, (block_id)n->bits - 1, e->value_cells[x.id]);
        }
    }
}

/* ---- Edges ---- */

static void feed_phis(walk *w, edge out, weft_value mask, bool must_blend)
{
    emitter *e = w->e;
    const index_vector *phis = &block_at(e, out.target)->phis;
    for (uint32_t i = 0; i < phis->count; i++) {
        scalar_id phi = {phis->items[i]};
        held input = held_like(e, node_of(e->p, phi)->operands[out.input], phi);
        if (must_blend)
            input = blended(e, mask, input, cells_get(e, w->input_cells[phi.id], phi));
        cells_set(e, w->input_cells[phi.id], input);
    }
}

static void send_to_wait(walk *w, edge out, weft_value mask)
{
    emitter *e = w->e;
    bool others_may_wait = e->how->blocks[out.target].waits_since <= e->block;
    feed_phis(w, out, mask, others_may_wait);
    uint32_t waiting = w->waiting_cells[out.target];
    if (waiting != NO_INDEX)
        cell_set(e, waiting,
                 others_may_wait ? binary(e, WEFT_OP_V128_OR, cell_get(e, waiting), mask) : mask);
}

/* All active lanes go that way. */
static void follow(walk *w, edge out)
{
    emitter *e = w->e;
    if (is_waited_at(e, out.target))
        send_to_wait(w, out, e->mask);
    else
        feed_phis(w, out, e->mask, false);
    /* Lanes that have retired compute nonsense, and must not keep a loop going. */
    if (out.target <= e->block && !e->is_full)
        weft_branch_likely(e->b, live_lanes(e), edge_to(e, out.target), edge_to(e, next_wait(e)),
                           1);
    else
        weft_jump(e->b, edge_to(e, MIN(out.target, next_wait(e))), NULL);
}

static void end_uniformly(walk *w, const block *self)
{
    emitter *e = w->e;
    weft_block *targets = arena_array(e->memory, weft_block, self->edges.count);
    segment_id detour = e->segments.count;
    for (uint32_t i = 0; i < self->edges.count; i++) {
        edge out = self->edges.items[i];
        if (!is_waited_at(e, out.target))
            feed_phis(w, out, e->mask, false);
        targets[i] = edge_to(e, is_waited_at(e, out.target) ? segment_new(e) : out.target);
    }
    weft_value selector = scalar_of(e, self->selector);
    if (self->ending == END_SWITCH)
        build_cases(e, selector, self, targets);
    else if (self->probability >= 0)
        weft_branch_likely(e->b, selector, targets[0], targets[1], self->probability);
    else
        weft_branch(e->b, selector, targets[0], targets[1]);

    for (uint32_t i = 0; i < self->edges.count; i++) {
        if (is_waited_at(e, self->edges.items[i].target)) {
            segment_begin(e, detour++);
            follow(w, self->edges.items[i]);
        }
    }
}

static weft_value lanes_with_key(emitter *e, held selector, uint64_t key)
{
    if (!selector.high.id)
        return binary(e, WEFT_OP_I32X4_EQ, selector.low, word_in_all(e, (uint32_t)key));
    weft_value wanted = splat(e, weft_i64(e->b, (int64_t)key)).low;
    weft_value low = binary(e, WEFT_OP_I64X2_EQ, selector.low, wanted);
    return word_of(e, (held){low, binary(e, WEFT_OP_I64X2_EQ, selector.high, wanted)}, false);
}

/* For each edge, the lanes that would take it, whether they are active or not. */
static weft_value *masks_of_edges(emitter *e, const block *self)
{
    weft_value *masks = arena_array(e->memory, weft_value, self->edges.count);
    if (self->ending == END_BRANCH) {
        masks[0] = mask_of(e, self->selector);
        masks[1] = unary(e, WEFT_OP_V128_NOT, masks[0]);
        return masks;
    }
    held selector = vector_of(e, self->selector);
    for (uint32_t i = 0; i < self->edges.count; i++)
        masks[i] = word_in_all(e, i ? 0 : UINT32_MAX);
    for (uint32_t i = 0; i < self->cases.count; i++) {
        switch_case each = self->cases.items[i];
        if (each.choice == 0)
            continue;
        weft_value has_key = lanes_with_key(e, selector, each.key);
        masks[each.choice] = binary(e, WEFT_OP_V128_OR, masks[each.choice], has_key);
        masks[0] = binary(e, WEFT_OP_V128_ANDNOT, masks[0], has_key);
    }
    return masks;
}

static void end_divergently(walk *w, const block *self)
{
    emitter *e = w->e;
    const weft_value *masks = masks_of_edges(e, self);
    block_id next = next_wait(e);
    for (uint32_t i = 0; i < self->edges.count; i++) {
        send_to_wait(w, self->edges.items[i],
                     self->ending == END_BRANCH && i == 1
                         ? binary(e, WEFT_OP_V128_ANDNOT, e->mask, masks[0])
                         : binary(e, WEFT_OP_V128_AND, e->mask, masks[i]));
        next = MIN(next, self->edges.items[i].target);
    }
    weft_jump(e->b, edge_to(e, next), NULL);
}

/* Lanes that come to it without the others retire, and the others go on until they stop. */
static void end_at_barrier(emitter *e, const block *self)
{
    uint32_t stop = e->barriers.count + 1;
    barrier made = {self->edges.items[0].target, weft_block_new(e->b, NULL, 0)};
    vector_push(e->memory, &e->barriers, made);
    vector_push(e->memory, &e->interface->barrier_places, self->place);
    edge_to(e, made.after);
    if (e->is_full) {
        weft_jump(e->b, made.leave, NULL);
        return;
    }
    weft_value lanes = lane_set(e, e->mask);
    leave_if(e, binary(e, WEFT_OP_EQ, lanes, lane_set(e, present_lanes(e))), made.leave, 1);
    retire(e, (site){self->place, TRAP_BARRIER, .stop = stop}, lanes);
    weft_jump(e->b, edge_to(e, next_wait(e)), NULL);
}

static void end_block(walk *w, const block *self)
{
    emitter *e = w->e;
    weft_set_position(e->b, self->place);
    for_each_neighbour (index, w->fresh_cells, e->block)
        cell_set(e, index, weft_constant(e->b, WEFT_V256, 0));
    if (self->ending == END_OF_SHADER)
        stop_invocations(e, STOP_AT_END);
    else if (self->ending == END_BARRIER)
        end_at_barrier(e, self);
    else if (self->ending == END_JUMP || self->edges.count == 1)
        follow(w, self->edges.items[0]);
    else if (ends_divergently(e->how, self))
        end_divergently(w, self);
    else
        end_uniformly(w, self);
}

/* ---- Blocks ---- */

static bool may_run_for_none(const emitter *e, const block *self)
{
    bool leads_to_wait =
        self->ending == END_JUMP
            ? self->edges.items[0].target > e->block && is_waited_at(e, self->edges.items[0].target)
            : self->edges.count > 1 && ends_divergently(e->how, self);
    if (!leads_to_wait || self->nodes.count > LONGEST_UNTESTED_BLOCK)
        return false;
    for (uint32_t i = 0; i < self->nodes.count; i++) {
        const node *n = &e->p->nodes.items[self->nodes.items[i]];
        if (n->op != NODE_KEPT && (n->op >= NODE_CONSTANT || !has_vector_form(e->p, n)))
            return false;
    }
    return true;
}

static bool has_all_lanes(const walk *w, const block *self)
{
    const emitter *e = w->e;
    if (next_wait(e) == NO_INDEX)
        return true;
    if (is_waited_at(e, e->block) || self->latch != NO_INDEX)
        return false;
    for (uint32_t i = 0; i < self->predecessors.count; i++) {
        block_id earlier = self->predecessors.items[i];
        if (!w->is_full[earlier] && block_at(e, earlier)->ending != END_BARRIER)
            return false;
    }
    return true;
}

static void find_mask(walk *w, const block *self)
{
    emitter *e = w->e;
    uint32_t waiting = w->waiting_cells[e->block];
    e->mask =
        e->is_full ? present_lanes(e) : cell_get(e, waiting == NO_INDEX ? w->mask_cell : waiting);
    if (e->is_full || waiting != NO_INDEX)
        cell_set(e, w->mask_cell, e->mask);
    if (waiting == NO_INDEX)
        return;
    cell_set(e, waiting, weft_constant(e->b, WEFT_V256, 0));
    if (may_run_for_none(e, self))
        return;
    segment_id body = segment_new(e);
    weft_branch_likely(e->b, lane_set(e, e->mask), edge_to(e, body), edge_to(e, next_wait(e)),
                       0.875F);
    segment_begin(e, body);
}

static void emit_block(walk *w, block_id id)
{
    emitter *e = w->e;
    const block *self = block_at(e, id);
    e->block = id;
    e->is_full = w->is_full[id] = has_all_lanes(w, self);
    segment_begin(e, id);
    if (e->how->width > 1)
        find_mask(w, self);
    for (uint32_t i = 0; i < self->phis.count; i++) {
        scalar_id phi = {self->phis.items[i]};
        define_node(e, phi, cells_get(e, w->input_cells[phi.id], phi));
    }
    for (uint32_t i = 0; i < self->nodes.count; i++)
        emit_node(e, (scalar_id){self->nodes.items[i]});
    end_block(w, self);
}

void emit_blocks(emitter *e)
{
    uint32_t count = e->p->blocks.count;
    e->values = arena_array(e->memory, held, e->p->nodes.count);
    e->value_cells = arena_unset(e->memory, uint32_t, e->p->nodes.count);
    e->staying_cells = arena_unset(e->memory, uint32_t, e->p->cells.count);
    walk w = {e, arena_array(e->memory, uint32_t, e->p->nodes.count),
              arena_unset(e->memory, uint32_t, count), cell_new(e, WEFT_V256),
              .is_full = arena_array(e->memory, bool, count)};
    pair_vector fresh = {0};
    for (block_id id = 0; id < count; id++) {
        segment_new(e);
        make_cells(&w, id, &fresh);
    }
    w.fresh_cells = adjacency_from_pairs(e->memory, count, &fresh);
    for (block_id id = 0; id < count && !weft_failed(e->b); id++)
        emit_block(&w, id);
}
