/* Maps from objects to values, in which an entry lives only as long as its key does: ephemerons. */
#pragma once

#include "js/objects/object.h"

/* The payload of a class whose mark hook is js_weak_map_mark. */
typedef struct js_weak_map {
    js_instance instance;
    struct js_ephemeron *entries; /* from js_allocate_bytes, so the collector does not see them */
    uint32_t capacity;
    uint32_t used;                   /* deleted ones included */
    struct js_weak_map *next_marked; /* during a collection */
} js_weak_map;

/* The place of the key's value, or NULL. */
js_value *js_weak_map_find(const js_weak_map *map, const js_object *key);
void js_weak_map_put(js_vm *vm, js_weak_map *map, js_object *key, js_value value);
bool js_weak_map_delete(const js_weak_map *map, const js_object *key);

void js_weak_map_mark(js_vm *vm, js_object *map);

/* For the collector. The first marks the values of marked keys, or of all keys, and says whether
 * that marked anything. The second ends the collection. */
bool js_mark_weak_values(js_vm *vm, bool of_all_keys);
void js_drop_unmarked_weak_keys(js_vm *vm);
