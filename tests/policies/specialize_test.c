/* What the `specialize` pass leaves of boxes, guards and conversions. In the language of these
 * tests a boxed integer is odd, and a small one has 32 bits. */
#include "speculation/support.h"
#include "weft/policy.h"

enum { SMALL = 1, LARGE, NOTHING };
enum { NEED_INTEGER };
enum { BEFORE_LOOP = 1, IN_LOOP };

/* How often each conversion was built, and what the last deoptimization saw. */
static struct tally {
    uint32_t boxes, unboxes, widenings;
    uint32_t tag, representation;
} seen;

static weft_value box_large(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)state, (void)data;
    seen.boxes++;
    return with(b, WEFT_OP_OR, with(b, WEFT_OP_SHL, x, 1), 1);
}

static weft_value box_small(weft_builder *b, weft_value x, weft_state state, void *data)
{
    return box_large(b, weft_unary(b, WEFT_OP_EXTEND_S, x), state, data);
}

static weft_value box_nothing(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)x, (void)state, (void)data;
    return weft_i64(b, 0);
}

static weft_value widen(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)state, (void)data;
    seen.widenings++;
    return weft_unary(b, WEFT_OP_EXTEND_S, x);
}

static weft_value unbox(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)data;
    seen.unboxes++;
    weft_check(b, with(b, WEFT_OP_NE, with(b, WEFT_OP_AND, x, 1), 0), state);
    return with(b, WEFT_OP_SHR_S, x, 1);
}

static const weft_representation representations[] = {
    [SMALL] = {"small", WEFT_I32, box_small, NULL, LARGE, widen},
    [LARGE] = {"large", WEFT_I64, box_large, unbox, WEFT_BOXED, NULL},
    [NOTHING] = {"nothing", WEFT_I32, box_nothing, NULL, WEFT_BOXED, NULL},
};
static const weft_policy integer = {
    "integer", LARGE, {{WEFT_CONVERT, unbox}, {WEFT_WIDEN, NULL}, {WEFT_KEEP, NULL}}};
static const weft_dynamic_operation operations[] = {{"need_integer", WEFT_I64, {&integer}, NULL}};
static const weft_type_system types = {representations, COUNT_OF(representations), operations, 1};

static void give_first_value(const weft_frame *frames, uint32_t count, void *context,
                             weft_datum *results)
{
    (void)count, (void)context;
    seen.tag = frames[0].tag;
    seen.representation = weft_representation_in(frames, 0);
    results[0] = frames[0].values[0];
}

static weft_function *typed(weft_build_callback *build)
{
    reopen_engine(OPTIMIZED);
    seen = (struct tally){0};
    weft_function *made = declare("typed", build, NULL);
    assert_null(weft_function_set_types(made, &types, NULL));
    weft_function_set_deoptimizer(made, give_first_value);
    return made;
}

static int64_t boxed(int64_t number)
{
    return number * 2 + 1;
}

static weft_state holding(weft_builder *b, uint32_t tag, weft_value value)
{
    return weft_frame_state(b, (weft_state){0}, tag, &value, 1);
}

static weft_value need_integer(weft_builder *b, weft_value x, weft_state state)
{
    return weft_apply(b, NEED_INTEGER, x, x, state);
}

static weft_value successor(weft_builder *b, weft_value x)
{
    return weft_box(b, LARGE, with(b, WEFT_OP_ADD, need_integer(b, x, holding(b, 0, x)), 1));
}

static void build_chain(weft_builder *b, void *data)
{
    (void)data;
    finish(b, successor(b, successor(b, successor(b, weft_parameter(b, 0)))));
}

static void a_box_cancels_against_its_unbox(void **state)
{
    (void)state;
    assert_int_equal(run(typed(build_chain), boxed(4)), boxed(7));
    assert_int_equal(seen.boxes, 1);
    assert_int_equal(seen.unboxes, 1);
}

static void without_the_pass_every_value_is_boxed(void **state)
{
    (void)state;
    weft_function *chain = typed(build_chain);
    assert_null(weft_engine_disable_pass(engine, "specialize"));
    assert_int_equal(run(chain, boxed(4)), boxed(7));
    assert_int_equal(seen.boxes, 3);
    assert_int_equal(seen.unboxes, 3);
}

