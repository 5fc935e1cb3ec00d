/* Selects integer arithmetic. */
#include "codegen/arm64/select.h"

static uint32_t width_of(const selector *s, value_id value)
{
    return 8 * type_size(type_of(s->fn, value));
}

static value_id first_operand(const selector *s, value_id value)
{
    return definition(s, value)->operands[0];
}

/* How many ones a mask has at its bottom, if it has no others; else 0. */
static uint32_t low_ones(uint64_t mask)
{
    return mask != UINT64_MAX && is_power_of_two(mask + 1) ? lowest_bit(mask + 1) : 0;
}

/* ---- Second operands ---- */

/* A value as the last operand of an instruction takes it. */
typedef struct flexible {
    value_id source;
    uint32_t bits;
    bool is_extended;
} flexible;

/* A short shift to the left costs nothing there, so it is folded even if it has other users. */
static flexible as_shifted(const selector *s, value_id value, bool may_rotate)
{
    static const weft_op shifts[] = {[SHIFT_LEFT] = WEFT_OP_SHL,
                                     [SHIFT_RIGHT] = WEFT_OP_SHR_U,
                                     [SHIFT_RIGHT_SIGNED] = WEFT_OP_SHR_S,
                                     [ROTATE_RIGHT] = WEFT_OP_ROTR};
    enum { LONGEST_FREE_SHIFT = 4 };
    uint64_t count;
    for (shift_kind kind = SHIFT_LEFT; kind < ROTATE_RIGHT + (uint32_t)may_rotate; kind++) {
        if (!is_with_constant(s, value, shifts[kind], &count) || count >= width_of(s, value))
            continue;
        bool is_free = kind == SHIFT_LEFT && count <= LONGEST_FREE_SHIFT && is_nearby(s, value);
        if (is_free || is_exclusive(s, value))
            return (flexible){first_operand(s, value), shift_bits(kind, (uint32_t)count), false};
    }
    return (flexible){value, 0, false};
}

static bool find_extension(const selector *s, value_id value, extension *kind)
{
    uint32_t op = definition(s, value)->op;
    uint64_t mask = 0;
    if (is_with_constant(s, value, WEFT_OP_AND, &mask) && (mask == UINT8_MAX || mask == UINT16_MAX))
        *kind = mask == UINT8_MAX ? UNSIGNED_BYTE : UNSIGNED_HALFWORD;
    else if (op == WEFT_OP_EXTEND_S || op == WEFT_OP_EXTEND8_S || op == WEFT_OP_EXTEND16_S)
        *kind = op == WEFT_OP_EXTEND_S    ? SIGNED_WORD
                : op == WEFT_OP_EXTEND8_S ? SIGNED_BYTE
                                          : SIGNED_HALFWORD;
    else
        return false;
    return is_exclusive(s, value);
}

static flexible as_addend(const selector *s, value_id value, bool may_extend)
{
    flexible shifted = as_shifted(s, value, false);
    extension kind;
    for (uint32_t count = 0; may_extend && count <= 4; count++)
        if (shifted.bits == shift_bits(SHIFT_LEFT, count) &&
            find_extension(s, shifted.source, &kind))
            return (flexible){first_operand(s, shifted.source), extension_bits(kind, count), true};
    return shifted;
}

/* Whether the value is a field of bits that has been moved up, as an interpreter scales an operand.
 * Then `extraction` gets the field, and `shift` how far to move it. */
static bool is_scaled_field(selector *s, value_id value, recipe *extraction, uint32_t *shift)
{
    uint64_t mask;
    uint64_t count;
    if (!is_exclusive(s, value) || !is_with_constant(s, value, WEFT_OP_AND, &mask) || mask == 0)
        return false;
    value_id shifted = first_operand(s, value);
    *shift = lowest_bit(mask);
    uint32_t length = low_ones(mask >> *shift);
    if (!length || !*shift || !is_exclusive(s, shifted) ||
        !is_with_constant(s, shifted, WEFT_OP_SHR_U, &count) || count >= width_of(s, value) ||
        count + *shift + length > width_of(s, value))
        return false;
    uint32_t lowest = (uint32_t)count + *shift;
    *extraction = ROW(A64_UBFM, {use_low(s, first_operand(s, shifted))},
                      bitfield_bits(lowest, lowest + length - 1));
    return true;
}

