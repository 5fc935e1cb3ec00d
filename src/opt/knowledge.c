/* The facts about a value form a list, newest first, within one stack of all facts. A question
 * looks only at the newest few, and follows a chain such as a < b <= c for only a few links, so
 * that it takes constant time. */
#include "opt/knowledge.h"

#include "ir/fold.h"

enum { MOST_FACTS_SEEN = 6, LONGEST_CHAIN_OF_FACTS = 2 };

typedef struct fact {
    value_id subject;
    value_id other;
    uint16_t orderings; /* that the two can have */
    uint16_t exact_op;  /* that does not overflow on them, or WEFT_OP_NOP */
    uint32_t older;     /* the next fact about the subject, or NO_INDEX */
    interval former;    /* the subject's, before this was learned */
} fact;

#define for_each_fact(each, known, value)                              \
    for (uint32_t each##_at = (known)->newest[value], each##_seen = 0; \
         each##_at != NO_INDEX && each##_seen++ < MOST_FACTS_SEEN;     \
         each##_at = (known)->facts.items[each##_at].older)            \
        for (const fact *(each) = &(known)->facts.items[each##_at]; (each); (each) = NULL)

knowledge knowledge_new(const function *fn)
{
    return (knowledge){fn, arena_array(fn->memory, interval, fn->code.count),
                       .newest = arena_unset(fn->memory, uint32_t, fn->code.count)};
}

void forget_facts(knowledge *known, uint32_t count)
{
    while (known->facts.count > count) {
        fact last = vector_pop(&known->facts);
        known->newest[last.subject] = last.older;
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

/* Whether a <= b, or with `is_strict` a < b, follows from a chain of signed facts. */
/* NOLINTNEXTLINE(misc-no-recursion): the chain is short */
static bool is_below(const knowledge *known, value_id a, value_id b, bool is_strict, uint32_t links)
{
    for_each_fact(each, known, a)
    {
        if (each->orderings & SIGNED_GREATER)
            continue;
        bool is_still_strict = is_strict && each->orderings & EQUAL;
        if (each->other == b
                ? !is_still_strict
                : links > 0 && is_below(known, each->other, b, is_still_strict, links - 1))
            return true;
    }
    return false;
}

static uint32_t ruled_out_by_chains(const knowledge *known, value_id a, value_id b)
{
    if (!is_below(known, a, b, false, LONGEST_CHAIN_OF_FACTS))
        return 0;
    return SIGNED_GREATER | (is_below(known, a, b, true, LONGEST_CHAIN_OF_FACTS) ? EQUAL : 0);
}

static uint32_t orderings_between(const knowledge *known, value_id a, value_id b)
{
    uint32_t possible = possible_orderings(interval_of(known, a), interval_of(known, b));
    for_each_fact(each, known, a) possible &= each->other == b ? each->orderings : ANY_ORDERING;
    return possible & ~ruled_out_by_chains(known, a, b) &
           ~orderings_mirrored(ruled_out_by_chains(known, b, a));
}

bool is_exact(const knowledge *known, uint32_t op, value_id a, value_id b)
{
    for_each_fact(each, known, a) if (each->exact_op == op && each->other == b) return true;
    return interval_arithmetic(op, type_of(known->fn, a), interval_of(known, a),
                               interval_of(known, b), &(interval){0});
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

truth decide_condition(const knowledge *known, value_id condition)
{
    bool is_negated = fold_condition(known->fn, &condition);
    truth answer = decide_test(known, condition);
    if (answer == IS_UNKNOWN || !is_negated)
        return answer;
    return answer == IS_TRUE ? IS_FALSE : IS_TRUE;
}

/* ---- Learning ---- */

/* An empty interval means that the place is never reached, where any interval will do. */
static void add_fact(knowledge *known, value_id subject, value_id other, uint32_t orderings,
                     uint32_t exact_op, interval narrowed)
{
    if (!is_tracked(known, subject))
        return;
    vector_push(known->fn->memory, &known->facts,
                (fact){subject, other, (uint16_t)orderings, (uint16_t)exact_op,
                       known->newest[subject], known->intervals[subject]});
    known->newest[subject] = known->facts.count - 1;
    if (!is_empty(narrowed))
        known->intervals[subject] = narrowed;
}

static void learn_of_first(knowledge *known, value_id a, value_id b, uint32_t orderings)
{
    interval first = interval_of(known, a);
    interval second = interval_of(known, b);
    add_fact(known, a, b, orderings & possible_orderings(first, second), WEFT_OP_NOP,
             interval_restricted(first, second, orderings));
}

void learn_ordering(knowledge *known, value_id a, value_id b, uint32_t orderings)
{
    learn_of_first(known, a, b, orderings);
    learn_of_first(known, b, a, orderings_mirrored(orderings));
}

void learn_condition(knowledge *known, value_id condition, bool holds)
{
    holds = holds != fold_condition(known->fn, &condition);
    const instruction *test = instruction_at(known->fn, condition);
    value_id a = test->operands[0];
    if (compares_integers(known, test)) {
        learn_ordering(known, a, test->operands[1],
                       orderings_of(holds ? test->op : comparison_negated(test->op)));
    } else if (class_of(test->op) == CLASS_OVERFLOW) {
        if (!holds)
            add_fact(known, a, test->operands[1], ANY_ORDERING, tested_operation(test->op),
                     interval_of(known, a));
    } else {
        add_fact(known, condition, NO_VALUE, ANY_ORDERING, WEFT_OP_NOP,
                 interval_restricted(interval_of(known, condition), (interval){0, 0},
                                     orderings_of(holds ? WEFT_OP_NE : WEFT_OP_EQ)));
    }
}

void define_integer(knowledge *known, value_id value)
{
    const instruction *ins = instruction_at(known->fn, value);
    value_id a = fixed_operand_or_none(ins, 0);
    value_id b = fixed_operand_or_none(ins, 1);
    interval second = interval_of(known, b);
    interval *result = &known->intervals[value];
    bool may_overflow = ins->op == WEFT_OP_ADD || ins->op == WEFT_OP_SUB || ins->op == WEFT_OP_MUL;
    if (may_overflow && is_exact(known, ins->op, a, b)) {
        interval_arithmetic(ins->op, ins->type, interval_of(known, a), second, result);
        if (ins->op == WEFT_OP_ADD && second.high < 0)
            add_fact(known, value, a, SIGNED_LESS, WEFT_OP_NOP, *result);
        return;
    }
    *result = interval_of_result(ins, interval_of(known, a), second);
    if (ins->op == WEFT_OP_REM_U)
        add_fact(known, value, b, UNSIGNED_LESS, WEFT_OP_NOP, *result);
}
