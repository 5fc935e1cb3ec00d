/* What the public builder folds, and how it answers each misuse. */
#include "test.h"

#include "generated/samples.h"
#include "ir/evaluate.h"

/* Every function here takes these, and gives an i32. */
enum { INT, LONG, FLOAT, VECTOR_OF_LANES };
static const weft_type parameter_types[] = {WEFT_I32, WEFT_I64, WEFT_F32, WEFT_V128};

static weft_engine *engine;

static const weft_signature *signature_giving(uint32_t count)
{
    return weft_signature_new(engine, NULL, 0, (weft_type[]){WEFT_I32, WEFT_I32, WEFT_I32}, count);
}

static weft_error *compile(weft_build_callback *build, void *data)
{
    assert_null(weft_engine_new(&engine));
    weft_engine_set_checking(engine, true);
    const weft_signature *signature =
        weft_signature_new(engine, parameter_types, COUNT_OF(parameter_types), parameter_types, 1);
    weft_function *made = weft_function_new(engine, "subject", signature, 0, build, data);
    weft_error *error = weft_compile(&made, 1);
    weft_engine_free(engine);
    return error;
}

static void finish(weft_builder *b)
{
    weft_return(b, (weft_value[]){weft_parameter(b, INT)});
}

/* ---- Folding ---- */

static void check_folding(weft_builder *b, weft_op op, weft_type first, random_source *random)
{
    uint8_t types[3];
    operand_types(op, first, types);
    weft_type result = (weft_type)operation_result(op, first);
    wide_datum data[3] = {0};
    weft_value operands[3] = {0};
    for (uint32_t i = 0; i < operations[op].operand_count; i++) {
        data[i] = op == WEFT_OP_I8X16_SHUFFLE ? widened_datum(sample_shuffle(random))
                                              : sample_wide(random, types[i]);
        operands[i] = build_wide_sample(b, types[i], &data[i]);
    }
    uint32_t lane = random_below(random, lane_limit(op));
    wide_datum expected;
    bool traps = evaluate_wide(op, first, lane, data, &expected) != 0;
    uint32_t folded = build_arithmetic(b, op, operands, lane).id;
    if ((folded == build_wide_sample(b, result, &expected).id) == traps)
        fail_msg("%s of %s is folded wrongly", operations[op].name, type_name(first));
}

static void build_constant_expressions(weft_builder *b, void *data)
{
    (void)data;
    random_source random = {1};
    for (weft_op op = 0; (int)op < OPERATION_LIMIT; op++) {
        for_each_bit (type, op_is(op, IS_ARITHMETIC) ? operations[op].operands[0] : 0) {
            for (uint32_t i = 0; i < 20; i++)
                check_folding(b, op, (weft_type)type, &random);
        }
        if (has_wide_form(op))
            check_folding(b, op, WEFT_V256, &random);
    }
    finish(b);
}

static void every_operation_on_constants_folds_unless_it_traps(void **state)
{
    (void)state;
    assert_null(compile(build_constant_expressions, NULL));
}

static void build_identities(weft_builder *b, void *data)
{
    static const struct {
        weft_op op;
        int64_t neutral;
    } identities[] = {{WEFT_OP_ADD, 0},    {WEFT_OP_SUB, 0},   {WEFT_OP_MUL, 1},
                      {WEFT_OP_DIV_S, 1},  {WEFT_OP_DIV_U, 1}, {WEFT_OP_AND, -1},
                      {WEFT_OP_OR, 0},     {WEFT_OP_XOR, 0},   {WEFT_OP_SHL, 64},
                      {WEFT_OP_SHR_S, 64}, {WEFT_OP_ROTL, 64}};
    (void)data;
    for (uint32_t index = INT; index <= LONG; index++) {
        weft_value x = weft_parameter(b, index);
        for (uint32_t i = 0; i < COUNT_OF(identities); i++) {
            weft_value y =
                weft_constant(b, parameter_types[index], (uint64_t)identities[i].neutral);
            assert_int_equal(weft_binary(b, identities[i].op, x, y).id, x.id);
        }
        assert_int_equal(weft_binary(b, WEFT_OP_GE_U, x, x).id, weft_i32(b, 1).id);
    }

    /* Neither holds for -0 and for a NaN. */
    weft_value f = weft_parameter(b, FLOAT);
    assert_int_not_equal(weft_binary(b, WEFT_OP_FADD, f, weft_f32(b, 0)).id, f.id);
    assert_false(weft_is_constant(b, weft_binary(b, WEFT_OP_FEQ, f, f), &(uint64_t){0}));
    finish(b);
}

static void identities_fold_only_where_they_always_hold(void **state)
{
    (void)state;
    assert_null(compile(build_identities, NULL));
}

static weft_value load(weft_builder *b, uint32_t access)
{
    return weft_load(b, WEFT_OP_LOAD, WEFT_I32, weft_context(b), 0, access);
}

