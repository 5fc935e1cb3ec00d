/* The process's unwinder finds its way out of compiled code from wherever a profiler may stop it.
 */
#include "speculation/support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

enum { MANY = 12 };

static const weft_type words[MANY] = {WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64,
                                      WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64};

static uintptr_t anchor; /* a return address in the test's own frames */
static volatile uint32_t whole_traces;
static volatile uint32_t short_traces;
static volatile uint32_t wild_traces;

typedef struct trace {
    uint32_t depth;
    bool is_whole;
} trace;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *data)
{
    trace *so_far = data;
    so_far->is_whole = _Unwind_GetIP(frame) == anchor;
    return so_far->is_whole || ++so_far->depth == 100 ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static int64_t take_trace(int64_t argument)
{
    trace made = {0};
    _Unwind_Backtrace(visit_frame, &made);
    ++*(made.is_whole ? &whole_traces : made.depth < 100 ? &short_traces : &wild_traces);
    return argument;
}

static int64_t identity(int64_t argument)
{
    return argument;
}

/* ---- Frames of every shape ---- */

static int64_t (*helper)(int64_t);

static void build_wide(weft_builder *b, void *data)
{
    (void)data;
    weft_value sum = call_helper(b, helper, weft_parameter(b, 0));
    for (uint32_t i = 1; i < MANY; i++)
        sum = weft_binary(b, WEFT_OP_ADD, sum, weft_parameter(b, i));
    finish(b, sum);
}

static weft_value *spread(weft_builder *b, weft_value *arguments)
{
    for (uint32_t i = 0; i < MANY; i++)
        arguments[i] = with(b, WEFT_OP_MUL, weft_parameter(b, 0), i + 1);
    return arguments;
}

static void build_tail_caller(weft_builder *b, void *wide)
{
    weft_tail_call(b, wide, spread(b, (weft_value[MANY]){0}));
}

static void build_spreader(weft_builder *b, void *callees)
{
    weft_function *const *both = callees;
    weft_value arguments[MANY];
    weft_value sum;
    weft_store(b, WEFT_OP_STORE, weft_slot(b, 5000), 0, weft_parameter(b, 0), 0);
    weft_call(b, both[0], spread(b, arguments), &sum);
    sum = weft_binary(b, WEFT_OP_ADD, sum, call(b, both[1], weft_parameter(b, 0)));
    for (uint32_t i = 0; i < MANY; i++)
        sum = weft_binary(b, WEFT_OP_SUB, sum, arguments[i]);
    finish(b, sum);
}

/* It gives 78 times its argument. */
static weft_function *declare_program(void)
{
    static weft_function *callees[2];
    callees[0] = weft_function_new(
        engine, "wide", weft_signature_new(engine, words, MANY, words, 1), 0, build_wide, NULL);
    callees[1] = declare("tail_caller", build_tail_caller, callees[0]);
    return declare("spreader", build_spreader, (void *)callees);
}

static __attribute__((noinline)) int64_t run_from_anchor(weft_function *function, int64_t argument)
{
    anchor = (uintptr_t)__builtin_return_address(0);
    whole_traces = short_traces = wild_traces = 0;
    volatile int64_t result = run(function, argument);
    return result;
}

static void a_callee_in_c_sees_through_to_the_host(void **state)
{
    (void)state;
    helper = take_trace;
    for_each_setting (chosen) {
        weft_function *summer = declare("summer", build_summer, declare_program());
        assert_int_equal(run_from_anchor(summer, 300), 78 * 299 * 150);
        assert_int_equal(whole_traces, 600);
    }
}

static void build_tracing_wide(weft_builder *b, void *data)
{
    take_trace(0);
    build_wide(b, data);
}

static void so_does_the_callback_at_a_first_call(void **state)
{
    (void)state;
    helper = identity;
    reopen_engine(QUICK);
    weft_function *wide =
        weft_function_new(engine, "wide", weft_signature_new(engine, words, MANY, words, 1), 0,
                          build_tracing_wide, NULL);
    weft_function *caller =
        declare("caller", build_caller, declare("tail", build_tail_caller, wide));
    assert_int_equal(run_from_anchor(caller, 1), 79);
    assert_int_equal(whole_traces, 1);
}

/* ---- Every instruction ---- */

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)

