/* When to collect, and the order of a collection.
 *
 * The collector marks and sweeps, and has two generations although nothing moves: a mark is sticky,
 * so an object that has survived once stays marked, and is old (Demers and others, 1990).
 *
 * A minor collection marks from the roots and from the dirty cards, and stops at every marked
 * object. Say that the old array A holds the old object B, and that the program makes C and D, and
 * stores C into A. That dirties a card of A. The collection reads the card, passes B, and marks C.
 * It never sees D, whose cell is free again. Its time depends on the survivors alone.
 *
 * A major collection starts a new epoch, which unmarks everything, and then does the same. In a
 * large heap it stops marking after a budget, and goes on when the program has allocated some more.
 * Meanwhile the cards catch each store into an object that has been traced (Boehm, Demers and
 * Shenker, 1991). It ends with the first step that marks from the roots and the cards, and runs out
 * of work before it runs out of budget. */
#include "heap/heap.h"
#include "os/clock.h"
#include "os/stack.h"

enum {
    MIB = 1 << 20,

    /* Young objects get a quarter as much room as old ones take, within these bounds. They get more
     * while there are fewer than so many bytes of them for each word of the collector's work. */
    LEAST_YOUNG_SIZE = MIB,
    MOST_YOUNG_SIZE = 8 * MIB,
    OLD_PER_YOUNG = 4,
    LIMIT_PER_YOUNG = 8,
    BYTES_PER_CHEAP_WORD = 128,

    /* Reading a word of the roots or cards is paid for by allocating so many bytes. */
    BYTES_PER_ROOT_WORD = 16,

    /* Past the first size, a major collection takes steps. It marks several times as fast as the
     * program allocates, so the heap grows by that part meanwhile. */
    LARGEST_UNBROKEN_SIZE = 32 * MIB,
    BYTES_BETWEEN_STEPS = MIB / 2,
    MARKING_SPEED = 16,
    STEP_WORK = BYTES_BETWEEN_STEPS * MARKING_SPEED / 8,
    STRESSED_STEP_WORK = 256,

    TURNOVER_MEMORY = 16, /* in major collections */

    /* Marking leaves addresses on the stack, which a later frame of C might pass off as its own. */
    WIPED_STACK_SIZE = 2048,
};

static size_t young_allowance(const weft_heap *heap)
{
    size_t share = heap->statistics.live_size / OLD_PER_YOUNG + heap->extra_young_size;
    size_t most = MIN(heap->limit / LIMIT_PER_YOUNG, (size_t)MOST_YOUNG_SIZE);
    return MAX(MIN(share, most), (size_t)LEAST_YOUNG_SIZE);
}

/* The heap may double before the next major collection. Bytes that are not read count half. */
void schedule_collections(weft_heap *heap, uint64_t traced_words)
{
    size_t live_size = heap->statistics.live_size;
    size_t growth = (live_size + MIN(live_size, traced_words * 8)) / 2;
    heap->allowance = young_allowance(heap);
    growth -= MIN(growth, heap->allowance + growth / MARKING_SPEED);
    heap->old_allowance = MAX(growth, (size_t)LEAST_YOUNG_SIZE / 2);
    heap->size_when_full = heap->space.size;
}

/* ---- The phases ---- */

/* The cards go first, since what C's frames hold is to be dirty again afterwards. */
static void trace_from_roots(weft_heap *heap)
{
    sort_regions(&heap->space);
    heap->root_scans++;
    if (heap->report_missing_barrier)
        trace_cards(heap, CLEAN_CARDS);
    trace_cards(heap, DIRTY_CARDS);
    trace_compiled_frames(&heap->tracer);
    if (heap->options.trace_roots)
        heap->options.trace_roots(&heap->tracer, heap->options.data);
}

static void run_finalizers(weft_heap *heap)
{
    size_t kept = heap->tracer.is_major ? 0 : heap->old_finalizer_count;
    for (size_t i = kept; i < heap->finalizers.count; i++) {
        finalizer each = heap->finalizers.items[i];
        if (is_marked(&heap->tracer, each.object))
            heap->finalizers.items[kept++] = each;
        else
            each.run(each.object, heap->options.data);
    }
    heap->old_finalizer_count = heap->finalizers.count = kept;
}

