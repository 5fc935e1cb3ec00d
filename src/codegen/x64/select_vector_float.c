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
    return compute(s, opcode, lane_size, WEFT_V128, a, b, 0);
}

static virtual_register compare(selector *s, int32_t relation, uint32_t lane_size,
                                virtual_register a, virtual_register b)
{
    return compute(s, X64_VCMPPS, lane_size, WEFT_V128, a, b, relation);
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

void vector_truncate_doubles(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    virtual_register a = use(s, ins->operands[0]);
    virtual_register is_number = compare(s, LANES_EQUAL, DOUBLE, a, a);
    virtual_register limit = packed(s, X64_VANDPS, is_number, doubles(s, INT32_MAX));
    packed_unary(s, X64_VCVTTPD2DQ, arithmetic(s, X64_VMINPS, DOUBLE, a, limit), 0);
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
    compute(s, X64_VSHUFPS, VECTOR_SIZE, WEFT_V128, x, zero, PICK(0, 2, 0, 0));
}

/* Each half becomes the low bits of a power of two, so that only the last addition rounds. */
void vector_singles_from_unsigned(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    enum { ODD_WORDS = 0xaa };
    virtual_register a = use(s, ins->operands[0]);
    virtual_register low =
        compute(s, X64_VPBLENDW, VECTOR_SIZE, WEFT_V128, a, singles(s, 0x1p23F), ODD_WORDS);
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
