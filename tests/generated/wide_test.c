/* Every operation on v256s, compiled, agrees with `evaluate_wide`, whether an operand is loaded, a
 * constant or a splat. Masked accesses leave their inactive lanes alone. */
#include "test.h"

#include "ir/evaluate.h"
#include "program.h"

enum { SAMPLES = 60, FORMS_OF_OPERAND = 3, SHUFFLES = 60 };

typedef enum form { LOADED, CONSTANT, SPLAT } form;

/* What the context points to. */
typedef struct cells {
    wide_datum operands[3];
    wide_datum result;
} cells;

typedef struct trial {
    weft_op op;
    uint8_t types[3];
    form forms[3];
    wide_datum constants[3];
} trial;

static weft_value build_operand(weft_builder *b, const trial *t, uint32_t index)
{
    weft_type type = t->types[index];
    int32_t offset = (int32_t)(index * sizeof(wide_datum));
    if (t->forms[index] == CONSTANT)
        return build_wide_sample(b, type, &t->constants[index]);
    if (t->forms[index] == LOADED || !is_vector_type(type))
        return weft_load(b, WEFT_OP_LOAD, type, weft_context(b), offset, WEFT_ALIAS_ANY);
    weft_value lane = weft_load(b, WEFT_OP_LOAD, WEFT_I32, weft_context(b), offset, WEFT_ALIAS_ANY);
    weft_value half = weft_unary(b, WEFT_OP_I32X4_SPLAT, lane);
    return type == WEFT_V256 ? weft_binary(b, WEFT_OP_V256_JOIN, half, half) : half;
}

static void build_trial(weft_builder *b, void *data)
{
    const trial *t = data;
    weft_value operands[3] = {0};
    for (uint32_t i = 0; i < operations[t->op].operand_count; i++)
        operands[i] = build_operand(b, t, i);
    weft_store(b, WEFT_OP_STORE, weft_context(b), offsetof(cells, result),
               build_arithmetic(b, t->op, operands, 0), WEFT_ALIAS_ANY);
    weft_return(b, NULL);
}

static wide_datum sample_in_form(random_source *random, weft_type type, form shape)
{
    wide_datum datum = sample_wide(random, type);
    for (uint32_t i = 4; shape == SPLAT && is_vector_type(type) && i < type_size(type); i++)
        datum.bytes[i] = datum.bytes[i % 4];
    return datum;
}

static void run(weft_engine *engine, weft_build_callback *build, void *data, void *context)
{
    const weft_signature *signature = weft_signature_new(engine, NULL, 0, NULL, 0);
    weft_function *made = weft_function_new(engine, "trial", signature, 0, build, data);
    assert_null(weft_run(NULL, made, context, NULL, NULL));
    weft_function_free(made);
}

static void check_trial(weft_engine *engine, random_source *random, trial t)
{
    uint32_t count = operations[t.op].operand_count;
    for (uint32_t i = 0; i < count; i++)
        t.constants[i] = sample_wide(random, t.types[i]);
    if (t.op == WEFT_OP_I8X16_SHUFFLE) {
        t.forms[2] = CONSTANT;
        weft_datum *halves = t.constants[2].halves;
        halves[0] = sample_shuffle(random);
        halves[1] = random_below(random, 3) ? halves[0] : sample_shuffle(random);
    }

    const weft_signature *signature = weft_signature_new(engine, NULL, 0, NULL, 0);
    weft_function *compiled = weft_function_new(engine, "trial", signature, 0, build_trial, &t);
    weft_type lanes = free_nan_lanes(t.op, WEFT_V256);
    for (uint32_t turn = 0; turn < SAMPLES; turn++) {
        cells given = {0};
        for (uint32_t i = 0; i < count; i++)
            given.operands[i] = t.forms[i] == CONSTANT
                                    ? t.constants[i]
                                    : sample_in_form(random, t.types[i], t.forms[i]);
        wide_datum expected;
        evaluate_wide(t.op, t.types[0], 0, given.operands, &expected);
        assert_null(weft_run(NULL, compiled, &given, NULL, NULL));
        for (uint32_t half = 0; half < 2; half++)
            if (!data_agree(WEFT_V128, lanes, expected.halves[half], given.result.halves[half]))
                fail_msg("%s from forms %d, %d and %d is wrong in half %u", operations[t.op].name,
                         t.forms[0], t.forms[1], t.forms[2], half);
    }
    weft_function_free(compiled);
}

