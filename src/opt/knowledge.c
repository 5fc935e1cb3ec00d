/* Relations are kept as bounds: a + slack <= b, in integers that do not wrap round. A sum with a
 * constant that cannot overflow is taken apart first. So after
 *
 *     %last = add %n, -1;  branch (lt_s %i, %last)
 *
 * the bound is %i + 2 <= %n, which also answers for %i + 1 < %n.
 *
 * The facts about a value form lists, newest first, within one stack of all facts. A question looks
 * only at the newest few, and follows a chain such as a < b <= c for only a few links, so that it
 * takes constant time. */
#include "opt/knowledge.h"

#include "ir/fold.h"

enum { MOST_FACTS_SEEN = 6, LONGEST_CHAIN_OF_BOUNDS = 2 };

/* Amounts are no larger than this, so that no sum of a few can overflow. */
#define LARGEST_AMOUNT INT32_MAX
#define NO_BOUND INT64_MIN

typedef enum fact_kind {
    FACT_BOUND,     /* `detail` is the slack */
    FACT_ORDERINGS, /* that the two can have, where a bound does not say it all */
    FACT_EXACT,     /* an operation that does not overflow on the two */
    FACT_INTERVAL,  /* only narrows the subject, and is never looked for */
    FACT_KIND_COUNT,
} fact_kind;

typedef struct fact {
    value_id subject;
    value_id other;
    fact_kind kind;
    uint32_t older; /* the next of its kind about the subject, or NO_INDEX */
    int64_t detail;
    interval former; /* the subject's, before this was learned */
} fact;

static uint32_t *newest_fact(const knowledge *known, value_id value, fact_kind kind)
{
    return &known->newest[(size_t)value * FACT_KIND_COUNT + kind];
}

