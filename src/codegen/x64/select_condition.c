/* Selects comparisons. Flags are no value: each user compares again, just before it reads them. */
#include "codegen/x64/select.h"

void add_compare(selector *s, uint32_t size, virtual_register value, int32_t immediate)
{
    add(s, X64_CMP_IMM, size, NO_OPERAND, NO_OPERAND, in_register(value))->immediate = immediate;
}

/* Sets the zero flag by an integer, testing the bits of a mask where they are not otherwise used.
 */
static void test_against_zero(selector *s, value_id value, bool is_own)
{
    const instruction *ins = definition(s, value);
    uint32_t size = type_size(ins->type);
    int32_t mask;
    if (ins->op != WEFT_OP_AND || !is_own || !is_exclusive(s, value)) {
        add_compare(s, size, use_low(s, value), 0);
        return;
    }
    operand tested = in_register(use_low(s, ins->operands[0]));
    if (is_immediate(s, ins->operands[1], &mask))
        add(s, X64_TEST_IMM, (uint32_t)mask <= UINT8_MAX ? 1 : size, NO_OPERAND, NO_OPERAND, tested)
            ->immediate = mask;
    else
        add(s, X64_TEST, size, NO_OPERAND, use_low(s, ins->operands[1]), tested);
}

static operand use_compared(selector *s, value_id value, bool may_fold_loads)
{
    return may_fold_loads ? use_any(s, value) : in_register(use_low(s, value));
}

static x64_condition compare_integers(selector *s, const instruction *ins, bool may_fold_loads)
{
    static const uint8_t conditions[] = {
        [WEFT_OP_EQ] = IF_EQUAL,     [WEFT_OP_NE] = IF_NOT_EQUAL,
        [WEFT_OP_LT_S] = IF_LESS,    [WEFT_OP_GE_S] = IF_GREATER_EQUAL,
        [WEFT_OP_GT_S] = IF_GREATER, [WEFT_OP_LE_S] = IF_LESS_EQUAL,
        [WEFT_OP_LT_U] = IF_BELOW,   [WEFT_OP_GE_U] = IF_ABOVE_EQUAL,
        [WEFT_OP_GT_U] = IF_ABOVE,   [WEFT_OP_LE_U] = IF_BELOW_EQUAL,
    };
    uint32_t op = ins->op;
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    uint32_t size = type_size(type_of(s->fn, x));
    int32_t immediate;
    if (!is_immediate(s, y, &immediate)) {
        if (may_fold_loads && can_fold_load(s, x) && !can_fold_load(s, y)) {
            SWAP(x, y);
            op = comparison_mirrored(op);
        }
        virtual_register first = use_low(s, x);
        add(s, X64_CMP, size, NO_OPERAND, first, use_compared(s, y, may_fold_loads));
    } else if (immediate == 0 && is_equality(op)) {
        test_against_zero(s, x, may_fold_loads);
    } else {
        add_compare(s, size, use_low(s, x), immediate);
    }
    return conditions[op];
}

/* "Above" is false for a NaN, as every ordering must be, so "less" changes the operands round. */
static x64_condition compare_floats(selector *s, const instruction *ins, bool may_fold_loads)
{
    static const uint8_t conditions[] = {
        [WEFT_OP_FEQ] = IF_FLOAT_EQUAL, [WEFT_OP_FNE] = IF_FLOAT_NOT_EQUAL,
        [WEFT_OP_FLT] = IF_ABOVE,       [WEFT_OP_FGE] = IF_ABOVE_EQUAL,
        [WEFT_OP_FGT] = IF_ABOVE,       [WEFT_OP_FLE] = IF_ABOVE_EQUAL,
    };
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    if (ins->op == WEFT_OP_FLT || ins->op == WEFT_OP_FLE)
        SWAP(x, y);
    virtual_register first = use(s, x);
    add(s, X64_VUCOMISS, type_size(type_of(s->fn, x)), NO_OPERAND, first,
        use_compared(s, y, may_fold_loads));
    if (x == y && is_equality(ins->op))
        return ins->op == WEFT_OP_FEQ ? IF_NO_PARITY : IF_PARITY;
    return conditions[ins->op];
}

