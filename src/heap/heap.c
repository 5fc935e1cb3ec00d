/* A heap's life, its settings and its layouts. */
#include "heap/heap.h"

#include "base/error.h"
#include "os/memory.h"

#include <stdlib.h>

/* LeakSanitizer does not look into a mapping, so it would miss that a heap in use holds its lists.
 */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define SHOW_TO_SANITIZER(heap) __lsan_register_root_region(heap, sizeof *(heap))
#define HIDE_FROM_SANITIZER(heap) __lsan_unregister_root_region(heap, sizeof *(heap))
#else
#define SHOW_TO_SANITIZER(heap) ((void)0)
#define HIDE_FROM_SANITIZER(heap) ((void)0)
#endif

/* Only the pages of cards that stand for the heap's own memory are ever touched. */
enum { MAPPED_SIZE = WEFT_CARDS_OFFSET + CARD_COUNT };
_Static_assert(sizeof(weft_heap) <= WEFT_CARDS_OFFSET, "the cards follow the heap");

void *list_grown(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    enum { LEAST_CAPACITY = 64 };
    size_t larger = MAX(MAX(wanted, 2 * *capacity), LEAST_CAPACITY);
    void *moved = reallocarray(items, larger, item_size);
    if (!moved)
        return items;
    *capacity = larger;
    return moved;
}

weft_error *weft_heap_new(const weft_heap_options *options, weft_heap **result)
{
    weft_word_format words = options->words;
    words.limit = words.limit ? words.limit : UINT64_MAX;
    if (referent(&words, words.cleared))
        return weft_error_new(WEFT_INVALID, "the word for a cleared reference is a reference");
    weft_heap *heap = (weft_heap *)os_map_sparse(MAPPED_SIZE);
    if (!heap)
        return error_out_of_memory();
    SHOW_TO_SANITIZER(heap);
    heap->front.allocate_or_raise = allocate_or_raise;
    heap->options = *options;
    heap->tracer.heap = heap;
    heap->tracer.words = words;
    heap->tracer.epoch = 1;
    heap->tracer.front =
        (weft_tracer_front){heap->tracer.pending, heap->tracer.pending + MAX_PENDING};
    heap->earlier_epoch = heap->tracer.epoch;
    heap->limit = SIZE_MAX;
    schedule_collections(heap, 0);
    *result = heap;
    return NULL;
}

void weft_heap_free(weft_heap *heap)
{
    if (!heap)
        return;
    for (size_t i = 0; i < heap->finalizers.count; i++)
        heap->finalizers.items[i].run(heap->finalizers.items[i].object, heap->options.data);
    for (size_t i = 0; i < heap->space.regions.count; i++)
        free_region(&heap->space, &heap->space.regions.items[i]);
    for (uint32_t i = 0; i <= heap->last_layout; i++)
        free((uint32_t *)heap->layouts[i].described.fields);
    free(heap->finalizers.items);
    free(heap->space.regions.items);
    free(heap->tracer.gray.items);
    free(heap->tracer.gray_ranges.items);
    free(heap->tracer.weak_ranges.items);
    free(heap->tracer.ephemerons.items);
    free(heap->tracer.conditions.items);
    HIDE_FROM_SANITIZER(heap);
    os_release((uint8_t *)heap, MAPPED_SIZE);
}

void weft_heap_set_limit(weft_heap *heap, size_t limit)
{
    heap->limit = limit;
}

size_t weft_heap_limit(const weft_heap *heap)
{
    return heap->limit;
}

size_t weft_heap_size(const weft_heap *heap)
{
    return heap->space.size;
}

bool weft_heap_add_finalizer(weft_heap *heap, void *start, weft_finalizer *finalize)
{
    return list_push(&heap->finalizers, (finalizer){start, finalize});
}

bool weft_heap_is_live(const weft_heap *heap, const void *start)
{
    return is_marked(&heap->tracer, start);
}

void weft_heap_set_stress(weft_heap *heap, weft_collection kind)
{
    heap->stress = kind;
    abandon_runs(heap);
}

void weft_heap_set_checking(weft_heap *heap, weft_missing_barrier_callback *report)
{
    heap->report_missing_barrier = report;
}

weft_heap_statistics weft_heap_measure(const weft_heap *heap)
{
    weft_heap_statistics all = heap->statistics;
    all.traced_words = heap->tracer.work;
    all.resident_size = heap->space.resident_size;
    return all;
}

/* ---- Layouts ---- */

enum { WORD = 8, LARGEST_OFFSET = 1 << 30 };

static const char *fault_of_items(const weft_object_layout *described, uint32_t fields_end)
{
    uint32_t count = described->count_offset;
    if ((uint32_t)described->items > WEFT_EPHEMERON_ITEMS)
        return "has an unknown kind of items";
    if (described->items_offset % WORD || described->items_offset > LARGEST_OFFSET)
        return "has items that do not start at a multiple of 8 within the first GiB";
    if (described->items_offset < fields_end)
        return "has items that overlap the header or a field";
    if (count % sizeof(uint32_t) || count == 0 || count >= described->items_offset)
        return "needs its count at a multiple of 4, from offset 4 up to the items";
    for (uint32_t i = 0; i < described->field_count; i++)
        if (described->fields[i] == count - count % WORD)
            return "has its count inside a field";
    return NULL;
}

static const char *fault_of_layout(const weft_object_layout *described, uint32_t *least_size)
{
    uint32_t end = sizeof(object);
    if (described->field_count && !described->fields)
        return "has a count of fields, but no list of them";
    for (uint32_t i = 0; i < described->field_count; i++) {
        if (described->fields[i] % WORD || described->fields[i] > LARGEST_OFFSET)
            return "has a field that is not at a multiple of 8 within the first GiB";
        if (described->fields[i] < end)
            return "has a field in the header, or fields that are not in rising order";
        end = described->fields[i] + WORD;
    }
    if (described->items == WEFT_NO_ITEMS) {
        *least_size = end;
        return described->items_offset || described->count_offset
                   ? "has offsets for items, but no kind of items"
                   : NULL;
    }
    *least_size = described->items_offset;
    return fault_of_items(described, end);
}

weft_error *weft_heap_declare(weft_heap *heap, uint32_t number, const weft_object_layout *described)
{
    if (number == 0 || number > WEFT_MAX_LAYOUT)
        return weft_error_new(WEFT_INVALID, "layout %u is not from 1 to %d", number,
                              WEFT_MAX_LAYOUT);
    layout made = {.described = *described};
    const char *fault = heap->layouts[number].least_size
                            ? "has been declared before"
                            : fault_of_layout(described, &made.least_size);
    if (fault)
        return weft_error_new(WEFT_INVALID, "layout %u %s", number, fault);

    size_t size = described->field_count * sizeof *described->fields;
    uint32_t *fields = size ? malloc(size) : NULL;
    if (size && !fields)
        return error_out_of_memory();
    made.described.fields = size ? memcpy(fields, described->fields, size) : NULL;
    made.is_leaf = !size && described->items == WEFT_NO_ITEMS && !described->trace;
    made.has_only_callback = !size && described->items == WEFT_NO_ITEMS && described->trace;
    made.has_only_items = !size && described->items == WEFT_STRONG_ITEMS && !described->trace;
    heap->layouts[number] = made;
    heap->last_layout = MAX(heap->last_layout, number);
    return NULL;
}
