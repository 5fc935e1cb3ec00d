/* What a host program relies on: calls from C, traps, interrupts, small stacks, threads, `fork`,
 * its own signal handlers, and steady memory. */
#include "coroutine.h"
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SMALL_STACK = 128 << 10, THREAD_COUNT = 4 };

static int status_of_child(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

/* ---- Faults. These come first, and in children, since weft installs its handler only once. ----
 */

static void build_reader(weft_builder *b, void *access)
{
    finish(b, weft_load(b, WEFT_OP_LOAD, WEFT_I64, weft_parameter(b, 0), 0,
                        (uint32_t)(uintptr_t)access));
}

static int64_t read_in_c(int64_t address)
{
    return *(volatile int64_t *)address;
}

static volatile sig_atomic_t host_faults;

static void mend_page(int number, siginfo_t *information, void *context)
{
    (void)number;
    (void)context;
    host_faults++;
    mprotect(information->si_addr, 1, PROT_READ);
}

static int64_t forbidden_page(void)
{
    return (intptr_t)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void fault_in_each_way(void)
{
    reopen_engine(AUTO);
    weft_error *error = run_to_error(declare("f", build_reader, (void *)WEFT_MAY_FAULT),
                                     forbidden_page(), WEFT_TRAP);
    if (weft_error_code(error) != WEFT_TRAP_MEMORY_BOUNDS || host_faults)
        _exit(1);
    run(declare("f", build_reader, NULL), forbidden_page());
    run(declare("f", build_helper_caller, read_in_c), forbidden_page());
    read_in_c(forbidden_page());
    _exit(10 + host_faults);
}

static void the_hosts_handler_gets_all_faults_but_those_that_trap(void **state)
{
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = mend_page, .sa_flags = SA_SIGINFO},
                  NULL);
        fault_in_each_way();
    }
    assert_int_equal(status_of_child(child), 13);

    child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        fault_in_each_way();
    }
    assert_int_equal(status_of_child(child), -SIGSEGV);
}

/* ---- Calls from C ---- */

typedef double crowded_function(int32_t, double, int64_t, float, int32_t, int64_t, int32_t, int64_t,
                                int32_t, int64_t);
static const weft_type crowded_types[] = {WEFT_I32, WEFT_F64, WEFT_I64, WEFT_F32, WEFT_I32,
                                          WEFT_I64, WEFT_I32, WEFT_I64, WEFT_I32, WEFT_I64};

/* Takes its arguments as digits, after the context. Traps if the first is negative. */
static void build_digits(weft_builder *b, void *data)
{
    (void)data;
    weft_trap_if(b, weft_binary(b, WEFT_OP_LT_S, weft_parameter(b, 0), weft_i32(b, 0)),
                 WEFT_TRAP_USER);
    weft_value sum = weft_unary(b, WEFT_OP_TO_F64_S,
                                weft_load(b, WEFT_OP_LOAD, WEFT_I64, weft_context(b), 0, 0));
    for (uint32_t i = 0; i < COUNT_OF(crowded_types); i++) {
        weft_value digit = weft_parameter(b, i);
        if (crowded_types[i] != WEFT_F64)
            digit = weft_unary(b, crowded_types[i] == WEFT_F32 ? WEFT_OP_PROMOTE : WEFT_OP_TO_F64_S,
                               digit);
        sum =
            weft_binary(b, WEFT_OP_FADD, weft_binary(b, WEFT_OP_FMUL, sum, weft_f64(b, 10)), digit);
    }
    weft_return(b, &sum);
}

static void keep_code(weft_error *error, void *context)
{
    *(uint64_t *)context = weft_error_code(error);
    weft_error_free(error);
}

static void c_calls_a_function_through_a_pointer(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        const weft_signature *signature = weft_signature_new(
            engine, crowded_types, COUNT_OF(crowded_types), &crowded_types[1], 1);
        uint64_t context = 4;
        weft_c_function *pointer;
        assert_null(weft_function_pointer(
            weft_function_new(engine, "digits", signature, 0, build_digits, NULL), &context,
            keep_code, &pointer));
        crowded_function *digits = (crowded_function *)pointer;
        for (uint32_t i = 0; i < 20000; i++)
            assert_true(digits(1, 2, 3, 4, 5, 6, 7, 8, 9, 0) == 41234567890.0);
        assert_true(digits(-1, 2, 3, 4, 5, 6, 7, 8, 9, 0) == 0);
        assert_int_equal(context, WEFT_TRAP_USER);
    }
}

