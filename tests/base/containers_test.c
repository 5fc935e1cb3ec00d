#include "test.h"

#include "base/heap.h"
#include "base/map.h"
#include "base/random.h"
#include "base/text.h"

static void an_exhausted_arena_unwinds(void **state)
{
    (void)state;
    static arena memory;
    jmp_buf exhausted;
    memory.on_exhausted = &exhausted;
    if (!setjmp(exhausted)) {
        arena_allocate(&memory, SIZE_MAX - 8);
        fail();
    }
    assert_string_equal(arena_string(&memory, "still usable", 5), "still");
    arena_free(&memory);
}

static void no_word_makes_the_hash_forget_what_came_before(void **state)
{
    (void)state;
    for (int64_t near = -2; near <= 2; near++) {
        arena memory = {0};
        number_map seen = {0};
        uint64_t words[] = {0, 0, UINT64_C(0x9e3779b97f4a7c15) ^ (uint64_t)near, 0};
        for (uint32_t i = 0; i < 1000; i++) {
            words[0] = i;
            uint32_t *first = number_map_at(&memory, &seen, hash_bytes(words, sizeof words));
            assert_int_equal(*first, NO_INDEX);
            *first = i;
        }
        arena_free(&memory);
    }
}

static void maps_keep_every_key_as_they_grow(void **state)
{
    (void)state;
    arena memory = {0};
    number_map numbers = {0};
    string_map strings = {0};
    for (uint32_t i = 0; i < 5000; i++) {
        text_buffer key = {0};
        text_print(&memory, &key, "a rather long key %u", i);
        assert_int_equal(number_map_get(&numbers, (uint64_t)i << 40), NO_INDEX);
        *number_map_at(&memory, &numbers, (uint64_t)i << 40) = i;
        *string_map_at(&memory, &strings, key.items, key.count) = i;
    }
    for (uint32_t i = 0; i < 5000; i++)
        assert_int_equal(number_map_get(&numbers, (uint64_t)i << 40), i);
    assert_int_equal(string_map_get(&strings, "a rather long key 4321", 22), 4321);
    assert_int_equal(string_map_get(&strings, NULL, 0), NO_INDEX);
    arena_free(&memory);
}

static void a_heap_sorts_by_priority_then_index(void **state)
{
    (void)state;
    arena memory = {0};
    heap queue = {0};
    random_source source = {1};
    for (uint32_t i = 0; i < 1000; i++)
        heap_push(&memory, &queue, random_below(&source, 50), i);
    for (heap_entry last = heap_pop(&queue); queue.count;) {
        heap_entry next = heap_pop(&queue);
        assert_true(next.priority < last.priority ||
                    (next.priority == last.priority && next.index > last.index));
        last = next;
    }
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exhausted_arena_unwinds),
        cmocka_unit_test(no_word_makes_the_hash_forget_what_came_before),
        cmocka_unit_test(maps_keep_every_key_as_they_grow),
        cmocka_unit_test(a_heap_sorts_by_priority_then_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
