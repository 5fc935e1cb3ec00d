/* Machine code as lines of text, with its blocks, callees and source positions. */
#pragma once

#include "codegen/target.h"
#include "inspect/source.h"

typedef struct listing_line {
    uint32_t offset;
    const char *label; /* of the block that starts here, or NULL */
    const char *text;
    const char *note;    /* how it may trap or throw, or NULL */
    const char *inlined; /* the function that it comes from, if that was inlined; else NULL */
    uint32_t position;   /* in the source; 0 if there is none */
} listing_line;

typedef VECTOR(listing_line) listing;

enum { LISTING_WIDTH = 40 }; /* that the text of most lines fits */

/* The disassembler is loaded only when it is needed, so the command runs without it. */
weft_error *listing_load_decoder(void);

listing list_code(arena *memory, const machine_code *code);

/* What to show beside a line: its note, and its place in the source where that changes. */
const char *listing_comment(arena *memory, const listing *lines, uint32_t index,
                            source_file *source);

void print_listing(arena *memory, text_buffer *text, const listing *lines, source_file *source);

/* "b3" for the code of the IR's block 3, and "b3.1" and so on for that of the edges from it. */
const char *machine_block_name(arena *memory, const machine_function *fn, block_id id);

/* A copy with control characters spelled out, so that it can steer no terminal. */
const char *plain_name(arena *memory, const char *name);

static inline const char *tier_name(const compilation *job)
{
    return job->is_optimizing ? "optimized" : "quick";
}
