/* Marking: finds what objects and roots refer to, with no recursion.
 *
 * It mostly waits for memory. So the references of an object are only put on a stack. Each one from
 * there is fetched, and a few objects later it is marked and traced in one visit (Garner, Blackburn
 * and Frampton, 2007). What finds no room on that stack is marked at once, and waits as a gray
 * object. */
#include "heap/heap.h"
#include "weft/speculate.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

/* What an object counts for in the tracer's work, besides its words. */
enum { WORDS_PER_OBJECT = 6 };

static inline void count_in_block(const object *found)
{
    block *owner = block_of(found);
    uint32_t index = cell_index(owner, found);
    owner->mark_count++;
    owner->marks[index / 64] |= UINT64_C(1) << index % 64;
}

static __attribute__((noinline)) void mark_unusual(weft_tracer *t, object *found)
{
    if (!(found->state & STATE_LARGE))
        count_in_block(found);
    found->state = (uint8_t)(found->state & ~STATE_EPOCH) | t->epoch;
    t->has_overflowed |= !list_push(&t->gray, found);
}

/* Marks an unmarked object. True if the caller is to trace it, and false if it is gray now. */
static inline bool mark_plainly(weft_tracer *t, object *found)
{
    assert(found->layout && ((found->state & STATE_EPOCH) == 0 ||
                             (found->state & STATE_EPOCH) == t->heap->earlier_epoch));
    if (UNLIKELY(found->state > STATE_EPOCH)) {
        mark_unusual(t, found);
        return false;
    }
    count_in_block(found);
    found->state = t->epoch;
    return true;
}

static __attribute__((noinline)) void mark_gray(weft_tracer *t, object *found)
{
    if (UNLIKELY(t->holder))
        t->heap->report_missing_barrier(t->holder, found, t->heap->options.data);
    if (mark_plainly(t, found) && !t->heap->layouts[found->layout].is_leaf)
        t->has_overflowed |= !list_push(&t->gray, found);
}

static inline void mark(weft_tracer *t, object *found)
{
    if (found && !is_marked(t, found))
        mark_gray(t, found);
}

/* ---- References that are known as such ---- */

bool weft_tracer_is_major(const weft_tracer *t)
{
    return t->is_major;
}

void weft_trace_object(weft_tracer *t, const void *start)
{
    t->work++;
    mark(t, (object *)start);
}

static __attribute__((noinline)) void mark_words(weft_tracer *t, const uint64_t *words,
                                                 size_t count)
{
    for (size_t i = 0; i < count; i++)
        mark(t, referent(&t->words, words[i]));
}

static inline void trace_words(weft_tracer *t, const uint64_t *words, size_t count)
{
    const void **next = t->front.next;
    t->work += count;
    if (UNLIKELY((ptrdiff_t)count > t->front.end - next)) {
        mark_words(t, words, count);
        return;
    }
    const weft_word_format format = t->words;
    for (size_t i = 0; i < count; i++) { /* without a branch, since none could be predicted */
        uint64_t word = words[i];
        uintptr_t address = word & ~format.tag_bits;
        *next = (const void *)address;
        next += (word < format.limit) & !(word & format.immediate_bits) & (address != 0);
    }
    t->front.next = next;
}

void weft_trace_words(weft_tracer *t, const uint64_t *words, size_t count)
{
    trace_words(t, words, count);
}

void weft_trace_fields(weft_tracer *t, const void *start, const uint32_t *offsets, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        trace_words(t, (const uint64_t *)((const uint8_t *)start + offsets[i]), 1);
}

/* ---- Objects ---- */

word_range items_of(const weft_heap *heap, object *each)
{
    const weft_object_layout *described = &heap->layouts[each->layout].described;
    if (described->items == WEFT_NO_ITEMS)
        return (word_range){0};
    return (word_range){(uint64_t *)((uint8_t *)each + described->items_offset),
                        *(const uint32_t *)((uint8_t *)each + described->count_offset),
                        described->items};
}

void trace_range(weft_tracer *t, word_range range)
{
    if (range.kind != WEFT_STRONG_ITEMS)
        defer_weak_range(t, range);
    else if (range.count <= SLICE_WORDS || t->holder || !list_push(&t->gray_ranges, range))
        weft_trace_words(t, range.words, range.count);
}

void trace_fixed_part(weft_tracer *t, object *each)
{
    const weft_object_layout *described = &t->heap->layouts[each->layout].described;
    t->work += WORDS_PER_OBJECT;
    if (described->field_count)
        weft_trace_fields(t, each, described->fields, described->field_count);
    if (described->trace)
        described->trace(t, each, t->heap->options.data);
}

void trace_object(weft_tracer *t, object *each)
{
    if (UNLIKELY(each->state & STATE_AWAITED)) {
        each->state &= (uint8_t)~STATE_AWAITED;
        release_waiters(t, each);
    }
    trace_fixed_part(t, each);
    word_range items = items_of(t->heap, each);
    if (items.count)
        trace_range(t, items);
}

