/* The hash table of Map and Set, which keeps its entries in the order of their insertion.
 *
 * Deleting leaves a hole until the table is rebuilt. Each entry has a serial number, by which a
 * cursor finds its place again afterwards, so the table need not know its cursors: one has passed
 * the entries up to its `serial`, and its `index` is where it expects the next. */
#pragma once

#include "js/builtins/builtins.h"
#include "js/objects/native_iterator.h"

typedef struct js_entry_link {
    uint64_t serial;
    uint32_t hash;
    uint32_t next; /* in its bucket, counted from 1 */
} js_entry_link;

/* All zeros is empty. */
typedef struct js_ordered_table {
    js_entry *entries;    /* from js_allocate_values; a deleted key is JS_HOLE */
    js_entry_link *links; /* one for each entry, and then the buckets */
    uint32_t capacity;
    uint32_t used;
    uint32_t size;  /* those of them that are not deleted */
    uint32_t first; /* all before it are deleted, as in a cache that drops its oldest */
    uint64_t last_serial;
} js_ordered_table;

/* Keys are compared by SameValueZero. An entry stays where it is until the table next changes. */
js_entry *js_ordered_find(js_vm *vm, const js_ordered_table *table, js_value key);
void js_ordered_put(js_vm *vm, js_ordered_table *table, js_value key, js_value value);
bool js_ordered_delete(js_vm *vm, js_ordered_table *table, js_value key);
void js_ordered_clear(js_ordered_table *table);

/* False at the end. Otherwise the next entry is then at the cursor's index, and has the serial
 * after the cursor's. */
bool js_ordered_seek(const js_ordered_table *table, js_cursor *cursor);

/* NULL at the end. */
const js_entry *js_ordered_next(const js_ordered_table *table, js_cursor *cursor);

void js_ordered_mark(js_vm *vm, const js_ordered_table *table);
