/* Selects integer arithmetic. */
#include "codegen/x64/select.h"

machine_instruction *add_on_rcx(selector *s, x64_opcode opcode, uint32_t size,
                                const fixed_operand *inputs, uint32_t input_count,
                                virtual_register def, x64_register result)
{
    bool is_rotation = opcode == X64_ROL_CL || opcode == X64_ROR_CL;
    register_set clobbers = 1U << RAX | 1U << RCX | (is_rotation ? 0 : 1U << RDX);
    machine_instruction *ins =
        add_fixed(s, X64_ON_RCX, inputs, input_count, &(fixed_operand){def, result}, 1, clobbers);
    ins->size = (uint8_t)size;
    ins->immediate = (int32_t)opcode;
    return ins;
}

static void add_pair_on_rcx(selector *s, x64_opcode opcode, virtual_register first,
                            virtual_register second, x64_register result)
{
    add_on_rcx(s, opcode, type_size(type_of(s->fn, s->current)),
               (fixed_operand[]){{first, RAX}, {second, RCX}}, 2, s->current, result);
}

/* These three define the current value, at its size. */
static machine_instruction *define(selector *s, uint32_t opcode, virtual_register first,
                                   operand second)
{
    return add(s, opcode, type_size(type_of(s->fn, s->current)), s->current, first, second);
}

static void define_with(selector *s, uint32_t opcode, value_id first, int32_t immediate)
{
    define(s, opcode, use_low(s, first), in_register(NO_OPERAND))->immediate = immediate;
}

static void define_from(selector *s, uint32_t opcode, value_id source, int32_t immediate)
{
    define(s, opcode, NO_OPERAND, use_any(s, source))->immediate = immediate;
}

static bool is_whole_load(const selector *s, value_id value)
{
    return definition(s, value)->op == WEFT_OP_LOAD && can_fold_load(s, value);
}

static void select_binary(selector *s, const instruction *ins, uint32_t opcode)
{
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    if (op_is(ins->op, IS_COMMUTATIVE) && is_whole_load(s, x) && !is_whole_load(s, y) &&
        definition(s, y)->op != WEFT_OP_CONST)
        SWAP(x, y);
    virtual_register first = use_low(s, x);
    define(s, opcode, first, use_any(s, y));
}

static void select_scaled_sum(selector *s, value_id base, value_id index, uint8_t scale,
                              int32_t addend)
{
    operand sum = {.addressing = ADDRESS_REGISTERS, .scale = scale};
    if (addend != 0 || !is_immediate(s, base, &sum.displacement)) {
        sum.base = use_low(s, base);
        sum.displacement = addend;
    }
    sum.index = use_low(s, index);
    define(s, X64_LEA, NO_OPERAND, sum);
}

/* Defines the current value as `sum` plus the addend, if one of the terms of `sum` is scaled. */
static bool select_if_scaled(selector *s, const instruction *sum, int32_t addend)
{
    for (uint32_t i = 0; i < 2; i++) {
        value_id term = sum->operands[i];
        uint8_t scale;
        if (is_nearby(s, term) && is_scaling(s, term, &scale)) {
            select_scaled_sum(s, sum->operands[1 - i], definition(s, term)->operands[0], scale,
                              addend);
            return true;
        }
    }
    return false;
}

/* The test of a carry or a borrow that only this value, perhaps an extension of it, stands for. */
static const instruction *carry_in(const selector *s, value_id value)
{
    if (definition(s, value)->op == WEFT_OP_EXTEND_U && is_exclusive(s, value))
        value = definition(s, value)->operands[0];
    const instruction *test = definition(s, value);
    bool is_carry = test->op == WEFT_OP_ADD_OVERFLOWS_U || test->op == WEFT_OP_SUB_OVERFLOWS_U;
    return is_carry && is_exclusive(s, value) ? test : NULL;
}

static bool select_with_carry(selector *s, uint32_t opcode, value_id x, value_id carry)
{
    const instruction *test = carry_in(s, carry);
    if (!test)
        return false;
    virtual_register first = use_low(s, x);
    select_comparison(s, test, false);
    define(s, opcode, first, in_register(NO_OPERAND))->flags |= READS_FLAGS;
    return true;
}

static void select_sum(selector *s, const instruction *ins)
{
    if (select_with_carry(s, X64_ADC_IMM, ins->operands[0], ins->operands[1]) ||
        select_with_carry(s, X64_ADC_IMM, ins->operands[1], ins->operands[0]) ||
        select_if_scaled(s, ins, 0))
        return;
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    int32_t immediate;
    if (is_immediate(s, y, &immediate)) {
        bool is_nested = definition(s, x)->op == WEFT_OP_ADD && is_exclusive(s, x);
        if (!is_nested || !select_if_scaled(s, definition(s, x), immediate))
            define_with(s, X64_SUM, x, immediate);
    } else if (is_whole_load(s, x) || is_whole_load(s, y)) {
        select_binary(s, ins, X64_ADD);
    } else {
        virtual_register first = use_low(s, x);
        define(s, X64_SUM, first, in_register(use_low(s, y)))->flags |= SECOND_IN_MEMORY;
    }
}