#define for_each_fact(each, known, value, kind)                                  \
    for (uint32_t each##_at = *newest_fact(known, value, kind), each##_seen = 0; \
         each##_at != NO_INDEX && each##_seen++ < MOST_FACTS_SEEN;               \
         each##_at = (known)->facts.items[each##_at].older)                      \
        for (const fact *(each) = &(known)->facts.items[each##_at]; (each); (each) = NULL)

knowledge knowledge_new(const function *fn)
{
    return (knowledge){
        fn, arena_array(fn->memory, interval, fn->code.count),
        .newest = arena_unset(fn->memory, uint32_t, (size_t)fn->code.count * FACT_KIND_COUNT)};
}

void forget_facts(knowledge *known, uint32_t count)
{
    while (known->facts.count > count) {
        fact last = vector_pop(&known->facts);
        *newest_fact(known, last.subject, last.kind) = last.older;
        known->intervals[last.subject] = last.former;
    }
}

/* Constants and addresses belong to no block, and so are never defined by the walk. */
static bool is_tracked(const knowledge *known, value_id value)
{
    uint32_t op = instruction_at(known->fn, value)->op;
    return !op_is(op, IS_FLOATING) || op == WEFT_OP_PARAMETER;
}

interval interval_of(const knowledge *known, value_id value)
{
    const instruction *ins = instruction_at(known->fn, value);
    if (!is_integer_type(ins->type))
        return whole_interval(WEFT_I64);
    if (ins->op == WEFT_OP_CONST)
        return (interval){constant_signed(ins), constant_signed(ins)};
    return is_tracked(known, value) ? known->intervals[value] : whole_interval(ins->type);
}

/* ---- Asking ---- */

/* Whether an add, a sub or a mul is sure not to overflow as signed. */
static bool is_exact(const knowledge *known, uint32_t op, value_id a, value_id b)
{
    for_each_fact (each, known, a, FACT_EXACT)
        if (each->detail == op && each->other == b)
            return true;
    return interval_arithmetic(op, type_of(known->fn, a), interval_of(known, a),
                               interval_of(known, b), &(interval){0});
}

static bool is_amount(int64_t number)
{
    return number >= -LARGEST_AMOUNT && number <= LARGEST_AMOUNT;
}

/* A value as base + offset, with nothing wrapping round. */
typedef struct term {
    value_id base;
    int64_t offset;
} term;

static term term_of(const knowledge *known, value_id value)
{
    const instruction *sum = instruction_at(known->fn, value);
    if (sum->op != WEFT_OP_ADD)
        return (term){value, 0};
    const instruction *amount = instruction_at(known->fn, sum->operands[1]);
    return amount->op == WEFT_OP_CONST && is_amount(constant_signed(amount)) &&
                   is_exact(known, WEFT_OP_ADD, sum->operands[0], sum->operands[1])
               ? (term){sum->operands[0], constant_signed(amount)}
               : (term){value, 0};
}

/* The greatest slack with which a chain of bounds leads from `a` to `b`, or NO_BOUND. */
/* NOLINTNEXTLINE(misc-no-recursion): the chain is short */
static int64_t follow_bounds(const knowledge *known, value_id a, value_id b, uint32_t links)
{
    int64_t best = NO_BOUND;
    for_each_fact (each, known, a, FACT_BOUND) {
        int64_t rest = each->other == b ? 0
                       : links > 0      ? follow_bounds(known, each->other, b, links - 1)
                                        : NO_BOUND;
        if (rest != NO_BOUND)
            best = MAX(best, each->detail + rest);
    }
    return best;
}

static int64_t slack_between(const knowledge *known, term a, term b)
{
    int64_t slack =
        a.base == b.base ? 0 : follow_bounds(known, a.base, b.base, LONGEST_CHAIN_OF_BOUNDS);
    return slack == NO_BOUND ? NO_BOUND : slack - a.offset + b.offset;
}

static uint32_t allowed_by_slack(int64_t slack)
{
    return slack > 0 ? SIGNED_LESS : slack == 0 ? SIGNED_LESS | EQUAL : ANY_ORDERING;
}

uint32_t orderings_between(const knowledge *known, value_id a, value_id b)
{
    uint32_t possible = possible_orderings(interval_of(known, a), interval_of(known, b));
    for_each_fact (each, known, a, FACT_ORDERINGS)
        possible &= each->other == b ? (uint32_t)each->detail : ANY_ORDERING;
    if (!is_tracked(known, a) || !is_tracked(known, b))
        return possible;
    term first = term_of(known, a);
    term second = term_of(known, b);
    return possible & allowed_by_slack(slack_between(known, first, second)) &
           orderings_mirrored(allowed_by_slack(slack_between(known, second, first)));
}

static uint32_t tested_operation(uint32_t overflow_test)
{
    return overflow_test == WEFT_OP_ADD_OVERFLOWS   ? WEFT_OP_ADD
           : overflow_test == WEFT_OP_SUB_OVERFLOWS ? WEFT_OP_SUB
                                                    : WEFT_OP_MUL;
}

static bool compares_integers(const knowledge *known, const instruction *test)
{
    return is_integer_comparison(test->op) &&
           is_integer_type(type_of(known->fn, test->operands[0]));
}

/* Whether it is the `and` or the `or` of two tests. */
static bool joins_tests(const knowledge *known, const instruction *ins)
{
    return (ins->op == WEFT_OP_AND || ins->op == WEFT_OP_OR) &&
           is_comparison(instruction_at(known->fn, ins->operands[0])->op) &&
           is_comparison(instruction_at(known->fn, ins->operands[1])->op);
}

static truth decide_test(const knowledge *known, value_id condition)
{
    const instruction *test = instruction_at(known->fn, condition);
    if (class_of(test->op) == CLASS_OVERFLOW)
        return is_exact(known, tested_operation(test->op), test->operands[0], test->operands[1])
                   ? IS_FALSE
                   : IS_UNKNOWN;
    bool is_pair = compares_integers(known, test);
    uint32_t possible = is_pair
                            ? orderings_between(known, test->operands[0], test->operands[1])
                            : possible_orderings(interval_of(known, condition), (interval){0, 0});
    uint32_t wanted = orderings_of(is_pair ? test->op : WEFT_OP_NE);
    return !(possible & wanted) ? IS_FALSE : !(possible & ~wanted) ? IS_TRUE : IS_UNKNOWN;
}

static truth decide_join(const knowledge *known, const instruction *join)
{
    truth enough = join->op == WEFT_OP_OR ? IS_TRUE : IS_FALSE;
    truth first = decide_test(known, join->operands[0]);
    truth second = decide_test(known, join->operands[1]);
    return first == enough || second == enough ? enough : first == second ? first : IS_UNKNOWN;
}

truth decide_condition(const knowledge *known, value_id condition)
{
    bool is_negated = fold_condition(known->fn, &condition);
    const instruction *test = instruction_at(known->fn, condition);
    truth answer =
        joins_tests(known, test) ? decide_join(known, test) : decide_test(known, condition);
    if (answer == IS_UNKNOWN || !is_negated)
        return answer;
    return answer == IS_TRUE ? IS_FALSE : IS_TRUE;
}

/* ---- Learning ---- */

static void add_fact(knowledge *known, fact_kind kind, value_id subject, value_id other,
                     int64_t detail)
{
    if (!is_tracked(known, subject))
        return;
    uint32_t *newest = newest_fact(known, subject, kind);
    vector_push(known->fn->memory, &known->facts,
                (fact){subject, other, kind, *newest, detail, known->intervals[subject]});
    *newest = known->facts.count - 1;
}

/* An empty interval means that the place is never reached, where any interval will do. */
static void narrow(knowledge *known, value_id value, interval range)
{
    interval former = interval_of(known, value);
    range = (interval){MAX(range.low, former.low), MIN(range.high, former.high)};
    if (is_empty(range) || (range.low == former.low && range.high == former.high) ||
        !is_tracked(known, value))
        return;
    add_fact(known, FACT_INTERVAL, value, NO_VALUE, 0);
    known->intervals[value] = range;
}

/* What narrows a sum narrows its base too. */
static void narrow_term(knowledge *known, value_id value, interval range)
{
    narrow(known, value, range);
    term parts = term_of(known, value);
    if (parts.base == value)
        return;
    interval_arithmetic(WEFT_OP_SUB, type_of(known->fn, value), interval_of(known, value),
                        (interval){parts.offset, parts.offset}, &range);
    narrow(known, parts.base, range);
}

/* Learns that a + slack <= b. */
static void learn_bound(knowledge *known, value_id a, value_id b, int64_t slack)
{
    if (!is_tracked(known, a) || !is_tracked(known, b))
        return;
    term first = term_of(known, a);
    term second = term_of(known, b);
    add_fact(known, FACT_BOUND, first.base, second.base, slack + first.offset - second.offset);
}

static void learn_of_first(knowledge *known, value_id a, value_id b, uint32_t orderings)
{
    narrow_term(known, a,
                interval_restricted(interval_of(known, a), interval_of(known, b), orderings));
    if (!(orderings & SIGNED_GREATER))
        learn_bound(known, a, b, !(orderings & EQUAL));
    if (orderings != possible_orderings(interval_of(known, a), interval_of(known, b)))
        add_fact(known, FACT_ORDERINGS, a, b, orderings);
}

void learn_ordering(knowledge *known, value_id a, value_id b, uint32_t orderings)
{
    orderings &= orderings_between(known, a, b);
    learn_of_first(known, a, b, orderings);
    learn_of_first(known, b, a, orderings_mirrored(orderings));
}

static void learn_test(knowledge *known, value_id condition, bool holds)
{
    const instruction *test = instruction_at(known->fn, condition);
    value_id a = test->operands[0];
    if (compares_integers(known, test)) {
        learn_ordering(known, a, test->operands[1],
                       orderings_of(holds ? test->op : comparison_negated(test->op)));
    } else if (class_of(test->op) == CLASS_OVERFLOW) {
        if (!holds)
            add_fact(known, FACT_EXACT, a, test->operands[1], tested_operation(test->op));
    } else {
        narrow(known, condition,
               interval_restricted(interval_of(known, condition), (interval){0, 0},
                                   orderings_of(holds ? WEFT_OP_NE : WEFT_OP_EQ)));
    }
}

void learn_condition(knowledge *known, value_id condition, bool holds)
{
    holds = holds != fold_condition(known->fn, &condition);
    const instruction *test = instruction_at(known->fn, condition);
    if (joins_tests(known, test) && holds == (test->op == WEFT_OP_AND)) {
        learn_test(known, test->operands[0], holds);
        learn_test(known, test->operands[1], holds);
    } else {
        learn_test(known, condition, holds);
    }
}

/* ---- Defining ---- */

static void define_exact(knowledge *known, value_id value, const instruction *ins)
{
    value_id a = ins->operands[0];
    value_id b = ins->operands[1];
    interval second = interval_of(known, b);
    interval_arithmetic(ins->op, ins->type, interval_of(known, a), second,
                        &known->intervals[value]);
    if (ins->op == WEFT_OP_MUL || !is_tracked(known, b))
        return;
    if (ins->op == WEFT_OP_ADD) {
        if (second.low >= 0)
            learn_bound(known, a, value, MIN(second.low, LARGEST_AMOUNT));
        return;
    }
    if (second.low >= 0)
        learn_bound(known, value, a, MIN(second.low, LARGEST_AMOUNT));
    int64_t least = slack_between(known, term_of(known, b), term_of(known, a));
    narrow(known, value, (interval){least, INT64_MAX});
}

/* The lesser of two is below both. */
static void define_choice(knowledge *known, value_id value, const instruction *ins)
{
    truth answer = decide_condition(known, ins->operands[2]);
    if (answer != IS_UNKNOWN)
        known->intervals[value] = interval_of(known, ins->operands[answer == IS_FALSE]);
    const instruction *test = instruction_at(known->fn, ins->operands[2]);
    bool is_straight =
        test->operands[0] == ins->operands[0] && test->operands[1] == ins->operands[1];
    bool is_crossed =
        test->operands[0] == ins->operands[1] && test->operands[1] == ins->operands[0];
    if (!is_integer_comparison(test->op) || !(is_straight || is_crossed))
        return;

    uint32_t for_first = orderings_of(is_straight ? test->op : comparison_mirrored(test->op));
    uint32_t for_second = orderings_mirrored(ANY_ORDERING & ~for_first);
    learn_ordering(known, value, ins->operands[1], for_first | EQUAL);
    learn_ordering(known, value, ins->operands[0], for_second | EQUAL);
}

void define_integer(knowledge *known, value_id value)
{
    const instruction *ins = instruction_at(known->fn, value);
    value_id a = fixed_operand_or_none(ins, 0);
    value_id b = fixed_operand_or_none(ins, 1);
    bool may_overflow = ins->op == WEFT_OP_ADD || ins->op == WEFT_OP_SUB || ins->op == WEFT_OP_MUL;
    if (may_overflow) {
        known->intervals[value] = whole_interval(ins->type);
        if (is_exact(known, ins->op, a, b))
            define_exact(known, value, ins);
        return;
    }

    interval first = interval_of(known, a);
    interval second = interval_of(known, b);
    known->intervals[value] = interval_of_result(ins, first, second);
    switch (ins->op) {
    case WEFT_OP_SELECT:
        define_choice(known, value, ins);
        break;
    case WEFT_OP_AND:
        if (first.low >= 0)
            learn_bound(known, value, a, 0);
        if (second.low >= 0)
            learn_bound(known, value, b, 0);
        break;
    case WEFT_OP_SHR_S:
    case WEFT_OP_SHR_U:
        if (first.low >= 0)
            learn_bound(known, value, a, 0);
        break;
    case WEFT_OP_REM_S:
    case WEFT_OP_REM_U:
        if (ins->op == WEFT_OP_REM_U || (first.low >= 0 && second.low >= 0))
            learn_ordering(known, value, b, UNSIGNED_LESS);
        break;
    default:
        break;
    }
}
