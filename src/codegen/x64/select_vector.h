/* What the files that select vector instructions share.
 *
 * Each operation has a recipe: a method, and the instructions that it works with. A method adds
 * code whose last instruction gives the result. */
#pragma once

#include "codegen/x64/select.h"

enum { VECTOR_SIZE = 16 };
enum { BYTE_OF_ZERO = 0x80 }; /* as an index of VPSHUFB */

typedef enum vector_variant {
    SWAPPED = 1 << 0, /* the instruction takes the operands in the other order */
    INVERTED = 1 << 1,
    UPPER_HALF = 1 << 2,
} vector_variant;

/* Immediates of VCMPPS and VROUNDPS. */
enum {
    LANES_EQUAL = 0,
    LANES_LESS = 1,
    LANES_LESS_EQUAL = 2,
    LANES_UNORDERED = 3,
    LANES_NOT_EQUAL = 4,
    LANES_GREATER_EQUAL = 13,
    LANES_GREATER = 14,
};
enum { LANES_ROUND_TO_EVEN = 8, LANES_ROUND_DOWN, LANES_ROUND_UP, LANES_ROUND_TO_ZERO };

/* The immediate by which VPSHUFD and its like pick four lanes. */
#define PICK(a, b, c, d) ((a) | (b) << 2 | (c) << 4 | (d) << 6)

typedef struct vector_recipe vector_recipe;
typedef void vector_method(selector *s, const instruction *ins, const vector_recipe *recipe);

struct vector_recipe {
    vector_method *method;
    uint8_t lane_size;
    uint16_t opcode;
    uint16_t other_opcode;
    uint8_t variant; /* vector_variants, or the instruction's immediate */
};

const vector_recipe *vector_recipe_of(uint32_t op);

/* select_vector_integer.c */
vector_method vector_unary, vector_binary, vector_complement, vector_bitselect, vector_truth,
    vector_bitmask, vector_compare_by_extreme, vector_negate, vector_absolute_quadwords,
    vector_count_bits, vector_shift, vector_shift_signed, vector_multiply_quadwords,
    vector_multiply_fractions, vector_extend, vector_multiply_bytes_wide,
    vector_multiply_words_wide, vector_multiply_doublewords_wide, vector_add_pairs,
    vector_add_unsigned_words, vector_blend, vector_shift_lanes, vector_multiply_high;

/* select_vector_float.c */
vector_method vector_compare_floats, vector_float_extreme, vector_change_sign,
    vector_truncate_singles, vector_truncate_singles_unsigned, vector_truncate_doubles,
    vector_truncate_doubles_unsigned, vector_singles_from_unsigned, vector_doubles_from_unsigned,
    vector_demote, vector_fuse;

/* `overwrites_factor` and `overwrites_addend` are the two forms of one instruction. */
void add_fused(selector *s, const instruction *ins, uint32_t lane_size,
               x64_opcode overwrites_factor, x64_opcode overwrites_addend);

/* select_vector_narrow.c */
vector_method vector_from_halves, vector_to_halves;

/* select_vector_lanes.c */
vector_method vector_splat, vector_extract_integer, vector_extract_float, vector_replace_lane;

void select_halves(selector *s, const instruction *ins);

/* select_vector_shuffle.c */
vector_method vector_shuffle, vector_swizzle, vector_permute;

/* A vector of which only the low eight bytes are read: memory, if it is made from such a load.
 * Of a v256, the low eight bytes of each half, side by side. */
operand use_low_half(selector *s, value_id vector);

static inline virtual_register packed_from(selector *s, uint32_t opcode, uint32_t size,
                                           virtual_register first, operand second,
                                           int32_t immediate)
{
    virtual_register result = temporary(s, s->vector_type);
    add(s, opcode, size, result, first, second)->immediate = immediate;
    return result;
}

static inline virtual_register packed(selector *s, uint32_t opcode, virtual_register first,
                                      virtual_register second)
{
    return compute(s, opcode, VECTOR_SIZE, s->vector_type, first, second, 0);
}

/* For an instruction with one vector operand. */
static inline virtual_register packed_unary(selector *s, uint32_t opcode, virtual_register source,
                                            int32_t immediate)
{
    return compute(s, opcode, VECTOR_SIZE, s->vector_type, NO_OPERAND, source, immediate);
}

/* Puts the low eight bytes of both halves of a v256 side by side, and the high eight behind them.
 */
static inline virtual_register close_up_halves(selector *s, virtual_register vector)
{
    return s->vector_type == WEFT_V256 ? packed_unary(s, X64_VPERMQ, vector, PICK(0, 2, 1, 3))
                                       : vector;
}

static inline virtual_register every_lane(selector *s, uint32_t lane_size, uint64_t bits)
{
    return constant_register(s, s->vector_type, repeated_datum(lane_size, bits));
}

static inline virtual_register zero_vector(selector *s)
{
    return every_lane(s, 1, 0);
}

static inline bool is_zero_vector(const selector *s, value_id value)
{
    return is_filled_with(s->fn, value, 0);
}

static inline uint64_t lane_sign(uint32_t lane_size)
{
    return UINT64_C(1) << (8 * lane_size - 1);
}
