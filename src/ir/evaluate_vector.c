/* Vector arithmetic, as scalar arithmetic on lanes.
 *
 * Each operation is a row: how lanes are gathered, the kinds of lane that go in and come out, and
 * what is done to each. Integer lanes are widened to 64 bits, where nothing narrower overflows. */
#include "ir/evaluate.h"

typedef enum lane_kind { S8, U8, S16, U16, S32, U32, S64, F32, F64 } lane_kind;

static const struct {
    uint8_t size;
    bool is_signed;
    uint8_t type; /* in which it is computed */
} lane_kinds[] = {
    [S8] = {1, true, WEFT_I64},   [U8] = {1, false, WEFT_I64},  [S16] = {2, true, WEFT_I64},
    [U16] = {2, false, WEFT_I64}, [S32] = {4, true, WEFT_I64},  [U32] = {4, false, WEFT_I64},
    [S64] = {8, true, WEFT_I64},  [F32] = {4, false, WEFT_F32}, [F64] = {8, false, WEFT_F64},
};

/* What can be done to a lane, beyond the scalar weft_ops. */
enum {
    LANE_COPY = OPERATION_LIMIT,
    LANE_NOT,
    LANE_ANDNOT,
    LANE_ABS,
    LANE_NEG,
    LANE_MIN,
    LANE_MAX,
    LANE_AVERAGE,
    LANE_Q15_MUL,
    LANE_MUL_HIGH,
};

typedef enum lane_form {
    EACH,        /* as many of the lowest lanes as fit both kinds; any others become zero */
    HIGH,        /* the upper half of the lanes */
    SATURATE,    /* as EACH, clamped to the result's kind */
    COMPARE,     /* truth becomes all ones */
    SHIFT,       /* by a scalar, modulo the lane's width */
    SHIFT_LANES, /* each by its own count, likewise */
    PAIRWISE,    /* neighbours are added up */
    NARROW,      /* the lanes of both operands, clamped */
    SPLAT,
    REPLACE,
    BITSELECT,
    BLEND,
    FUSE,
    PERMUTE,
    SHUFFLE,
    SWIZZLE,
    /* These give a scalar. */
    EXTRACT,
    ANY_TRUE,
    ALL_TRUE,
    BITMASK,
} lane_form;

typedef struct lane_rule {
    uint8_t form;
    uint8_t from; /* lane_kinds */
    uint8_t to;
    uint16_t op;
} lane_rule;

/* clang-format off */
#define RULE(name, form, from, to, op) [WEFT_OP_##name] = {form, from, to, op}
#define SAME(name, form, kind, op) RULE(name, form, kind, kind, op)
#define MOVE(name, form, kind) RULE(name, form, kind, kind, LANE_COPY)

