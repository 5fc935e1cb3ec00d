#include "world.h"

enum { MIB = 1 << 20 };

static void collect(weft_collection kind)
{
    weft_heap_collect(the.heap, kind);
}

static uint64_t work(void)
{
    return weft_heap_measure(the.heap).traced_words;
}

static void grow_list(uint32_t index, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++) {
        cell *node = make(NODE, 2);
        node->words[0] = the.roots[index];
        the.roots[index] = (uintptr_t)node;
    }
}

static void minor_collection_frees_only_the_young(void **state)
{
    (void)state;
    watched(make_root(0, NODE, 2));
    watched(make(NODE, 2));
    watched(make(ARRAY, 1000));
    collect(WEFT_COLLECT_MINOR);
    assert_int_equal(the.finalized, 2);
    the.roots[0] = 0;
    collect(WEFT_COLLECT_MINOR);
    assert_int_equal(the.finalized, 2);
    collect(WEFT_COLLECT_MAJOR);
    assert_int_equal(the.finalized, 3);
}

static void minor_collection_reads_little_of_an_old_heap(void **state)
{
    (void)state;
    grow_list(0, 200000);
    make_root(1, ARRAY, 1000000);
    collect(WEFT_COLLECT_MAJOR);
    put(root(1), 777777, (uintptr_t)watched(make(NODE, 2)));
    uint64_t before = work();
    collect(WEFT_COLLECT_MINOR);
    assert_int_equal(the.finalized, 0);
    assert_in_range(work() - before, 1, 2000);
}

/* Keeps the latest `length` objects of `count` alive. Returns the number of minor collections. */
static uint64_t fill_queue(uint32_t length, uint32_t count)
{
    uint64_t before = weft_heap_measure(the.heap).minor_collections;
    for (uint32_t i = 0; i < count; i++)
        put(root(0), i % length, (uintptr_t)make(BYTES, 120));
    return weft_heap_measure(the.heap).minor_collections - before;
}

static void minor_collections_pause_while_they_free_nothing(void **state)
{
    (void)state;
    enum { LENGTH = 40000 }; /* of objects that take 1 KB each */
    make_root(0, ARRAY, LENGTH);
    fill_queue(LENGTH, 4 * LENGTH);
    uint64_t majors = weft_heap_measure(the.heap).major_collections;
    uint64_t minors = fill_queue(LENGTH, 4 * LENGTH);
    assert_in_range(minors, 1, weft_heap_measure(the.heap).major_collections - majors + 1);

    fill_queue(1, 2 * LENGTH);
    majors = weft_heap_measure(the.heap).major_collections;
    assert_true(fill_queue(1, 2 * LENGTH) > 8);
    assert_int_equal(weft_heap_measure(the.heap).major_collections, majors);
}

static void checker_finds_a_store_that_was_not_reported(void **state)
{
    (void)state;
    static const uint32_t holders[][3] = {
        {NODE, 2, 1}, {TRACED, 2, 0}, {ARRAY, 5000, 4321}, {WEAK_ARRAY, 4, 3}, {TABLE, 2000, 901}};
    weft_heap_set_checking(the.heap, count_missing_barrier);
    for (uint32_t i = 0; i < COUNT_OF(holders); i++) {
        cell *holder = make_root(0, holders[i][0], holders[i][1]);
        collect(WEFT_COLLECT_MINOR);
        put(holder, holders[i][2], (uintptr_t)make(BYTES, 1));
        collect(WEFT_COLLECT_MINOR);
        assert_int_equal(the.missing_barriers, i);
        holder->words[holders[i][2]] = (uintptr_t)make(BYTES, 1);
        collect(WEFT_COLLECT_MINOR);
        assert_int_equal(the.missing_barriers, i + 1);
    }
}

