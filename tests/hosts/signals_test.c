/* Hosts that block signals, or have handlers of their own. Each test runs in a child, since weft
 * installs its handler only once. */
#include "child.h"
#include "coroutine.h"
#include "speculation/support.h"
#include "weft/wasm.h"
#include "weft/wasm_text.h"

#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FAILED = 1 };

static void build_reader(weft_builder *b, void *data)
{
    (void)data;
    finish(b, weft_load(b, WEFT_OP_LOAD, WEFT_I64, weft_parameter(b, 0), 0, WEFT_MAY_FAULT));
}

static int64_t forbidden_page(void)
{
    return (intptr_t)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Reading it is a SIGBUS. */
static int64_t page_past_a_file(void)
{
    return (intptr_t)mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
}

static bool traps(weft_function *reader, int64_t address)
{
    weft_error *error = run_to_error(reader, address, WEFT_TRAP);
    bool is_right = weft_error_code(error) == WEFT_TRAP_MEMORY_BOUNDS;
    weft_error_free(error);
    return is_right;
}

static bool is_blocked(int number)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

/* The mask changes right between two calls, long after the thread's first. */
static int block_now_and_then(void)
{
    sigset_t all;
    sigfillset(&all);
    int64_t word = 0;
    int64_t bad[] = {forbidden_page(), page_past_a_file()};
    for_each_setting (chosen) {
        weft_function *reader = declare("reader", build_reader, NULL);
        weft_function *callers[] = {reader, declare("caller", build_caller, reader)};
        for (uint32_t i = 0; i < 2000; i++) {
            if (i > 0)
                run(callers[i % 2], (intptr_t)&word);
            pthread_sigmask(SIG_BLOCK, &all, NULL);
            if (!traps(callers[i % 2], bad[i / 2 % 2]) || !is_blocked(SIGSEGV) ||
                !is_blocked(SIGBUS))
                return FAILED;
            pthread_sigmask(SIG_UNBLOCK, &all, NULL);
        }
    }
    return 0;
}

static void a_fault_is_a_trap_whenever_the_thread_blocks_signals(void **state)
{
    (void)state;
    assert_int_equal(status_in_child(block_now_and_then), 0);
}

/* The tests' fibers each have a mask. This gives the effect of those that share their thread's. */
static int64_t pause_until_blocked(int64_t argument)
{
    yield_coroutine();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return argument;
}

static void build_late_reader(weft_builder *b, void *data)
{
    (void)data;
    weft_value address = call_helper(b, pause_until_blocked, weft_parameter(b, 0));
    finish(b, weft_load(b, WEFT_OP_LOAD, WEFT_I64, address, 0, WEFT_MAY_FAULT));
}

static weft_thread *fiber_handle;
static bool has_fiber_trapped;

static void fault_after_a_pause(void)
{
    weft_datum datum = {.i64 = forbidden_page()};
    weft_error *error =
        weft_run(fiber_handle, declare("late", build_late_reader, NULL), NULL, &datum, &datum);
    has_fiber_trapped = weft_error_code(error) == WEFT_TRAP_MEMORY_BOUNDS && is_blocked(SIGSEGV);
    weft_error_free(error);
}

static int resume_with_signals_blocked(void)
{
    static _Alignas(16) uint8_t stack[1 << 20];
    reopen_engine(OPTIMIZED);
    fiber_handle = weft_thread_new();
    weft_thread_set_stack(fiber_handle, stack, sizeof stack);
    test_coroutine fiber;
    prepare_coroutine(&fiber, fault_after_a_pause, stack, sizeof stack);
    resume_coroutine(&fiber);
    run(declare("adder", build_adder, NULL), 1);
    resume_coroutine(&fiber);
    return has_fiber_trapped ? 0 : FAILED;
}

static void a_fault_is_a_trap_in_a_fiber_that_is_resumed_with_signals_blocked(void **state)
{
    (void)state;
    assert_int_equal(status_in_child(resume_with_signals_blocked), 0);
}

static int run_without_asking_for_the_mask(void)
{
    reopen_engine(OPTIMIZED);
    weft_function *adder = declare("adder", build_adder, NULL);
    weft_function *caller = weft_function_new(engine, "caller", unary_signature(),
                                              WEFT_FUNCTION_NEVER_FAULTS, build_summer, adder);
    run(adder, 1);
    filter_system_call(SYS_rt_sigprocmask, SECCOMP_RET_KILL_PROCESS);
    usleep(100);
    return run(adder, 1) + run(caller, 3) != 4;
}

static bool is_in_bounds(weft_wasm_function *function, int32_t address)
{
    weft_error *error =
        weft_wasm_call(function, &(weft_wasm_value){WEFT_WASM_I32, .i32 = address}, 1, NULL, 0);
    bool has_trapped = error && weft_error_code(error) == WEFT_TRAP_MEMORY_BOUNDS;
    weft_error_free(error);
    return !has_trapped;
}

static int call_a_small_export_without_asking_for_the_mask(void)
{
    static const char text[] = "(module (memory 1) (func (export \"copy\") (param i32)"
                               "  (i32.store8 (local.get 0) (i32.load offset=4 (local.get 0)))))";
    weft_wasm_assembly assembly;
    weft_wasm_module *module;
    weft_wasm_store *store;
    weft_wasm_instance *instance;
    reopen_engine(OPTIMIZED);
    if (weft_wasm_assemble(text, strlen(text), &assembly) ||
        weft_wasm_module_new(engine, assembly.bytes, assembly.size, &module) ||
        weft_wasm_store_new(engine, &store) ||
        weft_wasm_instantiate(store, module, NULL, &instance))
        return FAILED;
    weft_wasm_function *copy = weft_wasm_find_function(instance, "copy");
    is_in_bounds(copy, 0);
    filter_system_call(SYS_rt_sigprocmask, SECCOMP_RET_KILL_PROCESS);
    usleep(100);
    return !is_in_bounds(copy, WEFT_WASM_PAGE_SIZE - 8) ||
           is_in_bounds(copy, WEFT_WASM_PAGE_SIZE - 7) || is_in_bounds(copy, -4);
}

static void code_that_cannot_fault_is_entered_without_a_system_call(void **state)
{
    (void)state;
    skip_if_emulated();
    assert_int_equal(status_in_child(run_without_asking_for_the_mask), 0);
    assert_int_equal(status_in_child(call_a_small_export_without_asking_for_the_mask), 0);
}

static unsigned chosen_flags;
static volatile sig_atomic_t *calls; /* shared with the parent */

/* Ends the child unless it runs as the kernel would have run it. */
static void check_surroundings(int number)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    if (++*calls > 1 || !is_blocked(SIGUSR1) ||
        is_blocked(number) == !!(chosen_flags & SA_NODEFER) ||
        !(stack.ss_flags & SS_ONSTACK) != !(chosen_flags & SA_ONSTACK))
        _exit(FAILED);
    if (!(chosen_flags & SA_RESETHAND))
        _exit(0);
}

