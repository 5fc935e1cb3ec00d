/* No result and no ordering of any two values lies outside what their intervals promise. */
#include "test.h"

#include "generated/samples.h"
#include "ir/evaluate.h"
#include "opt/interval.h"

static int64_t draw_value(random_source *random, weft_type type)
{
    return sign_extend((uint64_t)sample(random, type).i64, 8 * type_size(type));
}

/* An interval around the value, which often ends right at it. */
static interval draw_around(random_source *random, weft_type type, int64_t value)
{
    int64_t below = random_below(random, 2) ? value : draw_value(random, type);
    int64_t above = random_below(random, 2) ? value : draw_value(random, type);
    return (interval){MIN(value, below), MAX(value, above)};
}

static bool holds(interval range, int64_t value)
{
    return range.low <= value && value <= range.high;
}

static void try_operation(random_source *random, weft_op op, weft_type type)
{
    uint8_t types[3];
    operand_types(op, type, types);
    instruction ins = {.op = (uint16_t)op, .type = operation_result(op, types[0])};
    if (!is_integer_type(types[0]) || !is_integer_type(ins.type))
        return;
    type = (weft_type)types[0];
    int64_t x = draw_value(random, type);
    int64_t y = draw_value(random, type);
    interval a = draw_around(random, type, x);
    interval b = draw_around(random, type, y);
    weft_datum operands[3] = {{.i64 = (int64_t)((uint64_t)x & type_mask(type))},
                              {.i64 = (int64_t)((uint64_t)y & type_mask(type))},
                              {.i64 = random_below(random, 2)}};
    weft_datum result;
    if (evaluate(op, type, 0, operands, &result))
        return;
    if (!holds(interval_of_result(&ins, a, b),
               sign_extend((uint64_t)result.i64, 8 * type_size(ins.type))))
        fail_msg("%s of %lld and %lld", operations[op].name, (long long)x, (long long)y);
    if (!is_integer_comparison(op))
        return;
    uint32_t orderings = orderings_of(result.i32 ? op : comparison_negated(op));
    assert_true(possible_orderings(a, b) & orderings);
    assert_true(holds(interval_restricted(a, b, orderings), x));
    assert_true(holds(interval_restricted(b, a, orderings_mirrored(orderings)), y));
}

static void every_operation_stays_within_its_interval(void **state)
{
    (void)state;
    random_source random = {1};
    for (uint32_t op = 0; op < OPERATION_LIMIT; op++)
        for (uint32_t i = 0; op_is(op, IS_ARITHMETIC) && !is_vector_operation(op) && i < 40000; i++)
            try_operation(&random, (weft_op)op, i % 2 ? WEFT_I32 : WEFT_I64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_stays_within_its_interval)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