/* The successor of a small -5 if the argument is 0, and else of a 9 that is represented so. */
static void build_merge(weft_builder *b, uint32_t other)
{
    weft_block arms[] = {new_block(b), new_block(b)};
    weft_block join = join_block(b);
    weft_branch(b, with(b, WEFT_OP_EQ, weft_parameter(b, 0), 0), arms[0], arms[1]);
    weft_begin(b, arms[0]);
    weft_jump(b, join, (weft_value[]){weft_box(b, SMALL, weft_i32(b, -5))});
    weft_begin(b, arms[1]);
    weft_value nine = other == LARGE ? weft_i64(b, 9) : weft_i32(b, 9);
    weft_jump(b, join, (weft_value[]){weft_box(b, other, nine)});
    weft_begin(b, join);
    finish(b, successor(b, weft_block_parameter(b, join, 0)));
}

static void build_merge_of_integers(weft_builder *b, void *data)
{
    (void)data;
    build_merge(b, LARGE);
}

static void build_merge_with_nothing(weft_builder *b, void *data)
{
    (void)data;
    build_merge(b, NOTHING);
}

static void a_phi_takes_the_wider_representation(void **state)
{
    (void)state;
    weft_function *merge = typed(build_merge_of_integers);
    assert_int_equal(run(merge, 0), boxed(-4));
    assert_int_equal(run(merge, 1), boxed(10));
    assert_int_equal(seen.widenings, 1);
    assert_int_equal(seen.unboxes, 0);
}

static void a_phi_of_unrelated_representations_is_boxed(void **state)
{
    (void)state;
    weft_function *merge = typed(build_merge_with_nothing);
    assert_int_equal(run(merge, 0), boxed(-4));
    assert_int_equal(run(merge, 1), 0);
    assert_int_equal(seen.unboxes, 1);
}

static void build_impossible(weft_builder *b, void *data)
{
    (void)data;
    weft_value nothing = weft_box(b, NOTHING, weft_i32(b, 0));
    weft_value kept = weft_box(b, LARGE, weft_parameter(b, 0));
    finish(b, need_integer(b, nothing, holding(b, 0, kept)));
}

static void what_cannot_be_converted_deoptimizes_with_unboxed_values(void **state)
{
    (void)state;
    assert_int_equal(run(typed(build_impossible), 6), 6);
    assert_int_equal(seen.representation, LARGE);
    assert_int_equal(seen.boxes + seen.unboxes, 0);
}

/* Adds `step` to `start` until that reaches 100. */
static void build_loop(weft_builder *b, weft_value start, weft_value step)
{
    weft_variable sum = weft_variable_new(b, WEFT_I64);
    weft_block header = new_block(b);
    weft_block done = new_block(b);
    weft_set(b, sum, start);
    weft_guard_loop(b, holding(b, BEFORE_LOOP, weft_parameter(b, 0)));
    weft_jump(b, header, NULL);
    weft_begin(b, header);
    weft_state inside = holding(b, IN_LOOP, weft_get(b, sum));
    weft_value next = weft_binary(b, WEFT_OP_ADD, need_integer(b, weft_get(b, sum), inside),
                                  need_integer(b, step, inside));
    weft_set(b, sum, weft_box(b, LARGE, next));
    weft_branch(b, with(b, WEFT_OP_LT_S, next, 100), header, done);
    weft_begin(b, done);
    finish(b, weft_get(b, sum));
}

static void build_loop_from_argument(weft_builder *b, void *data)
{
    (void)data;
    build_loop(b, weft_parameter(b, 0), weft_box(b, LARGE, weft_i64(b, 7)));
}

static void build_loop_by_argument(weft_builder *b, void *data)
{
    (void)data;
    build_loop(b, weft_box(b, LARGE, weft_i64(b, 7)), weft_parameter(b, 0));
}

static void guards_fail_before_the_loop(weft_build_callback *build)
{
    weft_function *loop = typed(build);
    assert_int_equal(run(loop, boxed(7)), boxed(105));
    assert_int_equal(seen.boxes, 1);
    assert_int_equal(seen.unboxes, 1);
    assert_int_equal(run(loop, 8), 8);
    assert_int_equal(seen.tag, BEFORE_LOOP);
}

static void a_value_is_unboxed_as_it_enters_a_loop(void **state)
{
    (void)state;
    guards_fail_before_the_loop(build_loop_from_argument);
}

static void an_invariant_guard_leaves_its_loop(void **state)
{
    (void)state;
    guards_fail_before_the_loop(build_loop_by_argument);
}

static weft_value lower_to_data(weft_builder *b, const weft_operand *operands, weft_state state,
                                void *data)
{
    (void)operands, (void)state;
    return weft_i64(b, *(const int64_t *)data);
}

