/* A heap of objects with a generational collector, for any language. docs/heap.md is the manual,
 * and examples/embedding/heap.c a whole program.
 *
 * Objects never move, so their addresses may be hashed and built into code. Any allocation may
 * collect. The collector keeps what it can reach from the frames of compiled code on this thread,
 * and from the roots that the embedder lists. A heap serves one thread at a time.
 *
 * Most collections are minor: they look only at the objects that were made since the last one, and
 * at the places where a reference has been stored since then. So every store of a reference into an
 * object must be reported, by weft_store_reference in compiled code and by weft_heap_note_store in
 * C. The only stores that need no report are those into the newest object, before anything else
 * that may collect: an allocation, weft_heap_collect, weft_heap_has_room or weft_heap_pause. */
#ifndef WEFT_HEAP_H
#define WEFT_HEAP_H

#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_heap weft_heap;
typedef struct weft_tracer weft_tracer;

/* ---- Heaps ----------------------------------------------------------------------------------- */

/* How the language's 64-bit words refer to objects. A word is a reference if it is not zero, has
 * none of `immediate_bits`, and is below `limit`. Its address is what `tag_bits` leaves of it. All
 * zeros describe plain pointers. */
typedef struct weft_word_format {
    uint64_t immediate_bits;
    uint64_t limit; /* 0 for none */
    uint64_t tag_bits;
    uint64_t cleared; /* replaces a weak reference whose object has died; must be no reference */
} weft_word_format;

/* No callback of a heap may allocate from it, collect it or run compiled code. Each may be NULL. */
typedef struct weft_heap_options {
    weft_word_format words;

    /* Passes every root to one of the weft_trace_ functions. */
    void (*trace_roots)(weft_tracer *tracer, void *data);

    /* Runs once the collector knows what lives, and before it frees the rest. Here the embedder
     * removes dead objects from tables of its own, by asking weft_heap_is_live. */
    void (*forget_dead)(weft_heap *heap, bool is_major, void *data);

    /* Gives the error that ends the run when compiled code cannot allocate. By default it is
     * `cause`, which is WEFT_LIMIT or WEFT_OUT_OF_MEMORY, with a message. */
    weft_error *(*describe_exhaustion)(weft_status cause, void *data);

    /* For a limit that the heap shares with others. Before the heap grows, this is asked whether
     * weft_heap_size may become `size`, and a refusal is like meeting the limit. It is also told
     * the size after each collection, and then its answer is ignored. */
    bool (*admit_size)(size_t size, void *data);
    void *data;
} weft_heap_options;

WEFT_API weft_error *weft_heap_new(const weft_heap_options *options, weft_heap **heap);

/* Runs the finalizers of all remaining objects, and frees them. */
WEFT_API void weft_heap_free(weft_heap *heap);

/* The most bytes that the heap may hold; at first there is no limit. It may change at any time. */
WEFT_API void weft_heap_set_limit(weft_heap *heap, size_t limit);
WEFT_API size_t weft_heap_limit(const weft_heap *heap);

/* The bytes that count against the limit now, garbage included. */
WEFT_API size_t weft_heap_size(const weft_heap *heap);

/* Whether `size` more bytes would fit under the limit, after a major collection if one is needed.
 */
WEFT_API bool weft_heap_has_room(weft_heap *heap, size_t size);

/* ---- Layouts ----------------------------------------------------------------------------------
 *
 * An object is aligned to 8 bytes, and starts with a header of 8 bytes. The first byte is the
 * number of its layout, the second is the collector's, and the other six are the language's. They
 * have room for an address, so a language with many classes can give all of them one layout, whose
 * callback reads the class. */

enum { WEFT_MAX_LAYOUT = 255, WEFT_HEADER_LANGUAGE_SHIFT = 16 };

typedef enum weft_items {
    WEFT_NO_ITEMS = 0,
    WEFT_STRONG_ITEMS = 1,
    WEFT_WEAK_ITEMS = 2, /* each becomes the format's `cleared` word when its object dies */

    /* Pairs of a key and a value, in which the value is kept only while the key lives. When the key
     * dies, it becomes zero and the value `cleared`. */
    WEFT_EPHEMERON_ITEMS = 3,
} weft_items;

/* Where an object has words that may be references. Offsets are in bytes from its start. */
typedef struct weft_object_layout {
    const uint32_t *fields; /* the offsets of single words, in rising order; copied */
    uint32_t field_count;

    weft_items items;      /* an array of words behind the fields */
    uint32_t items_offset; /* where that array starts */
    uint32_t count_offset; /* of the uint32_t that says how many words it has */

    /* Finds any other references. It may meet an object whose words are still zero. A store into
     * memory that only this callback knows is reported with the object's own address. */
    void (*trace)(weft_tracer *tracer, void *object, void *data);
} weft_object_layout;

