/* Removes the traps, checks, branches and masks that the ranges and relations of integers decide.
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
 * need widening, and many rounds. So such things are guessed (induction.c), and the walk assumes
 * them at each header and tries to prove them on each edge back to it. If it proves all, they hold.
 * If not, it weakens those that failed and starts again, having changed nothing. This is the method
 * of Flanagan and Leino, "Houdini, an Annotation Assistant for ESC/Java" (2001).
 *
 * This comes after `hoist`. A check that it removes may have protected a load, which must not be
 * moved afterwards. */
#include "ir/fold.h"
#include "opt/induction.h"
#include "opt/knowledge.h"
#include "opt/passes.h"
#include "opt/range_tests.h"
#include "opt/surgery.h"

enum { MOST_WALKS = 3 };             /* after which one more assumes nothing */
#define LEAST_SHARE_OF_GUARDS 0.004F /* among the instructions that run */

typedef enum change_kind {
    DROPS_GUARD,
    TAKES_EDGE,
    BECOMES_OPERAND,
    BECOMES_OPERATION
} change_kind;

typedef struct change {
    change_kind kind;
    block_id block;
    value_id value;
    uint32_t choice; /* the place of the edge or the operand, or the operation */
} change;

typedef struct range_walk {
    function *fn;
    const analysis *facts;
    block_id *order; /* a preorder of the dominator tree, with each block after its forward edges */
    knowledge known;
    loop_invariants invariants;

    /* What the current walk has found. */
    block_id block;
    bool is_proved;
    VECTOR(change) changes;
    claim_vector claims; /* only if the function tests its ranges */
} range_walk;

/* ---- Parameters ---- */

static const value_id *arguments_from(const range_walk *w, block_id predecessor)
{
    return pool_items(w->fn, block_terminator(w->fn, predecessor)->list);
}

static void try_invariants(range_walk *w, block_id header, bool is_back)
{
    for_each_neighbour (i, w->invariants.of_header, header) {
        invariant *guessed = &w->invariants.all.items[i];
        value_id argument =
            arguments_from(w, w->block)[instruction_at(w->fn, guessed->parameter)->immediate];
        if (guessed->orderings == ANY_ORDERING)
            continue;
        uint32_t seen = argument == guessed->other
                            ? EQUAL
                            : orderings_between(&w->known, argument, guessed->other);
        w->is_proved &= !is_back || !(seen & ~guessed->orderings);
        guessed->orderings |= seen;
    }
}

/* What an instruction gives whatever its operands are, but for constants. */
static interval sure_interval(const range_walk *w, value_id value)
{
    const instruction *ins = instruction_at(w->fn, value);
    if (ins->op == WEFT_OP_CONST)
        return interval_of(&w->known, value);
    interval operands[2];
    for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
        const instruction *operand = instruction_at(w->fn, fixed_operand_or_none(ins, i));
        operands[i] = operand->op == WEFT_OP_CONST ? interval_of(&w->known, ins->operands[i])
                                                   : whole_interval(operand->type);
    }
    return interval_of_result(ins, operands[0], operands[1]);
}

/* A forward edge widens the parameters' intervals, which wait there for their block. */
static void pass_arguments(range_walk *w)
{
    const function *fn = w->fn;
    block_id target = block_edges(fn, w->block)->target;
    bool is_back = is_retreating(&w->facts->order, w->block, target);
    try_invariants(w, target, is_back);
    for (uint32_t i = 0; !is_back && i < block_at(fn, target)->parameters.count; i++) {
        interval *waiting = &w->known.intervals[block_parameters(fn, target)[i]];
        *waiting = interval_hull(*waiting, interval_of(&w->known, arguments_from(w, w->block)[i]));
    }
}

static void open_parameters(range_walk *w)
{
    block_id id = w->block;
    bool is_header = is_loop_header(&w->facts->loops, id);
    for (uint32_t i = 0; i < block_at(w->fn, id)->parameters.count; i++) {
        value_id parameter = block_parameters(w->fn, id)[i];
        interval *range = &w->known.intervals[parameter];
        if (is_empty(*range) || !is_integer_type(type_of(w->fn, parameter)))
            *range = whole_interval(type_of(w->fn, parameter));
        else if (is_header)
            for_each_neighbour (source, w->facts->flow.predecessors, id)
                if (is_retreating(&w->facts->order, source, id) &&
                    arguments_from(w, source)[i] != parameter)
                    *range = interval_hull(*range, sure_interval(w, arguments_from(w, source)[i]));
    }
    for_each_neighbour (i, w->invariants.of_header, id) {
        invariant guessed = w->invariants.all.items[i];
        if (guessed.orderings != ANY_ORDERING)
            learn_ordering(&w->known, guessed.parameter, guessed.other, guessed.orderings);
    }
}

/* ---- Claims, for a test at run time ---- */

