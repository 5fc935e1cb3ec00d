/* Constant folding and algebraic rules. Each rule here looks at most two instructions deep.
 *
 * Canonical forms: a constant is the second operand, nothing subtracts a constant, and constant
 * rotations go right. Building moves the instruction array, so rules hold copies, not pointers. */
#include "ir/fold.h"

#include "ir/evaluate.h"

static instruction definition(const weft_builder *b, value_id value)
{
    return *instruction_at(b->fn, value);
}

static bool is_constant(const function *fn, value_id value, uint64_t *bits)
{
    const instruction *ins = instruction_at(fn, value);
    *bits = constant_bits(ins);
    return is_scalar_constant(ins);
}

/* Whether the instruction is `op` with a constant for its second operand. */
static bool is_with_constant(const function *fn, const instruction *ins, weft_op op, uint64_t *bits)
{
    return ins->op == op && is_constant(fn, ins->operands[1], bits);
}

static uint32_t bit_width(uint32_t type)
{
    return 8 * type_size(type);
}

/* The bits of an integer that are not known to be zero. */
static uint64_t possible_bits(const function *fn, value_id value)
{
    const instruction *ins = instruction_at(fn, value);
    uint64_t bits;
    if (is_comparison(ins->op))
        return 1;
    if (ins->op == WEFT_OP_LOAD8_U)
        return UINT8_MAX;
    if (ins->op == WEFT_OP_LOAD16_U)
        return UINT16_MAX;
    if (ins->op == WEFT_OP_LOAD32_U || ins->op == WEFT_OP_EXTEND_U)
        return UINT32_MAX;
    if (is_with_constant(fn, ins, WEFT_OP_AND, &bits))
        return bits;
    if (is_with_constant(fn, ins, WEFT_OP_SHR_U, &bits))
        return type_mask(ins->type) >> bits % bit_width(ins->type);
    return type_mask(ins->type);
}

static value_id fold_constants(weft_builder *b, const instruction *ins)
{
    uint32_t count = operations[ins->op].operand_count;
    for (uint32_t i = 0; i < count; i++)
        if (instruction_at(b->fn, ins->operands[i])->op != WEFT_OP_CONST)
            return NO_VALUE;

    wide_datum operands[3] = {0};
    for (uint32_t i = 0; i < count; i++)
        operands[i] = constant_wide(b->fn, instruction_at(b->fn, ins->operands[i]));
    wide_datum result;
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    uint32_t trap =
        evaluate_wide(ins->op, type_of(b->fn, ins->operands[0]), ins->lane, operands, &result);
    weft_set_float_mode(former);
    return trap ? NO_VALUE : build_wide_datum(b, ins->type, &result);
}

static void order_operands(const function *fn, instruction *ins)
{
    bool is_mirrored = is_integer_comparison(ins->op);
    if (!is_mirrored && !op_is(ins->op, IS_COMMUTATIVE))
        return;
    if (instruction_at(fn, ins->operands[0])->op != WEFT_OP_CONST)
        return;
    SWAP(ins->operands[0], ins->operands[1]);
    if (is_mirrored)
        ins->op = (uint16_t)comparison_mirrored(ins->op);
}

static value_id fold_same_operands(weft_builder *b, const instruction *ins)
{
    switch (ins->op) {
    case WEFT_OP_AND:
    case WEFT_OP_OR:
        return ins->operands[0];
    case WEFT_OP_EQ:
    case WEFT_OP_LE_S:
    case WEFT_OP_LE_U:
    case WEFT_OP_GE_S:
    case WEFT_OP_GE_U:
        return build_constant(b, WEFT_I32, 1);
    default:
        if (ins->op == WEFT_OP_SUB || ins->op == WEFT_OP_XOR || is_integer_comparison(ins->op))
            return build_constant(b, ins->type, 0);
        return NO_VALUE;
    }
}

