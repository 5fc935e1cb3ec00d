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

static js_shared_entry *shared_entry(js_vm *vm, const js_shape *shape, js_key key, bool for_set)
{
    uint32_t hash = js_key_hash((js_key){key.bits ^ (uintptr_t)shape << 3});
    js_shared_cache *shared = vm->shared_cache;
    return for_set ? &shared->sets[hash % COUNT_OF(shared->sets)]
                   : &shared->gets[hash % COUNT_OF(shared->gets)];
}

static inline const js_cache_entry *search(js_vm *vm, const js_cache *cache, const js_shape *shape,
                                           bool for_set)
{
    if (applies(vm, &cache->entry, shape))
        return &cache->entry;
    if (cache->misses >= JS_MEGAMORPHIC_MISSES) {
        const js_shared_entry *shared = shared_entry(vm, shape, cache->key, for_set);
        bool hit = js_key_equals(shared->key, cache->key) && applies(vm, &shared->entry, shape);
        return hit ? &shared->entry : NULL;
    }
    if (cache->older)
        for (uint32_t i = 0; i < JS_OLDER_ENTRIES; i++)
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

static void remember(js_vm *vm, js_cache *cache, js_cache_entry entry, bool for_set)
{
    if (js_shape_is_unique(entry.shape)) {
        bool is_own = entry.access == JS_ACCESS_OWN;
        entry.shape->cell.flags |= is_own ? JS_SHAPE_SLOTS_CACHED : JS_SHAPE_ABSENCE_CACHED;
    }
    if (cache->misses >= JS_MEGAMORPHIC_MISSES) {
        *shared_entry(vm, entry.shape, cache->key, for_set) = (js_shared_entry){cache->key, entry};
        vm->shared_cache->is_used = true;
    } else if (js_shape_is_unique(entry.shape)
                   ? first_is_worth_keeping(vm, cache, entry.shape)
                   : cache->entry.shape && cache->entry.shape != entry.shape) {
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
    } else if (cache->misses + 1 >= JS_MEGAMORPHIC_MISSES) { /* the shared table is not for these */
        cache->entry.shape = NULL;
    }
    if (!search(vm, cache, entry.shape, false))
        remember(vm, cache, entry, false);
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

static js_value *slot_of(const js_cache_entry *entry, const js_object *object)
{
    return &(entry->holder ? entry->holder : object)->slots[entry->slot];
}

static inline __attribute__((always_inline)) js_value
get_by_entry(js_vm *vm, const js_cache_entry *entry, const js_object *object, js_value receiver)
{
    if (entry->access == JS_ACCESS_ABSENT)
        return JS_UNDEFINED;
    js_value value = *slot_of(entry, object);
    return entry->access == JS_ACCESS_ACCESSOR ? js_call_getter(vm, value, receiver) : value;
}

static __attribute__((noinline)) js_value get_and_remember(js_vm *vm, js_cache *cache,
                                                           js_object *object, js_value base)
{
    js_cache_entry entry;
    uint32_t attributes;
    if (object->cell.flags & JS_OBJECT_LAZY && js_key_is_exotic(vm, object, cache->key))
        js_function_materialize(vm, object);
    if (!locate(vm, object, cache->key, &entry, &attributes)) {
        cache->is_irregular = true;
        return js_get_of_value(vm, base, cache->key);
    }
    remember(vm, cache, entry, false);
    return get_by_entry(vm, &entry, object, base);
}

js_value js_cached_get(js_vm *vm, js_cache *cache, js_value base)
{
    js_object *object = js_as_object(base);
    if (UNLIKELY(!js_is_object(base))) {
        if (js_is_nullish(base) || js_key_equals(cache->key, vm->names.length))
            return js_get_of_value(vm, base, cache->key);
        object = js_prototype_of_primitive(vm, base);
    }
    const js_cache_entry *entry = search(vm, cache, object->shape, false);
    return entry ? get_by_entry(vm, entry, object, base)
                 : get_and_remember(vm, cache, object, base);
}

/* What a constructor has made, and is given its properties by name, is no dictionary. */
static bool is_large_instance(const js_vm *vm, const js_object *object)
{
    enum { MAX_INSTANCE_PROPERTIES = 1024 };
    const js_shape *shape = object->shape;
    return !js_shape_is_unique(shape) && js_shape_size(shape) >= JS_MAX_SHARED_PROPERTIES &&
           js_shape_size(shape) < MAX_INSTANCE_PROPERTIES && shape->prototype &&
           shape->prototype != vm->intrinsics[JS_OBJECT_PROTOTYPE];
}

static __attribute__((noinline)) void
set_and_remember(js_vm *vm, js_cache *cache, js_object *object, js_value value, js_refusal refusal)
{
    js_cache_entry entry;
    uint32_t attributes;
    bool is_cacheable = !(object->cell.flags & JS_OBJECT_LAZY) &&
                        locate(vm, object, cache->key, &entry, &attributes) &&
                        attributes & (JS_WRITABLE | JS_ACCESSOR);
    bool adds = is_cacheable && entry.access != JS_ACCESS_OWN && entry.access != JS_ACCESS_ACCESSOR;
    if (is_cacheable && !adds &&
        (entry.access != JS_ACCESS_OWN || js_note_overwrite(vm, object, entry.slot)))
        remember(vm, cache, entry, true);

    if (adds && is_large_instance(vm, object)) {
        js_reserve_slots(vm, object, js_shape_size(entry.shape) + 1);
        JS_STORE(vm, object->shape, js_shape_with(vm, entry.shape, cache->key, JS_PLAIN));
        js_store(vm, &object->slots[js_shape_size(entry.shape)], value);
    } else {
        js_set_with_receiver(vm, object, cache->key, value, js_object_value(object), refusal);
    }

    if (adds && object->shape->parent == entry.shape) {
        entry.access = JS_ACCESS_ADD;
        entry.slot = js_shape_size(entry.shape);
        entry.next_shape = object->shape;
        remember(vm, cache, entry, true);
    } else if (adds || !is_cacheable) {
        cache->is_irregular = true;
    }
}

void js_cached_set(js_vm *vm, js_cache *cache, js_value base, js_value value, js_refusal refusal)
{
    if (UNLIKELY(!js_is_object(base))) {
        js_set_of_value(vm, base, cache->key, value, refusal);
        return;
    }
    js_object *object = js_as_object(base);
    const js_cache_entry *found = search(vm, cache, object->shape, true);
    if (!found) {
        set_and_remember(vm, cache, object, value, refusal);
    } else if (found->access == JS_ACCESS_OWN) {
        js_store(vm, &object->slots[found->slot], value);
    } else if (found->access == JS_ACCESS_ACCESSOR) {
        js_call_setter(vm, *slot_of(found, object), cache->key, base, value, refusal);
    } else {
        js_cache_entry entry = *found; /* a collection empties the shared table */
        js_reserve_slots(vm, object, entry.slot + 1);
        js_store(vm, &object->slots[entry.slot], value);
        JS_STORE(vm, object->shape, entry.next_shape);
    }
}
