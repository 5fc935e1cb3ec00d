/* Tables. An element holds all that a call through it needs, so writing one does the look-ups. */
#include "base/error.h"
#include "wasm/instance.h"
#include "wasm/limits.h"

#include <stdlib.h>

weft_error *wasm_table_create(weft_wasm_table *table, weft_wasm_store *store, weft_wasm_type type,
                              weft_wasm_bounds bounds, uint32_t cap, wasm_entry *entries)
{
    cap = cap ? MIN(cap, WASM_MAX_TABLE_ELEMENTS) : WASM_MAX_TABLE_ELEMENTS;
    if (bounds.minimum > cap)
        return weft_error_new(WEFT_LIMIT, "a table starts with %u elements: the limit is %u",
                              bounds.minimum, cap);
    uint32_t capacity = MAX(bounds.minimum, 1);
    if (!entries)
        entries = calloc(capacity, sizeof *entries);
    if (!entries)
        return error_out_of_memory();
    *table = (weft_wasm_table){
        .entries = entries,
        .size = bounds.minimum,
        .capacity = capacity,
        .limit = bounds.has_maximum ? MIN(bounds.maximum, cap) : cap,
        .maximum = bounds.maximum,
        .has_maximum = bounds.has_maximum,
        .type = type,
        .store = store,
    };
    return NULL;
}

int32_t wasm_table_fill(weft_wasm_table *table, uint32_t start, void *reference, uint32_t count)
{
    if (!range_fits(start, count, table->size))
        return -1;
    wasm_entry entry = wasm_entry_of(table->type, reference);
    for (uint32_t i = 0; i < count; i++)
        table->entries[start + i] = entry;
    return 0;
}

int32_t wasm_table_grow(weft_wasm_table *table, void *reference, uint32_t count)
{
    uint32_t before = table->size;
    if (count > table->limit - before)
        return -1;
    if (before + count > table->capacity) {
        uint32_t capacity = MIN(MAX(before + count, 2 * table->capacity), table->limit);
        wasm_entry *entries = reallocarray(table->entries, capacity, sizeof *entries);
        if (!entries)
            return -1;
        table->entries = entries;
        table->capacity = capacity;
    }
    table->size += count;
    wasm_table_fill(table, before, reference, count);
    return (int32_t)before;
}

int32_t wasm_table_copy(weft_wasm_table *to, const weft_wasm_table *from, uint32_t target,
                        uint32_t source, uint32_t count)
{
    if (!range_fits(target, count, to->size) || !range_fits(source, count, from->size))
        return -1;
    if (count)
        memmove(to->entries + target, from->entries + source, count * sizeof(wasm_entry));
    return 0;
}

static void *reference_of_element(weft_wasm_instance *instance, module_element element)
{
    if (element == ELEMENT_NULL)
        return NULL;
    if (element >= ELEMENT_GLOBAL)
        return instance_global(instance, element - ELEMENT_GLOBAL)->value.pointer;
    return instance_function(instance, element);
}

int32_t wasm_table_init(weft_wasm_table *table, weft_wasm_instance *instance, uint32_t segment,
                        uint32_t target, uint32_t source, uint32_t count)
{
    const element_segment *from = &instance->module->element_segments.items[segment];
    bool is_dropped = instance_part(instance, bool, instance->module->dropped_elements)[segment];
    if (!range_fits(target, count, table->size) ||
        !range_fits(source, count, is_dropped ? 0 : from->count))
        return -1;
    for (uint32_t i = 0; i < count; i++) {
        void *reference = reference_of_element(instance, from->elements[source + i]);
        table->entries[target + i] = wasm_entry_of(table->type, reference);
    }
    return 0;
}

weft_error *weft_wasm_table_new(weft_wasm_store *store, weft_wasm_type type,
                                weft_wasm_bounds elements, weft_wasm_table **table)
{
    *table = NULL;
    if (!is_reference_type(type))
        return weft_error_new(WEFT_INVALID, "a table holds references, not %s",
                              weft_wasm_type_name(type));
    if (elements.has_maximum && elements.minimum > elements.maximum)
        return weft_error_new(WEFT_INVALID, "a table's minimum must not be above its maximum");

    RETURN_IF_EXHAUSTED(store);
    vector_reserve(&store->memory, &store->host_tables, 1);
    weft_wasm_table *made = arena_array(&store->memory, weft_wasm_table, 1);
    weft_error *error = wasm_table_create(made, store, type, elements, 0, NULL);
    if (error)
        return error;
    vector_push(&store->memory, &store->host_tables, made);
    *table = made;
    return NULL;
}

uint32_t weft_wasm_table_size(const weft_wasm_table *table)
{
    return table->size;
}

weft_error *weft_wasm_table_get(const weft_wasm_table *table, uint32_t index,
                                weft_wasm_value *value)
{
    if (index >= table->size)
        return weft_trap_error(WEFT_TRAP_TABLE_BOUNDS);
    *value = (weft_wasm_value){.type = table->type, .externref = table->entries[index].reference};
    return NULL;
}

weft_error *weft_wasm_table_set(weft_wasm_table *table, uint32_t index, weft_wasm_value value)
{
    weft_error *error = wasm_admit_value(table->store, table->type, &value);
    if (!error && wasm_table_fill(table, index, value.externref, 1) < 0)
        return weft_trap_error(WEFT_TRAP_TABLE_BOUNDS);
    return error;
}

weft_error *weft_wasm_table_grow(weft_wasm_table *table, uint32_t count, weft_wasm_value value)
{
    weft_error *error = wasm_admit_value(table->store, table->type, &value);
    if (!error && wasm_table_grow(table, value.externref, count) < 0)
        return weft_error_new(WEFT_LIMIT, "the table cannot grow by %u elements", count);
    return error;
}
