/* The plan for each vector operation, and the methods of arithmetic. */
#include "codegen/arm64/select_vector.h"

static recipe on_operands(selector *s, const instruction *ins, uint32_t opcode)
{
    recipe row = {opcode, {NO_OPERAND}, 0};
    for (uint32_t i = 0; i < operations[ins->op].operand_count; i++)
        row.uses[i] = use(s, ins->operands[i]);
    return row;
}

/* ---- One instruction, and perhaps a second on its result ---- */

static void finish(selector *s, uint32_t lane_size, recipe row, vector_plan plan)
{
    virtual_register result = packed(s, lane_size, row);
    if (plan.other_opcode)
        packed(s, lane_size, ROW(plan.other_opcode, {result}));
}

static void vector_plain(selector *s, const instruction *ins, vector_plan plan)
{
    finish(s, lane_size_of(ins), on_operands(s, ins, plan.opcode), plan);
}

static void vector_swapped(selector *s, const instruction *ins, vector_plan plan)
{
    recipe row = on_operands(s, ins, plan.opcode);
    SWAP(row.uses[0], row.uses[1]);
    packed(s, lane_size_of(ins), row);
}

/* The row overwrites the operation's last operand. */
static void vector_into_last(selector *s, const instruction *ins, vector_plan plan)
{
    recipe row = on_operands(s, ins, plan.opcode);
    packed(s, lane_size_of(ins), ROW(plan.opcode, {row.uses[2], row.uses[0], row.uses[1]}));
}

/* ---- Choices ---- */

static void vector_blend(selector *s, const instruction *ins, vector_plan plan)
{
    recipe row = on_operands(s, ins, plan.opcode);
    virtual_register mask = packed(s, lane_size_of(ins), ROW(A64_CMLT_ZERO, {row.uses[2]}));
    packed(s, 1, ROW(plan.opcode, {mask, row.uses[0], row.uses[1]}));
}

/* The second operand where it is strictly beyond the first. */
static void vector_pseudo_extreme(selector *s, const instruction *ins, vector_plan plan)
{
    recipe test = on_operands(s, ins, plan.opcode);
    recipe choice = ROW(A64_BSL, {NO_OPERAND, test.uses[1], test.uses[0]});
    if (ins->op == WEFT_OP_F32X4_PMAX || ins->op == WEFT_OP_F64X2_PMAX)
        SWAP(test.uses[0], test.uses[1]);
    choice.uses[0] = packed(s, lane_size_of(ins), test);
    packed(s, 1, choice);
}

/* ---- From all lanes to a scalar ---- */

arm64_condition select_vector_test(selector *s, const instruction *test)
{
    bool is_any = test->op == WEFT_OP_V128_ANY_TRUE;
    virtual_register lanes = use(s, test->operands[0]);
    if (!is_any)
        lanes = packed(s, lane_size_of(test), ROW(A64_CMEQ_ZERO, {lanes}));
    lanes = packed(s, 4, ROW(A64_UMAXP, {lanes, lanes}));
    add_row(s, 8, NO_OPERAND,
            ROW(A64_SUBS_IMM, {compute(s, 8, WEFT_I64, ROW(A64_FMOV_OUT, {lanes}))}));
    return is_any ? IF_NOT_EQUAL : IF_EQUAL;
}

static void vector_truth(selector *s, const instruction *ins, vector_plan plan)
{
    (void)plan;
    arm64_condition condition = select_vector_test(s, ins);
    add_set(s, temporary(s, WEFT_I32), condition);
}

/* Each negative lane keeps its own bit, and the lanes are added up. Sixteen bytes have only eight
 * bits each, so the two halves are first interleaved into halfwords. */
