/* A front end that gives counts of its own, and asks for calls to be inlined. */
#include "ir/analysis.h"
#include "tools/preview.h"

/* This comes last, since its `engine` would be shadowed in those. */
#include "support.h"

#include <stdio.h>

static char decisions[1024];
static arena memory;

static void note_decision(const weft_inlining *decision, void *data)
{
    (void)data;
    snprintf(decisions + strlen(decisions), sizeof decisions - strlen(decisions), "%s: %s; ",
             decision->callee, decision->reason);
}

static void start(void)
{
    reopen_engine(AUTO);
    decisions[0] = '\0';
    weft_engine_report_inlining(engine, note_decision, NULL);
}

static int clean_up(void **state)
{
    arena_free(&memory);
    return close_engine(state);
}

static weft_function *declare_hot(weft_build_callback *build, void *data)
{
    weft_function *made = declare("hot", build, data);
    weft_function_set_hot(made);
    return made;
}

/* Gives its argument, after about `data` instructions. */
static void build_long_way(weft_builder *b, void *data)
{
    weft_value x = weft_parameter(b, 0);
    for (uintptr_t i = 0; i < (uintptr_t)data / 4; i++)
        for (int twice = 0; twice < 2; twice++)
            x = weft_unary(b, WEFT_OP_BYTE_SWAP, with(b, WEFT_OP_ROTL, x, 8));
    finish(b, x);
}

typedef struct direct_call {
    uintptr_t size;
    uint64_t entries;
    uint64_t calls;
    bool asks;
    const char *decision;
    weft_function *callee;
} direct_call;

static int64_t negate(int64_t x)
{
    return -x;
}

static void build_direct_call(weft_builder *b, void *data)
{
    const direct_call *how = data;
    if (how->entries) {
        weft_count_entries(b, how->entries);
        weft_count_call(b, how->callee, how->calls);
    }
    if (how->asks)
        weft_inline_next_call(b);
    finish(b, call(b, how->callee, call_helper(b, negate, weft_parameter(b, 0))));
}

static void counts_and_requests_decide_a_direct_call(void **state)
{
    (void)state;
    direct_call cases[] = {
        {60, .decision = "f: the call is frequent for its size; "},
        {200, .decision = "f: the call is too rare for its size; "},
        {200, 10, 1000, .decision = "f: the call is frequent for its size; "},
        {8, 1000, 0, .decision = "f: the call is too rare for its size; "},
        {1000, 1000, 0, true, .decision = "f: the front end asked for it; "},
        {4000, .asks = true, .decision = "f: it is too large; "},
    };
    for (direct_call *each = cases; each < cases + COUNT_OF(cases); each++) {
        start();
        each->callee = declare("f", build_long_way, (void *)each->size);
        assert_int_equal(run(declare_hot(build_direct_call, each), 5), -5);
        assert_string_equal(decisions, each->decision);
    }
}

enum { TARGET_COUNT = 30 };
static weft_function *targets[TARGET_COUNT];

/* Calls the address that it is given. The last two targets are said to be the likely ones. */
static void build_indirect_call(weft_builder *b, void *others)
{
    for (uint32_t i = 0; i < TARGET_COUNT; i++)
        weft_count_call(b, targets[i], i < TARGET_COUNT - 2 ? 1 : i * 100);
    weft_count_call(b, NULL, (uintptr_t)others);
    finish(b, call_address(b, weft_parameter(b, 0), weft_i64(b, 0)));
}

static void run_each_target(uintptr_t others)
{
    start();
    for (uintptr_t i = 0; i < TARGET_COUNT; i++)
        targets[i] = declare((char[]){(char)('A' + i), 0}, build_adder, (void *)i);
    weft_function *caller = declare_hot(build_indirect_call, (void *)others);
    for (int64_t i = 0; i < TARGET_COUNT; i++)
        assert_int_equal(run(caller, (int64_t)weft_function_address(targets[i])), i);
}

static void counted_targets_become_a_chain_that_is_right_for_all_others(void **state)
{
    (void)state;
    run_each_target(0);
    assert_string_equal(decisions, "^: it is tiny; ]: it is tiny; ");
    assert_true(statistic(engine, "guard.failed") == TARGET_COUNT - 2);

    run_each_target(10000);
    assert_true(statistic(engine, "inline.guarded") == 0);
}

/* The condition is one that the builder negates, and so the edges change places. */
static void build_choices(weft_builder *b, void *data)
{
    (void)data;
    weft_block blocks[] = {new_block(b), new_block(b), new_block(b), new_block(b), new_block(b)};
    weft_value x = weft_unary(b, WEFT_OP_WRAP, weft_parameter(b, 0));
    weft_count_edge(b, blocks[0], 3000);
    weft_count_edge(b, blocks[1], 1000);
    weft_branch(b, weft_binary(b, WEFT_OP_EQ, x, weft_i32(b, 0)), blocks[1], blocks[0]);
    weft_begin(b, blocks[0]);
    weft_count_edge(b, blocks[3], 1000);
    weft_count_edge(b, blocks[4], 2000);
    weft_switch(b, x, (weft_block[]){blocks[2], blocks[3], blocks[3]}, 3, blocks[4]);
    for (uint32_t i = 1; i < COUNT_OF(blocks); i++) {
        weft_begin(b, blocks[i]);
        finish(b, weft_i64(b, i));
    }
}

static void counted_edges_give_the_frequencies(void **state)
{
    (void)state;
    start();
    compile_job job;
    const char *only = "dispatch";
    assert_null(run_preview(&memory, declare_hot(build_choices, NULL),
                            (preview){&only, .step_count = 1}, &job));
    analyze_frequencies(job.fn);
    static const float expected[] = {1, 0.75F, 0.25F, 0, 0.25F, 0.5F};
    for (block_id id = 0; id < COUNT_OF(expected); id++)
        assert_float_equal(block_at(job.fn, id)->frequency, expected[id], 0.001);
}

int main(void)
{
    static jmp_buf exhausted;
    memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return 1;
#define TEST(name) cmocka_unit_test_teardown(name, clean_up)
    const struct CMUnitTest tests[] = {
        TEST(counts_and_requests_decide_a_direct_call),
        TEST(counted_targets_become_a_chain_that_is_right_for_all_others),
        TEST(counted_edges_give_the_frequencies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
