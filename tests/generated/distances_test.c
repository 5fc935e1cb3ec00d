/* Branches, literals, tables and places in the frame that lie beyond the reach of the short forms
 * of instructions, and stores that run past the end of memory. */
#include "test.h"

#include "os/memory.h"
#include "program.h"

#include <pthread.h>

/* Each statement takes several instructions, so that they make over a megabyte. */
enum { STATEMENTS = 100000, CASES = 5, LARGE_SLOT = 20 << 20, SMALL_SLOT = 70000 };

static weft_engine *engine;

static weft_function *declare(weft_build_callback *build, void *data)
{
    const weft_type word = WEFT_I64;
    return weft_function_new(engine, "far", weft_signature_new(engine, &word, 1, &word, 1), 0,
                             build, data);
}

static int64_t run(weft_function *callee, int64_t argument)
{
    weft_datum result;
    assert_null(weft_run(NULL, callee, NULL, &(weft_datum){.i64 = argument}, &result));
    return result.i64;
}

static weft_value with(weft_builder *b, weft_op op, weft_value x, int64_t constant)
{
    return weft_binary(b, op, x, weft_i64(b, constant));
}

static int64_t churn(int64_t x, uint32_t i)
{
    return (int64_t)(((uint64_t)x ^ 0x123456789abc) * (2 * (uint64_t)i + 0x10001));
}

static void leave_if(weft_builder *b, weft_value condition, weft_block far)
{
    weft_block next = weft_block_new(b, NULL, 0);
    weft_branch(b, condition, far, next);
    weft_begin(b, next);
}

/* Each kind of branch at the start leads past a long stretch of code, to a block that returns its
 * own number. The stretch runs twice, by way of a branch back. */
static void build_long(weft_builder *b, void *data)
{
    (void)data;
    weft_block ends[CASES + 3];
    for (uint32_t i = 0; i < COUNT_OF(ends); i++)
        ends[i] = weft_block_new(b, NULL, 0);
    weft_value x = weft_parameter(b, 0);
    weft_trap_if(b, with(b, WEFT_OP_EQ, x, -1), WEFT_TRAP_USER);
    leave_if(b, with(b, WEFT_OP_EQ, x, 0), ends[CASES]);
    leave_if(b, with(b, WEFT_OP_NE, with(b, WEFT_OP_AND, x, INT64_C(1) << 40), 0), ends[CASES + 1]);
    leave_if(b,
             weft_binary(b, WEFT_OP_FGT, weft_unary(b, WEFT_OP_TO_F64_S, x), weft_f64(b, 1000.1)),
             ends[CASES + 2]);
    weft_block stretch = weft_block_new(b, NULL, 0);
    weft_variable value = weft_variable_new(b, WEFT_I64);
    weft_variable turns = weft_variable_new(b, WEFT_I64);
    weft_set(b, value, x);
    weft_switch(b, weft_unary(b, WEFT_OP_WRAP, x), ends, CASES, stretch);

    weft_begin(b, stretch);
    x = weft_get(b, value);
    for (uint32_t i = 0; i < STATEMENTS; i++)
        x = with(b, WEFT_OP_MUL, with(b, WEFT_OP_XOR, x, 0x123456789abc), 2 * (int64_t)i + 0x10001);
    weft_set(b, value, x);
    weft_set(b, turns, with(b, WEFT_OP_ADD, weft_get(b, turns), 1));
    leave_if(b, with(b, WEFT_OP_LT_S, weft_get(b, turns), 2), stretch);
    weft_return(b, &x);
    for (uint32_t i = 0; i < COUNT_OF(ends); i++) {
        weft_block_set_cold(b, ends[i]);
        weft_begin(b, ends[i]);
        weft_return(b, (weft_value[]){weft_i64(b, i)});
    }
}

static void branches_reach_across_a_long_function(void **state)
{
    (void)state;
    weft_function *far = declare(build_long, NULL);
    assert_int_equal(run(far, 0), CASES);
    assert_int_equal(run(far, INT64_C(1) << 40), CASES + 1);
    assert_int_equal(run(far, 1001), CASES + 2);
    for (int64_t i = 1; i < CASES; i++)
        assert_int_equal(run(far, i), i);
    int64_t expected = 1000;
    for (uint32_t i = 0; i < 2 * STATEMENTS; i++)
        expected = churn(expected, i % STATEMENTS);
    assert_int_equal(run(far, 1000), expected);

    weft_error *error = weft_run(NULL, far, NULL, &(weft_datum){.i64 = -1}, &(weft_datum){0});
    assert_int_equal(weft_error_code(error), WEFT_TRAP_USER);
    weft_error_free(error);
}