/* Declares layout `number`, from 1 to WEFT_MAX_LAYOUT, once. Refuses words that are not aligned,
 * or that overlap each other, the header or the count. */
WEFT_API weft_error *weft_heap_declare(weft_heap *heap, uint32_t number,
                                       const weft_object_layout *layout);

/* ---- Objects, from C ------------------------------------------------------------------------- */

/* An object of `size` bytes that are zero but for the header, whose second byte must be zero. NULL
 * if it does not fit under the limit, if the system has no memory, or if the layout is not declared
 * or does not fit in `size`; weft_heap_failure then says which. The heap stays usable. */
WEFT_API void *weft_heap_allocate(weft_heap *heap, uint64_t header, size_t size);

/* The same, but it never collects, and so may take the heap past its limit. This is for the few
 * small objects that a weft_object_maker is asked for. */
WEFT_API void *weft_heap_allocate_now(weft_heap *heap, uint64_t header, size_t size);

/* Why the last allocation failed: WEFT_LIMIT, WEFT_OUT_OF_MEMORY or WEFT_INVALID. */
WEFT_API weft_status weft_heap_failure(const weft_heap *heap);

/* The start of a heap, which compiled code and the inline functions below use. An object of up to
 * WEFT_MAX_INLINE_SIZE bytes is cut from a run of zeroed cells of its size. A store is reported by
 * setting the byte, called a card, that stands for the 512 bytes around its address. */
enum {
    WEFT_MIN_OBJECT_SIZE = 16,
    WEFT_MAX_INLINE_SIZE = 256,
    WEFT_CARD_SHIFT = 9,
    WEFT_CARDS_OFFSET = 1 << 15,
};

typedef struct weft_heap_run {
    uint8_t *next;
    uint8_t *end;
} weft_heap_run;

typedef struct weft_heap_front {
    weft_heap_run runs[WEFT_MAX_INLINE_SIZE / 8 + 1]; /* by size, in words */
    void *(*allocate_or_raise)(weft_heap *heap, uint64_t header, size_t size);
} weft_heap_front;

/* A zeroed cell whose header the caller fills in at once, or NULL if that takes weft_heap_allocate.
 * `size` is a multiple of 8, from WEFT_MIN_OBJECT_SIZE to WEFT_MAX_INLINE_SIZE. */
static inline void *weft_heap_try_allocate(weft_heap *heap, size_t size)
{
    weft_heap_run *run = &((weft_heap_front *)heap)->runs[size / 8];
    uint8_t *cell = run->next;
    if (cell == run->end)
        return NULL;
    run->next = cell + size;
    return cell;
}

/* Reports that the word at `place` has been given a reference. No allocation may come between the
 * store and the report. It is harmless to report a place outside the heap. */
static inline void weft_heap_note_store(weft_heap *heap, const void *place)
{
    ((uint8_t *)heap)[WEFT_CARDS_OFFSET + ((uint32_t)(uintptr_t)place >> WEFT_CARD_SHIFT)] = 1;
}

/* The same for `size` bytes, as after a memcpy. */
WEFT_API void weft_heap_note_stores(weft_heap *heap, const void *start, size_t size);

/* Has `finalize` called when the object has died, or when the heap is freed. It may read that
 * object, but no other. False if memory ran out. */
typedef void weft_finalizer(void *object, void *data);
WEFT_API bool weft_heap_add_finalizer(weft_heap *heap, void *object, weft_finalizer *finalize);

/* ---- Objects, from compiled code --------------------------------------------------------------
 *
 * `heap` is an i64 that holds the heap's address. Code that loads it from its context can serve any
 * number of heaps. */

/* As weft_heap_allocate, with i64s for `header` and `size`; the result has `type`, which is
 * WEFT_REF, or WEFT_I64 in a function with the flag WEFT_FUNCTION_BOXES_REFERENCES. The layout must
 * be declared and fit. A size up to WEFT_MAX_INLINE_SIZE mostly needs no call. If there
 * is no room, the run ends with an error.
 *
 * An object that never leaves its function may not be made at all. Its fields are then values, so
 * a reference in one must have the type WEFT_REF too, unless the function boxes references.
 * Unless it does, an object that seldom leaves may be made later, on the path where it does. */
WEFT_API weft_value weft_allocate(weft_builder *builder, weft_type type, weft_value heap,
                                  weft_value header, weft_value size);

/* Stores a ref or an i64 as weft_store does, and reports the store. weft leaves the report out
 * where it sees that the object is the newest, or that the value is zero. */
WEFT_API void weft_store_reference(weft_builder *builder, weft_value heap, weft_value address,
                                   int32_t offset, weft_value value, uint32_t access);

