#include "js/jit/cases.h"

#include "js/objects/property.h"

/* ---- Lookups --------------------------------------------------------------------------------- */

js_lookup js_look_up(const js_translator *t, js_object *first, js_key key)
{
    for (js_object *holder = first; holder; holder = holder->shape->prototype) {
        if (js_is_cautious(t->unit) || !js_shape_is_unique(holder->shape) ||
            js_kind_is_typed_array(js_kind_of(holder)) || js_key_is_exotic(t->vm, holder, key))
            return (js_lookup){0};
        uint32_t slot = js_shape_find(holder->shape, key);
        if (slot == NO_INDEX)
            continue;
        uint32_t attributes = js_shape_property(holder->shape, slot)->attributes;
        return (js_lookup){!(attributes & JS_DEFERRED), holder, slot, attributes};
    }
    return (js_lookup){.is_known = true, .attributes = JS_PLAIN};
}

void js_rely_on_lookup(js_translator *t, js_object *first, js_key key, const js_lookup *found)
{
    for (js_object *each = first; each; each = each->shape->prototype) {
        js_rely_on(t, each, key);
        if (each == found->holder)
            break;
    }
}

bool js_is_volatile(const js_object *holder, uint32_t slot)
{
    return js_shape_property(holder->shape, slot)->overwrites >= JS_VOLATILE_OVERWRITES;
}

js_term js_value_of_lookup(js_translator *t, js_object *first, js_key key, const js_lookup *found)
{
    js_rely_on_lookup(t, first, key, found);
    if (!found->holder)
        return js_constant_term(t, JS_UNDEFINED);
    if (!js_is_volatile(found->holder, found->slot))
        return js_constant_term(t, found->holder->slots[found->slot]);
    return js_load_slot(t, js_constant_term(t, js_object_value(found->holder)), found->slot, key);
}

js_term js_get_of_known(js_translator *t, js_object *object, js_key key)
{
    js_lookup found = object ? js_look_up(t, object, key) : (js_lookup){0};
    if (!found.is_known || found.attributes & JS_ACCESSOR)
        return NO_TERM;
    return js_value_of_lookup(t, object, key, &found);
}

/* ---- The case of one shape ------------------------------------------------------------------- */

static const js_cache_entry *entry_for(const js_cache *cache, const js_shape *shape)
{
    if (cache->entry.shape == shape)
        return &cache->entry;
    for (uint32_t i = 0; cache->older && i < JS_OLDER_ENTRIES; i++)
        if (cache->older[i].shape == shape)
            return &cache->older[i];
    return NULL;
}

/* The entry that a cache would make for a shape that it has not met. Its shape is NULL if that
 * takes the object itself to tell. */
static js_cache_entry derive_entry(const js_translator *t, const js_property_access *a,
                                   js_shape *shape)
{
    js_key key = a->cache->key;
    bool is_ordinary =
        shape->object_kind <= JS_KIND_ERROR &&
        (shape->object_kind != JS_KIND_ARRAY || !js_key_equals(key, t->vm->names.length));
    if (js_shape_is_unique(shape) || !is_ordinary || js_key_is_index(key))
        return (js_cache_entry){0};
    uint32_t slot = js_shape_find(shape, key);
    if (slot != NO_INDEX) {
        uint32_t attributes = js_shape_property(shape, slot)->attributes;
        bool is_fit = a->use != JS_DEFINES_ANEW && !(attributes & JS_ACCESSOR) &&
                      (!a->stored.boxed.id || attributes & JS_WRITABLE);
        return (js_cache_entry){is_fit ? shape : NULL, slot, .access = JS_ACCESS_OWN};
    }
    if (a->use == JS_USES_OWN)
        return (js_cache_entry){0};
    if (a->use == JS_USES_ANY) {
        js_lookup found = js_look_up(t, shape->prototype, key);
        if (found.attributes & JS_ACCESSOR)
            return (js_cache_entry){shape, found.slot, JS_ACCESS_ACCESSOR, .holder = found.holder};
        if (!a->stored.boxed.id)
            return (js_cache_entry){shape, .access = JS_ACCESS_INHERITED};
    }
    js_shape *next =
        js_find_shape_with(t->vm, shape, key, js_key_is_private(key) ? JS_WRITABLE : JS_PLAIN);
    return (js_cache_entry){next ? shape : NULL, js_shape_size(shape),
                            a->use == JS_USES_ANY ? JS_ACCESS_ADD : JS_ACCESS_DEFINE,
                            .next_shape = next};
}

