/* Tables. An element holds all that a call through it needs, so writing one does the look-ups. */
#include "base/error.h"
#include "wasm/instance.h"
#include "wasm/limits.h"

#include <stdlib.h>

static uint64_t bytes_of_entries(uint64_t count)
{
    return count * sizeof(wasm_entry);
}

weft_error *wasm_table_create(weft_wasm_table *table, weft_wasm_store *store, exact_type type,
                              wasm_limits limits, uint32_t cap, wasm_entry *entries)
{
    cap = cap ? MIN(cap, WASM_MAX_TABLE_ELEMENTS) : WASM_MAX_TABLE_ELEMENTS;
    if (limits.minimum > cap)
        return weft_error_new(WEFT_LIMIT, "a table starts with %llu elements: the limit is %u",
                              (unsigned long long)limits.minimum, cap);
    uint64_t size = bytes_of_entries(limits.minimum);
    if (!wasm_charge(store->budget, EXPENSE_TABLES, size, store->heap))
        return wasm_refuse_charge(store->budget, "a table", size);
    uint32_t capacity = MAX((uint32_t)limits.minimum, 1);
    if (!entries)
        entries = calloc(capacity, sizeof *entries);
    if (!entries) {
        wasm_refund(store->budget, EXPENSE_TABLES, size);
        return error_out_of_memory();
    }
    *table = (weft_wasm_table){
        .entries = entries,
        .size = (uint32_t)limits.minimum,
        .capacity = capacity,
        .limit = limits.has_maximum ? (uint32_t)MIN(limits.maximum, cap) : cap,
        .maximum = limits.maximum,
        .has_maximum = limits.has_maximum,
        .is_64 = limits.is_64,
        .type = type,
        .store = store,
    };
    return NULL;
}

void wasm_table_refund(const weft_wasm_table *table)
{
    if (table->store)
        wasm_refund(table->store->budget, EXPENSE_TABLES, bytes_of_entries(table->size));
}

static wasm_entry entry_for(const weft_wasm_table *table, uint64_t reference)
{
    if (is_managed(table->type.type) || !reference)
        return (wasm_entry){.reference = reference};
    return entry_of_function(function_of(reference));
}

int32_t wasm_table_fill(weft_wasm_table *table, uint32_t start, uint64_t reference, uint32_t count)
{
    if (!range_fits(start, count, table->size))
        return -1;
    table->is_changed = true;
    wasm_entry entry = entry_for(table, reference);
    for (uint32_t i = 0; i < count; i++)
        table->entries[start + i] = entry;
    return 0;
}

/* This may collect, when nothing else refers to the new elements' object. */
static bool charge_growth(const weft_wasm_table *table, uint64_t reference, uint32_t count)
{
    weft_wasm_store *store = table->store;
    store->new_element = is_managed(table->type.type) ? reference : 0;
    bool fits = wasm_charge(store->budget, EXPENSE_TABLES, bytes_of_entries(count), store->heap);
    store->new_element = 0;
    return fits;
}

int32_t wasm_table_grow(weft_wasm_table *table, uint64_t reference, uint32_t count)
{
    uint32_t before = table->size;
    if (count > table->limit - before || !charge_growth(table, reference, count))
        return -1;
    if (before + count > table->capacity) {
        uint32_t capacity = MIN(MAX(before + count, 2 * table->capacity), table->limit);
        wasm_entry *entries = reallocarray(table->entries, capacity, sizeof *entries);
        if (!entries) {
            wasm_refund(table->store->budget, EXPENSE_TABLES, bytes_of_entries(count));
            return -1;
        }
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
    to->is_changed = true;
    if (count)
        memmove(to->entries + target, from->entries + source, count * sizeof(wasm_entry));
    return 0;
}

uint64_t wasm_element_at(weft_wasm_instance *instance, uint32_t segment, uint32_t index)
{
    const element_segment *from = &instance->module->element_segments.items[segment];
    if (from->slot)
        return (*instance_part(instance, uint64_t *, from->slot))[index];
    module_element element = from->elements[index];
    if (element == ELEMENT_NULL)
        return 0;
    if (element >= ELEMENT_GLOBAL)
        return (uint64_t)instance_global(instance, element - ELEMENT_GLOBAL)->value.i64;
    return (uintptr_t)instance_function(instance, element);
}

int32_t wasm_table_init(weft_wasm_table *table, weft_wasm_instance *instance, uint32_t segment,
                        uint32_t target, uint32_t source, uint32_t count)
{
    if (!range_fits(target, count, table->size) ||
        !range_fits(source, count, element_count(instance, segment)))
        return -1;
    table->is_changed = true;
    for (uint32_t i = 0; i < count; i++)
        table->entries[target + i] =
            entry_for(table, wasm_element_at(instance, segment, source + i));
    return 0;
}

weft_error *weft_wasm_table_new64(weft_wasm_store *store, weft_wasm_type type,
                                  weft_wasm_bounds64 elements, weft_wasm_table **table)
{
    *table = NULL;
    if (!is_reference_type(type) || !wasm_is_public_type(type))
        return weft_error_new(WEFT_INVALID, "a table holds references, not %s",
                              weft_wasm_type_name(type));
    if (elements.has_maximum && elements.minimum > elements.maximum)
        return weft_error_new(WEFT_INVALID, "a table's minimum must not be above its maximum");
    if (elements.is_shared ||
        (!elements.is_64 && elements.has_maximum && elements.maximum > UINT32_MAX))
        return weft_error_new(WEFT_INVALID,
                              "a table cannot be shared, nor reach past its addresses");

    RETURN_IF_EXHAUSTED(store);
    vector_reserve(&store->memory, &store->host_tables, 1);
    vector_reserve(&store->memory, &store->managed_tables, 1);
    weft_wasm_table *made = arena_array(&store->memory, weft_wasm_table, 1);
    weft_error *error =
        wasm_table_create(made, store, (exact_type){.type = type}, elements, 0, NULL);
    if (error)
        return error;
    vector_push(&store->memory, &store->host_tables, made);
    if (is_managed(type))
        vector_push(&store->memory, &store->managed_tables, made);
    *table = made;
    return NULL;
}

weft_error *weft_wasm_table_new(weft_wasm_store *store, weft_wasm_type type,
                                weft_wasm_bounds elements, weft_wasm_table **table)
{
    return weft_wasm_table_new64(store, type, limits_of_bounds(elements), table);
}

weft_wasm_bounds64 weft_wasm_table_bounds(const weft_wasm_table *table)
{
    return (weft_wasm_bounds64){table->size, table->maximum, table->has_maximum,
                                .is_64 = table->is_64};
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
    *value = (weft_wasm_value){wasm_top_type(table->type.type),
                               .i64 = (int64_t)table->entries[index].reference};
    return lend_value(table->store, value);
}

weft_error *weft_wasm_table_set(weft_wasm_table *table, uint32_t index, weft_wasm_value value)
{
    weft_datum datum;
    weft_error *error = wasm_admit_value(table->store, table->type, &value, &datum);
    if (!error && wasm_table_fill(table, index, (uint64_t)datum.i64, 1) < 0)
        return weft_trap_error(WEFT_TRAP_TABLE_BOUNDS);
    return error;
}

weft_error *weft_wasm_table_grow(weft_wasm_table *table, uint32_t count, weft_wasm_value value)
{
    weft_datum datum;
    weft_error *error = wasm_admit_value(table->store, table->type, &value, &datum);
    if (!error && wasm_table_grow(table, (uint64_t)datum.i64, count) < 0)
        return weft_error_new(WEFT_LIMIT, "the table cannot grow by %u elements", count);
    return error;
}
