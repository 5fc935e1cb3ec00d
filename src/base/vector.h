/* Growable arrays in an arena. All zeros is an empty vector.
 *
 * The macros take a pointer to the vector, and evaluate it more than once. Growing moves the items,
 * so a pushed item must not be computed by code that grows the same vector. */
#pragma once

#include "base/arena.h"

#define VECTOR(type)       \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

typedef VECTOR(uint32_t) index_vector;
typedef VECTOR(uint8_t) byte_vector;

void *vector_grow(arena *memory, const void *items, uint32_t count, uint32_t *capacity,
                  size_t extra, size_t item_size);

/* Makes room for `extra` more items. */
#define vector_reserve(memory, vector, extra)                                                    \
    (UNLIKELY((size_t)(vector)->capacity - (vector)->count < (extra))                            \
         ? (void)((vector)->items =                                                              \
                      vector_grow(memory, (vector)->items, (vector)->count, &(vector)->capacity, \
                                  extra, sizeof(__typeof__(*(vector)->items))))                  \
         : (void)0)

#define vector_push(memory, vector, ...)                  \
    do {                                                  \
        vector_reserve(memory, vector, 1);                \
        (vector)->items[(vector)->count] = (__VA_ARGS__); \
        (vector)->count++;                                \
    } while (0)

#define vector_append(memory, vector, source, length)                 \
    do {                                                              \
        size_t appended_ = (length);                                  \
        vector_reserve(memory, vector, appended_);                    \
        if (appended_)                                                \
            memcpy((vector)->items + (vector)->count, source,         \
                   appended_ * sizeof(__typeof__(*(vector)->items))); \
        (vector)->count += (uint32_t)appended_;                       \
    } while (0)

#define vector_last(vector) ((vector)->items[(vector)->count - 1])
#define vector_pop(vector) ((vector)->items[--(vector)->count])
