/* Sorts by weight in linear time, taking weights within about a tenth of each other as equal. */
#pragma once

#include "base/arena.h"

/* The numbers below `count`, heaviest first, and in rising order among equals. No weight is
 * negative. */
uint32_t *rank_roughly(arena *memory, const float *weights, uint32_t count);
