/* Filling and searching inline caches: all that lies behind a site's first entry. */

#include "js/objects/cache.h"

#include "js/objects/code.h"
#include "js/objects/property.h"

static bool applies(const js_vm *vm, const js_cache_entry *entry, const js_shape *shape)
{
    return entry->shape == shape &&
           (entry->access == JS_ACCESS_OWN || entry->access == JS_ACCESS_DEFINE ||
            entry->epoch == vm->prototype_epoch);
}

static inline const js_cache_entry *search(const js_vm *vm, const js_cache *cache,
                                           const js_shape *shape)
{
    if (applies(vm, &cache->entry, shape))
        return &cache->entry;
    for (uint32_t i = 0; cache->older && i < JS_OLDER_ENTRIES; i++)
        if (applies(vm, &cache->older[i], shape))
            return &cache->older[i];
    return NULL;
}

/* Whether the first entry could still be hit, by an object of another shape than this. */
static bool first_is_worth_keeping(const js_vm *vm, const js_cache *cache, const js_shape *shape)
{
    const js_shape *first = cache->entry.shape;
    return first && applies(vm, &cache->entry, first) && first->table != shape->table;
}

static void note_reliance(const js_cache_entry *entry)
{
    bool is_own = entry->access == JS_ACCESS_OWN;
    if (js_shape_is_unique(entry->shape))
        entry->shape->cell.flags |= is_own ? JS_SHAPE_SLOTS_CACHED : JS_SHAPE_ABSENCE_CACHED;
}

static void remember(js_vm *vm, js_cache *cache, js_cache_entry entry)
{
    note_reliance(&entry);
    bool keeps_first = js_shape_is_unique(entry.shape)
                           ? first_is_worth_keeping(vm, cache, entry.shape)
                           : cache->entry.shape && cache->entry.shape != entry.shape;
    if (keeps_first && cache->misses < JS_MEGAMORPHIC_MISSES) {
        if (!cache->older)
            cache->older = js_allocate_bytes(vm, JS_OLDER_ENTRIES * sizeof entry);
        cache->older[cache->misses++ % JS_OLDER_ENTRIES] = cache->entry;
    }
    JS_STORE(vm, cache->entry, entry);
}

void js_cache_own(js_vm *vm, js_cache *cache, js_key key, js_cache_entry entry)
{
    if (!js_key_equals(cache->key, key)) {
        JS_STORE(vm, *cache, (js_cache){.key = key, .is_irregular = cache->key.bits != 0});
    }
    if (!search(vm, cache, entry.shape))
        remember(vm, cache, entry);
}

/* Describes where `key` is for objects of this one's shape, and gives its attributes. False if the
 * shape does not decide that. */
static bool locate(js_vm *vm, js_object *object, js_key key, js_cache_entry *entry,
                   uint32_t *attributes)
{
    *entry = (js_cache_entry){object->shape, 0, JS_ACCESS_ABSENT, {NULL}, vm->prototype_epoch};
    *attributes = JS_PLAIN;
    for (js_object *holder = object; holder; holder = holder->shape->prototype) {
        if (js_key_is_exotic(vm, holder, key))
            return false;
        if (holder != object) {
            if (!js_shape_is_unique(holder->shape))
                js_detach_shape(vm, holder);
            holder->cell.flags |= JS_OBJECT_WATCHED;
        }
        uint32_t slot = js_shape_find(holder->shape, key);
        if (slot == NO_INDEX)
            continue;
        if (js_shape_property(holder->shape, slot)->attributes & JS_DEFERRED) {
            vm->hooks.install_global(vm, key);
            return locate(vm, object, key, entry, attributes);
        }
        *attributes = js_shape_property(holder->shape, slot)->attributes;
        entry->slot = slot;
        entry->holder = holder == object ? NULL : holder;
        entry->access = *attributes & JS_ACCESSOR ? JS_ACCESS_ACCESSOR
                        : holder == object        ? JS_ACCESS_OWN
                                                  : JS_ACCESS_INHERITED;
        break;
    }
    return true;
}

/* ---- The shared table ------------------------------------------------------------------------ */

enum { GROUP_SIZE = 64 };
_Static_assert(1 << JS_SHARED_GET_BITS == GROUP_SIZE * 64, "a word has a bit for each group");