static void finish_marking(weft_heap *heap)
{
    settle_weak_ranges(&heap->tracer);
    heap->earlier_epoch = heap->tracer.epoch;
    if (heap->options.forget_dead)
        heap->options.forget_dead(heap, heap->tracer.is_major, heap->options.data);
    run_finalizers(heap);
    abandon_runs(heap);
}

/* More room gives more objects the time to die. The first collections find the program's start. */
static void adapt_young_size(weft_heap *heap, uint64_t work)
{
    enum { STEP = MIB / 4, UNTYPICAL_COLLECTIONS = 4 };
    if (heap->statistics.minor_collections < UNTYPICAL_COLLECTIONS || heap->stress)
        return;
    if (work * BYTES_PER_CHEAP_WORD > heap->allocated)
        heap->extra_young_size = MIN(heap->extra_young_size + STEP, (size_t)MOST_YOUNG_SIZE);
    else if (work * BYTES_PER_CHEAP_WORD * 2 < heap->allocated)
        heap->extra_young_size -= MIN(heap->extra_young_size, (size_t)STEP);
}

/* In a cache or a queue, objects outlive a minor collection but not the next major one. Marking
 * them twice frees no memory sooner, so such a program goes without minor collections until then.
 */
static void skip_futile_collections(weft_heap *heap, size_t survived)
{
    heap->skips_minor = heap->old_objects_churn && survived > heap->allocated / 3 * 2;
    if (heap->skips_minor && heap->promoted < heap->old_allowance)
        heap->allowance = MAX(heap->allowance, heap->old_allowance - heap->promoted);
}

static void collect_young(weft_heap *heap)
{
    weft_tracer *t = &heap->tracer;
    uint64_t start = t->work;
    size_t promoted = heap->promoted;
    trace_from_roots(heap);
    size_t dirty_cards = t->gray_ranges.count + t->weak_ranges.count;
    size_t root_words = t->work - start + t->gray.count + dirty_cards * (CARD_SIZE / 8);
    drain(t, UINT64_MAX);
    finish_marking(heap);
    sweep_young(heap);
    adapt_young_size(heap, t->work - start);
    heap->statistics.minor_collections++;
    heap->allowance = MAX(young_allowance(heap), root_words * BYTES_PER_ROOT_WORD);
    skip_futile_collections(heap, heap->promoted - promoted);
}

static void start_major(weft_heap *heap)
{
    weft_tracer *t = &heap->tracer;
    t->epoch = (uint8_t)(t->epoch % STATE_EPOCH + 1);
    t->is_major = true;
    heap->work_before_major = t->work;
    heap->step_work = heap->stress ? STRESSED_STEP_WORK : STEP_WORK;
    heap->allowance = BYTES_BETWEEN_STEPS;
    set_marks_aside(&heap->space);
    trace_from_roots(heap);
}

/* Pages are dear to get again, so a program that frees as much time after time keeps them. */
static void finish_major(weft_heap *heap, bool is_thorough)
{
    size_t earlier_size = heap->statistics.live_size - heap->promoted;
    size_t size_with_garbage = heap->space.size;
    finish_marking(heap);
    sweep_all(heap, is_thorough);
    heap->old_objects_churn =
        !is_thorough && heap->statistics.live_size < earlier_size + heap->old_allowance / 4;
    heap->skips_minor = false;
    schedule_collections(heap, heap->tracer.work - heap->work_before_major);
    size_t kept_size = MAX(heap->allowance + heap->old_allowance, heap->turnover);
    release_spare_blocks(&heap->space, is_thorough ? heap->allowance : kept_size);
    heap->turnover -= heap->turnover / TURNOVER_MEMORY;
    heap->turnover = is_thorough ? 0 : MAX(heap->turnover, size_with_garbage - heap->space.size);
    heap->tracer.is_major = false;
    heap->statistics.major_collections++;
}

