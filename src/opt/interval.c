#include "opt/interval.h"

#define NOTHING ((interval){INT64_MAX, INT64_MIN})

interval interval_hull(interval a, interval b)
{
    if (is_empty(a) || is_empty(b))
        return is_empty(a) ? b : a;
    return (interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static interval common_part(interval a, interval b)
{
    return (interval){MAX(a.low, b.low), MIN(a.high, b.high)};
}

/* ---- Orderings ---- */

uint32_t orderings_of(uint32_t comparison)
{
    static const uint8_t sets[] = {
        [WEFT_OP_EQ] = EQUAL,
        [WEFT_OP_NE] = ANY_ORDERING & ~EQUAL,
        [WEFT_OP_LT_S] = SIGNED_LESS,
        [WEFT_OP_LE_S] = SIGNED_LESS | EQUAL,
        [WEFT_OP_GT_S] = SIGNED_GREATER,
        [WEFT_OP_GE_S] = SIGNED_GREATER | EQUAL,
        [WEFT_OP_LT_U] = UNSIGNED_LESS,
        [WEFT_OP_LE_U] = UNSIGNED_LESS | EQUAL,
        [WEFT_OP_GT_U] = UNSIGNED_GREATER,
        [WEFT_OP_GE_U] = UNSIGNED_GREATER | EQUAL,
    };
    assert(is_integer_comparison(comparison));
    return sets[comparison];
}

uint32_t orderings_mirrored(uint32_t orderings)
{
    return (orderings & EQUAL) | (orderings & LESS ? GREATER : 0) |
           (orderings & GREATER ? LESS : 0) | (orderings & FIRST_NEGATIVE ? SECOND_NEGATIVE : 0) |
           (orderings & SECOND_NEGATIVE ? FIRST_NEGATIVE : 0);
}

static interval negative_part(interval range)
{
    return common_part(range, (interval){INT64_MIN, -1});
}

static interval other_part(interval range)
{
    return common_part(range, (interval){0, INT64_MAX});
}

static interval part_below(interval a, interval b)
{
    return is_empty(b) || b.high == INT64_MIN ? NOTHING
                                              : common_part(a, (interval){INT64_MIN, b.high - 1});
}

static interval part_above(interval a, interval b)
{
    return is_empty(b) || b.low == INT64_MAX ? NOTHING
                                             : common_part(a, (interval){b.low + 1, INT64_MAX});
}

static interval part_ordered(interval a, interval b, uint32_t way)
{
    switch (way) {
    case EQUAL:
        return common_part(a, b);
    case LESS:
        return interval_hull(part_below(negative_part(a), negative_part(b)),
                             part_below(other_part(a), other_part(b)));
    case GREATER:
        return interval_hull(part_above(negative_part(a), negative_part(b)),
                             part_above(other_part(a), other_part(b)));
    case FIRST_NEGATIVE:
        return b.high >= 0 ? negative_part(a) : NOTHING;
    default:
        return b.low < 0 ? other_part(a) : NOTHING;
    }
}

static bool may_be_less(interval a, interval b)
{
    return (a.low < MIN(b.high, -1) && b.low < 0) | (MAX(a.low, 0) < b.high && a.high >= 0);
}

uint32_t possible_orderings(interval a, interval b)
{
    return (a.low <= b.high && b.low <= a.high ? EQUAL : 0) | (may_be_less(a, b) ? LESS : 0) |
           (may_be_less(b, a) ? GREATER : 0) | (a.low < 0 && b.high >= 0 ? FIRST_NEGATIVE : 0) |
           (b.low < 0 && a.high >= 0 ? SECOND_NEGATIVE : 0);
}

interval interval_restricted(interval a, interval b, uint32_t orderings)
{
    interval left = NOTHING;
    for_each_bit (way, orderings)
        left = interval_hull(left, part_ordered(a, b, 1U << way));
    return left;
}

/* ---- Arithmetic ---- */

__extension__ typedef __int128 wide_integer;

/* A product has its extremes at the corners. */
bool interval_arithmetic(uint32_t op, uint32_t type, interval a, interval b, interval *result)
{
    wide_integer low =
        op == WEFT_OP_SUB ? (wide_integer)a.low - b.high : (wide_integer)a.low + b.low;
    wide_integer high =
        op == WEFT_OP_SUB ? (wide_integer)a.high - b.low : (wide_integer)a.high + b.high;
    if (op == WEFT_OP_MUL) {
        const wide_integer corners[] = {(wide_integer)a.low * b.low, (wide_integer)a.low * b.high,
                                        (wide_integer)a.high * b.low,
                                        (wide_integer)a.high * b.high};
        low = MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3]));
        high = MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3]));
    }
    interval whole = whole_interval(type);
    *result = (interval){(int64_t)MIN(MAX(low, whole.low), whole.high),
                         (int64_t)MAX(MIN(high, whole.high), whole.low)};
    return low >= whole.low && high <= whole.high;
}

