/* Which blocks of a function are drawn, and in which boxes.
 *
 * A small function has a box for each block. An abridged one loses its cold blocks, has a box for
 * each run of blocks that all but surely follow one another, and draws only the hottest. */
#pragma once

#include "inspect/explain/record.h"

enum { MOST_BOXES = 48 };

/* An edge with less probability than this is all but never taken. */
#define RARE_EDGE 0.005F

/* Control enters a box at its first block only. */
typedef struct box {
    uint32_t block_count; /* 0 if no box starts at this block */
    VECTOR(edge) exits;   /* from any of its blocks */
    block_id parent;      /* the first block of a hot box that leads here, or NO_BLOCK */
    bool is_drawn;
} box;

static inline bool is_abridged(const recorded_code *code)
{
    return code->block_count > MOST_BOXES;
}

/* By first block. */
const box *outline_boxes(arena *memory, const recorded_code *code);
