/* Fibers that are suspended in the middle of compiled code. */
#include "coroutine.h"
#include "speculation/support.h"

#include <pthread.h>
#include <stdlib.h>

enum { STACK_SIZE = 1 << 20, MANY = 40 };

typedef struct fiber {
    test_coroutine routine;
    weft_thread *handle;
    weft_function *function;
    weft_datum datum;
    weft_error *error;
    uint8_t *own_stack;
} fiber;

static void run_function(void)
{
    fiber *self = (fiber *)running_coroutine;
    self->error = weft_run(self->handle, self->function, NULL, &self->datum, &self->datum);
}

static void start_on(fiber *made, uint8_t *stack, weft_function *function, int64_t argument)
{
    *made = (fiber){.handle = weft_thread_new(), .function = function, .datum.i64 = argument};
    weft_thread_set_stack(made->handle, stack, STACK_SIZE);
    prepare_coroutine(&made->routine, run_function, stack, STACK_SIZE);
    resume_coroutine(&made->routine);
}

static void start(fiber *made, weft_function *function, int64_t argument)
{
    uint8_t *stack = malloc(STACK_SIZE);
    start_on(made, stack, function, argument);
    made->own_stack = stack;
}

static void dispose(fiber *old)
{
    weft_thread_free(old->handle);
    dispose_of_coroutine(&old->routine);
    free(old->own_stack);
}

static void complete(fiber *waiting)
{
    while (!waiting->routine.has_ended)
        resume_coroutine(&waiting->routine);
    dispose(waiting);
}

static int64_t result_of(fiber *waiting)
{
    complete(waiting);
    assert_null(waiting->error);
    return waiting->datum.i64;
}

static uint64_t failure_of(fiber *waiting, weft_status status)
{
    complete(waiting);
    assert_non_null(waiting->error);
    assert_int_equal(weft_error_status(waiting->error), status);
    uint64_t code = weft_error_code(waiting->error);
    weft_error_free(waiting->error);
    return code;
}

static int64_t pause_fiber(int64_t argument)
{
    yield_coroutine();
    return argument;
}

/* ---- Results and errors ---- */

static void fibers_take_turns_while_their_code_is_replaced(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *pauser = declare("pauser", build_helper_caller, pause_fiber);
        weft_function *summer = declare("summer", build_summer, pauser);
        static fiber fibers[MANY];
        for (int64_t i = 0; i < MANY; i++)
            start(&fibers[i], summer, 50 + i);
        for (uint32_t turn = 0; turn < 49 * MANY; turn++) {
            resume_coroutine(&fibers[turn * 7 % MANY].routine);
            if (turn % 400 == 0)
                weft_function_discard(turn % 800 ? pauser : summer);
        }
        for (int64_t i = 0; i < MANY; i++)
            assert_int_equal(result_of(&fibers[i]), (50 + i) * (51 + i) / 2);
    }
}

enum { TRAPS, FAULTS, THROWS, RAISES, RECURSES, ENDING_COUNT };

static int64_t pause_and_raise(int64_t argument)
{
    if (pause_fiber(argument) == RAISES)
        weft_raise(weft_trap_error(WEFT_TRAP_USER + 1));
    return argument;
}

static void build_bottomless(weft_builder *b, void *self)
{
    finish(b, with(b, WEFT_OP_ADD, call(b, *(weft_function **)self, weft_parameter(b, 0)), 1));
}

static void build_ending(weft_builder *b, void *bottomless)
{
    weft_set_position(b, 5);
    weft_value way = call_helper(b, pause_and_raise, weft_parameter(b, 0));
    weft_block ways[] = {new_block(b), new_block(b), new_block(b)};
    weft_block otherwise = new_block(b);
    weft_switch(b, weft_unary(b, WEFT_OP_WRAP, way), ways, COUNT_OF(ways), otherwise);
    weft_begin(b, ways[TRAPS]);
    weft_trap(b, WEFT_TRAP_USER);
    weft_begin(b, ways[FAULTS]);
    finish(b, weft_load(b, WEFT_OP_LOAD, WEFT_I64, way, 0, WEFT_MAY_FAULT));
    weft_begin(b, ways[THROWS]);
    weft_throw(b, weft_i64(b, 77));
    weft_begin(b, otherwise);
    finish(b, call(b, bottomless, way));
}

static void each_fiber_gets_its_own_error(void **state)
{
    (void)state;
    static const uint64_t codes[] = {WEFT_TRAP_USER, WEFT_TRAP_MEMORY_BOUNDS, 77,
                                     WEFT_TRAP_USER + 1, WEFT_TRAP_STACK_EXHAUSTED};
    for_each_setting (chosen) {
        static weft_function *bottomless;
        bottomless = declare("bottomless", build_bottomless, (void *)&bottomless);
        weft_function *ending = declare("ending", build_ending, bottomless);
        /* The stack that was left last lies now above the one that is resumed, and now below. */
        for (uint32_t first = 0; first < ENDING_COUNT; first++) {
            fiber fibers[ENDING_COUNT];
            for (uint32_t i = 0; i < ENDING_COUNT; i++)
                start(&fibers[(first + i) % ENDING_COUNT], ending, (first + i) % ENDING_COUNT);
            for (uint32_t way = ENDING_COUNT; way-- > 0;)
                assert_int_equal(
                    failure_of(&fibers[way], way == THROWS ? WEFT_EXCEPTION : WEFT_TRAP),
                    codes[way]);
        }
    }
}