static weft_value lower_to_store(weft_builder *b, const weft_operand *operands, weft_state state,
                                 void *data)
{
    (void)state, (void)data;
    weft_store(b, WEFT_OP_STORE, weft_context(b), 0, operands[0].value, WEFT_ALIAS_ANY);
    return operands[0].value;
}

static weft_value lower_to_box(weft_builder *b, const weft_operand *operands, weft_state state,
                               void *data)
{
    (void)state, (void)data;
    return weft_box(b, LARGE, operands[0].value);
}

static weft_value lower_to_apply(weft_builder *b, const weft_operand *operands, weft_state state,
                                 void *data)
{
    (void)data;
    return need_integer(b, operands[0].value, state);
}

static void build_operation(weft_builder *b, void *data)
{
    (void)data;
    weft_value x = weft_parameter(b, 0);
    finish(b, need_integer(b, x, holding(b, 0, x)));
}

static void a_lowering_only_computes_a_value(void **state)
{
    (void)state;
    static weft_lowering *const lowerings[] = {lower_to_store, lower_to_box, lower_to_apply};
    for (uint32_t i = 0; i < COUNT_OF(lowerings); i++) {
        const weft_dynamic_operation operation = {"unfit", WEFT_I64, {&integer}, lowerings[i]};
        const weft_type_system unfit = {representations, COUNT_OF(representations), &operation, 1};
        weft_function *made = typed(build_operation);
        assert_null(weft_function_set_types(made, &unfit, NULL));
        weft_error *error = run_to_error(made, boxed(1), WEFT_INVALID);
        assert_non_null(strstr(weft_error_message(error), "type policy cannot build"));
        weft_error_free(error);
    }
}

static void build_call_with_state(weft_builder *b, void *callee)
{
    weft_set_call_state(b, holding(b, 0, weft_parameter(b, 0)));
    finish(b, call(b, callee, weft_parameter(b, 0)));
}

static void a_callees_lowering_gets_its_own_data(void **state)
{
    (void)state;
    static const weft_dynamic_operation operation = {"data", WEFT_I64, {&integer}, lower_to_data};
    static const weft_type_system shared = {representations, COUNT_OF(representations), &operation,
                                            1};
    static int64_t data[] = {111, 222};
    weft_function *callee = typed(build_operation);
    weft_function *caller = declare("caller", build_call_with_state, callee);
    weft_function_set_deoptimizer(caller, give_first_value);
    assert_null(weft_function_set_types(caller, &shared, &data[0]));
    assert_null(weft_function_set_types(callee, &shared, &data[1]));
    assert_int_equal(run(caller, boxed(1)), 222);
}

static void assert_refused(weft_representation representation, weft_policy policy,
                           const char *reason)
{
    const weft_representation both[] = {{0}, representation};
    const weft_dynamic_operation operation = {"operation", WEFT_I64, {&policy}, NULL};
    weft_error *error = weft_function_set_types(typed(build_chain),
                                                &(weft_type_system){both, 2, &operation, 1}, NULL);
    assert_non_null(error);
    assert_non_null(strstr(weft_error_message(error), reason));
    weft_error_free(error);
}

static void tables_that_contradict_themselves_are_refused(void **state)
{
    (void)state;
    weft_representation plain = representations[LARGE];
    weft_policy empty = {.name = "empty"};
    assert_refused((weft_representation){.type = WEFT_I64}, empty, "a way to box it");
    assert_refused(representations[SMALL], empty, "can only widen to a later one");
    assert_refused(plain, (weft_policy){.target = 5}, "target is no representation");
    assert_refused(plain, (weft_policy){"vague", 1, {{WEFT_CONVERT, NULL}}}, "its conversion");
    assert_refused(plain, (weft_policy){"endless", 1, {{WEFT_BOX, NULL}}}, "boxes a boxed value");
    assert_refused(plain, (weft_policy){"wide", 1, {[1] = {WEFT_WIDEN, NULL}}}, "nothing wider");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_box_cancels_against_its_unbox),
        ENGINE_TEST(without_the_pass_every_value_is_boxed),
        ENGINE_TEST(a_phi_takes_the_wider_representation),
        ENGINE_TEST(a_phi_of_unrelated_representations_is_boxed),
        ENGINE_TEST(what_cannot_be_converted_deoptimizes_with_unboxed_values),
        ENGINE_TEST(a_value_is_unboxed_as_it_enters_a_loop),
        ENGINE_TEST(an_invariant_guard_leaves_its_loop),
        ENGINE_TEST(a_lowering_only_computes_a_value),
        ENGINE_TEST(a_callees_lowering_gets_its_own_data),
        ENGINE_TEST(tables_that_contradict_themselves_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