static js_value undefined_slot = {JS_TAG_BITS(JS_TAG_SPECIAL)};
static const js_object holder_of_absent = {.slots = &undefined_slot};

static void share(js_vm *vm, js_key key, js_cache_entry entry, bool for_set)
{
    js_shared_cache *shared = vm->shared_cache;
    uint32_t index = js_shared_index(entry.shape, key, for_set);
    note_reliance(&entry);
    key.bits |= entry.access == JS_ACCESS_ACCESSOR ? JS_SHARED_ACCESSOR : 0;
    js_shared_entries(shared, for_set)[index] =
        (js_shared_entry){entry.shape,
                          key,
                          entry.access == JS_ACCESS_OWN ? UINT64_MAX : entry.epoch,
                          {entry.access == JS_ACCESS_ABSENT ? &holder_of_absent : entry.holder},
                          entry.slot};
    shared->used[for_set] |= UINT64_C(1) << index / GROUP_SIZE;
    shared->changed[for_set] |= UINT64_C(1) << index / GROUP_SIZE;
}

static void trace_group(weft_tracer *tracer, const js_shared_entry *first)
{
    for (const js_shared_entry *entry = first; entry < first + GROUP_SIZE; entry++) {
        if (!entry->shape)
            continue;
        weft_trace_object(tracer, entry->shape);
        weft_trace_object(tracer,
                          js_as_cell((js_value){entry->key.bits & ~(uint64_t)JS_SHARED_ACCESSOR}));
        if (entry->holder != &holder_of_absent)
            weft_trace_object(tracer, entry->holder);
    }
}

void js_trace_shared_cache(weft_tracer *tracer, js_shared_cache *shared)
{
    for (uint32_t for_set = 0; for_set <= 1 && !weft_tracer_is_major(tracer); for_set++) {
        for_each_bit (group, shared->changed[for_set])
            trace_group(tracer, js_shared_entries(shared, for_set) + group * GROUP_SIZE);
        shared->changed[for_set] = 0;
    }
}

void js_empty_shared_cache(js_shared_cache *shared)
{
    for (uint32_t for_set = 0; for_set <= 1; for_set++) {
        for_each_bit (group, shared->used[for_set])
            memset(js_shared_entries(shared, for_set) + group * GROUP_SIZE, 0,
                   GROUP_SIZE * sizeof(js_shared_entry));
        shared->used[for_set] = shared->changed[for_set] = 0;
    }
}

/* ---- Loads ----------------------------------------------------------------------------------- */

static js_value *slot_of(const js_object *holder, const js_object *object, uint32_t slot)
{
    return &(holder ? holder : object)->slots[slot];
}

static inline __attribute__((always_inline)) js_value
get_by_entry(js_vm *vm, const js_cache_entry *entry, const js_object *object, js_value receiver)
{
    if (entry->access == JS_ACCESS_ABSENT)
        return JS_UNDEFINED;
    js_value value = *slot_of(entry->holder, object, entry->slot);
    return entry->access == JS_ACCESS_ACCESSOR ? js_call_getter(vm, value, receiver) : value;
}

static bool is_sole_closure(const js_object *object)
{
    return js_kind_of(object) == JS_KIND_CLOSURE && !(object->cell.flags & JS_OBJECT_LAZY) &&
           ((const js_closure *)object)->code->closure_count == 1;
}

/* By custom, as in `Direction.FORWARD`. */
static bool names_constant(js_key key)
{
    js_value name = {key.bits};
    return js_is_string(name) && js_string_length(js_as_string(name)) > 1 &&
           js_string_at(js_as_string(name), 0) >= 'A' && js_string_at(js_as_string(name), 0) <= 'Z';
}

