/* Every arithmetic operation, compiled, agrees with `evaluate`: with each operand coming from each
 * kind of place that instruction selection treats apart, and its result going to each. */
#include "test.h"

#include "ir/evaluate.h"
#include "program.h"

#include <inttypes.h>

typedef enum source {
    FROM_PARAMETER,
    FROM_CONSTANT,
    FROM_MEMORY, /* the last bytes before a page that faults, so a wider read is caught */
    FROM_BYTE,
    FROM_HALFWORD,
    FROM_WRAP,       /* of an i64 whose upper half is not zero */
    FROM_SPLAT_LOAD, /* eight bytes, in both halves of a vector */
    FROM_FIRST,      /* the same value as the first operand */
    SOURCE_COUNT,
} source;

typedef enum sink {
    TO_RESULT,
    TO_MEMORY,
    TO_BYTE, /* this and the rest take an i32 */
    TO_HALFWORD,
    TO_EXTENSION,
    TO_BRANCH,
    TO_SELECT,
    SINK_COUNT,
} sink;

enum { VECTOR_CONSTANTS = 6, SHUFFLES = 400, SAMPLES = 40, PLAIN_SAMPLES = 2000, IF_TRUE = 7 };

typedef struct trial {
    weft_engine *engine;
    random_source *random;
    weft_op op;
    uint32_t lane;
    weft_type types[3];
    weft_type result;
    uint32_t special; /* the operand that comes from `source`; the others are parameters */
    source source;
    weft_datum constant;
    weft_datum control; /* of a shuffle */
    sink sink;
} trial;

static uint8_t *last_bytes(size_t size)
{
    return (uint8_t *)(the_universe() + 1) - size;
}

static uint32_t bytes_loaded(const trial *t)
{
    static const uint8_t sizes[SOURCE_COUNT] = {
        [FROM_BYTE] = 1, [FROM_HALFWORD] = 2, [FROM_SPLAT_LOAD] = 8};
    return t->source == FROM_MEMORY ? type_size(t->types[t->special]) : sizes[t->source];
}

static weft_value build_special(weft_builder *b, const trial *t)
{
    weft_type type = t->types[t->special];
    weft_value end = weft_parameter(b, 3);
    int32_t offset = -(int32_t)bytes_loaded(t);
    switch (t->source) {
    case FROM_CONSTANT:
        return build_sample(b, type, t->constant);
    case FROM_MEMORY:
        return weft_load(b, WEFT_OP_LOAD, type, end, offset, WEFT_MAY_FAULT);
    case FROM_BYTE:
        return weft_load(b, WEFT_OP_LOAD8_U, type, end, offset, WEFT_MAY_FAULT);
    case FROM_HALFWORD:
        return weft_load(b, WEFT_OP_LOAD16_U, type, end, offset, WEFT_MAY_FAULT);
    case FROM_WRAP:
        return weft_unary(b, WEFT_OP_WRAP, weft_parameter(b, 4));
    case FROM_SPLAT_LOAD:
        return weft_unary(b, WEFT_OP_I64X2_SPLAT,
                          weft_load(b, WEFT_OP_LOAD, WEFT_I64, end, offset, WEFT_MAY_FAULT));
    default:
        return weft_parameter(b, t->source == FROM_FIRST ? 0 : t->special);
    }
}

static weft_value build_branch_on(weft_builder *b, weft_value condition)
{
    weft_block taken = weft_block_new(b, NULL, 0);
    weft_block passed = weft_block_new(b, NULL, 0);
    weft_branch(b, condition, taken, passed);
    weft_begin(b, taken);
    weft_return(b, (weft_value[]){weft_i32(b, IF_TRUE)});
    weft_begin(b, passed);
    return weft_i32(b, 0);
}

static weft_value build_sink(weft_builder *b, const trial *t, weft_value value)
{
    static const weft_op stores[] = {
        [TO_MEMORY] = WEFT_OP_STORE, [TO_BYTE] = WEFT_OP_STORE8, [TO_HALFWORD] = WEFT_OP_STORE16};
    switch (t->sink) {
    case TO_RESULT:
        return value;
    case TO_EXTENSION:
        return weft_unary(b, WEFT_OP_EXTEND_U, value);
    case TO_BRANCH:
        return build_branch_on(b, value);
    case TO_SELECT:
        return weft_ternary(b, WEFT_OP_SELECT, weft_i32(b, IF_TRUE), weft_i32(b, 0), value);
    default:
        weft_store(b, stores[t->sink], weft_context(b), 0, value, WEFT_ALIAS_ANY);
        return build_sample(b, t->result, (weft_datum){0});
    }
}

