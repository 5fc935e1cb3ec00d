/* Linear probing, at most half full. */

#include "js/values/vm.h"

#include <stdlib.h>

enum { INITIAL_CAPACITY = 1024 };

bool js_weak_set_initialize(js_weak_set *set)
{
    *set = (js_weak_set){calloc(INITIAL_CAPACITY, sizeof(js_weak_entry)),
                         .mask = INITIAL_CAPACITY - 1};
    return set->entries;
}

void js_weak_set_free(js_weak_set *set)
{
    free(set->entries);
    free(set->young);
}

static void place(js_weak_set *set, js_weak_entry entry)
{
    uint32_t index = entry.hash & set->mask;
    while (set->entries[index].cell)
        index = (index + 1) & set->mask;
    set->entries[index] = entry;
}

static void grow(js_vm *vm, js_weak_set *set)
{
    size_t capacity = ((size_t)set->mask + 1) * 2;
    js_heap_require(vm, capacity * sizeof(js_weak_entry));
    js_weak_set grown = {calloc(capacity, sizeof(js_weak_entry)), .mask = (uint32_t)(capacity - 1)};
    if (!grown.entries)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    for (uint32_t i = 0; i <= set->mask; i++)
        if (set->entries[i].cell)
            place(&grown, set->entries[i]);
    free(set->entries);
    set->entries = grown.entries;
    set->mask = grown.mask;
}

static void grow_young(js_vm *vm, js_weak_set *set)
{
    uint32_t capacity = MAX(2 * set->young_capacity, INITIAL_CAPACITY);
    js_weak_entry *young = reallocarray(set->young, capacity, sizeof *young);
    if (!young)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    set->young = young;
    set->young_capacity = capacity;
}

void js_weak_set_add(js_vm *vm, js_weak_set *set, js_cell *cell, uint32_t hash)
{
    if (set->count > set->mask / 2)
        grow(vm, set);
    if (set->young_count == set->young_capacity)
        grow_young(vm, set);
    place(set, set->young[set->young_count++] = (js_weak_entry){cell, hash});
    set->count++;
}

/* The rest of its cluster is placed again. */
static void drop(js_weak_set *set, js_weak_entry dead)
{
    uint32_t index = dead.hash & set->mask;
    while (set->entries[index].cell != dead.cell)
        index = (index + 1) & set->mask;
    set->entries[index].cell = NULL;
    set->count--;
    while (set->entries[index = (index + 1) & set->mask].cell) {
        js_weak_entry moved = set->entries[index];
        set->entries[index].cell = NULL;
        place(set, moved);
    }
}

/* An entry behind a dropped one in its cluster is placed again. The walk starts at a gap, so that
 * it meets each cluster from its beginning. */
static void drop_all_dead(js_weak_set *set, const weft_heap *heap)
{
    uint32_t gap = 0;
    while (set->entries[gap].cell)
        gap++;
    bool cluster_has_gaps = false;
    for (uint32_t step = 1; step <= set->mask; step++) {
        js_weak_entry *slot = &set->entries[(gap + step) & set->mask];
        js_weak_entry entry = *slot;
        if (!entry.cell) {
            cluster_has_gaps = false;
        } else if (!weft_heap_is_live(heap, entry.cell)) {
            slot->cell = NULL;
            set->count--;
            cluster_has_gaps = true;
        } else if (cluster_has_gaps) {
            slot->cell = NULL;
            place(set, entry);
        }
    }
}

void js_weak_set_forget_dead(js_weak_set *set, const weft_heap *heap, bool is_major)
{
    if (is_major)
        drop_all_dead(set, heap);
    for (uint32_t i = 0; i < set->young_count && !is_major; i++)
        if (!weft_heap_is_live(heap, set->young[i].cell))
            drop(set, set->young[i]);
    set->young_count = 0;
}
