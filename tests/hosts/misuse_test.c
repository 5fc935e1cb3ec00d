/* Hosts that do what they must not. */
#include "child.h"
#include "coroutine.h"
#include "speculation/support.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static weft_function *victim;
static void (*mistake)(void);

/* ---- In a build callback, each mistake is an error, and the engine goes on ---- */

static void run_victim(void)
{
    weft_error_free(run_to_error(victim, 0, WEFT_INVALID));
}

static void compile_victim(void)
{
    weft_error_free(weft_compile(&victim, 1));
}

static void discard_victim(void)
{
    weft_function_discard(victim);
}

static void free_victim(void)
{
    weft_function_free(victim);
}

static void raise_error(void)
{
    weft_raise(weft_error_new(WEFT_INVALID, "raised"));
}

static void throw_word(void)
{
    weft_throw_from_c(7);
}

static void build_mistaken(weft_builder *b, void *data)
{
    if (mistake)
        mistake();
    build_adder(b, data);
}

static void each_mistake_fails_the_compilation(void **state)
{
    (void)state;
    static const struct {
        void (*mistake)(void);
        const char *message;
    } cases[] = {
        {run_victim, "builds mistaken must not run or compile"},
        {compile_victim, "builds mistaken must not run or compile"},
        {discard_victim, "must not discard"},
        {free_victim, "must not free"},
        {raise_error, "raised"},
        {throw_word, "uncaught exception 0x7"},
    };
    for (uint32_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        reopen_engine(i % 2 ? BACKGROUND : QUICK);
        victim = declare("mistaken", build_mistaken, NULL);
        mistake = cases[i / 2].mistake;
        weft_datum datum = {0};
        weft_error *error =
            i % 2 ? weft_compile(&victim, 1) : weft_run(NULL, victim, NULL, &datum, &datum);
        assert_non_null(error);
        assert_non_null(strstr(weft_error_message(error), cases[i / 2].message));
        weft_error_free(error);
        mistake = NULL;
        assert_int_equal(run(victim, 5), 5);
    }
}

/* ---- Functions that have been freed ---- */

static void assert_freed(weft_error *error)
{
    assert_string_equal(weft_error_message(error), "the function victim has been freed");
    weft_error_free(error);
}

/* The functions that are declared meanwhile would get the victim's memory, if it were free. */
static void calling_a_freed_function_is_an_error(void **state)
{
    (void)state;
    reopen_engine(QUICK);
    victim = declare("victim", build_adder, NULL);
    weft_function *caller = declare("caller", build_caller, victim);
    assert_int_equal(run(caller, 1), 2);
    weft_function_free(victim);
    for (uint32_t i = 0; i < 100; i++) {
        weft_function *other = declare("other", build_adder, NULL);
        run(other, 1);
        assert_freed(run_to_error(caller, 1, WEFT_INVALID));
        weft_function_free(other);
    }
}

enum { TURNS = 100000 };
static bool is_victim_freed;

static int64_t free_in_first_turn(int64_t turn)
{
    if (turn == 0) {
        weft_function_free(victim);
        is_victim_freed = true;
    }
    return turn;
}

static void build_doomed_summer(weft_builder *b, void *callee)
{
    assert_false(is_victim_freed);
    build_summer(b, callee);
}

/* Its loop grows hot only after it has been freed. */
static void a_function_that_is_freed_while_it_runs_comes_to_its_end(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *freer = declare("freer", build_helper_caller, free_in_first_turn);
        for (uint32_t uses_pointer = 0; uses_pointer < 2; uses_pointer++) {
            is_victim_freed = false;
            victim = declare("victim", build_doomed_summer, freer);
            weft_c_function *pointer;
            assert_null(weft_function_pointer(victim, NULL, NULL, &pointer));
            int64_t sum = uses_pointer ? ((int64_t(*)(int64_t))pointer)(TURNS) : run(victim, TURNS);
            assert_int_equal(sum, (int64_t)TURNS * (TURNS + 1) / 2);
        }
    }
}

static void build_thrower(weft_builder *b, void *data)
{
    (void)data;
    weft_set_position(b, 1);
    weft_throw(b, weft_parameter(b, 0));
}

/* Its cleanup frees the victim if what that has thrown is 0. */
static void build_cleaner(weft_builder *b, void *data)
{
    weft_block cleanup = new_block(b);
    weft_set_handler(b, cleanup);
    weft_set_position(b, 2);
    finish(b, call_address(b, load_word(b, data), weft_parameter(b, 0)));
    weft_begin(b, cleanup);
    weft_clear_handler(b);
    weft_value exception = weft_caught(b, WEFT_I64);
    weft_set_position(b, 3);
    call_helper(b, free_in_first_turn, exception);
    weft_rethrow(b, exception);
}

static void a_backtrace_names_no_function_that_is_gone(void **state)
{
    (void)state;
    reopen_engine(QUICK);
    victim = declare("victim", build_thrower, NULL);
    uintptr_t address = weft_function_address(victim);
    weft_function *cleaner = declare("cleaner", build_cleaner, &address);
    weft_thread *thread = weft_thread_new();
    weft_datum result;
    assert_backtrace(weft_run(thread, cleaner, NULL, &(weft_datum){.i64 = 1}, &result),
                     "victim:1 cleaner:2");
    assert_backtrace(weft_run(thread, cleaner, NULL, &(weft_datum){.i64 = 0}, &result),
                     "cleaner:3");
    weft_thread_free(thread);
}

