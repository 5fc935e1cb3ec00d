/* Checks, assumptions, exceptions and stack walks. */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static char seen[256];

#define NOTE(...) snprintf(seen + strlen(seen), sizeof seen - strlen(seen), __VA_ARGS__)

/* Notes the frames, and gives -1. */
static void note_frames(const weft_frame *frames, uint32_t count, void *context,
                        weft_datum *results)
{
    (void)context;
    seen[0] = '\0';
    for (const weft_frame *frame = frames; frame < frames + count; frame++) {
        NOTE("[%u", frame->tag);
        for (uint32_t i = 0; i < frame->count; i++) {
            weft_datum value = frame->values[i];
            if (frame->types[i] == WEFT_F32 || frame->types[i] == WEFT_F64)
                NOTE(" %g", frame->types[i] == WEFT_F32 ? (double)value.f32 : value.f64);
            else
                NOTE(" %ld", frame->types[i] == WEFT_V128 ? value.v128[15] : value.i64);
        }
        NOTE("]");
    }
    results[0].i64 = -1;
}

static weft_function *declare_checking(const char *name, weft_build_callback *build, void *data)
{
    weft_function *made = declare(name, build, data);
    weft_function_set_deoptimizer(made, note_frames);
    return made;
}

/* Guesses that its argument is not 7, and gives 0; or 1 once it has stopped guessing. */
static void build_guesser(weft_builder *b, void *data)
{
    (void)data;
    weft_value x = weft_parameter(b, 0);
    weft_value narrow = weft_unary(b, WEFT_OP_WRAP, x);
    weft_value values[] = {narrow,
                           weft_unary(b, WEFT_OP_TO_F32_S, x),
                           weft_unary(b, WEFT_OP_I8X16_SPLAT, narrow),
                           weft_f64(b, 2.5),
                           weft_unary(b, WEFT_OP_REF_FROM_BITS, x),
                           weft_i32(b, 9)};
    weft_set_position(b, 40);
    bool has_failed = weft_has_failed_here(b);
    if (!has_failed)
        weft_check(b, with(b, WEFT_OP_NE, x, 7),
                   weft_frame_state(b, (weft_state){0}, 1, values, COUNT_OF(values)));
    finish(b, weft_i64(b, has_failed));
}

static void build_caller_with_state(weft_builder *b, void *data)
{
    weft_value x = weft_parameter(b, 0);
    weft_set_call_state(b, weft_frame_state(b, (weft_state){0}, 2, &x, 1));
    finish(b, with(b, WEFT_OP_ADD, call(b, data, with(b, WEFT_OP_ADD, x, 1)), 100));
}

static void a_failed_check_hands_over_values_of_every_type(void **state)
{
    (void)state;
    for (const setting *chosen = QUICK; chosen <= AUTO; chosen++) {
        reopen_engine(chosen);
        weft_function *guesser = declare_checking("guesser", build_guesser, NULL);
        assert_int_equal(run(guesser, 6), 0);
        assert_int_equal(run(guesser, 7), -1);
        assert_string_equal(seen, "[1 7 7 7 2.5 7 9]");
        assert_true(statistic(engine, "deopt.count") == 1);
    }
}

/* More values than there are registers, which only checks want, with calls and loops in between. */
typedef struct crowd {
    uint32_t value_count;
    uint32_t check_count;
} crowd;

enum { MOST_IN_CROWD = 900, FIXED_IN_CROWD = 3 };

static int64_t identity(int64_t number)
{
    return number;
}

static weft_value member_of_crowd(weft_builder *b, uint32_t place)
{
    weft_value number = with(b, WEFT_OP_ADD, weft_parameter(b, 0), place);
    weft_value narrow = weft_unary(b, WEFT_OP_WRAP, number);
    const weft_value kinds[] = {number,
                                narrow,
                                weft_unary(b, WEFT_OP_EXTEND_U, narrow),
                                weft_unary(b, WEFT_OP_TO_F64_S, number),
                                weft_unary(b, WEFT_OP_I64X2_SPLAT, number),
                                weft_unary(b, WEFT_OP_REF_FROM_BITS, number)};
    return kinds[place % COUNT_OF(kinds)];
}