static value_id fold_sum(weft_builder *b, value_id x, uint64_t constant)
{
    if (constant == 0)
        return x;

    /* Reaching past a loop counter's increment would keep the old and the new count both alive. */
    instruction inner = definition(b, x);
    uint64_t other;
    if (!is_with_constant(b->fn, &inner, WEFT_OP_ADD, &other))
        return NO_VALUE;
    uint32_t source = definition(b, inner.operands[0]).op;
    bool cancels = ((constant + other) & type_mask(inner.type)) == 0;
    if (!cancels && (source == WEFT_OP_GET || source == WEFT_OP_PARAMETER))
        return NO_VALUE;
    return build_with(b, WEFT_OP_ADD, inner.operands[0], constant + other);
}

static value_id fold_mask(weft_builder *b, value_id x, uint64_t mask)
{
    instruction inner = definition(b, x);
    uint64_t possible = possible_bits(b->fn, x);
    uint64_t other;
    if ((possible & mask) == 0)
        return build_constant(b, inner.type, 0);
    if ((possible & ~mask) == 0)
        return x;
    if (is_with_constant(b->fn, &inner, WEFT_OP_AND, &other))
        return build_with(b, WEFT_OP_AND, inner.operands[0], mask & other);
    if (mask == UINT32_MAX)
        return build_unary(b, WEFT_OP_EXTEND_U, build_unary(b, WEFT_OP_WRAP, x));
    return NO_VALUE;
}

static value_id fold_shift(weft_builder *b, const instruction *ins, uint64_t count)
{
    value_id x = ins->operands[0];
    uint32_t width = bit_width(ins->type);
    if (count % width == 0)
        return x;
    if (count >= width)
        return build_with(b, ins->op, x, count % width);
    if (ins->op == WEFT_OP_ROTL)
        return build_with(b, WEFT_OP_ROTR, x, width - count);

    instruction inner = definition(b, x);
    uint64_t other;
    if (ins->op != WEFT_OP_SHR_S || !is_with_constant(b->fn, &inner, WEFT_OP_SHL, &other) ||
        other != count)
        return NO_VALUE;
    switch (width - count) {
    case 8:
        return build_unary(b, WEFT_OP_EXTEND8_S, inner.operands[0]);
    case 16:
        return build_unary(b, WEFT_OP_EXTEND16_S, inner.operands[0]);
    case 32:
        return build_unary(b, WEFT_OP_EXTEND_S, build_unary(b, WEFT_OP_WRAP, inner.operands[0]));
    default:
        return NO_VALUE;
    }
}

static value_id fold_equality(weft_builder *b, const instruction *ins, uint64_t constant)
{
    value_id x = ins->operands[0];
    instruction inner = definition(b, x);
    if (constant & ~possible_bits(b->fn, x))
        return build_constant(b, WEFT_I32, ins->op == WEFT_OP_NE);
    if (inner.op == WEFT_OP_EXTEND_U)
        return build_with(b, ins->op, inner.operands[0], constant);
    uint64_t count;
    if (constant == 0 && is_with_constant(b->fn, &inner, WEFT_OP_SHR_U, &count) && count < 31)
        return build_with(b, ins->op == WEFT_OP_EQ ? WEFT_OP_LT_U : WEFT_OP_GE_U, inner.operands[0],
                          UINT64_C(1) << count);
    if (!is_comparison(inner.op))
        return NO_VALUE;
    if ((ins->op == WEFT_OP_NE) == (constant == 0))
        return x;
    if (is_integer_comparison(inner.op))
        return build_binary(b, comparison_negated(inner.op), inner.operands[0], inner.operands[1]);
    return NO_VALUE;
}

