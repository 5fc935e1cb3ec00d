/* Calls through weft_function_pointer, which skip the run where they can, and exceptions that leave
 * a run. */
#include "speculation/support.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef int64_t unary(int64_t);

static weft_c_function *pointer_to(weft_function *function, void *context)
{
    weft_c_function *pointer;
    assert_null(weft_function_pointer(function, context, NULL, &pointer));
    return pointer;
}

static void build_widening_sum(weft_builder *b, void *count)
{
    weft_value sum = weft_context(b);
    for (uint32_t i = 0; i < (uintptr_t)count; i++)
        sum =
            weft_binary(b, WEFT_OP_ADD, sum, weft_unary(b, WEFT_OP_EXTEND_U, weft_parameter(b, i)));
    finish(b, sum);
}

static void the_context_arrives_and_garbage_above_an_i32_does_not(void **state)
{
    (void)state;
    typedef int64_t summing(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);
    static const weft_type types[] = {WEFT_I32, WEFT_I32, WEFT_I32, WEFT_I32,
                                      WEFT_I32, WEFT_I32, WEFT_I32, WEFT_I32};
    const int64_t junk = INT64_C(0x5a5a5a5a) << 32;
    for_each_setting (chosen) {
        for (uintptr_t count = 0; count <= COUNT_OF(types); count++) {
            const weft_signature *signature =
                weft_signature_new(engine, types, (uint32_t)count, &(weft_type){WEFT_I64}, 1);
            weft_function *function =
                weft_function_new(engine, "sum", signature, 0, build_widening_sum, (void *)count);
            summing *sum = (summing *)pointer_to(function, (void *)1000);
            for (uint32_t i = 0; i < 50; i++)
                assert_int_equal(sum(junk + 1, junk + 2, junk + 4, junk + 8, junk + 16, junk + 32,
                                     junk + 64, junk + 128),
                                 999 + (1 << count));
        }
    }
}

static void build_third(weft_builder *b, void *data)
{
    (void)data;
    weft_value number = weft_unary(b, WEFT_OP_TO_F64_S, weft_parameter(b, 0));
    finish(b,
           weft_unary(b, WEFT_OP_F64_BITS, weft_binary(b, WEFT_OP_FDIV, number, weft_f64(b, 3))));
}

static void the_hosts_rounding_does_not_reach_the_function(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    unary *third = (unary *)pointer_to(declare("third", build_third, NULL), NULL);
    int64_t nearest = third(1);
    assert_int_equal(third(1), nearest);
    fesetround(FE_UPWARD);
    int64_t upward = third(1);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(upward, nearest);
    assert_int_equal(mode, FE_UPWARD);
}

static _Atomic int64_t addend;
static _Atomic bool is_over;

static void build_changing_adder(weft_builder *b, void *data)
{
    (void)data;
    finish(b, with(b, WEFT_OP_ADD, weft_parameter(b, 0), addend));
}

static void *call_until_over(void *pointer)
{
    for (int64_t last = 0; !is_over;) {
        int64_t now = ((unary *)pointer)(0);
        if (now < last || now > addend)
            return pointer;
        last = now;
    }
    return NULL;
}

static void code_is_replaced_and_freed_while_another_thread_calls_it(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    weft_function *adder = declare("adder", build_changing_adder, NULL);
    unary *add = (unary *)pointer_to(adder, NULL);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, call_until_over, add), 0);
    for (int64_t i = 1; i <= 500; i++) {
        addend = i;
        weft_function_discard(adder);
        assert_int_equal(add(1), i + 1);
    }
    is_over = true;
    void *failure;
    pthread_join(other, &failure);
    assert_null(failure);
    assert_true(statistic(engine, "code.freed") > 0);
}

static void build_thrower(weft_builder *b, void *data)
{
    (void)data;
    weft_throw(b, weft_parameter(b, 0));
}

/* The first few errors, frames and names have room that stands ready, and the rest are allocated.
 */
static void any_number_of_uncaught_exceptions_keep_their_words_and_backtraces(void **state)
{
    (void)state;
    enum { COUNT = 40 };
    reopen_engine(QUICK);
    weft_error *errors[COUNT];
    char names[COUNT][64];
    weft_function *outermost = NULL;
    for (uint32_t i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "%050u", i);
        outermost = declare(names[i], i ? build_caller : build_thrower, outermost);
        errors[i] = run_to_error(outermost, (int64_t)((uint64_t)i << i), WEFT_EXCEPTION);
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        char message[64];
        snprintf(message, sizeof message, "uncaught exception 0x%llx", (unsigned long long)i << i);
        assert_string_equal(weft_error_message(errors[i]), message);
        assert_int_equal(weft_error_code(errors[i]), (uint64_t)i << i);
        weft_error_free(errors[i]);
    }
    weft_error *deep = run_to_error(outermost, -1, WEFT_EXCEPTION);
    assert_string_equal(weft_error_message(deep), "uncaught exception 0xffffffffffffffff");
    assert_int_equal(weft_error_frame_count(deep), COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_string_equal(weft_error_frame_name(deep, i), names[i]);
    weft_error_free(deep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(the_context_arrives_and_garbage_above_an_i32_does_not),
        ENGINE_TEST(the_hosts_rounding_does_not_reach_the_function),
        ENGINE_TEST(code_is_replaced_and_freed_while_another_thread_calls_it),
        ENGINE_TEST(any_number_of_uncaught_exceptions_keep_their_words_and_backtraces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
