/* The core's scalar operations, done in every lane with the same results. Most are one operation on
 * vectors, some are a few, and the rest are done lane by lane. */
#include "spirv/compute/emit/emitter.h"

typedef struct request {
    const node *n;
    weft_type type; /* of the first operand */
    held x[3];
} request;

#define INTEGER(name)                                                        \
    {                                                                        \
        [WEFT_I32] = WEFT_OP_I32X4_##name, [WEFT_I64] = WEFT_OP_I64X2_##name \
    }
#define WORD(name)                        \
    {                                     \
        [WEFT_I32] = WEFT_OP_I32X4_##name \
    }
#define BITS(name)                                                         \
    {                                                                      \
        [WEFT_I32] = WEFT_OP_V128_##name, [WEFT_I64] = WEFT_OP_V128_##name \
    }
#define FLOAT(name)                                                          \
    {                                                                        \
        [WEFT_F32] = WEFT_OP_F32X4_##name, [WEFT_F64] = WEFT_OP_F64X2_##name \
    }

/* By the type of the first operand. */
static const uint16_t counterparts[][WEFT_F64 + 1] = {
    [WEFT_OP_ADD] = INTEGER(ADD),
    [WEFT_OP_SUB] = INTEGER(SUB),
    [WEFT_OP_MUL] = INTEGER(MUL),
    [WEFT_OP_MUL_HIGH_S] = WORD(MUL_HIGH_S),
    [WEFT_OP_MUL_HIGH_U] = WORD(MUL_HIGH_U),
    [WEFT_OP_AND] = BITS(AND),
    [WEFT_OP_OR] = BITS(OR),
    [WEFT_OP_XOR] = BITS(XOR),
    [WEFT_OP_SHL] = INTEGER(SHL_LANES),
    [WEFT_OP_SHR_S] = INTEGER(SHR_S_LANES),
    [WEFT_OP_SHR_U] = INTEGER(SHR_U_LANES),
    [WEFT_OP_EQ] = INTEGER(EQ),
    [WEFT_OP_NE] = INTEGER(NE),
    [WEFT_OP_LT_S] = INTEGER(LT_S),
    [WEFT_OP_LE_S] = INTEGER(LE_S),
    [WEFT_OP_GT_S] = INTEGER(GT_S),
    [WEFT_OP_GE_S] = INTEGER(GE_S),
    [WEFT_OP_LT_U] = WORD(LT_U),
    [WEFT_OP_LE_U] = WORD(LE_U),
    [WEFT_OP_GT_U] = WORD(GT_U),
    [WEFT_OP_GE_U] = WORD(GE_U),
    [WEFT_OP_FEQ] = FLOAT(EQ),
    [WEFT_OP_FNE] = FLOAT(NE),
    [WEFT_OP_FLT] = FLOAT(LT),
    [WEFT_OP_FLE] = FLOAT(LE),
    [WEFT_OP_FGT] = FLOAT(GT),
    [WEFT_OP_FGE] = FLOAT(GE),
    [WEFT_OP_FADD] = FLOAT(ADD),
    [WEFT_OP_FSUB] = FLOAT(SUB),
    [WEFT_OP_FMUL] = FLOAT(MUL),
    [WEFT_OP_FDIV] = FLOAT(DIV),
    [WEFT_OP_FMA] = FLOAT(FMA),
    [WEFT_OP_FABS] = FLOAT(ABS),
    [WEFT_OP_FNEG] = FLOAT(NEG),
    [WEFT_OP_SQRT] = FLOAT(SQRT),
    [WEFT_OP_CEIL] = FLOAT(CEIL),
    [WEFT_OP_FLOOR] = FLOAT(FLOOR),
    [WEFT_OP_TRUNC] = FLOAT(TRUNC),
    [WEFT_OP_NEAREST] = FLOAT(NEAREST),
    [WEFT_OP_TO_I32_S] = {[WEFT_F32] = WEFT_OP_I32X4_TRUNC_SAT_F32X4_S,
                          [WEFT_F64] = WEFT_OP_I32X4_TRUNC_SAT_F64X2_S_ZERO},
    [WEFT_OP_TO_I32_U] = {[WEFT_F32] = WEFT_OP_I32X4_TRUNC_SAT_F32X4_U,
                          [WEFT_F64] = WEFT_OP_I32X4_TRUNC_SAT_F64X2_U_ZERO},
    [WEFT_OP_TO_F32_S] = {[WEFT_I32] = WEFT_OP_F32X4_CONVERT_I32X4_S},
    [WEFT_OP_TO_F32_U] = {[WEFT_I32] = WEFT_OP_F32X4_CONVERT_I32X4_U},
    [WEFT_OP_TO_F64_S] = {[WEFT_I32] = WEFT_OP_F64X2_CONVERT_LOW_I32X4_S},
    [WEFT_OP_TO_F64_U] = {[WEFT_I32] = WEFT_OP_F64X2_CONVERT_LOW_I32X4_U},
    [WEFT_OP_PROMOTE] = {[WEFT_F32] = WEFT_OP_F64X2_PROMOTE_LOW_F32X4},
    [WEFT_OP_DEMOTE] = {[WEFT_F64] = WEFT_OP_F32X4_DEMOTE_F64X2_ZERO},
    [WEFT_OP_FROM_HALF] = {[WEFT_I32] = WEFT_OP_F32X4_FROM_HALF},
    [WEFT_OP_TO_HALF] = {[WEFT_F32] = WEFT_OP_I32X4_TO_HALF},
};

