/* Hot code is optimized, hot loops are entered, and profiles are saved and loaded. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MANY = 200000 };

static int64_t sum_below(int64_t count, int64_t added)
{
    return count * (count - 1) / 2 + count * added;
}

static void only_what_is_hot_is_optimized(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    weft_function *adder = declare("adder", build_adder, (void *)1);
    for (int64_t i = 0; i < 100; i++)
        run(adder, i);
    assert_true(statistic(engine, "compile.optimized") == 0);
    for (int64_t i = 0; i < MANY; i++)
        assert_int_equal(run(adder, i), i + 1);
    assert_true(statistic(engine, "compile.optimized") == 1);
    assert_true(statistic(engine, "code.freed") > 0);

    reopen_engine(QUICK);
    run(declare("loop", build_summer, declare("adder", build_adder, NULL)), MANY);
    assert_true(statistic(engine, "compile.optimized") == 0);
}

static pthread_t latest_builder;

static void build_noting_thread(weft_builder *b, void *data)
{
    latest_builder = pthread_self();
    build_adder(b, data);
}

static bool is_built_here(uint32_t flags)
{
    reopen_engine(BACKGROUND);
    weft_function *adder =
        weft_function_new(engine, "adder", unary_signature(), flags, build_noting_thread, NULL);
    weft_function_set_hot(adder);
    while (!weft_compile_soon(adder))
        usleep(100);
    assert_true(statistic(engine, "compile.optimized") == 1);
    assert_int_equal(run(adder, 3), 3);
    return pthread_equal(latest_builder, pthread_self());
}

static void only_a_thread_safe_callback_runs_in_the_background(void **state)
{
    (void)state;
    assert_true(is_built_here(0));
    assert_false(is_built_here(WEFT_FUNCTION_THREAD_SAFE));
}

/* Long enough to count as a large program. It calls `data` unless its argument is 0. */
static void build_large_caller(weft_builder *b, void *data)
{
    weft_value result = weft_parameter(b, 0);
    for (uint32_t i = 0; i < 30000; i++)
        result = weft_binary(b, WEFT_OP_MUL, result, result);
    weft_block calling = new_block(b);
    weft_block done = new_block(b);
    weft_branch(b, with(b, WEFT_OP_NE, result, 0), calling, done);
    weft_begin(b, calling);
    finish(b, call(b, data, result));
    weft_begin(b, done);
    finish(b, result);
}

static void an_idle_thread_compiles_what_a_large_program_may_call_next(void **state)
{
    (void)state;
    reopen_engine(BACKGROUND);
    weft_function *near = declare("near", build_caller, declare("far", build_adder, (void *)5));
    weft_function *large = declare("large", build_large_caller, near);
    assert_int_equal(run(large, 0), 0);
    while (statistic(engine, "compile.functions") < 2)
        usleep(100);
    usleep(10000);
    assert_true(statistic(engine, "compile.functions") == 2);
    assert_int_equal(run(large, 1), 7);
    assert_true(statistic(engine, "compile.functions") == 3);

    /* Now the caller races with the guesses, and frees what they are about. */
    for (intptr_t i = 0; i < 500; i++) {
        weft_function *adder = declare("adder", build_adder, (void *)i);
        weft_function *loop = declare("loop", build_summer, adder);
        assert_int_equal(run(loop, i % 2), i % 2 * i);
        weft_function_free(loop);
        weft_function_free(adder);
    }
}

static void a_running_loop_is_entered(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *loop =
            declare("loop", build_summer, declare("adder", build_adder, (void *)3));
        int64_t count = chosen->threads > 1 ? 100 * MANY : MANY;
        assert_int_equal(run(loop, count), sum_below(count, 3));
        if (chosen->threads == 1)
            assert_true(statistic(engine, "osr.entries") == (chosen->tier == WEFT_TIER_AUTO));
    }
}

static int64_t *escaped;

static int64_t keep_address(int64_t address)
{
    escaped = (int64_t *)address;
    return *escaped = 0;
}

static int64_t add_to_escaped(int64_t amount)
{
    return *escaped += amount;
}

/* C keeps the sum in a slot, whose address it was given before the loop. */
static void build_slot_user(weft_builder *b, void *data)
{
    (void)data;
    weft_value slot = weft_slot(b, sizeof(int64_t));
    call_helper(b, keep_address, slot);
    weft_block header = join_block(b);
    weft_block again = new_block(b);
    weft_block done = new_block(b);
    weft_jump(b, header, (weft_value[]){weft_parameter(b, 0)});
    weft_begin(b, header);
    weft_value left = with(b, WEFT_OP_SUB, weft_block_parameter(b, header, 0), 1);
    call_helper(b, add_to_escaped, left);
    weft_branch(b, with(b, WEFT_OP_GT_S, left, 0), again, done);
    weft_begin(b, again);
    weft_jump(b, header, &left);
    weft_begin(b, done);
    finish(b, weft_load(b, WEFT_OP_LOAD, WEFT_I64, slot, 0, 0));
}