static void select_difference(selector *s, const instruction *ins)
{
    int32_t immediate;
    if (is_immediate(s, ins->operands[0], &immediate) && immediate == 0)
        define_with(s, X64_NEG, ins->operands[1], 0);
    else if (!select_with_carry(s, X64_SBB_IMM, ins->operands[0], ins->operands[1]))
        select_binary(s, ins, X64_SUB);
}

static void select_product(selector *s, const instruction *ins)
{
    value_id x = ins->operands[0];
    int32_t factor;
    if (!is_immediate(s, ins->operands[1], &factor))
        select_binary(s, ins, X64_IMUL);
    else if (factor == 3 || factor == 5 || factor == 9)
        select_scaled_sum(s, x, x, (uint8_t)lowest_bit((uint32_t)factor - 1), 0);
    else
        define_from(s, X64_IMUL_IMM, x, factor);
}

static void select_high_product(selector *s, const instruction *ins)
{
    bool is_signed = ins->op == WEFT_OP_MUL_HIGH_S;
    virtual_register factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        factors[i] = use(s, ins->operands[i]);
        if (is_signed && ins->type == WEFT_I32)
            factors[i] = compute(s, X64_MOVSXD, 8, WEFT_I64, NO_OPERAND, factors[i], 0);
    }
    if (ins->type == WEFT_I64) {
        add_pair_on_rcx(s, is_signed ? X64_IMUL_WIDE : X64_MUL_WIDE, factors[0], factors[1], RDX);
        return;
    }
    virtual_register product = compute(s, X64_IMUL, 8, WEFT_I64, factors[0], factors[1], 0);
    compute(s, X64_SHR_IMM, 8, WEFT_I64, product, NO_OPERAND, 32);
    define_current(s);
}

/* The operand of an exclusive `not`, or NO_VALUE. */
static value_id complemented(const selector *s, value_id value)
{
    const instruction *ins = definition(s, value);
    int32_t mask;
    bool is_not = ins->op == WEFT_OP_XOR && is_immediate(s, ins->operands[1], &mask) && mask == -1;
    return is_not && is_exclusive(s, value) ? ins->operands[0] : NO_VALUE;
}

static void select_and(selector *s, const instruction *ins)
{
    int32_t mask;
    if (is_immediate(s, ins->operands[1], &mask)) {
        if (mask == UINT8_MAX || mask == UINT16_MAX)
            add(s, mask == UINT8_MAX ? X64_MOVZX_8 : X64_MOVZX_16, 4, s->current, NO_OPERAND,
                in_register(use_low(s, ins->operands[0])));
        else
            define_with(s, X64_AND_IMM, ins->operands[0], mask);
        return;
    }
    for (uint32_t i = 0; i < 2; i++) {
        value_id inverse = complemented(s, ins->operands[i]);
        if (inverse) {
            virtual_register first = use_low(s, inverse);
            define(s, X64_ANDN, first, use_any(s, ins->operands[1 - i]));
            return;
        }
    }
    select_binary(s, ins, X64_AND);
}

static void select_bitwise(selector *s, const instruction *ins, uint32_t opcode,
                           uint32_t immediate_opcode)
{
    int32_t mask;
    if (!is_immediate(s, ins->operands[1], &mask))
        select_binary(s, ins, opcode);
    else if (mask == -1 && opcode == X64_XOR)
        define_with(s, X64_NOT, ins->operands[0], 0);
    else
        define_with(s, immediate_opcode, ins->operands[0], mask);
}

/* A count is read modulo the width, so its upper bits may be anything. */
static virtual_register use_count(selector *s, value_id count)
{
    const instruction *ins = definition(s, count);
    return use_low(s, ins->op == WEFT_OP_EXTEND_S ? ins->operands[0] : count);
}

static void select_shift(selector *s, const instruction *ins, uint32_t opcode,
                         uint32_t immediate_opcode)
{
    value_id x = ins->operands[0];
    int32_t count;
    if (!is_immediate(s, ins->operands[1], &count)) {
        virtual_register first = use_count(s, ins->operands[1]);
        define(s, opcode, first, in_register(use_low(s, x)));
    } else if (count == 1 && ins->op == WEFT_OP_SHL) {
        virtual_register half = use_low(s, x);
        define(s, X64_SUM, half, in_register(half));
    } else {
        define_with(s, immediate_opcode, x, count);
    }
}

static void select_rotation(selector *s, const instruction *ins)
{
    int32_t count;
    if (ins->op == WEFT_OP_ROTR && is_immediate(s, ins->operands[1], &count)) {
        define_from(s, X64_RORX, ins->operands[0], count);
        return;
    }
    virtual_register value = use(s, ins->operands[0]);
    add_pair_on_rcx(s, ins->op == WEFT_OP_ROTL ? X64_ROL_CL : X64_ROR_CL, value,
                    use_count(s, ins->operands[1]), RAX);
}