static weft_op counterpart(uint32_t op, weft_type type)
{
    return op < COUNT_OF(counterparts) ? counterparts[op][type] : WEFT_OP_NOP;
}

static weft_value apply_to_part(emitter *e, weft_op op, const request *r, bool is_high)
{
    weft_value x[3];
    for (uint32_t k = 0; k < COUNT_OF(x); k++)
        x[k] = is_high ? r->x[k].high : r->x[k].low;
    return !x[1].id   ? unary(e, op, x[0])
           : !x[2].id ? binary(e, op, x[0], x[1])
                      : weft_ternary(e->b, op, x[0], x[1], x[2]);
}

static held apply_counterpart(emitter *e, weft_op op, const request *r)
{
    held result = {.low = apply_to_part(e, op, r, false)};
    if (is_wide(r->type))
        result.high = apply_to_part(e, op, r, true);
    else if (is_wide(r->n->type))
        result.high = unary(e, op, shuffled(e, r->x[0].low, r->x[0].low, 0x2323));
    if (is_wide(r->n->type) || !is_wide(r->type))
        return result;
    return (held){
        .low = shuffled(e, result.low, result.high, is_comparison(r->n->op) ? 0x0246 : 0x0145)};
}

/* ---- What takes several ---- */

static weft_value with_word(emitter *e, weft_op op, weft_value x, uint32_t word)
{
    return binary(e, op, x, word_in_all(e, word));
}

/* Granlund and Montgomery, 1994, figure 4.1. */
static weft_value quotient_by_constant(emitter *e, weft_value x, uint32_t divisor)
{
    if (is_power_of_two(divisor))
        return with_constant(e, WEFT_OP_I32X4_SHR_U, x, lowest_bit(divisor));
    uint32_t bits = 32 - (uint32_t)__builtin_clz(divisor);
    uint64_t factor = (((UINT64_C(1) << bits) - divisor) << 32) / divisor + 1;
    weft_value high = with_word(e, WEFT_OP_I32X4_MUL_HIGH_U, x, (uint32_t)factor);
    weft_value rest =
        with_constant(e, WEFT_OP_I32X4_SHR_U, binary(e, WEFT_OP_I32X4_SUB, x, high), 1);
    return with_constant(e, WEFT_OP_I32X4_SHR_U, binary(e, WEFT_OP_I32X4_ADD, high, rest),
                         bits - 1);
}