static x64_condition test_overflow(selector *s, const instruction *ins)
{
    static const uint16_t opcodes[] = {
        [WEFT_OP_ADD_OVERFLOWS] = X64_ADD,
        [WEFT_OP_SUB_OVERFLOWS] = X64_SUB,
        [WEFT_OP_MUL_OVERFLOWS] = X64_IMUL,
    };
    weft_type type = type_of(s->fn, ins->operands[0]);
    virtual_register first = use_low(s, ins->operands[0]);
    int32_t immediate;
    if (ins->op != WEFT_OP_MUL_OVERFLOWS && is_immediate(s, ins->operands[1], &immediate))
        compute(s, ins->op == WEFT_OP_ADD_OVERFLOWS ? X64_ADD_IMM : X64_SUB_IMM, type_size(type),
                type, first, NO_OPERAND, immediate);
    else
        compute(s, opcodes[ins->op], type_size(type), type, first, use_low(s, ins->operands[1]), 0);
    value_id result = s->values[ins - s->fn->code.items].result;
    if (result)
        vector_last(&s->out->code).def = result;
    return IF_OVERFLOW;
}

static x64_condition test_carry(selector *s, const instruction *ins)
{
    weft_type type = type_of(s->fn, ins->operands[0]);
    virtual_register x = use_low(s, ins->operands[0]);
    virtual_register y = use_low(s, ins->operands[1]);
    if (ins->op == WEFT_OP_ADD_OVERFLOWS_U) {
        compute(s, X64_ADD, type_size(type), type, x, y, 0);
    } else if (ins->op == WEFT_OP_SUB_OVERFLOWS_U) {
        add(s, X64_CMP, type_size(type), NO_OPERAND, x, in_register(y));
    } else {
        virtual_register high = temporary(s, type);
        add_on_rcx(s, X64_MUL_WIDE, type_size(type), (fixed_operand[]){{x, RAX}, {y, RCX}}, 2, high,
                   RDX);
        add_compare(s, type_size(type), high, 0);
        return IF_NOT_EQUAL;
    }
    return IF_BELOW;
}

x64_condition select_comparison(selector *s, const instruction *comparison, bool may_fold_loads)
{
    if (is_integer_comparison(comparison->op))
        return compare_integers(s, comparison, may_fold_loads);
    if (is_float_comparison(comparison->op))
        return compare_floats(s, comparison, may_fold_loads);
    return class_of(comparison->op) == CLASS_CARRY ? test_carry(s, comparison)
                                                   : test_overflow(s, comparison);
}

x64_condition select_condition(selector *s, value_id condition)
{
    const instruction *ins = definition(s, condition);
    if (compares_here(s, condition))
        return select_comparison(s, ins, is_exclusive(s, condition));
    if (is_vector_test(ins->op) && is_exclusive(s, condition))
        return select_vector_test(s, ins);
    test_against_zero(s, condition, true);
    return IF_NOT_EQUAL;
}

void add_choice(selector *s, x64_condition condition, virtual_register if_true,
                virtual_register if_false)
{
    if (condition >= IF_FLOAT_EQUAL) {
        virtual_register truth = temporary(s, WEFT_I32);
        add_set(s, truth, condition);
        add_compare(s, 4, truth, 0);
        condition = IF_NOT_EQUAL;
    }
    machine_instruction *ins = add(s, X64_SELECT, type_size(type_of(s->fn, s->current)), s->current,
                                   if_false, in_register(if_true));
    ins->condition = (uint8_t)condition;
    ins->flags |= TWO_ADDRESS | COMMUTES | READS_FLAGS;
}

void select_choice(selector *s, const instruction *ins)
{
    if (select_float_choice(s, ins))
        return;
    virtual_register if_true = use_low(s, ins->operands[0]);
    virtual_register if_false = use_low(s, ins->operands[1]);
    add_choice(s, select_condition(s, ins->operands[2]), if_true, if_false);
}

void select_test(selector *s, const instruction *ins)
{
    add_set(s, s->current, select_comparison(s, ins, true));
}

machine_instruction *add_conditional(selector *s, uint32_t opcode, value_id condition)
{
    return add_on_flags(s, opcode, select_condition(s, condition));
}