/* Sends the argument through places all over a slot of that size, aligned and not. */
static void build_large_frame(weft_builder *b, void *data)
{
    int32_t size = *(const int32_t *)data;
    weft_value slot = weft_slot(b, (uint32_t)size);
    weft_value x = weft_parameter(b, 0);
    for (int32_t offset = size - 8; offset > 0; offset = offset / 3 + offset / 2) {
        weft_store(b, WEFT_OP_STORE, slot, offset, x, WEFT_ALIAS_ANY);
        weft_atomic(b, WEFT_OP_FENCE, WEFT_I32, NULL, WEFT_ALIAS_ANY);
        x = weft_binary(b, WEFT_OP_XOR,
                        weft_load(b, WEFT_OP_LOAD, WEFT_I64, slot, offset, WEFT_ALIAS_ANY),
                        weft_load(b, WEFT_OP_LOAD8_U, WEFT_I64, with(b, WEFT_OP_ADD, slot, offset),
                                  7, WEFT_ALIAS_ANY));
    }
    weft_return(b, &x);
}

static void *run_large_frames(void *results)
{
    int32_t sizes[] = {SMALL_SLOT, LARGE_SLOT};
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++)
        ((int64_t *)results)[i] = run(declare(build_large_frame, &sizes[i]), 0x123456789abc);
    return NULL;
}

static void accesses_reach_across_a_large_frame(void **state)
{
    (void)state;
    int64_t results[2];
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 2 * (size_t)LARGE_SLOT);
    assert_int_equal(pthread_create(&thread, &attributes, run_large_frames, results), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_int_equal(results[0], 0x123456789abc);
    assert_int_equal(results[1], 0x123456789abc);
}

/* Two stores of ones, side by side. */
static void build_stores(weft_builder *b, void *data)
{
    weft_type type = *(const weft_type *)data;
    wide_datum ones;
    memset(&ones, UINT8_MAX, sizeof ones);
    for (uint32_t i = 0; i < 2; i++)
        weft_store(b, WEFT_OP_STORE, weft_context(b), (int32_t)(i * type_size(type)),
                   build_wide_sample(b, type, &ones), WEFT_MAY_FAULT);
    weft_return(b, (weft_value[]){weft_i64(b, 0)});
}

static void check_stores_past_the_end(void)
{
    uint8_t *end = (uint8_t *)(the_universe() + 1);
    for (weft_type type = WEFT_I32; type <= WEFT_V256; type++) {
        weft_function *stores = declare(build_stores, &type);
        uint32_t size = type_size(type);
        for (uint32_t room = 1; room < 2 * size; room++) {
            uint8_t *start = memset(end - room, 0, room);
            weft_error *error = weft_run(NULL, stores, start, &(weft_datum){0}, &(weft_datum){0});
            assert_int_equal(weft_error_code(error), WEFT_TRAP_MEMORY_BOUNDS);
            weft_error_free(error);
            for (uint32_t i = 0; i < room; i++)
                assert_int_equal(start[i], room >= size && i < size ? UINT8_MAX : 0);
        }
    }
}

/* Two stores of ones, of which the second lies lower. */
static void build_falling_stores(weft_builder *b, void *data)
{
    (void)data;
    for (int32_t offset = sizeof(int64_t); offset >= 0; offset -= (int32_t)sizeof(int64_t))
        weft_store(b, WEFT_OP_STORE, weft_context(b), offset, weft_i64(b, -1), WEFT_MAY_FAULT);
    weft_return(b, (weft_value[]){weft_i64(b, 0)});
}

static void check_stores_before_the_start(void)
{
    size_t page = os_page_size();
    uint8_t *start = os_reserve(2 * page) + page;
    assert_true(os_commit(start, page));
    weft_function *stores = declare(build_falling_stores, NULL);
    for (uint32_t outside = 1; outside <= 8; outside++) {
        memset(start, 0, 16);
        weft_error *error =
            weft_run(NULL, stores, start - outside, &(weft_datum){0}, &(weft_datum){0});
        assert_int_equal(weft_error_code(error), WEFT_TRAP_MEMORY_BOUNDS);
        weft_error_free(error);
        for (uint32_t i = 0; i < 16 - outside; i++)
            assert_int_equal(start[i], i + outside >= 8 ? UINT8_MAX : 0);
    }
    os_release(start - page, 2 * page);
}

static void a_store_that_faults_writes_nothing(void **state)
{
    (void)state;
    check_stores_past_the_end();
    check_stores_before_the_start();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* This is first, since cmocka replaces the handler of faults after each test. */
        cmocka_unit_test(a_store_that_faults_writes_nothing),
        cmocka_unit_test(branches_reach_across_a_long_function),
        cmocka_unit_test(accesses_reach_across_a_large_frame),
    };
    if (weft_engine_new(&engine))
        return 1;
    weft_engine_set_tier(engine, WEFT_TIER_OPTIMIZED);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    weft_engine_free(engine);
    return failures;
}
