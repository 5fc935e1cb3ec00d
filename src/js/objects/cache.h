/* Inline caches: what a property access did for the shapes that it has met. They are also its
 * profile.
 *
 * An entry that depends on prototypes marks them as watched and notes the engine's prototype epoch,
 * which advances when a watched object changes shape. A site remembers a few shapes; beyond those
 * it uses a table that all sites share. */
#pragma once

#include "js/objects/bytecode.h"
#include "js/objects/shape.h"

typedef enum js_access {
    JS_ACCESS_OWN,
    JS_ACCESS_INHERITED,
    JS_ACCESS_ABSENT,
    JS_ACCESS_ACCESSOR, /* of the holder, or without one of the receiver */
    JS_ACCESS_ADD,
    JS_ACCESS_DEFINE, /* an addition that no prototype has a say in */
} js_access;

typedef struct js_cache_entry {
    js_shape *shape;
    uint32_t slot;
    js_access access;
    union {
        js_object *holder;
        js_shape *next_shape; /* after an addition */
    };
    uint64_t epoch;
} js_cache_entry;

enum { JS_OLDER_ENTRIES = 3, JS_MEGAMORPHIC_MISSES = 12 };

/* For a global name, `entry.holder` is the object whose shape is compared. */
typedef struct js_cache {
    js_cache_entry entry;
    js_key key;
    js_cache_entry *older; /* JS_OLDER_ENTRIES of them, or NULL */
    uint32_t misses;
    bool is_irregular; /* it has met what no entry can describe */
} js_cache;

/* Optimized code reads the entries for loads itself, so that those of data all work alike. */
typedef struct js_shared_entry {
    const js_shape *shape;
    js_key key;          /* with JS_SHARED_ACCESSOR, if that is what it leads to */
    uint64_t last_epoch; /* in which it holds */
    union {
        const js_object *holder; /* NULL for the receiver; an absent property has a stand-in */
        js_shape *next_shape;    /* of a store of data; NULL unless it adds */
    };
    uint32_t slot;
} js_shared_entry;

enum { JS_SHARED_GET_BITS = 12, JS_SHARED_SET_BITS = 11, JS_SHARED_ACCESSOR = 1 };
#define JS_SHARED_MULTIPLIER UINT32_C(0x9e3779b1)

/* Emptied by each major collection, and a root of the others. */
typedef struct js_shared_cache {
    js_shared_entry gets[1 << JS_SHARED_GET_BITS];
    js_shared_entry sets[1 << JS_SHARED_SET_BITS];

    /* A bit for each group of 64 entries, those of `gets` first. */
    uint64_t used[2];
    uint64_t changed[2]; /* since the last collection */
} js_shared_cache;

static inline uint32_t js_shared_index(const js_shape *shape, js_key key, bool for_set)
{
    uint32_t hash = (uint32_t)((uintptr_t)shape ^ key.bits) * JS_SHARED_MULTIPLIER;
    return hash >> (32 - (for_set ? JS_SHARED_SET_BITS : JS_SHARED_GET_BITS));
}

static inline js_shared_entry *js_shared_entries(js_shared_cache *shared, bool for_set)
{
    return for_set ? shared->sets : shared->gets;
}

static inline const js_shared_entry *js_search_shared(const js_vm *vm, const js_shape *shape,
                                                      js_key key, bool for_set)
{
    const js_shared_entry *entry =
        &js_shared_entries(vm->shared_cache, for_set)[js_shared_index(shape, key, for_set)];
    bool is_hit = entry->shape == shape && (entry->key.bits ^ key.bits) <= JS_SHARED_ACCESSOR &&
                  entry->last_epoch >= vm->prototype_epoch;
    return is_hit ? entry : NULL;
}

void js_trace_shared_cache(weft_tracer *tracer, js_shared_cache *shared);
void js_empty_shared_cache(js_shared_cache *shared);

/* These go by the shared table alone. The key is no index. */
js_value js_shared_get(js_vm *vm, js_value base, js_key key);
void js_shared_set(js_vm *vm, js_value base, js_key key, js_value value, js_refusal refusal);

/* For a load of that slot of an object with a unique shape. If the slot has kept one function or
 * plain object, that is likely to be a class, a namespace or an enumeration. It gets a unique shape
 * too, so that optimized code can take its properties for constants. */
void js_note_namespace(js_vm *vm, const js_object *holder, uint32_t slot);

static inline js_cache *js_cache_operand(js_instruction *instruction, uint32_t operand)
{
    return (js_cache *)((uint8_t *)instruction + instruction->operands[operand]);
}

/* For the instructions whose key is in a register, and which look at no prototype. */
void js_cache_own(js_vm *vm, js_cache *cache, js_key key, js_cache_entry entry);

js_value js_cached_get(js_vm *vm, js_cache *cache, js_value base);
void js_cached_set(js_vm *vm, js_cache *cache, js_value base, js_value value, js_refusal refusal);

/* The data property that an entry for the object's shape leads to, or NULL. */
static inline const js_value *js_entry_data(const js_vm *vm, const js_cache_entry *entry,
                                            const js_object *object)
{
    if (!UNLIKELY(entry->access != JS_ACCESS_OWN))
        return &object->slots[entry->slot];
    if (entry->access == JS_ACCESS_INHERITED && entry->epoch == vm->prototype_epoch)
        return &entry->holder->slots[entry->slot];
    return NULL;
}

static inline js_value js_cached_get_of_object(js_vm *vm, js_cache *cache, js_object *object)
{
    const js_value *data = NULL;
    if (object->shape == cache->entry.shape)
        data = js_entry_data(vm, &cache->entry, object);
    return data ? *data : js_cached_get(vm, cache, js_object_value(object));
}
