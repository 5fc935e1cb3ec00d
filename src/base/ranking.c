/* A radix sort by the exponent and the first three bits of the fraction, in two rounds. */
#include "base/ranking.h"

enum { IGNORED_BITS = 20, DIGIT_BITS = 6, RADIX = 1 << DIGIT_BITS };

static uint32_t lightness(float weight)
{
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return ~bits >> IGNORED_BITS;
}

static void sort_by_digit(uint32_t *to, const uint32_t *from, const float *weights, uint32_t count,
                          uint32_t shift)
{
    uint32_t starts[RADIX + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
        starts[(lightness(weights[i]) >> shift) % RADIX + 1]++;
    for (uint32_t digit = 0; digit < RADIX; digit++)
        starts[digit + 1] += starts[digit];
    for (uint32_t i = 0; i < count; i++)
        to[starts[(lightness(weights[from[i]]) >> shift) % RADIX]++] = from[i];
}

uint32_t *rank_roughly(arena *memory, const float *weights, uint32_t count)
{
    uint32_t *order = arena_array(memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    uint32_t *halfway = arena_array(memory, uint32_t, count);
    sort_by_digit(halfway, order, weights, count, 0);
    sort_by_digit(order, halfway, weights, count, DIGIT_BITS);
    return order;
}
