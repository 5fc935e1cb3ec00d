/* Selects scalar float arithmetic, and all conversions, without branches where that is cheap. */
#include "codegen/x64/select_vector.h"

enum { LANES_ORDERED = 7 };

static virtual_register double_register(selector *s, double number)
{
    weft_datum datum = {0};
    datum.f64 = number;
    return constant_register(s, WEFT_F64, datum);
}

static virtual_register combine(selector *s, uint32_t opcode, weft_type type, virtual_register x,
                                virtual_register y)
{
    return compute(s, opcode, type_size(type), type, x, y, 0);
}

static virtual_register mask_where(selector *s, int32_t predicate, weft_type type,
                                   virtual_register x, virtual_register y)
{
    return compute(s, X64_VCMPSS, type_size(type), type, x, y, predicate);
}

static void select_binary(selector *s, const instruction *ins, uint32_t opcode)
{
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    if (op_is(ins->op, IS_COMMUTATIVE) && can_fold_load(s, x) && !can_fold_load(s, y) &&
        definition(s, y)->op != WEFT_OP_CONST)
        SWAP(x, y);
    virtual_register first = use(s, x);
    add(s, opcode, type_size(ins->type), s->current, first, use_any(s, y));
}

/* The CPU gives its second operand for two zeros and for a NaN. Merging both orders settles the
 * zeros, and a sum gives the right NaN. */
static void select_extreme(selector *s, const instruction *ins, uint32_t opcode, uint32_t merge)
{
    weft_type type = ins->type;
    virtual_register x = use(s, ins->operands[0]);
    virtual_register y = use(s, ins->operands[1]);
    virtual_register one_way = combine(s, opcode, type, x, y);
    virtual_register extreme = combine(s, merge, type, one_way, combine(s, opcode, type, y, x));
    virtual_register is_nan = mask_where(s, LANES_UNORDERED, type, x, y);
    virtual_register nan = combine(s, X64_VANDPS, type, is_nan, combine(s, X64_VADDSS, type, x, y));
    combine(s, X64_VORPS, type, nan, combine(s, X64_VANDNPS, type, is_nan, extreme));
}

static virtual_register with_bits(selector *s, uint32_t opcode, value_id value, uint64_t bits)
{
    weft_type type = type_of(s->fn, value);
    return combine(s, opcode, type, use(s, value), scalar_register(s, type, bits));
}

/* The upper lanes come from the operand itself, so that the result waits for nothing else. */
static virtual_register transform(selector *s, uint32_t opcode, value_id value, weft_type type,
                                  int32_t immediate)
{
    virtual_register x = use(s, value);
    return compute(s, opcode, type_size(type_of(s->fn, value)), type, x, x, immediate);
}

void select_float(selector *s, const instruction *ins)
{
    static const uint16_t binary[OPERATION_LIMIT] = {
        [WEFT_OP_FADD] = X64_VADDSS,
        [WEFT_OP_FSUB] = X64_VSUBSS,
        [WEFT_OP_FMUL] = X64_VMULSS,
        [WEFT_OP_FDIV] = X64_VDIVSS,
    };
    static const uint8_t roundings[] = {
        [WEFT_OP_CEIL] = LANES_ROUND_UP,
        [WEFT_OP_FLOOR] = LANES_ROUND_DOWN,
        [WEFT_OP_TRUNC] = LANES_ROUND_TO_ZERO,
        [WEFT_OP_NEAREST] = LANES_ROUND_TO_EVEN,
    };
    value_id x = ins->operands[0];
    uint64_t sign = lane_sign(type_size(ins->type));
    if (binary[ins->op]) {
        select_binary(s, ins, binary[ins->op]);
    } else if (ins->op == WEFT_OP_FMA) {
        add_fused(s, ins, type_size(ins->type), X64_VFMADD213SS, X64_VFMADD231SS);
    } else if (ins->op == WEFT_OP_FMIN) {
        select_extreme(s, ins, X64_VMINSS, X64_VORPS);
    } else if (ins->op == WEFT_OP_FMAX) {
        select_extreme(s, ins, X64_VMAXSS, X64_VANDPS);
    } else if (ins->op == WEFT_OP_COPYSIGN) {
        virtual_register magnitude = with_bits(s, X64_VANDPS, x, ~sign);
        combine(s, X64_VORPS, ins->type, magnitude,
                with_bits(s, X64_VANDPS, ins->operands[1], sign));
    } else if (ins->op == WEFT_OP_FABS) {
        with_bits(s, X64_VANDPS, x, ~sign);
    } else if (ins->op == WEFT_OP_FNEG) {
        with_bits(s, X64_VXORPS, x, sign);
    } else if (ins->op == WEFT_OP_SQRT) {
        transform(s, X64_VSQRTSS, x, ins->type, 0);
    } else {
        transform(s, ins->type == WEFT_F32 ? X64_VROUNDSS : X64_VROUNDSD, x, ins->type,
                  roundings[ins->op]);
    }
    define_current(s);
}

