/* The making of vectors, and the moving of their lanes. */
#include "spirv/compute/emit/emitter.h"

enum { HALF_LANES = LANES / 2 };

static const struct {
    uint16_t splat;
    uint16_t extract;
    uint16_t replace;
} lane_operations[] = {
    [WEFT_I32] = {WEFT_OP_I32X4_SPLAT, WEFT_OP_I32X4_EXTRACT_LANE, WEFT_OP_I32X4_REPLACE_LANE},
    [WEFT_I64] = {WEFT_OP_I64X2_SPLAT, WEFT_OP_I64X2_EXTRACT_LANE, WEFT_OP_I64X2_REPLACE_LANE},
    [WEFT_F32] = {WEFT_OP_F32X4_SPLAT, WEFT_OP_F32X4_EXTRACT_LANE, WEFT_OP_F32X4_REPLACE_LANE},
    [WEFT_F64] = {WEFT_OP_F64X2_SPLAT, WEFT_OP_F64X2_EXTRACT_LANE, WEFT_OP_F64X2_REPLACE_LANE},
};

weft_value vector_constant(emitter *e, const uint32_t words[LANES])
{
    return weft_v256(e->b, (const uint8_t *)words);
}

weft_value word_in_all(emitter *e, uint32_t word)
{
    return vector_constant(e, (const uint32_t[]){word, word, word, word, word, word, word, word});
}

weft_value lane_numbers_times(emitter *e, uint32_t factor)
{
    uint32_t words[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        words[lane] = lane * factor;
    return vector_constant(e, words);
}

held splat(emitter *e, weft_value scalar)
{
    weft_type type = weft_type_of(e->b, scalar);
    uint64_t bits;
    if (!is_wide(type) && weft_is_constant(e->b, scalar, &bits))
        return (held){.low = word_in_all(e, (uint32_t)bits)};
    weft_value half = unary(e, lane_operations[type].splat, scalar);
    weft_value whole = binary(e, WEFT_OP_V256_JOIN, half, half);
    return (held){whole, is_wide(type) ? whole : (weft_value){0}};
}

weft_value lane_set(emitter *e, weft_value mask)
{
    return unary(e, WEFT_OP_I32X4_BITMASK, mask);
}

weft_value from_last_active(emitter *e, weft_value words)
{
    weft_value zeros = unary(e, WEFT_OP_CLZ, lane_set(e, e->mask));
    weft_value last = splat(e, with_constant(e, WEFT_OP_XOR, zeros, 31)).low;
    return binary(e, WEFT_OP_I32X4_PERMUTE, words, last);
}

weft_value shuffled(emitter *e, weft_value x, weft_value y, uint16_t order)
{
    uint32_t bytes[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t word = (uint32_t)order >> 4 * (HALF_LANES - 1 - lane % HALF_LANES) & 7;
        bytes[lane] = 0x03020100 + 0x04040404 * word;
    }
    return weft_ternary(e->b, WEFT_OP_I8X16_SHUFFLE, x, y, vector_constant(e, bytes));
}

held from_words(emitter *e, weft_value low, weft_value high)
{
    weft_value first = shuffled(e, low, high, 0x0415);
    return (held){first, shuffled(e, low, high, 0x2637)};
}

weft_value word_of(emitter *e, held wide, bool is_high)
{
    return shuffled(e, wide.low, wide.high, is_high ? 0x1357 : 0x0246);
}

held blended(emitter *e, weft_value mask, held if_set, held if_clear)
{
    if (!if_set.high.id)
        return (held){.low =
                          weft_ternary(e->b, WEFT_OP_I32X4_BLEND, if_set.low, if_clear.low, mask)};
    held wide = from_words(e, mask, mask);
    weft_value low = weft_ternary(e->b, WEFT_OP_I64X2_BLEND, if_set.low, if_clear.low, wide.low);
    return (held){low,
                  weft_ternary(e->b, WEFT_OP_I64X2_BLEND, if_set.high, if_clear.high, wide.high)};
}

weft_value half_of(emitter *e, weft_value vector, uint32_t lane)
{
    return unary(e, lane < HALF_LANES ? WEFT_OP_V256_LOW : WEFT_OP_V256_HIGH, vector);
}

weft_value lane_of(emitter *e, held vector, weft_type type, uint32_t lane)
{
    weft_value half = half_of(e, is_wide(type) && lane & 2 ? vector.high : vector.low, lane);
    return weft_extract_lane(e->b, lane_operations[type].extract, half,
                             lane % (is_wide(type) ? 2 : HALF_LANES));
}

static weft_value half_from(emitter *e, const weft_value *scalars, uint32_t count)
{
    weft_type type = weft_type_of(e->b, scalars[0]);
    weft_value half = unary(e, lane_operations[type].splat, scalars[0]);
    for (uint32_t i = 1; i < count; i++)
        if (scalars[i].id != scalars[0].id)
            half = weft_replace_lane(e->b, lane_operations[type].replace, half, i, scalars[i]);
    return half;
}

static weft_value joined(emitter *e, const weft_value *scalars, uint32_t count)
{
    weft_value low = half_from(e, scalars, count);
    return binary(e, WEFT_OP_V256_JOIN, low, half_from(e, scalars + HALF_LANES, count));
}

held from_lanes(emitter *e, const weft_value scalars[LANES])
{
    if (!is_wide(weft_type_of(e->b, scalars[0])))
        return (held){.low = joined(e, scalars, HALF_LANES)};
    weft_value low = joined(e, scalars, 2);
    return (held){low, joined(e, scalars + 2, 2)};
}
