/* The lines of a log that hold steps, whatever their kinds. */
#pragma once

#include "base/text.h"

typedef struct log_line {
    const char *text; /* without its comment, and without blanks at either end */
    uint32_t length;
    uint32_t number; /* from 1 */
} log_line;

typedef VECTOR(log_line) line_vector;

/* The lines point into `log`. */
line_vector log_lines(arena *memory, const char *log, size_t size);

/* The log as it is written, but for the lines with these numbers, which rise. */
text_buffer log_without(arena *memory, const char *log, size_t size, const index_vector *numbers);

static inline bool is_log_blank(char character)
{
    return character == ' ' || character == '\t';
}