recipe sum_of(selector *s, bool subtracts, bool sets_flags, value_id x, value_id y)
{
    static const uint16_t with_constant[2][2] = {{A64_ADD_IMM, A64_ADDS_IMM},
                                                 {A64_SUB_IMM, A64_SUBS_IMM}};
    static const uint16_t with_shift[2][2] = {{A64_ADD, A64_ADDS}, {A64_SUB, A64_SUBS}};
    static const uint16_t with_extension[2][2] = {{A64_ADD_EXT, 0}, {A64_SUB_EXT, A64_SUBS_EXT}};

    /* Adding a constant other than zero sets the same flags as subtracting its negation. */
    int32_t number;
    if (is_immediate(s, y, &number)) {
        uint32_t bits = arithmetic_bits((uint64_t)(number < 0 ? -(int64_t)number : number));
        if (bits != NO_ENCODING)
            return ROW(with_constant[subtracts != (number < 0)][sets_flags], {use_low(s, x)}, bits);
    }
    recipe extraction;
    uint32_t shift;
    for (uint32_t turn = 0; turn < 2U - subtracts; turn++) {
        if (is_scaled_field(s, turn ? x : y, &extraction, &shift)) {
            virtual_register field = compute(s, width_of(s, x) / 8, type_of(s->fn, x), extraction);
            return ROW(with_shift[subtracts][sets_flags], {use_or_zero(s, turn ? y : x), field},
                       shift_bits(SHIFT_LEFT, shift));
        }
    }
    bool may_extend = with_extension[subtracts][sets_flags];
    if (!subtracts && as_addend(s, y, may_extend).source == y &&
        as_addend(s, x, may_extend).source != x)
        SWAP(x, y);
    flexible second = as_addend(s, y, may_extend);
    virtual_register first = second.is_extended ? use_low(s, x) : use_or_zero(s, x);
    return ROW((second.is_extended ? with_extension : with_shift)[subtracts][sets_flags],
               {first, use_low(s, second.source)}, second.bits);
}

/* The operand of an exclusive `not`, or NO_VALUE. */
static value_id complemented(const selector *s, value_id value)
{
    uint64_t mask;
    bool is_not =
        is_with_constant(s, value, WEFT_OP_XOR, &mask) && mask == type_mask(type_of(s->fn, value));
    return is_not && is_exclusive(s, value) ? first_operand(s, value) : NO_VALUE;
}

typedef struct logical_opcodes {
    uint16_t plain;
    uint16_t with_constant;
    uint16_t with_complement; /* or 0 */
} logical_opcodes;

static recipe logical_of(selector *s, logical_opcodes opcodes, value_id x, value_id y)
{
    uint64_t mask;
    uint32_t size = width_of(s, x) / 8;
    if (is_constant(s, y, &mask) && logical_bits(mask, size) != NO_ENCODING)
        return ROW(opcodes.with_constant, {use_low(s, x)}, logical_bits(mask, size));

    bool inverts = opcodes.with_complement && (complemented(s, x) || complemented(s, y));
    if (inverts ? !complemented(s, y)
                : as_shifted(s, y, true).source == y && as_shifted(s, x, true).source != x)
        SWAP(x, y);
    flexible second = as_shifted(s, inverts ? complemented(s, y) : y, true);
    virtual_register first = use_low(s, x);
    return ROW(inverts ? opcodes.with_complement : opcodes.plain,
               {first, use_low(s, second.source)}, second.bits);
}

recipe test_of(selector *s, value_id x, value_id y)
{
    return logical_of(s, (logical_opcodes){A64_ANDS, A64_ANDS_IMM, 0}, x, y);
}

/* ---- Sums and products ---- */

