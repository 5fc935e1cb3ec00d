#include "test.h"

#include "base/text.h"
#include "sketch.h"

static arena memory;

typedef struct finding {
    const char *name;
    const char *blocks;
    const char *targets;
} finding;

static finding findings[] = {
    {"a chain ends at the block that works", "jump 1|jump 2|trap", "2 2 2"},
    {"a no-op is no work", "jump 1|nop jump 2|trap", "2 2 2"},
    {"many no-ops are no work", "jump 1|nop nop nop nop nop nop nop nop jump 2|trap", "2 2 2"},
    {"an empty block may fall through", "1|nop 2|trap", "2 2 2"},
    {"a move to itself is no work", "self jump 1|trap", "1 1"},
    {"loading a constant is work", "constant jump 1|trap", "0 1"},
    {"a real move is work", "jump 1|self move jump 2|trap", "1 1 2"},
    {"building the frame is work", "enter jump 1|trap", "0 1"},
    {"any other instruction is work", "jump 1|nop work 2|trap", "1 1 2"},
    {"a branch ends a chain", "jump 1|branch 2 2|trap", "1 1 2"},
    {"a patch point ends a chain", "jump 1|patch 2 3|trap|trap", "1 1 2 3"},
    {"a last block with nowhere to fall is its own target", "jump 1|nop", "1 1"},
    {"an empty self-loop stays", "jump 0", "0"},
    {"a cycle through the entry", "jump 1|jump 2|jump 0", "0 0 0"},
    {"a cycle entered at two blocks", "jump 1|jump 2|jump 3|jump 1|jump 2", "1 1 1 1 1"},
    {"a cycle met at its lowest block", "jump 1|jump 2|jump 4|jump 1|jump 2", "2 2 2 2 2"},
    {"a cycle that skips a block", "jump 1|jump 2|jump 4|jump 2|jump 1", "1 1 1 1 1"},
    {"all that leads into a cycle", "jump 1|jump 2|jump 3|jump 2|jump 1|jump 0", "2 2 2 2 2 2"},
    {"a diamond with one empty arm", "branch 1 2|jump 3|work jump 3|trap", "0 3 2 3"},
    {"returns that are alike are shared", "branch 1 2|return|return", "0 1 1"},
    {"returns that both tear the frame down", "branch 1 2|leave|self leave", "0 1 1"},
    {"returns that pop differently", "branch 1 2|return|pop", "0 1 2"},
    {"only one return tears the frame down", "branch 1 2|leave|return", "0 1 2"},
    {"a return after work is not shared", "switch 1 2 3|move return|return|move return", "0 1 2 3"},
    {"each kind of return has its first", "switch 1 2 3 4|pop|leave|leave|pop", "0 1 2 2 1"},
    {"a chain goes on through a shared return", "branch 1 2|return|jump 3|return", "0 1 1 1"},
};

static void check_finding(void **state)
{
    const finding *row = *state;
    machine_function *fn = sketch(&memory, row->blocks);
    assert_string_equal(spell_numbers(&memory, find_forwarding(fn), fn->blocks.count),
                        row->targets);
}

static void every_mix_of_empty_and_working_arms(void **state)
{
    (void)state;
    static const uint32_t arms[] = {1, 2, 4, 5};
    for (uint32_t diamonds = 1; diamonds <= 2; diamonds++) {
        for (uint32_t working = 0; working < 1U << 2 * diamonds; working++) {
            uint32_t expected[] = {0, 3, 3, 3, 6, 6, 6};
            text_buffer text = {0};
            for (uint32_t i = 0; i < 2 * diamonds; i++) {
                bool works = working >> i & 1;
                if (i % 2 == 0)
                    text_print(&memory, &text, "branch %u %u|", arms[i], arms[i + 1]);
                text_print(&memory, &text, "%s jump %u|", works ? "work" : "", expected[arms[i]]);
                expected[arms[i]] = works ? arms[i] : expected[arms[i]];
            }
            text_print(&memory, &text, "trap");
            machine_function *fn = sketch(&memory, text.items);
            assert_memory_equal(find_forwarding(fn), expected, fn->blocks.count * sizeof(block_id));
        }
    }
}