void js_note_namespace(js_vm *vm, const js_object *holder, uint32_t slot)
{
    js_value value = holder->slots[slot];
    if (!js_is_object(value) ||
        js_shape_property(holder->shape, slot)->overwrites >= JS_VOLATILE_OVERWRITES)
        return;
    js_object *object = js_as_object(value);
    bool is_plain = js_kind_of(object) == JS_KIND_OBJECT &&
                    object->shape->prototype == vm->intrinsics[JS_OBJECT_PROTOTYPE];
    bool has_members = false;
    for (uint32_t i = 0; is_plain && !has_members && i < js_shape_size(object->shape) &&
                         i < JS_MAX_SHARED_PROPERTIES;
         i++)
        has_members = js_is_object(object->slots[i]) ||
                      names_constant(js_shape_property(object->shape, i)->key);
    bool is_class = js_kind_of(object) == JS_KIND_CLOSURE && !(object->cell.flags & JS_OBJECT_LAZY);
    if ((has_members || is_class) && !js_shape_is_unique(object->shape))
        js_detach_shape(vm, object);
}

/* `cache` is NULL for the shared table. */
static __attribute__((noinline)) js_value get_and_remember(js_vm *vm, js_cache *cache, js_key key,
                                                           js_object *object, js_value base)
{
    js_cache_entry entry;
    uint32_t attributes;
    if (object->cell.flags & JS_OBJECT_LAZY && js_key_is_exotic(vm, object, key))
        js_function_materialize(vm, object);
    bool is_first = cache && !cache->entry.shape && !cache->is_irregular;
    if (is_first && is_sole_closure(object) && !js_shape_is_unique(object->shape))
        js_detach_shape(vm, object);
    if (!locate(vm, object, key, &entry, &attributes)) {
        if (cache)
            cache->is_irregular = true;
        return js_get_of_value(vm, base, key);
    }
    if (cache)
        remember(vm, cache, entry);
    else
        share(vm, key, entry, false);
    if (is_first && entry.access == JS_ACCESS_OWN && js_shape_is_unique(object->shape))
        js_note_namespace(vm, object, entry.slot);
    return get_by_entry(vm, &entry, object, base);
}

/* Where a lookup starts, or NULL if no cache can serve it. */
static inline js_object *first_holder(js_vm *vm, js_value base, js_key key)
{
    if (!UNLIKELY(!js_is_object(base)))
        return js_as_object(base);
    bool is_special = js_is_nullish(base) || js_key_equals(key, vm->names.length);
    return is_special ? NULL : js_prototype_of_primitive(vm, base);
}

js_value js_shared_get(js_vm *vm, js_value base, js_key key)
{
    js_object *object = first_holder(vm, base, key);
    if (!object)
        return js_get_of_value(vm, base, key);
    const js_shared_entry *entry = js_search_shared(vm, object->shape, key, false);
    if (!entry)
        return get_and_remember(vm, NULL, key, object, base);
    js_value value = *slot_of(entry->holder, object, entry->slot);
    return js_key_equals(entry->key, key) ? value : js_call_getter(vm, value, base);
}

js_value js_cached_get(js_vm *vm, js_cache *cache, js_value base)
{
    if (cache->misses >= JS_MEGAMORPHIC_MISSES)
        return js_shared_get(vm, base, cache->key);
    js_object *object = first_holder(vm, base, cache->key);
    if (!object)
        return js_get_of_value(vm, base, cache->key);
    const js_cache_entry *entry = search(vm, cache, object->shape);
    return entry ? get_by_entry(vm, entry, object, base)
                 : get_and_remember(vm, cache, cache->key, object, base);
}

/* ---- Stores ---------------------------------------------------------------------------------- */

/* What a constructor has made, and is given its properties by name, is no dictionary. */
static bool is_large_instance(const js_vm *vm, const js_object *object)
{
    enum { MAX_INSTANCE_PROPERTIES = 1024 };
    const js_shape *shape = object->shape;
    return !js_shape_is_unique(shape) && js_shape_size(shape) >= JS_MAX_SHARED_PROPERTIES &&
           js_shape_size(shape) < MAX_INSTANCE_PROPERTIES && shape->prototype &&
           shape->prototype != vm->intrinsics[JS_OBJECT_PROTOTYPE];
}

/* An object of some size that gains a key which no object like it has had, at a place that has seen
 * many: to go on sharing its shapes would only fill the tables. Those that a loop copies from one
 * source do not part from each other, so they keep theirs. */
