/* Linear probing, at most half full. */

#include "js/values/vm.h"

#include <stdlib.h>

enum { INITIAL_CAPACITY = 1024 };

bool js_weak_set_initialize(js_weak_set *set)
{
    *set = (js_weak_set){calloc(INITIAL_CAPACITY, sizeof(js_weak_entry)), INITIAL_CAPACITY - 1, 0};
    return set->entries;
}

void js_weak_set_free(js_weak_set *set)
{
    free(set->entries);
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
    js_weak_set grown = {calloc(capacity, sizeof(js_weak_entry)), (uint32_t)(capacity - 1),
                         set->count};
    if (!grown.entries)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    for (uint32_t i = 0; i <= set->mask; i++)
        if (set->entries[i].cell)
            place(&grown, set->entries[i]);
    free(set->entries);
    *set = grown;
}

void js_weak_set_add(js_vm *vm, js_weak_set *set, js_cell *cell, uint32_t hash)
{
    if (set->count > set->mask / 2)
        grow(vm, set);
    place(set, (js_weak_entry){cell, hash});
    set->count++;
}

/* An entry behind a dropped one in its cluster is placed again. The walk starts at a gap, so that
 * it meets each cluster from its beginning. */
void js_weak_set_drop_unmarked(js_weak_set *set)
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
        } else if (!(entry.cell->state & JS_CELL_MARKED)) {
            slot->cell = NULL;
            set->count--;
            cluster_has_gaps = true;
        } else if (cluster_has_gaps) {
            slot->cell = NULL;
            place(set, entry);
        }
    }
}
