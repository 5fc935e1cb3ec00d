/* Unrolls, whole, the short loops of known length that index an invocation's own arrays or ask for
 * it. Their indices then become constants, and the arrays can live in registers; see arrays.c.
 *
 * Requires a pruned program in SSA form. Copies it through the builder, which folds the counters
 * and the tests, and leaves a program with cells, as the translation does. */
#include "spirv/compute/program/program.h"

/* In nodes: of one loop when it is unrolled, and of what all of them add. */
enum { LARGEST_LOOP = 1500, MOST_GROWTH = 20000, LARGEST_PROGRAM = 200000 };
enum { DEEPEST_EXPRESSION = 6, MOST_TURNS = 64, MOST_COUNTERS = 32 };

typedef struct loop_facts {
    uint64_t size;
    bool would_gain;
    bool is_unrolled;
} loop_facts;

/* ---- Counting the turns ---- */

typedef struct trial {
    program *p;
    block_id header;
    scalar_id counters[MOST_COUNTERS]; /* by phi of the header: a constant, or none */
} trial;

/* Gives a constant, or none. */
static scalar_id value_in_trial(const trial *turn, scalar_id x, uint32_t depth)
{
    node n = *node_of(turn->p, x);
    const index_vector *phis = &turn->p->blocks.items[turn->header].phis;
    for (uint32_t i = 0; n.op == NODE_PHI && i < MIN(phis->count, MOST_COUNTERS); i++)
        if (phis->items[i] == x.id)
            return turn->counters[i];
    if (n.op >= NODE_CONSTANT || depth == 0)
        return n.op == NODE_CONSTANT ? x : NO_SCALAR;
    scalar_id operands[3];
    for (uint32_t k = 0; k < n.operand_count; k++) {
        operands[k] = value_in_trial(turn, n.operands[k], depth - 1);
        if (!operands[k].id)
            return NO_SCALAR;
    }
    n.operands = operands;
    return program_fold(turn->p, &n);
}

static trial next_turn(const trial *turn, uint32_t input)
{
    trial next = {turn->p, turn->header, {{0}}};
    const index_vector *phis = &turn->p->blocks.items[turn->header].phis;
    for (uint32_t i = 0; i < MIN(phis->count, MOST_COUNTERS); i++)
        next.counters[i] = value_in_trial(
            turn, turn->p->nodes.items[phis->items[i]].operands[input], DEEPEST_EXPRESSION);
    return next;
}

/* How often the loop begins, if that branch is sure to leave it soon; else 0. */
static uint32_t turns_until(program *p, block_id header, const block *test)
{
    trial turn = next_turn(&(trial){p, header, {{0}}}, 0);
    for (uint32_t count = 1; count <= MOST_TURNS + 1; count++) {
        scalar_id truth = value_in_trial(&turn, test->selector, DEEPEST_EXPRESSION);
        if (!truth.id)
            return 0;
        if (!loop_holds(p, header, test->edges.items[node_of(p, truth)->bits == 0].target))
            return count;
        turn = next_turn(&turn, 1);
    }
    return 0;
}

/* The test is the first branch of the loop, or the last. */
static uint32_t count_turns(program *p, block_id header)
{
    block_id latch = p->blocks.items[header].latch;
    const block_id tests[] = {header, latch == header ? header : p->dominators.parent[latch]};
    uint32_t count = 0;
    for (uint32_t i = 0; i < COUNT_OF(tests) && !count; i++) {
        const block *test = &p->blocks.items[tests[i]];
        if (test->ending == END_BRANCH && test->loop == header)
            count = turns_until(p, header, test);
    }
    return count;
}

static bool indexes_own_array(const node *n)
{
    return (n->op == NODE_LOAD || n->op == NODE_STORE) && n->access->index_count > 0 &&
           (n->access->span.region == REGION_PRIVATE || n->access->span.region == REGION_CONSTANTS);
}

/* From the last block to the first, so that inner loops come before those around them. */
static bool choose_loops(program *p, loop_facts *loops)
{
    uint64_t growth = 0;
    bool has_chosen = false;
    for (block_id id = p->blocks.count; id-- > 0;) {
        const block *self = &p->blocks.items[id];
        if (self->loop == NO_INDEX)
            continue;
        loop_facts *loop = &loops[self->loop];
        loop->size += 1 + self->nodes.count + (self->ending == END_BARRIER ? LARGEST_LOOP : 0);
        loop->would_gain |= self->asks_to_unroll;
        for (uint32_t i = 0; i < self->nodes.count; i++)
            loop->would_gain |= indexes_own_array(&p->nodes.items[self->nodes.items[i]]);
        if (self->loop != id)
            continue;

        bool may_fit = loop->would_gain && loop->size <= LARGEST_LOOP && growth < MOST_GROWTH;
        uint64_t size = may_fit ? count_turns(p, id) * loop->size : 0;
        loop->is_unrolled = size > 0 && size <= LARGEST_LOOP + loop->size;
        has_chosen |= loop->is_unrolled;
        growth += loop->is_unrolled ? size - loop->size : 0;
        if (self->outer != NO_INDEX) {
            loops[self->outer].size += loop->is_unrolled ? size : loop->size + LARGEST_LOOP;
            loops[self->outer].would_gain |= loop->would_gain;
        }
    }
    return has_chosen;
}

/* ---- Copying ---- */

typedef struct copier {
    const program *old;
    program *p;
    const loop_facts *loops;
    scalar_id *values; /* by old node: its latest copy */
    uint32_t *cells;   /* by old phi or kept value */
    block_id *blocks;  /* by old block: the copy to which edges now lead, or NO_INDEX */
    block_id last;     /* in the new order */
} copier;

