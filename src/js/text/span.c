#include "js/text/span.h"

#include "js/text/unicode.h"

enum { TINY_PART = 4, SHORT_PART = 32 };

enum { VECTOR_SIZE = 16 };
typedef uint8_t narrow_vector __attribute__((vector_size(VECTOR_SIZE)));
typedef uint16_t wide_vector __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t word_pair __attribute__((vector_size(VECTOR_SIZE)));

bool span_matches_at(text_span text, uint32_t index, text_span part)
{
    if (index > text.length || part.length > text.length - index)
        return false;
    text_span there = span_slice(text, index, index + part.length);
    if (part.length > 0 && span_at(there, 0) != span_at(part, 0))
        return false;
    if (text.is_wide == part.is_wide && part.length > TINY_PART)
        return memcmp(there.narrow, part.narrow, (size_t)part.length << part.is_wide) == 0;
    for (uint32_t i = 1; i < part.length; i++) {
        if (span_at(there, i) != span_at(part, i))
            return false;
    }
    return true;
}

/* All ones where the text has the unit, among as many as fill a vector. */
static inline word_pair compare_units(text_span text, uint32_t index, uint16_t unit, bool is_wide)
{
    narrow_vector units;
    memcpy(&units, text.narrow + ((size_t)index << is_wide), sizeof units);
    return is_wide ? (word_pair)((wide_vector)units == unit) : (word_pair)(units == (uint8_t)unit);
}

/* All ones where the first and the last unit of the part are in place. */
static inline word_pair compare_ends(text_span text, uint32_t index, text_span part, bool is_wide)
{
    uint32_t last = part.length - 1;
    return compare_units(text, index, span_at(part, 0), is_wide) &
           compare_units(text, index + last, span_at(part, last), is_wide);
}

/* The last vector overlaps the one before it, so only a short text is read unit by unit. */
static inline __attribute__((always_inline)) uint32_t find_short(text_span text, text_span part,
                                                                 uint32_t from, bool is_wide)
{
    uint32_t step = VECTOR_SIZE >> is_wide;
    uint32_t end = text.length - part.length + 1;
    if (end - from < step) {
        for (; from < end; from++)
            if ((is_wide ? text.wide[from] : text.narrow[from]) == span_at(part, 0) &&
                span_matches_at(text, from, part))
                return from;
        return NO_INDEX;
    }
    for (; from < end; from += step) {
        for (; from + 3 * step <= end; from += 3 * step) {
            word_pair any = compare_ends(text, from, part, is_wide) |
                            compare_ends(text, from + step, part, is_wide) |
                            compare_ends(text, from + 2 * step, part, is_wide);
            if (any[0] | any[1])
                break;
        }
        from = MIN(from, end - step);
        word_pair hits = compare_ends(text, from, part, is_wide);
        for (uint32_t half = 0; half < 2; half++) {
            uint64_t each_unit = is_wide ? 0x0001000100010001 : 0x0101010101010101;
            for_each_bit (bit, hits[half] & each_unit) {
                uint32_t at = from + ((8 * half + (uint32_t)bit / 8) >> is_wide);
                if (span_matches_at(text, at, part))
                    return at;
            }
        }
    }
    return NO_INDEX;
}

/* The C library searches in linear time. In wide text it may find bytes that straddle units. */
static uint32_t find_bytes(text_span text, text_span part, uint32_t from)
{
    size_t size = (size_t)text.length << text.is_wide;
    for (size_t offset = (size_t)from << text.is_wide;; offset++) {
        const uint8_t *found = memmem(text.narrow + offset, size - offset, part.narrow,
                                      (size_t)part.length << part.is_wide);
        if (!found)
            return NO_INDEX;
        offset = (size_t)(found - text.narrow);
        if (!text.is_wide || offset % 2 == 0)
            return (uint32_t)(offset >> text.is_wide);
    }
}

