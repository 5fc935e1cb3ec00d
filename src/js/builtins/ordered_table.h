/* The hash table of Map and Set, which keeps its entries in the order of their insertion.
 *
 * Deleting leaves a hole until the table is rebuilt. Each entry has a serial number, by which a
 * cursor finds its place again afterwards, so the table need not know its cursors. */
#pragma once

#include "js/builtins/builtins.h"

/* All zeros is empty. */
typedef struct js_ordered_table {
    js_entry *entries;           /* from js_allocate_values; a deleted key is JS_HOLE */
    struct js_entry_link *links; /* one for each entry, and then as many buckets */
    uint32_t capacity;
    uint32_t used;
    uint32_t size;  /* those of them that are not deleted */
    uint32_t first; /* all before it are deleted, as in a cache that drops its oldest */
    uint64_t last_serial;
} js_ordered_table;

/* All zeros is the start. */
typedef struct js_cursor {
    uint32_t passed; /* how many entries, unless the table has been rebuilt */
    uint64_t serial; /* of the last of them */
} js_cursor;

/* Keys are compared by SameValueZero. An entry stays where it is until the table next changes. */
js_entry *js_ordered_find(js_vm *vm, const js_ordered_table *table, js_value key);
void js_ordered_put(js_vm *vm, js_ordered_table *table, js_value key, js_value value);
bool js_ordered_delete(js_vm *vm, js_ordered_table *table, js_value key);
void js_ordered_clear(js_ordered_table *table);

/* NULL at the end. */
const js_entry *js_ordered_next(const js_ordered_table *table, js_cursor *cursor);

void js_ordered_mark(js_vm *vm, const js_ordered_table *table);