/* The shift by which a product with this is a sum, or 0. */
static uint32_t shift_for_factor(const selector *s, value_id product)
{
    uint64_t factor;
    return is_with_constant(s, product, WEFT_OP_MUL, &factor) && is_power_of_two(factor - 1)
               ? lowest_bit(factor - 1)
               : 0;
}

static recipe product_of(selector *s, value_id product, bool subtracts, virtual_register addend)
{
    value_id x = definition(s, product)->operands[0];
    value_id y = definition(s, product)->operands[1];
    uint32_t opcode = subtracts ? A64_MSUB : A64_MADD;
    uint32_t op = definition(s, x)->op;
    if (!subtracts && op == definition(s, y)->op &&
        (op == WEFT_OP_EXTEND_S || op == WEFT_OP_EXTEND_U)) {
        opcode = op == WEFT_OP_EXTEND_S ? A64_SMADDL : A64_UMADDL;
        x = first_operand(s, x);
        y = first_operand(s, y);
    }
    virtual_register first = use_low(s, x);
    return ROW(opcode, {first, use_low(s, y), addend});
}

static bool is_fusable_product(const selector *s, value_id value)
{
    return definition(s, value)->op == WEFT_OP_MUL && is_exclusive(s, value) &&
           !shift_for_factor(s, value);
}

/* The comparison for which the value, perhaps an extension of it, is the only user; or NO_VALUE. */
static value_id truth_in(const selector *s, value_id value)
{
    if (definition(s, value)->op == WEFT_OP_EXTEND_U && is_exclusive(s, value))
        value = first_operand(s, value);
    return is_comparison(definition(s, value)->op) && is_exclusive(s, value) ? value : NO_VALUE;
}

static void select_sum(selector *s, const instruction *ins)
{
    bool subtracts = ins->op == WEFT_OP_SUB;
    uint32_t size = type_size(ins->type);
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    if (!subtracts && definition(s, y)->op != WEFT_OP_CONST &&
        (is_fusable_product(s, x) || truth_in(s, x)))
        SWAP(x, y);
    if (is_fusable_product(s, y)) {
        add_row(s, size, s->current, product_of(s, y, subtracts, use_or_zero(s, x)));
    } else if (!subtracts && truth_in(s, y)) {
        virtual_register kept = use_low(s, x);
        add_on_condition(s, size, s->current, ROW(A64_CSINC, {kept, kept}),
                         select_condition(s, truth_in(s, y)) ^ 1U);
    } else {
        add_row(s, size, s->current, sum_of(s, subtracts, false, x, y));
    }
}

static recipe select_product(selector *s, const instruction *ins)
{
    uint32_t shift = shift_for_factor(s, s->current);
    if (!shift)
        return product_of(s, s->current, false, NO_OPERAND);
    virtual_register x = use_low(s, ins->operands[0]);
    return ROW(A64_ADD, {x, x}, shift_bits(SHIFT_LEFT, shift));
}

static void select_high_product(selector *s, const instruction *ins)
{
    bool is_signed = ins->op == WEFT_OP_MUL_HIGH_S;
    virtual_register x = use_low(s, ins->operands[0]);
    virtual_register y = use_low(s, ins->operands[1]);
    if (ins->type == WEFT_I64) {
        add_row(s, 8, s->current, ROW(is_signed ? A64_SMULH : A64_UMULH, {x, y}));
        return;
    }
    virtual_register whole =
        compute(s, 8, WEFT_I64, ROW(is_signed ? A64_SMADDL : A64_UMADDL, {x, y}));
    add_row(s, 8, s->current, ROW(A64_UBFM, {whole}, bitfield_bits(32, 63)));
}

/* ---- Bits ---- */

