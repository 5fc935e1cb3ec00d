/* Open addressing. An entry that the current block cannot use counts as empty: blocks come in a
 * preorder of the dominator tree, or share nothing, so no later block could use it either. The
 * table thus stays as small as the values in scope, and mostly in the CPU's cache. */
#include "ir/value_table.h"

enum { FIRST_CAPACITY = 128, LONGEST_PROBE = 12, LARGEST_CAPACITY = 1 << 17 };

static inline uint32_t hash_key(const instruction *key, uint32_t version)
{
    uint64_t words[2];
    memcpy(words, key, sizeof words);
    uint64_t hash = words[0] * UINT64_C(0x9e3779b97f4a7c15) + words[1];
    return (uint32_t)(((hash ^ hash >> 29) + version) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

/* The entry for the key, or an empty one, or NULL. */
static inline numbered_value *find(const value_table *table, const instruction *key,
                                   uint32_t version, dominance here)
{
    uint32_t hash = hash_key(key, version);
    for (uint32_t probe = 0; probe < MIN(LONGEST_PROBE, table->capacity); probe++) {
        numbered_value *entry = &table->entries[(hash + probe) & (table->capacity - 1)];
        if (!is_within(entry->scope, here)) {
            *entry = (numbered_value){.key = *key, .version = version};
            return entry;
        }
        if (memcmp(&entry->key, key, sizeof *key) == 0 && entry->version == version)
            return entry;
    }
    return NULL;
}

static void grow(arena *memory, value_table *table, dominance here)
{
    value_table grown = {.capacity = MAX(4 * table->capacity, FIRST_CAPACITY)};
    grown.entries = arena_zeroed(memory, numbered_value, grown.capacity);
    for (uint32_t i = 0; i < table->capacity; i++) {
        const numbered_value *old = &table->entries[i];
        numbered_value *entry =
            is_within(old->scope, here) ? find(&grown, &old->key, old->version, here) : NULL;
        if (entry)
            *entry = *old;
    }
    *table = grown;
}

numbered_value *value_table_at(arena *memory, value_table *table, const instruction *key,
                               uint32_t version, dominance here)
{
    numbered_value *entry = find(table, key, version, here);
    if (UNLIKELY(!entry) && table->capacity < LARGEST_CAPACITY) {
        grow(memory, table, here);
        entry = find(table, key, version, here);
    }
    if (UNLIKELY(!entry)) {
        /* Forgetting a value only makes its twin be computed again. */
        entry = &table->entries[hash_key(key, version) & (table->capacity - 1)];
        *entry = (numbered_value){.key = *key, .version = version};
    }
    return entry;
}