static int crash_after_a_trap(void)
{
    struct sigaction action = {.sa_handler = check_surroundings, .sa_flags = (int)chosen_flags};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGSEGV, &action, NULL);
    reopen_engine(AUTO);
    if (!traps(declare("reader", build_reader, NULL), forbidden_page()) || *calls)
        return FAILED;
    return *(volatile int *)forbidden_page() + FAILED;
}

static void the_hosts_handler_keeps_its_flags_and_its_mask(void **state)
{
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* the sanitizer runs every handler with all signals blocked */
#endif
    static const unsigned flags[] = {0, SA_RESETHAND, SA_NODEFER, SA_ONSTACK,
                                     SA_RESETHAND | SA_NODEFER | SA_ONSTACK};
    calls = mmap(NULL, sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (uint32_t i = 0; i < COUNT_OF(flags); i++) {
        *calls = 0;
        chosen_flags = flags[i];
        assert_int_equal(status_in_child(crash_after_a_trap),
                         flags[i] & SA_RESETHAND ? -SIGSEGV : 0);
        assert_int_equal(*calls, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_a_trap_whenever_the_thread_blocks_signals),
        cmocka_unit_test(a_fault_is_a_trap_in_a_fiber_that_is_resumed_with_signals_blocked),
        cmocka_unit_test(code_that_cannot_fault_is_entered_without_a_system_call),
        cmocka_unit_test(the_hosts_handler_keeps_its_flags_and_its_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