static bool is_likely_dictionary(const js_vm *vm, const js_object *object, js_key key)
{
    enum { LEAST_SIZE = 8 };
    const js_shape *shape = object->shape;
    bool is_plain = !shape->prototype || shape->prototype == vm->intrinsics[JS_OBJECT_PROTOTYPE];
    return is_plain && !js_shape_is_unique(shape) && js_shape_size(shape) >= LEAST_SIZE &&
           shape->table->count > js_shape_size(shape) &&
           !js_find_shape_with(vm, shape, key, JS_PLAIN);
}

static void remember_store(js_vm *vm, js_cache *cache, js_key key, js_cache_entry entry)
{
    if (cache)
        remember(vm, cache, entry);
    else
        share(vm, key, entry, true);
}

static __attribute__((noinline)) void set_and_remember(js_vm *vm, js_cache *cache, js_key key,
                                                       js_object *object, js_value value,
                                                       js_refusal refusal)
{
    js_cache_entry entry;
    uint32_t attributes;
    bool is_cacheable = !(object->cell.flags & JS_OBJECT_LAZY) &&
                        locate(vm, object, key, &entry, &attributes) &&
                        attributes & (JS_WRITABLE | JS_ACCESSOR);
    bool adds = is_cacheable && entry.access != JS_ACCESS_OWN && entry.access != JS_ACCESS_ACCESSOR;
    if (is_cacheable && !adds &&
        (entry.access != JS_ACCESS_OWN || js_note_overwrite(vm, object, entry.slot)))
        remember_store(vm, cache, key, entry);

    if (adds && !cache && is_likely_dictionary(vm, object, key))
        js_detach_shape(vm, object);
    if (adds && is_large_instance(vm, object)) {
        js_reserve_slots(vm, object, js_shape_size(entry.shape) + 1);
        JS_STORE(vm, object->shape, js_shape_with(vm, entry.shape, key, JS_PLAIN));
        js_store(vm, &object->slots[js_shape_size(entry.shape)], value);
    } else {
        js_set_with_receiver(vm, object, key, value, js_object_value(object), refusal);
    }

    if (adds && object->shape->parent == entry.shape) {
        entry.access = JS_ACCESS_ADD;
        entry.slot = js_shape_size(entry.shape);
        entry.next_shape = object->shape;
        remember_store(vm, cache, key, entry);
    } else if (cache && (adds || !is_cacheable)) {
        cache->is_irregular = true;
    }
}

static void add_by_entry(js_vm *vm, js_object *object, js_shape *next_shape, js_value value)
{
    uint32_t slot = js_shape_size(next_shape) - 1;
    if (slot >= object->cell.length)
        js_reserve_slots(vm, object, slot + 1);
    js_store(vm, &object->slots[slot], value);
    JS_STORE(vm, object->shape, next_shape);
}

void js_shared_set(js_vm *vm, js_value base, js_key key, js_value value, js_refusal refusal)
{
    if (UNLIKELY(!js_is_object(base))) {
        js_set_of_value(vm, base, key, value, refusal);
        return;
    }
    js_object *object = js_as_object(base);
    const js_shared_entry *found = js_search_shared(vm, object->shape, key, true);
    if (!found)
        set_and_remember(vm, NULL, key, object, value, refusal);
    else if (!js_key_equals(found->key, key))
        js_call_setter(vm, *slot_of(found->holder, object, found->slot), key, base, value, refusal);
    else if (found->next_shape)
        add_by_entry(vm, object, found->next_shape, value);
    else
        js_store(vm, &object->slots[found->slot], value);
}

void js_cached_set(js_vm *vm, js_cache *cache, js_value base, js_value value, js_refusal refusal)
{
    if (cache->misses >= JS_MEGAMORPHIC_MISSES || UNLIKELY(!js_is_object(base))) {
        js_shared_set(vm, base, cache->key, value, refusal);
        return;
    }
    js_object *object = js_as_object(base);
    const js_cache_entry *found = search(vm, cache, object->shape);
    if (!found)
        set_and_remember(vm, cache, cache->key, object, value, refusal);
    else if (found->access == JS_ACCESS_OWN)
        js_store(vm, &object->slots[found->slot], value);
    else if (found->access == JS_ACCESS_ACCESSOR)
        js_call_setter(vm, *slot_of(found->holder, object, found->slot), cache->key, base, value,
                       refusal);
    else
        add_by_entry(vm, object, found->next_shape, value);
}
