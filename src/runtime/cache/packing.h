/* Tables of 32-bit words, packed small: each word is the LEB128 of its difference from the one
 * above it, since the rows of a table about code mostly differ by little. */
#pragma once

#include "base/vector.h"

void pack_number(arena *memory, byte_vector *packed, uint32_t number);
void pack_table(arena *memory, byte_vector *packed, const void *rows, uint32_t count,
                size_t row_size);

/* These trust the bytes, and move `*next` past what they read. */
uint32_t unpack_number(const uint8_t **next);
void *unpack_table(arena *memory, const uint8_t **next, uint32_t *count, size_t row_size);

#define pack_vector(memory, packed, vector) \
    pack_table(memory, packed, (vector)->items, (vector)->count, sizeof *(vector)->items)
#define unpack_vector(memory, next, vector) \
    ((vector)->items = unpack_table(memory, next, &(vector)->count, sizeof *(vector)->items))
