/* Removes the traps, checks and branches that the ranges and relations of integers decide.
 *
 *         jump loop(0)
 *     loop(%i):
 *         branch (lt_s %i, %length), body, done
 *     body:
 *         trap_if (ge_u %i, %length)            goes: 0 <= %i < %length
 *         trap_if (add_overflows %i, 1)         goes: %i is less than some i32
 *         jump loop(add %i, 1)
 *
 * A walk down the dominator tree learns from each branch and guard that it passes. That gives
 * %i < %length in the body, but not 0 <= %i, which takes induction. Solving for a fixed point would
 * need widening, and many rounds. So a first walk assumes nothing of a loop's parameters, and only
 * notes which of them are stepped in one direction without overflow. The second knows that such a
 * parameter never passes the value that it entered with, and it makes the changes.
 *
 * This comes after `hoist`. A check that it removes may have protected a load, which must not be
 * moved afterwards. */
#include "ir/fold.h"
#include "opt/knowledge.h"
#include "opt/passes.h"
#include "opt/surgery.h"

/* What the back edges do to a parameter. */
enum { MAY_RISE = 1, MAY_FALL = 2 };

typedef struct range_walk {
    function *fn;
    const analysis *facts;
    block_id *order; /* a preorder of the dominator tree, with each block after its forward edges */
    knowledge known;
    uint8_t *trends; /* by parameter */
    bool is_final;
    weft_builder *b; /* NULL until a branch is decided */
    bool has_changed;
} range_walk;

/* ---- Parameters ---- */

static const value_id *arguments_from(const range_walk *w, block_id predecessor)
{
    return pool_items(w->fn, block_terminator(w->fn, predecessor)->list);
}

static uint8_t trend_of(const range_walk *w, value_id parameter, value_id argument)
{
    const instruction *step = instruction_at(w->fn, argument);
    if (argument == parameter)
        return 0;
    if (step->op != WEFT_OP_ADD || step->operands[0] != parameter ||
        !is_exact(&w->known, WEFT_OP_ADD, parameter, step->operands[1]))
        return MAY_RISE | MAY_FALL;
    interval amount = interval_of(&w->known, step->operands[1]);
    return (amount.high > 0 ? MAY_RISE : 0) | (amount.low < 0 ? MAY_FALL : 0);
}

/* A forward edge widens the parameters' intervals, which wait there for their block. */
static void pass_arguments(range_walk *w, block_id id)
{
    const function *fn = w->fn;
    block_id target = block_edges(fn, id)->target;
    bool is_back = is_retreating(&w->facts->order, id, target);
    for (uint32_t i = 0; i < block_at(fn, target)->parameters.count; i++) {
        value_id parameter = block_parameters(fn, target)[i];
        value_id argument = arguments_from(w, id)[i];
        interval *waiting = &w->known.intervals[parameter];
        if (!is_integer_type(type_of(fn, parameter)))
            continue;
        if (!is_back)
            *waiting = interval_hull(*waiting, interval_of(&w->known, argument));
        else if (!w->is_final)
            w->trends[parameter] |= dominates(&w->facts->dominators, target, id)
                                        ? trend_of(w, parameter, argument)
                                        : MAY_RISE | MAY_FALL;
    }
}

/* The one block that enters a loop, or NO_BLOCK. Sets `*is_loop` if any edge comes back. */
static block_id find_sole_entrance(const range_walk *w, block_id id, bool *is_loop)
{
    uint32_t count = 0;
    block_id entrance = NO_BLOCK;
    for_each_neighbour (predecessor, w->facts->flow.predecessors, id) {
        if (is_retreating(&w->facts->order, predecessor, id)) {
            *is_loop = true;
        } else {
            entrance = predecessor;
            count++;
        }
    }
    return count == 1 ? entrance : NO_BLOCK;
}

static void open_parameters(range_walk *w, block_id id)
{
    bool is_loop = false;
    block_id entrance = find_sole_entrance(w, id, &is_loop);
    for (uint32_t i = 0; i < block_at(w->fn, id)->parameters.count; i++) {
        value_id parameter = block_parameters(w->fn, id)[i];
        interval *range = &w->known.intervals[parameter];
        interval whole = whole_interval(type_of(w->fn, parameter));
        uint32_t trend = !is_loop ? 0 : w->is_final ? w->trends[parameter] : MAY_RISE | MAY_FALL;
        if (is_empty(*range))
            trend = MAY_RISE | MAY_FALL;
        range->low = trend & MAY_FALL ? whole.low : range->low;
        range->high = trend & MAY_RISE ? whole.high : range->high;
        if (trend == MAY_FALL && entrance != NO_BLOCK)
            learn_ordering(&w->known, parameter, arguments_from(w, entrance)[i],
                           SIGNED_LESS | EQUAL);
    }
}