static recipe select_and(selector *s, const instruction *ins)
{
    value_id x = ins->operands[0];
    uint32_t width = width_of(s, x);
    uint64_t mask;
    uint64_t count;
    if (is_constant(s, ins->operands[1], &mask) && low_ones(mask) && is_nearby(s, x) &&
        is_with_constant(s, x, WEFT_OP_SHR_U, &count) && count < width)
        return ROW(
            A64_UBFM, {use_low(s, first_operand(s, x))},
            bitfield_bits((uint32_t)count, MIN((uint32_t)count + low_ones(mask), width) - 1));
    return logical_of(s, (logical_opcodes){A64_AND, A64_AND_IMM, A64_BIC}, x, ins->operands[1]);
}

static recipe select_xor(selector *s, const instruction *ins)
{
    uint64_t mask;
    if (!is_constant(s, ins->operands[1], &mask) || mask != type_mask(ins->type))
        return logical_of(s, (logical_opcodes){A64_EOR, A64_EOR_IMM, A64_EON}, ins->operands[0],
                          ins->operands[1]);
    flexible inverted = as_shifted(s, ins->operands[0], true);
    return ROW(A64_ORN, {NO_OPERAND, use_low(s, inverted.source)}, inverted.bits);
}

static recipe shift_left_by(selector *s, value_id x, uint32_t count)
{
    uint32_t width = width_of(s, x);
    uint32_t kept = width - count;
    uint32_t opcode = A64_UBFM;
    uint64_t mask;
    if (is_nearby(s, x) && is_with_constant(s, x, WEFT_OP_AND, &mask) && low_ones(mask)) {
        kept = MIN(kept, low_ones(mask));
        x = first_operand(s, x);
    } else if (is_nearby(s, x) && definition(s, x)->op == WEFT_OP_EXTEND_S) {
        kept = MIN(kept, 32);
        opcode = A64_SBFM;
        x = first_operand(s, x);
    }
    return ROW(opcode, {use_low(s, x)}, bitfield_bits(-count % width, kept - 1));
}

static recipe shift_by_constant(selector *s, const instruction *ins, uint32_t count)
{
    value_id x = ins->operands[0];
    uint32_t width = width_of(s, x);
    if (ins->op == WEFT_OP_SHL)
        return shift_left_by(s, x, count);
    virtual_register shifted = use_low(s, x);
    if (ins->op == WEFT_OP_ROTL || ins->op == WEFT_OP_ROTR)
        return ROW(A64_EXTR, {shifted, shifted},
                   bitfield_bits(0, (ins->op == WEFT_OP_ROTL ? -count : count) % width));
    return ROW(ins->op == WEFT_OP_SHR_S ? A64_SBFM : A64_UBFM, {shifted},
               bitfield_bits(count, width - 1));
}

/* A count is read modulo the width, so its upper bits may be anything. */
static recipe select_shift(selector *s, const instruction *ins)
{
    static const uint16_t opcodes[] = {[WEFT_OP_SHL] = A64_LSLV,
                                       [WEFT_OP_SHR_S] = A64_ASRV,
                                       [WEFT_OP_SHR_U] = A64_LSRV,
                                       [WEFT_OP_ROTL] = A64_RORV,
                                       [WEFT_OP_ROTR] = A64_RORV};
    value_id amount = ins->operands[1];
    uint64_t constant;
    if (is_constant(s, amount, &constant))
        return shift_by_constant(s, ins, (uint32_t)constant % width_of(s, amount));
    virtual_register count = use_low(
        s, definition(s, amount)->op == WEFT_OP_EXTEND_S ? first_operand(s, amount) : amount);
    if (ins->op == WEFT_OP_ROTL)
        count = compute(s, 4, WEFT_I32, ROW(A64_SUB, {NO_OPERAND, count}));
    return ROW(opcodes[ins->op], {use_low(s, ins->operands[0]), count});
}

static recipe count_ones(selector *s, value_id x, uint32_t size)
{
    virtual_register bytes = compute(s, size, WEFT_V128, ROW(A64_FMOV_IN, {use_low(s, x)}));
    bytes = compute(s, 1, WEFT_V128, ROW(A64_CNT, {bytes}));
    return ROW(A64_FMOV_OUT, {compute(s, 1, WEFT_V128, ROW(A64_ADDV, {bytes}))});
}