static void a_backtrace_has_only_the_frames_of_its_fiber(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    weft_function *raiser = declare("raiser", build_helper_caller, pause_and_raise);
    fiber first;
    fiber second;
    start(&first, declare("first", build_caller, raiser), RAISES);
    start(&second, declare("second", build_caller, raiser), RAISES);
    complete(&first);
    complete(&second);
    assert_backtrace(first.error, "raiser:10 first:10");
    assert_backtrace(second.error, "raiser:10 second:10");
}

static void an_interrupt_waits_for_its_own_fiber(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_engine_set_interruptible(engine, true);
        weft_function *summer =
            declare("summer", build_summer, declare("pauser", build_helper_caller, pause_fiber));
        fiber fibers[3];
        for (uint32_t i = 0; i < COUNT_OF(fibers); i++)
            start(&fibers[i], summer, 10);
        weft_thread_interrupt(fibers[0].handle);
        weft_thread_interrupt(fibers[2].handle);
        assert_int_equal(result_of(&fibers[1]), 55);
        assert_int_equal(run(declare("adder", build_adder, NULL), 4), 4);
        failure_of(&fibers[0], WEFT_INTERRUPTED);
        failure_of(&fibers[2], WEFT_INTERRUPTED);
    }
}

/* ---- Where stacks lie, and who resumes them ---- */

static fiber *scheduled;

static int64_t schedule(int64_t index)
{
    resume_coroutine(&scheduled[index % 2].routine);
    return index;
}

static void compiled_code_resumes_fibers_whose_stacks_lie_within_its_own(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        _Alignas(16) uint8_t stacks[2][STACK_SIZE];
        fiber fibers[2];
        scheduled = fibers;
        weft_function *summer =
            declare("summer", build_summer, declare("pauser", build_helper_caller, pause_fiber));
        start_on(&fibers[0], stacks[0], summer, 20);
        start_on(&fibers[1], stacks[1], summer, 30);
        weft_function *scheduler = declare("scheduler", build_helper_caller, schedule);
        assert_int_equal(run(declare("turns", build_summer, scheduler), 40), 820);
        assert_int_equal(result_of(&fibers[0]), 210);
        assert_int_equal(result_of(&fibers[1]), 465);
    }
}

static void *resume_once(void *waiting)
{
    resume_coroutine(waiting);
    return NULL;
}

static void a_fiber_goes_on_in_other_threads(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        fiber mover;
        weft_function *raiser = declare("raiser", build_helper_caller, pause_and_raise);
        start(&mover, declare("summer", build_summer, raiser), 10);
        for (uint32_t i = 0; !mover.routine.has_ended; i++) {
            pthread_t other;
            if (i == 1) {
                resume_once(&mover);
                continue;
            }
            assert_int_equal(pthread_create(&other, NULL, resume_once, &mover), 0);
            pthread_join(other, NULL);
        }
        assert_int_equal(failure_of(&mover, WEFT_TRAP), WEFT_TRAP_USER + 1);
    }
}

/* ---- What a waiting fiber holds ---- */

static void code_is_kept_until_its_fiber_ends_or_is_given_up(void **state)
{
    (void)state;
    for (uint32_t is_given_up = 0; is_given_up < 2; is_given_up++) {
        reopen_engine(QUICK);
        weft_function *pauser = declare("pauser", build_helper_caller, pause_fiber);
        fiber waiting;
        start(&waiting, pauser, 1);
        weft_function_discard(pauser);
        assert_true(weft_thread_is_running(waiting.handle));
        assert_true(statistic(engine, "code.freed") == 0);
        if (is_given_up) {
            dispose(&waiting);
            weft_function *other = declare("other", build_adder, NULL);
            run(other, 0);
            weft_function_free(other);
        } else {
            assert_int_equal(result_of(&waiting), 2);
        }
        assert_true(statistic(engine, "code.freed") == statistic(engine, "code.bytes"));
    }
}

static void build_holder(weft_builder *b, void *data)
{
    (void)data;
    weft_value held = weft_unary(b, WEFT_OP_REF_FROM_BITS, weft_parameter(b, 0));
    call_helper(b, pause_fiber, weft_i64(b, 0));
    finish(b, weft_unary(b, WEFT_OP_REF_BITS, held));
}

static void move_reference(uint64_t *reference, void *data)
{
    (void)data;
    *reference += 1000;
}

static void a_collector_sees_the_references_of_waiting_fibers(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        weft_function *holder = declare("holder", build_holder, NULL);
        fiber fibers[3];
        for (uint32_t i = 0; i < COUNT_OF(fibers); i++)
            start(&fibers[i], holder, 8 + i);
        weft_walk_references(move_reference, NULL);
        for (uint32_t i = 0; i < COUNT_OF(fibers); i++)
            assert_int_equal(result_of(&fibers[i]), 1008 + i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* This is first, since cmocka takes weft's handler of faults away after a test. */
        ENGINE_TEST(each_fiber_gets_its_own_error),
        ENGINE_TEST(fibers_take_turns_while_their_code_is_replaced),
        ENGINE_TEST(a_backtrace_has_only_the_frames_of_its_fiber),
        ENGINE_TEST(an_interrupt_waits_for_its_own_fiber),
        ENGINE_TEST(compiled_code_resumes_fibers_whose_stacks_lie_within_its_own),
        ENGINE_TEST(a_fiber_goes_on_in_other_threads),
        ENGINE_TEST(code_is_kept_until_its_fiber_ends_or_is_given_up),
        ENGINE_TEST(a_collector_sees_the_references_of_waiting_fibers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