static void build_crowd(weft_builder *b, void *data)
{
    const crowd *wanted = data;
    weft_value values[MOST_IN_CROWD] = {weft_context(b), weft_symbol(b, "seen", (uintptr_t)seen),
                                        weft_v128(b, (const uint8_t[16]){[15] = 3})};
    for (uint32_t i = FIXED_IN_CROWD; i < wanted->value_count; i++)
        values[i] = member_of_crowd(b, i);
    weft_state state = weft_frame_state(b, (weft_state){0}, 0, values, wanted->value_count);
    weft_value x = weft_parameter(b, 0);
    for (uint32_t i = 0; i < wanted->check_count; i++) {
        weft_check(b, with(b, WEFT_OP_NE, x, i), state);
        if (i % 3 == 1)
            x = call_helper(b, identity, x);
        if (i % 5 == 3) {
            weft_block again = new_block(b);
            weft_block next = new_block(b);
            weft_jump(b, again, NULL);
            weft_begin(b, again);
            weft_branch(b, with(b, WEFT_OP_LT_S, call_helper(b, identity, x), 0), again, next);
            weft_begin(b, next);
        }
    }
    finish(b, weft_i64(b, -1));
}

/* Gives the argument, if every value agrees on it. */
static void inspect_crowd(const weft_frame *frames, uint32_t count, void *context,
                          weft_datum *results)
{
    const weft_datum *values = frames->values;
    assert_int_equal(count, 1);
    assert_int_equal(values[0].i64, (uintptr_t)context);
    assert_int_equal(values[1].i64, (uintptr_t)seen);
    assert_int_equal(values[2].v128[15], 3);
    int64_t argument = (int64_t)values[FIXED_IN_CROWD].f64 - FIXED_IN_CROWD;
    for (uint32_t i = FIXED_IN_CROWD; i < frames->count; i++) {
        int64_t number = frames->types[i] == WEFT_F64 ? (int64_t)values[i].f64 : values[i].i64;
        assert_int_equal(number, argument + i);
        if (frames->types[i] == WEFT_V128)
            assert_memory_equal(values[i].v128, values[i].v128 + 8, 8);
    }
    results[0].i64 = argument;
}

/* The last is past the allocator's budget for following states. */
static void each_check_finds_its_values_wherever_they_are(void **state)
{
    (void)state;
    crowd crowds[] = {{12, 7}, {60, 7}, {MOST_IN_CROWD, 500}};
    for (const setting *chosen = QUICK; chosen <= OPTIMIZED; chosen++) {
        reopen_engine(chosen);
        for (crowd *each = crowds; each < crowds + COUNT_OF(crowds); each++) {
            weft_function *f = declare("crowd", build_crowd, each);
            weft_function_set_deoptimizer(f, inspect_crowd);
            assert_int_equal(run(f, each->check_count), -1);
            for (uint32_t i = 0; i < each->check_count; i += each->check_count / 7)
                assert_int_equal(run(f, i), i);
        }
    }
}

static void build_checker(weft_builder *b, void *data)
{
    (void)data;
    weft_value x = weft_parameter(b, 0);
    for (uint32_t tag = 1; tag <= 2; tag++)
        weft_check(b, with(b, WEFT_OP_NE, x, 7), weft_frame_state(b, (weft_state){0}, tag, &x, 1));
    finish(b, x);
}

static void states_reach_through_every_inlined_caller(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    weft_function *f = declare_checking("checker", build_checker, NULL);
    for (uint32_t depth = 0; depth < 3; depth++)
        f = declare_checking("caller", build_caller_with_state, f);
    assert_int_equal(run(f, 0), 303);
    assert_int_equal(run(f, 4), -1);
    assert_string_equal(seen, "[1 7][2 6][2 5][2 4]");
}

static void a_call_without_a_state_keeps_its_callees_checks_apart(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    weft_function *f =
        declare_checking("f", build_caller, declare_checking("checker", build_checker, NULL));
    assert_int_equal(run(f, 7), -1 + 1);
    assert_string_equal(seen, "[1 7]");
    assert_true(statistic(engine, "inline.direct") == 0);
}

static void a_guess_that_keeps_failing_is_given_up(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *f = declare_checking("f", build_caller_with_state,
                                            declare_checking("guesser", build_guesser, NULL));
        for (uint32_t i = 0; i < 10000; i++)
            run(f, 6);
        assert_int_equal(run(f, 6), 101);
        assert_in_range(statistic(engine, "deopt.count"), 1, 8);
    }
}

