/* The three steps to Unicode's normal forms: decomposing, ordering marks, and composing. */
#pragma once

#include "js/text/unicode.h"

/* No character below the first decomposes, and none below the second combines with another. */
enum { FIRST_DECOMPOSABLE = 0xa0, FIRST_COMBINING = 0x300, MAX_DECOMPOSED_LENGTH = 18 };

/* 0 for a starter. */
uint32_t combining_class(uint32_t code_point);

/* Writes the full canonical or compatible decomposition, and returns its length. */
uint32_t decompose(uint32_t code_point, bool for_compatibility, uint32_t *parts);

/* Sorts each run of marks by class, in linear time. `spare` has room for as many. */
void order_marks(uint32_t *text, size_t length, uint32_t *spare);

/* Returns the new length. */
size_t compose(uint32_t *text, size_t length);