/* The report alone, for a store that has just been built. `value` is what was stored, or zero if
 * that is no reference; a type policy can give one or the other. */
WEFT_API void weft_write_barrier(weft_builder *builder, weft_value heap, weft_value address,
                                 int32_t offset, weft_value value);

/* ---- Collecting ------------------------------------------------------------------------------ */

typedef enum weft_collection {
    WEFT_COLLECT_NONE = 0,
    WEFT_COLLECT_MINOR =
        1, /* frees what has died since the last collection without surviving one */
    WEFT_COLLECT_MAJOR = 2, /* frees all that is dead, and gives spare memory back to the system */
    WEFT_COLLECT_STEP = 3,  /* starts a major collection, or takes it a small step further */
} weft_collection;

WEFT_API void weft_heap_collect(weft_heap *heap, weft_collection kind);

/* While it has been paused more often than resumed, the heap grows and does not collect. A pause
 * starts with any collection that is due. */
WEFT_API void weft_heap_pause(weft_heap *heap);
WEFT_API void weft_heap_resume(weft_heap *heap);

/* For `forget_dead`. */
WEFT_API bool weft_heap_is_live(const weft_heap *heap, const void *object);

/* For tests: makes every allocation start with a collection of this kind. */
WEFT_API void weft_heap_set_stress(weft_heap *heap, weft_collection kind);

/* For tests: has each collection look through the whole heap for references that were stored
 * without a report. `report` hears of each, and the target is kept. NULL ends the checking. */
typedef void weft_missing_barrier_callback(const void *holder, const void *target, void *data);
WEFT_API void weft_heap_set_checking(weft_heap *heap, weft_missing_barrier_callback *report);

typedef struct weft_heap_statistics {
    uint64_t minor_collections;
    uint64_t major_collections;
    uint64_t traced_words; /* a measure of the collector's work */
    size_t live_size;      /* in bytes, as the last collection left it */
    size_t resident_size;  /* what the heap has taken from the system, and not given back */
    uint64_t nanoseconds;
    uint64_t longest_pause; /* in nanoseconds */
} weft_heap_statistics;

WEFT_API weft_heap_statistics weft_heap_measure(const weft_heap *heap);

/* ---- Tracing ----------------------------------------------------------------------------------
 *
 * For `trace_roots` and for a layout's `trace`. */

/* Whether old objects may die in this collection. If not, a root that has not changed since the
 * last collection can be left out. */
WEFT_API bool weft_tracer_is_major(const weft_tracer *tracer);

/* Keeps an object, given the address of its start or NULL. */
WEFT_API void weft_trace_object(weft_tracer *tracer, const void *object);

/* The start of a tracer: room for references whose objects it has yet to look at. */
typedef struct weft_tracer_front {
    const void **next;
    const void **end;
} weft_tracer_front;

/* As weft_trace_object, for an address that is not NULL. The object is read only once the processor
 * has fetched it, so this is faster unless the object is one that many others refer to. */
static inline void weft_trace_later(weft_tracer *tracer, const void *object)
{
    weft_tracer_front *front = (weft_tracer_front *)tracer;
    if (front->next < front->end)
        *front->next++ = object;
    else
        weft_trace_object(tracer, object);
}

/* Keeps what those words refer to. */
WEFT_API void weft_trace_words(weft_tracer *tracer, const uint64_t *words, size_t count);
WEFT_API void weft_trace_fields(weft_tracer *tracer, const void *object, const uint32_t *offsets,
                                uint32_t count);

/* Makes a word `cleared` if nothing else keeps its object. The word lies in the object that is
 * being traced, or in a root that outlasts the heap. */
WEFT_API void weft_trace_weak(weft_tracer *tracer, uint64_t *word);

/* Keeps what `value` refers to only while something else keeps the object of `key`. When that dies,
 * both words become zero. They lie where a weak word may. This suits the entry of a cache. */
WEFT_API void weft_trace_ephemeron(weft_tracer *tracer, uint64_t *key, uint64_t *value);

/* Keeps `object` only while something else keeps `owner`. Both are addresses of objects' starts,
 * and weft_heap_is_live tells later what became of them. */
WEFT_API void weft_trace_while(weft_tracer *tracer, const void *owner, const void *object);

/* For words that may hold anything: keeps each object that one of them points at or into. */
WEFT_API void weft_trace_ambiguous(weft_tracer *tracer, const uint64_t *words, size_t count);

/* The same for a stretch of C's stack, which lets C code keep references in local variables. What
 * is found here counts as newly stored into. So C code need not report its stores into an object
 * that it has allocated, for as long as a local variable has pointed to it. An address just past
 * the end of an object counts only if that object has no references. */
WEFT_API void weft_trace_c_frames(weft_tracer *tracer, const void *lowest, const void *end);

#ifdef __cplusplus
}
#endif
#endif
