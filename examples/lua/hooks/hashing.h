/* Goes into lstring.c, whose own hash takes one byte at a time. Its seed differs in each run, so no
 * program can depend on the values. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline unsigned jit_hash(const char *bytes, size_t length, unsigned seed)
{
    return (unsigned)XXH3_64bits_withSeed(bytes, length, seed);
}
