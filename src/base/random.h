/* Seeded random numbers that are the same on every machine (SplitMix64). */
#pragma once

#include "base/common.h"

typedef struct random_source {
    uint64_t state;
} random_source;

static inline uint64_t random_next(random_source *source)
{
    uint64_t bits = source->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint32_t random_below(random_source *source, uint32_t bound)
{
    return (uint32_t)((random_next(source) >> 32) * bound >> 32);
}