static void add_claim(range_walk *w, range_claim claim)
{
    if (w->fn->tests_ranges && claim.orderings != ANY_ORDERING)
        vector_push(w->fn->memory, &w->claims, claim);
}

static void claim_operands(range_walk *w, value_id user)
{
    const instruction *ins = instruction_at(w->fn, user);
    for_each_operand (used, w->fn, ins) {
        if (!is_integer_type(type_of(w->fn, used)))
            continue;
        interval range = interval_of(&w->known, used);
        interval whole = whole_interval(type_of(w->fn, used));
        if (range.low > whole.low)
            add_claim(w, (range_claim){user, used, NO_VALUE, SIGNED_GREATER | EQUAL, range.low});
        if (range.high < whole.high)
            add_claim(w, (range_claim){user, used, NO_VALUE, SIGNED_LESS | EQUAL, range.high});
    }
    if (is_integer_comparison(ins->op) && is_integer_type(type_of(w->fn, ins->operands[0])))
        add_claim(w, (range_claim){user, ins->operands[0], ins->operands[1],
                                   .orderings = orderings_between(&w->known, ins->operands[0],
                                                                  ins->operands[1])});
}

static truth decide_and_claim(range_walk *w, value_id user, value_id condition)
{
    truth answer = decide_condition(&w->known, condition);
    if (answer != IS_UNKNOWN)
        add_claim(w, (range_claim){user, condition,
                                   .orderings =
                                       orderings_of(answer == IS_TRUE ? WEFT_OP_NE : WEFT_OP_EQ)});
    return answer;
}

/* ---- Blocks ---- */

static void add_change(range_walk *w, change_kind kind, value_id value, uint32_t choice)
{
    vector_push(w->fn->memory, &w->changes, (change){kind, w->block, value, choice});
}

static bool lies_within(interval range, int64_t low, int64_t high)
{
    return low <= range.low && range.high <= high;
}

/* An unsigned extension mostly needs no instruction, and an unsigned division tests less. */
static void seek_cheaper(range_walk *w, value_id value)
{
    const instruction *ins = instruction_at(w->fn, value);
    const knowledge *known = &w->known;
    switch (ins->op) {
    case WEFT_OP_EXTEND_S:
        if (interval_of(known, ins->operands[0]).low >= 0)
            add_change(w, BECOMES_OPERATION, value, WEFT_OP_EXTEND_U);
        break;
    case WEFT_OP_DIV_S:
    case WEFT_OP_REM_S:
        if (interval_of(known, ins->operands[0]).low >= 0 &&
            interval_of(known, ins->operands[1]).low >= 0)
            add_change(w, BECOMES_OPERATION, value,
                       ins->op == WEFT_OP_DIV_S ? WEFT_OP_DIV_U : WEFT_OP_REM_U);
        break;
    case WEFT_OP_EXTEND8_S:
    case WEFT_OP_EXTEND16_S: {
        int64_t most = ins->op == WEFT_OP_EXTEND8_S ? INT8_MAX : INT16_MAX;
        if (lies_within(interval_of(known, ins->operands[0]), ~most, most))
            add_change(w, BECOMES_OPERAND, value, 0);
        break;
    }
    case WEFT_OP_AND:
        if (is_within_mask(interval_of(known, ins->operands[0]),
                           interval_of(known, ins->operands[1])))
            add_change(w, BECOMES_OPERAND, value, 0);
        break;
    case WEFT_OP_SELECT: {
        truth answer = decide_and_claim(w, value, ins->operands[2]);
        if (answer != IS_UNKNOWN)
            add_change(w, BECOMES_OPERAND, value, answer == IS_FALSE);
        break;
    }
    default:
        break;
    }
}

static void learn_from_edge(range_walk *w)
{
    if (predecessor_count(w->facts, w->block) != 1)
        return;
    block_id above = w->facts->dominators.parent[w->block];
    const instruction *fork = block_terminator(w->fn, above);
    if (fork->op == WEFT_OP_BRANCH)
        learn_condition(&w->known, fork->operands[0],
                        block_edges(w->fn, above)->target == w->block);
}

static void visit_guard(range_walk *w, value_id value)
{
    const instruction *guard = instruction_at(w->fn, value);
    bool passes_if = guard->op == WEFT_OP_CHECK;
    if (decide_and_claim(w, value, guard->operands[0]) == (passes_if ? IS_TRUE : IS_FALSE))
        add_change(w, DROPS_GUARD, value, 0);
    else
        learn_condition(&w->known, guard->operands[0], passes_if);
}

static void visit_branch(range_walk *w, value_id value)
{
    truth answer = decide_and_claim(w, value, instruction_at(w->fn, value)->operands[0]);
    if (answer != IS_UNKNOWN)
        add_change(w, TAKES_EDGE, value, answer == IS_FALSE);
}