static void build_trial(weft_builder *b, void *data)
{
    const trial *t = data;
    weft_value operands[3];
    for (uint32_t i = 0; i < 3; i++)
        operands[i] = i == t->special ? build_special(b, t) : weft_parameter(b, i);
    if (t->op == WEFT_OP_I8X16_SHUFFLE)
        operands[2] = weft_v128(b, t->control.v128);
    weft_value value = build_sink(b, t, build_arithmetic(b, t->op, operands, t->lane));
    weft_return(b, &value);
}

/* Makes `arguments` say what the operation will be given, and puts it where the code will look. */
static void stage(const trial *t, weft_datum arguments[5])
{
    weft_datum *special = &arguments[t->special];
    uint32_t size = bytes_loaded(t);
    if (size) {
        memcpy(last_bytes(size), special, size);
        memset(special->v128 + size, 0, sizeof *special - size);
    }
    if (t->source == FROM_SPLAT_LOAD)
        memcpy(special->v128 + size, special->v128, size);
    if (t->source == FROM_CONSTANT || t->source == FROM_FIRST)
        *special = t->source == FROM_FIRST ? arguments[0] : t->constant;
    if (t->op == WEFT_OP_I8X16_SHUFFLE)
        arguments[2] = t->control;
    arguments[3].pointer = last_bytes(0);
    arguments[4].i64 = special->i64 ^ -(INT64_C(0x1234567) << 32);
}

static weft_datum after_sink(const trial *t, weft_datum value)
{
    if (t->sink == TO_BRANCH || t->sink == TO_SELECT)
        value.i32 = value.i32 ? IF_TRUE : 0;
    if (t->sink == TO_BYTE || t->sink == TO_HALFWORD)
        value.i32 &= t->sink == TO_BYTE ? 0xff : 0xffff;
    return value;
}

static void print_datum(const char *label, weft_datum datum)
{
    uint64_t halves[2];
    memcpy(halves, &datum, sizeof halves);
    print_error("%10s %016" PRIx64 " %016" PRIx64 "\n", label, halves[1], halves[0]);
}

/* Folding gives the very NaN that the code would, unless there are two to choose from. */
static weft_type undecided_lanes(const trial *t, const weft_datum arguments[3])
{
    weft_type lanes = free_nan_lanes(t->op, t->result);
    uint32_t count = 0;
    for (uint32_t i = 0; i < operations[t->op].operand_count; i++)
        count += has_nan(t->result, lanes, arguments[i]);
    return count > 1 ? lanes : 0;
}

static bool agrees_on(const trial *t, weft_function *compiled, weft_datum arguments[5])
{
    stage(t, arguments);
    weft_datum expected;
    uint32_t trap = evaluate(t->op, t->types[0], t->lane, arguments, &expected);
    expected = after_sink(t, expected);

    weft_datum returned = {0};
    weft_datum stored = {0};
    weft_error *error = weft_run(NULL, compiled, &stored, arguments, &returned);
    bool is_stored = t->sink >= TO_MEMORY && t->sink <= TO_HALFWORD;
    weft_datum actual = is_stored ? stored : returned;
    weft_type compared = is_stored ? WEFT_V128 : t->sink == TO_EXTENSION ? WEFT_I64 : t->result;
    bool agrees =
        error ? trap && weft_error_code(error) == trap
              : !trap && data_agree(compared, undecided_lanes(t, arguments), expected, actual);
    if (!agrees) {
        print_error("%s of %s, lane %u, operand %u from source %d, to sink %d: %s\n",
                    operations[t->op].name, type_name(t->types[0]), t->lane, t->special, t->source,
                    t->sink, error ? weft_error_message(error) : "wrong result");
        for (uint32_t i = 0; i < operations[t->op].operand_count; i++)
            print_datum("operand", arguments[i]);
        print_datum("expected", expected);
        print_datum("actual", actual);
    }
    weft_error_free(error);
    return agrees;
}

/* Runs through the edge cases of each scalar operand, or with parameters alone through all pairs of
 * them, and then takes samples. */
static bool agrees_on_inputs(const trial *t, weft_function *compiled)
{
    bool is_plain = t->source == FROM_PARAMETER && t->sink == TO_RESULT;
    uint32_t edges = t->types[0] == WEFT_V128 ? 0 : edge_count(t->types[0]);
    uint32_t edge_runs = t->source == FROM_PARAMETER ? edges * edges : edges;
    uint32_t samples = is_plain && !t->lane && !t->control.i64 ? PLAIN_SAMPLES : SAMPLES;
    for (uint32_t run = 0; run < edge_runs + samples; run++) {
        weft_datum arguments[5] = {0};
        for (uint32_t i = 0; i < 3; i++)
            arguments[i] = sample(t->random, t->types[i]);
        if (run < edge_runs) {
            arguments[0] = edge_at(t->types[0], run % edges);
            if (t->types[1] == t->types[0])
                arguments[1] = edge_at(t->types[1], (run + run / edges) % edges);
        }
        if (!agrees_on(t, compiled, arguments))
            return false;
    }
    return true;
}