#define ANY_LANES(shape, kind) \
    MOVE(shape##_SPLAT, SPLAT, kind), \
    MOVE(shape##_REPLACE_LANE, REPLACE, kind)

#define INTEGER_LANES(shape, s, u) \
    ANY_LANES(shape, s), \
    MOVE(shape##_ALL_TRUE, ALL_TRUE, s), \
    MOVE(shape##_BITMASK, BITMASK, s), \
    SAME(shape##_EQ, COMPARE, s, WEFT_OP_EQ), \
    SAME(shape##_NE, COMPARE, s, WEFT_OP_NE), \
    SAME(shape##_LT_S, COMPARE, s, WEFT_OP_LT_S), \
    SAME(shape##_GT_S, COMPARE, s, WEFT_OP_GT_S), \
    SAME(shape##_LE_S, COMPARE, s, WEFT_OP_LE_S), \
    SAME(shape##_GE_S, COMPARE, s, WEFT_OP_GE_S), \
    SAME(shape##_ABS, EACH, s, LANE_ABS), \
    SAME(shape##_NEG, EACH, s, LANE_NEG), \
    SAME(shape##_SHL, SHIFT, s, WEFT_OP_SHL), \
    SAME(shape##_SHR_S, SHIFT, s, WEFT_OP_SHR_S), \
    SAME(shape##_SHR_U, SHIFT, u, WEFT_OP_SHR_U), \
    SAME(shape##_ADD, EACH, s, WEFT_OP_ADD), \
    SAME(shape##_SUB, EACH, s, WEFT_OP_SUB)

#define UP_TO_32_BITS(shape, s, u) \
    SAME(shape##_LT_U, COMPARE, u, WEFT_OP_LT_U), \
    SAME(shape##_GT_U, COMPARE, u, WEFT_OP_GT_U), \
    SAME(shape##_LE_U, COMPARE, u, WEFT_OP_LE_U), \
    SAME(shape##_GE_U, COMPARE, u, WEFT_OP_GE_U), \
    SAME(shape##_MIN_S, EACH, s, LANE_MIN), \
    SAME(shape##_MIN_U, EACH, u, LANE_MIN), \
    SAME(shape##_MAX_S, EACH, s, LANE_MAX), \
    SAME(shape##_MAX_U, EACH, u, LANE_MAX)

#define FROM_32_BITS(shape, s, u) \
    SAME(shape##_SHL_LANES, SHIFT_LANES, s, WEFT_OP_SHL), \
    SAME(shape##_SHR_S_LANES, SHIFT_LANES, s, WEFT_OP_SHR_S), \
    SAME(shape##_SHR_U_LANES, SHIFT_LANES, u, WEFT_OP_SHR_U), \
    MOVE(shape##_BLEND, BLEND, s)

#define UP_TO_16_BITS(shape, s, u, wide_shape, wide) \
    MOVE(shape##_EXTRACT_LANE_S, EXTRACT, s), \
    MOVE(shape##_EXTRACT_LANE_U, EXTRACT, u), \
    SAME(shape##_ADD_SAT_S, SATURATE, s, WEFT_OP_ADD), \
    SAME(shape##_ADD_SAT_U, SATURATE, u, WEFT_OP_ADD), \
    SAME(shape##_SUB_SAT_S, SATURATE, s, WEFT_OP_SUB), \
    SAME(shape##_SUB_SAT_U, SATURATE, u, WEFT_OP_SUB), \
    SAME(shape##_AVGR_U, EACH, u, LANE_AVERAGE), \
    RULE(shape##_NARROW_##wide_shape##_S, NARROW, wide, s, LANE_COPY), \
    RULE(shape##_NARROW_##wide_shape##_U, NARROW, wide, u, LANE_COPY), \
    RULE(wide_shape##_EXTADD_PAIRWISE_##shape##_S, PAIRWISE, s, wide, LANE_COPY), \
    RULE(wide_shape##_EXTADD_PAIRWISE_##shape##_U, PAIRWISE, u, wide, LANE_COPY)

#define WIDENING(name, narrow_shape, s, u, wide, op) \
    RULE(name##_LOW_##narrow_shape##_S, EACH, s, wide, op), \
    RULE(name##_LOW_##narrow_shape##_U, EACH, u, wide, op), \
    RULE(name##_HIGH_##narrow_shape##_S, HIGH, s, wide, op), \
    RULE(name##_HIGH_##narrow_shape##_U, HIGH, u, wide, op)

#define FROM_16_BITS(shape, kind, narrow_shape, s, u) \
    SAME(shape##_MUL, EACH, kind, WEFT_OP_MUL), \
    WIDENING(shape##_EXTEND, narrow_shape, s, u, kind, LANE_COPY), \
    WIDENING(shape##_EXTMUL, narrow_shape, s, u, kind, WEFT_OP_MUL)

#define FLOAT_LANES(shape, kind) \
    ANY_LANES(shape, kind), \
    MOVE(shape##_EXTRACT_LANE, EXTRACT, kind), \
    SAME(shape##_EQ, COMPARE, kind, WEFT_OP_FEQ), \
    SAME(shape##_NE, COMPARE, kind, WEFT_OP_FNE), \
    SAME(shape##_LT, COMPARE, kind, WEFT_OP_FLT), \
    SAME(shape##_GT, COMPARE, kind, WEFT_OP_FGT), \
    SAME(shape##_LE, COMPARE, kind, WEFT_OP_FLE), \
    SAME(shape##_GE, COMPARE, kind, WEFT_OP_FGE), \
    SAME(shape##_ADD, EACH, kind, WEFT_OP_FADD), \
    SAME(shape##_SUB, EACH, kind, WEFT_OP_FSUB), \
    SAME(shape##_MUL, EACH, kind, WEFT_OP_FMUL), \
    SAME(shape##_DIV, EACH, kind, WEFT_OP_FDIV), \
    SAME(shape##_MIN, EACH, kind, WEFT_OP_FMIN), \
    SAME(shape##_MAX, EACH, kind, WEFT_OP_FMAX), \
    SAME(shape##_PMIN, EACH, kind, LANE_MIN), \
    SAME(shape##_PMAX, EACH, kind, LANE_MAX), \
    SAME(shape##_ABS, EACH, kind, WEFT_OP_FABS), \
    SAME(shape##_NEG, EACH, kind, WEFT_OP_FNEG), \
    MOVE(shape##_FMA, FUSE, kind), \
    SAME(shape##_SQRT, EACH, kind, WEFT_OP_SQRT), \
    SAME(shape##_CEIL, EACH, kind, WEFT_OP_CEIL), \
    SAME(shape##_FLOOR, EACH, kind, WEFT_OP_FLOOR), \
    SAME(shape##_TRUNC, EACH, kind, WEFT_OP_TRUNC), \
    SAME(shape##_NEAREST, EACH, kind, WEFT_OP_NEAREST)

static const lane_rule lane_rules[] = {
    SAME(V128_NOT, EACH, S64, LANE_NOT),
    SAME(V128_AND, EACH, S64, WEFT_OP_AND),
    SAME(V128_ANDNOT, EACH, S64, LANE_ANDNOT),
    SAME(V128_OR, EACH, S64, WEFT_OP_OR),
    SAME(V128_XOR, EACH, S64, WEFT_OP_XOR),
    MOVE(V128_BITSELECT, BITSELECT, S64),
    MOVE(V128_ANY_TRUE, ANY_TRUE, S64),

    INTEGER_LANES(I8X16, S8, U8),
    UP_TO_32_BITS(I8X16, S8, U8),
    UP_TO_16_BITS(I8X16, S8, U8, I16X8, S16),
    MOVE(I8X16_SHUFFLE, SHUFFLE, U8),
    MOVE(I8X16_SWIZZLE, SWIZZLE, U8),
    SAME(I8X16_POPCNT, EACH, U8, WEFT_OP_POPCNT),

    INTEGER_LANES(I16X8, S16, U16),
    UP_TO_32_BITS(I16X8, S16, U16),
    UP_TO_16_BITS(I16X8, S16, U16, I32X4, S32),
    FROM_16_BITS(I16X8, S16, I8X16, S8, U8),
    SAME(I16X8_Q15MULR_SAT_S, SATURATE, S16, LANE_Q15_MUL),

    INTEGER_LANES(I32X4, S32, U32),
    UP_TO_32_BITS(I32X4, S32, U32),
    FROM_16_BITS(I32X4, S32, I16X8, S16, U16),
    FROM_32_BITS(I32X4, S32, U32),
    MOVE(I32X4_PERMUTE, PERMUTE, U32),
    SAME(I32X4_MUL_HIGH_S, EACH, S32, LANE_MUL_HIGH),
    SAME(I32X4_MUL_HIGH_U, EACH, U32, LANE_MUL_HIGH),
    MOVE(I32X4_EXTRACT_LANE, EXTRACT, S32),
    RULE(I32X4_DOT_I16X8_S, PAIRWISE, S16, S32, WEFT_OP_MUL),

    INTEGER_LANES(I64X2, S64, S64),
    FROM_16_BITS(I64X2, S64, I32X4, S32, U32),
    FROM_32_BITS(I64X2, S64, S64),
    MOVE(I64X2_EXTRACT_LANE, EXTRACT, S64),

    FLOAT_LANES(F32X4, F32),
    FLOAT_LANES(F64X2, F64),

    RULE(I32X4_TRUNC_SAT_F32X4_S, EACH, F32, S32, WEFT_OP_TO_I32_S),
    RULE(I32X4_TRUNC_SAT_F32X4_U, EACH, F32, U32, WEFT_OP_TO_I32_U),
    RULE(I32X4_TRUNC_SAT_F64X2_S_ZERO, EACH, F64, S32, WEFT_OP_TO_I32_S),
    RULE(I32X4_TRUNC_SAT_F64X2_U_ZERO, EACH, F64, U32, WEFT_OP_TO_I32_U),
    RULE(F32X4_CONVERT_I32X4_S, EACH, S32, F32, WEFT_OP_TO_F32_S),
    RULE(F32X4_CONVERT_I32X4_U, EACH, U32, F32, WEFT_OP_TO_F32_U),
    RULE(F64X2_CONVERT_LOW_I32X4_S, EACH, S32, F64, WEFT_OP_TO_F64_S),
    RULE(F64X2_CONVERT_LOW_I32X4_U, EACH, U32, F64, WEFT_OP_TO_F64_U),
    RULE(I32X4_TO_HALF, EACH, F32, U32, WEFT_OP_TO_HALF),
    RULE(F32X4_FROM_HALF, EACH, U32, F32, WEFT_OP_FROM_HALF),
    RULE(F32X4_DEMOTE_F64X2_ZERO, EACH, F64, F32, WEFT_OP_DEMOTE),
    RULE(F64X2_PROMOTE_LOW_F32X4, EACH, F32, F64, WEFT_OP_PROMOTE),
};
/* clang-format on */

static uint32_t width_of(lane_kind kind)
{
    return 8U * lane_kinds[kind].size;
}

static uint32_t count_of(lane_kind kind)
{
    return 128 / width_of(kind);
}

static uint64_t lane_at(const weft_datum *vector, lane_kind kind, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, vector->v128 + index * lane_kinds[kind].size, lane_kinds[kind].size);
    return lane_kinds[kind].is_signed ? (uint64_t)sign_extend(bits, width_of(kind)) : bits;
}

static uint64_t saturate(lane_kind kind, uint64_t bits)
{
    int64_t size = INT64_C(1) << width_of(kind);
    int64_t least = lane_kinds[kind].is_signed ? -size / 2 : 0;
    return (uint64_t)MAX(least, MIN((int64_t)bits, least + size - 1));
}

static uint64_t apply(lane_rule rule, uint64_t a, uint64_t b)
{
    weft_type type = (weft_type)lane_kinds[rule.from].type;
    weft_op less = type == WEFT_I64 ? WEFT_OP_LT_S : WEFT_OP_FLT;
    switch (rule.op) {
    case LANE_COPY:
        return a;
    case LANE_NOT:
        return ~a;
    case LANE_ANDNOT:
        return a & ~b;
    case LANE_ABS:
        return (int64_t)a < 0 ? -a : a;
    case LANE_NEG:
        return -a;
    case LANE_MIN:
        return evaluate_scalar(less, type, b, a) ? b : a;
    case LANE_MAX:
        return evaluate_scalar(less, type, a, b) ? b : a;
    case LANE_AVERAGE:
        return (a + b + 1) / 2;
    case LANE_Q15_MUL:
        return (uint64_t)((int64_t)(a * b + 0x4000) >> 15);
    case LANE_MUL_HIGH:
        return a * b >> 32;
    default:
        return evaluate_scalar((weft_op)rule.op, type, a, b);
    }
}

static uint64_t apply_at(lane_rule rule, const weft_datum in[3], uint32_t index)
{
    return apply(rule, lane_at(&in[0], rule.from, index), lane_at(&in[1], rule.from, index));
}

/* Lane `index` of the result; `named` is the lane that the instruction names. */
static uint64_t result_lane(lane_rule rule, const weft_datum in[3], uint32_t named, uint32_t index)
{
    uint32_t count = count_of(rule.from);
    switch (rule.form) {
    case EACH:
        return index < count ? apply_at(rule, in, index) : 0;
    case HIGH:
        return apply_at(rule, in, count / 2 + index);
    case SATURATE:
        return saturate(rule.to, apply_at(rule, in, index));
    case COMPARE:
        return -apply_at(rule, in, index);
    case SHIFT:
        return apply(rule, lane_at(in, rule.from, index), (uint32_t)in[1].i32 % width_of(rule.to));
    case SHIFT_LANES:
        return apply(rule, lane_at(in, rule.from, index),
                     lane_at(&in[1], rule.from, index) % width_of(rule.to));
    case PAIRWISE:
        return apply_at(rule, in, 2 * index) + apply_at(rule, in, 2 * index + 1);
    case NARROW:
        return saturate(rule.to, lane_at(&in[index / count], rule.from, index % count));
    case SPLAT:
        return (uint64_t)in[0].i64;
    case REPLACE:
        return index == named ? (uint64_t)in[1].i64 : lane_at(in, rule.from, index);
    case BITSELECT: {
        uint64_t mask = lane_at(&in[2], rule.from, index);
        return (lane_at(&in[0], rule.from, index) & mask) |
               (lane_at(&in[1], rule.from, index) & ~mask);
    }
    case BLEND:
        return lane_at(&in[lane_at(&in[2], rule.from, index) >> 63 ? 0 : 1], rule.from, index);
    case FUSE:
        return evaluate_fma((weft_type)lane_kinds[rule.from].type,
                            lane_at(&in[0], rule.from, index), lane_at(&in[1], rule.from, index),
                            lane_at(&in[2], rule.from, index));
    case PERMUTE:
        return lane_at(in, rule.from, lane_at(&in[1], rule.from, index) % count);
    case SHUFFLE:
        return in[in[2].v128[index] / count % 2].v128[in[2].v128[index] % count];
    case SWIZZLE:
        return in[1].v128[index] < count ? in[0].v128[in[1].v128[index]] : 0;
    default:
        UNREACHABLE();
    }
}

static uint64_t scalar_result(lane_rule rule, const weft_datum *vector, uint32_t named)
{
    if (rule.form == EXTRACT)
        return lane_at(vector, rule.from, named);

    uint32_t zeros = 0;
    uint64_t signs = 0;
    for (uint32_t i = 0; i < count_of(rule.from); i++) {
        uint64_t lane = lane_at(vector, rule.from, i);
        zeros += lane == 0;
        signs |= lane >> 63 << i;
    }
    if (rule.form == BITMASK)
        return signs;
    return rule.form == ALL_TRUE ? zeros == 0 : zeros < count_of(rule.from);
}

weft_datum evaluate_vector(weft_op op, uint32_t lane, const weft_datum operands[3])
{
    lane_rule rule = lane_rules[op];
    weft_datum in[3] = {0};
    memcpy(in, operands, operations[op].operand_count * sizeof in[0]);

    weft_datum result = {0};
    if (rule.form >= EXTRACT) {
        uint64_t bits = scalar_result(rule, in, lane);
        memcpy(result.v128, &bits, type_size(operation_result(op, WEFT_V128)));
        return result;
    }
    size_t size = lane_kinds[rule.to].size;
    for (uint32_t i = 0; i < count_of(rule.to); i++) {
        uint64_t bits = result_lane(rule, in, lane, i);
        memcpy(result.v128 + i * size, &bits, size);
    }
    return result;
}

/* ---- Both halves of a v256 ---- */

static wide_datum permute_wide(const wide_datum in[2])
{
    uint32_t lanes[8];
    uint32_t indices[8];
    memcpy(lanes, &in[0], sizeof lanes);
    memcpy(indices, &in[1], sizeof indices);
    wide_datum result;
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        memcpy(result.bytes + i * sizeof *lanes, &lanes[indices[i] % COUNT_OF(lanes)],
               sizeof *lanes);
    return result;
}

static wide_datum apply_to_halves(weft_op op, const wide_datum in[3])
{
    const operation *row = &operations[op];
    wide_datum result;
    for (uint32_t half = 0; half < 2; half++) {
        weft_datum halves[3] = {0};
        for (uint32_t i = 0; i < row->operand_count; i++)
            halves[i] = in[i].halves[row->operands[i] == RULE_V128 ? half : 0];
        result.halves[half] = evaluate_vector(op, 0, halves);
    }
    lane_rule rule = lane_rules[op];
    if (rule.form < EXTRACT)
        return result;

    uint32_t low = (uint32_t)result.halves[0].i32;
    uint32_t high = (uint32_t)result.halves[1].i32;
    result.halves[1].i32 = 0;
    result.halves[0].i32 = (int32_t)(rule.form == BITMASK    ? low | high << count_of(rule.from)
                                     : rule.form == ALL_TRUE ? low & high
                                                             : low | high);
    return result;
}

uint32_t evaluate_wide(weft_op op, weft_type type, uint32_t lane, const wide_datum operands[3],
                       wide_datum *result)
{
    *result = (wide_datum){0};
    if (op == WEFT_OP_V256_JOIN) {
        *result = (wide_datum){.halves = {operands[0].halves[0], operands[1].halves[0]}};
    } else if (type != WEFT_V256) {
        weft_datum narrow[3] = {0};
        for (uint32_t i = 0; i < operations[op].operand_count; i++)
            narrow[i] = operands[i].halves[0];
        return evaluate(op, type, lane, narrow, result->halves);
    } else if (class_of(op) == CLASS_HALVES) {
        result->halves[0] = operands[0].halves[op == WEFT_OP_V256_HIGH];
    } else if (op == WEFT_OP_SELECT) {
        *result = operands[operands[2].halves[0].i32 ? 0 : 1];
    } else {
        *result =
            op == WEFT_OP_I32X4_PERMUTE ? permute_wide(operands) : apply_to_halves(op, operands);
    }
    return 0;
}
