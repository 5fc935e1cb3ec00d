/* What surrounds a host: its locale, its control group, its core dumps, a missing /proc, and the
 * other processors. */
#include "child.h"
#include "os/processors.h"
#include "speculation/support.h"
#include "weft/js.h"
#include "weft/spirv.h"
#include "weft/wasm.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static char folder[] = "/tmp/weft-surroundings-XXXXXX";

static int in_folder(const char *commands)
{
    char line[1024];
    snprintf(line, sizeof line, "cd %s && %s", folder, commands);
    return system(line); /* NOLINT(cert-env33-c) */
}

static bool script_gives(const char *script, const char *expected)
{
    weft_js *js;
    weft_js_value value;
    const char *text;
    bool is_right = !weft_js_new(engine, &js) &&
                    !weft_js_evaluate(js, "test.js", script, strlen(script), &value) &&
                    !weft_js_to_text(js, value, &text, NULL) && strcmp(text, expected) == 0;
    weft_js_free(js);
    return is_right;
}

/* ---- The locale ---- */

static void build_half(weft_builder *b, void *data)
{
    (void)data;
    weft_value x = weft_unary(b, WEFT_OP_TO_F64_S, weft_parameter(b, 0));
    finish(b, weft_unary(b, WEFT_OP_TO_I64_S, weft_binary(b, WEFT_OP_FMUL, x, weft_f64(b, 0.1))));
}

static bool spirv_number_comes_back(void)
{
    static const char source[] = "%float = OpTypeFloat 32 %x = OpConstant %float 1.25";
    weft_spirv_output binary, text;
    return !weft_spirv_assemble(source, sizeof source - 1, NULL, 0, &binary) &&
           !weft_spirv_disassemble(binary.bytes, binary.size, 0, &text) &&
           strstr((const char *)text.bytes, "%float_1_25 = OpConstant %float 1.25\n");
}

static int print_with_a_decimal_comma(void)
{
    setenv("LOCPATH", folder, true);
    if (!setlocale(LC_NUMERIC, "comma"))
        return 2;
    reopen_engine(AUTO);
    char *text;
    return weft_function_text(declare("half", build_half, NULL), &text) ||
           !strstr(text, "f64 0.1\n") || !spirv_number_comes_back() ||
           !script_gives("[0.5, (1.25).toFixed(3), 1 / 3, +'2.5e-7', 1.5.toPrecision(25)] + ''",
                         "0.5,1.250,0.3333333333333333,2.5e-7,1.500000000000000000000000") ||
           strcmp(localeconv()->decimal_point, ",") != 0;
}

static void text_has_decimal_points_in_any_locale(void **state)
{
    (void)state;
#ifndef __GLIBC__
    skip(); /* musl has a decimal point in every locale */
#endif
    in_folder("printf 'CHARMAP\\n<U0000>..<U007F> \\\\x00\\nEND CHARMAP\\n' > map && "
              "printf 'LC_NUMERIC\\ndecimal_point \"<U002C>\"\\nthousands_sep \"\"\\ngrouping -1\\n"
              "END LC_NUMERIC\\n' > source && localedef --quiet -c -f ./map -i ./source ./comma");
    assert_int_equal(status_in_child(print_with_a_decimal_comma), 0);
}

/* ---- Control groups ---- */

static void the_tightest_cpu_quota_counts(void **state)
{
    (void)state;
    static const struct {
        const char *groups;
        const char *files; /* commands, in /sys/fs/cgroup */
        uint32_t quota;
    } cases[] = {
        {"0::/", "echo max 100000 > cpu.max", UINT32_MAX},
        {"0::/", "echo 150000 100000 > cpu.max", 2},
        {"0::/a/b", "mkdir -p a/b; echo 300 100 > a/cpu.max; echo 800 100 > a/b/cpu.max", 3},
        {"0::/of/the/host", "echo 1000 100000 > cpu.max", 1},
        {"5:cpuset:/a\\n4:cpu,cpuacct:/a\\n0::/",
         "mkdir -p cpu,cpuacct/a; cd cpu,cpuacct; echo -1 > cpu.cfs_quota_us; "
         "echo 400000 > a/cpu.cfs_quota_us; echo 100000 > a/cpu.cfs_period_us",
         4},
        {"4:cpu:/docker/1", "mkdir cpu; echo 50 | tee cpu/cpu.cfs_quota_us > cpu/cpu.cfs_period_us",
         1},
        {"nonsense", "echo 5 0 > cpu.max", UINT32_MAX},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        char commands[512];
        snprintf(commands, sizeof commands,
                 "rm -rf sys && mkdir -p proc/self sys/fs/cgroup && "
                 "printf '%s\\n' > proc/self/cgroup && cd sys/fs/cgroup && %s",
                 cases[i].groups, cases[i].files);
        assert_int_equal(in_folder(commands), 0);
        assert_int_equal(os_processor_quota(folder), cases[i].quota);
    }
    assert_int_equal(in_folder("rm -r proc && echo 2 1 > sys/fs/cgroup/cpu.max"), 0);
    assert_int_equal(os_processor_quota(folder), 2);
}

/* ---- Core dumps ---- */

