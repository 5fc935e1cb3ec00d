#include "world.h"

world the;

static void trace_roots(weft_tracer *tracer, void *data)
{
    weft_trace_words(tracer, ((world *)data)->roots, ROOT_COUNT);
}

static void trace_by_callback(weft_tracer *tracer, void *object, void *data)
{
    (void)data;
    weft_trace_words(tracer, ((cell *)object)->words, 2);
}

static void trace_condition(weft_tracer *tracer, void *object, void *data)
{
    (void)data;
    const uint64_t *words = ((cell *)object)->words;
    if (words[0])
        weft_trace_while(tracer, (void *)(uintptr_t)words[0], (void *)(uintptr_t)words[1]);
}

int open_world(void **state)
{
    (void)state;
    static const uint32_t fields[] = {offsetof(cell, words), offsetof(cell, words) + 8};
    static const weft_object_layout layouts[] = {
        [NODE] = {fields, 2},
        [ARRAY] = {NULL, 0, WEFT_STRONG_ITEMS, offsetof(cell, words), offsetof(cell, count)},
        [WEAK_ARRAY] = {NULL, 0, WEFT_WEAK_ITEMS, offsetof(cell, words), offsetof(cell, count)},
        [TABLE] = {NULL, 0, WEFT_EPHEMERON_ITEMS, offsetof(cell, words), offsetof(cell, count)},
        [TRACED] = {.trace = trace_by_callback},
        [CONDITION] = {.trace = trace_condition},
    };
    the = (world){0};
    weft_heap_options options = {
        {.immediate_bits = 1, .cleared = CLEARED}, trace_roots, .data = &the};
    assert_null(weft_heap_new(&options, &the.heap));
    for (uint32_t i = NODE; i <= CONDITION; i++)
        assert_null(weft_heap_declare(the.heap, i, &layouts[i]));
    return 0;
}

int close_world(void **state)
{
    (void)state;
    weft_heap_free(the.heap);
    the.heap = NULL;
    return 0;
}

cell *make(uint32_t layout, uint32_t count)
{
    return weft_heap_allocate(the.heap, layout | (uint64_t)count << 32,
                              sizeof(cell) + 8 * (size_t)count);
}

void put(cell *holder, uint32_t index, uint64_t word)
{
    holder->words[index] = word;
    weft_heap_note_store(the.heap, &holder->words[index]);
}

cell *root(uint32_t index)
{
    return (cell *)(uintptr_t)the.roots[index];
}

cell *make_root(uint32_t index, uint32_t layout, uint32_t count)
{
    the.roots[index] = (uintptr_t)make(layout, count);
    return root(index);
}

static void count_death(void *object, void *data)
{
    (void)object;
    ((world *)data)->finalized++;
}

cell *watched(cell *made)
{
    assert_true(weft_heap_add_finalizer(the.heap, made, count_death));
    return made;
}

void count_missing_barrier(const void *holder, const void *target, void *data)
{
    assert_ptr_not_equal(holder, target);
    ((world *)data)->missing_barriers++;
}