/* An accessor of the object's own is known only if the object is. */
static bool resolve_accessor(const js_translator *t, const js_property_access *a, js_case *found,
                             const js_cache_entry *entry)
{
    const js_object *holder = entry->holder ? found->inherited.holder : js_known_object(a->base);
    if (!holder || !t->can_call || !js_may_guess(a->at) ||
        (entry->holder ? !(found->inherited.attributes & JS_ACCESSOR)
                       : holder->shape != entry->shape))
        return false;
    found->accessors = holder->slots[entry->holder ? found->inherited.slot : entry->slot];
    js_value function =
        js_as_items(found->accessors)[a->stored.boxed.id ? JS_SETTER_ITEM : JS_GETTER_ITEM];
    return js_has_kind(function, JS_KIND_CLOSURE);
}

static bool resolve(const js_translator *t, const js_property_access *a, const js_shape *shape,
                    js_case *found)
{
    const js_cache_entry *cached = entry_for(a->cache, shape);
    js_cache_entry entry = cached ? *cached : derive_entry(t, a, (js_shape *)shape);
    *found = (js_case){{{shape}, 1}, entry.access, entry.slot, .inherited.is_known = true};
    if (!entry.shape)
        return false;
    if (entry.access == JS_ACCESS_ADD || entry.access == JS_ACCESS_DEFINE)
        found->next_shape = entry.next_shape;
    if (entry.access == JS_ACCESS_OWN || entry.access == JS_ACCESS_DEFINE)
        return true;
    if (entry.access != JS_ACCESS_ACCESSOR || entry.holder)
        found->inherited = js_look_up(t, shape->prototype, a->cache->key);
    if (!found->inherited.is_known)
        return false;
    if (entry.access == JS_ACCESS_ACCESSOR)
        return resolve_accessor(t, a, found, &entry);
    return !(found->inherited.attributes & JS_ACCESSOR) &&
           (entry.access != JS_ACCESS_ADD || found->inherited.attributes & JS_WRITABLE);
}

/* ---- All cases ------------------------------------------------------------------------------- */

static bool are_alike(const js_case *x, const js_case *y)
{
    if (x->next_shape || y->next_shape || !js_identical(x->accessors, y->accessors))
        return false;
    if (x->access == JS_ACCESS_OWN || y->access == JS_ACCESS_OWN)
        return x->access == y->access && x->slot == y->slot;
    return x->inherited.holder == y->inherited.holder &&
           (x->access != JS_ACCESS_ACCESSOR || x->inherited.holder);
}

static js_cases cases_for(const js_translator *t, const js_property_access *a,
                          const js_shapes *shapes, js_coverage coverage)
{
    js_cases all = {.coverage = coverage};
    for (uint32_t i = 0; i < shapes->count; i++) {
        js_case found;
        if (!resolve(t, a, shapes->items[i], &found)) {
            all.coverage = JS_COVERS_SOME;
            continue;
        }
        js_case *same = all.items;
        while (same < all.items + all.count && !are_alike(same, &found))
            same++;
        if (same == all.items + all.count)
            all.items[all.count++] = found;
        js_shapes_add(&same->shapes, shapes->items[i]);
        js_shapes_add(&all.shapes, shapes->items[i]);
    }
    return all;
}

/* Those that the base cannot have are left out. */
static js_shapes cached_shapes(const js_cache *cache, const js_fact *known)
{
    js_shapes seen = {.count = 0};
    if (cache->misses >= JS_MEGAMORPHIC_MISSES)
        return seen;
    for (uint32_t i = 0; i <= (cache->older ? JS_OLDER_ENTRIES : 0); i++) {
        const js_shape *shape = i == 0 ? cache->entry.shape : cache->older[i - 1].shape;
        if (shape && (!known || js_shapes_include(&known->shapes, shape)))
            js_shapes_add(&seen, shape);
    }
    return seen;
}

js_cases js_cases_of(const js_translator *t, const js_property_access *access)
{
    const js_cache *cache = access->cache;
    const js_fact *known = js_recall(t, JS_FACT_SHAPES, access->base, 0);
    js_shapes seen = cached_shapes(cache, known);
    js_coverage coverage = cache->is_irregular                ? JS_COVERS_SOME
                           : cache->misses > JS_OLDER_ENTRIES ? JS_COVERS_RECENT
                                                              : JS_COVERS_SEEN;
    js_cases expected = cases_for(t, access, &seen, coverage);
    if (!known)
        return expected;
    js_cases possible = cases_for(t, access, &known->shapes, JS_COVERS_POSSIBLE);
    bool is_guess_simpler = expected.coverage == JS_COVERS_SEEN && js_may_guess(access->at) &&
                            expected.count > 0 && expected.count < possible.count;
    return possible.coverage == JS_COVERS_POSSIBLE && !is_guess_simpler ? possible : expected;
}