static uint64_t work_of_chain(uint32_t length)
{
    cell *table = make_root(0, TABLE, 2 * length);
    make_root(1, BYTES, 0);
    the.roots[2] = the.roots[1];
    for (uint32_t i = length; i-- > 0;) {
        put(table, 2 * i, the.roots[2]);
        put(table, 2 * i + 1, (uintptr_t)watched(make_root(2, BYTES, 0)));
    }
    the.roots[2] = 0;
    uint32_t finalized = the.finalized;
    uint64_t before = work();
    collect(WEFT_COLLECT_MAJOR);
    uint64_t done = work() - before;
    assert_int_equal(the.finalized, finalized);
    the.roots[1] = 0;
    collect(WEFT_COLLECT_MAJOR);
    assert_int_equal(the.finalized, finalized + length);
    assert_int_equal(table->words[0], 0);
    assert_int_equal(table->words[1], CLEARED);
    return done;
}

static void chain_of_ephemerons_takes_linear_work(void **state)
{
    (void)state;
    uint64_t small = work_of_chain(2000);
    assert_in_range(work_of_chain(20000), small, 11 * small);
}

/* Each object is the owner of the next, and only the first is a root. */
static void object_is_kept_while_its_owner_lives(void **state)
{
    (void)state;
    enum { LENGTH = 100 };
    weft_heap_pause(the.heap);
    cell *conditions = make_root(0, ARRAY, LENGTH);
    cell *owner = make_root(1, NODE, 2);
    for (uint32_t i = 0; i < LENGTH; i++) {
        cell *condition = make(CONDITION, 2);
        put(conditions, i * 37 % LENGTH, (uintptr_t)condition);
        put(condition, 0, (uintptr_t)owner);
        put(condition, 1, (uintptr_t)(owner = watched(make(NODE, 2))));
    }
    weft_heap_resume(the.heap);
    collect(WEFT_COLLECT_MINOR);
    collect(WEFT_COLLECT_MAJOR);
    assert_int_equal(the.finalized, 0);
    the.roots[1] = 0;
    collect(WEFT_COLLECT_MAJOR);
    assert_int_equal(the.finalized, LENGTH);
}

static void heap_works_after_its_limit(void **state)
{
    (void)state;
    weft_heap_set_limit(the.heap, 4 * MIB);
    for (uint32_t round = 0; round < 3; round++) {
        uint32_t count = 0;
        for (cell *node; (node = make(NODE, 2)); count++) {
            node->words[0] = the.roots[0];
            the.roots[0] = (uintptr_t)node;
        }
        assert_int_equal(weft_heap_failure(the.heap), WEFT_LIMIT);
        assert_in_range(count * sizeof(cell) * 2, 4 * MIB / 100 * 98, 4 * MIB);
        assert_false(weft_heap_has_room(the.heap, MIB));
        the.roots[0] = 0;
        assert_non_null(make(BYTES, 3 * MIB / 8));
    }
    assert_null(weft_heap_allocate(the.heap, BYTES, SIZE_MAX));
    assert_int_equal(weft_heap_failure(the.heap), WEFT_LIMIT);
}

static void memory_goes_back_to_the_system(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 100; i++) {
        grow_list(0, 8000);
        grow_list(1, 1); /* keeps most chunks */
    }
    assert_in_range(weft_heap_measure(the.heap).resident_size, 24 * MIB, 32 * MIB);
    the.roots[0] = 0;
    collect(WEFT_COLLECT_MAJOR);
    assert_in_range(weft_heap_measure(the.heap).resident_size, 1, 5 * MIB);
    the.roots[1] = 0;
    collect(WEFT_COLLECT_MAJOR);
    assert_in_range(weft_heap_measure(the.heap).resident_size, 0, 2 * MIB);
    grow_list(0, 100000);
}

static void expect_marking_in_steps(void)
{
    collect(WEFT_COLLECT_MAJOR);
    weft_heap_statistics before = weft_heap_measure(the.heap);
    uint64_t most_work = 0;
    while (weft_heap_measure(the.heap).major_collections == before.major_collections) {
        uint64_t start = work();
        grow_list(1, 100);
        most_work = MAX(most_work, work() - start);
    }
    assert_in_range(most_work, 1, (work() - before.traced_words) / 6);
}

static void large_heap_is_marked_in_steps(void **state)
{
    (void)state;
    grow_list(0, 1200000);
    expect_marking_in_steps();
}

