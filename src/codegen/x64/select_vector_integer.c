/* Selects vector operations that are one instruction, and the sequences for integer lanes. */

#include "codegen/x64/select_vector.h"

static virtual_register invert(selector *s, virtual_register vector)
{
    return packed(s, X64_VPXOR, vector, every_lane(s, 1, UINT8_MAX));
}

void vector_unary(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    packed_from(s, recipe->opcode, recipe->lane_size, NO_OPERAND, use_any(s, ins->operands[0]),
                recipe->variant);
}

void vector_binary(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    value_id a = ins->operands[0];
    value_id b = ins->operands[1];
    bool gains = op_is(ins->op, IS_COMMUTATIVE) && !can_fold_load(s, b) && can_fold_load(s, a);
    if (gains || recipe->variant & SWAPPED)
        SWAP(a, b);

    virtual_register first = use(s, a);
    virtual_register result =
        packed_from(s, recipe->opcode, recipe->lane_size, first, use_any(s, b), 0);
    if (recipe->variant & INVERTED)
        invert(s, result);
}

void vector_complement(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    invert(s, use(s, ins->operands[0]));
}

void vector_bitselect(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register mask = use(s, ins->operands[2]);
    virtual_register set = packed(s, X64_VPAND, mask, use(s, ins->operands[0]));
    virtual_register clear = packed(s, X64_VPANDN, mask, use(s, ins->operands[1]));
    packed(s, X64_VPOR, set, clear);
}

void vector_blend(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register mask = use(s, ins->operands[2]);
    virtual_register if_clear = use(s, ins->operands[1]);
    packed_from(s, recipe->opcode, VECTOR_SIZE, if_clear, use_any(s, ins->operands[0]), 0);
    add_third(s, mask);
}

/* ---- Comparisons ---- */

bool is_vector_test(uint32_t op)
{
    return is_vector_operation(op) && vector_recipe_of(op)->method == vector_truth;
}

x64_condition select_vector_test(selector *s, const instruction *test)
{
    s->vector_type = type_of(s->fn, test->operands[0]);
    virtual_register tested = use(s, test->operands[0]);
    bool is_any = test->op == WEFT_OP_V128_ANY_TRUE;
    if (!is_any)
        tested = packed(s, vector_recipe_of(test->op)->opcode, tested, zero_vector(s));
    add(s, X64_VPTEST, VECTOR_SIZE, NO_OPERAND, tested, in_register(tested));
    return is_any ? IF_NOT_EQUAL : IF_EQUAL;
}

void vector_truth(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    x64_condition condition = select_vector_test(s, ins);
    add_set(s, temporary(s, WEFT_I32), condition);
}

void vector_bitmask(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register signs = use(s, ins->operands[0]);
    if (recipe->lane_size == 2)
        signs = close_up_halves(s, packed(s, X64_VPACKSSWB, signs, zero_vector(s)));
    compute(s, recipe->opcode, recipe->lane_size, WEFT_I32, NO_OPERAND, signs, 0);
}

/* a <= b where min(a, b) == a. */
void vector_compare_by_extreme(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register a = use(s, ins->operands[0]);
    virtual_register extreme =
        packed_from(s, recipe->opcode, VECTOR_SIZE, a, use_any(s, ins->operands[1]), 0);
    virtual_register result = packed(s, recipe->other_opcode, extreme, a);
    if (recipe->variant & INVERTED)
        invert(s, result);
}

/* ---- Signs and bits ---- */

void vector_negate(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    packed_from(s, recipe->opcode, VECTOR_SIZE, zero_vector(s), use_any(s, ins->operands[0]), 0);
}

void vector_absolute_quadwords(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register negative = packed(s, X64_VPCMPGTQ, zero_vector(s), a);
    packed(s, X64_VPSUBQ, packed(s, X64_VPXOR, a, negative), negative);
}

/* Looks each half of a byte up in a table. */
void vector_count_bits(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    weft_datum counts = {{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4}};
    virtual_register table = constant_register(s, s->vector_type, counts);
    virtual_register nibble = every_lane(s, 1, 0x0f);
    virtual_register a = use(s, ins->operands[0]);
    virtual_register low = packed(s, X64_VPAND, a, nibble);
    virtual_register high = packed(s, X64_VPAND, packed_unary(s, X64_VPSRLW_IMM, a, 4), nibble);
    low = packed(s, X64_VPSHUFB, table, low);
    packed(s, X64_VPADDB, low, packed(s, X64_VPSHUFB, table, high));
}

/* ---- Shifts ---- */

typedef struct shift_count {
    virtual_register vector; /* NO_OPERAND if the count is the constant */
    int32_t constant;
} shift_count;

