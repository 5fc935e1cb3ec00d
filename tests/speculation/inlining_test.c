/* Guarded inlining and static splitting: what they do to the graph, and what the code then does. */
#include "ir/analysis.h"
#include "tools/preview.h"

/* This comes last, since its `engine` would be shadowed in those. */
#include "support.h"

#include <stdio.h>

static char decisions[4096];
static arena memory;

static void note_decision(const weft_inlining *decision, void *data)
{
    static const char *const guards[] = {"direct", "class", "method", "patch"};
    (void)data;
    snprintf(decisions + strlen(decisions), sizeof decisions - strlen(decisions), "%s%s>%s:%u %s; ",
             decision->is_inlined ? "" : "not ", decision->callee, decision->caller,
             decision->position, decision->is_inlined ? guards[decision->guard] : decision->reason);
}

static void note_failures(const char *name, uint32_t position, uint64_t guards, uint64_t checks,
                          void *text)
{
    sprintf((char *)text + strlen(text), "%s:%u %d %d; ", name, position, (int)guards, (int)checks);
}

static void start(const setting *chosen)
{
    reopen_engine(chosen);
    decisions[0] = '\0';
    weft_engine_report_inlining(engine, note_decision, NULL);
}

static int clean_up(void **state)
{
    arena_free(&memory);
    return close_engine(state);
}

/* ---- Looking at the optimizer's work ---- */

static compile_job job;

/* After the one step that is named, or after all. */
static function *previewed(weft_function *declaration, const char *only)
{
    assert_null(
        run_preview(&memory, declaration, (preview){&only, .step_count = only != NULL}, &job));
    analyze_frequencies(job.fn);
    return job.fn;
}

static function *optimized(weft_function *declaration)
{
    return previewed(declaration, NULL);
}

typedef enum place { HOT, COLD } place;

/* The entry of a function that has a finisher holds only a branch that makes no code. */
static uint32_t count_of(const function *fn, weft_op op, place where)
{
    uint32_t count = 0;
    for (block_id id = fn->finisher ? ENTRY_BLOCK + 1 : ENTRY_BLOCK; id < fn->blocks.count; id++)
        for_each_instruction (value, fn, id)
            count += instruction_at(fn, value)->op == op && block_at(fn, id)->is_cold == where;
    return count;
}

static block_id only_block_ending_in(const function *fn, weft_op op)
{
    assert_int_equal(count_of(fn, op, HOT), 1);
    block_id id = fn->finisher ? ENTRY_BLOCK + 1 : ENTRY_BLOCK;
    while (!block_at(fn, id)->end || block_at(fn, id)->is_cold ||
           block_terminator(fn, id)->op != op)
        id++;
    return id;
}

/* ---- A front end with guards ---- */

typedef enum cold_end { CALLS, DEOPTIMIZES } cold_end;

/* Makes `repeats` guarded calls, each of `callee` if the argument is 0, and else of `fallback`. */
typedef struct sender {
    weft_guard guard;
    weft_function *callee;
    weft_function *fallback;
    cold_end end;
    uint32_t repeats;
    uint32_t padding; /* instructions between two calls */
    weft_assumption *assumption;
} sender;

static weft_value guarded_call(weft_builder *b, const sender *how, weft_value argument)
{
    weft_block join = join_block(b);
    weft_block otherwise = cold_block(b);
    weft_value holds = how->assumption ? weft_assume(b, how->assumption)
                                       : with(b, WEFT_OP_EQ, weft_parameter(b, 0), 0);
    weft_call_guarded(b, how->guard, holds, how->callee, &argument, join, otherwise);
    weft_begin(b, otherwise);
    if (how->end == DEOPTIMIZES)
        weft_deoptimize(b, weft_frame_state(b, (weft_state){0}, 0, NULL, 0));
    else
        weft_jump(b, join, (weft_value[]){call(b, how->fallback, argument)});
    weft_begin(b, join);
    return weft_block_parameter(b, join, 0);
}

static void build_sender(weft_builder *b, void *data)
{
    const sender *how = data;
    weft_value result = weft_i64(b, 100);
    for (uint32_t i = 0; i < how->repeats; i++) {
        weft_set_position(b, i + 1);
        for (uint32_t k = 0; i && k < how->padding; k++)
            result = weft_unary(b, WEFT_OP_BYTE_SWAP, with(b, WEFT_OP_ROTL, result, 8));
        result = guarded_call(b, how, result);
    }
    finish(b, result);
}