static void build_repetitions(weft_builder *b, void *data)
{
    (void)data;
    weft_value x = weft_parameter(b, INT);
    weft_value sum = weft_binary(b, WEFT_OP_ADD, x, weft_i32(b, 7));
    assert_int_equal(weft_binary(b, WEFT_OP_ADD, weft_i32(b, 7), x).id, sum.id);
    assert_int_equal(weft_binary(b, WEFT_OP_SUB, sum, weft_i32(b, 7)).id, x.id);

    weft_value first = load(b, 1);
    weft_store(b, WEFT_OP_STORE, weft_parameter(b, LONG), 0, x, 2);
    assert_int_equal(load(b, 1).id, first.id);
    weft_store(b, WEFT_OP_STORE, weft_parameter(b, LONG), 0, x, WEFT_ALIAS_ANY);
    assert_int_not_equal(load(b, 1).id, first.id);
    weft_store(b, WEFT_OP_STORE, weft_context(b), 0, sum, 1);
    assert_int_equal(load(b, 1).id, sum.id);
    finish(b);
}

static void values_are_shared_until_a_store_may_change_them(void **state)
{
    (void)state;
    assert_null(compile(build_repetitions, NULL));
}

/* ---- Misuse ---- */

#define P(index) weft_parameter(b, index)
#define PLAIN weft_block_new(b, NULL, 0)
#define WITH_INT weft_block_new(b, parameter_types, 1)

// clang-format off
#define MISUSES(X)                                                                                 \
    X("add cannot give i32 from i32, i64", weft_binary(b, WEFT_OP_ADD, P(INT), P(LONG)))           \
    X("sqrt cannot give i32 from i32", weft_unary(b, WEFT_OP_SQRT, P(INT)))                        \
    X("add is not built by this call", weft_unary(b, WEFT_OP_ADD, P(INT)))                         \
    X("load is not built by this call", weft_unary(b, WEFT_OP_LOAD, P(LONG)))                      \
    X("9999 is not an operation", weft_unary(b, (weft_op)9999, P(INT)))                            \
    X("is not a value of this function", weft_unary(b, WEFT_OP_CLZ, (weft_value){0}))              \
    X("is not a value of this function", weft_unary(b, WEFT_OP_CLZ, (weft_value){9999}))           \
    X("77 is not a type", weft_constant(b, (weft_type)77, 0))                                      \
    X("0 is not a type", weft_variable_new(b, (weft_type)0))                                       \
    X("there is no parameter 4", P(4))                                                             \
    X("has no lane 4", weft_extract_lane(b, WEFT_OP_I32X4_EXTRACT_LANE, P(VECTOR_OF_LANES), 4))    \
    X("a shuffle's lanes are a constant",                                                          \
      weft_ternary(b, WEFT_OP_I8X16_SHUFFLE, P(3), P(3), P(VECTOR_OF_LANES)))                      \
    X("load cannot give i32 from i32", weft_load(b, WEFT_OP_LOAD, WEFT_I32, P(INT), 0, 0))         \
    X("256 is not an access", load(b, 256))                                                        \
    X("is past the limit", weft_slot(b, UINT32_MAX))                                               \
    X("no such variable", weft_get(b, (weft_variable){5}))                                         \
    X("expected i32, but got f32", weft_set(b, weft_variable_new(b, WEFT_I32), P(FLOAT)))          \
    X("0 is not a trap code", weft_trap_if(b, P(INT), 0))                                          \
    X("function or signature is NULL", weft_call(b, NULL, NULL, NULL))                             \
    X("the function is NULL", weft_address_of(b, NULL))                                            \
    X("at most two results", weft_call_c(b, signature_giving(3), P(LONG), NULL, NULL))              \
    X("results are not the caller's",                                                              \
      weft_tail_call_indirect(b, signature_giving(0), P(LONG), P(LONG), NULL))                     \
    X("needs WEFT_FUNCTION_LEAVES_CONTEXT",                                                        \
      weft_tail_call_indirect(b, signature_giving(1), P(LONG), P(LONG), NULL))                     \
    X("needs 1 value", weft_return(b, NULL))                                                       \
    X("needs 1 value", weft_jump(b, WITH_INT, NULL))                                               \
    X("needs 1 value", weft_call_c(b, signature_giving(1), P(LONG), NULL, NULL))                   \
    X("expected i32, but got i64", weft_return(b, (weft_value[]){P(LONG)}))                        \
    X("expected i32, but got f32", weft_jump(b, WITH_INT, (weft_value[]){P(FLOAT)}))               \
    X("expected i32, but got i64", weft_branch(b, P(LONG), PLAIN, PLAIN))                          \
    X("only a jump can enter", weft_switch(b, P(INT), NULL, 0, WITH_INT))                          \
    X("between 0 and 1", weft_branch_likely(b, P(INT), PLAIN, PLAIN, 1.5F))                        \
    X("nothing can jump to the entry", weft_jump(b, (weft_block){0}, NULL))                        \
    X("no such block", weft_begin(b, (weft_block){99}))                                            \
    X("before the last one has a terminator", weft_begin(b, PLAIN))                                \
    X("begun twice", finish(b); weft_begin(b, (weft_block){0}))                                    \
    X("was never begun", weft_jump(b, PLAIN, NULL))                                                \
    X("the front end's own", weft_fail(b, weft_error_new(WEFT_INVALID, "the front end's own"));    \
                             weft_slot(b, UINT32_MAX))
