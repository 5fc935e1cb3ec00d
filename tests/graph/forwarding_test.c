#include "test.h"

#include "graph/forwarding.h"
#include "graphs.h"

/* Follows one chain with no memory of the others: to a working node, or to where it meets itself.
 */
static uint32_t follow(const uint32_t *next, uint32_t node)
{
    bool seen[MOST_RANDOM_NODES] = {false};
    for (; next[node] != NO_INDEX && !seen[node]; node = next[node])
        seen[node] = true;
    return node;
}

static bool leads_to(const uint32_t *next, uint32_t node, uint32_t goal)
{
    for (uint32_t step = 0; step < MOST_RANDOM_NODES && node != NO_INDEX && node != goal; step++)
        node = next[node];
    return node == goal;
}

static void a_chain_ends_where_that_of_the_lowest_node_to_join_it_does(void **state)
{
    (void)state;
    arena memory = {0};
    for (uint32_t seed = 0; seed < 2000; seed++) {
        random_source random = {seed};
        uint32_t count = 1 + random_below(&random, MOST_RANDOM_NODES);
        uint32_t *next = arena_array(&memory, uint32_t, count);
        for (uint32_t node = 0; node < count; node++)
            next[node] = random_below(&random, 8) ? random_below(&random, count) : NO_INDEX;
        const uint32_t *targets = forwarding_targets(&memory, count, next);
        for (uint32_t node = 0; node < count; node++) {
            uint32_t lowest = 0;
            while (!leads_to(next, lowest, follow(next, node)))
                lowest++;
            assert_int_equal(targets[node], follow(next, lowest));
        }
    }
    arena_free(&memory);
}

static void a_chain_may_be_a_million_long_in_either_direction(void **state)
{
    (void)state;
    arena memory = {0};
    uint32_t *next = arena_array(&memory, uint32_t, MILLION);
    for (uint32_t node = 0; node < MILLION; node++)
        next[node] = node + 1 < MILLION ? node + 1 : NO_INDEX;
    assert_int_equal(forwarding_targets(&memory, MILLION, next)[0], MILLION - 1);
    for (uint32_t node = 0; node < MILLION; node++)
        next[node] = node > 0 ? node - 1 : NO_INDEX;
    assert_int_equal(forwarding_targets(&memory, MILLION, next)[MILLION - 1], 0);
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_ends_where_that_of_the_lowest_node_to_join_it_does),
        cmocka_unit_test(a_chain_may_be_a_million_long_in_either_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