static recipe recipe_for(selector *s, const instruction *ins)
{
    value_id x = ins->operands[0];
    uint32_t size = type_size(ins->type);
    switch (ins->op) {
    case WEFT_OP_MUL:
        return select_product(s, ins);
    case WEFT_OP_AND:
        return select_and(s, ins);
    case WEFT_OP_OR:
        return logical_of(s, (logical_opcodes){A64_ORR, A64_ORR_IMM, A64_ORN}, x, ins->operands[1]);
    case WEFT_OP_XOR:
        return select_xor(s, ins);
    case WEFT_OP_CLZ:
        return ROW(A64_CLZ, {use_low(s, x)});
    case WEFT_OP_CTZ:
        return ROW(A64_CLZ, {compute(s, size, ins->type, ROW(A64_RBIT, {use_low(s, x)}))});
    case WEFT_OP_POPCNT:
        return count_ones(s, x, size);
    case WEFT_OP_BYTE_SWAP:
        return ROW(size == 4 ? A64_REV_W : A64_REV_X, {use_low(s, x)});
    default:
        return select_shift(s, ins);
    }
}

void select_sign_extension(selector *s, const instruction *ins, uint32_t from_size)
{
    value_id narrow = ins->operands[0];
    const instruction *load = definition(s, narrow);
    uint32_t size = type_size(ins->type);
    if (can_fold_load(s, narrow) && access_size(load->op, load->type) == from_size)
        add_access(s, size == 8 ? A64_LDRS_X : A64_LDRS_W, from_size, s->current, NO_OPERAND,
                   fold_load(s, narrow));
    else
        add_row(s, size, s->current,
                ROW(A64_SBFM, {use_low(s, narrow)}, bitfield_bits(0, 8 * from_size - 1)));
}

void select_integer(selector *s, const instruction *ins)
{
    if (s->fn->finisher && leave_to_check(s, ins))
        return;
    if (ins->op == WEFT_OP_ADD || ins->op == WEFT_OP_SUB)
        select_sum(s, ins);
    else if (ins->op == WEFT_OP_MUL_HIGH_S || ins->op == WEFT_OP_MUL_HIGH_U)
        select_high_product(s, ins);
    else if (ins->op == WEFT_OP_EXTEND8_S || ins->op == WEFT_OP_EXTEND16_S)
        select_sign_extension(s, ins, ins->op == WEFT_OP_EXTEND8_S ? 1 : 2);
    else
        add_row(s, type_size(ins->type), s->current, recipe_for(s, ins));
}

/* ---- Division, on which this CPU never faults ---- */

void select_division(selector *s, const instruction *ins)
{
    uint32_t size = type_size(ins->type);
    virtual_register dividend = use_low(s, ins->operands[0]);
    virtual_register divisor = use_low(s, ins->operands[1]);
    add_on_register(s, MACHINE_TRAP_IF, IF_ZERO, size, divisor)->immediate =
        WEFT_TRAP_DIVIDE_BY_ZERO;
    if (ins->op == WEFT_OP_DIV_S) {
        /* With a divisor of -1, whether the dividend less one overflows. */
        add_row(s, size, NO_OPERAND, ROW(A64_ADDS_IMM, {divisor}, arithmetic_bits(1)));
        add_on_condition(s, size, NO_OPERAND, ROW(A64_CCMP_IMM, {dividend}, comparand_bits(1)),
                         IF_EQUAL);
        add_trap_if(s, IF_OVERFLOW, WEFT_TRAP_OVERFLOW);
    }

    bool is_signed = ins->op == WEFT_OP_DIV_S || ins->op == WEFT_OP_REM_S;
    virtual_register quotient =
        compute(s, size, ins->type, ROW(is_signed ? A64_SDIV : A64_UDIV, {dividend, divisor}));
    if (ins->op == WEFT_OP_REM_S || ins->op == WEFT_OP_REM_U)
        compute(s, size, ins->type, ROW(A64_MSUB, {quotient, divisor, dividend}));
    define_current(s);
}