/* The budget doubles whenever the program has made more work than a step could do. */
static void take_step(weft_heap *heap)
{
    if (!is_marking(heap))
        start_major(heap);
    if (!drain_with_ephemerons(&heap->tracer, heap->step_work))
        return;
    trace_from_roots(heap);
    if (drain(&heap->tracer, heap->step_work))
        finish_major(heap, false);
    else
        heap->step_work *= 2;
}

/* Marks that an unfinished collection has set may be out of date, so that one is ended first. */
static void collect_all(weft_heap *heap, bool is_thorough)
{
    while (is_marking(heap))
        take_step(heap);
    start_major(heap);
    drain(&heap->tracer, UINT64_MAX);
    finish_major(heap, is_thorough);
}

/* A thorough collection leaves no free cell unused, and keeps few spare pages. */
static void collect(weft_heap *heap, weft_collection kind, bool is_thorough)
{
    if (heap->pauses || kind == WEFT_COLLECT_NONE)
        return;
    uint64_t start = nanoseconds();
    if (kind == WEFT_COLLECT_MAJOR)
        collect_all(heap, is_thorough);
    else if (kind == WEFT_COLLECT_STEP || is_marking(heap))
        take_step(heap);
    else
        collect_young(heap);
    heap->allocated = 0;
    if (heap->options.admit_size)
        heap->options.admit_size(heap->space.size, heap->options.data);
    os_wipe_stack(WIPED_STACK_SIZE);
    uint64_t pause = nanoseconds() - start;
    heap->statistics.nanoseconds += pause;
    heap->statistics.longest_pause = MAX(heap->statistics.longest_pause, pause);
}

/* ---- When ---- */

static weft_collection next_collection(const weft_heap *heap)
{
    /* Blocks that few objects hold are growth too. The young objects are yet to be sorted out. */
    size_t settled_size = heap->size_when_full + heap->allocated;
    size_t growth = MAX(heap->promoted, heap->space.size - MIN(heap->space.size, settled_size));
    if (is_marking(heap))
        return WEFT_COLLECT_STEP;
    if (growth < heap->old_allowance && !heap->skips_minor)
        return WEFT_COLLECT_MINOR;
    return heap->size_when_full > LARGEST_UNBROKEN_SIZE ? WEFT_COLLECT_STEP : WEFT_COLLECT_MAJOR;
}

void collect_if_due(weft_heap *heap)
{
    if (heap->stress) {
        weft_collection usual = next_collection(heap);
        collect(heap, usual == WEFT_COLLECT_MAJOR ? usual : heap->stress, false);
    } else if (heap->allocated >= heap->allowance) {
        /* Large objects come in few allocations, for which marking must still keep pace. */
        size_t steps = is_marking(heap) ? heap->allocated / BYTES_BETWEEN_STEPS : 1;
        do
            collect(heap, next_collection(heap), false);
        while (--steps > 0 && is_marking(heap));
    }
}

bool collect_for_room(weft_heap *heap, weft_collection *tried)
{
    if (*tried == WEFT_COLLECT_MAJOR || heap->pauses)
        return false;
    bool may_suffice = !is_marking(heap) && heap->allocated >= heap->allowance / 4;
    *tried = *tried == WEFT_COLLECT_NONE && may_suffice ? WEFT_COLLECT_MINOR : WEFT_COLLECT_MAJOR;
    collect(heap, *tried, true);
    return true;
}

void weft_heap_collect(weft_heap *heap, weft_collection kind)
{
    collect(heap, kind, true);
}

bool weft_heap_has_room(weft_heap *heap, size_t size)
{
    if (!has_room(heap, size) && size <= heap->limit)
        collect(heap, WEFT_COLLECT_MAJOR, true);
    return has_room(heap, size);
}

void weft_heap_pause(weft_heap *heap)
{
    collect_if_due(heap);
    heap->pauses++;
}

void weft_heap_resume(weft_heap *heap)
{
    heap->pauses -= heap->pauses > 0;
}
