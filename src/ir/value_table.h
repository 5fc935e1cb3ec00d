/* Value numbering: finds an equal instruction whose block dominates the current one. */
#pragma once

#include "ir/function.h"

/* Where a block stands in a preorder of the dominator tree. */
typedef struct dominance {
    uint32_t enter;
    uint32_t size;
} dominance;

#define EVERYWHERE ((dominance){0, UINT32_MAX})

typedef struct numbered_value {
    instruction key;
    uint32_t version; /* of memory, for a load */
    value_id value;
    dominance scope;
} numbered_value;

typedef struct value_table {
    numbered_value *entries;
    uint32_t count;
    uint32_t capacity;
} value_table;

/* Makes room for `count` entries. */
void value_table_reserve(arena *memory, value_table *table, uint32_t count);

/* The one entry for a key, made if need be. It lasts until the next call. */
numbered_value *value_table_at(arena *memory, value_table *table, const instruction *key,
                               uint32_t version);

/* NO_VALUE unless the entry has a value that the block at `here` can use. */
static inline value_id available_value(const numbered_value *entry, dominance here)
{
    return here.enter - entry->scope.enter < entry->scope.size ? entry->value : NO_VALUE;
}
