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
    uint32_t capacity;
} value_table;

/* The entry for a key, which lasts until the next call. Its value is one that the block at `here`
 * can use, or NO_VALUE; the caller may set that, with its scope. */
numbered_value *value_table_at(arena *memory, value_table *table, const instruction *key,
                               uint32_t version, dominance here);

static inline bool is_within(dominance scope, dominance here)
{
    return here.enter - scope.enter < scope.size;
}
