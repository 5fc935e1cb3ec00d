/* What the parts of the collector share. collect.c describes the method. */
#pragma once

#include "base/common.h"
#include "weft/heap.h"

/* ---- Objects ---- */

typedef struct object {
    uint8_t layout; /* 0 in a cell that is free */
    uint8_t state;
    uint8_t language[6];
} object;

/* An object is marked while its state holds the heap's epoch, so a new epoch unmarks all at once.
 * An object that was never marked has the epoch 0. */
enum {
    STATE_EPOCH = 63,
    STATE_AWAITED = 64, /* it is the key of an ephemeron whose value waits for it to be marked */
    STATE_LARGE = 128,
};

typedef struct layout {
    weft_object_layout described;
    uint32_t least_size; /* 0 unless it has been declared */
    bool has_only_callback;
    bool has_only_items; /* which are strong */
    bool is_leaf;        /* it has no references */
} layout;

/* ---- Lists that report a lack of memory, since the collector must go on without it ---- */

#define LIST(type)       \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* `items` with room for `wanted`, or unchanged and with its old capacity if there is no memory. */
void *list_grown(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define list_reserve(list, wanted)                                                                 \
    ((wanted) <= (list)->capacity ||                                                               \
     ((list)->items = list_grown((list)->items, &(list)->capacity, wanted, sizeof *(list)->items), \
      (wanted) <= (list)->capacity))

#define list_push(list, ...) \
    (list_reserve(list, (list)->count + 1) && ((list)->items[(list)->count++] = __VA_ARGS__, true))

/* ---- Space ---- */

enum {
    BLOCK_SIZE = 32 << 10,
    CHUNK_SIZE = 8 * BLOCK_SIZE,
    MAX_SMALL_SIZE = 4096,
    INLINE_CLASSES = WEFT_MAX_INLINE_SIZE / 8 + 1,
    SIZE_CLASS_COUNT = INLINE_CLASSES + 16,
    CARD_SIZE = 1 << WEFT_CARD_SHIFT,
    CARD_COUNT = 1 << (32 - WEFT_CARD_SHIFT),
};

enum { BITMAP_WORDS = BLOCK_SIZE / WEFT_MIN_OBJECT_SIZE / 64 };

/* The head of an aligned stretch of BLOCK_SIZE bytes, the rest of which is cells of one size. */
typedef struct block {
    struct block *next;
    uint32_t reciprocal; /* of the cells' size, times 2^32 and rounded up */
    uint16_t cell_size;  /* 0 while it is spare */
    uint16_t capacity;
    uint16_t mark_count;
    uint16_t earlier_mark_count; /* as it was when allocation came to this block */
    uint16_t
        swept_count;  /* of the cells at its start that allocation has passed since a collection */
    bool is_zeroed;   /* from `swept_count` on */
    bool is_released; /* its pages are back with the system */

    /* A bit for each marked cell, so that no dead cell is ever read. While a major collection
     * marks, the second has the cells that were marked before it. */
    uint64_t marks[BITMAP_WORDS];
    uint64_t earlier_marks[BITMAP_WORDS];
} block;

typedef struct size_class {
    block *current;
    block *waiting; /* those with enough free cells to be worth a sweep */
} size_class;

/* A chunk of blocks, or one large object. */
typedef struct region {
    uint8_t *start;
    size_t size;
    uint32_t held_at; /* of an object: the last scan of the roots that found it new in C's frames */
    bool is_chunk;
    bool is_old;   /* of an object: it has survived a collection */
    bool is_dirty; /* while cards are scanned */
} region;

typedef struct space {
    weft_heap_run larger_runs[SIZE_CLASS_COUNT - INLINE_CLASSES];
    size_class classes[SIZE_CLASS_COUNT];
    block *used; /* allocated from since the last collection */
    block *spare;
    LIST(region) regions; /* the first `sorted_count` by rising address */
    size_t sorted_count;
    size_t size; /* of the blocks that are not spare, and the large objects */
    size_t resident_size;
} space;

/* ---- Marking ---- */

typedef struct word_range {
    uint64_t *words;
    uint32_t count;
    weft_items kind;
} word_range;

typedef struct word_pair {
    uint64_t *key;
    uint64_t *value;
} word_pair;

typedef struct object_pair {
    object *key;
    const object *value;
} object_pair;

typedef struct waiter {
    object_pair pair;
    size_t next; /* in its bucket, counted from 1 */
} waiter;

/* Longer arrays are traced a slice at a time, which bounds both the gray list and a step. */
enum { SLICE_WORDS = 512, MAX_PENDING = 2 * SLICE_WORDS };

struct weft_tracer {
    weft_tracer_front front; /* in `pending`; it offers no room to the checker */
    weft_heap *heap;
    weft_word_format words; /* with the true limit in place of 0 */
    uint8_t epoch;
    bool is_major;
    bool has_overflowed;  /* something is marked that is on no list, and has not been traced */
    const object *holder; /* only while the checker is tracing it */
    uint64_t work;        /* in words */

    const void *pending[MAX_PENDING]; /* a stack of references, whose objects may be unmarked */
    LIST(object *) gray;              /* marked, and yet to be traced */
    LIST(word_range) gray_ranges;
    LIST(word_range) weak_ranges;
    size_t previewed_ranges;  /* how far drain_with_ephemerons has come: whole ranges, */
    uint32_t previewed_words; /* and words of the next one */
    LIST(word_pair) ephemerons;
    LIST(object_pair) conditions; /* from weft_trace_while */
    LIST(waiter) waiters;
    size_t *buckets;
    size_t bucket_count;
};

typedef struct finalizer {
    object *object;
    weft_finalizer *run;
} finalizer;

/* The cards follow at WEFT_CARDS_OFFSET. */
struct weft_heap {
    weft_heap_front front;
    weft_tracer tracer;
    space space;
    weft_heap_options options;
    weft_heap_statistics statistics;
    size_t limit;
    weft_status failure;

    size_t allocated; /* bytes, since the last collection or step */
    size_t allowance; /* how many of those start the next */
    size_t extra_young_size;
    size_t promoted;        /* bytes that have become old since the last major collection */
    size_t old_allowance;   /* how many of those start the next */
    size_t turnover;        /* the most that recent ones have freed */
    size_t size_when_full;  /* of the space, after the last major collection */
    bool old_objects_churn; /* the last major collection freed most of what had been added */
    bool skips_minor;       /* the next collection is a major one */
    uint64_t step_work;
    uint64_t work_before_major;
    uint32_t root_scans;
    uint8_t earlier_epoch; /* differs from the tracer's only while a major collection marks */
    uint32_t pauses;
    weft_collection stress;
    weft_missing_barrier_callback *report_missing_barrier;

    LIST(finalizer) finalizers;
    size_t old_finalizer_count; /* those of old objects come first */
    uint32_t last_layout;
    layout layouts[WEFT_MAX_LAYOUT + 1];
};

static inline block *block_of(const void *small)
{
    return (block *)((uintptr_t)small & ~(uintptr_t)(BLOCK_SIZE - 1));
}

static inline uint8_t *block_cells(block *owner)
{
    return (uint8_t *)(owner + 1);
}

static inline object *cell_at(block *owner, uint32_t index)
{
    return (object *)(block_cells(owner) + (size_t)index * owner->cell_size);
}

/* The index of the cell around an address that lies behind the block's head. */
static inline uint32_t cell_index(block *owner, const void *place)
{
    return (uint32_t)((uint64_t)((const uint8_t *)place - block_cells(owner)) * owner->reciprocal >>
                      32);
}

static inline bool has_mark(const block *owner, uint32_t index)
{
    return owner->marks[index / 64] >> index % 64 & 1;
}

/* Declares `each`, and runs through the blocks of a chunk. */
#define for_each_block(each, chunk)                                                            \
    for (block *each = (block *)(chunk)->start; (uint8_t *)each < (chunk)->start + CHUNK_SIZE; \
         each = (block *)((uint8_t *)each + BLOCK_SIZE))

static inline uint8_t *card_of(const weft_heap *heap, const void *place)
{
    return (uint8_t *)heap + WEFT_CARDS_OFFSET + ((uint32_t)(uintptr_t)place >> WEFT_CARD_SHIFT);
}

static inline bool is_marked(const weft_tracer *t, const object *each)
{
    return (each->state & STATE_EPOCH) == t->epoch;
}

static inline bool is_marking(const weft_heap *heap)
{
    return heap->earlier_epoch != heap->tracer.epoch;
}

/* A bit for each of the block's cells from `64 * word` on that has survived a collection, and is
 * not known to have died since. */
static inline uint64_t old_cells(const weft_heap *heap, const block *owner, uint32_t word)
{
    return owner->marks[word] | (is_marking(heap) ? owner->earlier_marks[word] : 0);
}

/* What a word refers to, or NULL. */
static inline object *referent(const weft_word_format *format, uint64_t word)
{
    bool refers = word < format->limit && !(word & format->immediate_bits);
    return refers ? (object *)(uintptr_t)(word & ~format->tag_bits) : NULL;
}

/* ---- space.c ---- */

/* These two give NULL, and set the heap's failure, if there is no room. */
block *take_block(weft_heap *heap);
object *take_large(weft_heap *heap, size_t size);
bool has_room(const weft_heap *heap, size_t size);
void make_spare(space *s, block *empty);
void sort_regions(space *s);

/* The region, or the object in it, that holds an address; else NULL. They require sorted regions.
 */
region *find_region(const space *s, uintptr_t address);
object *find_object(const weft_heap *heap, const region *around, uintptr_t address);

/* Gives the system the pages of an object that is about to be freed, or all spare blocks but for
 * `kept_size` bytes of them. The second lists the spare blocks anew. */
void release_large(const region *dead);
void release_spare_blocks(space *s, size_t kept_size);
void free_region(space *s, const region *dead);

/* ---- allocate.c ---- */

uint32_t class_of_size(size_t size);
void *allocate_or_raise(weft_heap *heap, uint64_t header, size_t size);

/* Has the next allocation of each size ask for a new run. */
void abandon_runs(weft_heap *heap);

/* ---- sweep.c ---- */

/* For the start of a major collection. */
void set_marks_aside(space *s);

/* Each frees what is not marked, and updates the heap's sizes. */
void sweep_young(weft_heap *heap);
void sweep_all(weft_heap *heap, bool is_thorough);

/* ---- mark.c ---- */

/* Traces an object whole; or, of a large one with items, all but those. */
void trace_object(weft_tracer *t, object *each);
void trace_fixed_part(weft_tracer *t, object *each);
word_range items_of(const weft_heap *heap, object *each);
void trace_range(weft_tracer *t, word_range range);

/* Traces until nothing is gray or pending, which it reports, or until so many words have been read.
 */
bool drain(weft_tracer *t, uint64_t budget);
void trace_compiled_frames(weft_tracer *t);

/* ---- weak.c ---- */

void defer_weak_range(weft_tracer *t, word_range range);
void release_waiters(weft_tracer *t, const object *key);

/* Like drain, but it also follows the pairs whose keys are marked, so that little is left to mark
 * when the weak ranges are settled. */
bool drain_with_ephemerons(weft_tracer *t, uint64_t budget);

/* Marks the values of live keys, and then clears what is weak and dead. Requires nothing gray. */
void settle_weak_ranges(weft_tracer *t);

/* ---- cards.c ---- */

typedef enum card_choice { DIRTY_CARDS, CLEAN_CARDS } card_choice;

/* Traces again the marked objects, and the parts of large ones, that lie on such cards. The second
 * choice is the checker's. */
void trace_cards(weft_heap *heap, card_choice choice);

/* Traces every marked object again, after a list has overflowed. */
void retrace_marked(weft_heap *heap);

/* ---- collect.c ---- */

void schedule_collections(weft_heap *heap, uint64_t traced_words);
void collect_if_due(weft_heap *heap);

/* For an allocation that has met the limit: the cheapest collection that may still help. Returns
 * false once `tried`, which starts as WEFT_COLLECT_NONE, has been all of them. */
bool collect_for_room(weft_heap *heap, weft_collection *tried);
