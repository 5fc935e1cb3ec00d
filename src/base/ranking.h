/* Sorts by weight in linear time. */
#pragma once

#include "base/arena.h"

/* The numbers below `count`, heaviest first, and in rising order among equals. No weight is
 * negative. */
uint32_t *rank_by_weight(arena *memory, const float *weights, uint32_t count);
