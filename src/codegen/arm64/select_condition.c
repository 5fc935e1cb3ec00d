/* Selects comparisons. Flags are no value: each user compares again, just before it reads them. */
#include "codegen/arm64/select.h"

static arm64_condition condition_of(uint32_t op)
{
    /* After a comparison with a NaN, these orderings of floats are all false. */
    static const uint8_t conditions[] = {
        [WEFT_OP_EQ] = IF_EQUAL,
        [WEFT_OP_NE] = IF_NOT_EQUAL,
        [WEFT_OP_LT_S] = IF_LESS,
        [WEFT_OP_LT_U] = IF_BELOW,
        [WEFT_OP_GT_S] = IF_GREATER,
        [WEFT_OP_GT_U] = IF_ABOVE,
        [WEFT_OP_LE_S] = IF_LESS_EQUAL,
        [WEFT_OP_LE_U] = IF_BELOW_EQUAL,
        [WEFT_OP_GE_S] = IF_GREATER_EQUAL,
        [WEFT_OP_GE_U] = IF_ABOVE_EQUAL,
        [WEFT_OP_FEQ] = IF_EQUAL,
        [WEFT_OP_FNE] = IF_NOT_EQUAL,
        [WEFT_OP_FLT] = IF_NEGATIVE,
        [WEFT_OP_FLE] = IF_BELOW_EQUAL,
        [WEFT_OP_FGT] = IF_GREATER,
        [WEFT_OP_FGE] = IF_GREATER_EQUAL,
        [WEFT_OP_ADD_OVERFLOWS] = IF_OVERFLOW,
        [WEFT_OP_SUB_OVERFLOWS] = IF_OVERFLOW,
        [WEFT_OP_ADD_OVERFLOWS_U] = IF_ABOVE_EQUAL,
        [WEFT_OP_SUB_OVERFLOWS_U] = IF_BELOW,
    };
    return conditions[op];
}

static uint32_t size_of(const selector *s, value_id value)
{
    return type_size(type_of(s->fn, value));
}

static bool is_zero(const selector *s, value_id value)
{
    uint64_t bits;
    return is_constant(s, value, &bits) && bits == 0;
}

machine_instruction *add_on_condition(selector *s, uint32_t size, virtual_register def, recipe row,
                                      uint32_t condition)
{
    row.bits |= condition_bits(condition);
    machine_instruction *ins = add_row(s, size, def, row);
    ins->flags |= READS_FLAGS;
    return ins;
}

void add_set(selector *s, virtual_register def, uint32_t condition)
{
    add_on_condition(s, 4, def, ROW(A64_CSINC, {NO_OPERAND}), condition ^ 1);
}

/* ---- Setting the flags ---- */

static bool is_own_mask(const selector *s, value_id value)
{
    return definition(s, value)->op == WEFT_OP_AND && is_exclusive(s, value);
}

static void compare_with_zero(selector *s, value_id value)
{
    const value_id *operands = definition(s, value)->operands;
    add_row(s, size_of(s, value), NO_OPERAND,
            is_own_mask(s, value) ? test_of(s, operands[0], operands[1])
                                  : ROW(A64_SUBS_IMM, {use_low(s, value)}));
}

/* What a test of overflow must also define, or NO_OPERAND; see leave_to_check. */
static virtual_register result_of(const selector *s, const instruction *test)
{
    return s->values[test - s->fn->code.items].result;
}

/* The product fits if its high half repeats the sign of its low half, or without a sign is zero. */
static void compare_product(selector *s, const instruction *ins)
{
    bool is_signed = ins->op == WEFT_OP_MUL_OVERFLOWS;
    virtual_register x = use_low(s, ins->operands[0]);
    virtual_register y = use_low(s, ins->operands[1]);
    recipe comparison;
    if (size_of(s, ins->operands[0]) == 4) {
        virtual_register whole =
            compute(s, 8, WEFT_I64, ROW(is_signed ? A64_SMADDL : A64_UMADDL, {x, y}));
        if (result_of(s, ins))
            add_wrap(s, result_of(s, ins), whole);
        comparison = ROW(A64_SUBS_EXT, {whole, whole},
                         extension_bits(is_signed ? SIGNED_WORD : UNSIGNED_WORD, 0));
    } else {
        virtual_register high =
            compute(s, 8, WEFT_I64, ROW(is_signed ? A64_SMULH : A64_UMULH, {x, y}));
        virtual_register low =
            is_signed ? compute(s, 8, WEFT_I64, ROW(A64_MADD, {x, y})) : NO_OPERAND;
        if (result_of(s, ins))
            low = vector_last(&s->out->code).def = result_of(s, ins);
        comparison = ROW(A64_SUBS, {high, low}, shift_bits(SHIFT_RIGHT_SIGNED, 63));
    }
    add_row(s, 8, NO_OPERAND, comparison);
}