static sender usual_sender(weft_guard guard, cold_end end, uint32_t repeats)
{
    return (sender){guard, declare("one", build_adder, (void *)1),
                    declare("ten", build_adder, (void *)10), end, .repeats = repeats};
}

static void build_trapper(weft_builder *b, void *data)
{
    (void)data;
    weft_set_position(b, 5);
    weft_trap(b, WEFT_TRAP_USER);
}

/* ---- Inlining ---- */

static void a_certain_target_is_inlined_as_it_is(void **state)
{
    (void)state;
    start(OPTIMIZED);
    weft_function *caller = declare("caller", build_caller, declare("two", build_adder, (void *)2));
    const function *fn = optimized(caller);
    assert_int_equal(count_of(fn, WEFT_OP_CALL, HOT) + count_of(fn, WEFT_OP_BRANCH, HOT), 0);
    assert_int_equal(run(caller, 4), 7);
    assert_string_equal(decisions, "two>caller:10 direct; ");
    assert_true(statistic(engine, "inline.direct") == 1);
}

static uint64_t targets[8];

static void build_dispatcher(weft_builder *b, void *data)
{
    (void)data;
    weft_value offset = with(b, WEFT_OP_SHL, with(b, WEFT_OP_AND, weft_parameter(b, 0), 7), 3);
    weft_value entry =
        weft_binary(b, WEFT_OP_ADD, weft_symbol(b, "targets", (uintptr_t)targets), offset);
    weft_set_position(b, 30);
    finish(b, call_address(b, weft_load(b, WEFT_OP_LOAD, WEFT_I64, entry, 0, 0), weft_i64(b, 0)));
}

/* Each letter is a function that gives its place in the alphabet. */
static weft_function *dispatcher_over(const char pattern[8])
{
    weft_function *letters[COUNT_OF(targets)];
    for (uintptr_t i = 0; i < COUNT_OF(letters); i++)
        letters[i] = declare((char[]){(char)('a' + i), 0}, build_adder, (void *)(i + 1));
    for (uint32_t i = 0; i < COUNT_OF(targets); i++)
        targets[i] = weft_function_address(letters[pattern[i] - 'a']);
    weft_function *dispatcher = declare("f", build_dispatcher, NULL);
    for (int64_t i = 0; i < 100000 && !strstr(decisions, ">f"); i++)
        assert_int_equal(run(dispatcher, i), pattern[i % 8] - 'a' + 1);
    return dispatcher;
}

static void likely_targets_become_a_chain_of_at_most_four_guards(void **state)
{
    (void)state;
    start(AUTO);
    weft_function *dispatcher = dispatcher_over("ccccbbaa");
    assert_non_null(strstr(decisions, "c>f:30 method; "));
    assert_ptr_equal(strstr(decisions, "c>f"), decisions);
    assert_true(statistic(engine, "inline.guarded") == 3);
    for (int64_t i = 0; i < 8; i++)
        run(dispatcher, i);
    assert_true(statistic(engine, "guard.failed") == 0);

    start(AUTO);
    dispatcher = dispatcher_over("aabbccde");
    assert_true(statistic(engine, "inline.guarded") == 4);
    double failed = statistic(engine, "guard.failed");
    for (int64_t i = 0; i < 8; i++)
        assert_int_equal(run(dispatcher, i), "aabbccde"[i] - 'a' + 1);
    assert_true(statistic(engine, "guard.failed") == failed + 1);
}

static void a_call_with_too_many_targets_stays_a_call(void **state)
{
    (void)state;
    start(AUTO);
    dispatcher_over("abcdefgh");
    assert_non_null(strstr(decisions, "the call has too many other targets"));
    assert_true(statistic(engine, "inline.guarded") == 0);
}

