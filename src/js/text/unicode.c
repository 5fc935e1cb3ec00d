#include "js/text/unicode.h"

#include "js/text/unicode_data.h"

enum { CONTINUATION_MARK = 0x80, CONTINUATION_BITS = 6, CONTINUATION_MASK = 0x3f };

uint32_t unicode_set_rank(const unicode_set *set, uint32_t key)
{
    uint32_t low = 0;
    for (uint32_t high = set->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (set->edges[middle] <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t unicode_map_find(const unicode_map *map, uint32_t code_point,
                          uint32_t numbers[MAX_MAPPED_NUMBERS])
{
    if (code_point < map->blocks[0].first)
        return 0;
    const unicode_block *block = map->blocks;
    for (uint32_t count = map->block_count; count > 1; count -= count / 2)
        block += block[count / 2].first <= code_point ? count / 2 : 0;

    const char *next = map->packed + block->offset;
    uint32_t key = block->first;
    uint32_t longest = 0;
    for (uint32_t entry = 0; entry < UNICODE_MAP_BLOCK && *next; entry++) {
        if ((key += unpack_number(&next)) > code_point)
            break;
        uint32_t count = unpack_number(&next);
        assert(count <= MAX_MAPPED_NUMBERS);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t change = unpack_number(&next);
            numbers[i] = (i < longest ? numbers[i] : 0) + (change >> 1 ^ -(change & 1));
        }
        if (key == code_point)
            return count;
        longest = MAX(longest, count);
    }
    return 0;
}

const code_range white_space_ranges[] = {
    {'\t', '\t'},     {'\v', '\f'},     {' ', ' '},       {0xa0, 0xa0},     {0x1680, 0x1680},
    {0x2000, 0x200a}, {0x202f, 0x202f}, {0x205f, 0x205f}, {0x3000, 0x3000}, {0xfeff, 0xfeff},
};

bool is_white_space(uint32_t code_point)
{
    for (uint32_t i = 0; i < COUNT_OF(white_space_ranges); i++) {
        if (code_point <= white_space_ranges[i].last)
            return code_point >= white_space_ranges[i].first;
    }
    return false;
}

bool is_identifier_start(uint32_t code_point)
{
    return code_point == '$' || code_point == '_' || unicode_set_has(&unicode_id_start, code_point);
}

bool is_identifier_part(uint32_t code_point)
{
    return code_point == '$' || unicode_set_has(&unicode_id_continue, code_point);
}

uint32_t encode_utf16(uint32_t code_point, uint16_t units[2])
{
    if (code_point < FIRST_SUPPLEMENTARY) {
        units[0] = (uint16_t)code_point;
        return 1;
    }
    uint32_t offset = code_point - FIRST_SUPPLEMENTARY;
    units[0] = (uint16_t)(FIRST_LEAD_SURROGATE + (offset >> SURROGATE_BITS));
    units[1] = (uint16_t)(FIRST_TRAIL_SURROGATE + offset % (1 << SURROGATE_BITS));
    return 2;
}

uint32_t encode_utf8(uint32_t code_point, uint8_t bytes[MAX_UTF8_LENGTH])
{
    static const uint8_t first_marks[] = {0, 0, 0xc0, 0xe0, 0xf0};
    uint32_t rest = is_surrogate(code_point) ? REPLACEMENT_CHARACTER : code_point;
    uint32_t length = 1U + (rest > MAX_ASCII) + (rest >= 0x800) + (rest >= FIRST_SUPPLEMENTARY);
    for (uint32_t i = length - 1; i > 0; i--, rest >>= CONTINUATION_BITS)
        bytes[i] = (uint8_t)(CONTINUATION_MARK | (rest & CONTINUATION_MASK));
    bytes[0] = (uint8_t)(first_marks[length] | rest);
    return length;
}

/* Of the character that begins with this byte; 0 if none does. */
static uint32_t utf8_length(uint8_t first)
{
    return first <= MAX_ASCII ? 1
           : first < 0xc2     ? 0
           : first < 0xe0     ? 2
           : first < 0xf0     ? 3
           : first < 0xf5     ? 4
                              : 0;
}

/* Reads as many bytes as fit the first one, and at least that. The range of the second byte rules
 * out surrogates, needlessly long forms and what lies beyond the last code point. */
static uint32_t read_utf8(const uint8_t *bytes, size_t size, uint32_t *code_point)
{
    uint32_t length = utf8_length(bytes[0]);
    uint8_t low = bytes[0] == 0xe0 ? 0xa0 : bytes[0] == 0xf0 ? 0x90 : 0x80;
    uint8_t high = bytes[0] == 0xed ? 0x9f : bytes[0] == 0xf4 ? 0x8f : 0xbf;
    *code_point = length > 1 ? bytes[0] & (uint32_t)MAX_ASCII >> length : bytes[0];
    uint32_t taken = 1;
    for (; taken < MIN(length, size) && bytes[taken] >= low && bytes[taken] <= high; taken++) {
        *code_point = *code_point << CONTINUATION_BITS | (bytes[taken] & CONTINUATION_MASK);
        low = 0x80;
        high = 0xbf;
    }
    return taken;
}

uint32_t decode_utf8(const uint8_t *bytes, size_t size, uint32_t *code_point)
{
    uint32_t taken = read_utf8(bytes, size, code_point);
    if (taken != utf8_length(bytes[0]))
        *code_point = REPLACEMENT_CHARACTER;
    return taken;
}

uint32_t decode_utf8_strictly(const uint8_t *bytes, size_t size, uint32_t *code_point)
{
    uint32_t taken = read_utf8(bytes, size, code_point);
    return taken == utf8_length(bytes[0]) ? taken : 0;
}

bool is_utf8_prefix(const uint8_t *bytes, size_t size)
{
    uint32_t code_point;
    return size < utf8_length(bytes[0]) && read_utf8(bytes, size, &code_point) == size;
}