static uint32_t cell_of(copier *c, scalar_id x)
{
    if (c->cells[x.id] == NO_INDEX)
        c->cells[x.id] = program_cell(c->p, node_of(c->old, x)->type);
    return c->cells[x.id];
}

static void copy_node(copier *c, scalar_id x);

static scalar_id copy_of(copier *c, scalar_id x)
{
    const node *n = node_of(c->old, x);
    if (n->op == NODE_CONSTANT)
        return program_constant(c->p, n->type, n->bits);
    if (n->op == NODE_KEPT)
        return program_get(c->p, cell_of(c, x));
    if (is_floating(n) && !c->values[x.id].id)
        copy_node(c, x);
    return c->values[x.id];
}

static void copy_node(copier *c, scalar_id x)
{
    node n = *node_of(c->old, x);
    scalar_id *operands = arena_array(c->p->memory, scalar_id, n.operand_count);
    for (uint32_t k = 0; k < n.operand_count; k++)
        operands[k] = copy_of(c, n.operands[k]);
    n.operands = operands;
    n.is_used = n.is_shared = false;
    c->p->place = n.place;
    if (n.op == NODE_KEPT) {
        program_set(c->p, cell_of(c, x), operands[0]);
        return;
    }
    scalar_id folded = program_fold(c->p, &n);
    c->values[x.id] = folded.id ? folded : program_add(c->p, n);
    for (uint32_t i = 0; n.op == NODE_LOAD && i < part_count(n.access); i++)
        copy_node(c, (scalar_id){x.id + 1 + i});
}

/* The header of an unrolled loop has one way in each time, so its phis need no cells. */
static block_id copy_edge(copier *c, edge out)
{
    const index_vector *phis = &c->old->blocks.items[out.target].phis;
    scalar_id *inputs = arena_array(c->p->memory, scalar_id, phis->count);
    for (uint32_t i = 0; i < phis->count; i++)
        inputs[i] = copy_of(c, c->old->nodes.items[phis->items[i]].operands[out.input]);
    for (uint32_t i = 0; i < phis->count; i++) {
        if (c->loops[out.target].is_unrolled)
            c->values[phis->items[i]] = inputs[i];
        else
            program_set(c->p, cell_of(c, (scalar_id){phis->items[i]}), inputs[i]);
    }
    if (c->blocks[out.target] == NO_INDEX)
        c->blocks[out.target] = program_block(c->p, NO_INDEX);
    return c->blocks[out.target];
}

static void copy_ending(copier *c, const block *self)
{
    scalar_id selector = self->selector.id ? copy_of(c, self->selector) : NO_SCALAR;
    uint32_t taken = program_known_edge(c->p, self, selector);
    block_id *targets = arena_array(c->p->memory, block_id, self->edges.count);
    for (uint32_t i = 0; i < self->edges.count; i++)
        if (taken == NO_INDEX || taken == i)
            targets[i] = copy_edge(c, self->edges.items[i]);
    c->p->place = self->place;
    for (uint32_t i = 0; i < self->edges.count; i++)
        if (taken == NO_INDEX || taken == i)
            program_end(c->p, taken == i ? END_JUMP : self->ending, targets[i]);
    if (taken != NO_INDEX)
        return;
    block *made = &c->p->blocks.items[c->p->block];
    made->selector = selector;
    made->probability = self->probability;
    made->cases = self->cases;
}

static void copy_block(copier *c, block_id id)
{
    const block *self = &c->old->blocks.items[id];
    if (id > 0)
        program_place_block(c->p, c->last, c->blocks[id]);
    c->last = c->p->block = c->blocks[id];
    if (self->latch == NO_INDEX || c->loops[id].is_unrolled)
        c->blocks[id] = NO_INDEX;
    for (uint32_t i = 0; i < self->phis.count && !c->loops[id].is_unrolled; i++)
        c->values[self->phis.items[i]] =
            program_get(c->p, cell_of(c, (scalar_id){self->phis.items[i]}));
    for (uint32_t i = 0; i < self->nodes.count; i++)
        if (c->old->nodes.items[self->nodes.items[i]].op != NODE_PART)
            copy_node(c, (scalar_id){self->nodes.items[i]});
    copy_ending(c, self);
}

/* No loop that stays lies within one that is unrolled, so its header is visited only once. */
static void copy_program(copier *c)
{
    c->blocks[0] = program_block(c->p, NO_INDEX);
    for (block_id id = 0; id < c->old->blocks.count;) {
        if (c->blocks[id] != NO_INDEX)
            copy_block(c, id);
        block_id header = c->old->blocks.items[id].loop;
        bool goes_back = header != NO_INDEX && c->old->blocks.items[header].latch == id &&
                         c->loops[header].is_unrolled && c->blocks[header] != NO_INDEX;
        id = goes_back ? header : id + 1;
    }
}

bool unroll_loops(program *p)
{
    loop_facts *loops = arena_zeroed(p->memory, loop_facts, p->blocks.count);
    if (p->nodes.count > LARGEST_PROGRAM || p->has_staying_cells || !choose_loops(p, loops))
        return false;
    program old = *p;
    program_clear(p);
    copy_program(&(copier){&old, p, loops, arena_zeroed(p->memory, scalar_id, old.nodes.count),
                           arena_unset(p->memory, uint32_t, old.nodes.count),
                           arena_unset(p->memory, block_id, old.blocks.count), 0});
    return true;
}
