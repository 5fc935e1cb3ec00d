/* Value numbering: finds an equal instruction whose block dominates the current one. */
#pragma once

#include "ir/function.h"

/* Where a block stands in a preorder of the dominator tree. */
typedef struct dominance {
    uint32_t enter;
    uint32_t size;
} dominance;

/* All zeros is an empty table, which keeps its values until a block is entered. */
typedef struct value_table {
    VECTOR(struct numbered_value) entries;
    VECTOR(struct open_scope) scopes;
    uint32_t *chains; /* by hash: the newest entry, or NO_INDEX */
    uint32_t chain_count;
} value_table;

/* Forgets the values of the blocks that do not dominate the one at `here`. */
void value_table_enter(arena *memory, value_table *table, dominance here);

/* A key is an instruction and, for a load, the version of its memory. A new one gives NO_VALUE. */
value_id value_table_get(const value_table *table, instruction key, uint32_t version);

/* The same, as a place that the caller must fill if it is NO_VALUE, before its next call. */
value_id *value_table_at(arena *memory, value_table *table, instruction key, uint32_t version);

/* Hides what the key stood for, in the current block and those that it dominates. */
void value_table_put(arena *memory, value_table *table, instruction key, uint32_t version,
                     value_id value);