static shift_count use_count_of(selector *s, const instruction *shift, uint32_t lane_size)
{
    int32_t mask = 8 * (int32_t)lane_size - 1;
    int32_t constant = 0;
    if (is_immediate(s, shift->operands[1], &constant))
        return (shift_count){NO_OPERAND, constant & mask};
    virtual_register count =
        compute(s, X64_AND_IMM, 4, WEFT_I32, use(s, shift->operands[1]), NO_OPERAND, mask);
    return (shift_count){compute(s, X64_VMOVD, 4, WEFT_V128, NO_OPERAND, count, 0), 0};
}

static virtual_register shift_by(selector *s, const vector_recipe *recipe, virtual_register vector,
                                 shift_count count)
{
    if (count.vector)
        return packed(s, recipe->opcode, vector, count.vector);
    return packed_unary(s, recipe->other_opcode, vector, count.constant);
}

/* `bits` in every lane, shifted logically. */
static virtual_register shifted_pattern(selector *s, const vector_recipe *recipe, uint64_t bits,
                                        shift_count count)
{
    if (!count.vector) {
        bool is_left = recipe->opcode == X64_VPSLLW;
        return every_lane(s, recipe->lane_size,
                          is_left ? bits << count.constant : bits >> count.constant);
    }
    virtual_register lanes =
        shift_by(s, recipe, every_lane(s, MAX(recipe->lane_size, 2), bits), count);
    return recipe->lane_size == 1 ? packed_unary(s, X64_VPBROADCASTB, lanes, 0) : lanes;
}

/* Bytes are shifted as words, and lose what came over from their neighbours. */
static virtual_register shift_lanes(selector *s, const vector_recipe *recipe,
                                    virtual_register vector, shift_count count)
{
    virtual_register shifted = shift_by(s, recipe, vector, count);
    if (recipe->lane_size > 1)
        return shifted;
    return packed(s, X64_VPAND, shifted, shifted_pattern(s, recipe, UINT8_MAX, count));
}

void vector_shift(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    shift_count count = use_count_of(s, ins, recipe->lane_size);
    virtual_register a = use(s, ins->operands[0]);
    if (ins->op == WEFT_OP_I8X16_SHL && count.constant == 1)
        packed(s, X64_VPADDB, a, a);
    else
        shift_lanes(s, recipe, a, count);
}

/* Bytes and quadwords have no arithmetic shift. After a logical one, with m the sign bit in its new
 * place, (x ^ m) - m extends it. */
void vector_shift_signed(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    bool is_byte = recipe->lane_size == 1;
    shift_count count = use_count_of(s, ins, recipe->lane_size);
    virtual_register a = use(s, ins->operands[0]);
    if (count.constant == 8 * recipe->lane_size - 1) {
        packed(s, is_byte ? X64_VPCMPGTB : X64_VPCMPGTQ, zero_vector(s), a);
        return;
    }
    virtual_register sign = shifted_pattern(s, recipe, lane_sign(recipe->lane_size), count);
    virtual_register flipped = packed(s, X64_VPXOR, shift_lanes(s, recipe, a, count), sign);
    packed(s, is_byte ? X64_VPSUBB : X64_VPSUBQ, flipped, sign);
}

/* The CPU does not take a count modulo the width, so it is masked unless it is known to be small.
 */
static virtual_register use_lane_counts(selector *s, value_id counts, uint32_t lane_size)
{
    uint8_t most = (uint8_t)(8 * lane_size - 1);
    const instruction *ins = definition(s, counts);
    const instruction *bound = ins->op == WEFT_OP_V128_AND ? definition(s, ins->operands[1]) : ins;
    bool is_small = bound->op == WEFT_OP_CONST;
    wide_datum bits = is_small ? constant_wide(s->fn, bound) : (wide_datum){0};
    for (uint32_t i = 0; i < sizeof bits.bytes; i++)
        is_small &= bits.bytes[i] <= (i % lane_size ? 0 : most);
    virtual_register given = use(s, counts);
    return is_small ? given : packed(s, X64_VPAND, given, every_lane(s, lane_size, most));
}

/* An arithmetic shift of quadwords is a logical one of x ^ n, and ^ n again, with n their signs. */
void vector_shift_lanes(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register counts = use_lane_counts(s, ins->operands[1], recipe->lane_size);
    virtual_register a = use(s, ins->operands[0]);
    virtual_register negative = NO_OPERAND;
    if (recipe->variant & INVERTED) {
        negative = packed(s, X64_VPCMPGTQ, zero_vector(s), a);
        a = packed(s, X64_VPXOR, a, negative);
    }
    a = packed_from(s, recipe->opcode, recipe->lane_size, a, in_register(counts), 0);
    if (negative)
        packed(s, X64_VPXOR, a, negative);
}

