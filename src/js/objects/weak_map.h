/* Maps in which an entry lives only as long as its key does: ephemerons. A key is an object or a
 * symbol. */
#pragma once

#include "js/objects/object.h"
#include "js/values/string.h"

/* The payload of a class whose mark hook is js_weak_map_mark. */
typedef struct js_weak_map {
    js_instance instance;
    struct js_ephemeron *entries; /* the items of a JS_KIND_EPHEMERONS */
    uint32_t capacity;
    uint32_t used; /* deleted ones included */
} js_weak_map;

/* A symbol of the registry could be asked for again at any time. */
static inline bool js_can_be_held_weakly(js_value value)
{
    return js_is_object(value) || (js_is_symbol(value) && !js_as_symbol(value)->registry_key);
}

/* The place of the key's value, or NULL. */
const js_value *js_weak_map_find(const js_weak_map *map, js_value key);
void js_weak_map_put(js_vm *vm, js_weak_map *map, js_value key, js_value value);
bool js_weak_map_delete(const js_weak_map *map, js_value key);

void js_weak_map_mark(js_vm *vm, js_object *map);