static interval of_arithmetic(uint32_t op, uint32_t type, interval a, interval b)
{
    interval result;
    return interval_arithmetic(op, type, a, b, &result) ? result : whole_interval(type);
}

static interval of_shift(uint32_t op, uint32_t type, interval a, interval counts)
{
    uint32_t width = 8 * type_size(type);
    uint32_t count = (uint32_t)counts.low % width;
    if (counts.low != counts.high)
        return op == WEFT_OP_SHL || (op == WEFT_OP_SHR_U && a.low < 0)
                   ? whole_interval(type)
                   : (interval){MIN(a.low, 0), MAX(a.high, 0)};
    if (op == WEFT_OP_SHL) {
        int64_t factor = (int64_t)(UINT64_C(1) << count);
        return factor > 0 ? of_arithmetic(WEFT_OP_MUL, type, a, (interval){factor, factor})
                          : whole_interval(type);
    }
    if (op == WEFT_OP_SHR_S || a.low >= 0 || count == 0)
        return (interval){a.low >> count, a.high >> count};
    return (interval){0, (int64_t)(type_mask(type) >> count)};
}

/* The least number of the form 2^n - 1 that is not below `high`, which is not negative. */
static int64_t filled(int64_t high)
{
    return (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)high | 1));
}

bool is_within_mask(interval a, interval mask)
{
    return mask.low == mask.high && a.low >= 0 && !(filled(a.high) & ~mask.low);
}

static interval of_bits(uint32_t op, interval a, interval b)
{
    if (op == WEFT_OP_AND && is_within_mask(a, b))
        return a;
    if (op == WEFT_OP_AND && (a.low >= 0 || b.low >= 0))
        return (interval){0, MIN(a.low >= 0 ? a.high : INT64_MAX, b.low >= 0 ? b.high : INT64_MAX)};
    int64_t most = filled(MAX(MAX(a.high, ~a.low), MAX(b.high, ~b.low)));
    return (interval){a.low < 0 || b.low < 0 ? ~most : 0, most};
}

/* A division that gives a result at all has not divided by zero. */
static interval of_division(uint32_t op, uint32_t type, interval a, interval b)
{
    bool is_remainder = op == WEFT_OP_REM_U || op == WEFT_OP_REM_S;
    if (b.low < 0 || b.high == 0)
        return whole_interval(type);
    if (is_remainder && a.low >= 0)
        return (interval){0, MIN(a.high, b.high - 1)};
    if (is_remainder)
        return (interval){op == WEFT_OP_REM_U ? 0 : 1 - b.high, b.high - 1};
    int64_t least = MAX(b.low, 1);
    return a.low >= 0 || op == WEFT_OP_DIV_S
               ? (interval){MIN(a.low / least, 0), MAX(a.high / least, 0)}
               : whole_interval(type);
}

interval interval_of_result(const instruction *ins, interval a, interval b)
{
    interval whole = whole_interval(ins->type);
    switch (ins->op) {
    case WEFT_OP_ADD:
    case WEFT_OP_SUB:
    case WEFT_OP_MUL:
        return of_arithmetic(ins->op, ins->type, a, b);
    case WEFT_OP_SHL:
    case WEFT_OP_SHR_S:
    case WEFT_OP_SHR_U:
        return of_shift(ins->op, ins->type, a, b);
    case WEFT_OP_AND:
    case WEFT_OP_OR:
    case WEFT_OP_XOR:
        return of_bits(ins->op, a, b);
    case WEFT_OP_SELECT:
        return interval_hull(a, b);
    case WEFT_OP_CLZ:
    case WEFT_OP_CTZ:
    case WEFT_OP_POPCNT:
        return (interval){0, 8 * (int64_t)type_size(ins->type)};
    case WEFT_OP_LOAD8_U:
        return (interval){0, UINT8_MAX};
    case WEFT_OP_LOAD16_U:
        return (interval){0, UINT16_MAX};
    case WEFT_OP_LOAD32_U:
        return (interval){0, UINT32_MAX};
    case WEFT_OP_LOAD8_S:
    case WEFT_OP_EXTEND8_S:
        return (interval){INT8_MIN, INT8_MAX};
    case WEFT_OP_LOAD16_S:
    case WEFT_OP_EXTEND16_S:
        return (interval){INT16_MIN, INT16_MAX};
    case WEFT_OP_LOAD32_S:
        return whole_interval(WEFT_I32);
    case WEFT_OP_EXTEND_S:
        return a;
    case WEFT_OP_EXTEND_U:
        return a.low >= 0 ? a : (interval){0, UINT32_MAX};
    case WEFT_OP_WRAP:
        return a.low >= whole.low && a.high <= whole.high ? a : whole;
    default:
        if (class_of(ins->op) == CLASS_DIVISION)
            return of_division(ins->op, ins->type, a, b);
        return is_comparison(ins->op) ? (interval){0, 1} : whole;
    }
}