static void build_recursive(weft_builder *b, void *data)
{
    (void)data;
    finish(b, call(b, victim, call_helper(b, free_in_first_turn, weft_parameter(b, 0))));
}

static void such_a_function_cannot_call_itself(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    victim = declare("victim", build_recursive, NULL);
    assert_freed(run_to_error(victim, 0, WEFT_INVALID));
}

/* ---- Mistakes that go to the handler ---- */

static int64_t make_mistake(int64_t argument)
{
    mistake();
    return argument;
}

static void count_report(weft_error *error, void *count)
{
    *(int *)count += strstr(weft_error_message(error), "engine was freed") != NULL;
    weft_error_free(error);
}

static void free_engine(void)
{
    weft_engine_free(engine);
}

static void *free_engine_there(void *data)
{
    free_engine();
    return data;
}

static void free_engine_in_another_thread(void)
{
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, free_engine_there, NULL), 0);
    pthread_join(other, NULL);
}

static void an_engine_is_not_freed_while_it_runs(void **state)
{
    (void)state;
    int reports = 0;
    weft_set_misuse_handler(count_report, &reports);
    reopen_engine(AUTO);
    weft_function *mistaken = declare("mistaken", build_helper_caller, make_mistake);
    mistake = free_engine;
    assert_int_equal(run(mistaken, 1), 2);
    mistake = free_engine_in_another_thread;
    assert_int_equal(run(mistaken, 2), 3);
    weft_set_misuse_handler(NULL, NULL);
    assert_int_equal(reports, 2);
}

static weft_thread *handle;

static void run_with_handle(void)
{
    weft_datum datum = {0};
    weft_error_free(weft_run(handle, victim, NULL, &datum, &datum));
}

static void free_handle(void)
{
    weft_thread_free(handle);
}

static void free_handle_in_its_run(void)
{
    handle = weft_thread_new();
    victim = declare("victim", build_helper_caller, make_mistake);
    mistake = free_handle;
    run_with_handle();
}

static void resume_a_fiber_that_was_given_up(void)
{
    static _Alignas(16) uint8_t stack[1 << 20];
    handle = weft_thread_new();
    weft_thread_set_stack(handle, stack, sizeof stack);
    victim = declare("victim", build_helper_caller, make_mistake);
    mistake = yield_coroutine;
    test_coroutine fiber;
    prepare_coroutine(&fiber, run_with_handle, stack, sizeof stack);
    resume_coroutine(&fiber);
    free_handle();
    resume_coroutine(&fiber);
}

static jmp_buf recovery;

static void jump_away(void)
{
    longjmp(recovery, 1);
}

static void jump_out_of_a_build_callback(void)
{
    victim = declare("victim", build_mistaken, NULL);
    mistake = jump_away;
    if (setjmp(recovery))
        weft_end_abandoned_runs();
    else
        compile_victim();
}

static void declare_on_inlining(const weft_inlining *decision, void *data)
{
    (void)decision;
    declare("late", build_adder, data);
}

static void use_the_engine_in_a_report(void)
{
    weft_engine_report_inlining(engine, declare_on_inlining, NULL);
    run(declare("caller", build_caller, declare("adder", build_adder, NULL)), 1);
}

static const struct fatal_case {
    void (*mistake)(void);
    const char *message;
} * chosen_case;

enum { WAS_TOLD = 42 };

static void exit_if_told(weft_error *error, void *data)
{
    (void)data;
    if (strstr(weft_error_message(error), chosen_case->message))
        _exit(WAS_TOLD);
    weft_error_free(error);
}

static int stop_without_handler(void)
{
    signal(SIGILL, SIG_DFL);
    reopen_engine(OPTIMIZED);
    chosen_case->mistake();
    return 0;
}

static int stop_in_handler(void)
{
    weft_set_misuse_handler(exit_if_told, NULL);
    return stop_without_handler();
}

static void a_mistake_with_no_way_on_stops_the_process(void **state)
{
    (void)state;
    static const struct fatal_case cases[] = {
        {raise_error, "weft_raise was called outside a run, with: raised"},
        {throw_word, "weft_throw_from_c was called outside a run"},
        {free_handle_in_its_run, "freed within its own run"},
        {resume_a_fiber_that_was_given_up, "resumed after its run had been ended"},
        {jump_out_of_a_build_callback, "left by longjmp"},
        {use_the_engine_in_a_report, "must not use the engine"},
    };
    for (chosen_case = cases; chosen_case < cases + COUNT_OF(cases); chosen_case++) {
        assert_int_equal(status_in_child(stop_in_handler), WAS_TOLD);
        int status = status_in_child(stop_without_handler);
        assert_true(status == -SIGILL || status == -SIGTRAP);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(each_mistake_fails_the_compilation),
        ENGINE_TEST(calling_a_freed_function_is_an_error),
        ENGINE_TEST(a_function_that_is_freed_while_it_runs_comes_to_its_end),
        ENGINE_TEST(a_backtrace_names_no_function_that_is_gone),
        ENGINE_TEST(such_a_function_cannot_call_itself),
        ENGINE_TEST(an_engine_is_not_freed_while_it_runs),
        ENGINE_TEST(a_mistake_with_no_way_on_stops_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
