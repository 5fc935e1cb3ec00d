/* A counter is a parameter of a header that a turn steps up or down. Two things are guessed of it:
 * that it never passes the value with which it entered, and that it never passes the limit with
 * which a way out of the loop compares it. The second matters where the test comes last:
 *
 *         branch (lt_s 0, %n), loop(0), done
 *     loop(%i):                                        guessed: 0 <= %i, and %i < %n
 *         %j = add %i, 1
 *         branch (ne %j, %n), loop(%j), done
 */
#include "opt/induction.h"

#include "opt/demote.h"

enum { MOST_FOR_A_LOOP = 12, MOST_PREDECESSORS_SEEN = 4, DEEPEST_MERGE = 2 };

typedef struct guesser {
    const function *fn;
    const analysis *facts;
    const block_id *homes;
    uint8_t *counts; /* by header */
    bool *is_tested; /* by parameter */
    loop_invariants made;
    pair_vector places;
} guesser;

static void add_guess(guesser *g, block_id header, invariant guessed)
{
    if (g->counts[header] == MOST_FOR_A_LOOP)
        return;
    g->counts[header]++;
    vector_push(g->fn->memory, &g->places, (index_pair){header, g->made.all.count});
    vector_push(g->fn->memory, &g->made.all, guessed);
}

static value_id argument_for(const function *fn, value_id parameter, block_id source)
{
    return pool_items(fn,
                      block_terminator(fn, source)->list)[instruction_at(fn, parameter)->immediate];
}

/* How `value` seems to be ordered with the counter from which it is made; 0 if it is not. A step by
 * an unknown amount is believed only of a counter that ends its loop. */
/* NOLINTNEXTLINE(misc-no-recursion): it is a few levels deep */
static uint32_t direction_of(const guesser *g, value_id counter, value_id value, uint32_t depth)
{
    const instruction *ins = instruction_at(g->fn, value);
    if ((ins->op == WEFT_OP_ADD || ins->op == WEFT_OP_SUB) && ins->operands[0] == counter) {
        const instruction *amount = instruction_at(g->fn, ins->operands[1]);
        bool is_constant = amount->op == WEFT_OP_CONST;
        bool falls = (ins->op == WEFT_OP_SUB) != (is_constant && constant_signed(amount) < 0);
        return !is_constant && !g->is_tested[counter] ? 0 : falls ? SIGNED_LESS : SIGNED_GREATER;
    }
    if (ins->op != WEFT_OP_PARAMETER || depth == 0)
        return 0;

    uint32_t direction = 0;
    uint32_t count = predecessor_count(g->facts, ins->block);
    const block_id *sources = adjacency_list(g->facts->flow.predecessors, ins->block);
    for (uint32_t i = 0; i < MIN(count, MOST_PREDECESSORS_SEEN); i++) {
        value_id argument = argument_for(g->fn, value, sources[i]);
        if (argument != counter)
            direction |= direction_of(g, counter, argument, depth - 1);
    }
    return direction;
}

static void guess_directions(guesser *g, block_id header)
{
    block_id entrance = g->facts->dominators.parent[header];
    for_each_neighbour (predecessor, g->facts->flow.predecessors, header)
        if (predecessor != entrance && !is_retreating(&g->facts->order, predecessor, header))
            return;
    for (uint32_t i = 0; i < block_at(g->fn, header)->parameters.count; i++) {
        value_id counter = block_parameters(g->fn, header)[i];
        uint32_t direction = direction_of(g, counter, counter, DEEPEST_MERGE + 1);
        if (direction == SIGNED_LESS || direction == SIGNED_GREATER)
            add_guess(
                g, header,
                (invariant){counter, argument_for(g->fn, counter, entrance), direction | EQUAL});
    }
}

/* A test of the counter itself for less or greater tells the rest of the turn all that it needs. */
static void guess_limit(guesser *g, block_id header, uint32_t op, value_id tested, value_id limit)
{
    const instruction *ins = instruction_at(g->fn, tested);
    value_id counter = ins->op == WEFT_OP_ADD || ins->op == WEFT_OP_SUB ? ins->operands[0] : tested;
    if (instruction_at(g->fn, counter)->op != WEFT_OP_PARAMETER || g->homes[counter] != header ||
        !is_integer_type(ins->type))
        return;
    g->is_tested[counter] = true;
    block_id home = g->homes[limit];
    if ((counter != tested || is_equality(op)) &&
        (home == NO_BLOCK || (home != header && dominates(&g->facts->dominators, home, header))))
        add_guess(
            g, header,
            (invariant){counter, limit, counter == tested ? EQUAL : orderings_of(op) & EQUAL});
}

static void guess_from_exit(guesser *g, block_id header, block_id id)
{
    const instruction *fork = block_terminator(g->fn, id);
    if (fork->op != WEFT_OP_BRANCH)
        return;
    const instruction *test = instruction_at(g->fn, fork->operands[0]);
    bool stays_if_true = loop_contains(&g->facts->loops, header, block_edges(g->fn, id)[0].target);
    bool stays_if_false = loop_contains(&g->facts->loops, header, block_edges(g->fn, id)[1].target);
    if (stays_if_true == stays_if_false || !is_integer_comparison(test->op))
        return;
    uint32_t op = stays_if_true ? test->op : comparison_negated(test->op);
    guess_limit(g, header, op, test->operands[0], test->operands[1]);
    guess_limit(g, header, op, test->operands[1], test->operands[0]);
}

loop_invariants guess_invariants(const function *fn, const analysis *facts)
{
    guesser g = {fn, facts, .counts = arena_zeroed(fn->memory, uint8_t, fn->blocks.count),
                 .is_tested = arena_zeroed(fn->memory, bool, fn->code.count)};
    for (uint32_t i = facts->order.count; i-- > 0;) {
        block_id id = facts->order.reverse_postorder[i];
        block_id header = facts->loops.header[id];
        if (header == NO_BLOCK || facts->loops.is_irreducible[header])
            continue;
        g.homes = g.homes ? g.homes : find_homes(fn, &facts->order);
        guess_from_exit(&g, header, id);
        if (id == header)
            guess_directions(&g, header);
    }
    g.made.of_header = adjacency_from_pairs(fn->memory, fn->blocks.count, &g.places);
    return g.made;
}
