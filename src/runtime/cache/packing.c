#include "runtime/cache/packing.h"

enum { CONTINUES = 0x80, DIGIT_BITS = 7, LONGEST_NUMBER = 5, WORD = sizeof(uint32_t) };

static inline uint8_t *put_number(uint8_t *next, uint32_t number)
{
    for (; number >= CONTINUES; number >>= DIGIT_BITS)
        *next++ = (uint8_t)(number | CONTINUES);
    *next = (uint8_t)number;
    return next + 1;
}

void pack_number(arena *memory, byte_vector *packed, uint32_t number)
{
    vector_reserve(memory, packed, LONGEST_NUMBER);
    packed->count = (uint32_t)(put_number(packed->items + packed->count, number) - packed->items);
}

uint32_t unpack_number(const uint8_t **next)
{
    uint32_t number = 0;
    for (uint32_t shift = 0;; shift += DIGIT_BITS) {
        uint8_t byte = *(*next)++;
        number |= (uint32_t)(byte % CONTINUES) << shift;
        if (byte < CONTINUES)
            return number;
    }
}

static inline uint32_t word_at(const uint8_t *rows, size_t offset)
{
    uint32_t word;
    memcpy(&word, rows + offset, WORD);
    return word;
}

static inline uint32_t word_above(const uint8_t *rows, size_t offset, size_t row_size)
{
    return offset < row_size ? 0 : word_at(rows, offset - row_size);
}

/* The sign of a difference moves to its lowest bit, so that small ones of either sign are short. */
void pack_table(arena *memory, byte_vector *packed, const void *rows, uint32_t count,
                size_t row_size)
{
    assert(row_size % WORD == 0);
    pack_number(memory, packed, count);
    vector_reserve(memory, packed, count * row_size / WORD * LONGEST_NUMBER);
    uint8_t *next = packed->items + packed->count;
    for (size_t offset = 0; offset < count * row_size; offset += WORD) {
        uint32_t difference = word_at(rows, offset) - word_above(rows, offset, row_size);
        next = put_number(next, difference << 1 ^ -(difference >> 31));
    }
    packed->count = (uint32_t)(next - packed->items);
}

void *unpack_table(arena *memory, const uint8_t **next, uint32_t *count, size_t row_size)
{
    const uint8_t *cursor = *next;
    *count = unpack_number(&cursor);
    size_t size = *count * row_size;
    uint8_t *rows = arena_allocate(memory, size);
    for (size_t offset = 0; offset < size; offset += WORD) {
        uint32_t number = unpack_number(&cursor);
        uint32_t word = word_above(rows, offset, row_size) + (number >> 1 ^ -(number & 1));
        memcpy(rows + offset, &word, WORD);
    }
    *next = cursor;
    return rows;
}