static bool passes(trial t)
{
    weft_type parameters[] = {t.types[0], t.types[1], t.types[2], WEFT_I64, WEFT_I64};
    weft_type result = t.sink == TO_EXTENSION ? WEFT_I64 : t.result;
    const weft_signature *signature = weft_signature_new(t.engine, parameters, 5, &result, 1);
    weft_function *compiled = weft_function_new(t.engine, "trial", signature, 0, build_trial, &t);
    bool agrees = agrees_on_inputs(&t, compiled);
    weft_function_free(compiled);
    return agrees;
}

static uint32_t sink_count(const trial *t)
{
    return t->result == WEFT_I32 ? SINK_COUNT : TO_BYTE;
}

static bool source_fits(const trial *t)
{
    weft_type type = t->types[t->special];
    if (t->source == FROM_BYTE || t->source == FROM_HALFWORD)
        return is_integer_type(type);
    if (t->source == FROM_WRAP || t->source == FROM_SPLAT_LOAD)
        return type == (t->source == FROM_WRAP ? WEFT_I32 : WEFT_V128);
    return t->source != FROM_FIRST || (t->special > 0 && type == t->types[0]);
}

static bool passes_from_source(trial t)
{
    weft_type type = t.types[t.special];
    uint32_t count = t.source != FROM_CONSTANT ? sink_count(&t)
                     : type == WEFT_V128       ? VECTOR_CONSTANTS
                                               : edge_count(type);
    for (uint32_t i = 0; i < count; i++) {
        t.sink = (sink)(t.source == FROM_CONSTANT ? random_below(t.random, sink_count(&t)) : i);
        if (type != WEFT_V128)
            t.constant = edge_at(type, i);
        else if (i < 2)
            memset(&t.constant, -(int)i, sizeof t.constant);
        else
            t.constant = sample(t.random, type);
        if (!passes(t))
            return false;
    }
    return true;
}

static bool passes_in_all_forms(trial t)
{
    uint32_t free_operands = t.op == WEFT_OP_I8X16_SHUFFLE ? 2 : operations[t.op].operand_count;
    for (t.special = 0; t.special < free_operands; t.special++) {
        for (t.source = t.special ? FROM_CONSTANT : 0; t.source < SOURCE_COUNT; t.source++) {
            if (source_fits(&t) && !passes_from_source(t))
                return false;
        }
    }
    return true;
}

static bool shuffles_pass(trial t)
{
    for (uint32_t i = 0; i < SHUFFLES; i++) {
        t.control = sample_shuffle(t.random);
        if (!(i % 8 ? passes(t) : passes_in_all_forms(t)))
            return false;
    }
    return true;
}

static bool operation_passes(trial t, weft_type first)
{
    const operation *row = &operations[t.op];
    for (uint32_t i = 0; i < 3; i++) {
        bool is_fixed = is_power_of_two(row->operands[i]) && row->operands[i] != RULE_SAME;
        t.types[i] = is_fixed ? (weft_type)lowest_bit(row->operands[i]) : first;
    }
    t.result = (weft_type)operation_result(t.op, first);
    if (t.op == WEFT_OP_I8X16_SHUFFLE)
        return shuffles_pass(t);
    do {
        if (!passes_in_all_forms(t))
            return false;
    } while (++t.lane < lane_limit(t.op));
    return true;
}

static void check_operations(bool of_vectors)
{
    random_source random = {1};
    trial t = {.random = &random};
    uint32_t failures = 0;
    assert_null(weft_engine_new(&t.engine));
    weft_engine_set_tier(t.engine, WEFT_TIER_OPTIMIZED);
    weft_engine_set_checking(t.engine, true);
    for (t.op = 0; (int)t.op < OPERATION_LIMIT; t.op++) {
        if (!op_is(t.op, IS_ARITHMETIC) || is_vector_operation(t.op) != of_vectors ||
            class_of(t.op) == CLASS_HALVES)
            continue;
        for_each_bit (type, operations[t.op].operands[0] & ~(uint32_t)RULE_V256)
            failures += !operation_passes(t, (weft_type)type);
    }
    weft_engine_free(t.engine);
    assert_int_equal(failures, 0);
}

static void scalar_operations_agree_with_evaluate(void **state)
{
    (void)state;
    check_operations(false);
}

static void vector_operations_agree_with_evaluate(void **state)
{
    (void)state;
    check_operations(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalar_operations_agree_with_evaluate),
        cmocka_unit_test(vector_operations_agree_with_evaluate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
