/* The entries are a stack, with hash chains through it. Blocks come in a preorder of the dominator
 * tree, or share nothing, so what one cannot use is on top, and no later block could use it either.
 * The table thus stays as small as the values in scope, and mostly in the CPU's cache. */
#include "ir/value_table.h"

/* Missing a value far down a chain only makes its twin be computed again. */
enum { FIRST_CHAIN_COUNT = 256, MANY_CHAINS = 1 << 16, CHAINS_PER_ENTRY = 4, LONGEST_SEARCH = 12 };

typedef struct numbered_value {
    instruction_words key;
    uint32_t version;
    uint32_t hash;
    uint32_t older; /* in its chain */
    value_id value;
} numbered_value;

typedef struct open_scope {
    dominance extent;
    uint32_t first_entry;
} open_scope;

static inline uint32_t hash_of(instruction_words key, uint32_t version)
{
    uint64_t hash = key.low * UINT64_C(0x9e3779b97f4a7c15) + key.high;
    return (uint32_t)(((hash ^ hash >> 29) + version) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

static inline uint32_t *chain_of(const value_table *table, uint32_t hash)
{
    return &table->chains[hash & (table->chain_count - 1)];
}

static inline numbered_value *find(const value_table *table, instruction_words key,
                                   uint32_t version)
{
    uint32_t index = table->chain_count ? *chain_of(table, hash_of(key, version)) : NO_INDEX;
    for (uint32_t step = 0; index != NO_INDEX && step < LONGEST_SEARCH; step++) {
        numbered_value *entry = &table->entries.items[index];
        if ((entry->key.low == key.low) & (entry->key.high == key.high) &
            (entry->version == version))
            return entry;
        index = entry->older;
    }
    return NULL;
}

static inline void link_entry(value_table *table, uint32_t index)
{
    uint32_t *chain = chain_of(table, table->entries.items[index].hash);
    table->entries.items[index].older = *chain;
    *chain = index;
}

__attribute__((noinline)) static void grow(arena *memory, value_table *table)
{
    if (table->chain_count > UINT32_MAX / 4)
        arena_exhausted(memory);
    uint32_t growth = table->chain_count < MANY_CHAINS ? 4 : 2;
    uint32_t count = MAX(growth * table->chain_count, FIRST_CHAIN_COUNT);
    vector_reserve(memory, &table->entries, count / CHAINS_PER_ENTRY - table->entries.count);
    table->chains = arena_unset(memory, uint32_t, count);
    table->chain_count = count;
    for (uint32_t index = 0; index < table->entries.count; index++)
        link_entry(table, index);
}

static inline numbered_value *add(arena *memory, value_table *table, instruction_words key,
                                  uint32_t version)
{
    if (UNLIKELY(table->entries.count == table->chain_count / CHAINS_PER_ENTRY))
        grow(memory, table);
    uint32_t index = table->entries.count++;
    table->entries.items[index] =
        (numbered_value){{key.low, key.high}, version, .hash = hash_of(key, version)};
    link_entry(table, index);
    return &table->entries.items[index];
}

static bool is_within(dominance scope, dominance here)
{
    return here.enter - scope.enter < scope.size;
}

void value_table_enter(arena *memory, value_table *table, dominance here)
{
    uint32_t kept = table->entries.count;
    while (table->scopes.count > 0 && !is_within(vector_last(&table->scopes).extent, here))
        kept = vector_pop(&table->scopes).first_entry;
    for (uint32_t index = table->entries.count; index-- > kept;)
        *chain_of(table, table->entries.items[index].hash) = table->entries.items[index].older;
    table->entries.count = kept;
    vector_push(memory, &table->scopes, (open_scope){here, kept});
}

value_id value_table_get(const value_table *table, instruction key, uint32_t version)
{
    const numbered_value *entry = find(table, words_of(key), version);
    return entry ? entry->value : NO_VALUE;
}

value_id *value_table_at(arena *memory, value_table *table, instruction key, uint32_t version)
{
    numbered_value *entry = find(table, words_of(key), version);
    return &(entry ? entry : add(memory, table, words_of(key), version))->value;
}

void value_table_put(arena *memory, value_table *table, instruction key, uint32_t version,
                     value_id value)
{
    add(memory, table, words_of(key), version)->value = value;
}