/* A double holds enough of the quotient. Words become the fractions of 2^52, and come back so. */
static weft_value quotient(emitter *e, weft_value x, weft_value y)
{
    weft_value exponents = word_in_all(e, 0x43300000);
    weft_value bias = splat(e, weft_f64(e->b, 0x1p52)).low;
    held dividend = from_words(e, x, exponents);
    held divisor = from_words(e, y, exponents);
    weft_value parts[2];
    for (uint32_t i = 0; i < COUNT_OF(parts); i++) {
        weft_value top = binary(e, WEFT_OP_F64X2_SUB, i ? dividend.high : dividend.low, bias);
        weft_value bottom = binary(e, WEFT_OP_F64X2_SUB, i ? divisor.high : divisor.low, bias);
        weft_value whole = unary(e, WEFT_OP_F64X2_TRUNC, binary(e, WEFT_OP_F64X2_DIV, top, bottom));
        parts[i] = binary(e, WEFT_OP_F64X2_ADD, whole, bias);
    }
    return word_of(e, (held){parts[0], parts[1]}, false);
}

/* The program never divides by zero, nor the least number by -1. */
static held divide(emitter *e, const request *r)
{
    bool is_signed = r->n->op == WEFT_OP_DIV_S || r->n->op == WEFT_OP_REM_S;
    weft_value x = r->x[0].low;
    weft_value y = r->x[1].low;
    weft_value size = is_signed ? unary(e, WEFT_OP_I32X4_ABS, x) : x;
    uint64_t bits;
    weft_value result;
    if (program_is_constant(e->p, r->n->operands[1], &bits))
        result = quotient_by_constant(e, size, (uint32_t)(is_signed && bits >> 31 ? -bits : bits));
    else
        result = quotient(e, size, is_signed ? unary(e, WEFT_OP_I32X4_ABS, y) : y);
    if (is_signed) {
        weft_value sign =
            with_constant(e, WEFT_OP_I32X4_SHR_S, binary(e, WEFT_OP_V128_XOR, x, y), 31);
        result = binary(e, WEFT_OP_I32X4_SUB, binary(e, WEFT_OP_V128_XOR, result, sign), sign);
    }
    if (r->n->op == WEFT_OP_REM_S || r->n->op == WEFT_OP_REM_U)
        result = binary(e, WEFT_OP_I32X4_SUB, x, binary(e, WEFT_OP_I32X4_MUL, result, y));
    return (held){.low = result};
}

/* By the exponent of a float. With the second bit cleared, it cannot be rounded up. */
static weft_value leading_zeros(emitter *e, weft_value x)
{
    enum { EXPONENT_OF_TOP_BIT = 127 + 31 };
    x = binary(e, WEFT_OP_V128_ANDNOT, x, with_constant(e, WEFT_OP_I32X4_SHR_U, x, 1));
    x = with_constant(e, WEFT_OP_I32X4_SHR_U, unary(e, WEFT_OP_F32X4_CONVERT_I32X4_S, x), 23);
    x = binary(e, WEFT_OP_I32X4_SUB, word_in_all(e, EXPONENT_OF_TOP_BIT), x);
    return with_word(e, WEFT_OP_I32X4_MIN_S, with_word(e, WEFT_OP_I32X4_MAX_S, x, 0), 32);
}

static held count_bits(emitter *e, const request *r)
{
    weft_value x = r->x[0].low;
    if (r->n->op == WEFT_OP_CLZ)
        return (held){.low = leading_zeros(e, x)};
    if (r->n->op == WEFT_OP_CTZ)
        x = binary(e, WEFT_OP_V128_ANDNOT, with_word(e, WEFT_OP_I32X4_SUB, x, 1), x);
    x = unary(e, WEFT_OP_I16X8_EXTADD_PAIRWISE_I8X16_U, unary(e, WEFT_OP_I8X16_POPCNT, x));
    return (held){.low = unary(e, WEFT_OP_I32X4_EXTADD_PAIRWISE_I16X8_S, x)};
}

