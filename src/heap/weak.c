/* Weak references and ephemerons, which are settled once all else is marked.
 *
 * The value of an ephemeron may lead to the key of another: in k1 -> k2, k2 -> k3, ... only k1 is
 * marked at first. Going through all entries until nothing changes would take a round for each
 * link. So an entry whose key is unmarked waits in a table under that key, and a bit in the key's
 * header has marking look there. Each entry is then seen at most twice.
 *
 * Without memory for these tables, a weak reference counts as strong for one collection. */
#include "base/map.h"
#include "heap/heap.h"

#include <stdlib.h>

void defer_weak_range(weft_tracer *t, word_range range)
{
    if (t->holder && t->is_major)
        return; /* while marking goes on, the target of a weak word may well be unmarked */
    if (t->holder || !list_push(&t->weak_ranges, range))
        weft_trace_words(t, range.words, range.count);
}

void weft_trace_weak(weft_tracer *t, uint64_t *word)
{
    defer_weak_range(t, (word_range){word, 1, WEFT_WEAK_ITEMS});
}

void weft_trace_ephemeron(weft_tracer *t, uint64_t *key, uint64_t *value)
{
    if (t->holder ? t->is_major : list_push(&t->ephemerons, (word_pair){key, value}))
        return;
    weft_trace_words(t, key, 1);
    weft_trace_words(t, value, 1);
}

void weft_trace_while(weft_tracer *t, const void *owner, const void *start)
{
    if (is_marked(t, start) || (t->holder && t->is_major))
        return;
    if (t->holder || is_marked(t, owner) ||
        !list_push(&t->conditions, (object_pair){(object *)owner, start}))
        weft_trace_object(t, start);
}

/* ---- Values that wait for their keys ---- */

static size_t *bucket_of(const weft_tracer *t, const object *key)
{
    return &t->buckets[hash_number((uintptr_t)key) & (t->bucket_count - 1)];
}

static void link_waiter(weft_tracer *t, size_t index)
{
    size_t *bucket = bucket_of(t, t->waiters.items[index].pair.key);
    t->waiters.items[index].next = *bucket;
    *bucket = index + 1;
}

static bool reserve_bucket(weft_tracer *t)
{
    enum { LEAST_BUCKETS = 64 };
    if (t->waiters.count < t->bucket_count)
        return true;
    size_t count = MAX(4 * t->bucket_count, LEAST_BUCKETS);
    size_t *buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    free(t->buckets);
    t->buckets = buckets;
    t->bucket_count = count;
    for (size_t i = 0; i < t->waiters.count; i++)
        link_waiter(t, i);
    return true;
}

/* Keeps the value now if the key is marked or none, and else once it is. */
static void keep_with_key(weft_tracer *t, object_pair pair)
{
    t->work += 2;
    if (!pair.value || is_marked(t, pair.value))
        return;
    if (!pair.key || is_marked(t, pair.key) || !reserve_bucket(t) ||
        !list_push(&t->waiters, (waiter){.pair = pair})) {
        weft_trace_later(t, pair.value);
        return;
    }
    link_waiter(t, t->waiters.count - 1);
    pair.key->state |= STATE_AWAITED;
}

/* It unlinks them, so that a key of many entries does not hold up the others of its bucket. */
void release_waiters(weft_tracer *t, const object *key)
{
    for (size_t *link = bucket_of(t, key); *link;) {
        waiter *each = &t->waiters.items[*link - 1];
        if (each->pair.key == key) {
            weft_trace_later(t, each->pair.value);
            *link = each->next;
        } else {
            link = &each->next;
        }
    }
}

/* ---- Settling ---- */

/* The object of a word if it is not marked, else NULL. */
static object *unmarked_referent(const weft_tracer *t, uint64_t word)
{
    object *found = referent(&t->words, word);
    return found && !is_marked(t, found) ? found : NULL;
}

/* The entries of a hash table lead all over the heap, so each would wait for memory. */
static void fetch_ahead(const weft_tracer *t, word_range range, uint32_t at)
{
    enum { AHEAD = 16 };
    for (uint32_t i = at ? at + AHEAD : 0; i < MIN(at + AHEAD + 2, range.count); i++)
        __builtin_prefetch(referent(&t->words, range.words[i]));
}

static void trace_pair(weft_tracer *t, word_pair pair)
{
    keep_with_key(t,
                  (object_pair){referent(&t->words, *pair.key), referent(&t->words, *pair.value)});
}

static void trace_pairs(weft_tracer *t, word_range range)
{
    for (uint32_t i = 0; range.kind == WEFT_EPHEMERON_ITEMS && i + 1 < range.count; i += 2) {
        fetch_ahead(t, range, i);
        trace_pair(t, (word_pair){&range.words[i], &range.words[i + 1]});
    }
}

static void preview_slice(weft_tracer *t)
{
    word_range range = t->weak_ranges.items[t->previewed_ranges];
    uint32_t count = range.kind == WEFT_EPHEMERON_ITEMS ? range.count & ~1u : 0;
    uint32_t end = t->previewed_words + MIN(count - t->previewed_words, (uint32_t)SLICE_WORDS);
    for (uint32_t i = t->previewed_words; i < end; i += 2, t->work++) {
        fetch_ahead(t, range, i);
        if (!unmarked_referent(t, range.words[i]))
            weft_trace_words(t, &range.words[i + 1], 1);
    }
    t->previewed_ranges += end == count;
    t->previewed_words = end == count ? 0 : end;
}

bool drain_with_ephemerons(weft_tracer *t, uint64_t budget)
{
    for (uint64_t end = t->work + budget; t->work < end && drain(t, end - t->work);) {
        if (t->previewed_ranges == t->weak_ranges.count)
            return true;
        preview_slice(t);
    }
    return false;
}

static void clear_dead(const weft_tracer *t, word_range range)
{
    uint32_t width = range.kind == WEFT_EPHEMERON_ITEMS ? 2 : 1;
    for (uint32_t i = 0; i + width <= range.count; i += width) {
        fetch_ahead(t, range, i);
        if (unmarked_referent(t, range.words[i])) {
            range.words[i] = 0;
            range.words[i + width - 1] = t->words.cleared;
        }
    }
}

void settle_weak_ranges(weft_tracer *t)
{
    size_t ranges_done = 0;
    size_t pairs_done = 0;
    while (ranges_done < t->weak_ranges.count || pairs_done < t->ephemerons.count ||
           t->conditions.count) {
        while (t->conditions.count)
            keep_with_key(t, t->conditions.items[--t->conditions.count]);
        while (ranges_done < t->weak_ranges.count)
            trace_pairs(t, t->weak_ranges.items[ranges_done++]);
        while (pairs_done < t->ephemerons.count)
            trace_pair(t, t->ephemerons.items[pairs_done++]);
        drain(t, UINT64_MAX);
    }
    for (; t->ephemerons.count > 0; t->ephemerons.count--) {
        word_pair last = t->ephemerons.items[t->ephemerons.count - 1];
        if (unmarked_referent(t, *last.key))
            *last.key = *last.value = 0;
    }
    for (size_t i = 0; i < t->weak_ranges.count; i++)
        clear_dead(t, t->weak_ranges.items[i]);
    free(t->buckets);
    free(t->waiters.items);
    t->buckets = NULL;
    t->waiters.items = NULL;
    t->previewed_ranges = t->previewed_words = 0;
    t->weak_ranges.count = t->bucket_count = t->waiters.count = t->waiters.capacity = 0;
}
