/* The table of steps is in order, and the verifier follows each step. */
#include "tools/preview.h"

/* This comes last, since its `engine` would be shadowed in those. */
#include "support.h"

static void each_step_comes_after_what_it_needs(void **state)
{
    (void)state;
    for (const step *each = pipeline; each->name; each++) {
        assert_ptr_equal(find_step(each->name), each);
        assert_true(!each->pass != !each->run);
        assert_true(each == pipeline || each[-1].phase <= each->phase);
        if (each->after && !(find_step(each->after) && find_step(each->after) < each))
            fail_msg("%s does not follow %s", each->name, each->after);
    }
}

static function *misdirect_an_edge(function *fn)
{
    fn->edges.items[0].target = ENTRY_BLOCK;
    return fn;
}

static weft_error *misplace_a_block(compile_job *job)
{
    job->machine->layout[1] = ENTRY_BLOCK;
    return NULL;
}

static void assert_caught(compile_job *job, step faulty, const char *words)
{
    weft_error *error = run_step(job, &faulty);
    assert_non_null(error);
    assert_non_null(strstr(weft_error_message(error), words));
    weft_error_free(error);
}

static void a_step_that_breaks_the_rules_is_caught(void **state)
{
    (void)state;
    reopen_engine(OPTIMIZED);
    weft_function *loop = declare("loop", build_summer, declare("adder", build_adder, NULL));
    arena memory = {0};
    compile_job job;
    assert_null(run_preview(&memory, loop, (preview){0}, &job));
    assert_caught(&job, (step){.product = MAKES_IR, misdirect_an_edge}, "enter the entry block");

    assert_null(run_preview(&memory, loop, (preview){0}, &job));
    for (const step *next = find_step("lower"); next <= find_step("place"); next++)
        assert_null(run_step(&job, next));
    assert_caught(&job, (step){.product = MAKES_MACHINE_CODE, .run = misplace_a_block}, "layout");
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_comes_after_what_it_needs),
        ENGINE_TEST(a_step_that_breaks_the_rules_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
