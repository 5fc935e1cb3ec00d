/* Reads a file of the text form, which docs/ir.md describes. */
#pragma once

#include "graph/order.h"
#include "ir/function.h"

/* Lines and columns count from 1, and columns in bytes. */
typedef struct text_place {
    uint32_t line;
    uint32_t column;
} text_place;

typedef struct text_function {
    /* Its callback replays `body` through the public builder, and its data is this record. */
    weft_function declaration;

    /* What replayed calls go to: `declaration`, until the function is given to an engine. */
    weft_function *callee;

    /* Verified, and just as it was written, with lines for positions. The addresses of its symbols
     * are stand-ins, and its assumptions mere numbers, until they are filled in. NULL if the
     * function is only declared. */
    function *body;
    graph_order order;
    text_place place;
} text_function;

/* The functions of a file, in its order. */
typedef VECTOR(text_function *) text_module;

enum { TEXT_SIZE_LIMIT = 256 << 20 };

/* The module lives in `memory`, and does not refer to `text`. An error's place is LINE:COLUMN. */
weft_error *read_text(arena *memory, const char *text, size_t size, text_module *module);