/* The same as trace_object, with the two commonest kinds of layout first. */
static inline void trace_marked(weft_tracer *t, const layout *shape, object *each)
{
    const weft_object_layout *described = &shape->described;
    if (shape->has_only_callback) {
        described->trace(t, each, t->heap->options.data);
        return;
    }
    if (shape->has_only_items) {
        uint32_t count = *(const uint32_t *)((uint8_t *)each + described->count_offset);
        if (count <= SLICE_WORDS) {
            trace_words(t, (const uint64_t *)((uint8_t *)each + described->items_offset), count);
            return;
        }
    }
    if (!shape->is_leaf)
        trace_object(t, each);
}

/* Visits what is pending, and what that leads to, until nothing is left or the work has reached
 * `end`. A ring holds the objects that the processor is fetching. */
static void visit_pending(weft_tracer *t, uint64_t end)
{
    enum { DISTANCE = 16, TYPICAL_SIZE = 56 };
    const layout *layouts = t->heap->layouts;
    object *ring[DISTANCE];
    for (size_t entered = 0, left = 0;;) {
        if (t->front.next > t->pending && t->work < end) {
            object *found = (object *)*--t->front.next;
            ring[entered++ % DISTANCE] = found;
            __builtin_prefetch(found, 1);
            __builtin_prefetch((const void *)((uintptr_t)found + TYPICAL_SIZE));
            __builtin_prefetch(block_of(found), 1);
            if (entered - left < DISTANCE)
                continue;
        } else if (entered == left) {
            return;
        }
        object *each = ring[left++ % DISTANCE];
        if (!is_marked(t, each) && mark_plainly(t, each)) {
            t->work += WORDS_PER_OBJECT;
            trace_marked(t, &layouts[each->layout], each);
        }
    }
}

/* Several at a time, which gives the processor enough to fetch. */
static void trace_gray(weft_tracer *t)
{
    enum { BATCH = 32 };
    for (uint32_t i = 0; i < BATCH && t->gray.count; i++)
        trace_object(t, t->gray.items[--t->gray.count]);
}

static void trace_slice(weft_tracer *t)
{
    word_range *last = &t->gray_ranges.items[t->gray_ranges.count - 1];
    const uint64_t *words = last->words;
    uint32_t count = MIN(last->count, SLICE_WORDS);
    last->words += count;
    last->count -= count;
    t->gray_ranges.count -= last->count == 0;
    weft_trace_words(t, words, count);
}

bool drain(weft_tracer *t, uint64_t budget)
{
    for (uint64_t end = t->work + MIN(budget, UINT64_MAX - t->work); t->work < end;) {
        if (t->front.next > t->pending) {
            visit_pending(t, end);
        } else if (t->gray.count) {
            trace_gray(t);
        } else if (t->gray_ranges.count) {
            trace_slice(t);
        } else if (t->has_overflowed) {
            t->has_overflowed = false;
            retrace_marked(t->heap);
        } else {
            return true;
        }
    }
    return false;
}

/* ---- Words that may be anything ---- */

typedef struct sighting {
    region *region;
    object *object; /* NULL if the word leads to none */
} sighting;

static sighting look_up(weft_tracer *t, uint64_t word)
{
    uintptr_t address = word & ~t->words.tag_bits;
    region *around = word < t->words.limit ? find_region(&t->heap->space, address) : NULL;
    t->work += WORDS_PER_OBJECT;
    return (sighting){around, find_object(t->heap, around, address)};
}

void weft_trace_ambiguous(weft_tracer *t, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mark(t, look_up(t, words[i]).object);
}

static void trace_frame_word(uint64_t *word, void *tracer)
{
    weft_trace_ambiguous(tracer, word, 1);
}

/* Their words are looked up, since the frames may be those of another heap's language. */
void trace_compiled_frames(weft_tracer *t)
{
    weft_walk_references(trace_frame_word, t);
}

/* Dirtying a large object has all of it read again, so that is done only if C's frames have held it
 * ever since it was made. */
static void hold(weft_tracer *t, sighting found)
{
    weft_heap *heap = t->heap;
    mark(t, found.object);
    if (heap->layouts[found.object->layout].is_leaf)
        return;
    if (found.region->is_chunk) {
        weft_heap_note_store(heap, found.object);
    } else if (!found.region->is_old || found.region->held_at + 1 == heap->root_scans) {
        found.region->held_at = heap->root_scans;
        weft_heap_note_stores(heap, found.object, found.region->size);
    }
}

/* Code that reads text often keeps only the address just past its end, so that counts as inside.
 * But not for an object with references: each pointer would keep its neighbour, and all that this
 * leads to. */
static void trace_c_word(weft_tracer *t, uint64_t word)
{
    sighting found = look_up(t, word);
    if (found.object)
        hold(t, found);
    if (word & t->words.tag_bits || (found.object && (uintptr_t)found.object != word))
        return;
    found = look_up(t, word - 1);
    if (found.object && t->heap->layouts[found.object->layout].is_leaf)
        hold(t, found);
}

__attribute__((no_sanitize("address", "thread"))) void
weft_trace_c_frames(weft_tracer *t, const void *lowest, const void *end)
{
    for (const uint64_t *word = lowest; word < (const uint64_t *)end; word++) {
        trace_c_word(t, *word);
#ifdef __SANITIZE_ADDRESS__ /* it may have moved locals to a stack of its own */
        void *first;
        void *last;
        if (__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)*word, &first,
                                         &last))
            for (const uint64_t *moved = first; moved < (const uint64_t *)last; moved++)
                trace_c_word(t, *moved);
#endif
    }
}