static void slots_keep_their_addresses_in_an_entered_loop(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    assert_int_equal(run(declare("f", build_slot_user, NULL), MANY), sum_below(MANY, 0));
    assert_true(statistic(engine, "osr.entries") == 1);
}

static int64_t fail_at_last(int64_t turn)
{
    if (turn == MANY - 1)
        weft_raise(weft_trap_error(WEFT_TRAP_USER));
    return 0;
}

static void an_entered_loop_is_one_frame_in_a_backtrace(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    weft_function *loop =
        declare("loop", build_summer, declare("body", build_helper_caller, fail_at_last));
    assert_backtrace(run_to_error(declare("main", build_caller, loop), MANY, WEFT_TRAP),
                     "body:10 loop:20 main:10");
    assert_true(statistic(engine, "osr.entries") == 1);
}

/* Turns a loop a few times, and then tail-calls itself with one less. */
static void build_looping_tail_caller(weft_builder *b, void *data)
{
    weft_variable turns = weft_variable_new(b, WEFT_I64);
    weft_block header = new_block(b);
    weft_block onward = new_block(b);
    weft_block again = new_block(b);
    weft_block done = new_block(b);
    weft_jump(b, header, NULL);
    weft_begin(b, header);
    weft_set(b, turns, with(b, WEFT_OP_ADD, weft_get(b, turns), 1));
    weft_branch(b, with(b, WEFT_OP_LT_S, weft_get(b, turns), 40), header, onward);
    weft_begin(b, onward);
    weft_branch(b, with(b, WEFT_OP_EQ, weft_parameter(b, 0), 0), done, again);
    weft_begin(b, again);
    weft_tail_call(b, *(weft_function **)data,
                   (weft_value[]){with(b, WEFT_OP_SUB, weft_parameter(b, 0), 1)});
    weft_begin(b, done);
    finish(b, weft_get(b, turns));
}

static void tail_calls_from_entered_loops_take_no_stack(void **state)
{
    (void)state;
    static weft_function *self;
    for_each_setting (chosen) {
        self = declare("f", build_looping_tail_caller, &self);
        assert_int_equal(run(self, 5 * MANY), 40);
    }
}

/* Means the same each time, but has one more block before its loop. */
static void build_restless(weft_builder *b, void *data)
{
    static uint32_t builds;
    for (uint32_t i = builds++ % 5; i > 0; i--) {
        weft_block next = new_block(b);
        weft_jump(b, next, NULL);
        weft_begin(b, next);
    }
    build_summer(b, data);
}

static void a_callback_that_builds_another_body_still_runs_right(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *loop = declare("loop", build_restless, declare("adder", build_adder, NULL));
        for (int64_t count = MANY; count > 0; count /= 4)
            assert_int_equal(run(loop, count), sum_below(count, 0));
    }
}

/* ---- Targets that change ---- */

static uint64_t target;

static void build_indirect_caller(weft_builder *b, void *data)
{
    (void)data;
    finish(b, call_address(b, load_word(b, &target), weft_parameter(b, 0)));
}

static weft_function *aim_at_new_adder(intptr_t added)
{
    weft_function *adder = declare("adder", build_adder, (void *)added);
    target = weft_function_address(adder);
    return adder;
}

static void a_guess_that_goes_wrong_is_made_again_ever_more_slowly(void **state)
{
    (void)state;
    reopen_engine(STRESSED);
    weft_function *caller = declare("caller", build_indirect_caller, NULL);
    double failed[40];
    for (intptr_t round = 0; round < (intptr_t)COUNT_OF(failed); round++) {
        aim_at_new_adder(round);
        failed[round] = -statistic(engine, "guard.failed");
        for (int64_t i = 0; i < 100; i++)
            assert_int_equal(run(caller, i), i + round);
        failed[round] += statistic(engine, "guard.failed");
    }
    assert_in_range(failed[1], 1, 10);
    assert_in_range(failed[39], 100, 100);
    assert_in_range(statistic(engine, "compile.optimized"), 2, COUNT_OF(failed) + 8);

    /* Once the program has settled, enough failures earn one more guess. */
    weft_function *loop = declare("loop", build_summer, caller);
    bool has_recovered = false;
    for (uint32_t turn = 0; turn < 1000 && !has_recovered; turn++) {
        double before = statistic(engine, "guard.failed");
        run(loop, 100000);
        has_recovered = statistic(engine, "guard.failed") == before;
    }
    assert_true(has_recovered);
}

static void a_guessed_target_may_be_freed_and_its_address_used_again(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *loop =
            declare("loop", build_summer, declare("caller", build_indirect_caller, NULL));
        for (intptr_t round = 0; round < 4; round++) {
            weft_function *adder = aim_at_new_adder(round);
            assert_int_equal(run(loop, MANY), sum_below(MANY, round));
            weft_function_free(adder);
        }
    }
}

