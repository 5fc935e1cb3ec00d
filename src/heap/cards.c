/* Finds the marked objects into which a reference has been stored.
 *
 * A store sets the card of its address, which takes three instructions and no branch. Cards are
 * chosen by the low 32 bits of the address, so one may stand for places 4 GiB apart. That only
 * makes work, provided that no card is cleaned until every region has been seen. */
#include "heap/heap.h"

void weft_heap_note_stores(weft_heap *heap, const void *start, size_t size)
{
    uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t at = (uintptr_t)start & ~(uintptr_t)(CARD_SIZE - 1); at < end; at += CARD_SIZE)
        weft_heap_note_store(heap, (const void *)at);
}

/* Whether any card of those bytes is dirty; if so, `cleans` makes them all clean. */
static bool visit_cards(const weft_heap *heap, const uint8_t *start, size_t size, bool cleans)
{
    size_t count = ((uintptr_t)start % CARD_SIZE + size + CARD_SIZE - 1) / CARD_SIZE;
    const uint8_t *table_end = (const uint8_t *)heap + WEFT_CARDS_OFFSET + CARD_COUNT;
    bool is_dirty = false;
    while (count > 0) {
        uint8_t *cards = card_of(heap, start);
        size_t piece = MIN(count, (size_t)(table_end - cards));
        if (memchr(cards, 1, piece)) {
            is_dirty = true;
            if (cleans)
                memset(cards, 0, piece);
        }
        start = (const uint8_t *)((uintptr_t)start + piece * CARD_SIZE);
        count -= piece;
    }
    return is_dirty;
}

static bool is_dirty(const weft_heap *heap, const void *start, size_t size)
{
    return visit_cards(heap, start, size, false);
}

/* ---- Small objects ---- */

static bool needs_tracing(const weft_heap *heap, const object *each)
{
    return is_marked(&heap->tracer, each) && !heap->layouts[each->layout].is_leaf;
}

static void make_gray(weft_heap *heap, block *owner, uint32_t first, uint32_t end)
{
    for (; first < end; first += 64 - first % 64) {
        uint64_t marks = owner->marks[first / 64] >> first % 64;
        for_each_bit (bit,
                      end - first < 64 ? marks & ((UINT64_C(1) << (end - first)) - 1) : marks) {
            object *each = cell_at(owner, first + (uint32_t)bit);
            if (!heap->layouts[each->layout].is_leaf)
                heap->tracer.has_overflowed |= !list_push(&heap->tracer.gray, each);
        }
    }
}

/* The objects are not traced at once, lest the young ones that this marks be taken for old ones on
 * a later card. */
static void trace_dirty_block(weft_heap *heap, block *owner)
{
    uint32_t end = 0;
    for (uint32_t first_card = 0; first_card < BLOCK_SIZE / CARD_SIZE; first_card += 8) {
        uint64_t cards;
        memcpy(&cards, card_of(heap, owner) + first_card, sizeof cards);
        for_each_bit (bit, cards) {
            const uint8_t *start = (uint8_t *)owner + (size_t)(first_card + bit / 8) * CARD_SIZE;
            if (start + CARD_SIZE <= block_cells(owner))
                continue;
            uint32_t first = MAX(end, cell_index(owner, MAX(start, block_cells(owner))));
            end = MIN(cell_index(owner, start + CARD_SIZE - 1) + 1, owner->capacity);
            make_gray(heap, owner, first, end);
        }
    }
}

static void check_block(weft_heap *heap, block *owner)
{
    weft_tracer *t = &heap->tracer;
    for (uint32_t i = 0; i < owner->capacity; i++) {
        object *each = cell_at(owner, i);
        if (has_mark(owner, i) && needs_tracing(heap, each) &&
            !is_dirty(heap, each, owner->cell_size)) {
            t->holder = each;
            trace_object(t, each);
        }
    }
}

/* ---- Large objects ---- */

/* Pairs stay whole: the range of a card is widened to an even start and end. */
static void trace_items_by_card(weft_heap *heap, word_range items, card_choice choice)
{
    for (uint32_t first = 0, end; first < items.count; first = end) {
        const uint64_t *start = items.words + first;
        uint32_t on_card = (uint32_t)(CARD_SIZE - (uintptr_t)start % CARD_SIZE) / sizeof *start;
        end = first + MIN(on_card, items.count - first);
        if (*card_of(heap, start) != (choice == DIRTY_CARDS))
            continue;
        uint32_t odd = items.kind == WEFT_EPHEMERON_ITEMS && choice == DIRTY_CARDS;
        uint32_t from = first & ~odd;
        word_range part = {items.words + from, MIN(end + (end & odd), items.count) - from,
                           items.kind};
        if (choice == CLEAN_CARDS || part.kind != WEFT_STRONG_ITEMS ||
            !list_push(&heap->tracer.gray_ranges, part))
            trace_range(&heap->tracer, part);
    }
}

static void trace_large(weft_heap *heap, const region *large, card_choice choice)
{
    weft_tracer *t = &heap->tracer;
    object *each = (object *)large->start;
    if (!needs_tracing(heap, each))
        return;
    word_range items = items_of(heap, each);
    t->holder = choice == CLEAN_CARDS ? each : NULL;
    if (choice == DIRTY_CARDS && !items.count)
        t->has_overflowed |= !list_push(&t->gray, each);
    else if (large->is_dirty == (choice == DIRTY_CARDS))
        trace_fixed_part(t, each);
    trace_items_by_card(heap, items, choice);
}

/* ---- The whole heap ---- */

void trace_cards(weft_heap *heap, card_choice choice)
{
    region *all = heap->space.regions.items;
    size_t count = heap->space.regions.count;
    if (choice == CLEAN_CARDS) /* the checker must see each target while it knows the holder */
        heap->tracer.front.end = heap->tracer.pending;
    for (size_t i = 0; i < count; i++) {
        heap->tracer.work += 2 + all[i].size / CARD_SIZE / 64;
        all[i].is_dirty = is_dirty(heap, all[i].start, all[i].size);
        if (!all[i].is_dirty && choice == DIRTY_CARDS)
            continue;
        if (!all[i].is_chunk) {
            trace_large(heap, &all[i], choice);
            continue;
        }
        for_each_block (each, &all[i])
            if (each->mark_count)
                (choice == DIRTY_CARDS ? trace_dirty_block : check_block)(heap, each);
    }
    heap->tracer.holder = NULL;
    heap->tracer.front.end = heap->tracer.pending + MAX_PENDING;
    for (size_t i = 0; i < count && choice == DIRTY_CARDS; i++)
        if (all[i].is_dirty)
            visit_cards(heap, all[i].start, all[i].size, true);
}

static void retrace(weft_tracer *t, object *each)
{
    if (!is_marked(t, each))
        return;
    trace_object(t, each);
    while (t->gray.count)
        trace_object(t, t->gray.items[--t->gray.count]);
}

void retrace_marked(weft_heap *heap)
{
    for (size_t i = 0; i < heap->space.regions.count; i++) {
        const region *each = &heap->space.regions.items[i];
        if (!each->is_chunk) {
            retrace(&heap->tracer, (object *)each->start);
            continue;
        }
        for_each_block (owner, each)
            for (uint32_t k = 0; owner->mark_count && k < owner->capacity; k++)
                if (has_mark(owner, k))
                    retrace(&heap->tracer, cell_at(owner, k));
    }
}
