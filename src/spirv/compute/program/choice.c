/* Chooses between lanes and one invocation at a time, by an estimate of what each would cost.
 *
 * In lanes a block runs once for a subgroup if any lane wants it, and some operations cost more. So
 * lanes lose where few of them are active for long, as in the cases of a wide switch. */
#include "spirv/compute/program/plan.h"

#include <math.h>

enum {
    TURNS_OF_A_LOOP = 8,
    DEEPEST_EXPRESSION = 6,
    MISPREDICTION = 6,             /* the mean cost of a branch on which neighbours differ */
    LARGEST_PRIVATE_SIZE = 1 << 16 /* beyond which a copy for each lane would flood the cache */
};

typedef struct cost {
    double alone;
    double in_lanes;
} cost;

static cost cost_of_access(const plan *how, const node *n)
{
    uint32_t offsets[LANES];
    spread found = spread_of_access(how, n, offsets);
    double parts = part_count(n->access);
    if (n->op == NODE_ATOMIC)
        return (cost){8, found == SPREAD_UNIFORM && n->access->update == WEFT_OP_ADD ? 20 : 80};
    if (found == SPREAD_UNIFORM || (found == SPREAD_STEPPED && offsets[LANES - 1] < VECTOR_SIZE))
        return (cost){2 + parts, 3 + parts};
    return (cost){2 + parts, (found == SPREAD_STEPPED ? 8 : 20) + 4 * parts};
}

static cost cost_of_node(const plan *how, scalar_id x)
{
    const node *n = node_of(how->p, x);
    if (n->op == NODE_LOAD || n->op == NODE_STORE || n->op == NODE_ATOMIC)
        return cost_of_access(how, n);
    if (n->op == NODE_PART)
        return (cost){0, 0};
    if (n->op == NODE_CLEAR)
        return (cost){n->access->span.size / 32.0, n->access->span.size / 4.0};
    if (!is_varying(how, x))
        return (cost){1, 1};
    bool divides = n->op == WEFT_OP_DIV_S || n->op == WEFT_OP_DIV_U || n->op == WEFT_OP_REM_S ||
                   n->op == WEFT_OP_REM_U;
    if (divides)
        return (cost){6, is_wide(n->type) ? 80 : 14};
    return (cost){1, is_wide(n->type) ? 3 : 1.25};
}

static cost cost_of_block(const plan *how, const block *self)
{
    cost sum = {1, 1 + self->phis.count};
    if (ends_divergently(how, self))
        sum = (cost){sum.alone + MISPREDICTION,
                     sum.in_lanes + 2 * (self->edges.count + self->cases.count)};
    for (uint32_t i = 0; i < self->nodes.count; i++) {
        cost each = cost_of_node(how, (scalar_id){self->nodes.items[i]});
        sum = (cost){sum.alone + each.alone, sum.in_lanes + each.in_lanes};
    }
    return sum;
}

/* The share of a block's lanes that take an edge, when any do. */
static double share_of_edge(const plan *how, block_id id, uint32_t index)
{
    const program *p = how->p;
    const block *self = &p->blocks.items[id];
    if (!ends_divergently(how, self))
        return 1;
    for (uint32_t i = 0; self->loop != NO_INDEX && i < MIN(self->edges.count, 2); i++)
        if (!loop_holds(p, self->loop, self->edges.items[i].target))
            return i == index ? 1 : 0.75;
    const node *test = node_of(p, self->selector);
    bool picks_one = (test->op == WEFT_OP_EQ || test->op == WEFT_OP_NE) &&
                     shape_of(how, test->operands[0]).spread == SPREAD_STEPPED;
    if (self->ending == END_BRANCH && picks_one)
        return (index == 0) == (test->op == WEFT_OP_EQ) ? 1.0 / LANES : 1 - 1.0 / LANES;
    return 1.0 / self->edges.count;
}

