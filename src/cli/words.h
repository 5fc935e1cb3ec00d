/* Lists of words in one string, and the nearest word to a mistyped one. */
#pragma once

#include "base/common.h"

/* The position of `word`, in either case, in a list parted by spaces or bars; else NO_INDEX. */
uint32_t words_find(const char *list, const char *word);

static inline bool words_contain(const char *list, const char *word)
{
    return words_find(list, word) != NO_INDEX;
}

/* Set `typed`, offer each known word, and read `best`, which stays NULL if none is near. */
typedef struct suggestion {
    const char *typed;
    const char *best;
    uint32_t distance;
} suggestion;

void suggestion_offer(suggestion *nearest, const char *known);