static void each_guard_is_reported_and_its_cold_call_is_not_inlined(void **state)
{
    (void)state;
    static const char *const expected[] = {
        [WEFT_GUARD_CLASS] = "one>f:1 class; not ten>f:1 the call is in a cold block; ",
        [WEFT_GUARD_METHOD] = "one>f:1 method; not ten>f:1 the call is in a cold block; ",
        [WEFT_GUARD_PATCH_POINT] = "one>f:1 patch; not ten>f:1 the call is in a cold block; ",
    };
    for (weft_guard guard = WEFT_GUARD_CLASS; guard <= WEFT_GUARD_PATCH_POINT; guard++) {
        start(OPTIMIZED);
        sender how = usual_sender(guard, CALLS, 1);
        how.assumption = guard == WEFT_GUARD_PATCH_POINT ? weft_assumption_new(engine) : NULL;
        weft_function *f = declare("f", build_sender, &how);
        assert_int_equal(run(f, 0), 101);
        assert_string_equal(decisions, expected[guard]);
        if (how.assumption)
            weft_assumption_invalidate(how.assumption);
        assert_int_equal(run(f, 1), 110);
    }
}

static bool returns_a_constant(weft_function *declaration)
{
    const function *fn = optimized(declaration);
    const instruction *exit = block_terminator(fn, only_block_ending_in(fn, WEFT_OP_RETURN));
    return is_scalar_constant(instruction_at(fn, operands_of(fn, exit).items[0]));
}

static void build_two_links(weft_builder *b, void *data)
{
    weft_function *const *callees = data;
    weft_value argument = weft_i64(b, 0);
    weft_block join = join_block(b);
    for (uint32_t i = 0; i < 2; i++) {
        weft_block otherwise = i ? cold_block(b) : new_block(b);
        weft_call_guarded(b, WEFT_GUARD_CLASS, with(b, WEFT_OP_EQ, weft_parameter(b, 0), i),
                          callees[i], &argument, join, otherwise);
        weft_begin(b, otherwise);
    }
    weft_trap(b, WEFT_TRAP_USER);
    weft_begin(b, join);
    finish(b, weft_block_parameter(b, join, 0));
}

static void results_meet_and_a_body_that_never_returns_adds_nothing(void **state)
{
    (void)state;
    start(OPTIMIZED);
    weft_function *one = declare("one", build_adder, (void *)1);
    weft_function *differing[] = {one, declare("two", build_adder, (void *)2)};
    weft_function *trapping[] = {one, declare("trapper", build_trapper, NULL)};
    assert_false(returns_a_constant(declare("f", build_two_links, differing)));
    assert_true(returns_a_constant(declare("g", build_two_links, trapping)));
}

static void deoptimizing_does_not_widen_the_result(void **state)
{
    (void)state;
    start(OPTIMIZED);
    sender calling = usual_sender(WEFT_GUARD_CLASS, CALLS, 1);
    sender leaving = usual_sender(WEFT_GUARD_CLASS, DEOPTIMIZES, 1);
    assert_false(returns_a_constant(declare("f", build_sender, &calling)));
    assert_true(returns_a_constant(declare("g", build_sender, &leaving)));
}

static void build_thrower(weft_builder *b, void *data)
{
    (void)data;
    weft_throw(b, with(b, WEFT_OP_ADD, weft_parameter(b, 0), 1000));
}

static void build_catcher(weft_builder *b, void *data)
{
    weft_block handler = new_block(b);
    weft_set_handler(b, handler);
    finish(b, call(b, data, weft_parameter(b, 0)));
    weft_begin(b, handler);
    finish(b, weft_binary(b, WEFT_OP_ADD, weft_caught(b, WEFT_I64), weft_parameter(b, 0)));
}

static void an_inlined_body_throws_to_the_handler_of_its_call(void **state)
{
    (void)state;
    start(OPTIMIZED);
    weft_function *middle =
        declare("middle", build_caller, declare("thrower", build_thrower, NULL));
    assert_int_equal(run(declare("catcher", build_catcher, middle), 3), 1006);
    assert_true(statistic(engine, "inline.direct") == 2);
    assert_true(statistic(engine, "compile.functions") == 1);
}

static void positions_remember_the_call_site(void **state)
{
    (void)state;
    start(STRESSED);
    weft_function *middle =
        declare("middle", build_caller, declare("trapper", build_trapper, NULL));
    weft_function *outer = declare("outer", build_summer, middle);
    for (uint32_t i = 0; i < 3; i++)
        assert_backtrace(run_to_error(outer, 1, WEFT_TRAP), "trapper:5 middle:10 outer:20");
    assert_non_null(strstr(decisions, "middle>outer:20 direct; trapper>middle:10 direct; "));
}

