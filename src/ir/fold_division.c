/* Division by a constant as multiplication, after Granlund and Montgomery, "Division by Invariant
 * Integers using Multiplication" (1994). 32-bit quotients take their high half from a 64-bit
 * product. */
#include "ir/fold.h"

__extension__ typedef unsigned __int128 uint128;

/* For a divisor above 1. */
static uint32_t ceiling_log2(uint64_t divisor)
{
    return 64 - (uint32_t)__builtin_clzll(divisor - 1);
}

static value_id unsigned_quotient(weft_builder *b, value_id x, uint64_t divisor, uint32_t width)
{
    if (is_power_of_two(divisor))
        return build_with(b, WEFT_OP_SHR_U, x, lowest_bit(divisor));

    /* The multiplier that fits the width serves if it was rounded up by little enough. */
    uint32_t shift = ceiling_log2(divisor) - 1;
    uint128 power = (uint128)1 << (width + shift);
    uint64_t multiplier = (uint64_t)(power / divisor) + 1;
    bool is_exact = (uint128)multiplier * divisor - power <= (uint128)1 << shift;

    if (width == 32) {
        value_id wide = build_unary(b, WEFT_OP_EXTEND_U, x);
        value_id high =
            is_exact ? build_with(b, WEFT_OP_SHR_U, build_with(b, WEFT_OP_MUL, wide, multiplier),
                                  width + shift)
                     : build_with(b, WEFT_OP_MUL_HIGH_U, wide, UINT64_MAX / divisor + 1);
        return build_unary(b, WEFT_OP_WRAP, high);
    }
    if (is_exact)
        return build_with(b, WEFT_OP_SHR_U, build_with(b, WEFT_OP_MUL_HIGH_U, x, multiplier),
                          shift);

    /* The multiplier has 65 bits. Its top one adds x, by halves so that the sum cannot overflow. */
    uint128 excess = ((uint128)2 << shift) - divisor;
    value_id high = build_with(b, WEFT_OP_MUL_HIGH_U, x, (uint64_t)((excess << 64) / divisor) + 1);
    value_id half = build_with(b, WEFT_OP_SHR_U, build_binary(b, WEFT_OP_SUB, x, high), 1);
    return build_with(b, WEFT_OP_SHR_U, build_binary(b, WEFT_OP_ADD, half, high), shift);
}

static value_id signed_quotient(weft_builder *b, value_id x, uint64_t magnitude, uint32_t width)
{
    if (magnitude == 1)
        return x;

    uint32_t log = ceiling_log2(magnitude);
    value_id sign = build_with(b, WEFT_OP_SHR_S, x, width - 1);
    if (is_power_of_two(magnitude)) {
        value_id bias = build_with(b, WEFT_OP_SHR_U, sign, width - log);
        return build_with(b, WEFT_OP_SHR_S, build_binary(b, WEFT_OP_ADD, x, bias), log);
    }

    uint64_t multiplier = (uint64_t)(((uint128)1 << (width - 1 + log)) / magnitude) + 1;
    value_id floor;
    if (width == 32) {
        value_id product =
            build_with(b, WEFT_OP_MUL, build_unary(b, WEFT_OP_EXTEND_S, x), multiplier);
        floor =
            build_unary(b, WEFT_OP_WRAP, build_with(b, WEFT_OP_SHR_S, product, width - 1 + log));
    } else {
        value_id high = build_with(b, WEFT_OP_MUL_HIGH_S, x, multiplier);
        floor = build_with(b, WEFT_OP_SHR_S, build_binary(b, WEFT_OP_ADD, high, x), log - 1);
    }
    return build_binary(b, WEFT_OP_SUB, floor, sign);
}

value_id fold_division(weft_builder *b, weft_op op, value_id dividend, uint64_t divisor)
{
    uint8_t type = type_of(b->fn, dividend);
    uint32_t width = 8 * type_size(type);
    if (divisor == 0 || (op == WEFT_OP_DIV_S && divisor == type_mask(type)))
        return NO_VALUE;
    if (op == WEFT_OP_REM_U && is_power_of_two(divisor))
        return build_with(b, WEFT_OP_AND, dividend, divisor - 1);

    bool is_signed = op == WEFT_OP_DIV_S || op == WEFT_OP_REM_S;
    bool is_negative = is_signed && divisor >> (width - 1);
    uint64_t magnitude = is_negative ? -divisor & type_mask(type) : divisor;
    value_id quotient = is_signed ? signed_quotient(b, dividend, magnitude, width)
                                  : unsigned_quotient(b, dividend, magnitude, width);

    if (op == WEFT_OP_REM_S || op == WEFT_OP_REM_U)
        return build_binary(b, WEFT_OP_SUB, dividend,
                            build_with(b, WEFT_OP_MUL, quotient, magnitude));
    return is_negative ? build_binary(b, WEFT_OP_SUB, build_constant(b, type, 0), quotient)
                       : quotient;
}
