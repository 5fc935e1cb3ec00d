/* Allocation. A small object is cut from a run of zeroed cells of its size class. The next run is
 * the next stretch of a block that has no old object in it, so sweeping costs no pass of its own,
 * and a block in which all died is never read. */
#include "base/error.h"
#include "heap/heap.h"

/* Above the sizes that are allocated inline there are four classes for each doubling. */
enum { FIRST_MAGNITUDE = 7 };
_Static_assert(WEFT_MAX_INLINE_SIZE == 1 << FIRST_MAGNITUDE, "the classes leave no gap");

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

/* The first old cell from `start` on, or `end`. */
static uint8_t *find_old_cell(const weft_heap *heap, block *source, uint8_t *start, uint8_t *end)
{
    uint64_t cards = source->marked_cards | source->earlier_cards;
    while (start < end) {
        uint64_t ahead = cards >> card_in_block(start);
        if (!ahead)
            break;
        if (!(ahead & 1)) {
            uint32_t cell = first_cell_from(source, card_in_block(start) + lowest_bit(ahead));
            start = block_cells(source) + (size_t)cell * source->cell_size;
        } else if (is_old(heap, (object *)start)) {
            return start;
        } else {
            start += source->cell_size;
        }
    }
    return end;
}

/* Under stress a run is one cell, so that the next allocation comes here again. */
static weft_heap_run sweep_to_run(const weft_heap *heap, block *source)
{
    uint32_t size = source->cell_size;
    uint8_t *end = block_cells(source) + (size_t)block_capacity(source) * size;
    uint8_t *start = block_cells(source) + source->swept_size;
    while (start < end && is_old(heap, (object *)start))
        start += size;
    uint8_t *after =
        find_old_cell(heap, source, start, heap->stress ? MIN(start + size, end) : end);
    source->swept_size = (uint16_t)(after - block_cells(source));
    return (weft_heap_run){memset(start, 0, (size_t)(after - start)), after};
}

static void start_using(space *s, uint32_t class, block *source)
{
    source->earlier_mark_count = source->mark_count;
    source->next = s->used;
    s->used = s->classes[class].current = source;
}

static weft_heap_run run_in_new_block(weft_heap *heap, uint32_t class)
{
    block *source = take_block(heap);
    if (!source)
        return (weft_heap_run){0};
    source->cell_size = (uint16_t)size_of_class(class);
    start_using(&heap->space, class, source);
    if (!source->is_zeroed)
        memset(block_cells(source), 0, BLOCK_SIZE - sizeof *source);
    source->swept_size =
        (uint16_t)((heap->stress ? 1 : block_capacity(source)) * source->cell_size);
    return (weft_heap_run){block_cells(source), block_cells(source) + source->swept_size};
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
        if (!source)
            return run_in_new_block(heap, class);
        blocks->waiting = source->next;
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
