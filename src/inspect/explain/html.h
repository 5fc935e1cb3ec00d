/* Writes HTML so that text from the input stays text. */
#pragma once

#include "base/text.h"

typedef struct html {
    arena *memory;
    text_buffer text;
} html;

/* The format is markup. Whatever comes from the input goes through html_escape. */
#define html_print(out, ...) text_print((out)->memory, &(out)->text, __VA_ARGS__)

/* Fit for an element's content or a quoted attribute. */
const char *html_escape(arena *memory, const char *text);