static void select_extension(selector *s, value_id narrow, uint32_t opcode, uint32_t size)
{
    const instruction *load = definition(s, narrow);
    bool folds = can_fold_load(s, narrow) && access_size(load->op, load->type) == size;
    define(s, opcode, NO_OPERAND, folds ? fold_load(s, narrow) : in_register(use_low(s, narrow)));
}

void select_integer(selector *s, const instruction *ins)
{
    static const uint16_t counters[] = {
        [WEFT_OP_CLZ] = X64_LZCNT,
        [WEFT_OP_CTZ] = X64_TZCNT,
        [WEFT_OP_POPCNT] = X64_POPCNT,
    };
    value_id x = ins->operands[0];
    if (s->fn->finisher && leave_to_check(s, ins))
        return;
    switch (ins->op) {
    case WEFT_OP_ADD:
        select_sum(s, ins);
        break;
    case WEFT_OP_SUB:
        select_difference(s, ins);
        break;
    case WEFT_OP_MUL:
        select_product(s, ins);
        break;
    case WEFT_OP_MUL_HIGH_S:
    case WEFT_OP_MUL_HIGH_U:
        select_high_product(s, ins);
        break;
    case WEFT_OP_AND:
        select_and(s, ins);
        break;
    case WEFT_OP_OR:
        select_bitwise(s, ins, X64_OR, X64_OR_IMM);
        break;
    case WEFT_OP_XOR:
        select_bitwise(s, ins, X64_XOR, X64_XOR_IMM);
        break;
    case WEFT_OP_SHL:
        select_shift(s, ins, X64_SHLX, X64_SHL_IMM);
        break;
    case WEFT_OP_SHR_S:
        select_shift(s, ins, X64_SARX, X64_SAR_IMM);
        break;
    case WEFT_OP_SHR_U:
        select_shift(s, ins, X64_SHRX, X64_SHR_IMM);
        break;
    case WEFT_OP_ROTL:
    case WEFT_OP_ROTR:
        select_rotation(s, ins);
        break;
    case WEFT_OP_BYTE_SWAP:
        define(s, X64_BYTE_SWAP, use_low(s, x), in_register(NO_OPERAND))->flags |= TWO_ADDRESS;
        break;
    case WEFT_OP_EXTEND8_S:
        select_extension(s, x, X64_MOVSX_8, 1);
        break;
    case WEFT_OP_EXTEND16_S:
        select_extension(s, x, X64_MOVSX_16, 2);
        break;
    default:
        define_from(s, counters[ins->op], x, 0);
    }
}

/* ---- Division, which the CPU must never be left to fault on ---- */

/* The quotient overflows if the divisor is -1 and the dividend is the lowest integer. */
static void trap_if_overflowing(selector *s, weft_type type, virtual_register dividend,
                                virtual_register divisor)
{
    uint32_t size = type_size(type);
    virtual_register lowest = scalar_register(s, type, UINT64_C(1) << (8 * size - 1));
    virtual_register above_lowest = compute(s, X64_XOR, size, type, dividend, lowest, 0);
    virtual_register successor = compute(s, X64_SUM, size, type, divisor, NO_OPERAND, 1);
    compute(s, X64_OR, size, type, above_lowest, successor, 0);
    add_trap_if(s, IF_EQUAL, WEFT_TRAP_OVERFLOW);
}

/* A remainder by -1 is the same as one by 1, which cannot overflow. */
static virtual_register avoid_minus_one(selector *s, weft_type type, virtual_register divisor)
{
    add_compare(s, type_size(type), divisor, -1);
    add_choice(s, IF_EQUAL, scalar_register(s, type, 1), divisor);
    virtual_register safe = temporary(s, type);
    vector_last(&s->out->code).def = safe;
    return safe;
}

void select_division(selector *s, const instruction *ins)
{
    virtual_register dividend = use(s, ins->operands[0]);
    virtual_register divisor = use(s, ins->operands[1]);
    add_compare(s, type_size(ins->type), divisor, 0);
    add_trap_if(s, IF_EQUAL, WEFT_TRAP_DIVIDE_BY_ZERO);
    if (ins->op == WEFT_OP_DIV_S)
        trap_if_overflowing(s, ins->type, dividend, divisor);
    if (ins->op == WEFT_OP_REM_S)
        divisor = avoid_minus_one(s, ins->type, divisor);

    bool is_signed = ins->op == WEFT_OP_DIV_S || ins->op == WEFT_OP_REM_S;
    bool is_quotient = ins->op == WEFT_OP_DIV_S || ins->op == WEFT_OP_DIV_U;
    add_pair_on_rcx(s, is_signed ? X64_IDIV : X64_DIV, dividend, divisor, is_quotient ? RAX : RDX);
}