/* ---- Multiplying and widening ---- */

/* The even lanes and the odd ones are multiplied apart. */
void vector_multiply_high(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    enum { ODD_LANES = 0xaa, FROM_ODD = PICK(1, 1, 3, 3) };
    virtual_register a = use(s, ins->operands[0]);
    virtual_register b = use(s, ins->operands[1]);
    virtual_register even = packed_unary(s, X64_VPSHUFD, packed(s, recipe->opcode, a, b), FROM_ODD);
    a = packed_unary(s, X64_VPSHUFD, a, FROM_ODD);
    virtual_register odd = packed(s, recipe->opcode, a, packed_unary(s, X64_VPSHUFD, b, FROM_ODD));
    compute(s, X64_VPBLENDD, VECTOR_SIZE, s->vector_type, even, odd, ODD_LANES);
}

/* By halves: low * low + ((high * low + low * high) << 32). */
void vector_multiply_quadwords(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register b = use(s, ins->operands[1]);
    virtual_register left = packed(s, X64_VPMULUDQ, packed_unary(s, X64_VPSRLQ_IMM, a, 32), b);
    virtual_register right = packed(s, X64_VPMULUDQ, packed_unary(s, X64_VPSRLQ_IMM, b, 32), a);
    virtual_register high = packed_unary(s, X64_VPSLLQ_IMM, packed(s, X64_VPADDQ, left, right), 32);
    packed(s, X64_VPADDQ, high, packed(s, X64_VPMULUDQ, a, b));
}

/* Only -1 * -1 overflows, and nothing else gives -1. */
void vector_multiply_fractions(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register product = packed(s, X64_VPMULHRSW, a, use(s, ins->operands[1]));
    packed(s, X64_VPXOR, product, packed(s, X64_VPCMPEQW, product, every_lane(s, 2, lane_sign(2))));
}

/* `other_opcode`, if there is one, interleaves the upper half with zeros. */
static virtual_register widen(selector *s, value_id vector, const vector_recipe *recipe)
{
    if (s->vector_type == WEFT_V256 && recipe->variant & UPPER_HALF)
        return packed_unary(s, recipe->opcode,
                            packed_unary(s, X64_VPERMQ, use(s, vector), PICK(1, 3, 0, 2)), 0);
    if (!(recipe->variant & UPPER_HALF))
        return packed_from(s, recipe->opcode, VECTOR_SIZE, NO_OPERAND, use_low_half(s, vector), 0);
    if (recipe->other_opcode)
        return packed(s, recipe->other_opcode, use(s, vector), zero_vector(s));
    virtual_register upper = packed_unary(s, X64_VPSHUFD, use(s, vector), PICK(2, 3, 2, 3));
    return packed_unary(s, recipe->opcode, upper, 0);
}

void vector_extend(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    widen(s, ins->operands[0], recipe);
}

void vector_multiply_bytes_wide(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register a = widen(s, ins->operands[0], recipe);
    packed(s, X64_VPMULLW, a, widen(s, ins->operands[1], recipe));
}

void vector_multiply_words_wide(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register a = use(s, ins->operands[0]);
    virtual_register b = use(s, ins->operands[1]);
    virtual_register low = packed(s, X64_VPMULLW, a, b);
    packed(s, recipe->other_opcode, low, packed(s, recipe->opcode, a, b));
}

void vector_multiply_doublewords_wide(selector *s, const instruction *ins,
                                      const vector_recipe *recipe)
{
    int32_t spread = recipe->variant & UPPER_HALF ? PICK(2, 2, 3, 3) : PICK(0, 0, 1, 1);
    virtual_register a = packed_unary(s, X64_VPSHUFD, use(s, ins->operands[0]), spread);
    packed(s, recipe->opcode, a, packed_unary(s, X64_VPSHUFD, use(s, ins->operands[1]), spread));
}

/* A dot product with ones. VPMADDUBSW takes its first operand as unsigned, its second as signed. */
void vector_add_pairs(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register first = use(s, ins->operands[0]);
    virtual_register second = every_lane(s, recipe->lane_size / 2U, 1);
    if (recipe->variant & SWAPPED)
        SWAP(first, second);
    packed(s, recipe->opcode, first, second);
}

void vector_add_unsigned_words(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register low = packed(s, X64_VPAND, a, every_lane(s, 4, UINT16_MAX));
    packed(s, X64_VPADDD, low, packed_unary(s, X64_VPSRLD_IMM, a, 16));
}
