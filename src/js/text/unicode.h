/* Code points: their encodings, and the classes that ECMAScript's grammar puts them in. */
#pragma once

#include "js/text/span.h"

enum {
    MAX_ASCII = 0x7f,
    MAX_LATIN1 = 0xff,
    MAX_CODE_POINT = 0x10ffff,
    FIRST_SUPPLEMENTARY = 0x10000,
    FIRST_LEAD_SURROGATE = 0xd800,
    FIRST_TRAIL_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10,
    REPLACEMENT_CHARACTER = 0xfffd,
    MAX_UTF8_LENGTH = 4,
};

static inline bool is_lead_surrogate(uint32_t unit)
{
    return (unit - FIRST_LEAD_SURROGATE) >> SURROGATE_BITS == 0;
}

static inline bool is_trail_surrogate(uint32_t unit)
{
    return (unit - FIRST_TRAIL_SURROGATE) >> SURROGATE_BITS == 0;
}

static inline bool is_surrogate(uint32_t unit)
{
    return is_lead_surrogate(unit) || is_trail_surrogate(unit);
}

static inline uint32_t join_surrogates(uint32_t lead, uint32_t trail)
{
    return FIRST_SUPPLEMENTARY + ((lead - FIRST_LEAD_SURROGATE) << SURROGATE_BITS) +
           (trail - FIRST_TRAIL_SURROGATE);
}

static inline uint32_t utf16_length(uint32_t code_point)
{
    return code_point < FIRST_SUPPLEMENTARY ? 1 : 2;
}

/* Whether `index` lies between the halves of a surrogate pair. */
static inline bool span_splits_pair(text_span text, uint32_t index)
{
    return text.is_wide && index > 0 && index < text.length &&
           is_trail_surrogate(text.wide[index]) && is_lead_surrogate(text.wide[index - 1]);
}

/* The code point that ends at `index` > 0. */
static inline uint32_t span_code_point_before(text_span text, uint32_t index)
{
    return span_splits_pair(text, index - 1)
               ? join_surrogates(text.wide[index - 2], text.wide[index - 1])
               : span_at(text, index - 1);
}

static inline bool is_line_terminator(uint32_t code_point)
{
    return code_point == '\n' || code_point == '\r' || code_point == 0x2028 || code_point == 0x2029;
}

/* Inclusive. */
typedef struct code_range {
    uint32_t first;
    uint32_t last;
} code_range;

/* The grammar's WhiteSpace, which leaves out line terminators. The ranges ascend. */
extern const code_range white_space_ranges[10];
bool is_white_space(uint32_t code_point);
bool is_identifier_start(uint32_t code_point);
bool is_identifier_part(uint32_t code_point);

/* Each returns the number of units or bytes written. A lone surrogate is U+FFFD in UTF-8. */
uint32_t encode_utf16(uint32_t code_point, uint16_t units[2]);
uint32_t encode_utf8(uint32_t code_point, uint8_t bytes[MAX_UTF8_LENGTH]);

/* Reads one character from `size` > 0 bytes and returns how many it took. Bytes that are not UTF-8
 * give U+FFFD, once for each longest run that begins a character. */
uint32_t decode_utf8(const uint8_t *bytes, size_t size, uint32_t *code_point);

/* The same, but returns 0 for bytes that are not UTF-8. */
uint32_t decode_utf8_strictly(const uint8_t *bytes, size_t size, uint32_t *code_point);

/* Whether the bytes are the beginning of a character, and no more. */
bool is_utf8_prefix(const uint8_t *bytes, size_t size);
