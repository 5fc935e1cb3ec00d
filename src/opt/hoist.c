/* Moves what a loop does not change to the block before the loop, if that runs less often.
 *
 * Only what can neither trap nor fault moves, since it may then run where it would not have. But a
 * loop that has a loop_state also gives up its checks, which then fail to that state, and with them
 * the loads that nothing else can be guarding. */
#include "ir/types.h"
#include "opt/copy.h"
#include "opt/passes.h"

enum { MOST_LEVELS = 4 }; /* of loops that one value leaves */
#define LEAST_GAIN 1.5F

typedef struct hoister {
    function *fn;
    const analysis *facts;
    const uint32_t *loop_writes;
    block_id *preheaders; /* by header; NO_BLOCK if nothing can move there */
    block_id *homes;      /* by value: the block to which it could move, or else its own */
    value_id *guards;     /* by header: its loop_state, if it has one */
    bool *is_fenced;      /* by block: an invariant condition that stays in its loop may guard it */
    bool *moves;
    pair_vector candidates; /* of a new home and a value, each after its operands */
} hoister;

static block_id find_preheader(const hoister *h, block_id header)
{
    block_id above = h->facts->dominators.parent[header];
    for_each_neighbour (predecessor, h->facts->flow.predecessors, header)
        if (predecessor != above && !is_retreating(&h->facts->order, predecessor, header))
            return NO_BLOCK;
    bool has_room = block_terminator(h->fn, above)->op != WEFT_OP_CATCH;
    return has_room && !h->facts->loops.is_irreducible[header] ? above : NO_BLOCK;
}

static bool is_movable(const instruction *ins)
{
    return op_is(ins->op, IS_LOAD) ? ins->detail & WEFT_MOVABLE && !has_effect(ins)
                                   : op_is(ins->op, IS_PURE);
}

static bool is_invariant(const hoister *h, const instruction *ins, block_id header)
{
    for_each_operand (operand, h->fn, ins) {
        const instruction *source = instruction_at(h->fn, operand);
        if (source->op == WEFT_OP_FRAME_STATE)
            continue;
        block_id home = source->op == WEFT_OP_PARAMETER ? source->block : h->homes[operand];
        if (loop_contains(&h->facts->loops, header, home))
            return false;
    }
    if (ins->op == WEFT_OP_ASSUME)
        return h->loop_writes[header] != UINT32_MAX;
    return !op_is(ins->op, IS_LOAD) || ins->detail & WEFT_INVARIANT ||
           !(h->loop_writes[header] >> (ins->detail & WEFT_ALIAS_MASK) & 1);
}

/* Such an instruction is mostly folded into its users, and moves only along with one. */
static bool is_nearly_free(const function *fn, const instruction *ins)
{
    if (ins->op != WEFT_OP_ADD)
        return ins->op == WEFT_OP_WRAP || ins->op == WEFT_OP_EXTEND_U || is_comparison(ins->op);
    for_each_operand (operand, fn, ins) {
        uint32_t op = instruction_at(fn, operand)->op;
        if (op == WEFT_OP_CONTEXT || op == WEFT_OP_SLOT ||
            (op == WEFT_OP_CONST && ins->type == WEFT_I64))
            return true;
    }
    return false;
}

static bool starts_fenced(const hoister *h, block_id id)
{
    block_id header = h->facts->loops.header[id];
    block_id above = h->facts->dominators.parent[id];
    if (header == NO_BLOCK || header == id || !h->guards[header])
        return false;
    const instruction *fork = block_terminator(h->fn, above);
    return h->facts->loops.header[above] != header || h->is_fenced[above] ||
           (predecessor_count(h->facts, id) == 1 &&
            (fork->op == WEFT_OP_BRANCH || fork->op == WEFT_OP_SWITCH) &&
            is_invariant(h, fork, header));
}