static arm64_condition select_comparison(selector *s, const instruction *ins)
{
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    if (ins->op == WEFT_OP_MUL_OVERFLOWS || ins->op == WEFT_OP_MUL_OVERFLOWS_U) {
        compare_product(s, ins);
        return IF_NOT_EQUAL;
    }
    if (is_float_comparison(ins->op)) {
        virtual_register first = use(s, x);
        add_row(s, size_of(s, x), NO_OPERAND,
                is_zero(s, y) ? ROW(A64_FCMP_ZERO, {first}) : ROW(A64_FCMP, {first, use(s, y)}));
    } else if (is_equality(ins->op) && is_zero(s, y)) {
        compare_with_zero(s, x);
    } else {
        bool adds = ins->op == WEFT_OP_ADD_OVERFLOWS || ins->op == WEFT_OP_ADD_OVERFLOWS_U;
        add_row(s, size_of(s, x), result_of(s, ins), sum_of(s, !adds, true, x, y));
    }
    return condition_of(ins->op);
}

static bool is_own_comparison(const selector *s, value_id value)
{
    return is_integer_comparison(definition(s, value)->op) && is_exclusive(s, value);
}

static bool joins_comparisons(const selector *s, value_id value)
{
    const instruction *ins = definition(s, value);
    return (ins->op == WEFT_OP_AND || ins->op == WEFT_OP_OR) && is_exclusive(s, value) &&
           is_own_comparison(s, ins->operands[0]) && is_own_comparison(s, ins->operands[1]);
}

/* The second comparison is made only if the first leaves the answer open. Otherwise it sets flags
 * that give the first one's answer. */
static arm64_condition select_joined(selector *s, const instruction *ins)
{
    enum { C = 2, Z = 4, N = 8 };
    static const uint8_t flags_for[IF_LESS_EQUAL + 1] = {
        [IF_EQUAL] = Z, [IF_ABOVE_EQUAL] = C, [IF_ABOVE] = C, [IF_LESS] = N, [IF_LESS_EQUAL] = Z};
    bool is_either = ins->op == WEFT_OP_OR;
    const instruction *last = definition(s, ins->operands[1]);
    recipe row = ROW(A64_CCMP, {use_low(s, last->operands[0])});
    int32_t number;
    if (is_immediate(s, last->operands[1], &number) && number > -32 && number < 32) {
        row.opcode = number < 0 ? A64_CCMN_IMM : A64_CCMP_IMM;
        row.bits = comparand_bits((uint32_t)(number < 0 ? -number : number));
    } else {
        row.uses[1] = use_low(s, last->operands[1]);
    }
    row.bits |= flags_for[condition_of(last->op) ^ !is_either];
    arm64_condition first = select_comparison(s, definition(s, ins->operands[0]));
    add_on_condition(s, size_of(s, last->operands[0]), NO_OPERAND, row, first ^ is_either);
    return condition_of(last->op);
}

arm64_condition select_condition(selector *s, value_id condition)
{
    const instruction *ins = definition(s, condition);
    if (compares_here(s, condition))
        return select_comparison(s, ins);
    if (joins_comparisons(s, condition))
        return select_joined(s, ins);
    if (is_vector_test(ins->op) && is_exclusive(s, condition))
        return select_vector_test(s, ins);
    compare_with_zero(s, condition);
    return IF_NOT_EQUAL;
}

void select_test(selector *s, const instruction *ins)
{
    add_set(s, s->current, select_comparison(s, ins));
}

/* ---- Branches that need no flags ---- */

machine_instruction *add_on_register(selector *s, uint32_t opcode, arm64_condition condition,
                                     uint32_t size, virtual_register tested)
{
    machine_instruction *ins =
        add_with_flags(s, opcode, 0, size, NO_OPERAND, tested, in_register(NO_OPERAND));
    ins->condition = (uint8_t)condition;
    return ins;
}