static void what_an_ephemeron_holds_is_marked_in_steps(void **state)
{
    (void)state;
    grow_list(0, 1200000);
    cell *table = make_root(2, TABLE, 2);
    put(table, 0, (uintptr_t)table);
    put(table, 1, the.roots[0]);
    the.roots[0] = 0;
    expect_marking_in_steps();
}

static void refuse(weft_object_layout layout, const char *words)
{
    weft_error *error = weft_heap_declare(the.heap, 9, &layout);
    assert_non_null(error);
    assert_int_equal(weft_error_status(error), WEFT_INVALID);
    assert_non_null(strstr(weft_error_message(error), words));
    weft_error_free(error);
}

static void wrong_layouts_are_refused(void **state)
{
    (void)state;
    refuse((weft_object_layout){(uint32_t[]){0}, .field_count = 1}, "in the header");
    refuse((weft_object_layout){(uint32_t[]){12}, .field_count = 1}, "multiple of 8");
    refuse((weft_object_layout){(uint32_t[]){16, 16}, .field_count = 2}, "rising order");
    refuse((weft_object_layout){NULL, .field_count = 1}, "no list");
    refuse((weft_object_layout){NULL, .field_count = 0, WEFT_NO_ITEMS, 8, 4}, "no kind");
    refuse((weft_object_layout){NULL, .field_count = 0, 7, 8, 4}, "unknown kind");
    refuse((weft_object_layout){NULL, .field_count = 0, WEFT_STRONG_ITEMS, 12, 4}, "multiple of 8");
    refuse((weft_object_layout){(uint32_t[]){16}, .field_count = 1, WEFT_STRONG_ITEMS, 16, 4},
           "overlap");
    refuse((weft_object_layout){NULL, .field_count = 0, WEFT_STRONG_ITEMS, 8, 0}, "its count");
    refuse((weft_object_layout){NULL, .field_count = 0, WEFT_STRONG_ITEMS, 8, 8}, "its count");
    refuse((weft_object_layout){(uint32_t[]){8}, .field_count = 1, WEFT_STRONG_ITEMS, 16, 12},
           "inside a field");
    assert_null(weft_heap_declare(the.heap, 9, &(weft_object_layout){0}));
    refuse((weft_object_layout){0}, "declared before");
    for (uint32_t number = 0; number <= 256; number += 256) {
        weft_error *error = weft_heap_declare(the.heap, number, &(weft_object_layout){0});
        assert_non_null(error);
        weft_error_free(error);
    }
    assert_null(make(10, 2));
    assert_null(make(NODE, 1));
    assert_int_equal(weft_heap_failure(the.heap), WEFT_INVALID);
}

static void paused_heap_does_not_collect(void **state)
{
    (void)state;
    weft_heap_pause(the.heap);
    watched(make(NODE, 2));
    for (uint32_t i = 0; i < 1000; i++)
        make(BYTES, 500);
    collect(WEFT_COLLECT_MAJOR);
    assert_int_equal(the.finalized, 0);
    weft_heap_resume(the.heap);
    make(NODE, 2);
    assert_int_equal(the.finalized, 1);
    watched(make_root(0, NODE, 2));
    close_world(NULL);
    assert_int_equal(the.finalized, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(minor_collection_frees_only_the_young),
        WORLD_TEST(minor_collection_reads_little_of_an_old_heap),
        WORLD_TEST(minor_collections_pause_while_they_free_nothing),
        WORLD_TEST(checker_finds_a_store_that_was_not_reported),
        WORLD_TEST(chain_of_ephemerons_takes_linear_work),
        WORLD_TEST(object_is_kept_while_its_owner_lives),
        WORLD_TEST(heap_works_after_its_limit),
        WORLD_TEST(memory_goes_back_to_the_system),
        WORLD_TEST(large_heap_is_marked_in_steps),
        WORLD_TEST(what_an_ephemeron_holds_is_marked_in_steps),
        WORLD_TEST(wrong_layouts_are_refused),
        WORLD_TEST(paused_heap_does_not_collect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