static float probability_of_failing(weft_function *declaration)
{
    function *fn = optimized(declaration);
    assert_null(run_step(&job, find_step("lower")));
    const edge *edges = block_edges(fn, only_block_ending_in(fn, WEFT_OP_BRANCH));
    return edges[block_at(fn, edges[1].target)->is_cold].probability;
}

static void guards_seldom_fail_and_a_patch_point_that_deoptimizes_never(void **state)
{
    (void)state;
    start(OPTIMIZED);
    sender hows[] = {usual_sender(WEFT_GUARD_CLASS, DEOPTIMIZES, 1),
                     usual_sender(WEFT_GUARD_PATCH_POINT, CALLS, 1),
                     usual_sender(WEFT_GUARD_PATCH_POINT, DEOPTIMIZES, 1)};
    hows[1].assumption = hows[2].assumption = weft_assumption_new(engine);
    for (uint32_t i = 0; i < COUNT_OF(hows); i++) {
        float failing = probability_of_failing(declare("f", build_sender, &hows[i]));
        assert_true(i == 2 ? failing == 0 : failing > 0 && failing < 0.01F);
    }
}

static weft_assumption *fragile;

static int64_t break_at_five(int64_t turn)
{
    if (turn == 5)
        weft_assumption_invalidate(fragile);
    return 0;
}

/* Asks before and after a call, and adds 1 and 100 for each answer of yes. */
static void build_asker(weft_builder *b, void *data)
{
    weft_value before = guarded_call(b, data, weft_i64(b, 0));
    call_helper(b, break_at_five, weft_parameter(b, 0));
    weft_value after = guarded_call(b, data, weft_i64(b, 0));
    finish(b, weft_binary(b, WEFT_OP_ADD, before, with(b, WEFT_OP_MUL, after, 100)));
}

static void a_patch_point_is_neither_merged_nor_hoisted_across_a_call(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        fragile = weft_assumption_new(engine);
        sender how = {WEFT_GUARD_PATCH_POINT, declare("one", build_adder, (void *)1),
                      declare("zero", build_adder, NULL), .assumption = fragile};
        weft_function *asker = declare("asker", build_asker, &how);
        assert_int_equal(run(declare("loop", build_summer, asker), 10), 6 + 500);
    }
}

static void failed_guards_are_counted_for_each_site(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        sender how = usual_sender(WEFT_GUARD_METHOD, CALLS, 2);
        weft_function *f = declare("f", build_sender, &how);
        for (int64_t i = 0; i < 9; i++)
            assert_int_equal(run(f, i % 3), i % 3 ? 120 : 102);
        char text[64] = "";
        weft_engine_list_failures(engine, note_failures, text);
        assert_int_equal(strlen(text), 2 * strlen("f:1 6 0; "));
        assert_true(strstr(text, "f:1 6 0; ") && strstr(text, "f:2 6 0; "));
        assert_true(statistic(engine, "guard.failed") == 12);
    }
}

/* A receiver is a set of bits: 1 for the interface, 2 for the target's class, 4 for its method. */
static void build_interface_call(weft_builder *b, void *data)
{
    const sender *how = data;
    weft_value receiver = weft_parameter(b, 0);
    weft_block join = join_block(b);
    weft_block belongs = new_block(b);
    weft_block otherwise = cold_block(b);
    weft_branch(b, with(b, WEFT_OP_NE, with(b, WEFT_OP_AND, receiver, 2), 0), belongs, otherwise);
    weft_begin(b, belongs);
    weft_call_guarded(b, WEFT_GUARD_METHOD,
                      with(b, WEFT_OP_NE, with(b, WEFT_OP_AND, receiver, 4), 0), how->callee,
                      &receiver, join, otherwise);

    weft_block lacking = new_block(b);
    weft_block having = new_block(b);
    weft_begin(b, otherwise);
    weft_branch(b, with(b, WEFT_OP_NE, with(b, WEFT_OP_AND, receiver, 1), 0), having, lacking);
    weft_begin(b, lacking);
    weft_throw(b, receiver);
    weft_begin(b, having);
    weft_jump(b, join, (weft_value[]){call(b, how->fallback, receiver)});
    weft_begin(b, join);
    finish(b, weft_block_parameter(b, join, 0));
}

static void build_known_receiver(weft_builder *b, void *data)
{
    finish(b, call(b, data, weft_i64(b, 7)));
}