static held swap_bytes(emitter *e, const request *r)
{
    uint32_t order[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        order[lane] = 0x00010203 + 0x04040404 * (lane % 4);
    return (held){.low = weft_ternary(e->b, WEFT_OP_I8X16_SHUFFLE, r->x[0].low, r->x[0].low,
                                      vector_constant(e, order))};
}

static held extend_within_word(emitter *e, const request *r)
{
    uint32_t spare = r->n->op == WEFT_OP_EXTEND8_S ? 24 : 16;
    weft_value raised = with_constant(e, WEFT_OP_I32X4_SHL, r->x[0].low, spare);
    return (held){.low = with_constant(e, WEFT_OP_I32X4_SHR_S, raised, spare)};
}

static held resize(emitter *e, const request *r)
{
    if (r->n->op == WEFT_OP_WRAP)
        return (held){.low = word_of(e, r->x[0], false)};
    return from_words(e, r->x[0].low,
                      r->n->op == WEFT_OP_EXTEND_U
                          ? word_in_all(e, 0)
                          : with_constant(e, WEFT_OP_I32X4_SHR_S, r->x[0].low, 31));
}

static held same_bits(emitter *e, const request *r)
{
    (void)e;
    return r->x[0];
}

static held copy_sign(emitter *e, const request *r)
{
    request choice = {r->n, r->type, {r->x[1], r->x[0]}};
    choice.x[2] = splat(e, r->type == WEFT_F32 ? weft_f32(e->b, -0.0F) : weft_f64(e->b, -0.0));
    return apply_counterpart(e, WEFT_OP_V128_BITSELECT, &choice);
}

static held compare_unsigned(emitter *e, const request *r)
{
    static const uint16_t signed_forms[] = {
        [WEFT_OP_LT_U] = WEFT_OP_LT_S,
        [WEFT_OP_LE_U] = WEFT_OP_LE_S,
        [WEFT_OP_GT_U] = WEFT_OP_GT_S,
        [WEFT_OP_GE_U] = WEFT_OP_GE_S,
    };
    request moved = *r;
    weft_value sign = splat(e, weft_i64(e->b, INT64_MIN)).low;
    for (uint32_t k = 0; k < 2; k++) {
        moved.x[k].low = binary(e, WEFT_OP_V128_XOR, r->x[k].low, sign);
        moved.x[k].high = binary(e, WEFT_OP_V128_XOR, r->x[k].high, sign);
    }
    return apply_counterpart(e, counterpart(signed_forms[r->n->op], WEFT_I64), &moved);
}

static held lane_by_lane(emitter *e, const request *r)
{
    weft_value results[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        weft_value x = lane_of(e, r->x[0], r->type, lane);
        results[lane] = r->n->operand_count == 1
                            ? unary(e, r->n->op, x)
                            : binary(e, r->n->op, x, lane_of(e, r->x[1], r->type, lane));
    }
    return from_lanes(e, results);
}

typedef held expansion(emitter *e, const request *r);

static expansion *expansion_of(uint32_t op, weft_type type)
{
    switch (op) {
    case WEFT_OP_DIV_S:
    case WEFT_OP_DIV_U:
    case WEFT_OP_REM_S:
    case WEFT_OP_REM_U:
        return type == WEFT_I32 ? divide : lane_by_lane;
    case WEFT_OP_CLZ:
    case WEFT_OP_CTZ:
    case WEFT_OP_POPCNT:
        return type == WEFT_I32 ? count_bits : lane_by_lane;
    case WEFT_OP_BYTE_SWAP:
        return type == WEFT_I32 ? swap_bytes : lane_by_lane;
    case WEFT_OP_EXTEND8_S:
    case WEFT_OP_EXTEND16_S:
        return type == WEFT_I32 ? extend_within_word : lane_by_lane;
    case WEFT_OP_WRAP:
    case WEFT_OP_EXTEND_S:
    case WEFT_OP_EXTEND_U:
        return resize;
    case WEFT_OP_F32_BITS:
    case WEFT_OP_F64_BITS:
    case WEFT_OP_F32_FROM_BITS:
    case WEFT_OP_F64_FROM_BITS:
        return same_bits;
    case WEFT_OP_COPYSIGN:
        return copy_sign;
    default:
        return is_comparison(op) ? compare_unsigned : lane_by_lane;
    }
}

bool has_vector_form(const program *p, const node *n)
{
    weft_type type = node_of(p, n->operands[0])->type;
    return n->op == WEFT_OP_SELECT || counterpart(n->op, type) ||
           expansion_of(n->op, type) != lane_by_lane;
}

/* ---- What has a shorter form for some operands ---- */

/* The operation that takes x if it compares so with y, and else y; with them swapped if it is one
 * on floats. */
static weft_op extreme_of(uint32_t comparison, weft_type type)
{
    static const uint16_t extremes[][WEFT_F64 + 1] = {
        [WEFT_OP_LT_S] = WORD(MIN_S), [WEFT_OP_LT_U] = WORD(MIN_U), [WEFT_OP_GT_S] = WORD(MAX_S),
        [WEFT_OP_GT_U] = WORD(MAX_U), [WEFT_OP_FLT] = FLOAT(PMIN),  [WEFT_OP_FGT] = FLOAT(PMAX),
    };
    return comparison < COUNT_OF(extremes) ? extremes[comparison][type] : WEFT_OP_NOP;
}

static held select_lanes(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    const node *test = node_of(e->p, n->operands[2]);
    held if_true = held_like(e, n->operands[0], x);
    held if_false = held_like(e, n->operands[1], x);
    if (is_uniform(e->how, n->operands[2])) {
        weft_value condition = scalar_of(e, n->operands[2]);
        request choice = {n, n->type, {if_true, if_false, {condition, condition}}};
        return apply_counterpart(e, WEFT_OP_SELECT, &choice);
    }
    weft_op extreme = extreme_of(test->op, n->type);
    if (extreme && !is_held_as_mask(e, x) && test->operands[0].id == n->operands[0].id &&
        test->operands[1].id == n->operands[1].id)
        return apply_counterpart(e, extreme, &(request){n, n->type, {if_false, if_true}});
    return blended(e, mask_of(e, n->operands[2]), if_true, if_false);
}

static held shift_all_alike(emitter *e, const node *n)
{
    static const uint16_t shifts[][WEFT_F64 + 1] = {
        [WEFT_OP_SHL] = INTEGER(SHL),
        [WEFT_OP_SHR_S] = INTEGER(SHR_S),
        [WEFT_OP_SHR_U] = INTEGER(SHR_U),
    };
    weft_value count = scalar_of(e, n->operands[1]);
    if (n->type == WEFT_I64)
        count = unary(e, WEFT_OP_WRAP, count);
    request shift = {n, n->type, {vector_of(e, n->operands[0]), {count, count}}};
    return apply_counterpart(e, shifts[n->op][n->type], &shift);
}

held apply_in_lanes(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    uint64_t bits;
    if (n->op == WEFT_OP_SELECT)
        return select_lanes(e, x);
    if ((n->op == WEFT_OP_SHL || n->op == WEFT_OP_SHR_S || n->op == WEFT_OP_SHR_U) &&
        is_uniform(e->how, n->operands[1]))
        return shift_all_alike(e, n);
    if ((n->op == WEFT_OP_EQ || n->op == WEFT_OP_NE) && is_held_as_mask(e, n->operands[0]) &&
        program_is_constant(e->p, n->operands[1], &bits) && bits == 0) {
        weft_value mask = mask_of(e, n->operands[0]);
        return (held){.low = n->op == WEFT_OP_EQ ? unary(e, WEFT_OP_V128_NOT, mask) : mask};
    }

    request r = {n, .type = node_of(e->p, n->operands[0])->type};
    for (uint32_t k = 0; k < n->operand_count; k++)
        r.x[k] =
            is_comparison(n->op) ? vector_of(e, n->operands[k]) : held_like(e, n->operands[k], x);
    bool has_no_sign =
        n->op == WEFT_OP_TO_F32_U && shape_of(e->how, n->operands[0]).most <= INT32_MAX;
    weft_op op = counterpart(has_no_sign ? WEFT_OP_TO_F32_S : n->op, r.type);
    return op ? apply_counterpart(e, op, &r) : expansion_of(n->op, r.type)(e, &r);
}
