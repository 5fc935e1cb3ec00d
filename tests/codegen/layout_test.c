/* The layouts on machine blocks. The rules for chains themselves are tested with the graphs. */
#include "test.h"

#include "sketch.h"

typedef struct layout_rule {
    const char *name;
    weft_layout method;
    const char *blocks;
    const char *order;
} layout_rule;

#define CHAINS WEFT_LAYOUT_PETTIS_HANSEN

static layout_rule rules[] = {
    {"source order ignores coldness", WEFT_LAYOUT_SOURCE,
     "branch 1:0.1 2:0.9|cold work jump 2|trap", "0 1 2"},
    {"exile keeps the order of both groups", WEFT_LAYOUT_EXILE,
     "switch 1 2 3 4 5|cold trap|trap|cold trap|trap|cold trap", "0 2 4 1 3 5"},
    {"exile keeps a cold entry first", WEFT_LAYOUT_EXILE, "cold branch 1 2|cold trap|trap",
     "0 2 1"},
    {"exile ignores probabilities", WEFT_LAYOUT_EXILE, "branch 1:0.1 2:0.9|trap|trap", "0 1 2"},
    {"the likelier arm falls through", CHAINS, "branch 1:0.1 2:0.9|trap|trap", "0 2 1"},
    {"an edge weighs its source's frequency times its probability", CHAINS,
     "branch 1:0.5 2:0.5|x0.5 work jump 3|x8 branch 2:0.875 3:0.125|trap", "0 1 2 3"},
    {"a rare source loses the join", CHAINS,
     "branch 1:0.6 2:0.4|x0.6 work jump 3|x0.4 work jump 3|trap", "0 1 3 2"},
    {"parallel edges weigh as one", CHAINS, "switch 1:0.4 2:0.3 2:0.3|trap|trap", "0 2 1"},
    {"a loop is turned so that its back edge falls through", CHAINS,
     "work jump 1|x8 branch 2:0.5 3:0.5|x4 work jump 4|x4 work jump 4|x8 branch 1:0.875 "
     "5:0.125|trap",
     "0 3 4 1 2 5"},
    {"cold chains follow hot ones", CHAINS, "switch 1:0.2 2:0.7 3:0.1|cold trap|trap|trap",
     "0 2 3 1"},
    {"skipped blocks go last", CHAINS, "branch 1:0.9 2:0.1|jump 3|cold trap|trap", "0 3 2 1"},
    {"a single block", CHAINS, "trap", "0"},
};

/* In the order of the pipeline: jumps are threaded first. */
static void check_rule(void **state)
{
    const layout_rule *rule = *state;
    arena memory = {0};
    machine_function *fn = sketch(&memory, rule->blocks);
    lay_out_blocks(fn, WEFT_LAYOUT_SOURCE);
    apply_forwarding(fn, find_forwarding(fn));
    lay_out_blocks(fn, rule->method);
    assert_string_equal(spell_numbers(&memory, fn->layout, fn->blocks.count), rule->order);
    arena_free(&memory);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(rules)];
    for (uint32_t i = 0; i < COUNT_OF(rules); i++)
        tests[i] = (struct CMUnitTest){rules[i].name, check_rule, NULL, NULL, &rules[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
