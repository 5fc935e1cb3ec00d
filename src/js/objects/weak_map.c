/* Linear probing by the key's address, at most three quarters full. The collector deletes an entry
 * just as js_weak_map_delete does. */

#include "js/objects/weak_map.h"

#include "js/objects/shape.h"

enum { MIN_CAPACITY = 8 };

typedef struct js_ephemeron {
    js_value key;   /* zero bits in a free entry, */
    js_value value; /* which ends a probe unless this is JS_HOLE */
} js_ephemeron;

/* The key's entry, or the free one that ends its probe. */
static js_ephemeron *probe(const js_weak_map *map, js_value key)
{
    for (uint32_t at = js_key_hash((js_key){key.bits});; at++) {
        js_ephemeron *entry = &map->entries[at & (map->capacity - 1)];
        if (js_identical(entry->key, key) || (!entry->key.bits && !js_is_hole(entry->value)))
            return entry;
    }
}

static js_ephemeron *find(const js_weak_map *map, js_value key)
{
    js_ephemeron *entry = map->capacity ? probe(map, key) : NULL;
    return entry && entry->key.bits ? entry : NULL;
}

static void rebuild(js_vm *vm, js_weak_map *map)
{
    size_t count = 0;
    for (uint32_t i = 0; i < map->capacity; i++)
        count += map->entries[i].key.bits != 0;
    size_t capacity = MIN_CAPACITY;
    while (capacity < 2 * count)
        capacity *= 2;
    js_ephemeron *fresh = (js_ephemeron *)js_allocate_items(vm, JS_KIND_EPHEMERONS, 2 * capacity);
    js_weak_map old = *map;
    JS_STORE(vm, map->entries, fresh);
    map->capacity = (uint32_t)capacity;
    map->used = (uint32_t)count;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key.bits)
            *probe(map, old.entries[i].key) = old.entries[i];
}

const js_value *js_weak_map_find(const js_weak_map *map, js_value key)
{
    const js_ephemeron *entry = find(map, key);
    return entry ? &entry->value : NULL;
}

void js_weak_map_put(js_vm *vm, js_weak_map *map, js_value key, js_value value)
{
    if (map->used >= map->capacity / 4 * 3)
        rebuild(vm, map);
    js_ephemeron *entry = probe(map, key);
    map->used += !entry->key.bits;
    js_store(vm, &entry->key, key);
    js_store(vm, &entry->value, value);
}

bool js_weak_map_delete(const js_weak_map *map, js_value key)
{
    js_ephemeron *entry = find(map, key);
    if (entry)
        *entry = (js_ephemeron){{0}, JS_HOLE};
    return entry;
}

void js_weak_map_mark(js_vm *vm, js_object *map)
{
    js_mark_allocation(vm, ((js_weak_map *)map)->entries);
}
