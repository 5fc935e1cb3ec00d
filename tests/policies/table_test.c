/* The rows of the policy table, as JavaScript registers them. Each case gives an operation one
 * value in one representation, and says what comes of it. */
#include "js/api/realm.h"
#include "js/interpreter/operation.h"
#include "js/jit/build.h"
#include "speculation/support.h"
#include "tools/ir_text.h"

#include <stdlib.h>

#define DEOPTIMIZES NULL

/* `operand` and `result` are source text. If the operation takes two operands, this is the second,
 * and the first is a boxed 3. */
typedef struct policy_case {
    js_dynamic_operation operation;
    js_representation given;
    const char *operand;
    const char *result;
} policy_case;

typedef struct policy_row {
    const char *name;
    js_representation result;
    policy_case cases[12];
} policy_row;

/* clang-format off */
static const policy_row rows[] = {
    {"box", AS_BOXED, {
        {NEED_BOX, AS_BOXED, "null", "null"}, {NEED_BOX, AS_INT32, "-1", "-1"},
        {NEED_BOX, AS_INTEGER, "4e9", "4e9"}, {NEED_BOX, AS_FLOAT32, "0.5", "0.5"},
        {NEED_BOX, AS_DOUBLE, "-0", "-0"}, {NEED_BOX, AS_BOOLEAN, "true", "true"},
        {NEED_BOX, AS_STRING, "'a'", "'a'"}, {NEED_BOX, AS_OBJECT, "Math", "Math"},
        {NEED_BOX, AS_UNDEFINED, "undefined", "undefined"}}},
    {"what a write barrier sees", AS_BOXED, {
        {POSSIBLE_CELL, AS_BOXED, "'a'", "'a'"}, {POSSIBLE_CELL, AS_OBJECT, "Math", "Math"}}},
    {"box except object, and the left of instanceof", AS_BOOLEAN, {
        {IS_INSTANCE_CANDIDATE, AS_OBJECT, "Math", "true"},
        {IS_INSTANCE_CANDIDATE, AS_BOXED, "Math", "true"},
        {IS_INSTANCE_CANDIDATE, AS_STRING, "'a'", "false"},
        {IS_INSTANCE_CANDIDATE, AS_DOUBLE, "0", "false"}}},
    {"string", AS_STRING, {
        {NEED_STRING, AS_STRING, "'a'", "'a'"}, {NEED_STRING, AS_BOXED, "'a'", "'a'"},
        {NEED_STRING, AS_BOXED, "1", DEOPTIMIZES}, {NEED_STRING, AS_INT32, "1", DEOPTIMIZES}}},
    {"int32, and arithmetic on it", AS_INT32, {
        {NEED_INT32, AS_INT32, "7", "7"}, {NEED_INT32, AS_BOXED, "-7", "-7"},
        {NEED_INT32, AS_DOUBLE, "7", "7"}, {NEED_INT32, AS_DOUBLE, "-0", DEOPTIMIZES},
        {NEED_INT32, AS_DOUBLE, "NaN", DEOPTIMIZES}, {NEED_INT32, AS_INTEGER, "4e9", DEOPTIMIZES},
        {NEED_INT32, AS_BOXED, "0.5", DEOPTIMIZES}, {NEED_INT32, AS_STRING, "'1'", DEOPTIMIZES}}},
    {"double, and arithmetic on it", AS_DOUBLE, {
        {NEED_DOUBLE, AS_BOXED, "0.1", "0.1"}, {NEED_DOUBLE, AS_BOXED, "-3", "-3"},
        {NEED_DOUBLE, AS_INT32, "-3", "-3"}, {NEED_DOUBLE, AS_INTEGER, "4e9", "4e9"},
        {NEED_DOUBLE, AS_FLOAT32, "0.1", "Math.fround(0.1)"},
        {NEED_DOUBLE, AS_BOXED, "null", DEOPTIMIZES}, {NEED_DOUBLE, AS_OBJECT, "Math", DEOPTIMIZES},
        {NEED_DOUBLE_OF_INT32, AS_BOXED, "2", "2"},
        {NEED_DOUBLE_OF_INT32, AS_BOXED, "2.5", DEOPTIMIZES}}},
    {"float32, floating point, and a store to a Float32Array", AS_FLOAT32, {
        {TO_FLOAT32, AS_FLOAT32, "0.5", "0.5"}, {TO_FLOAT32, AS_DOUBLE, "0.1", "Math.fround(0.1)"},
        {TO_FLOAT32, AS_BOXED, "1e300", "Infinity"}, {TO_FLOAT32, AS_INT32, "16777217", "16777216"},
        {TO_FLOAT32, AS_UNDEFINED, "undefined", "NaN"}, {TO_FLOAT32, AS_STRING, "'1'", DEOPTIMIZES}}},
    {"object, a callee, and the right of instanceof", AS_OBJECT, {
        {NEED_OBJECT, AS_OBJECT, "isNaN", "isNaN"}, {NEED_OBJECT, AS_BOXED, "isNaN", "isNaN"},
        {NEED_OBJECT, AS_BOXED, "null", DEOPTIMIZES}, {NEED_OBJECT, AS_STRING, "'a'", DEOPTIMIZES}}},
    {"to string", AS_STRING, {
        {TO_STRING, AS_STRING, "'a'", "'a'"}, {TO_STRING, AS_INT32, "-1", "'-1'"},
        {TO_STRING, AS_DOUBLE, "0.5", "'0.5'"}, {TO_STRING, AS_BOXED, "null", "'null'"},
        {TO_STRING, AS_BOXED, "Symbol()", DEOPTIMIZES}, {TO_STRING, AS_BOXED, "Math", DEOPTIMIZES},
        {TO_STRING, AS_OBJECT, "Math", DEOPTIMIZES}}},
    {"to int32, its input, and a store to an array of integers", AS_INT32, {
        {TO_INT32, AS_DOUBLE, "-1.5", "-1"}, {TO_INT32, AS_DOUBLE, "NaN", "0"},
        {TO_INT32, AS_INTEGER, "4294967297", "1"}, {TO_INT32, AS_BOOLEAN, "true", "1"},
        {TO_INT32, AS_BOXED, "null", "0"}, {TO_INT32, AS_UNDEFINED, "undefined", "0"},
        {TO_INT32, AS_DOUBLE, "1e19", "1e19 | 0"}, {TO_INT32, AS_STRING, "'1'", DEOPTIMIZES},
        {TO_INT32, AS_OBJECT, "Math", DEOPTIMIZES}, {TO_INT32, AS_BOXED, "-Infinity", "0"}}},
    {"input of to-double", AS_DOUBLE, {
        {TO_DOUBLE, AS_UNDEFINED, "undefined", "NaN"}, {TO_DOUBLE, AS_FLOAT32, "0.5", "0.5"},
        {TO_DOUBLE, AS_BOOLEAN, "true", "1"}, {TO_DOUBLE, AS_BOXED, "null", "0"},
        {TO_DOUBLE, AS_BOXED, "undefined", "NaN"}, {TO_DOUBLE, AS_STRING, "'1'", DEOPTIMIZES},
        {TO_DOUBLE, AS_OBJECT, "Math", DEOPTIMIZES}}},
    {"bitwise", AS_INT32, {
        {BITS_OF_INT32, AS_BOXED, "-1", "-1"}, {BITS_OF_INT32, AS_DOUBLE, "2147483648", "1 << 31"},
        {BITS_OF_INT32, AS_BOXED, "0.5", DEOPTIMIZES}, {BITS_OF_NUMBER, AS_BOXED, "-2.5", "-2"},
        {BITS_OF_NUMBER, AS_BOXED, "-2", "-2"}, {BITS_OF_NUMBER, AS_BOXED, "true", DEOPTIMIZES},
        {BITS_OF_NUMBER, AS_DOUBLE, "1e19", DEOPTIMIZES}}},
    {"truth test, with no float32", AS_BOOLEAN, {
        {TRUTH, AS_FLOAT32, "NaN", "false"}, {TRUTH, AS_DOUBLE, "-0", "false"},
        {TRUTH, AS_INTEGER, "4294967296", "true"}, {TRUTH, AS_STRING, "''", "false"},
        {TRUTH, AS_BOXED, "Symbol()", "true"}, {TRUTH, AS_BOXED, "null", "false"},
        {TRUTH_OF_BOOLEAN, AS_BOXED, "1", DEOPTIMIZES}, {TRUTH_OF_INT32, AS_BOXED, "0", "false"},
        {TRUTH_OF_OBJECT, AS_BOXED, "Math", "true"}, {TRUTH_OF_OBJECT, AS_BOXED, "''", DEOPTIMIZES}}},
    {"compare", AS_BOOLEAN, {
        {IS_IDENTICAL, AS_INT32, "3", "true"}, {IS_IDENTICAL, AS_OBJECT, "Math", "false"},
        {IDENTITY_DECIDES, AS_INT32, "4", "true"}, {IDENTITY_DECIDES, AS_STRING, "'3'", "true"},
        {IDENTITY_DECIDES, AS_FLOAT32, "3", "false"}, {IDENTITY_DECIDES, AS_BOXED, "0.5", "false"}}},
    {"power", AS_DOUBLE, {
        {POWER, AS_INT32, "2", "9"}, {POWER, AS_DOUBLE, "-1", "1 / 3"}, {POWER, AS_FLOAT32, "3", "27"},
        {POWER, AS_BOXED, "NaN", "NaN"}, {POWER, AS_STRING, "'2'", DEOPTIMIZES}}},
    {"single object", AS_OBJECT, {
        {TO_OBJECT, AS_BOXED, "Math", "Math"}, {TO_OBJECT, AS_INT32, "1", "Object(1)"},
        {TO_OBJECT, AS_STRING, "'a'", "Object('a')"}, {TO_OBJECT, AS_BOOLEAN, "true", "Object(true)"},
        {TO_OBJECT, AS_BOXED, "null", DEOPTIMIZES}, {TO_OBJECT, AS_UNDEFINED, "undefined", DEOPTIMIZES}}},
    {"the index of an element", AS_INT32, {
        {NEED_INDEX, AS_DOUBLE, "-0", "0"}, {NEED_INDEX, AS_BOXED, "-0", "0"},
        {NEED_INDEX, AS_DOUBLE, "1.5", DEOPTIMIZES}, {NEED_INDEX, AS_DOUBLE, "4294967296", DEOPTIMIZES}}},
    {"clamp to a byte", AS_INT32, {
        {TO_CLAMPED_BYTE, AS_INT32, "256", "255"}, {TO_CLAMPED_BYTE, AS_INT32, "-1", "0"},
        {TO_CLAMPED_BYTE, AS_DOUBLE, "2.5", "2"}, {TO_CLAMPED_BYTE, AS_DOUBLE, "1e300", "255"},
        {TO_CLAMPED_BYTE, AS_DOUBLE, "NaN", "0"}, {TO_CLAMPED_BYTE, AS_BOOLEAN, "true", "1"},
        {TO_CLAMPED_BYTE, AS_BOXED, "3.5", "4"}, {TO_CLAMPED_BYTE, AS_STRING, "'1'", DEOPTIMIZES}}},
    {"the test before a type filter", AS_BOOLEAN, {
        {IS_INT32, AS_BOXED, "1", "true"}, {IS_INT32, AS_INTEGER, "4e9", "false"},
        {IS_STRING, AS_BOXED, "''", "true"}, {IS_OBJECT, AS_BOXED, "null", "false"},
        {IS_NUMBER, AS_FLOAT32, "1", "true"}, {IS_BOOLEAN, AS_INT32, "1", "false"},
        {IS_NULLISH, AS_UNDEFINED, "undefined", "true"}}},
    {"type filter for int32", AS_INT32, {
        {FILTER_INT32, AS_BOXED, "-5", "-5"}, {FILTER_INT32, AS_INTEGER, "-5", "-5"}}},
    {"type filter for strings", AS_STRING, {{FILTER_STRING, AS_BOXED, "'a'", "'a'"}}},
    {"type filter for objects", AS_OBJECT, {{FILTER_OBJECT, AS_BOXED, "Math", "Math"}}},
};
/* clang-format on */

