/* Machine code as lines of text, by way of Zydis, with its blocks, callees and source positions. */
#pragma once

#include "codegen/target.h"

typedef struct listing_line {
    uint32_t offset;
    const char *label; /* of the block that starts here, or NULL */
    const char *text;
    const char *note;         /* what it refers to, or NULL */
    source_position position; /* an offset of 0 if the code records none here */
} listing_line;

typedef VECTOR(listing_line) listing;

/* Zydis is loaded only when it is needed, so the command runs without it. */
weft_error *listing_load_decoder(void);

listing list_code(arena *memory, const machine_code *code);

/* "b3" for the code of the IR's block 3, and "b3.b7" for that of the edge from there to block 7. */
const char *machine_block_name(arena *memory, const machine_function *fn, block_id id);
