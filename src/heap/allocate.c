/* Allocation. A small object is cut from a run of zeroed cells of its size class. The next run is
 * the next stretch of a block that has no old object in it, so sweeping costs no pass of its own.
 */
#include "base/error.h"
#include "heap/heap.h"

/* Above the sizes that are allocated inline there are four classes for each doubling. */
enum { FIRST_MAGNITUDE = 8 };
_Static_assert(WEFT_MAX_INLINE_SIZE == 1 << FIRST_MAGNITUDE, "the classes leave no gap");

enum { LONGEST_RUN = 2 * MAX_SMALL_SIZE };

uint32_t class_of_size(size_t size)
{
    if (size <= WEFT_MAX_INLINE_SIZE)
        return (uint32_t)(MAX(size, WEFT_MIN_OBJECT_SIZE) + 7) / 8;
    uint32_t magnitude = 63 - (uint32_t)__builtin_clzll(size - 1);
    return INLINE_CLASSES + (magnitude - FIRST_MAGNITUDE) * 4 +
           (uint32_t)((size - 1) >> (magnitude - 2) & 3);
}

static uint32_t size_of_class(uint32_t class)
{
    if (class < INLINE_CLASSES)
        return class * 8;
    uint32_t step = class - INLINE_CLASSES;
    return (5 + step % 4) << (FIRST_MAGNITUDE - 2 + step / 4);
}

static weft_heap_run *run_of_class(weft_heap *heap, uint32_t class)
{
    return class < INLINE_CLASSES ? &heap->front.runs[class]
                                  : &heap->space.larger_runs[class - INLINE_CLASSES];
}

void abandon_runs(weft_heap *heap)
{
    memset(heap->front.runs, 0, sizeof heap->front.runs);
    memset(heap->space.larger_runs, 0, sizeof heap->space.larger_runs);
}

/* The first cell from `from` on that is old, or that is not; else the block's capacity. */
static inline uint32_t find_cell(const weft_heap *heap, const block *source, uint32_t from,
                                 bool is_old)
{
    for (; from < source->capacity; from += 64 - from % 64) {
        uint64_t old = old_cells(heap, source, from / 64);
        uint64_t ahead = (is_old ? old : ~old) >> from % 64;
        if (ahead)
            return from + lowest_bit(ahead);
    }
    return source->capacity;
}

/* A run is short enough to stay in the fastest cache until it is used, and to be no great loss if a
 * collection comes first. Under stress it is one cell, so that the next allocation comes here. */
static weft_heap_run sweep_to_run(const weft_heap *heap, block *source)
{
    uint32_t first = find_cell(heap, source, source->swept_count, false);
    uint32_t most = heap->stress ? 1 : (uint32_t)((uint64_t)LONGEST_RUN * source->reciprocal >> 32);
    uint32_t end = MIN(find_cell(heap, source, first, true), first + most);
    source->swept_count = (uint16_t)end;
    weft_heap_run run = {(uint8_t *)cell_at(source, first), (uint8_t *)cell_at(source, end)};
    if (!source->is_zeroed && first < end)
        memset(run.next, 0, (size_t)(run.end - run.next));
    return run;
}

static void start_using(space *s, uint32_t class, block *source)
{
    source->earlier_mark_count = source->mark_count;
    source->next = s->used;
    s->used = s->classes[class].current = source;
}

static block *new_block(weft_heap *heap, uint32_t class)
{
    block *made = take_block(heap);
    if (!made)
        return NULL;
    made->cell_size = (uint16_t)size_of_class(class);
    made->capacity = (uint16_t)((BLOCK_SIZE - sizeof *made) / made->cell_size);
    made->reciprocal = UINT32_MAX / made->cell_size + 1;
    return made;
}

/* Empty if there is no room. */
static weft_heap_run next_run(weft_heap *heap, uint32_t class)
{
    size_class *blocks = &heap->space.classes[class];
    for (;;) {
        weft_heap_run run =
            blocks->current ? sweep_to_run(heap, blocks->current) : (weft_heap_run){0};
        if (run.next != run.end)
            return run;
        block *source = blocks->waiting;
        if (source)
            blocks->waiting = source->next;
        else if (!(source = new_block(heap, class)))
            return run;
        start_using(&heap->space, class, source);
    }
}

static object *take_cell(weft_heap *heap, size_t size)
{
    if (size > MAX_SMALL_SIZE) {
        object *large = take_large(heap, size);
        heap->allocated += large ? size : 0;
        return large;
    }
    uint32_t class = class_of_size(size);
    weft_heap_run *run = run_of_class(heap, class);
    if (run->next == run->end) {
        *run = next_run(heap, class);
        if (run->next == run->end)
            return NULL;
        heap->allocated += (size_t)(run->end - run->next);
    }
    object *cell = (object *)run->next;
    run->next += size_of_class(class);
    return cell;
}

void *weft_heap_allocate(weft_heap *heap, uint64_t header, size_t size)
{
    object wanted;
    memcpy(&wanted, &header, sizeof wanted);
    uint32_t least_size = heap->layouts[wanted.layout].least_size;
    if (least_size == 0 || size < least_size || wanted.state || size > heap->limit) {
        heap->failure = size > heap->limit ? WEFT_LIMIT : WEFT_INVALID;
        return NULL;
    }
    collect_if_due(heap);
    weft_collection tried = WEFT_COLLECT_NONE;
    object *made;
    while (!(made = take_cell(heap, size)))
        if (!collect_for_room(heap, &tried))
            return NULL;
    header |= (uint64_t)made->state << 8 * offsetof(object, state);
    memcpy(made, &header, sizeof header);
    return made;
}

void *weft_heap_allocate_now(weft_heap *heap, uint64_t header, size_t size)
{
    size_t limit = heap->limit;
    heap->limit = SIZE_MAX;
    heap->pauses++;
    void *made = weft_heap_allocate(heap, header, size);
    heap->pauses--;
    heap->limit = limit;
    return made;
}

weft_status weft_heap_failure(const weft_heap *heap)
{
    return heap->failure;
}

void *allocate_or_raise(weft_heap *heap, uint64_t header, size_t size)
{
    void *made = weft_heap_allocate(heap, header, size);
    if (made)
        return made;
    if (heap->failure == WEFT_INVALID)
        weft_raise(weft_error_new(WEFT_INVALID,
                                  "layout %u is not declared, or needs more than %zu bytes",
                                  (uint8_t)header, size));
    if (heap->options.describe_exhaustion)
        weft_raise(heap->options.describe_exhaustion(heap->failure, heap->options.data));
    weft_raise(
        heap->failure == WEFT_LIMIT
            ? weft_error_new(WEFT_LIMIT, "the heap is past its limit of %zu bytes", heap->limit)
            : error_out_of_memory());
}