/* The kilobytes of all mappings that a dump may hold; `*holds` is whether `address` is in one. */
static int64_t dumped_kilobytes(uintptr_t address, bool *holds)
{
    FILE *mappings = fopen("/proc/self/smaps", "r");
    assert_non_null(mappings);
    int64_t total = 0;
    uintptr_t start = 0;
    uintptr_t end = 0;
    for (char line[512], *rest; fgets(line, sizeof line, mappings);) {
        uintptr_t number = strtoull(line, &rest, 16);
        if (*rest == '-') {
            start = number;
            end = strtoull(rest + 1, NULL, 16);
        } else if (strstr(line, "VmFlags:") && !strstr(line, " dd")) {
            total += (int64_t)(end - start) / 1024;
            *holds |= address - start < end - start;
        }
    }
    fclose(mappings);
    return total;
}

static int64_t return_address(int64_t word)
{
    (void)word;
    return (intptr_t)__builtin_return_address(0);
}

static void a_core_dump_holds_only_what_is_in_use(void **state)
{
    (void)state;
    skip_if_emulated();
    bool holds = false;
    int64_t before = dumped_kilobytes(0, &holds);
    reopen_engine(QUICK);
    int64_t code = run(declare("f", build_helper_caller, return_address), 0);
    weft_wasm_store *store;
    weft_wasm_memory *memory;
    assert_null(weft_wasm_store_new(engine, &store));
    assert_null(weft_wasm_memory_new(store, (weft_wasm_bounds){.minimum = 1}, &memory));
    assert_null(weft_wasm_memory_grow(memory, 1));
    assert_true(dumped_kilobytes((uintptr_t)code, &holds) - before < 32 << 10);
    assert_true(holds);
    holds = false;
    dumped_kilobytes((uintptr_t)weft_wasm_memory_span(memory, WEFT_WASM_PAGE_SIZE, 1), &holds);
    assert_true(holds);
    weft_wasm_store_free(store);
}

/* ---- No /proc ---- */

static void build_recursion(weft_builder *b, void *self)
{
    finish(b, with(b, WEFT_OP_ADD, call(b, *(weft_function **)self, weft_parameter(b, 0)), 1));
}

static int run_without_files(void)
{
    filter_system_call(SYS_openat, SECCOMP_RET_ERRNO | ENOENT);
    reopen_engine(OPTIMIZED);
    weft_function *endless = declare("endless", build_recursion, &endless);
    return weft_error_code(run_to_error(endless, 0, WEFT_TRAP)) != WEFT_TRAP_STACK_EXHAUSTED ||
           !script_gives("function f(n) { return n && f(n - 1) + 1 }"
                         "try { f(1e9) } catch (e) { e.name + f(5000) }",
                         "RangeError5000");
}

static void code_runs_without_proc(void **state)
{
    (void)state;
    skip_if_emulated();
    assert_int_equal(status_in_child(run_without_files), 0);
}

/* ---- Patching ---- */

static _Atomic bool has_started;
static volatile sig_atomic_t barriers;

static int64_t start(int64_t word)
{
    has_started = true;
    return word;
}

static void build_waiter(weft_builder *b, void *assumption)
{
    weft_block loop = new_block(b);
    weft_block done = new_block(b);
    weft_jump(b, loop, NULL);
    weft_begin(b, loop);
    weft_value result = call_helper(b, start, weft_parameter(b, 0));
    weft_branch(b, weft_assume(b, assumption), loop, done);
    weft_begin(b, done);
    finish(b, result);
}

static void *run_waiter(void *waiter)
{
    return (void *)run(waiter, 0);
}

static void count_barrier(int number)
{
    (void)number;
    barriers++;
}

static int patch_running_code(void)
{
    reopen_engine(OPTIMIZED);
    signal(SIGSYS, count_barrier);
    filter_system_call(SYS_membarrier, SECCOMP_RET_TRAP);
    weft_assumption *idle = weft_assumption_new(engine);
    assert_null(weft_compile((weft_function *[]){declare("idle", build_waiter, idle)}, 1));
    barriers = 0; /* AArch64 has one for all new code */
    weft_assumption_invalidate(idle);
    if (barriers)
        return 2;

    weft_assumption *busy = weft_assumption_new(engine);
    pthread_t thread;
    pthread_create(&thread, NULL, run_waiter, declare("busy", build_waiter, busy));
    while (!has_started)
        sched_yield();
    barriers = 0;
    weft_assumption_invalidate(busy);
    pthread_join(thread, NULL);
    return barriers == 0;
}

static void a_patch_of_code_that_another_thread_runs_ends_in_a_barrier(void **state)
{
    (void)state;
    skip_if_emulated();
    assert_int_equal(status_in_child(patch_running_code), 0);
}

int main(void)
{
    /* The first must be the first to run code, and so to look for the stack. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_runs_without_proc),
        cmocka_unit_test(text_has_decimal_points_in_any_locale),
        cmocka_unit_test(the_tightest_cpu_quota_counts),
        cmocka_unit_test(a_patch_of_code_that_another_thread_runs_ends_in_a_barrier),
        ENGINE_TEST(a_core_dump_holds_only_what_is_in_use),
    };
    if (!mkdtemp(folder))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    in_folder("rm -rf \"$PWD\"");
    return failed;
}