/* The `number`th order of `count` things; false past the last. */
static bool permutation(uint32_t number, uint32_t count, uint32_t *places)
{
    for (uint32_t i = 0; i < count; i++) {
        places[i] = i;
        SWAP(places[i], places[number % (i + 1)]);
        number /= i + 1;
    }
    return number == 0;
}

static machine_function *stored_at(const char *blocks, const uint32_t *places)
{
    machine_function *fn = sketch(&memory, blocks);
    const machine_block *before = sketch(&memory, blocks)->blocks.items;
    for (block_id id = 0; id < fn->blocks.count; id++)
        fn->blocks.items[places[id]] = before[id];
    for (uint32_t i = 0; i < fn->edges.count; i++)
        fn->edges.items[i].target = places[fn->edges.items[i].target];
    return fn;
}

static void the_order_of_blocks_changes_nothing(void **state)
{
    (void)state;
    static const struct {
        const char *blocks;
        uint32_t count;
        block_id targets[6];
    } shapes[] = {
        {"jump 1|jump 2|trap", 3, {2, 2, 2}},
        {"jump 1|jump 2|jump 3|trap", 4, {3, 3, 3, 3}},
        {"jump 1|jump 2|jump 3|jump 4|trap", 5, {4, 4, 4, 4, 4}},
        {"jump 1|jump 2|jump 3|jump 4|jump 5|trap", 6, {5, 5, 5, 5, 5, 5}},
        {"branch 1 2|jump 3|jump 3|trap", 4, {0, 3, 3, 3}},
    };
    for (uint32_t i = 0; i < COUNT_OF(shapes); i++) {
        uint32_t places[6];
        for (uint32_t number = 0; permutation(number, shapes[i].count, places); number++) {
            const block_id *targets = find_forwarding(stored_at(shapes[i].blocks, places));
            for (block_id id = 0; id < shapes[i].count; id++)
                assert_int_equal(targets[places[id]], places[shapes[i].targets[id]]);
        }
    }
}

typedef struct application {
    const char *name;
    const char *blocks;
    const char *successors; /* of the entry, afterwards */
    const char *numbers;
    const char *skipped;
} application;

static application applications[] = {
    {"a jump over skipped blocks falls through", "jump 1|jump 2|trap", "2", "0 1 1", "1"},
    {"a skipped cold block comes last", "jump 1|jump 2|cold jump 3|return", "3", "0 1 2 1", "1 2"},
    {"both arms may become the same", "branch 1 2|jump 3|cold jump 3|return", "3 3", "0 1 2 1",
     "1 2"},
    {"a block that is fallen into stays", "work 1|jump 3|trap|trap", "1", "0 1 2 3", ""},
    {"a block after a skipped one is not fallen into", "work jump 1|2|jump 3|trap", "3", "0 1 1 1",
     "1 2"},
    {"a fall into an exiled block is redirected", "work 1|cold jump 2|trap", "2", "0 2 1", "1"},
    {"jump tables are redirected", "switch 1 2 3|jump 4|trap|jump 2|trap", "4 2 2", "0 1 1 2 2",
     "1 3"},
    {"handlers are redirected", "catch 1 2|trap|jump 3|trap", "1 3", "0 1 2 2", "2"},
    {"patch points are redirected", "patch 1 2|trap|jump 3|trap", "1 3", "0 1 2 2", "2"},
    {"a shared return is skipped", "branch 1 2|return|return", "1 1", "0 1 2", "2"},
    {"an endless loop is left", "work jump 1|jump 2|jump 1", "1", "0 1 2", "2"},
};