static void vector_bitmask(selector *s, const instruction *ins, vector_plan plan)
{
    uint32_t size = lane_size_of(ins);
    weft_datum weights = {0};
    for (uint32_t byte = 0; byte < VECTOR_SIZE; byte += size)
        weights.v128[byte] = (uint8_t)(1 << byte / size % 8);
    virtual_register bits = packed(s, size, on_operands(s, ins, plan.opcode));
    bits = packed(s, 1, ROW(A64_AND_V, {bits, constant_register(s, WEFT_V128, weights)}));
    if (size == 1)
        bits = packed(
            s, 1, ROW(A64_ZIP1, {bits, packed(s, 8, ROW(A64_DUP_LANE, {bits}, lane_bits(8, 1)))}));
    compute(s, 4, WEFT_I32,
            ROW(A64_FMOV_OUT, {packed(s, size <= 2 ? 2 : 4, ROW(A64_ADDV, {bits}))}));
}

/* ---- Shifts: by a register, they go left, or right by a negative count ---- */

static void vector_shift(selector *s, const instruction *ins, vector_plan plan)
{
    uint32_t size = lane_size_of(ins);
    bool goes_left = plan.other_opcode == A64_SHL;
    virtual_register lanes = use(s, ins->operands[0]);
    int32_t constant;
    if (is_immediate(s, ins->operands[1], &constant)) {
        constant &= 8 * (int32_t)size - 1;
        packed(s, size,
               ROW(constant ? plan.other_opcode : A64_SHL, {lanes},
                   lane_shift_bits(size, goes_left ? constant : -constant)));
        return;
    }
    virtual_register count =
        compute(s, 4, WEFT_I32,
                ROW(A64_AND_IMM, {use_low(s, ins->operands[1])}, logical_bits(8 * size - 1, 4)));
    if (!goes_left)
        count = compute(s, 4, WEFT_I32, ROW(A64_SUB, {NO_OPERAND, count}));
    packed(s, size,
           ROW(plan.opcode, {lanes, packed(s, 1, ROW(A64_DUP, {count}, lane_bits(1, 0)))}));
}

/* Only the lowest byte of each lane counts. */
static void vector_shift_lanes(selector *s, const instruction *ins, vector_plan plan)
{
    uint32_t size = lane_size_of(ins);
    recipe row = on_operands(s, ins, plan.opcode);
    row.uses[1] = packed(s, 1, ROW(A64_AND_V, {row.uses[1], every_lane(s, 1, 8 * size - 1)}));
    if (plan.other_opcode)
        row.uses[1] = packed(s, 1, ROW(plan.other_opcode, {row.uses[1]}));
    packed(s, size, row);
}

/* ---- Lanes that change their size ---- */

static void vector_widen(selector *s, const instruction *ins, vector_plan plan)
{
    packed(s, lane_size_of(ins) / 2, on_operands(s, ins, plan.opcode));
}

static void vector_extend(selector *s, const instruction *ins, vector_plan plan)
{
    recipe row = on_operands(s, ins, plan.opcode);
    row.bits = lane_shift_bits(lane_size_of(ins) / 2, 0);
    finish(s, lane_size_of(ins), row, plan);
}

static void vector_narrow(selector *s, const instruction *ins, vector_plan plan)
{
    virtual_register low =
        packed(s, lane_size_of(ins), ROW(plan.opcode, {use(s, ins->operands[0])}));
    packed(s, lane_size_of(ins), ROW(plan.other_opcode, {low, use(s, ins->operands[1])}));
}

/* The first row makes lanes of eight bytes, or from them, and any second one narrows integers. */
static void vector_from_doubles(selector *s, const instruction *ins, vector_plan plan)
{
    virtual_register lanes = packed(s, 8, on_operands(s, ins, plan.opcode));
    if (plan.other_opcode)
        packed(s, 4, ROW(plan.other_opcode, {lanes}));
}

static void vector_from_halves(selector *s, const instruction *ins, vector_plan plan)
{
    packed(s, 4, ROW(A64_FCVTL, {packed(s, 2, on_operands(s, ins, plan.opcode))}));
}

static void vector_to_halves(selector *s, const instruction *ins, vector_plan plan)
{
    packed(s, 2,
           ROW(A64_USHLL, {packed(s, 4, on_operands(s, ins, plan.opcode))}, lane_shift_bits(2, 0)));
}

