/* What ECMAScript asks of Unicode. The data is libunistring's, which nothing else here includes. */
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

static inline bool is_line_terminator(uint32_t code_point)
{
    return code_point == '\n' || code_point == '\r' || code_point == 0x2028 || code_point == 0x2029;
}

/* Inclusive. */
typedef struct unit_range {
    uint16_t first;
    uint16_t last;
} unit_range;

/* The grammar's WhiteSpace, which leaves out line terminators. The ranges ascend. */
extern const unit_range white_space_ranges[10];
bool is_white_space(uint32_t code_point);
bool is_identifier_start(uint32_t code_point);
bool is_identifier_part(uint32_t code_point);

/* Each returns the number of units or bytes written. A lone surrogate is U+FFFD in UTF-8. */
uint32_t encode_utf16(uint32_t code_point, uint16_t units[2]);
uint32_t encode_utf8(uint32_t code_point, uint8_t bytes[MAX_UTF8_LENGTH]);

/* Reads one character from `size` > 0 bytes and returns how many it took. Bytes that are not UTF-8
 * give U+FFFD. */
uint32_t decode_utf8(const uint8_t *bytes, size_t size, uint32_t *code_point);

/* The same, but returns 0 for bytes that are not UTF-8. */
uint32_t decode_utf8_strictly(const uint8_t *bytes, size_t size, uint32_t *code_point);

/* The unit that stands for all those that a regular expression with the flag `i` takes as equal. */
uint16_t canonical_case(uint16_t unit);

typedef enum text_mapping {
    MAP_TO_LOWER,
    MAP_TO_UPPER,
    MAP_TO_NFC,
    MAP_TO_NFD,
    MAP_TO_NFKC,
    MAP_TO_NFKD,
} text_mapping;

/* The mapped text, for the caller to free(), or NULL if memory ran out. */
uint16_t *unicode_map(text_span text, text_mapping mapping, size_t *length);