static void visit_block(range_walk *w)
{
    open_parameters(w);
    learn_from_edge(w);
    for_each_instruction (value, w->fn, w->block) {
        const instruction *ins = instruction_at(w->fn, value);
        if (w->fn->tests_ranges && !op_is(ins->op, IS_CALL))
            claim_operands(w, value);
        if (is_integer_type(ins->type)) {
            seek_cheaper(w, value);
            define_integer(&w->known, value);
        } else if (ins->op == WEFT_OP_CHECK || ins->op == WEFT_OP_TRAP_IF) {
            visit_guard(w, value);
        } else if (ins->op == WEFT_OP_JUMP) {
            pass_arguments(w);
        } else if (ins->op == WEFT_OP_BRANCH) {
            visit_branch(w, value);
        }
    }
}

/* Returns whether it has proved all that it has assumed. */
static bool walk(range_walk *w)
{
    const function *fn = w->fn;
    w->is_proved = true;
    w->changes.count = w->claims.count = 0;
    for (block_id id = 0; id < fn->blocks.count; id++)
        for (uint32_t i = 0; i < block_at(fn, id)->parameters.count; i++)
            w->known.intervals[block_parameters(fn, id)[i]] = (interval){1, 0};

    /* By depth in the tree: how many facts held at the end of the open block there. */
    uint32_t *fact_counts = arena_array(fn->memory, uint32_t, w->facts->order.count);
    for (uint32_t i = 0; i < w->facts->order.count; i++) {
        w->block = w->order[i];
        uint32_t depth = w->facts->dominators.depth[w->block];
        forget_facts(&w->known, depth ? fact_counts[depth - 1] : 0);
        visit_block(w);
        fact_counts[depth] = w->known.facts.count;
    }
    forget_facts(&w->known, 0);
    return w->is_proved;
}

/* ---- The pass ---- */

static void make_changes(const range_walk *w)
{
    function *fn = w->fn;
    weft_builder *b = NULL;
    value_id *substitutes = NULL;
    for (uint32_t i = 0; i < w->changes.count; i++) {
        change next = w->changes.items[i];
        switch (next.kind) {
        case DROPS_GUARD:
            erase(fn, next.value);
            break;
        case TAKES_EDGE:
            b = b ? b : builder_resume(fn);
            replace_with_jump(b, next.block, block_edges(fn, next.block)[next.choice].target,
                              (pool_list){0});
            break;
        case BECOMES_OPERAND:
            substitutes =
                substitutes ? substitutes : arena_zeroed(fn->memory, value_id, fn->code.count);
            substitutes[next.value] = instruction_at(fn, next.value)->operands[next.choice];
            break;
        case BECOMES_OPERATION:
            instruction_at(fn, next.value)->op = (uint16_t)next.choice;
        }
    }
    if (substitutes)
        substitute(fn, substitutes);
}

static function *infer_ranges(function *fn)
{
    const analysis *facts = known_facts(fn);
    range_walk w = {fn, facts, arena_array(fn->memory, block_id, facts->order.count),
                    knowledge_new(fn), .invariants = guess_invariants(fn, facts)};
    for (uint32_t i = 0; i < facts->order.count; i++)
        w.order[facts->dominators.enter[facts->order.preorder[i]]] = facts->order.preorder[i];
    for (uint32_t walks = 1; !walk(&w); walks++)
        for (uint32_t i = 0; walks == MOST_WALKS && i < w.invariants.all.count; i++)
            w.invariants.all.items[i].orderings = ANY_ORDERING;

    make_changes(&w);
    if (w.claims.count)
        fn = add_range_tests(fn, &w.claims);
    if (w.changes.count)
        remove_dead_code(fn);
    return fn;
}

/* Nothing is known of such a value but what other tests of it say. */
static bool is_opaque(const function *fn, value_id value)
{
    uint32_t op = instruction_at(fn, value)->op;
    return op == WEFT_OP_LOAD || op == WEFT_OP_CONST || op == WEFT_OP_RESULT;
}

static bool guards_an_order(const function *fn, const instruction *guard)
{
    value_id condition = guard->operands[0];
    fold_condition(fn, &condition);
    const instruction *test = instruction_at(fn, condition);
    bool is_order = class_of(test->op) == CLASS_OVERFLOW ||
                    (is_integer_comparison(test->op) && !is_equality(test->op));
    return is_order && !(is_opaque(fn, test->operands[0]) && is_opaque(fn, test->operands[1]));
}

/* How often such guards run. Without them there is little to gain: compilers that emit branches
 * have done this work. */
static float count_guards(const function *fn)
{
    float count = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++) {
            const instruction *ins = instruction_at(fn, value);
            if ((ins->op == WEFT_OP_CHECK || ins->op == WEFT_OP_TRAP_IF) &&
                guards_an_order(fn, ins))
                count += block_at(fn, id)->frequency;
        }
    }
    return count;
}

function *apply_ranges(function *fn)
{
    known_facts(fn);
    return fn->tests_ranges || count_guards(fn) > LEAST_SHARE_OF_GUARDS * work_of(fn)
               ? infer_ranges(fn)
               : fn;
}