/* Rabin and Karp's rolling sum, which keeps a search linear whatever the widths and direction. */
static uint32_t find_by_hash(text_span text, text_span part, uint32_t from, bool backwards)
{
    const uint64_t base = 0x9e3779b1;
    uint64_t wanted = 0;
    uint64_t window = 0;
    uint64_t leaving_weight = 1;
    for (uint32_t i = 0; i < part.length; i++) {
        uint32_t offset = backwards ? part.length - 1 - i : i;
        wanted = wanted * base + span_at(part, offset);
        window = window * base + span_at(text, from + offset);
        leaving_weight *= base;
    }
    uint32_t last = backwards ? 0 : text.length - part.length;
    for (uint32_t at = from;; at = backwards ? at - 1 : at + 1) {
        if (window == wanted && span_matches_at(text, at, part))
            return at;
        if (at == last)
            return NO_INDEX;
        uint16_t leaving = span_at(text, backwards ? at + part.length - 1 : at);
        uint16_t entering = span_at(text, backwards ? at - 1 : at + part.length);
        window = window * base + entering - leaving * leaving_weight;
    }
}

uint32_t span_find(text_span text, text_span part, uint32_t from)
{
    if (from > text.length || part.length > text.length - from)
        return NO_INDEX;
    if (part.length == 0)
        return from;
    if (part.length == 1 && !text.is_wide && !part.is_wide) {
        const uint8_t *found = memchr(text.narrow + from, part.narrow[0], text.length - from);
        return found ? (uint32_t)(found - text.narrow) : NO_INDEX;
    }
    if (part.length <= SHORT_PART)
        return text.is_wide ? find_short(text, part, from, true)
                            : find_short(text, part, from, false);
    return text.is_wide == part.is_wide ? find_bytes(text, part, from)
                                        : find_by_hash(text, part, from, false);
}

uint32_t span_find_last(text_span text, text_span part, uint32_t from)
{
    if (part.length > text.length)
        return NO_INDEX;
    from = MIN(from, text.length - part.length);
    if (part.length > TINY_PART)
        return find_by_hash(text, part, from, true);
    while (from != NO_INDEX && !span_matches_at(text, from, part))
        from--;
    return from;
}

static bool is_blank(uint16_t unit)
{
    if (unit > ' ' && unit <= MAX_ASCII)
        return false;
    return is_white_space(unit) || is_line_terminator(unit);
}

text_span span_trim_start(text_span text)
{
    uint32_t start = 0;
    while (start < text.length && is_blank(span_at(text, start)))
        start++;
    return span_slice(text, start, text.length);
}

text_span span_trim_end(text_span text)
{
    while (text.length > 0 && is_blank(span_at(text, text.length - 1)))
        text.length--;
    return text;
}

uint32_t span_code_point_at(text_span text, uint32_t index)
{
    uint16_t unit = span_at(text, index);
    if (is_lead_surrogate(unit) && index + 1 < text.length &&
        is_trail_surrogate(span_at(text, index + 1)))
        return join_surrogates(unit, span_at(text, index + 1));
    return unit;
}

static inline word_pair find_stops(const uint8_t *bytes, bool is_wide, uint8_t first,
                                   uint8_t second)
{
    narrow_vector units;
    memcpy(&units, bytes, sizeof units);
    if (!is_wide)
        return (word_pair)((units == '\n') | (units == '\r') | (units == first) |
                           (units == second));
    wide_vector wide = (wide_vector)units;
    return (word_pair)((wide == '\n') | (wide == '\r') | ((wide | 1) == 0x2029) | (wide == first) |
                       (wide == second));
}

uint32_t span_find_in_line(text_span text, uint32_t from, uint8_t first, uint8_t second)
{
    uint32_t step = VECTOR_SIZE >> text.is_wide;
    for (; from + step <= text.length; from += step) {
        word_pair stops =
            find_stops(text.narrow + ((size_t)from << text.is_wide), text.is_wide, first, second);
        if (stops[0] | stops[1])
            return from + ((stops[0] ? lowest_bit(stops[0]) : 64 + lowest_bit(stops[1])) / 8 >>
                           text.is_wide);
    }
    for (; from < text.length; from++) {
        uint16_t unit = span_at(text, from);
        if (unit == first || unit == second || is_line_terminator(unit))
            break;
    }
    return from;
}
