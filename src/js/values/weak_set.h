/* Hash sets of cells that do not keep them alive: interned strings, and shared shapes. Each user
 * compares in its own way, so it runs the probe itself. */
#pragma once

#include "js/values/heap.h"

typedef struct js_weak_entry {
    js_cell *cell; /* NULL ends a probe */
    uint32_t hash;
} js_weak_entry;

typedef struct js_weak_set {
    js_weak_entry *entries;
    uint32_t mask;
    uint32_t count;
    js_weak_entry
        *young; /* those added since the last collection, which are all that a minor one can free */
    uint32_t young_count;
    uint32_t young_capacity;
} js_weak_set;

/* False if there is no memory. */
bool js_weak_set_initialize(js_weak_set *set);
void js_weak_set_free(js_weak_set *set);
void js_weak_set_add(js_vm *vm, js_weak_set *set, js_cell *cell, uint32_t hash);
void js_weak_set_forget_dead(js_weak_set *set, const weft_heap *heap, bool is_major);

/* The entry `step` places into the probe for `hash`. */
static inline const js_weak_entry *js_weak_set_probe(const js_weak_set *set, uint32_t hash,
                                                     uint32_t step)
{
    return &set->entries[(hash + step) & set->mask];
}