static volatile bool is_stepping;

static void on_step(int number, siginfo_t *information, void *machine_context)
{
    enum { TRAP_FLAG = 0x100 };
    (void)information;
    greg_t *flags = &((ucontext_t *)machine_context)->uc_mcontext.gregs[REG_EFL];
    *flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    take_trace(number);
}

static int64_t set_stepping(int64_t is_on)
{
    is_stepping = is_on;
    __asm__ volatile("int3");
    return is_on;
}

static void build_stepper(weft_builder *b, void *callee)
{
    call_helper(b, set_stepping, weft_parameter(b, 0));
    weft_value result = call(b, callee, weft_i64(b, 1));
    call_helper(b, set_stepping, weft_i64(b, 0));
    finish(b, result);
}

/* Only the few instructions of a tail call that moves its arguments may give up. */
static void a_signal_handler_sees_through_from_any_instruction(void **state)
{
    (void)state;
    helper = identity;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    for (const setting *chosen = QUICK; chosen <= AUTO; chosen++) {
        reopen_engine(chosen);
        weft_engine_disable_pass(engine, "inline");
        weft_function *stepper = declare("stepper", build_stepper, declare_program());
        run(stepper, 0);
        assert_int_equal(run_from_anchor(stepper, 1), 78);
        assert_true(whole_traces > 200);
        assert_in_range(short_traces, 1, 30);
        assert_int_equal(wild_traces, 0);
    }
}

#else

static void a_signal_handler_sees_through_from_any_instruction(void **state)
{
    (void)state;
    skip();
}

#endif

/* ---- Unwinding for good ---- */

static int64_t end_thread(int64_t argument)
{
    pthread_exit((void *)argument);
}

static weft_thread *handle;

static void *run_to_the_end(void *function)
{
    weft_datum datum = {.i64 = 5};
    return weft_run(handle, function, NULL, &datum, &datum);
}

static void a_thread_that_exits_ends_its_runs(void **state)
{
    (void)state;
    helper = end_thread;
    handle = weft_thread_new();
    for_each_setting (chosen) {
        pthread_t thread;
        void *status;
        assert_int_equal(pthread_create(&thread, NULL, run_to_the_end, declare_program()), 0);
        pthread_join(thread, &status);
        assert_int_equal((uintptr_t)status, 5);
        assert_false(weft_thread_is_running(handle));
    }
    weft_thread_free(handle);
}

/* Gives how many of the next frame pointers each lead a little way up the stack, as perf's must. */
static int64_t follow_frame_pointers(int64_t most)
{
    enum { LARGEST_FRAME = 512 };
    int64_t count = 0;
    for (const uintptr_t *frame = __builtin_frame_address(0);
         count < most && *frame - (uintptr_t)frame - 1 < LARGEST_FRAME; count++)
        frame = (const uintptr_t *)*frame;
    return count;
}

static void frames_are_linked_for_perf(void **state)
{
    (void)state;
    reopen_engine(QUICK);
    assert_null(weft_engine_write_perf_map(engine));
    char path[64];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    unlink(path);
    weft_function *inner = declare("inner", build_helper_caller, follow_frame_pointers);
    weft_function *outer = declare("outer", build_caller, declare("middle", build_caller, inner));
    /* There are three compiled frames and that of the entry, and each function adds 1. */
    assert_int_equal(run(outer, 4), 4 + 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_callee_in_c_sees_through_to_the_host),
        ENGINE_TEST(so_does_the_callback_at_a_first_call),
        ENGINE_TEST(a_signal_handler_sees_through_from_any_instruction),
        ENGINE_TEST(a_thread_that_exits_ends_its_runs),
        ENGINE_TEST(frames_are_linked_for_perf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
