/* What is known of a function's integers at one place: an interval for each, and relations between
 * pairs. A walk down the dominator tree learns as it goes, and forgets again on the way up. */
#pragma once

#include "opt/interval.h"

typedef struct knowledge {
    const function *fn;
    interval *intervals; /* by value, once it has been defined */
    uint32_t *newest;    /* by value and kind of fact: the latest, or NO_INDEX */
    VECTOR(struct fact) facts;
} knowledge;

typedef enum truth { IS_FALSE, IS_TRUE, IS_UNKNOWN } truth;

knowledge knowledge_new(const function *fn);

/* Forgets all but the first `count` of `facts`. */
void forget_facts(knowledge *known, uint32_t count);

interval interval_of(const knowledge *known, value_id value);

/* Gives an instruction that makes an integer its interval, and its relation to its operands. */
void define_integer(knowledge *known, value_id value);

/* The orderings that two integers of one type can have here. */
uint32_t orderings_between(const knowledge *known, value_id a, value_id b);

void learn_ordering(knowledge *known, value_id a, value_id b, uint32_t orderings);
void learn_condition(knowledge *known, value_id condition, bool holds);
truth decide_condition(const knowledge *known, value_id condition);