static void operations_agree_with_evaluate(void **state)
{
    random_source random = {1};
    for (trial t = {0}; (int)t.op < OPERATION_LIMIT; t.op++) {
        if (!has_wide_form(t.op) && class_of(t.op) != CLASS_HALVES && t.op != WEFT_OP_SELECT)
            continue;
        operand_types(t.op, WEFT_V256, t.types);
        uint32_t combinations = t.op == WEFT_OP_I8X16_SHUFFLE ? SHUFFLES : 1;
        for (uint32_t i = 0; i < MIN(operations[t.op].operand_count, 2); i++)
            combinations *= FORMS_OF_OPERAND;
        for (uint32_t i = 0; i < combinations; i++) {
            t.forms[0] = i % FORMS_OF_OPERAND;
            t.forms[1] = i / FORMS_OF_OPERAND % FORMS_OF_OPERAND;
            t.forms[2] = random_below(&random, FORMS_OF_OPERAND);
            check_trial(*state, &random, t);
        }
    }
}

/* The context is the last three lanes before a page that faults. Adds them up in both orders. */
static void build_at_the_brink(weft_builder *b, void *data)
{
    (void)data;
    static const int32_t active[8] = {-1, INT32_MIN, -7, 0, INT32_MAX};
    static const int32_t offsets[8] = {0, -4, -8, 4, 8, INT32_MAX, INT32_MIN, 12};
    weft_value mask = weft_v256(b, (const uint8_t *)active);
    weft_value last = weft_binary(b, WEFT_OP_ADD, weft_context(b), weft_i64(b, 8));
    weft_value forwards = weft_load_masked(b, weft_context(b), mask, WEFT_ALIAS_ANY);
    weft_value backwards =
        weft_gather(b, last, weft_v256(b, (const uint8_t *)offsets), mask, WEFT_ALIAS_ANY);
    weft_store_masked(b, weft_context(b), weft_binary(b, WEFT_OP_I32X4_ADD, forwards, backwards),
                      mask, WEFT_ALIAS_ANY);
    weft_return(b, NULL);
}

static void inactive_lanes_touch_no_memory(void **state)
{
    int32_t *lanes = (int32_t *)(the_universe() + 1) - 3;
    memcpy(lanes, (int32_t[]){1, 20, 300}, 3 * sizeof *lanes);
    run(*state, build_at_the_brink, NULL, lanes);
    assert_memory_equal(lanes, ((int32_t[]){301, 40, 301}), 3 * sizeof *lanes);
}

/* Doubles eight half floats in place. */
static void build_doubling(weft_builder *b, void *data)
{
    (void)data;
    weft_value halves =
        weft_load(b, WEFT_OP_LOAD16_U, WEFT_V256, weft_context(b), 0, WEFT_ALIAS_ANY);
    weft_value singles = weft_unary(b, WEFT_OP_F32X4_FROM_HALF, halves);
    weft_value doubled = weft_binary(b, WEFT_OP_F32X4_ADD, singles, singles);
    weft_store(b, WEFT_OP_STORE16, weft_context(b), 0,
               weft_unary(b, WEFT_OP_I32X4_TO_HALF, doubled), WEFT_ALIAS_ANY);
    weft_return(b, NULL);
}

static void half_floats_are_read_and_written_side_by_side(void **state)
{
    static const uint16_t given[] = {0x3c00, 0xc000, 0x0001, 0x03ff,
                                     0x7bff, 0x8000, 0xfc00, 0x3555};
    static const uint16_t doubled[] = {0x4000, 0xc400, 0x0002, 0x07fe,
                                       0x7c00, 0x8000, 0xfc00, 0x3955};
    void *place = memcpy((uint8_t *)(the_universe() + 1) - sizeof given, given, sizeof given);
    run(*state, build_doubling, NULL, place);
    assert_memory_equal(place, doubled, sizeof doubled);
}

static void no_signature_has_a_v256(void **state)
{
    assert_null(weft_signature_new(*state, (weft_type[]){WEFT_V256}, 1, NULL, 0));
    assert_null(weft_signature_new(*state, NULL, 0, (weft_type[]){WEFT_V256}, 1));
}

static int make_engine(void **state)
{
    weft_engine *engine;
    if (weft_engine_new(&engine))
        return -1;
    weft_engine_set_tier(engine, WEFT_TIER_OPTIMIZED);
    weft_engine_set_checking(engine, true);
    *state = engine;
    return 0;
}

static int free_engine(void **state)
{
    weft_engine_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_agree_with_evaluate),
        cmocka_unit_test(inactive_lanes_touch_no_memory),
        cmocka_unit_test(half_floats_are_read_and_written_side_by_side),
        cmocka_unit_test(no_signature_has_a_v256),
    };
    return cmocka_run_group_tests(tests, make_engine, free_engine);
}