static value_id fold_with_constant(weft_builder *b, const instruction *ins, uint64_t constant)
{
    value_id x = ins->operands[0];
    switch (ins->op) {
    case WEFT_OP_ADD:
        return fold_sum(b, x, constant);
    case WEFT_OP_SUB:
        return build_with(b, WEFT_OP_ADD, x, -constant);
    case WEFT_OP_MUL:
        if (is_power_of_two(constant))
            return build_with(b, WEFT_OP_SHL, x, lowest_bit(constant));
        return constant == 0 ? ins->operands[1] : NO_VALUE;
    case WEFT_OP_DIV_S:
    case WEFT_OP_DIV_U:
    case WEFT_OP_REM_S:
    case WEFT_OP_REM_U:
        return fold_division(b, ins->op, x, constant);
    case WEFT_OP_AND:
        return fold_mask(b, x, constant);
    case WEFT_OP_OR:
        return constant == 0 ? x : constant == type_mask(ins->type) ? ins->operands[1] : NO_VALUE;
    case WEFT_OP_XOR:
        if (constant == 1 && is_comparison(definition(b, x).op))
            return build_with(b, WEFT_OP_EQ, x, 0);
        return constant == 0 ? x : NO_VALUE;
    case WEFT_OP_SHL:
    case WEFT_OP_SHR_S:
    case WEFT_OP_SHR_U:
    case WEFT_OP_ROTL:
    case WEFT_OP_ROTR:
        return fold_shift(b, ins, constant);
    case WEFT_OP_EQ:
    case WEFT_OP_NE:
        return fold_equality(b, ins, constant);
    case WEFT_OP_ADD_OVERFLOWS_U:
        return build_with(b, WEFT_OP_GT_U, x, ~constant);
    case WEFT_OP_MUL_OVERFLOWS_U:
        return build_with(b, WEFT_OP_GT_U, x, type_mask(type_of(b->fn, x)) / MAX(constant, 1));
    case WEFT_OP_LT_U:
    case WEFT_OP_GE_U:
        if (constant > possible_bits(b->fn, x))
            return build_constant(b, WEFT_I32, ins->op == WEFT_OP_LT_U);
        return NO_VALUE;
    default:
        return NO_VALUE;
    }
}

static bool is_extension(uint32_t op)
{
    return op == WEFT_OP_EXTEND_S || op == WEFT_OP_EXTEND_U;
}

static value_id fold_wrap(weft_builder *b, value_id x)
{
    instruction inner = definition(b, x);
    if (is_extension(inner.op))
        return inner.operands[0];

    uint64_t constant;
    if (!is_with_constant(b->fn, &inner, WEFT_OP_ADD, &constant))
        return NO_VALUE;
    instruction addend = definition(b, inner.operands[0]);
    return is_extension(addend.op) ? build_with(b, WEFT_OP_ADD, addend.operands[0], constant)
                                   : NO_VALUE;
}

static value_id fold_select(weft_builder *b, instruction *ins)
{
    if (fold_condition(b->fn, &ins->operands[2]))
        SWAP(ins->operands[0], ins->operands[1]);

    uint64_t condition;
    if (is_constant(b->fn, ins->operands[2], &condition))
        return ins->operands[condition ? 0 : 1];
    return ins->operands[0] == ins->operands[1] ? ins->operands[0] : NO_VALUE;
}

/* The f32 that an f64 is known to equal, or NO_VALUE. */
static value_id exact_float32(weft_builder *b, value_id x)
{
    instruction ins = definition(b, x);
    if (ins.op != WEFT_OP_CONST)
        return ins.op == WEFT_OP_PROMOTE ? ins.operands[0] : NO_VALUE;
    double number = constant_datum(b->fn, &ins).f64;
    return (float)number == number ? build_unary(b, WEFT_OP_DEMOTE, x) : NO_VALUE;
}

/* One operation on f32s may be done in f32, since rounding it twice gives the same: see Figueroa,
 * "When is double rounding innocuous?" (1995). */
static value_id fold_demotion(weft_builder *b, value_id x)
{
    instruction inner = definition(b, x);
    if (class_of(inner.op) != CLASS_FLOAT || inner.op == WEFT_OP_FMA)
        return NO_VALUE;
    bool is_binary = operations[inner.op].operand_count == 2;
    value_id first = exact_float32(b, inner.operands[0]);
    value_id second = is_binary ? exact_float32(b, inner.operands[1]) : NO_VALUE;
    bool is_arithmetic =
        inner.op != WEFT_OP_COPYSIGN && inner.op != WEFT_OP_FABS && inner.op != WEFT_OP_FNEG;
    return is_arithmetic && first && (second || !is_binary)
               ? build_binary(b, inner.op, first, second)
               : NO_VALUE;
}