static void check_outcome(const machine_function *fn, const application *row)
{
    index_vector successors = {0};
    index_vector numbers = {0};
    index_vector skipped = {0};
    for (uint32_t i = 0; i < fn->blocks.items[ENTRY_BLOCK].edge_count; i++)
        vector_push(&memory, &successors, machine_edges(fn, ENTRY_BLOCK)[i].target);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        vector_push(&memory, &numbers, fn->blocks.items[id].number);
        if (fn->blocks.items[id].is_skipped)
            vector_push(&memory, &skipped, id);
    }
    assert_string_equal(spell_numbers(&memory, successors.items, successors.count),
                        row->successors);
    assert_string_equal(spell_numbers(&memory, numbers.items, numbers.count), row->numbers);
    assert_string_equal(spell_numbers(&memory, skipped.items, skipped.count), row->skipped);
}

static void check_application(void **state)
{
    const application *row = *state;
    machine_function *fn = sketch(&memory, row->blocks);
    lay_out_blocks(fn, WEFT_LAYOUT_EXILE);
    const block_id *targets = find_forwarding(fn);
    for (int round = 0; round < 2; round++) {
        apply_forwarding(fn, targets);
        check_outcome(fn, row);
    }
}

static void a_table_that_forwards_nothing_only_numbers_the_blocks(void **state)
{
    (void)state;
    machine_function *fn = sketch(&memory, "work jump 1|cold jump 2|cold jump 3|trap");
    lay_out_blocks(fn, WEFT_LAYOUT_EXILE);
    assert_int_equal(apply_forwarding(fn, (block_id[]){0, 1, 2, 3}), 0);
    check_outcome(fn, &(application){.successors = "1", .numbers = "0 2 3 1", .skipped = ""});
    assert_int_equal(machine_edges(fn, 1)->target, 2);
    assert_int_equal(machine_edges(fn, 2)->target, 3);
}

static void a_cold_return_that_a_hot_one_shares_becomes_hot(void **state)
{
    (void)state;
    machine_function *fn = sketch(&memory, "branch 1 2|cold return|return");
    lay_out_blocks(fn, WEFT_LAYOUT_SOURCE);
    assert_int_equal(apply_forwarding(fn, find_forwarding(fn)), 1);
    assert_false(fn->blocks.items[1].is_cold);
}

static void a_chain_may_be_very_long(void **state)
{
    (void)state;
    enum { LENGTH = 200000 };
    text_buffer text = {0};
    for (block_id id = 1; id <= LENGTH; id++)
        text_print(&memory, &text, "jump %u|", id);
    text_print(&memory, &text, "trap");
    machine_function *fn = sketch(&memory, text.items);
    lay_out_blocks(fn, WEFT_LAYOUT_PETTIS_HANSEN);
    assert_int_equal(apply_forwarding(fn, find_forwarding(fn)), LENGTH);
    assert_int_equal(machine_edges(fn, ENTRY_BLOCK)->target, LENGTH);
    assert_int_equal(fn->blocks.items[LENGTH].number, 1);
}

int main(void)
{
    struct CMUnitTest tests[5 + COUNT_OF(findings) + COUNT_OF(applications)] = {
        cmocka_unit_test(every_mix_of_empty_and_working_arms),
        cmocka_unit_test(the_order_of_blocks_changes_nothing),
        cmocka_unit_test(a_table_that_forwards_nothing_only_numbers_the_blocks),
        cmocka_unit_test(a_cold_return_that_a_hot_one_shares_becomes_hot),
        cmocka_unit_test(a_chain_may_be_very_long),
    };
    struct CMUnitTest *next = tests + 5;
    for (finding *row = findings; row < findings + COUNT_OF(findings); row++)
        *next++ = (struct CMUnitTest){row->name, check_finding, NULL, NULL, row};
    for (application *row = applications; row < applications + COUNT_OF(applications); row++)
        *next++ = (struct CMUnitTest){row->name, check_application, NULL, NULL, row};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&memory);
    return failures;
}
