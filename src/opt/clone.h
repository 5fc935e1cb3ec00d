/* Copies a region of a function in place, for the passes that split paths and that reshape loops.
 *
 *     cloner c = cloner_new(fn, facts, find_outliving_values(fn, facts, regions));
 *     block_id twin = clone_region(&c, blocks, count);
 *     redirect(fn, source, blocks[0], twin);
 *
 * A value that is used beyond its region would then have two definitions. So it becomes a variable
 * first, and `promote`, which must follow, finds the parameters that this needs. */
#pragma once

#include "ir/analysis.h"
#include "ir/builder.h"

typedef struct cloner {
    weft_builder *b;
    value_id *copies;     /* by value */
    block_id *twins;      /* by block: its latest clone */
    uint32_t block_count; /* before any was cloned */
} cloner;

/* `regions` gives for each block the entrance of its region, or NO_BLOCK. Clears it for the regions
 * that cannot be cloned, since a frame state of theirs is used elsewhere. Returns, by value,
 * whether it is used beyond its region. No block of a region may end in a catch. */
bool *find_outliving_values(const function *fn, const analysis *facts, uint32_t *regions);

/* Changes the numbers of the function's instructions, but not of its blocks. */
cloner cloner_new(function *fn, const analysis *facts, const bool *outlives);

/* The blocks come in reverse postorder, and the first is the region's one entrance, whose twin is
 * returned. Edges within the region lead to twins, but those to the entrance stay as they are. */
block_id clone_region(const cloner *c, const block_id *blocks, uint32_t count);

void redirect(const function *fn, block_id source, block_id from, block_id to);
