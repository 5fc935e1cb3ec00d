#include "base/vector.h"

enum { FIRST_CAPACITY = 8 };

void *vector_grow(arena *memory, const void *items, uint32_t count, uint32_t *capacity,
                  size_t extra, size_t item_size)
{
    if (extra >= NO_INDEX - count)
        arena_exhausted(memory);

    size_t doubled = MAX((size_t)*capacity * 2, FIRST_CAPACITY);
    size_t wanted = MIN(MAX(doubled, count + extra), NO_INDEX - 1);
    size_t held = align_up(*capacity * item_size, ARENA_ALIGNMENT);
    bool is_latest = held && (uintptr_t)items + held == (uintptr_t)memory->next;
    if (is_latest && wanted * item_size < (uintptr_t)memory->end - (uintptr_t)items)
        memory->next = (uint8_t *)items; /* it grows in place */
    void *grown = arena_allocate(memory, wanted * item_size);
    if (count && grown != items)
        memcpy(grown, items, count * item_size);
    *capacity = (uint32_t)wanted;
    return grown;
}
