/* Turns the positions that a front end gave the builder back into places in its input. */
#pragma once

#include "base/text.h"

typedef enum position_unit {
    POSITION_BYTE,
    POSITION_CHARACTER, /* of UTF-8 text, counted as UTF-16 counts them */
    POSITION_LINE,
} position_unit;

typedef struct source_file {
    arena *memory; /* for the index */
    const char *bytes;
    size_t size;
    position_unit unit;

    /* If not NULL, this turns a position into a line first. */
    uint32_t (*line_of)(const void *map, uint32_t position);
    const void *map;

    /* Found at the first need. */
    index_vector offsets;     /* of each character, and last of the end */
    index_vector line_starts; /* in characters */
} source_file;

typedef struct source_place {
    const char *where;   /* as in "0x1f4", "30:7" or "30" */
    const char *excerpt; /* the text around it; empty for a binary */
} source_place;

source_place source_locate(arena *memory, source_file *source, uint32_t position);