/* The whole products of the low lanes and of the high ones, which a last row merges. */
static void merge_products(selector *s, const instruction *ins, vector_plan plan, uint32_t size,
                           uint32_t merge)
{
    virtual_register low = packed(s, size, on_operands(s, ins, plan.opcode));
    virtual_register high = packed(s, size, on_operands(s, ins, plan.other_opcode));
    packed(s, 4, ROW(merge, {low, high}));
}

static void vector_dot(selector *s, const instruction *ins, vector_plan plan)
{
    merge_products(s, ins, plan, 2, A64_ADDP);
}

static void vector_multiply_high(selector *s, const instruction *ins, vector_plan plan)
{
    merge_products(s, ins, plan, 4, A64_UZP2);
}

/* By halves: ((high * low + low * high) << 32) + low * low. */
static void vector_multiply_doublewords(selector *s, const instruction *ins, vector_plan plan)
{
    virtual_register a = use(s, ins->operands[0]);
    virtual_register b = use(s, ins->operands[1]);
    virtual_register crossed = packed(s, 4, ROW(A64_MUL, {a, packed(s, 4, ROW(A64_REV64, {b}))}));
    crossed = packed(
        s, 8, ROW(A64_SHL, {packed(s, 4, ROW(A64_UADDLP, {crossed}))}, lane_shift_bits(8, 32)));
    a = packed(s, 4, ROW(A64_XTN, {a}));
    packed(s, 4, ROW(plan.opcode, {crossed, a, packed(s, 4, ROW(A64_XTN, {b}))}));
}

/* ---- The plans ---- */

/* clang-format off */
#define PLAN(op, how, ...) [WEFT_OP_##op] = {vector_##how, __VA_ARGS__}