/* ---- Stored profiles ---- */

static const char program[] = "the program";

static weft_function *declare_program(void)
{
    declare("unused", build_adder, NULL);
    weft_function *caller = declare("caller", build_indirect_caller, NULL);
    aim_at_new_adder(2);
    return declare("loop", build_summer, caller);
}

static char *saved_profile(void)
{
    reopen_engine(QUICK);
    weft_engine_set_profiling(engine, true);
    run(declare_program(), MANY);
    char *text;
    size_t size;
    assert_null(weft_engine_save_profile(engine, program, sizeof program, &text, &size));
    assert_int_equal(size, strlen(text));
    return text;
}

static weft_error *load(const char *text, size_t size)
{
    return weft_engine_load_profile(engine, program, sizeof program, text, size);
}

static void assert_guides_inlining(const char *text)
{
    reopen_engine(AUTO);
    assert_null(load(text, strlen(text)));
    assert_int_equal(run(declare_program(), 3), sum_below(3, 2));
    assert_true(statistic(engine, "compile.functions") == 1);
    assert_true(statistic(engine, "inline.guarded") == 1);
}

static void a_saved_profile_guides_the_first_compilation(void **state)
{
    (void)state;
    char *text = saved_profile();
    assert_non_null(strstr(text, "\nruns 1 200001\n"));
    assert_guides_inlining(text);
    free(text);
}

static void a_profile_of_version_1_opens_whole(void **state)
{
    (void)state;
    char sample[1024] = "";
    FILE *file = fopen(TESTS_FOLDER "/speculation/version-1.profile", "r");
    assert_non_null(file);
    assert_in_range(fread(sample, 1, sizeof sample, file), 1, sizeof sample - 1);
    fclose(file);

    reopen_engine(AUTO);
    assert_null(load(sample, strlen(sample)));
    declare_program();
    char *text;
    assert_null(weft_engine_save_profile(engine, program, sizeof program, &text, &(size_t){0}));
    assert_string_equal(text, sample);
    free(text);
}

static void assert_refused(weft_error *error, const char *saying)
{
    assert_non_null(error);
    assert_int_equal(weft_error_status(error), WEFT_INVALID);
    if (!strstr(weft_error_message(error), saying))
        fail_msg("%s", weft_error_message(error));
    weft_error_free(error);
}

static void every_damage_to_a_profile_is_refused(void **state)
{
    (void)state;
    char *text = saved_profile();
    size_t size = strlen(text);
    reopen_engine(AUTO);
    for (size_t i = 0; i + 1 < size; i++) {
        assert_refused(load(text, i), "profile");
        for (char flip = 1; flip < 64; flip = (char)(flip * 4)) {
            text[i] ^= flip;
            assert_refused(load(text, size), "profile");
            text[i] ^= flip;
        }
    }
    assert_refused(weft_engine_load_profile(engine, "other", 5, text, size), "another program");
    assert_refused(load("weft-profile 2\nnew things\n", 26), "version");
    declare_program();
    assert_refused(load(text, size), "before any function");
    free(text);
}

static void a_profile_that_is_wrong_changes_no_result(void **state)
{
    (void)state;
    char *text = saved_profile();
    reopen_engine(AUTO);
    assert_null(load(text, strlen(text)));
    weft_function *loop = declare_program();
    aim_at_new_adder(9);
    assert_int_equal(run(loop, MANY), sum_below(MANY, 9));

    /* Here the counts fall to functions of other shapes. */
    reopen_engine(AUTO);
    assert_null(load(text, strlen(text)));
    declare("extra", build_adder, NULL);
    assert_int_equal(run(declare_program(), MANY), sum_below(MANY, 2));
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(only_what_is_hot_is_optimized),
        ENGINE_TEST(only_a_thread_safe_callback_runs_in_the_background),
        ENGINE_TEST(an_idle_thread_compiles_what_a_large_program_may_call_next),
        ENGINE_TEST(a_running_loop_is_entered),
        ENGINE_TEST(slots_keep_their_addresses_in_an_entered_loop),
        ENGINE_TEST(an_entered_loop_is_one_frame_in_a_backtrace),
        ENGINE_TEST(tail_calls_from_entered_loops_take_no_stack),
        ENGINE_TEST(a_callback_that_builds_another_body_still_runs_right),
        ENGINE_TEST(a_guess_that_goes_wrong_is_made_again_ever_more_slowly),
        ENGINE_TEST(a_guessed_target_may_be_freed_and_its_address_used_again),
        ENGINE_TEST(a_saved_profile_guides_the_first_compilation),
        ENGINE_TEST(a_profile_of_version_1_opens_whole),
        ENGINE_TEST(every_damage_to_a_profile_is_refused),
        ENGINE_TEST(a_profile_that_is_wrong_changes_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
