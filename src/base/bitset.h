/* Sets of small numbers, of a size fixed when they are made. */
#pragma once

#include "base/arena.h"

typedef struct bitset {
    uint64_t *words;
} bitset;

static inline bitset bitset_new(arena *memory, uint32_t size)
{
    return (bitset){arena_zeroed(memory, uint64_t, size / 64 + 1)};
}

static inline bool bitset_has(bitset set, uint32_t member)
{
    return set.words[member / 64] >> (member % 64) & 1;
}

static inline void bitset_add(bitset set, uint32_t member)
{
    set.words[member / 64] |= UINT64_C(1) << (member % 64);
}

static inline void bitset_remove(bitset set, uint32_t member)
{
    set.words[member / 64] &= ~(UINT64_C(1) << (member % 64));
}

/* Adds `member`, and says whether it is new. */
static inline bool bitset_insert(bitset set, uint32_t member)
{
    bool is_new = !bitset_has(set, member);
    bitset_add(set, member);
    return is_new;
}
