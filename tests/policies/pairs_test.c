/* A language whose values are a tag and a payload, and which has an operation of three operands. */
#include "speculation/support.h"
#include "weft/policy.h"

enum { INTEGER = 1, NUMBER };
enum { INTEGER_TAG = 3, NUMBER_TAG = 19, OTHER_TAG = 0x7fff0001 };
enum { NEED_INTEGER, MULTIPLY_ADD, OPERATION_COUNT };
enum { STATE_SIZE = 17 };

static weft_value box_integer(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)state, (void)data;
    return weft_pair(b, weft_i32(b, INTEGER_TAG), x);
}

static weft_value box_number(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)state, (void)data;
    return weft_pair(b, weft_i32(b, NUMBER_TAG), weft_unary(b, WEFT_OP_F64_BITS, x));
}

static weft_value unbox_integer(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)data;
    weft_check(b, weft_binary(b, WEFT_OP_EQ, weft_tag_of(b, x), weft_i32(b, INTEGER_TAG)), state);
    return weft_payload_of(b, x);
}

static weft_value truncate_number(weft_builder *b, weft_value x, weft_state state, void *data)
{
    (void)state, (void)data;
    return weft_unary(b, WEFT_OP_TO_I64_S, x);
}

static weft_value truncate_any(weft_builder *b, weft_value x, weft_state state, void *data)
{
    weft_value payload = weft_payload_of(b, x);
    weft_value number = weft_unary(b, WEFT_OP_F64_FROM_BITS, payload);
    return weft_ternary(b, WEFT_OP_SELECT, truncate_number(b, number, state, data), payload,
                        weft_binary(b, WEFT_OP_EQ, weft_tag_of(b, x), weft_i32(b, NUMBER_TAG)));
}

static weft_value multiply_add(weft_builder *b, const weft_operand *operands, weft_state state,
                               void *data)
{
    (void)state, (void)data;
    return weft_binary(b, WEFT_OP_ADD,
                       weft_binary(b, WEFT_OP_MUL, operands[0].value, operands[1].value),
                       operands[2].value);
}

static const weft_representation representations[] = {
    [INTEGER] = {"integer", WEFT_I64, box_integer, unbox_integer, WEFT_BOXED, NULL},
    [NUMBER] = {"number", WEFT_F64, box_number, NULL, WEFT_BOXED, NULL},
};
static const weft_policy exact = {
    "exact", INTEGER, {{WEFT_CONVERT, unbox_integer}, {WEFT_KEEP, NULL}}};
static const weft_policy truncated = {
    "truncated",
    INTEGER,
    {{WEFT_CONVERT, truncate_any}, {WEFT_KEEP, NULL}, {WEFT_CONVERT, truncate_number}}};
static const weft_dynamic_operation dynamic_operations[] = {
    [NEED_INTEGER] = {"need_integer", WEFT_I64, {&exact}, NULL},
    [MULTIPLY_ADD] = {"multiply_add", WEFT_I64, {&exact, &exact}, multiply_add},
};
static const weft_policy *const third_policies[OPERATION_COUNT] = {[MULTIPLY_ADD] = &truncated};
static const weft_extended_types types = {
    {representations, COUNT_OF(representations), dynamic_operations, OPERATION_COUNT},
    .has_pairs = true,
    third_policies};

/* ---- Running ---- */

static uint32_t deoptimizations;

/* The last value of the state is the one that the function was to give. */
static void give_last_value(const weft_frame *frames, uint32_t count, void *context,
                            weft_datum *results)
{
    (void)count, (void)context;
    static const uint64_t tags[] = {[INTEGER] = INTEGER_TAG, [NUMBER] = NUMBER_TAG};
    uint32_t last = frames->tag;
    uint32_t representation = weft_representation_in(frames, last);
    uint64_t words[] = {(uint64_t)frames->values[last].i64, representation == WEFT_BOXED
                                                                ? weft_tag_in(frames, last)
                                                                : tags[representation]};
    memcpy(results, words, sizeof words);
    deoptimizations++;
}

static weft_function *typed(weft_build_callback *build, void *data)
{
    static const weft_type pairs[] = {WEFT_V128, WEFT_I64};
    weft_function *made = weft_function_new(
        engine, "typed", weft_signature_new(engine, pairs, 2, pairs, 1), 0, build, data);
    assert_null(weft_function_set_extended_types(made, &types, NULL));
    weft_function_set_deoptimizer(made, give_last_value);
    return made;
}

typedef struct pair {
    int64_t payload;
    uint64_t tag;
} pair;

static void assert_gives(weft_function *callee, pair argument, int64_t count, pair expected)
{
    weft_datum data[] = {{{0}}, {.i64 = count}};
    memcpy(data, &argument, sizeof argument);
    assert_null(weft_run(NULL, callee, NULL, data, data));
    assert_memory_equal(data, &expected, sizeof expected);
}

