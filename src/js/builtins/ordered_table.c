/* Entries in an array, chained from buckets by their indices. */
#include "js/builtins/ordered_table.h"

#include "base/map.h"

#include <math.h>

enum { MIN_CAPACITY = 4, MAX_CAPACITY = 1 << 27, SPARSEST = 8, BUCKETS_PER_ENTRY = 2 };

/* Gives equal numbers equal bits. */
static inline js_value normalize(js_value key)
{
    if (!js_is_double(key))
        return key;
    return isnan(js_as_double(key)) ? js_double(NAN) : js_number(js_as_double(key) + 0.0);
}

static bool is_compared_by_bits(js_value key)
{
    return !js_is_string(key) && !js_is_bigint(key);
}

/* No cell moves, so its address serves. The high bits of this product spread keys that rise in
 * steps, as integers and addresses do, almost without collisions. */
static inline uint32_t hash_of(js_vm *vm, js_value key)
{
    if (js_is_string(key)) {
        js_string *string = js_as_string(key);
        key.bits = string->narrow && string->hash ? string->hash : js_string_hash(vm, string);
    } else if (js_is_bigint(key)) {
        key.bits = hash_bytes(js_as_bigint(key)->digits,
                              js_as_bigint(key)->cell.length * sizeof(uint64_t));
    } else if (js_is_double(key)) {
        key.bits ^= key.bits >> 32;
    }
    return js_key_hash((js_key){key.bits});
}

static inline uint32_t *bucket_of(const js_ordered_table *table, uint32_t hash)
{
    return (uint32_t *)(table->links + table->capacity) +
           ((uint64_t)hash * table->capacity * BUCKETS_PER_ENTRY >> 32);
}

/* The index, counted from 1, that leads to the key's entry; or the 0 that ends its chain. */
static inline __attribute__((always_inline)) uint32_t *
find_link(js_vm *vm, const js_ordered_table *table, js_value key, uint32_t hash)
{
    uint32_t *at = bucket_of(table, hash);
    for (; *at; at = &table->links[*at - 1].next) {
        js_value other = table->entries[*at - 1].key;
        if (js_identical(other, key) ||
            (!is_compared_by_bits(key) && table->links[*at - 1].hash == hash &&
             js_strictly_equal(vm, other, key)))
            break;
    }
    return at;
}

static void append(js_ordered_table *table, js_entry entry, uint64_t serial, uint32_t hash)
{
    uint32_t *bucket = bucket_of(table, hash);
    table->entries[table->used] = entry;
    table->links[table->used] = (js_entry_link){serial, hash, *bucket};
    *bucket = ++table->used;
    table->size++;
}

static void rebuild(js_vm *vm, js_ordered_table *table)
{
    uint32_t capacity = MIN_CAPACITY;
    while (capacity < 2 * table->size)
        capacity *= 2;
    if (capacity > MAX_CAPACITY)
        js_throw_range_error(vm, "a Map or Set cannot have more than %u entries", MAX_CAPACITY);
    js_ordered_table fresh = {.capacity = capacity, .last_serial = table->last_serial};
    fresh.entries = (js_entry *)js_allocate_values(vm, 2 * (size_t)capacity);
    fresh.links = js_allocate_bytes(
        vm, capacity * (sizeof(js_entry_link) + BUCKETS_PER_ENTRY * sizeof(uint32_t)));
    for (uint32_t i = 0; i < table->used; i++) {
        if (!js_is_hole(table->entries[i].key))
            append(&fresh, table->entries[i], table->links[i].serial, table->links[i].hash);
    }
    JS_STORE(vm, *table, fresh);
}

js_entry *js_ordered_find(js_vm *vm, const js_ordered_table *table, js_value key)
{
    if (table->size == 0)
        return NULL;
    key = normalize(key);
    uint32_t at = *find_link(vm, table, key, hash_of(vm, key));
    return at ? &table->entries[at - 1] : NULL;
}

void js_ordered_put(js_vm *vm, js_ordered_table *table, js_value key, js_value value)
{
    key = normalize(key);
    uint32_t hash = hash_of(vm, key);
    uint32_t at = table->size > 0 ? *find_link(vm, table, key, hash) : 0;
    if (at) {
        js_store(vm, &table->entries[at - 1].value, value);
        return;
    }
    if (table->used == table->capacity)
        rebuild(vm, table);
    append(table, (js_entry){key, value}, ++table->last_serial, hash);
    js_note_stores(vm, &table->entries[table->used - 1].key, 2);
}

bool js_ordered_delete(js_vm *vm, js_ordered_table *table, js_value key)
{
    if (table->size == 0)
        return false;
    key = normalize(key);
    uint32_t *at = find_link(vm, table, key, hash_of(vm, key));
    if (*at == 0)
        return false;
    uint32_t index = *at - 1;
    table->entries[index] = (js_entry){JS_HOLE, JS_UNDEFINED};
    *at = table->links[index].next;
    while (table->first < table->used && js_is_hole(table->entries[table->first].key))
        table->first++;
    if (--table->size < table->capacity / SPARSEST)
        rebuild(vm, table);
    return true;
}

void js_ordered_clear(js_ordered_table *table)
{
    *table = (js_ordered_table){.last_serial = table->last_serial};
}

static uint32_t count_up_to_serial(const js_ordered_table *table, uint64_t serial)
{
    uint32_t low = 0;
    for (uint32_t high = table->used; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (table->links[middle].serial <= serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Entries only ever move down, so none from the cursor's index on has been passed. */
bool js_ordered_seek(const js_ordered_table *table, js_cursor *cursor)
{
    uint32_t index = (uint32_t)cursor->index;
    if (index > 0 && (index > table->used || table->links[index - 1].serial > cursor->serial))
        index = count_up_to_serial(table, cursor->serial);
    for (index = MAX(index, table->first); index < table->used; index++) {
        if (!js_is_hole(table->entries[index].key)) {
            *cursor = (js_cursor){index, table->links[index].serial - 1};
            return true;
        }
    }
    return false;
}

const js_entry *js_ordered_next(const js_ordered_table *table, js_cursor *cursor)
{
    if (!js_ordered_seek(table, cursor))
        return NULL;
    cursor->serial++;
    return &table->entries[cursor->index++];
}

void js_ordered_mark(js_vm *vm, const js_ordered_table *table)
{
    js_mark_allocation(vm, table->entries);
    js_mark_allocation(vm, table->links);
}