/* Such a choice is as a rule hard to predict, and the general way with floats is a branch. */
bool select_float_choice(selector *s, const instruction *ins)
{
    static const uint8_t predicates[] = {
        [WEFT_OP_FLT] = LANES_LESS,
        [WEFT_OP_FGE] = LANES_GREATER_EQUAL,
        [WEFT_OP_FGT] = LANES_GREATER,
        [WEFT_OP_FLE] = LANES_LESS_EQUAL,
    };
    const instruction *test = definition(s, ins->operands[2]);
    if (!is_float_comparison(test->op) || is_equality(test->op) ||
        !is_nearby(s, ins->operands[2]) || type_of(s->fn, test->operands[0]) != ins->type)
        return false;

    virtual_register if_true = use(s, ins->operands[0]);
    virtual_register if_false = use(s, ins->operands[1]);
    bool is_strict = test->op == WEFT_OP_FLT || test->op == WEFT_OP_FGT;
    bool is_same = test->operands[0] == ins->operands[0] && test->operands[1] == ins->operands[1];
    bool is_turned = test->operands[0] == ins->operands[1] && test->operands[1] == ins->operands[0];
    if (is_strict && (is_same || is_turned)) {
        bool is_least = (test->op == WEFT_OP_FLT) == is_same;
        combine(s, is_least ? X64_VMINSS : X64_VMAXSS, ins->type, if_true, if_false);
    } else {
        virtual_register x = use(s, test->operands[0]);
        virtual_register y = use(s, test->operands[1]);
        virtual_register mask = mask_where(s, predicates[test->op], ins->type, x, y);
        virtual_register kept = combine(s, X64_VANDPS, ins->type, mask, if_true);
        combine(s, X64_VORPS, ins->type, kept, combine(s, X64_VANDNPS, ins->type, mask, if_false));
    }
    define_current(s);
    return true;
}

/* ---- Conversions ---- */

/* Out of range, and for a NaN, this gives the lowest integer. */
static virtual_register chop(selector *s, weft_type type, virtual_register number)
{
    return compute(s, X64_VCVTTSD2SI, type_size(type), type, NO_OPERAND, number, 0);
}

/* All ones if the number is at least `bound`, else zero. */
static virtual_register reaches(selector *s, virtual_register number, double bound)
{
    virtual_register mask =
        mask_where(s, LANES_GREATER_EQUAL, WEFT_F64, number, double_register(s, bound));
    return compute(s, X64_VMOVD_OUT, 8, WEFT_I64, mask, NO_OPERAND, 0);
}

static void chop_to_unsigned_long(selector *s, virtual_register number)
{
    virtual_register lower = chop(s, WEFT_I64, number);
    virtual_register excess = combine(s, X64_VSUBSS, WEFT_F64, number, double_register(s, 0x1p63));
    virtual_register is_upper = compute(s, X64_SAR_IMM, 8, WEFT_I64, lower, NO_OPERAND, 63);
    virtual_register upper = combine(s, X64_AND, WEFT_I64, is_upper, chop(s, WEFT_I64, excess));
    virtual_register whole = combine(s, X64_OR, WEFT_I64, lower, upper);
    combine(s, X64_OR, WEFT_I64, whole, reaches(s, number, 0x1p64));
}