#define ANY_LANES(shape) \
    PLAN(shape##_SPLAT, splat, 0), \
    PLAN(shape##_REPLACE_LANE, replace, 0)

#define INTEGER_LANES(shape) \
    ANY_LANES(shape), \
    PLAN(shape##_ALL_TRUE, truth, 0), \
    PLAN(shape##_BITMASK, bitmask, A64_CMLT_ZERO), \
    PLAN(shape##_EQ, plain, A64_CMEQ), \
    PLAN(shape##_NE, plain, A64_CMEQ, A64_NOT), \
    PLAN(shape##_GT_S, plain, A64_CMGT), \
    PLAN(shape##_GE_S, plain, A64_CMGE), \
    PLAN(shape##_LT_S, swapped, A64_CMGT), \
    PLAN(shape##_LE_S, swapped, A64_CMGE), \
    PLAN(shape##_ABS, plain, A64_ABS), \
    PLAN(shape##_NEG, plain, A64_NEG), \
    PLAN(shape##_ADD, plain, A64_ADD_V), \
    PLAN(shape##_SUB, plain, A64_SUB_V), \
    PLAN(shape##_SHL, shift, A64_USHL, A64_SHL), \
    PLAN(shape##_SHR_S, shift, A64_SSHL, A64_SSHR), \
    PLAN(shape##_SHR_U, shift, A64_USHL, A64_USHR)

#define UP_TO_32_BITS(shape) \
    PLAN(shape##_GT_U, plain, A64_CMHI), \
    PLAN(shape##_GE_U, plain, A64_CMHS), \
    PLAN(shape##_LT_U, swapped, A64_CMHI), \
    PLAN(shape##_LE_U, swapped, A64_CMHS), \
    PLAN(shape##_MIN_S, plain, A64_SMIN), \
    PLAN(shape##_MIN_U, plain, A64_UMIN), \
    PLAN(shape##_MAX_S, plain, A64_SMAX), \
    PLAN(shape##_MAX_U, plain, A64_UMAX)

#define UP_TO_16_BITS(shape, wide) \
    PLAN(shape##_EXTRACT_LANE_S, extract, A64_SMOV), \
    PLAN(shape##_EXTRACT_LANE_U, extract, A64_UMOV), \
    PLAN(shape##_ADD_SAT_S, plain, A64_SQADD), \
    PLAN(shape##_ADD_SAT_U, plain, A64_UQADD), \
    PLAN(shape##_SUB_SAT_S, plain, A64_SQSUB), \
    PLAN(shape##_SUB_SAT_U, plain, A64_UQSUB), \
    PLAN(shape##_AVGR_U, plain, A64_URHADD), \
    PLAN(shape##_NARROW_##wide##_S, narrow, A64_SQXTN, A64_SQXTN2), \
    PLAN(shape##_NARROW_##wide##_U, narrow, A64_SQXTUN, A64_SQXTUN2), \
    PLAN(wide##_EXTADD_PAIRWISE_##shape##_S, widen, A64_SADDLP), \
    PLAN(wide##_EXTADD_PAIRWISE_##shape##_U, widen, A64_UADDLP)

#define FROM_16_BITS(shape, narrow) \
    PLAN(shape##_EXTEND_LOW_##narrow##_S, extend, A64_SSHLL), \
    PLAN(shape##_EXTEND_LOW_##narrow##_U, extend, A64_USHLL), \
    PLAN(shape##_EXTEND_HIGH_##narrow##_S, extend, A64_SSHLL2), \
    PLAN(shape##_EXTEND_HIGH_##narrow##_U, extend, A64_USHLL2), \
    PLAN(shape##_EXTMUL_LOW_##narrow##_S, widen, A64_SMULL), \
    PLAN(shape##_EXTMUL_LOW_##narrow##_U, widen, A64_UMULL), \
    PLAN(shape##_EXTMUL_HIGH_##narrow##_S, widen, A64_SMULL2), \
    PLAN(shape##_EXTMUL_HIGH_##narrow##_U, widen, A64_UMULL2)

#define FROM_32_BITS(shape) \
    PLAN(shape##_EXTRACT_LANE, extract, A64_UMOV), \
    PLAN(shape##_BLEND, blend, A64_BSL), \
    PLAN(shape##_SHL_LANES, shift_lanes, A64_USHL), \
    PLAN(shape##_SHR_S_LANES, shift_lanes, A64_SSHL, A64_NEG), \
    PLAN(shape##_SHR_U_LANES, shift_lanes, A64_USHL, A64_NEG)

#define FLOAT_LANES(shape) \
    ANY_LANES(shape), \
    PLAN(shape##_EXTRACT_LANE, extract, A64_DUP_LANE), \
    PLAN(shape##_EQ, plain, A64_FCMEQ), \
    PLAN(shape##_NE, plain, A64_FCMEQ, A64_NOT), \
    PLAN(shape##_GT, plain, A64_FCMGT), \
    PLAN(shape##_GE, plain, A64_FCMGE), \
    PLAN(shape##_LT, swapped, A64_FCMGT), \
    PLAN(shape##_LE, swapped, A64_FCMGE), \
    PLAN(shape##_ADD, plain, A64_FADD_V), \
    PLAN(shape##_SUB, plain, A64_FSUB_V), \
    PLAN(shape##_MUL, plain, A64_FMUL_V), \
    PLAN(shape##_DIV, plain, A64_FDIV_V), \
    PLAN(shape##_MIN, plain, A64_FMIN_V), \
    PLAN(shape##_MAX, plain, A64_FMAX_V), \
    PLAN(shape##_PMIN, pseudo_extreme, A64_FCMGT), \
    PLAN(shape##_PMAX, pseudo_extreme, A64_FCMGT), \
    PLAN(shape##_FMA, into_last, A64_FMLA), \
    PLAN(shape##_ABS, plain, A64_FABS_V), \
    PLAN(shape##_NEG, plain, A64_FNEG_V), \
    PLAN(shape##_SQRT, plain, A64_FSQRT_V), \
    PLAN(shape##_CEIL, plain, A64_FRINTP_V), \
    PLAN(shape##_FLOOR, plain, A64_FRINTM_V), \
    PLAN(shape##_TRUNC, plain, A64_FRINTZ_V), \
    PLAN(shape##_NEAREST, plain, A64_FRINTN_V)

static const vector_plan plans[OPERATION_LIMIT] = {
    PLAN(V128_NOT, plain, A64_NOT),
    PLAN(V128_AND, plain, A64_AND_V),
    PLAN(V128_ANDNOT, plain, A64_BIC_V),
    PLAN(V128_OR, plain, A64_ORR_V),
    PLAN(V128_XOR, plain, A64_EOR_V),
    PLAN(V128_BITSELECT, into_last, A64_BSL),
    PLAN(V128_ANY_TRUE, truth, 0),

    INTEGER_LANES(I8X16),
    UP_TO_32_BITS(I8X16),
    UP_TO_16_BITS(I8X16, I16X8),
    PLAN(I8X16_SHUFFLE, shuffle, 0),
    PLAN(I8X16_SWIZZLE, plain, A64_TBL),
    PLAN(I8X16_POPCNT, plain, A64_CNT),

    INTEGER_LANES(I16X8),
    UP_TO_32_BITS(I16X8),
    UP_TO_16_BITS(I16X8, I32X4),
    FROM_16_BITS(I16X8, I8X16),
    PLAN(I16X8_MUL, plain, A64_MUL),
    PLAN(I16X8_Q15MULR_SAT_S, plain, A64_SQRDMULH),

    INTEGER_LANES(I32X4),
    UP_TO_32_BITS(I32X4),
    FROM_16_BITS(I32X4, I16X8),
    FROM_32_BITS(I32X4),
    PLAN(I32X4_MUL, plain, A64_MUL),
    PLAN(I32X4_MUL_HIGH_S, multiply_high, A64_SMULL, A64_SMULL2),
    PLAN(I32X4_MUL_HIGH_U, multiply_high, A64_UMULL, A64_UMULL2),
    PLAN(I32X4_DOT_I16X8_S, dot, A64_SMULL, A64_SMULL2),
    PLAN(I32X4_PERMUTE, permute, 0),

    INTEGER_LANES(I64X2),
    FROM_16_BITS(I64X2, I32X4),
    FROM_32_BITS(I64X2),
    PLAN(I64X2_MUL, multiply_doublewords, A64_UMLAL),

    FLOAT_LANES(F32X4),
    FLOAT_LANES(F64X2),

    PLAN(I32X4_TRUNC_SAT_F32X4_S, plain, A64_FCVTZS_V),
    PLAN(I32X4_TRUNC_SAT_F32X4_U, plain, A64_FCVTZU_V),
    PLAN(I32X4_TRUNC_SAT_F64X2_S_ZERO, from_doubles, A64_FCVTZS_V, A64_SQXTN),
    PLAN(I32X4_TRUNC_SAT_F64X2_U_ZERO, from_doubles, A64_FCVTZU_V, A64_UQXTN),
    PLAN(F32X4_CONVERT_I32X4_S, plain, A64_SCVTF_V),
    PLAN(F32X4_CONVERT_I32X4_U, plain, A64_UCVTF_V),
    PLAN(F64X2_CONVERT_LOW_I32X4_S, extend, A64_SSHLL, A64_SCVTF_V),
    PLAN(F64X2_CONVERT_LOW_I32X4_U, extend, A64_USHLL, A64_UCVTF_V),
    PLAN(F32X4_DEMOTE_F64X2_ZERO, from_doubles, A64_FCVTN),
    PLAN(F64X2_PROMOTE_LOW_F32X4, plain, A64_FCVTL),
    PLAN(F32X4_FROM_HALF, from_halves, A64_XTN),
    PLAN(I32X4_TO_HALF, to_halves, A64_FCVTN),
};
/* clang-format on */

bool is_vector_test(uint32_t op)
{
    return plans[op].method == vector_truth;
}

void select_vector(selector *s, const instruction *ins)
{
    plans[ins->op].method(s, ins, plans[ins->op]);
    define_current(s);
}