// clang-format on

/* Whatever is built after the misuse changes nothing. */
static void build_misuse(weft_builder *b, void *data)
{
    uint32_t index = *(uint32_t *)data;
#define X(message, ...) \
    if (index-- == 0) { \
        __VA_ARGS__;    \
    }
    MISUSES(X)
#undef X
    weft_binary(b, WEFT_OP_MUL, load(b, 0), P(INT));
    finish(b);
}

static void each_misuse_is_an_error_that_names_it(void **state)
{
    (void)state;
#define X(message, ...) message,
    static const char *const messages[] = {MISUSES(X)};
#undef X
    for (uint32_t i = 0; i < COUNT_OF(messages); i++) {
        weft_error *error = compile(build_misuse, &i);
        if (!error || !strstr(weft_error_message(error), messages[i]))
            fail_msg("expected '%s', got '%s'", messages[i],
                     error ? weft_error_message(error) : "");
        assert_int_equal(weft_error_status(error),
                         strstr(messages[i], "NULL") ? WEFT_OUT_OF_MEMORY : WEFT_INVALID);
        weft_error_free(error);
    }
    assert_null(compile(build_misuse, &(uint32_t){COUNT_OF(messages)}));
}

static void build_open_block(weft_builder *b, void *data)
{
    (void)data;
    weft_set_position(b, 42);
}

static void a_misuse_has_its_function_and_position(void **state)
{
    (void)state;
    weft_error *error = compile(build_open_block, NULL);
    assert_string_equal(weft_error_message(error), "the last block has no terminator");
    assert_string_equal(weft_error_frame_name(error, 0), "subject");
    assert_int_equal(weft_error_frame_position(error, 0), 42);
    weft_error_free(error);
}

static void build_use_beside_its_definition(weft_builder *b, void *data)
{
    (void)data;
    weft_block arm = PLAIN;
    weft_block join = PLAIN;
    weft_branch(b, P(INT), arm, join);
    weft_begin(b, arm);
    weft_value square = weft_binary(b, WEFT_OP_MUL, P(INT), P(INT));
    weft_jump(b, join, NULL);
    weft_begin(b, join);
    weft_return(b, &square);
}

static void dominance_is_verified_unless_trusted_and_unchecked(void **state)
{
    (void)state;
    for (uint32_t is_trusted = 0; is_trusted < 2; is_trusted++) {
        assert_null(weft_engine_new(&engine));
        weft_engine_set_checking(engine, is_trusted);
        weft_function *made = weft_function_new(
            engine, "subject", weft_signature_new(engine, parameter_types, 1, parameter_types, 1),
            is_trusted ? WEFT_FUNCTION_TRUSTED : 0, build_use_beside_its_definition, NULL);
        weft_error *error = weft_compile(&made, 1);
        assert_non_null(strstr(weft_error_message(error), "of return does not dominate this use"));
        weft_error_free(error);
        weft_engine_free(engine);
    }
}

static void an_engine_refuses_what_it_does_not_know(void **state)
{
    (void)state;
    assert_null(weft_engine_new(&engine));
    weft_error *error = weft_engine_disable_pass(engine, "no-such-pass");
    assert_non_null(strstr(weft_error_message(error), "no-such-pass"));
    weft_error_free(error);
    assert_null(weft_signature_new(engine, (weft_type[]){(weft_type)77}, 1, NULL, 0));
    assert_null(weft_function_new(engine, "f", NULL, 0, build_open_block, NULL));
    assert_null(
        weft_function_new(engine, "f", signature_giving(0), 1U << 20, build_open_block, NULL));

    weft_error *refusals[] = {weft_run(NULL, NULL, NULL, NULL, NULL),
                              weft_compile((weft_function *[]){NULL}, 1),
                              weft_function_pointer(NULL, NULL, NULL, &(weft_c_function *){NULL})};
    for (uint32_t i = 0; i < COUNT_OF(refusals); i++) {
        assert_non_null(strstr(weft_error_message(refusals[i]), "the function is NULL"));
        weft_error_free(refusals[i]);
    }

    /* A function that fails to compile does so at each call. */
    weft_function *open =
        weft_function_new(engine, "f", signature_giving(0), 0, build_open_block, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        error = weft_run(NULL, open, NULL, NULL, NULL);
        assert_int_equal(weft_error_status(error), WEFT_INVALID);
        weft_error_free(error);
    }
    weft_engine_free(engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_on_constants_folds_unless_it_traps),
        cmocka_unit_test(identities_fold_only_where_they_always_hold),
        cmocka_unit_test(values_are_shared_until_a_store_may_change_them),
        cmocka_unit_test(each_misuse_is_an_error_that_names_it),
        cmocka_unit_test(a_misuse_has_its_function_and_position),
        cmocka_unit_test(dominance_is_verified_unless_trusted_and_unchecked),
        cmocka_unit_test(an_engine_refuses_what_it_does_not_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