/* ---- Assumptions ---- */

static weft_assumption *assumption;
static atomic_bool is_spinning;

static int64_t invalidate(int64_t unused)
{
    double freed = statistic(engine, "code.freed");
    weft_assumption_invalidate(assumption);
    assert_true(statistic(engine, "code.freed") == freed);
    return unused;
}

static void build_believer(weft_builder *b, void *data)
{
    weft_state before = weft_frame_state(b, (weft_state){0}, 3, NULL, 0);
    if (data)
        call(b, data, weft_i64(b, 0));
    if (weft_assumption_holds(assumption))
        weft_check(b, weft_assume(b, assumption), before);
    finish(b, weft_i64(b, 5));
}

static void invalidation_reaches_a_running_frame_whose_code_is_freed_after_it(void **state)
{
    (void)state;
    for (const setting *chosen = QUICK; chosen <= AUTO; chosen++) {
        reopen_engine(chosen);
        assumption = weft_assumption_new(engine);
        weft_function *f =
            declare_checking("f", build_believer, declare("g", build_helper_caller, invalidate));
        assert_int_equal(run(f, 0), -1);
        assert_string_equal(seen, "[3]");
        assert_true(statistic(engine, "code.freed") > 0);
        assert_int_equal(run(f, 0), 5);
    }
}

static int64_t announce(int64_t unused)
{
    is_spinning = true;
    return unused;
}

static void build_spinner(weft_builder *b, void *data)
{
    (void)data;
    weft_block loop = new_block(b);
    weft_block done = new_block(b);
    call_helper(b, announce, weft_i64(b, 0));
    weft_jump(b, loop, NULL);
    weft_begin(b, loop);
    weft_branch(b, weft_assume(b, assumption), loop, done);
    weft_begin(b, done);
    finish(b, weft_i64(b, 8));
}

static void *free_once_spinning(void *unused)
{
    while (!is_spinning)
        sched_yield();
    weft_assumption_free(assumption);
    return unused;
}

static void invalidation_reaches_a_loop_on_another_thread(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    assumption = weft_assumption_new(engine);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, free_once_spinning, NULL), 0);
    assert_int_equal(run(declare("spinner", build_spinner, NULL), 0), 8);
    pthread_join(other, NULL);
}

/* Each build relies on a new assumption, and breaks it before the code is installed. */
static void build_traitor(weft_builder *b, void *data)
{
    ++*(uint32_t *)data;
    weft_assumption_free(assumption);
    assumption = weft_assumption_new(engine);
    build_believer(b, NULL);
    weft_assumption_invalidate(assumption);
}

static void installing_code_checks_its_assumptions_again(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    assumption = NULL;
    uint32_t builds = 0;
    assert_int_equal(run(declare_checking("traitor", build_traitor, &builds), 0), -1);
    assert_in_range(builds, 2, 4);
}

static intptr_t added;

static void build_changing_adder(weft_builder *b, void *data)
{
    (void)data;
    build_adder(b, (void *)added);
}

static void discarding_a_function_reaches_where_it_was_inlined(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        added = 0;
        weft_function *adder =
            weft_function_new(engine, "adder", unary_signature(), 0, build_changing_adder, NULL);
        weft_function *loop = declare("loop", build_summer, adder);
        for (; added < 3; added++, weft_function_discard(adder))
            assert_int_equal(run(loop, 100001), INT64_C(100001) * (50000 + added));
    }
}

/* ---- Exceptions and walks ---- */

static int64_t throw_from_c(int64_t exception)
{
    weft_throw_from_c((uint64_t)exception);
}

static weft_function *inner;

static int64_t run_inner(int64_t argument)
{
    weft_error *error = run_to_error(inner, argument, WEFT_EXCEPTION);
    int64_t thrown = (int64_t)weft_error_code(error);
    assert_backtrace(error, "inner:10");
    return thrown * 2;
}

static void build_catcher(weft_builder *b, void *data)
{
    weft_block handler = new_block(b);
    weft_set_handler(b, handler);
    finish(b, call(b, data, weft_parameter(b, 0)));
    weft_begin(b, handler);
    finish(b, with(b, WEFT_OP_ADD, weft_caught(b, WEFT_I64), 1000));
}

