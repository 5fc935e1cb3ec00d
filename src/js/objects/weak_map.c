/* Linear probing by the key's address, at most three quarters full. */

#include "js/objects/weak_map.h"

#include "js/objects/shape.h"

enum { MIN_CAPACITY = 8 };

typedef struct js_ephemeron {
    const js_object *key; /* NULL in a free entry, */
    js_value value;       /* which ends a probe unless this is JS_HOLE */
} js_ephemeron;

/* The key's entry, or the free one that ends its probe. */
static js_ephemeron *probe(const js_weak_map *map, const js_object *key)
{
    for (uint32_t at = js_key_hash((js_key){(uintptr_t)key});; at++) {
        js_ephemeron *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || (!entry->key && !js_is_hole(entry->value)))
            return entry;
    }
}

static js_ephemeron *find(const js_weak_map *map, const js_object *key)
{
    js_ephemeron *entry = map->capacity ? probe(map, key) : NULL;
    return entry && entry->key ? entry : NULL;
}

static void rebuild(js_vm *vm, js_weak_map *map)
{
    size_t count = 0;
    for (uint32_t i = 0; i < map->capacity; i++)
        count += map->entries[i].key != NULL;
    size_t capacity = MIN_CAPACITY;
    while (capacity < 2 * count)
        capacity *= 2;
    js_ephemeron *fresh = js_allocate_bytes(vm, capacity * sizeof *fresh);
    js_weak_map old = *map;
    map->entries = fresh;
    map->capacity = (uint32_t)capacity;
    map->used = (uint32_t)count;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i].key) = old.entries[i];
}

js_value *js_weak_map_find(const js_weak_map *map, const js_object *key)
{
    js_ephemeron *entry = find(map, key);
    return entry ? &entry->value : NULL;
}

void js_weak_map_put(js_vm *vm, js_weak_map *map, js_object *key, js_value value)
{
    if (map->used >= map->capacity / 4 * 3)
        rebuild(vm, map);
    js_ephemeron *entry = probe(map, key);
    map->used += !entry->key;
    *entry = (js_ephemeron){key, value};
}

bool js_weak_map_delete(const js_weak_map *map, const js_object *key)
{
    js_ephemeron *entry = find(map, key);
    if (entry)
        *entry = (js_ephemeron){NULL, JS_HOLE};
    return entry;
}

/* ---- Collecting ---- */

static bool is_marked(const void *cell)
{
    return ((const js_cell *)cell)->state & JS_CELL_MARKED;
}

void js_weak_map_mark(js_vm *vm, js_object *map)
{
    js_weak_map *marked = (js_weak_map *)map;
    js_mark_allocation(vm, marked->entries);
    marked->next_marked = vm->marked_weak_maps;
    vm->marked_weak_maps = marked;
}

bool js_mark_weak_values(js_vm *vm, bool of_all_keys)
{
    bool has_marked = false;
    for (const js_weak_map *map = vm->marked_weak_maps; map; map = map->next_marked) {
        for (uint32_t i = 0; i < map->capacity; i++) {
            js_ephemeron entry = map->entries[i];
            if (entry.key && (of_all_keys || is_marked(entry.key)) &&
                js_tag_of(entry.value) <= JS_TAG_INTERNAL && !is_marked(js_as_cell(entry.value))) {
                js_mark_value(vm, entry.value);
                has_marked = true;
            }
        }
    }
    return has_marked;
}

void js_drop_unmarked_weak_keys(js_vm *vm)
{
    for (const js_weak_map *map = vm->marked_weak_maps; map; map = map->next_marked)
        for (uint32_t i = 0; i < map->capacity; i++)
            if (map->entries[i].key && !is_marked(map->entries[i].key))
                map->entries[i] = (js_ephemeron){NULL, JS_HOLE};
    vm->marked_weak_maps = NULL;
}