static void the_embedder_has_tests_before_a_guard_and_in_the_cold_block(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        sender how = usual_sender(WEFT_GUARD_METHOD, CALLS, 1);
        weft_function *f = declare("f", build_interface_call, &how);
        assert_int_equal(run(f, 7), 8);
        assert_int_equal(run(f, 5), 15);
        assert_int_equal(run(f, 3), 13);
        weft_error *error = run_to_error(f, 4, WEFT_EXCEPTION);
        assert_int_equal(weft_error_code(error), 4);
        weft_error_free(error);

        const function *known = optimized(declare("known", build_known_receiver, f));
        assert_int_equal(
            count_of(known, WEFT_OP_BRANCH, HOT) + count_of(known, WEFT_OP_BRANCH, COLD), 0);
    }
}

static void build_long(weft_builder *b, void *data)
{
    weft_value result = weft_parameter(b, 0);
    for (uintptr_t i = 0; i < (uintptr_t)data; i++)
        result = weft_binary(b, WEFT_OP_MUL, result, result);
    finish(b, result);
}

static void build_many_calls(weft_builder *b, void *data)
{
    weft_value result = weft_parameter(b, 0);
    for (uint32_t i = 0; i < 20; i++)
        result = call(b, data, result);
    finish(b, result);
}

/* Calls at position 1 each time, and at position 2 one time in 64. */
static void build_uneven_calls(weft_builder *b, void *data)
{
    weft_block seldom = new_block(b);
    weft_block mostly = new_block(b);
    weft_set_position(b, 1);
    weft_value result = call(b, data, weft_parameter(b, 0));
    weft_branch(b, with(b, WEFT_OP_EQ, with(b, WEFT_OP_AND, weft_parameter(b, 0), 63), 0), seldom,
                mostly);
    weft_begin(b, seldom);
    weft_set_position(b, 2);
    finish(b, call(b, data, result));
    weft_begin(b, mostly);
    finish(b, result);
}

static void size_and_frequency_decide_within_a_budget(void **state)
{
    (void)state;
    start(AUTO);
    run(declare("often", build_summer, declare("huge", build_long, (void *)500)), 100000);
    assert_non_null(strstr(decisions, "not huge>often:20 it is too large; "));

    start(OPTIMIZED_UNDER_STRESS);
    weft_function *medium = declare("medium", build_long, (void *)100);
    assert_int_equal(run(declare("f", build_many_calls, medium), 1), 1);
    assert_non_null(strstr(decisions, "the caller has grown enough"));
    assert_in_range(statistic(engine, "inline.direct"), 1, 10);

    start(AUTO);
    weft_function *f = declare("f", build_uneven_calls, declare("medium", build_long, (void *)30));
    for (int64_t i = 0; i < 100000; i++)
        run(f, i);
    assert_string_equal(decisions,
                        "medium>f:1 direct; not medium>f:2 the call is too rare for its size; ");
}

static void build_counting_builds(weft_builder *b, void *count)
{
    ++*(uint32_t *)count;
    build_long(b, (void *)50);
}

static void build_calls_of_many(weft_builder *b, void *count)
{
    weft_value value = weft_parameter(b, 0);
    for (uint32_t i = 0; i < 1500; i++)
        value = call(b, declare("callee", build_counting_builds, count), value);
    finish(b, value);
}

static void only_so_many_callees_are_looked_at(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    uint32_t builds = 0;
    assert_null(weft_compile((weft_function *[]){declare("f", build_calls_of_many, &builds)}, 1));
    assert_int_equal(builds, 1000);
}

static void a_whole_program_grows_only_in_its_loops(void **state)
{
    (void)state;
    start(OPTIMIZED);
    weft_function *small = declare("small", build_long, (void *)8);
    weft_function *all[20] = {declare("loop", build_summer, small)};
    for (uint32_t i = 1; i < COUNT_OF(all); i++)
        all[i] = declare("f", build_caller, small);
    assert_null(weft_compile(all, COUNT_OF(all)));
    assert_true(statistic(engine, "inline.direct") == 1);
    run(declare("alone", build_caller, small), 1);
    assert_true(statistic(engine, "inline.direct") == 2);
}

/* ---- Splitting ---- */

static uint32_t blocks_split(sender how, function **fn)
{
    *fn = previewed(declare("f", build_sender, &how), "split");
    return job.split_blocks;
}