/* These leave only their innermost loop. A check that always fails marks code that has not run. */
static void consider_guarded(hoister *h, block_id id, value_id value)
{
    instruction *ins = instruction_at(h->fn, value);
    block_id header = h->facts->loops.header[id];
    bool is_check = ins->op == WEFT_OP_CHECK;
    bool is_read = ins->op == WEFT_OP_ASSUME || (op_is(ins->op, IS_LOAD) && !has_effect(ins));
    if (header == NO_BLOCK || !h->guards[header] || !(is_check || is_read) || h->is_fenced[id] ||
        !is_invariant(h, ins, header))
        return;
    block_id above = h->preheaders[header];
    if (block_at(h->fn, above)->frequency * LEAST_GAIN >= block_at(h->fn, id)->frequency ||
        (is_check && instruction_at(h->fn, ins->operands[0])->op == WEFT_OP_CONST)) {
        h->is_fenced[id] = true;
        return;
    }
    if (is_check) {
        ins->operands[1] = instruction_at(h->fn, h->guards[header])->operands[0];
        h->fn->positions.items[value] = h->fn->positions.items[h->guards[header]];
    }
    h->homes[value] = above;
    h->moves[value] = true;
    vector_push(h->fn->memory, &h->candidates, (index_pair){above, value});
}

static void consider(hoister *h, block_id id, value_id value)
{
    const instruction *ins = instruction_at(h->fn, value);
    h->homes[value] = id;
    if (!is_movable(ins)) {
        consider_guarded(h, id, value);
        return;
    }
    block_id header = h->facts->loops.header[id];
    for (uint32_t level = 0;
         level < MOST_LEVELS && header != NO_BLOCK && is_invariant(h, ins, header); level++) {
        block_id above = h->preheaders[header];
        if (above != NO_BLOCK && block_at(h->fn, above)->frequency * LEAST_GAIN <
                                     block_at(h->fn, h->homes[value])->frequency)
            h->homes[value] = above;
        header = h->facts->loops.parent[header];
    }
    if (h->homes[value] != id) {
        vector_push(h->fn->memory, &h->candidates, (index_pair){h->homes[value], value});
        h->moves[value] = !is_nearly_free(h->fn, ins);
    }
}

/* Returns, by block, the values that move to its end. */
static pair_vector choose_movers(hoister *h)
{
    const graph_order *order = &h->facts->order;
    for (uint32_t i = 0; i < order->count; i++) {
        block_id id = order->reverse_postorder[i];
        if (is_loop_header(&h->facts->loops, id)) {
            h->preheaders[id] = find_preheader(h, id);
            h->guards[id] = h->preheaders[id] == NO_BLOCK
                                ? NO_VALUE
                                : find_loop_guard(h->fn, h->preheaders[id]);
        }
        h->is_fenced[id] = starts_fenced(h, id);
        for_each_instruction (value, h->fn, id)
            consider(h, id, value);
    }
    for (uint32_t i = h->candidates.count; i-- > 0;)
        if (h->moves[h->candidates.items[i].item])
            for_each_operand (operand, h->fn, instruction_at(h->fn, h->candidates.items[i].item))
                h->moves[operand] = true;

    pair_vector movers = {0};
    for (uint32_t i = 0; i < h->candidates.count; i++)
        if (h->moves[h->candidates.items[i].item])
            vector_push(h->fn->memory, &movers, h->candidates.items[i]);
    return movers;
}

static bool has_loops(const analysis *facts)
{
    for (uint32_t i = 0; i < facts->order.count; i++)
        if (is_loop_header(&facts->loops, facts->order.reverse_postorder[i]))
            return true;
    return false;
}

function *hoist_invariants(function *fn)
{
    const analysis *facts = known_facts(fn);
    if (!has_loops(facts))
        return fn;
    hoister h = {
        .fn = fn,
        .facts = facts,
        .loop_writes = find_loop_writes(fn, facts),
        .preheaders = arena_array(fn->memory, block_id, fn->blocks.count),
        .homes = arena_zeroed(fn->memory, block_id, fn->code.count),
        .guards = arena_zeroed(fn->memory, value_id, fn->blocks.count),
        .is_fenced = arena_zeroed(fn->memory, bool, fn->blocks.count),
        .moves = arena_zeroed(fn->memory, bool, fn->code.count),
    };
    pair_vector movers = choose_movers(&h);
    if (movers.count == 0)
        return fn;

    adjacency arrivals = adjacency_from_pairs(fn->memory, fn->blocks.count, &movers);
    copier c = copier_new(fn);
    while (copy_next_block(&c)) {
        for_each_instruction (value, fn, c.block) {
            if (value + 1 == block_at(fn, c.block)->end)
                for_each_neighbour (moved, arrivals, c.block)
                    copy_instruction(&c, moved);
            if (h.homes[value] == c.block || !h.moves[value])
                copy_instruction(&c, value);
        }
    }
    return c.b->fn;
}