typedef struct trial {
    const policy_row *row;
    const policy_case *chosen;
} trial;

static js_value evaluate(js_vm *vm, const char *source)
{
    js_value text = js_string_value(js_string_from_text(vm, source));
    return js_global_eval(vm, &(js_arguments){.values = &text, .count = 1});
}

static int64_t unboxed_bits(js_value value, js_representation as)
{
    if (as == AS_FLOAT32 || as == AS_DOUBLE)
        return (weft_datum){.f64 = js_as_number(value)}.i64;
    if (as == AS_INTEGER)
        return (int64_t)js_as_number(value);
    return (int64_t)(as == AS_BOXED ? value.bits : value.bits & JS_ADDRESS_MASK);
}

static weft_value represented(weft_builder *b, weft_value bits, js_representation as)
{
    if (as == AS_FLOAT32 || as == AS_DOUBLE)
        bits = UNARY(F64_FROM_BITS, bits);
    if (as == AS_FLOAT32)
        bits = UNARY(DEMOTE, bits);
    if (js_types.representations[as].type == WEFT_I32)
        bits = UNARY(WRAP, bits);
    return as == AS_BOXED ? bits : weft_box(b, as, bits);
}

static void build_trial(weft_builder *b, void *data)
{
    const trial *job = data;
    js_dynamic_operation operation = job->chosen->operation;
    weft_value operand = represented(b, weft_parameter(b, 0), job->chosen->given);
    weft_value first = js_types.operations[operation].policies[1] ? I64(js_int32(3).bits) : operand;
    weft_value result =
        weft_apply(b, operation, first, operand, weft_frame_state(b, NO_STATE, 0, NULL, 0));
    finish(b, job->row->result == AS_BOXED ? result : weft_box(b, job->row->result, result));
}