static void select_truncation(selector *s, const instruction *ins)
{
    value_id source = ins->operands[0];
    virtual_register x = type_of(s->fn, source) == WEFT_F32
                             ? transform(s, X64_VCVTSS2SD, source, WEFT_F64, 0)
                             : use(s, source);
    if (ins->op == WEFT_OP_CHOP) {
        chop(s, WEFT_I64, x);
        return;
    }
    bool is_signed = ins->op == WEFT_OP_TO_I32_S || ins->op == WEFT_OP_TO_I64_S;
    if (is_signed)
        x = combine(s, X64_VANDPS, WEFT_F64, x, mask_where(s, LANES_ORDERED, WEFT_F64, x, x));
    else
        x = combine(s, X64_VMAXSS, WEFT_F64, x, double_register(s, 0));

    if (ins->type == WEFT_I32) {
        virtual_register highest = double_register(s, is_signed ? INT32_MAX : UINT32_MAX);
        chop(s, is_signed ? WEFT_I32 : WEFT_I64, combine(s, X64_VMINSS, WEFT_F64, x, highest));
    } else if (is_signed) {
        virtual_register chopped = chop(s, WEFT_I64, x);
        combine(s, X64_XOR, WEFT_I64, chopped, reaches(s, x, 0x1p63));
    } else {
        chop_to_unsigned_long(s, x);
    }
}

static virtual_register to_float(selector *s, weft_type type, uint32_t size, operand integer)
{
    virtual_register result = temporary(s, type);
    add(s, type == WEFT_F32 ? X64_VCVTSI2SS : X64_VCVTSI2SD, size, result,
        scalar_register(s, WEFT_F64, 0), integer);
    return result;
}

/* From 2^63 up, half is converted and then doubled; keeping the lowest bit keeps the rounding. */
static void select_from_unsigned_long(selector *s, weft_type type, virtual_register x)
{
    virtual_register half = compute(s, X64_SHR_IMM, 8, WEFT_I64, x, NO_OPERAND, 1);
    virtual_register odd = compute(s, X64_AND_IMM, 8, WEFT_I64, x, NO_OPERAND, 1);
    half = to_float(s, type, 8, in_register(combine(s, X64_OR, WEFT_I64, half, odd)));
    virtual_register large = combine(s, X64_VADDSS, type, half, half);
    virtual_register small = to_float(s, type, 8, in_register(x));
    add_compare(s, 8, x, 0);
    add_choice(s, IF_LESS, large, small);
}

void select_conversion(selector *s, const instruction *ins)
{
    value_id x = ins->operands[0];
    uint32_t size = type_size(type_of(s->fn, x));
    switch (ins->op) {
    case WEFT_OP_WRAP:
    case WEFT_OP_REF_BITS:
    case WEFT_OP_REF_FROM_BITS:
        combine(s, X64_MOV, ins->type, NO_OPERAND, use(s, x));
        break;
    case WEFT_OP_EXTEND_S:
        add(s, X64_MOVSXD, 8, s->current, NO_OPERAND, use_any(s, x));
        break;
    case WEFT_OP_DEMOTE:
    case WEFT_OP_PROMOTE:
        transform(s, X64_VCVTSS2SD, x, ins->type, 0);
        break;
    case WEFT_OP_TO_F32_S:
    case WEFT_OP_TO_F64_S:
        to_float(s, ins->type, size, use_any(s, x));
        break;
    case WEFT_OP_TO_F32_U:
    case WEFT_OP_TO_F64_U:
        if (size == 4)
            to_float(s, ins->type, 8, in_register(use(s, x)));
        else
            select_from_unsigned_long(s, ins->type, use(s, x));
        break;
    case WEFT_OP_F32_BITS:
    case WEFT_OP_F64_BITS:
        combine(s, X64_VMOVD_OUT, ins->type, use(s, x), NO_OPERAND);
        break;
    case WEFT_OP_F32_FROM_BITS:
    case WEFT_OP_F64_FROM_BITS:
        add(s, X64_VMOVD, size, s->current, NO_OPERAND, use_any(s, x));
        break;
    case WEFT_OP_FROM_HALF:
        combine(s, X64_VCVTPH2PS, WEFT_F32, NO_OPERAND,
                compute(s, X64_VMOVD, 4, WEFT_V128, NO_OPERAND, use_low(s, x), 0));
        break;
    case WEFT_OP_TO_HALF:
        combine(s, X64_VPEXTRW, WEFT_I32,
                combine(s, X64_VCVTPS2PH, WEFT_F32, use(s, x), NO_OPERAND), NO_OPERAND);
        break;
    default:
        select_truncation(s, ins);
    }
    define_current(s);
}
