/* Open addressing, with one entry for each key: a value that does not dominate its twin gives way
 * to it, so that chains stay short however often an expression repeats. */
#include "ir/value_table.h"

enum { FIRST_CAPACITY = 64 };

static numbered_value *find(const value_table *table, const instruction *key, uint32_t version)
{
    uint64_t words[2];
    memcpy(words, key, sizeof words);
    uint64_t hash = words[0] * UINT64_C(0x9e3779b97f4a7c15) + words[1];
    hash = ((hash ^ hash >> 29) + version) * UINT64_C(0xbf58476d1ce4e5b9);

    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        numbered_value *entry = &table->entries[i & (table->capacity - 1)];
        if (entry->key.op == WEFT_OP_NOP ||
            (memcmp(&entry->key, key, sizeof *key) == 0 && entry->version == version))
            return entry;
    }
}

void value_table_reserve(arena *memory, value_table *table, uint32_t count)
{
    if (count > UINT32_MAX / 4)
        arena_exhausted(memory);
    value_table grown = {.count = table->count, .capacity = FIRST_CAPACITY};
    while (grown.capacity - grown.capacity / 4 <= count)
        grown.capacity *= 2;
    grown.entries = arena_zeroed(memory, numbered_value, grown.capacity);
    for (uint32_t i = 0; i < table->capacity; i++) {
        const numbered_value *entry = &table->entries[i];
        if (entry->key.op != WEFT_OP_NOP)
            *find(&grown, &entry->key, entry->version) = *entry;
    }
    *table = grown;
}

numbered_value *value_table_at(arena *memory, value_table *table, const instruction *key,
                               uint32_t version)
{
    if (UNLIKELY(table->count >= table->capacity - table->capacity / 4))
        value_table_reserve(memory, table, table->capacity * 2);

    numbered_value *entry = find(table, key, version);
    if (entry->key.op == WEFT_OP_NOP) {
        entry->key = *key;
        entry->version = version;
        table->count++;
    }
    return entry;
}
