/* Selects the sequences for float lanes, and for conversions between them and integers.
 *
 * VMINPS and VMAXPS give their second operand if either is NaN, or if both are zero. A truncation
 * that does not fit gives the least integer. */

#include "codegen/x64/select_vector.h"

enum { SINGLE = 4, DOUBLE = 8 };

static virtual_register singles(selector *s, float number)
{
    return every_lane(s, SINGLE, (uint32_t)(weft_datum){.f32 = number}.i32);
}

static virtual_register doubles(selector *s, double number)
{
    return every_lane(s, DOUBLE, (uint64_t)(weft_datum){.f64 = number}.i64);
}

static virtual_register arithmetic(selector *s, uint32_t opcode, uint32_t lane_size,
                                   virtual_register a, virtual_register b)
{
    return compute(s, opcode, lane_size, s->vector_type, a, b, 0);
}

static virtual_register compare(selector *s, int32_t relation, uint32_t lane_size,
                                virtual_register a, virtual_register b)
{
    return compute(s, X64_VCMPPS, lane_size, s->vector_type, a, b, relation);
}

void vector_compare_floats(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    virtual_register a = use(s, ins->operands[0]);
    packed_from(s, X64_VCMPPS, recipe->lane_size, a, use_any(s, ins->operands[1]), recipe->variant);
}

/* Joining the answers in both orders settles the sign of zero. A sum gives the right NaN. */
void vector_float_extreme(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    uint32_t size = recipe->lane_size;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register b = use(s, ins->operands[1]);
    virtual_register one_way = arithmetic(s, recipe->opcode, size, a, b);
    virtual_register other_way = arithmetic(s, recipe->opcode, size, b, a);
    virtual_register is_nan = compare(s, LANES_UNORDERED, size, a, b);
    virtual_register joined = packed(s, recipe->other_opcode, one_way, other_way);
    virtual_register numbers = packed(s, X64_VANDNPS, is_nan, joined);
    virtual_register nan = arithmetic(s, X64_VADDPS, size, a, b);
    packed(s, X64_VORPS, numbers, packed(s, X64_VANDPS, is_nan, nan));
}

/* The addend is overwritten, unless that would cost a move and a factor is there to spare. */
void add_fused(selector *s, const instruction *ins, uint32_t lane_size,
               x64_opcode overwrites_factor, x64_opcode overwrites_addend)
{
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    value_id addend = ins->operands[2];
    if (can_fold_load(s, x) && !can_fold_load(s, y))
        SWAP(x, y);
    bool is_needed = definition(s, addend)->op == WEFT_OP_CONST || s->values[addend].use_count > 1;
    bool keeps_addend = is_needed && (is_exclusive(s, x) || is_exclusive(s, y));
    if (keeps_addend && !is_exclusive(s, x))
        SWAP(x, y);

    virtual_register overwritten = use(s, keeps_addend ? x : addend);
    virtual_register third = use(s, keeps_addend ? y : x);
    add(s, keeps_addend ? overwrites_factor : overwrites_addend, lane_size, temporary(s, ins->type),
        overwritten, use_any(s, keeps_addend ? addend : y));
    add_third(s, third);
}

void vector_fuse(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    add_fused(s, ins, recipe->lane_size, X64_VFMADD213PS, X64_VFMADD231PS);
}

void vector_change_sign(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    uint64_t sign = lane_sign(recipe->lane_size);
    virtual_register mask =
        every_lane(s, recipe->lane_size, recipe->opcode == X64_VANDPS ? ~sign : sign);
    packed(s, recipe->opcode, use(s, ins->operands[0]), mask);
}

void vector_truncate_singles(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register numbers = packed(s, X64_VANDPS, a, compare(s, LANES_EQUAL, SINGLE, a, a));
    virtual_register too_large = compare(s, LANES_GREATER_EQUAL, SINGLE, a, singles(s, 0x1p31F));
    packed(s, X64_VPXOR, packed_unary(s, X64_VCVTTPS2DQ, numbers, 0), too_large);
}

/* From 2^31 up, the signed conversion gives just the top bit, and that of x - 2^31 the others. */
void vector_truncate_singles_unsigned(selector *s, const instruction *ins,
                                      const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register x =
        arithmetic(s, X64_VMAXPS, SINGLE, use(s, ins->operands[0]), zero_vector(s));
    virtual_register small = packed_unary(s, X64_VCVTTPS2DQ, x, 0);
    virtual_register excess = arithmetic(s, X64_VSUBPS, SINGLE, x, singles(s, 0x1p31F));
    virtual_register large = packed_unary(s, X64_VCVTTPS2DQ, excess, 0);
    virtual_register too_large = compare(s, LANES_GREATER_EQUAL, SINGLE, x, singles(s, 0x1p32F));
    large = packed(s, X64_VPAND, large, packed_unary(s, X64_VPSRAD_IMM, small, 31));
    packed(s, X64_VPOR, large, packed(s, X64_VPOR, small, too_large));
}

/* Such an instruction packs all of its results at the bottom, and clears the rest. */
static void narrow_doubles(selector *s, x64_opcode opcode, operand doubles)
{
    close_up_halves(s, packed_from(s, opcode, VECTOR_SIZE, NO_OPERAND, doubles, 0));
}

void vector_demote(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    narrow_doubles(s, recipe->opcode, use_any(s, ins->operands[0]));
}

void vector_truncate_doubles(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register is_number = compare(s, LANES_EQUAL, DOUBLE, a, a);
    virtual_register limit = packed(s, X64_VANDPS, is_number, doubles(s, INT32_MAX));
    narrow_doubles(s, X64_VCVTTPD2DQ, in_register(arithmetic(s, X64_VMINPS, DOUBLE, a, limit)));
}

/* The low bits of 2^52 + n are n. */
void vector_truncate_doubles_unsigned(selector *s, const instruction *ins,
                                      const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register zero = zero_vector(s);
    virtual_register x = arithmetic(s, X64_VMAXPS, DOUBLE, use(s, ins->operands[0]), zero);
    x = arithmetic(s, X64_VMINPS, DOUBLE, x, doubles(s, UINT32_MAX));
    x = packed_unary(s, X64_VROUNDPD, x, LANES_ROUND_TO_ZERO);
    x = arithmetic(s, X64_VADDPS, DOUBLE, x, doubles(s, 0x1p52));
    compute(s, X64_VSHUFPS, VECTOR_SIZE, s->vector_type, x, zero, PICK(0, 2, 0, 0));
}

/* Each half becomes the low bits of a power of two, so that only the last addition rounds. */
void vector_singles_from_unsigned(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    enum { ODD_WORDS = 0xaa };
    virtual_register a = use(s, ins->operands[0]);
    virtual_register low =
        compute(s, X64_VPBLENDW, VECTOR_SIZE, s->vector_type, a, singles(s, 0x1p23F), ODD_WORDS);
    virtual_register high = packed_unary(s, X64_VPSRLD_IMM, a, 16);
    high = packed(s, X64_VPOR, high, singles(s, 0x1p39F));
    high = arithmetic(s, X64_VSUBPS, SINGLE, high, singles(s, 0x1p39F + 0x1p23F));
    arithmetic(s, X64_VADDPS, SINGLE, high, low);
}

void vector_doubles_from_unsigned(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register bias = doubles(s, 0x1p52);
    virtual_register wide = packed_from(s, X64_VPMOVZXDQ, VECTOR_SIZE, NO_OPERAND,
                                        use_low_half(s, ins->operands[0]), 0);
    arithmetic(s, X64_VSUBPS, DOUBLE, packed(s, X64_VPOR, wide, bias), bias);
}
