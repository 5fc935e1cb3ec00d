/* Hosts whose errors are a longjmp, which goes across compiled frames. */
#include "speculation/support.h"

#include <fenv.h>

static jmp_buf *recovery;
static weft_function *nested;
static weft_thread *handle;
static bool tells_weft;

/* Goes through `depth` more runs, and then jumps out of them all. */
static int64_t descend(int64_t depth)
{
    if (depth == 0)
        longjmp(*recovery, 1);
    weft_datum datum = {.i64 = depth - 1};
    weft_run(handle, nested, NULL, &datum, &datum);
    fail();
    return 0;
}

static __attribute__((noinline)) int64_t protect(int64_t depth)
{
    jmp_buf here;
    recovery = &here;
    if (!setjmp(here))
        descend(depth);
    if (tells_weft)
        weft_end_abandoned_runs();
    recovery = NULL;
    return depth;
}

static bool count_frame(weft_function *function, void *function_data, uint32_t position,
                        uint32_t run, void *count)
{
    (void)function;
    (void)function_data;
    (void)position;
    (void)run;
    ++*(int64_t *)count;
    return true;
}

static int64_t count_frames(int64_t count)
{
    weft_walk_frames(count_frame, &count);
    return count;
}

/* Lays a large frame over those that were abandoned, and runs code below them. */
static __attribute__((noinline)) int64_t run_deeper(weft_function *function, int64_t argument)
{
    volatile uint8_t litter[16384];
    for (uint32_t i = 0; i < sizeof litter; i++)
        litter[i] = 0xa5;
    return run(function, argument) + litter[0] - 0xa5;
}

static void later_runs_know_nothing_of_the_abandoned(void **state)
{
    (void)state;
    tells_weft = true;
    handle = weft_thread_new();
    for_each_setting (chosen) {
        nested = declare("nested", build_helper_caller, descend);
        weft_function *counter = declare("counter", build_helper_caller, count_frames);
        for (int64_t depth = 1; depth < 300; depth++) {
            protect(depth % 5 + 1);
            assert_false(weft_thread_is_running(handle));
            assert_int_equal(count_frames(0), 0);
            assert_int_equal(run_deeper(counter, 0), 2);
        }
        weft_function_free(counter);
        weft_function_free(nested);
        assert_true(statistic(engine, "code.freed") == statistic(engine, "code.bytes"));
    }
    weft_thread_free(handle);
    handle = NULL;
}

static void build_protector(weft_builder *b, void *data)
{
    (void)data;
    weft_set_position(b, 3);
    weft_value depth = call_helper(b, protect, weft_parameter(b, 0));
    weft_trap_if(b, with(b, WEFT_OP_EQ, depth, 4), WEFT_TRAP_USER);
    finish(b, call_helper(b, count_frames, depth));
}

static void an_outer_run_goes_on_whether_or_not_weft_is_told(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        tells_weft = i;
        for_each_setting (chosen) {
            nested = declare("nested", build_helper_caller, descend);
            weft_function *protector = declare("protector", build_protector, NULL);
            for (uint32_t turn = 0; turn < 200; turn++) {
                assert_int_equal(run(protector, 3), 4);
                assert_backtrace(run_to_error(protector, 4, WEFT_TRAP), "protector:3");
            }
        }
    }
}

static void a_host_that_never_tells_weft_can_still_run_and_free_code(void **state)
{
    (void)state;
    tells_weft = false;
    for_each_setting (chosen) {
        handle = weft_thread_new();
        nested = declare("nested", build_helper_caller, descend);
        weft_function *adder = declare("adder", build_adder, NULL);
        for (uint32_t turn = 0; turn < 200; turn++) {
            protect(3);
            assert_int_equal(turn % 2 ? run_deeper(adder, turn) : run(adder, turn), turn);
        }
        protect(3);
        weft_thread_free(handle);
    }
    handle = NULL;
}

static void the_host_has_its_floating_point_mode_back(void **state)
{
    (void)state;
    tells_weft = true;
    reopen_engine(AUTO);
    nested = weft_function_new(engine, "nested", unary_signature(), WEFT_FUNCTION_STANDARD_FLOATS,
                               build_helper_caller, descend);
    fesetround(FE_UPWARD);
    protect(2);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(later_runs_know_nothing_of_the_abandoned),
        ENGINE_TEST(an_outer_run_goes_on_whether_or_not_weft_is_told),
        ENGINE_TEST(a_host_that_never_tells_weft_can_still_run_and_free_code),
        ENGINE_TEST(the_host_has_its_floating_point_mode_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
