/* Intrinsics of the library `math`. */
#include "translate/intrinsics.h"

#include <math.h>

static bool give_float(translator *t, const call *made, weft_value result)
{
    return give(t, made, typed_value(FLOAT, result));
}

static bool has_one_number(const translator *t, const call *made)
{
    return made->count == 1 && has_argument(t, made, 0, NUMBER);
}

#define THROUGH_C(name)                                                                          \
    bool build_##name(translator *t, const call *made)                                           \
    {                                                                                            \
        return has_one_number(t, made) && give_float(t, made,                                    \
                                                     CALL_C(t, IN_NOTHING, WEFT_F64, name,       \
                                                            to_float(t, argument(t, made, 0)))); \
    }
THROUGH_C(sin)
THROUGH_C(cos)
THROUGH_C(tan)
THROUGH_C(asin)
THROUGH_C(acos)
THROUGH_C(exp)
THROUGH_C(log)

bool build_sqrt(translator *t, const call *made)
{
    return has_one_number(t, made) &&
           give_float(t, made, UNARY(t, SQRT, to_float(t, argument(t, made, 0))));
}

bool build_abs(translator *t, const call *made)
{
    if (!has_one_number(t, made))
        return false;
    value number = argument(t, made, 0);
    value real = typed_value(FLOAT, UNARY(t, FABS, convert(t, number, FLOAT).payload));
    if (number.kinds == FLOAT)
        return give(t, made, real);
    weft_value integer = choose(t, WITH(t, LT_S, number.payload, 0),
                                BINARY(t, SUB, i64(t, 0), number.payload), number.payload);
    number.payload = choose(t, is_among(t, number, INTEGER), integer, bits_of(t, real));
    return give(t, made, number);
}

/* A float that is too large for an integer stays a float, which the check leaves to the library. */
static bool round_with(translator *t, const call *made, weft_op op)
{
    if (!has_one_number(t, made))
        return false;
    value number = argument(t, made, 0);
    if (number.kinds == INTEGER)
        return give(t, made, number);
    weft_value is_integer = is_among(t, number, INTEGER);
    weft_value rounded =
        UNARY(t, CHOP, weft_unary(t->builder, op, convert(t, number, FLOAT).payload));
    check(t, BINARY(t, OR, is_integer, WITH(t, NE, rounded, INT64_MIN)));
    return give(t, made, typed_value(INTEGER, choose(t, is_integer, bits_of(t, number), rounded)));
}

bool build_floor(translator *t, const call *made)
{
    return round_with(t, made, WEFT_OP_FLOOR);
}

bool build_ceil(translator *t, const call *made)
{
    return round_with(t, made, WEFT_OP_CEIL);
}

bool build_tointeger(translator *t, const call *made)
{
    return has_one_number(t, made) &&
           give(t, made, typed_value(INTEGER, to_integer(t, argument(t, made, 0))));
}

bool build_math_type(translator *t, const call *made)
{
    if (!has_one_number(t, made))
        return false;
    weft_value is_integer = is_among(t, argument(t, made, 0), INTEGER);
    return give(t, made,
                typed_value(SHORT_STRING, choose(t, is_integer, pointer(t, t->jit->integer_name),
                                                 pointer(t, t->jit->float_name))));
}

bool build_fmod(translator *t, const call *made)
{
    kinds left = likely_argument(t, made, 0);
    kinds right = likely_argument(t, made, 1);
    if (!is_within(left, NUMBER) || !is_within(right, NUMBER) ||
        (left != FLOAT && right != FLOAT && (left | right) != INTEGER))
        return false;
    value a = argument(t, made, 0);
    value b = argument(t, made, 1);
    if (left == FLOAT || right == FLOAT)
        return give_float(t, made,
                          CALL_C(t, IN_NOTHING, WEFT_F64, fmod, to_float(t, a), to_float(t, b)));
    check(t, WITH(t, GT_S, b.payload, 0));
    return give(t, made, typed_value(INTEGER, BINARY(t, REM_S, a.payload, b.payload)));
}

/* The result is one of the arguments, and keeps its kind. Among equals it is the first. */
static bool choose_extreme(translator *t, const call *made, bool wants_largest)
{
    for (int32_t i = 0; i == 0 || i < made->count; i++)
        if (!has_argument(t, made, i, NUMBER))
            return false;
    value best = argument(t, made, 0);
    for (int32_t i = 1; i < made->count; i++) {
        value other = argument(t, made, i);
        weft_value is_better =
            compare_numbers(t, wants_largest ? best : other, wants_largest ? other : best,
                            WEFT_OP_LT_S, WEFT_OP_FLT);
        best = convert(t, best, best.kinds | other.kinds);
        other = convert(t, other, best.kinds);
        best.payload = choose(t, is_better, other.payload, best.payload);
        if (best.tag.id)
            best.tag = choose(t, is_better, other.tag, best.tag);
    }
    return give(t, made, best);
}

bool build_max(translator *t, const call *made)
{
    return choose_extreme(t, made, true);
}

bool build_min(translator *t, const call *made)
{
    return choose_extreme(t, made, false);
}

bool build_random(translator *t, const call *made)
{
    weft_value generator = get(t, made->function).payload;
    if (made->count == 0) {
        note_effect(t);
        return give_float(t, made, CALL_C(t, IN_NOTHING, WEFT_F64, jit_random_float, generator));
    }
    if (made->count > 2 || !has_argument(t, made, 0, NUMBER) ||
        !has_argument(t, made, made->count - 1, NUMBER))
        return false;
    weft_value least = made->count == 2 ? to_integer(t, argument(t, made, 0)) : i64(t, 1);
    weft_value most = to_integer(t, argument(t, made, made->count - 1));
    check(t, BINARY(t, LE_S, least, most));
    note_effect(t);
    weft_value drawn =
        CALL_C(t, IN_NOTHING, WEFT_I64, jit_random_up_to, generator, BINARY(t, SUB, most, least));
    return give(t, made, typed_value(INTEGER, BINARY(t, ADD, least, drawn)));
}
