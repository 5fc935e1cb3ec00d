/* A block sees the values of its dominators, and no others. */
#include "test.h"

#include "ir/value_table.h"

static instruction sum_of(uint32_t x)
{
    return instruction_new(WEFT_OP_ADD, WEFT_I32, 0, x, 1, 0);
}

static void a_new_instruction_is_what_an_initializer_gives(void **state)
{
    (void)state;
    instruction made = instruction_new(WEFT_OP_I8X16_SHUFFLE, WEFT_V128, 0xfe, 1, UINT32_MAX, 3);
    instruction written = {WEFT_OP_I8X16_SHUFFLE, WEFT_V128, .lane = 0xfe,
                           .operands = {1, UINT32_MAX, 3}};
    assert_memory_equal(&made, &written, sizeof made);
}

/* The tree is 0 -> {1 -> {2}, 3}. */
static void values_last_as_long_as_their_block_dominates(void **state)
{
    (void)state;
    arena memory = {0};
    value_table table = {0};
    value_table_enter(&memory, &table, (dominance){0, 4});
    *value_table_at(&memory, &table, sum_of(1), 0) = 10;
    assert_int_equal(value_table_get(&table, sum_of(1), 1), NO_VALUE);

    value_table_enter(&memory, &table, (dominance){1, 2});
    assert_int_equal(*value_table_at(&memory, &table, sum_of(1), 0), 10);
    value_table_put(&memory, &table, sum_of(1), 0, 11);
    *value_table_at(&memory, &table, sum_of(2), 0) = 20;

    value_table_enter(&memory, &table, (dominance){2, 1});
    assert_int_equal(value_table_get(&table, sum_of(1), 0), 11);
    assert_int_equal(value_table_get(&table, sum_of(2), 0), 20);

    value_table_enter(&memory, &table, (dominance){3, 1});
    assert_int_equal(value_table_get(&table, sum_of(1), 0), 10);
    assert_int_equal(value_table_get(&table, sum_of(2), 0), NO_VALUE);
    arena_free(&memory);
}

static void growing_keeps_what_is_hidden_and_what_hides_it(void **state)
{
    (void)state;
    enum { COUNT = 5000 };
    arena memory = {0};
    value_table table = {0};
    for (uint32_t depth = 0; depth < 2; depth++) {
        value_table_enter(&memory, &table, (dominance){depth, depth ? 1 : 3});
        for (uint32_t i = 1; i <= COUNT; i++)
            value_table_put(&memory, &table, sum_of(i), 0, depth * COUNT + i);
    }
    for (uint32_t i = 1; i <= COUNT; i++)
        assert_int_equal(value_table_get(&table, sum_of(i), 0), COUNT + i);
    value_table_enter(&memory, &table, (dominance){2, 1});
    for (uint32_t i = 1; i <= COUNT; i++)
        assert_int_equal(value_table_get(&table, sum_of(i), 0), i);
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_instruction_is_what_an_initializer_gives),
        cmocka_unit_test(values_last_as_long_as_their_block_dominates),
        cmocka_unit_test(growing_keeps_what_is_hidden_and_what_hides_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