static machine_instruction *add_on_bit(selector *s, uint32_t opcode, bool if_set, value_id value,
                                       uint32_t bit)
{
    uint32_t op = definition(s, value)->op;
    if ((op == WEFT_OP_EXTEND8_S || op == WEFT_OP_EXTEND16_S) && is_exclusive(s, value)) {
        bit = MIN(bit, op == WEFT_OP_EXTEND8_S ? 7U : 15U);
        value = definition(s, value)->operands[0];
    }
    machine_instruction *ins = add_on_register(s, opcode, if_set ? IF_BIT_SET : IF_BIT_CLEAR,
                                               size_of(s, value), use_low(s, value));
    ins->scale = (uint8_t)bit;
    return ins;
}

static machine_instruction *add_on_zero(selector *s, uint32_t opcode, bool if_zero, value_id value)
{
    uint64_t mask;
    if (is_with_constant(s, value, WEFT_OP_AND, &mask) && is_power_of_two(mask) &&
        is_nearby(s, value))
        return add_on_bit(s, opcode, !if_zero, definition(s, value)->operands[0], lowest_bit(mask));
    if (joins_comparisons(s, value) ||
        (is_vector_test(definition(s, value)->op) && is_exclusive(s, value)))
        return add_on_flags(s, opcode, select_condition(s, value) ^ if_zero);
    return add_on_register(s, opcode, if_zero ? IF_ZERO : IF_NOT_ZERO, size_of(s, value),
                           use_low(s, value));
}

machine_instruction *add_conditional(selector *s, uint32_t opcode, value_id condition)
{
    if (!compares_here(s, condition))
        return add_on_zero(s, opcode, false, condition);
    const instruction *ins = definition(s, condition);
    value_id x = ins->operands[0];
    int32_t bound;
    if (is_integer_comparison(ins->op) && is_immediate(s, ins->operands[1], &bound)) {
        if (bound == 0 && is_equality(ins->op))
            return add_on_zero(s, opcode, ins->op == WEFT_OP_EQ, x);
        if ((bound == 0 && (ins->op == WEFT_OP_LT_S || ins->op == WEFT_OP_GE_S)) ||
            (bound == -1 && (ins->op == WEFT_OP_LE_S || ins->op == WEFT_OP_GT_S)))
            return add_on_bit(s, opcode, ins->op == WEFT_OP_LT_S || ins->op == WEFT_OP_LE_S, x,
                              8 * size_of(s, x) - 1);
    }
    return add_on_flags(s, opcode, select_comparison(s, ins));
}

/* ---- Choices ---- */

/* The row that makes this value from the zero register when its condition fails, or 0. */
static uint32_t row_for_constant(const selector *s, value_id value)
{
    int32_t number;
    if (!is_immediate(s, value, &number))
        return 0;
    return number == 1 ? A64_CSINC : number == -1 ? A64_CSINV : 0;
}

void select_choice(selector *s, const instruction *ins)
{
    value_id if_true = ins->operands[0];
    value_id if_false = ins->operands[1];
    uint32_t size = type_size(ins->type);
    if (ins->type == WEFT_V128) {
        virtual_register kept = use(s, if_false);
        operand chosen = in_register(use(s, if_true));
        arm64_condition condition = select_condition(s, ins->operands[2]);
        add_with_flags(s, A64_CHOOSE_VECTOR, TWO_ADDRESS | READS_FLAGS, size, s->current, kept,
                       chosen)
            ->condition = (uint8_t)condition;
        return;
    }

    bool is_turned = row_for_constant(s, if_true);
    if (is_turned)
        SWAP(if_true, if_false);
    recipe row;
    if (registers_for_type(ins->type) == target.vectors)
        row = ROW(A64_FCSEL, {use(s, if_true), use(s, if_false)});
    else if (row_for_constant(s, if_false))
        row = ROW(row_for_constant(s, if_false), {use_or_zero(s, if_true)});
    else
        row = ROW(A64_CSEL, {use_or_zero(s, if_true), use_or_zero(s, if_false)});
    add_on_condition(s, size, s->current, row, select_condition(s, ins->operands[2]) ^ is_turned);
}
