/* What the files that select vector instructions share.
 *
 * Each operation has a recipe: a method, and the instructions that it works with. A method adds
 * code whose last instruction gives the result. */
#pragma once

#include "codegen/x64/select.h"

enum { VECTOR_SIZE = 16 };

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
    vector_add_unsigned_words;

/* select_vector_float.c */
vector_method vector_compare_floats, vector_float_extreme, vector_change_sign,
    vector_truncate_singles, vector_truncate_singles_unsigned, vector_truncate_doubles,
    vector_truncate_doubles_unsigned, vector_singles_from_unsigned, vector_doubles_from_unsigned;

/* select_vector_lanes.c */
vector_method vector_splat, vector_extract_integer, vector_extract_float, vector_replace_lane;

/* select_vector_shuffle.c */
vector_method vector_shuffle, vector_swizzle;

/* A vector of which only the low eight bytes are read: memory, if it is made from such a load. */
operand use_low_half(selector *s, value_id vector);

static inline virtual_register packed_from(selector *s, uint32_t opcode, uint32_t size,
                                           virtual_register first, operand second,
                                           int32_t immediate)
{
    virtual_register result = temporary(s, WEFT_V128);
    add(s, opcode, size, result, first, second)->immediate = immediate;
    return result;
}

static inline virtual_register packed(selector *s, uint32_t opcode, virtual_register first,
                                      virtual_register second)
{
    return compute(s, opcode, VECTOR_SIZE, WEFT_V128, first, second, 0);
}

/* For an instruction with one vector operand. */
static inline virtual_register packed_unary(selector *s, uint32_t opcode, virtual_register source,
                                            int32_t immediate)
{
    return compute(s, opcode, VECTOR_SIZE, WEFT_V128, NO_OPERAND, source, immediate);
}

static inline virtual_register every_lane(selector *s, uint32_t lane_size, uint64_t bits)
{
    weft_datum vector;
    for (uint32_t i = 0; i < VECTOR_SIZE; i++)
        vector.v128[i] = (uint8_t)(bits >> i % lane_size * 8);
    return constant_register(s, WEFT_V128, vector);
}

static inline virtual_register zero_vector(selector *s)
{
    return every_lane(s, 1, 0);
}

static inline bool is_zero_vector(const selector *s, value_id value)
{
    const instruction *ins = definition(s, value);
    if (ins->op != WEFT_OP_CONST)
        return false;
    weft_datum bits = constant_datum(s->fn, ins);
    return memcmp(bits.v128, (uint8_t[VECTOR_SIZE]){0}, VECTOR_SIZE) == 0;
}

static inline uint64_t lane_sign(uint32_t lane_size)
{
    return UINT64_C(1) << (8 * lane_size - 1);
}