static bool lanes_pay(const plan *how)
{
    const program *p = how->p;
    uint32_t count = p->interface->invocation_count;
    double lanes = (double)count * LANES / (double)align_up(count, LANES);
    double *shares = arena_zeroed(p->memory, double, p->blocks.count);
    double *turns = arena_array(p->memory, double, p->blocks.count);
    cost total = {0};
    for (block_id id = 0; id < p->blocks.count; id++) {
        const block *self = &p->blocks.items[id];
        block_id around = self->loop == id ? self->outer : self->loop;
        turns[id] =
            (around == NO_INDEX ? 1 : turns[around]) * (self->loop == id ? TURNS_OF_A_LOOP : 1);
        turns[id] = fmin(turns[id], 1e9);
        shares[id] = how->blocks[id].next_wait == NO_INDEX
                         ? 1
                         : fmin(shares[id], shares[p->dominators.parent[id]]);
        cost each = cost_of_block(how, self);
        double test = how->blocks[id].waits_since == NO_INDEX ? 0 : 3;
        total.alone += turns[id] * shares[id] * lanes * each.alone;
        total.in_lanes += turns[id] * (test + fmin(shares[id] * lanes, 1) * each.in_lanes);
        for (uint32_t i = 0; i < self->edges.count; i++)
            if (self->edges.items[i].target > id)
                shares[self->edges.items[i].target] += shares[id] * share_of_edge(how, id, i);
    }
    return total.in_lanes < total.alone;
}

static bool is_invariant(const program *p, scalar_id x, block_id loop, uint32_t depth)
{
    const node *n = node_of(p, x);
    if (is_floating(n) || !loop_holds(p, loop, n->block))
        return true;
    bool may_be = n->op < NODE_CONSTANT && depth > 0;
    for (uint32_t k = 0; may_be && k < n->operand_count; k++)
        may_be = is_invariant(p, n->operands[k], loop, depth - 1);
    return may_be;
}

/* Whether it asks the same of the same place in every turn, as the taking of a lock does. A counter
 * does not, nor a retried update, which expects something else each time. */
static bool polls(const program *p, const node *n, block_id loop)
{
    if (n->op != NODE_ATOMIC || !n->is_used)
        return n->op == NODE_FENCE;
    uint64_t addend = 1;
    program_is_constant(p, n->operands[n->operand_count - 1], &addend);
    bool may_poll = n->access->update != WEFT_OP_ADD || addend == 0;
    for (uint32_t k = 0; may_poll && k < n->operand_count; k++)
        may_poll = is_invariant(p, n->operands[k], loop, DEEPEST_EXPRESSION);
    return may_poll;
}

/* A lock that one invocation spins on while another of its subgroup holds it would never be freed
 * in lanes, for the holder waits at the end of the loop. */
static bool may_spin(const plan *how)
{
    const program *p = how->p;
    for (block_id id = 0; id < p->blocks.count; id++) {
        const block *self = &p->blocks.items[id];
        if (self->loop == NO_INDEX || !how->blocks[self->loop].is_divergent_loop)
            continue;
        for (uint32_t i = 0; i < self->nodes.count; i++)
            if (polls(p, &p->nodes.items[self->nodes.items[i]], self->loop))
                return true;
    }
    return false;
}

/* Which of two racing stores wins may depend on the choice, so a reproducible run makes none. */
plan choose_plan(program *p)
{
    const shader_source *source = p->source;
    if (p->has_meetings || (source->lanes == WEFT_SPIRV_LANES_ALWAYS && !source->has_huge_buffer))
        return plan_for(p, LANES);
    if (source->lanes == WEFT_SPIRV_LANES_NEVER || source->is_reproducible ||
        source->has_huge_buffer || p->interface->invocation_count == 1 ||
        p->private_size > LARGEST_PRIVATE_SIZE || p->has_staying_cells)
        return plan_for(p, 1);
    plan in_lanes = plan_for(p, LANES);
    return lanes_pay(&in_lanes) && !may_spin(&in_lanes) ? in_lanes : plan_for(p, 1);
}
