/* A heap with one layout of each kind, and an array of roots. */
#pragma once

#include "test.h"

#include "base/common.h"
#include "weft/heap.h"

enum { NODE = 1, ARRAY, WEAK_ARRAY, TABLE, BYTES, TRACED, CONDITION, ROOT_COUNT = 32, CLEARED = 3 };

/* A node has two references in `words`, and so has what is traced by a callback. A condition keeps
 * its second while its first lives. The others have `count` words there. */
typedef struct cell {
    uint32_t header;
    uint32_t count;
    uint64_t name;
    uint64_t words[];
} cell;

typedef struct world {
    weft_heap *heap;
    uint64_t roots[ROOT_COUNT];
    uint32_t missing_barriers;
    uint32_t finalized;
} world;

extern world the;

int open_world(void **state);
int close_world(void **state);
#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, open_world, close_world)

/* NULL if there is no room. */
cell *make(uint32_t layout, uint32_t count);
void put(cell *holder, uint32_t index, uint64_t word);
cell *root(uint32_t index);
cell *make_root(uint32_t index, uint32_t layout, uint32_t count);

/* Has it counted in `the.finalized` when it dies. */
cell *watched(cell *made);
void count_missing_barrier(const void *holder, const void *target, void *data);
