/* Floats that are not negative are ordered as their bits are, so this is a sort of integers. */
#include "base/ranking.h"

enum { WEIGHT_BITS = 32, DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS, LONGEST_SHORT_LIST = 48 };

static uint32_t lightness(float weight)
{
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return ~bits & INT32_MAX;
}

/* Counts those that go before each. That is quadratic, but has no branch to mispredict. */
static void rank_short_list(uint32_t *order, const float *weights, uint32_t count)
{
    uint64_t keys[LONGEST_SHORT_LIST];
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)lightness(weights[i]) << WEIGHT_BITS | i;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = 0;
        for (uint32_t k = 0; k < count; k++)
            rank += keys[k] < keys[i];
        order[rank] = i;
    }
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

uint32_t *rank_by_weight(arena *memory, const float *weights, uint32_t count)
{
    uint32_t *order = arena_array(memory, uint32_t, count);
    if (count <= LONGEST_SHORT_LIST) {
        rank_short_list(order, weights, count);
        return order;
    }
    uint32_t *sorted = arena_array(memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    for (uint32_t shift = 0; shift < WEIGHT_BITS; shift += DIGIT_BITS) {
        sort_by_digit(sorted, order, weights, count, shift);
        SWAP(order, sorted);
    }
    return order;
}