static void build_refusal(weft_builder *b, void *data)
{
    (void)data;
    weft_fail(b, weft_error_new(WEFT_UNSUPPORTED, "no"));
}

static void a_callee_that_cannot_be_built_fails_when_it_is_called(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *loop = declare("loop", build_summer, declare("broken", build_refusal, NULL));
        assert_int_equal(run(loop, 0), 0);
        assert_backtrace(run_to_error(loop, 1, WEFT_UNSUPPORTED), "loop:20");
    }
}

/* ---- Stacks ---- */

static weft_function *recursive;

static void build_recursion(weft_builder *b, void *data)
{
    (void)data;
    build_caller(b, recursive);
}

static int64_t recurse_through_c(int64_t argument)
{
    weft_datum result;
    weft_error *error = weft_run(NULL, recursive, NULL, &(weft_datum){.i64 = argument}, &result);
    if (error)
        weft_raise(error);
    return result.i64;
}

static weft_thread *handle;
static uint64_t trap_code;

static void recurse(void)
{
    weft_datum datum = {0};
    weft_error *error = weft_run(handle, recursive, NULL, &datum, &datum);
    trap_code = error ? weft_error_code(error) : 0;
    weft_error_free(error);
}

static void *recurse_on_thread(void *unused)
{
    recurse();
    return unused;
}

static void endless_recursion_traps_on_a_small_stack(void **state)
{
    (void)state;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, SMALL_STACK), 0);
    for (uint32_t through_c = 0; through_c < 2; through_c++) {
        for_each_setting (chosen) { /* the last engine's worker may not see `recursive` change */
            recursive =
                declare("f", through_c ? build_helper_caller : build_recursion, recurse_through_c);
            trap_code = 0;
            pthread_t thread;
            assert_int_equal(pthread_create(&thread, &attributes, recurse_on_thread, NULL), 0);
            pthread_join(thread, NULL);
            assert_int_equal(trap_code, WEFT_TRAP_STACK_EXHAUSTED);
        }
    }
    pthread_attr_destroy(&attributes);
}

static void endless_recursion_traps_on_a_coroutines_stack(void **state)
{
    (void)state;
    static uint8_t stack[SMALL_STACK];
    reopen_engine(AUTO);
    recursive = declare("f", build_recursion, NULL);
    handle = weft_thread_new();
    weft_thread_set_stack(handle, stack, sizeof stack);
    trap_code = 0;
    run_on_stack(recurse, stack, sizeof stack);
    weft_thread_free(handle);
    handle = NULL;
    assert_int_equal(trap_code, WEFT_TRAP_STACK_EXHAUSTED);
}

/* ---- Threads ---- */

static void *interrupt_soon(void *thread)
{
    usleep(5000);
    weft_thread_interrupt(thread);
    return NULL;
}

static void another_thread_interrupts_an_endless_loop(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_engine_set_interruptible(engine, true);
        weft_function *loop = declare("loop", build_summer, declare("adder", build_adder, NULL));
        weft_thread *thread = weft_thread_new();
        pthread_t other;
        assert_int_equal(pthread_create(&other, NULL, interrupt_soon, thread), 0);
        weft_datum datum = {.i64 = INT64_MAX};
        for (uint32_t i = 0; i < 2; i++) {
            weft_error *error = weft_run(thread, loop, NULL, &datum, &datum);
            assert_int_equal(weft_error_status(error), WEFT_INTERRUPTED);
            weft_error_free(error);
        }
        pthread_join(other, NULL);
        weft_thread_resume(thread);
        assert_null(weft_run(thread, loop, NULL, &(weft_datum){.i64 = 5}, &datum));
        assert_int_equal(datum.i64, 10);
        weft_thread_free(thread);
    }
}

static void build_indirect_caller(weft_builder *b, void *target)
{
    finish(b, call_address(b, load_word(b, target), weft_parameter(b, 0)));
}

static weft_function *shared_adder;
static weft_function *shared_loop;

/* Runs shared code while it is discarded, and its own while that is optimized, and frees that. */
static bool churn(uint32_t rounds)
{
    enum { TURNS = 20001 };
    bool is_right = true;
    for (intptr_t round = 0; round < rounds; round++) {
        weft_function *adder = declare("adder", build_adder, (void *)round);
        uint64_t target = weft_function_address(adder);
        weft_function *caller = declare("caller", build_indirect_caller, &target);
        weft_function *loop = declare("loop", build_summer, caller);
        is_right &= run(loop, TURNS) == TURNS * (TURNS / 2 + round);
        is_right &= run(shared_loop, TURNS) == TURNS * (TURNS / 2 + 1);
        weft_function_discard(round % 2 ? shared_adder : shared_loop);
        weft_function_free(adder);
        weft_function_free(caller);
        weft_function_free(loop);
    }
    return is_right;
}