static void give_hole(const weft_frame *frames, uint32_t count, void *context, weft_datum *results)
{
    (void)frames, (void)count, (void)context;
    results[0].i64 = (int64_t)JS_HOLE.bits;
}

static bool are_alike(js_vm *vm, js_value x, js_value y)
{
    if (js_is_object(x) && js_is_object(y) && !js_identical(x, y))
        return js_same_value(vm, js_to_primitive(vm, x, JS_HINT_NUMBER),
                             js_to_primitive(vm, y, JS_HINT_NUMBER));
    return js_same_value(vm, x, y);
}

static void assert_text_can_be_optimized(weft_function *declaration)
{
    char *text;
    assert_null(weft_function_text(declaration, &text));
    arena memory = {0};
    text_buffer optimized = {0};
    assert_null(ir_optimize(&memory, (ir_source){text, strlen(text)}, engine, NULL, 0, &optimized));
    assert_null(ir_check(&memory, (ir_source){optimized.items, optimized.count}));
    arena_free(&memory);
    free(text);
}

static void try_case(js_vm *vm, void *data)
{
    const trial *job = data;
    const policy_case *chosen = job->chosen;
    weft_function *function = declare("trial", build_trial, data);
    js_lowering lowering = {engine, .has_any_nans = true};
    assert_null(weft_function_set_types(function, &js_types, &lowering));
    weft_function_set_deoptimizer(function, give_hole);
    assert_text_can_be_optimized(function);
    weft_datum datum = {.i64 = unboxed_bits(evaluate(vm, chosen->operand), chosen->given)};
    assert_null(weft_run(NULL, function, vm, &datum, &datum));
    js_value result = {(uint64_t)datum.i64};
    if (chosen->result ? js_is_hole(result) || !are_alike(vm, result, evaluate(vm, chosen->result))
                       : !js_is_hole(result))
        fail_msg("%s of the %s %s %s", js_types.operations[chosen->operation].name,
                 js_types.representations[chosen->given].name, chosen->operand,
                 js_is_hole(result) ? "deoptimizes" : js_describe(vm, result));
}

static void row_holds(void **state)
{
    trial job = {.row = *state};
    js_vm *vm = js_vm_new(&(js_options){0});
    reopen_engine(OPTIMIZED);
    for (job.chosen = job.row->cases; job.chosen->operand; job.chosen++)
        assert_true(js_enter(vm, try_case, &job));
    js_vm_free(vm);
}

static void every_operation_has_a_case(void **state)
{
    (void)state;
    bool is_tried[DYNAMIC_OPERATION_COUNT] = {0};
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        for (const policy_case *each = rows[i].cases; each->operand; each++)
            is_tried[each->operation] = true;
    for (uint32_t i = 0; i < DYNAMIC_OPERATION_COUNT; i++)
        if (!is_tried[i])
            fail_msg("%s has no case", js_types.operations[i].name);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(rows) + 1] = {cmocka_unit_test(every_operation_has_a_case)};
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        tests[i + 1] =
            (struct CMUnitTest){rows[i].name, row_holds, NULL, close_engine, (void *)&rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