static void the_cold_path_gets_a_cold_copy_that_goes_to_the_failure_side(void **state)
{
    (void)state;
    start(OPTIMIZED);
    function *fn;
    assert_int_equal(blocks_split(usual_sender(WEFT_GUARD_CLASS, CALLS, 2), &fn), 1);
    assert_int_equal(count_of(fn, WEFT_OP_BRANCH, HOT), 2);

    /* From the first guard's failure, only jumps lead through both cold calls. */
    uint32_t calls = 0;
    block_id id =
        block_edges(fn,
                    ENTRY_BLOCK)[block_terminator(fn, ENTRY_BLOCK)->failure_side == FAILS_IF_FALSE]
            .target;
    for (; block_at(fn, id)->is_cold; id = block_edges(fn, id)->target) {
        assert_int_equal(block_terminator(fn, id)->op, WEFT_OP_JUMP);
        for_each_instruction (value, fn, id)
            calls += instruction_at(fn, value)->op == WEFT_OP_CALL;
    }
    assert_int_equal(calls, 2);
    assert_int_equal(block_terminator(fn, id)->op, WEFT_OP_RETURN);
}

static void the_hot_path_then_loses_its_later_guards(void **state)
{
    (void)state;
    start(OPTIMIZED);
    sender how = usual_sender(WEFT_GUARD_CLASS, CALLS, 3);
    weft_function *f = declare("f", build_sender, &how);
    assert_int_equal(count_of(optimized(f), WEFT_OP_BRANCH, HOT), 1);
    assert_int_equal(run(f, 0), 103);
    assert_int_equal(run(f, 1), 130);
    assert_true(statistic(engine, "split.blocks") == 2);

    start(OPTIMIZED);
    assert_null(weft_engine_disable_pass(engine, "split"));
    how = usual_sender(WEFT_GUARD_CLASS, CALLS, 3);
    assert_int_equal(count_of(optimized(declare("f", build_sender, &how)), WEFT_OP_BRANCH, HOT), 3);
}

static void build_call_then_deoptimize(weft_builder *b, void *data)
{
    sender how = *(const sender *)data;
    weft_value first = guarded_call(b, &how, weft_i64(b, 0));
    how.end = DEOPTIMIZES;
    finish(b, guarded_call(b, &how, first));
}

static void nothing_is_split_towards_a_deoptimization_or_in_a_large_block(void **state)
{
    (void)state;
    start(OPTIMIZED);
    sender how = usual_sender(WEFT_GUARD_CLASS, CALLS, 2);
    function *fn = previewed(declare("f", build_call_then_deoptimize, &how), "split");
    assert_int_equal(job.split_blocks, 0);

    how.padding = 4;
    assert_int_equal(blocks_split(how, &fn), 1);
    how.padding = 40;
    assert_int_equal(blocks_split(how, &fn), 0);
}

int main(void)
{
    static jmp_buf exhausted;
    memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return 1;
#define TEST(name) cmocka_unit_test_teardown(name, clean_up)
    const struct CMUnitTest tests[] = {
        TEST(a_certain_target_is_inlined_as_it_is),
        TEST(likely_targets_become_a_chain_of_at_most_four_guards),
        TEST(a_call_with_too_many_targets_stays_a_call),
        TEST(each_guard_is_reported_and_its_cold_call_is_not_inlined),
        TEST(results_meet_and_a_body_that_never_returns_adds_nothing),
        TEST(deoptimizing_does_not_widen_the_result),
        TEST(an_inlined_body_throws_to_the_handler_of_its_call),
        TEST(positions_remember_the_call_site),
        TEST(guards_seldom_fail_and_a_patch_point_that_deoptimizes_never),
        TEST(a_patch_point_is_neither_merged_nor_hoisted_across_a_call),
        TEST(failed_guards_are_counted_for_each_site),
        TEST(the_embedder_has_tests_before_a_guard_and_in_the_cold_block),
        TEST(size_and_frequency_decide_within_a_budget),
        TEST(only_so_many_callees_are_looked_at),
        TEST(a_whole_program_grows_only_in_its_loops),
        TEST(the_cold_path_gets_a_cold_copy_that_goes_to_the_failure_side),
        TEST(the_hot_path_then_loses_its_later_guards),
        TEST(nothing_is_split_towards_a_deoptimization_or_in_a_large_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