static weft_state holding(weft_builder *b, weft_value value, uint32_t count)
{
    weft_value values[STATE_SIZE];
    for (uint32_t i = 0; i < count; i++)
        values[i] = i + 1 == count ? value : weft_pair(b, weft_i32(b, 1), weft_i64(b, 2));
    return weft_frame_state(b, (weft_state){0}, count - 1, values, count);
}

/* ---- Tests ---- */

static void build_guard(weft_builder *b, void *count)
{
    weft_value x = weft_parameter(b, 0);
    weft_state state = holding(b, x, (uint32_t)(uintptr_t)count);
    finish(b, weft_box(b, INTEGER, weft_apply(b, NEED_INTEGER, x, x, state)));
}

static void a_deoptimizer_gets_both_words(void **state)
{
    (void)state;
    for_each_setting (chosen) {
        for (uintptr_t count = 1; count <= STATE_SIZE; count++) {
            weft_function *guard = typed(build_guard, (void *)count);
            assert_gives(guard, (pair){-7, INTEGER_TAG}, 0, (pair){-7, INTEGER_TAG});
            deoptimizations = 0;
            assert_gives(guard, (pair){-8, OTHER_TAG}, 0, (pair){-8, OTHER_TAG});
            assert_int_equal(deoptimizations, 1);
        }
    }
}

/* Sets sum = sum * -1 + term so many times. The term is now a number and now an integer, so it must
 * stay boxed. */
static void build_loop(weft_builder *b, void *data)
{
    (void)data;
    weft_variable sum = weft_variable_new(b, WEFT_V128);
    weft_variable term = weft_variable_new(b, WEFT_V128);
    weft_block header = join_block(b);
    weft_block body = new_block(b);
    weft_block done = new_block(b);
    weft_set(b, sum, weft_box(b, INTEGER, weft_i64(b, 0)));
    weft_set(b, term, weft_box(b, NUMBER, weft_f64(b, 2.5)));
    weft_jump(b, header, (weft_value[]){weft_parameter(b, 1)});

    weft_begin(b, header);
    weft_value left = weft_block_parameter(b, header, 0);
    weft_branch(b, with(b, WEFT_OP_GT_S, left, 0), body, done);
    weft_begin(b, body);
    weft_value old = weft_get(b, sum);
    weft_value next =
        weft_apply_ternary(b, MULTIPLY_ADD, old, weft_box(b, INTEGER, weft_i64(b, -1)),
                           weft_get(b, term), holding(b, old, 1));
    weft_set(b, sum, weft_box(b, INTEGER, next));
    weft_value is_odd = weft_unary(b, WEFT_OP_WRAP, with(b, WEFT_OP_AND, left, 1));
    weft_set(b, term,
             weft_ternary(b, WEFT_OP_SELECT, weft_box(b, NUMBER, weft_f64(b, 2.5)),
                          weft_box(b, INTEGER, left), is_odd));
    weft_jump(b, header, (weft_value[]){with(b, WEFT_OP_SUB, left, 1)});
    weft_begin(b, done);
    finish(b, weft_get(b, sum));
}

static pair loop_in_c(int64_t count)
{
    int64_t sum = 0;
    for (int64_t term = 2; count > 0; term = count % 2 ? 2 : count, count--)
        sum = term - sum;
    return (pair){sum, INTEGER_TAG};
}

static void pairs_keep_their_tags_through_variables_and_merges(void **state)
{
    (void)state;
    static const char *const disabled[] = {NULL, "specialize", "promote", "simplify"};
    for (uint32_t i = 0; i < COUNT_OF(disabled); i++) {
        for (const setting *chosen = QUICK; chosen <= BACKGROUND; chosen++) {
            reopen_engine(chosen);
            if (disabled[i])
                assert_null(weft_engine_disable_pass(engine, disabled[i]));
            weft_function *loop = typed(build_loop, NULL);
            for (int64_t count = 0; count < 200000; count = 3 * count + 1)
                assert_gives(loop, (pair){0}, count, loop_in_c(count));
        }
    }
}

static void build_misapplied(weft_builder *b, void *is_ternary)
{
    weft_value x = weft_parameter(b, 0);
    if (is_ternary)
        weft_apply_ternary(b, NEED_INTEGER, x, x, x, holding(b, x, 1));
    else
        weft_apply(b, MULTIPLY_ADD, x, x, holding(b, x, 1));
    finish(b, x);
}

static void an_operation_takes_its_own_number_of_operands(void **state)
{
    (void)state;
    reopen_engine(AUTO);
    for (uintptr_t is_ternary = 0; is_ternary < 2; is_ternary++) {
        weft_function *wrong = typed(build_misapplied, (void *)is_ternary);
        weft_error *error = weft_compile(&wrong, 1);
        assert_non_null(strstr(weft_error_message(error), "needs weft_apply"));
        weft_error_free(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_deoptimizer_gets_both_words),
        ENGINE_TEST(pairs_keep_their_tags_through_variables_and_merges),
        ENGINE_TEST(an_operation_takes_its_own_number_of_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