static int64_t raise_trap(int64_t unused)
{
    (void)unused;
    weft_raise(weft_trap_error(WEFT_TRAP_USER));
}

static void an_exception_ends_at_its_run_and_a_trap_is_not_caught(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        inner = declare("inner", build_helper_caller, throw_from_c);
        assert_int_equal(run(declare("f", build_catcher, declare("g", build_caller, inner)), 4),
                         1004);
        assert_int_equal(
            run(declare("f", build_catcher, declare("g", build_helper_caller, run_inner)), 4), 9);
        weft_function *f =
            declare("f", build_catcher, declare("g", build_helper_caller, raise_trap));
        assert_backtrace(run_to_error(f, 0, WEFT_TRAP), "g:10 f:0");
    }
}

static bool note_frame(weft_function *callee, void *function_data, uint32_t position,
                       uint32_t depth, void *left)
{
    (void)function_data;
    NOTE("%s:%u/%u ", callee == inner ? "inner" : "other", position, depth);
    return --*(int64_t *)left > 0;
}

static int64_t walk(int64_t most)
{
    seen[0] = '\0';
    weft_walk_frames(note_frame, &most);
    return 0;
}

static int64_t enter_inner(int64_t argument)
{
    return run(inner, argument);
}

static void a_walk_lists_inlined_frames_through_nested_runs(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        inner = declare("inner", build_caller, declare("walker", build_helper_caller, walk));
        weft_function *outer = declare("outer", build_helper_caller, enter_inner);
        run(outer, 9);
        assert_string_equal(seen, "other:10/0 inner:10/0 other:10/1 ");
        run(outer, 2);
        assert_string_equal(seen, "other:10/0 inner:10/0 ");
    }
}

/* ---- Mistakes ---- */

static void build_mistake(weft_builder *b, void *data)
{
    weft_value x = weft_parameter(b, 0);
    weft_state own = weft_frame_state(b, (weft_state){0}, 0, &x, 1);
    switch (*(uint32_t *)data) {
    case 0:
        weft_check(b, weft_unary(b, WEFT_OP_WRAP, x), own);
        break;
    case 1:
        weft_deoptimize(b, (weft_state){x.id});
        break;
    case 2:
        weft_frame_state(b, own, 0, NULL, 0);
        break;
    case 3:
        weft_inline_end(b);
        break;
    case 4:
        weft_call_guarded(b, WEFT_GUARD_CLASS, weft_i32(b, 1), inner, &x, new_block(b),
                          new_block(b));
        break;
    case 5:
        weft_caught(b, WEFT_F32);
        break;
    default:
        weft_throw(b, weft_i32(b, 1));
    }
    finish(b, x);
}

static void mistakes_are_errors(void **state)
{
    (void)state;
    static const char *const complaints[] = {
        "no deoptimizer",       "not a frame state", "state of its caller", "no weft_inline_begin",
        "parameters of a join", "an i64 or a ref",   "expected i64"};
    reopen_engine(AUTO);
    inner = declare("inner", build_adder, NULL);
    for (uint32_t i = 0; i < COUNT_OF(complaints); i++) {
        weft_error *error = run_to_error(declare("f", build_mistake, &i), 1, WEFT_INVALID);
        assert_non_null(strstr(weft_error_message(error), complaints[i]));
        weft_error_free(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_failed_check_hands_over_values_of_every_type),
        ENGINE_TEST(each_check_finds_its_values_wherever_they_are),
        ENGINE_TEST(states_reach_through_every_inlined_caller),
        ENGINE_TEST(a_call_without_a_state_keeps_its_callees_checks_apart),
        ENGINE_TEST(a_guess_that_keeps_failing_is_given_up),
        ENGINE_TEST(invalidation_reaches_a_running_frame_whose_code_is_freed_after_it),
        ENGINE_TEST(invalidation_reaches_a_loop_on_another_thread),
        ENGINE_TEST(installing_code_checks_its_assumptions_again),
        ENGINE_TEST(discarding_a_function_reaches_where_it_was_inlined),
        ENGINE_TEST(an_exception_ends_at_its_run_and_a_trap_is_not_caught),
        ENGINE_TEST(a_walk_lists_inlined_frames_through_nested_runs),
        ENGINE_TEST(mistakes_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