static void *churn_on_thread(void *is_right)
{
    *(bool *)is_right = churn(40);
    return NULL;
}

static void declare_shared(void)
{
    shared_adder = declare("adder", build_adder, (void *)1);
    shared_loop = declare("loop", build_summer, shared_adder);
}

static void threads_share_an_engine(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        declare_shared();
        pthread_t threads[THREAD_COUNT];
        bool are_right[THREAD_COUNT];
        for (uint32_t i = 0; i < THREAD_COUNT; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, churn_on_thread, &are_right[i]), 0);
        for (uint32_t i = 0; i < THREAD_COUNT; i++) {
            pthread_join(threads[i], NULL);
            assert_true(are_right[i]);
        }
        weft_function_free(shared_loop);
        weft_function_free(shared_adder);
        assert_true(statistic(engine, "code.freed") == statistic(engine, "code.bytes"));
    }
}

static int64_t fork_at_turn_5000(int64_t turn)
{
    return turn == 5000 ? fork() : -1;
}

static void parent_and_child_go_on_running_and_compiling(void **state)
{
    (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* ASan's malloc may stay locked in the child, and TSan starts no threads there */
#endif
    for_each_setting (chosen) {
        if (chosen->threads > 1 && is_emulated())
            continue; /* QEMU fails an assertion when the child of two threads starts one */
        declare_shared();
        weft_function *forker = declare("forker", build_helper_caller, fork_at_turn_5000);
        pid_t child = (pid_t)run(declare("loop", build_summer, forker), 100000) - 1;

        /* Each makes other code at the same addresses. */
        bool is_right =
            run(declare("own", build_adder, (void *)(intptr_t)child), 0) == child && churn(10);
        if (child == 0) {
            weft_engine_free(engine);
            _exit(is_right ? 7 : 1);
        }
        assert_true(is_right);
        assert_int_equal(status_of_child(child), 7);
        assert_true(churn(2));
    }
}

/* ---- Memory ---- */

static void build_believer(weft_builder *b, void *assumption)
{
    weft_block holding = new_block(b);
    weft_block broken = cold_block(b);
    weft_branch(b, weft_assume(b, assumption), holding, broken);
    weft_begin(b, holding);
    finish(b, weft_i64(b, 1));
    weft_begin(b, broken);
    finish(b, weft_i64(b, 0));
}

static int64_t compile_and_free(int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        weft_assumption *assumption = weft_assumption_new(engine);
        weft_function *f = declare("f", build_believer, assumption);
        assert_int_equal(run(f, 0), 1);
        weft_assumption_invalidate(assumption);
        if (i % 16 == 0)
            assert_int_equal(run(f, 0), 0);
        weft_function_free(f);
        weft_assumption_free(assumption);
    }
    return 0;
}

static size_t resident_pages(void)
{
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_int_equal(fscanf(file, "%*u %zu", &pages), 1); /* NOLINT(cert-err34-c) */
    fclose(file);
    return pages;
}

/* Half of them from within a run, which never leaves the engine idle. */
static void a_hundred_thousand_functions_come_and_go_in_steady_memory(void **state)
{
    (void)state;
    skip_if_emulated();
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* the sanitizers keep what is freed */
#endif
    enum { HALF = 50000, LEEWAY = 64 };
    reopen_engine(BACKGROUND);
    weft_engine_set_checking(engine, false);
    weft_function *from_within = declare("from_within", build_helper_caller, compile_and_free);
    run(from_within, 1000);
    size_t before = resident_pages();
    compile_and_free(HALF);
    run(from_within, HALF);
    assert_in_range(resident_pages(), 0, before + LEEWAY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(the_hosts_handler_gets_all_faults_but_those_that_trap),
        ENGINE_TEST(c_calls_a_function_through_a_pointer),
        ENGINE_TEST(a_callee_that_cannot_be_built_fails_when_it_is_called),
        ENGINE_TEST(endless_recursion_traps_on_a_small_stack),
        ENGINE_TEST(endless_recursion_traps_on_a_coroutines_stack),
        ENGINE_TEST(another_thread_interrupts_an_endless_loop),
        ENGINE_TEST(threads_share_an_engine),
        ENGINE_TEST(parent_and_child_go_on_running_and_compiling),
        ENGINE_TEST(a_hundred_thousand_functions_come_and_go_in_steady_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
