/* Appends the whole of one function to another, as an inlined frame. */
#pragma once

#include "ir/builder.h"

typedef struct graft_site {
    inlined_frame frame;
    block_id next;    /* takes the results */
    block_id handler; /* of the call, or NO_BLOCK */
    value_id state;   /* the caller's during the call, or NO_VALUE */
} graft_site;

/* What is added to the callee's numbers. */
typedef struct graft_offsets {
    value_id values;
    block_id blocks;
    uint32_t frames;
} graft_offsets;

/* Ends the current block by entering the callee, whose returns and tail calls go on at `next`. Its
 * other calls are left without the site's handler, since they may be inlined in their turn. */
graft_offsets graft(weft_builder *b, const function *callee, const value_id *arguments,
                    const graft_site *site);