/* The operation that undoes this one exactly, or NOP. */
static weft_op inverse(uint32_t op)
{
    switch (op) {
    case WEFT_OP_F32_BITS:
        return WEFT_OP_F32_FROM_BITS;
    case WEFT_OP_F32_FROM_BITS:
        return WEFT_OP_F32_BITS;
    case WEFT_OP_F64_BITS:
        return WEFT_OP_F64_FROM_BITS;
    case WEFT_OP_F64_FROM_BITS:
        return WEFT_OP_F64_BITS;
    case WEFT_OP_FNEG:
    case WEFT_OP_BYTE_SWAP:
        return (weft_op)op;
    default:
        return WEFT_OP_NOP;
    }
}

static void drop_mask_of_count(const function *fn, instruction *shift)
{
    const instruction *count = instruction_at(fn, shift->operands[1]);
    uint64_t mask;
    if (is_with_constant(fn, count, WEFT_OP_AND, &mask) &&
        (~mask & (bit_width(shift->type) - 1)) == 0)
        shift->operands[1] = count->operands[0];
}

static value_id fold_reference_equality(weft_builder *b, const instruction *ins)
{
    uint64_t bits;
    if (is_constant(b->fn, ins->operands[1], &bits) && bits == 0 &&
        is_never_null(b, ins->operands[0]))
        return build_constant(b, WEFT_I32, ins->op == WEFT_OP_NE);
    return ins->operands[0] == ins->operands[1] ? fold_same_operands(b, ins) : NO_VALUE;
}

value_id fold(weft_builder *b, instruction *ins)
{
    value_id constant_result = fold_constants(b, ins);
    if (constant_result)
        return constant_result;
    if (ins->op == WEFT_OP_SELECT)
        return fold_select(b, ins);
    if (is_vector_operation(ins->op) || class_of(ins->op) == CLASS_HALVES) {
        order_operands(b->fn, ins);
        return fold_vector(b, ins);
    }
    if (ins->op == WEFT_OP_DEMOTE)
        return fold_demotion(b, ins->operands[0]);
    if (ins->op == WEFT_OP_WRAP)
        return fold_wrap(b, ins->operands[0]);
    if (operations[ins->op].operand_count == 1) {
        const instruction *inner = instruction_at(b->fn, ins->operands[0]);
        return inner->op == inverse(ins->op) ? inner->operands[0] : NO_VALUE;
    }

    order_operands(b->fn, ins);
    if (type_of(b->fn, ins->operands[0]) == WEFT_REF)
        return fold_reference_equality(b, ins);
    if (!is_integer_type(type_of(b->fn, ins->operands[0])))
        return NO_VALUE;
    uint64_t constant;
    if (is_constant(b->fn, ins->operands[1], &constant))
        return fold_with_constant(b, ins, constant);
    if (class_of(ins->op) == CLASS_SHIFT)
        drop_mask_of_count(b->fn, ins);
    if (ins->operands[0] == ins->operands[1])
        return fold_same_operands(b, ins);
    return ins->op == WEFT_OP_OR ? fold_byte_swap(b, ins) : NO_VALUE;
}

bool fold_condition(const function *fn, value_id *condition)
{
    enum { DEEPEST = 3 };
    bool is_negated = false;
    for (uint32_t depth = 0; depth < DEEPEST; depth++) {
        const instruction *test = instruction_at(fn, *condition);
        uint64_t constant;
        if ((test->op != WEFT_OP_EQ && test->op != WEFT_OP_NE) ||
            !is_constant(fn, test->operands[1], &constant) || constant != 0 ||
            type_of(fn, test->operands[0]) != WEFT_I32)
            break;
        is_negated ^= test->op == WEFT_OP_EQ;
        *condition = test->operands[0];
    }
    return is_negated;
}