/* ---- Blocks ---- */

static void learn_from_edge(range_walk *w, block_id id)
{
    if (predecessor_count(w->facts, id) != 1)
        return;
    block_id above = w->facts->dominators.parent[id];
    const instruction *fork = block_terminator(w->fn, above);
    if (fork->op == WEFT_OP_BRANCH)
        learn_condition(&w->known, fork->operands[0], block_edges(w->fn, above)->target == id);
}

static void visit_guard(range_walk *w, value_id value)
{
    const instruction *guard = instruction_at(w->fn, value);
    bool passes_if = guard->op == WEFT_OP_CHECK;
    value_id condition = guard->operands[0];
    if (w->is_final && decide_condition(&w->known, condition) == (passes_if ? IS_TRUE : IS_FALSE)) {
        erase(w->fn, value);
        w->has_changed = true;
    }
    learn_condition(&w->known, condition, passes_if);
}

static void visit_branch(range_walk *w, block_id id)
{
    truth answer = decide_condition(&w->known, block_terminator(w->fn, id)->operands[0]);
    if (answer == IS_UNKNOWN)
        return;
    w->b = w->b ? w->b : builder_resume(w->fn);
    replace_with_jump(w->b, id, block_edges(w->fn, id)[answer == IS_FALSE].target, (pool_list){0});
    w->has_changed = true;
}

static void visit_block(range_walk *w, block_id id)
{
    open_parameters(w, id);
    learn_from_edge(w, id);
    for_each_instruction (value, w->fn, id) {
        instruction *ins = instruction_at(w->fn, value);
        if (ins->op == WEFT_OP_EXTEND_S && w->is_final &&
            interval_of(&w->known, ins->operands[0]).low >= 0)
            ins->op = WEFT_OP_EXTEND_U; /* which mostly needs no instruction */
        if (is_integer_type(ins->type))
            define_integer(&w->known, value);
        else if (ins->op == WEFT_OP_CHECK || ins->op == WEFT_OP_TRAP_IF)
            visit_guard(w, value);
        else if (ins->op == WEFT_OP_JUMP)
            pass_arguments(w, id);
        else if (ins->op == WEFT_OP_BRANCH && w->is_final)
            visit_branch(w, id);
    }
}

static void walk(range_walk *w)
{
    const function *fn = w->fn;
    for (block_id id = 0; id < fn->blocks.count; id++)
        for (uint32_t i = 0; i < block_at(fn, id)->parameters.count; i++)
            w->known.intervals[block_parameters(fn, id)[i]] = (interval){1, 0};

    /* By depth in the tree: how many facts held at the end of the open block there. */
    uint32_t *fact_counts = arena_array(fn->memory, uint32_t, w->facts->order.count);
    for (uint32_t i = 0; i < w->facts->order.count; i++) {
        uint32_t depth = w->facts->dominators.depth[w->order[i]];
        forget_facts(&w->known, depth ? fact_counts[depth - 1] : 0);
        visit_block(w, w->order[i]);
        fact_counts[depth] = w->known.facts.count;
    }
    forget_facts(&w->known, 0);
}

/* ---- The pass ---- */

/* Nothing is known of such a value but what other tests of it say. */
static bool is_opaque(const function *fn, value_id value)
{
    const instruction *ins = instruction_at(fn, value);
    return ins->op == WEFT_OP_LOAD || ins->op == WEFT_OP_CONST || ins->op == WEFT_OP_RESULT;
}

/* Without such a guard there is little to gain: compilers that emit branches have done this work.
 */
static bool guards_an_order(const function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = &fn->code.items[value];
        if (ins->op != WEFT_OP_CHECK && ins->op != WEFT_OP_TRAP_IF)
            continue;
        value_id condition = ins->operands[0];
        fold_condition(fn, &condition);
        const instruction *test = instruction_at(fn, condition);
        bool is_order = class_of(test->op) == CLASS_OVERFLOW ||
                        (is_integer_comparison(test->op) && !is_equality(test->op));
        if (is_order && !(is_opaque(fn, test->operands[0]) && is_opaque(fn, test->operands[1])))
            return true;
    }
    return false;
}

function *apply_ranges(function *fn)
{
    if (!guards_an_order(fn))
        return fn;
    const analysis *facts = known_facts(fn);
    range_walk w = {fn, facts, arena_array(fn->memory, block_id, facts->order.count),
                    knowledge_new(fn), .trends = arena_zeroed(fn->memory, uint8_t, fn->code.count)};
    bool has_loops = false;
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.reverse_postorder[i];
        w.order[facts->dominators.enter[id]] = id;
        has_loops |= is_loop_header(&facts->loops, id);
    }
    if (has_loops)
        walk(&w);
    w.is_final = true;
    walk(&w);
    if (w.has_changed)
        remove_dead_code(fn);
    return fn;
}
