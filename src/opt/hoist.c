/* Moves what a loop does not change to the block before the loop, if that runs less often.
 *
 * As a rule only what can neither trap nor fault moves, since it may then run where it would not
 * have. A loop that has a loop_state also gives up its invariant checks, which then fail to that
 * state, and the loads that those checks protect:
 *
 *         loop_state %entry                    check (eq %tag, 5), %entry
 *     loop:                                    %x = load %p
 *         check (eq %tag, 5), %inner       loop:
 *         %x = load %p              ==>        check (lt %i, %x), %inner
 *         check (lt %i, %x), %inner            %y = load %q
 *         %y = load %q
 *
 * Nothing in the IR says which test makes a load safe. Nor is it enough to look at the tests that
 * are invariant: %tag may be a parameter that changes, though it is 5 in every turn but the first.
 * So a load passes nothing that stays behind and can end the turn: no check, trap, fault, call or
 * branch. That is why %y stays. The one exception is the test of the loop's own counter, which
 * weft_guard_loop forbids a load to rely on. */
#include "ir/types.h"
#include "opt/copy.h"
#include "opt/passes.h"

#include <math.h>

enum { MOST_LEVELS = 4 }; /* of loops that one value leaves */
#define LEAST_GAIN 1.5F

typedef struct hoister {
    function *fn;
    const analysis *facts;
    const uint32_t *loop_writes;
    block_id *preheaders; /* by header; NO_BLOCK if nothing can move there */
    block_id *homes; /* by value: the block to which it could move, or else its own; for one outside
                        all loops, the entry */
    value_id *guards;   /* by header: its loop_state, if it has one */
    bool *holds_checks; /* by block: from here on, checks stay in the loop */
    bool *holds_loads;  /* by block: something that stays has been passed, so loads stay too */
    bool *moves;
    float saving;           /* in instructions, for each run of the function */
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
    return op_is(ins->op, IS_LOAD) ? ins->access & WEFT_MOVABLE && !has_effect(ins)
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
    return !op_is(ins->op, IS_LOAD) || ins->access & WEFT_INVARIANT ||
           !(h->loop_writes[header] >> (ins->access & WEFT_ALIAS_MASK) & 1);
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

/* Beside the average instruction, many of which make no code. */
static float cost_of(const instruction *ins)
{
    return class_of(ins->op) == CLASS_INTEGER || class_of(ins->op) == CLASS_SHIFT ? 1 : 8;
}

/* A check behind an invariant branch would fail for the runs that never take that branch. */
static bool starts_holding_checks(const hoister *h, block_id id)
{
    block_id header = h->facts->loops.header[id];
    block_id above = h->facts->dominators.parent[id];
    if (header == NO_BLOCK || header == id || !h->guards[header])
        return false;
    const instruction *fork = block_terminator(h->fn, above);
    return h->facts->loops.header[above] != header || h->holds_checks[above] ||
           (predecessor_count(h->facts, id) == 1 &&
            (fork->op == WEFT_OP_BRANCH || fork->op == WEFT_OP_SWITCH) &&
            is_invariant(h, fork, header));
}

/* Whether the value is the sum or difference of `parameter` and a constant. */
static bool is_step_of(const function *fn, value_id value, value_id parameter)
{
    const instruction *ins = instruction_at(fn, value);
    return (ins->op == WEFT_OP_ADD || ins->op == WEFT_OP_SUB) && ins->operands[0] == parameter &&
           instruction_at(fn, ins->operands[1])->op == WEFT_OP_CONST &&
           constant_bits(instruction_at(fn, ins->operands[1])) != 0;
}

/* Whether the value is a parameter of the header that every turn steps, or its stepped value. */
static bool is_counter(const hoister *h, value_id value, block_id header)
{
    enum { MOST_PREDECESSORS = 8 };
    const instruction *ins = instruction_at(h->fn, value);
    if (is_step_of(h->fn, value, ins->operands[0]))
        ins = instruction_at(h->fn, value = ins->operands[0]);
    if (ins->op != WEFT_OP_PARAMETER || ins->block != header ||
        predecessor_count(h->facts, header) > MOST_PREDECESSORS)
        return false;
    for_each_neighbour (predecessor, h->facts->flow.predecessors, header) {
        const value_id *arguments = pool_items(h->fn, block_terminator(h->fn, predecessor)->list);
        if (predecessor != h->preheaders[header] &&
            !is_step_of(h->fn, arguments[ins->immediate], value))
            return false;
    }
    return true;
}

static bool ends_in_test_of_counter(const hoister *h, block_id id, block_id header)
{
    const instruction *fork = block_terminator(h->fn, id);
    if (fork->op != WEFT_OP_BRANCH)
        return false;
    const edge *edges = block_edges(h->fn, id);
    const instruction *test = instruction_at(h->fn, fork->operands[0]);
    bool leaves_loop = !loop_contains(&h->facts->loops, header, edges[0].target) ||
                       !loop_contains(&h->facts->loops, header, edges[1].target);
    return leaves_loop && is_integer_comparison(test->op) &&
           (is_counter(h, test->operands[0], header) || is_counter(h, test->operands[1], header));
}

static bool starts_holding_loads(const hoister *h, block_id id)
{
    block_id header = h->facts->loops.header[id];
    if (header == NO_BLOCK || header == id || !h->guards[header])
        return false;
    for_each_neighbour (predecessor, h->facts->flow.predecessors, id)
        if (h->facts->loops.header[predecessor] != header || h->holds_loads[predecessor] ||
            (block_at(h->fn, predecessor)->edge_count > 1 &&
             !ends_in_test_of_counter(h, predecessor, header)))
            return true;
    return false;
}

static bool can_end_turn(const instruction *ins)
{
    if (op_is(ins->op, IS_LOAD | IS_STORE | IS_ATOMIC))
        return ins->access & WEFT_MAY_FAULT;
    return ins->op == WEFT_OP_CHECK || ins->op == WEFT_OP_TRAP_IF || op_is(ins->op, IS_CALL) ||
           ins->op == WEFT_OP_ALLOCATE || class_of(ins->op) == CLASS_DIVISION;
}

/* These leave only their innermost loop. A check that always fails marks code that has not run. */
static void consider_guarded(hoister *h, block_id id, value_id value)
{
    instruction *ins = instruction_at(h->fn, value);
    block_id header = h->facts->loops.header[id];
    bool is_check = ins->op == WEFT_OP_CHECK;
    bool is_read = ins->op == WEFT_OP_ASSUME ||
                   (op_is(ins->op, IS_LOAD) && !has_effect(ins) && !h->holds_loads[id]);
    if (header == NO_BLOCK || !h->guards[header] || !(is_check || is_read) || h->holds_checks[id] ||
        !is_invariant(h, ins, header))
        return;
    block_id above = h->preheaders[header];
    if (block_at(h->fn, above)->frequency * LEAST_GAIN >= block_at(h->fn, id)->frequency ||
        (is_check && instruction_at(h->fn, ins->operands[0])->op == WEFT_OP_CONST)) {
        h->holds_checks[id] = true;
        return;
    }
    if (is_check) {
        ins->operands[1] = instruction_at(h->fn, h->guards[header])->operands[0];
        h->fn->positions.items[value] = h->fn->positions.items[h->guards[header]];
    }
    h->homes[value] = above;
    h->moves[value] = true;
    h->saving = INFINITY;
    vector_push(h->fn->memory, &h->candidates, (index_pair){above, value});
}

static void consider(hoister *h, block_id id, value_id value)
{
    const instruction *ins = instruction_at(h->fn, value);
    h->homes[value] = id;
    if (!is_movable(ins)) {
        consider_guarded(h, id, value);
        h->holds_loads[id] |= !h->moves[value] && can_end_turn(ins);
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
        h->saving += h->moves[value] ? block_at(h->fn, id)->frequency * cost_of(ins) : 0;
    }
}

/* Returns, by block, the values that move to its end. */
static pair_vector choose_movers(hoister *h)
{
    const graph_order *order = &h->facts->order;
    for (uint32_t i = 0; i < order->count; i++) {
        block_id id = order->reverse_postorder[i];
        if (h->facts->loops.header[id] == NO_BLOCK)
            continue;
        if (is_loop_header(&h->facts->loops, id)) {
            h->preheaders[id] = find_preheader(h, id);
            h->guards[id] = h->preheaders[id] == NO_BLOCK
                                ? NO_VALUE
                                : find_loop_guard(h->fn, h->preheaders[id]);
        }
        h->holds_checks[id] = starts_holding_checks(h, id);
        h->holds_loads[id] = starts_holding_loads(h, id);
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
        .holds_checks = arena_zeroed(fn->memory, bool, fn->blocks.count),
        .holds_loads = arena_zeroed(fn->memory, bool, fn->blocks.count),
        .moves = arena_zeroed(fn->memory, bool, fn->code.count),
    };
    pair_vector movers = choose_movers(&h);
    if (!is_worth_a_copy(fn, h.saving))
        return fn;

    adjacency arrivals = adjacency_from_pairs(fn->memory, fn->blocks.count, &movers);
    copier c = copier_new(fn);
    while (copy_next_block(&c)) {
        for_each_instruction (value, fn, c.block) {
            if (value + 1 == block_at(fn, c.block)->end)
                for_each_neighbour (moved, arrivals, c.block)
                    copy_instruction(&c, moved);
            if (h.homes[value] == c.block || !h.moves[value] ||
                facts->loops.header[c.block] == NO_BLOCK)
                copy_instruction(&c, value);
        }
    }
    return finish_copy(&c);
}
