/* A borrowed run of UTF-16 code units, stored in one byte each (Latin-1) or in two. */
#pragma once

#include "base/common.h"

typedef struct text_span {
    union {
        const uint8_t *narrow;
        const uint16_t *wide;
    };
    uint32_t length;
    bool is_wide;
} text_span;

static inline text_span span_of_latin1(const char *characters, uint32_t length)
{
    return (text_span){.narrow = (const uint8_t *)characters, .length = length};
}

static inline text_span span_of_units(const uint16_t *units, uint32_t length)
{
    return (text_span){.wide = units, .length = length, .is_wide = true};
}

static inline uint16_t span_at(text_span text, uint32_t index)
{
    return text.is_wide ? text.wide[index] : text.narrow[index];
}

static inline text_span span_slice(text_span text, uint32_t start, uint32_t end)
{
    text.narrow += (size_t)start << text.is_wide;
    text.length = end - start;
    return text;
}

/* Whether `part` stands in `text` at `index`. */
bool span_matches_at(text_span text, uint32_t index, text_span part);

/* The first place at or after `from`, or the last at or before it, where `part` stands in `text`;
 * NO_INDEX if there is none. */
uint32_t span_find(text_span text, text_span part, uint32_t from);
uint32_t span_find_last(text_span text, text_span part, uint32_t from);

/* The first place at or after `from` of a line terminator or of either unit; else the end. */
uint32_t span_find_in_line(text_span text, uint32_t from, uint8_t first, uint8_t second);

static inline uint32_t span_find_line_end(text_span text, uint32_t from)
{
    return span_find_in_line(text, from, '\n', '\n');
}

/* Without the white space and line terminators at one end. */
text_span span_trim_start(text_span text);
text_span span_trim_end(text_span text);

/* The code point at `index`: that of a surrogate pair, or else the unit itself. */
uint32_t span_code_point_at(text_span text, uint32_t index);
