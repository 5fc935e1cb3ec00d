#include "codegen/arm64/encode.h"

#define ROW(name, form, bits, sizing, operands) [A64_##name] = {bits, FORM_##form, sizing},
const arm64_encoding arm64_encodings[A64_ROW_LIMIT] = {ARM64_INSTRUCTIONS(ROW)};

static uint32_t field(uint32_t physical)
{
    return physical % 32;
}

uint32_t arm64_encode(arm64_opcode opcode, uint32_t size, arm64_operands operands)
{
    static const uint32_t at_size_8[] = {
        [SF] = 1U << 31, [SF_N] = 1U << 31 | 1U << 22, [Q] = 1U << 30, [FP] = 1U << 22};
    const arm64_encoding *row = &arm64_encodings[opcode];
    assert(opcode < A64_ROW_LIMIT && row->sizing != BYTES && operands.bits != NO_ENCODING);
    uint32_t sized = row->sizing == LANES ? lowest_bit(size) << 22
                     : size == 8          ? at_size_8[row->sizing]
                                          : 0;
    return row->bits | sized | operands.bits | (row->form & HAS_D ? field(operands.d) : 0) |
           (row->form & HAS_N ? field(operands.n) << 5 : 0) |
           (row->form & HAS_M ? field(operands.m) << 16 : 0) |
           (row->form & HAS_A ? field(operands.a) << 10 : 0);
}

/* ---- Immediates ---- */

uint32_t arithmetic_bits(uint64_t number)
{
    if (number < 1 << 12)
        return (uint32_t)number << 10;
    return number % (1 << 12) == 0 && number < 1 << 24 ? 1U << 22 | (uint32_t)number >> 12 << 10
                                                       : NO_ENCODING;
}

static uint64_t rotated_right(uint64_t bits, uint32_t count)
{
    return bits >> count % 64 | bits << -count % 64;
}

/* With a run of ones rotated to the bottom, the period is that run and the zeros at the top. */
uint32_t logical_bits(uint64_t mask, uint32_t size)
{
    if (size == 4)
        mask = mask << 32 | (uint32_t)mask;
    if (mask == 0 || mask == UINT64_MAX)
        return NO_ENCODING;
    uint64_t above_first_run = mask & (mask + 1);
    uint32_t rotation = above_first_run ? lowest_bit(above_first_run) : 0;
    uint64_t aligned = rotated_right(mask, rotation);
    uint32_t ones = lowest_bit(~aligned);
    uint32_t period = ones + (uint32_t)__builtin_clzll(aligned);
    if (rotated_right(mask, period) != mask)
        return NO_ENCODING;
    return period / 64 << 22 | bitfield_bits(-rotation % period, (-(2 * period) | (ones - 1)) % 64);
}

uint32_t float_bits(uint64_t bits, uint32_t size)
{
    uint32_t dropped = size == 8 ? 48 : 19;
    uint32_t repeats = size == 8 ? 8 : 5; /* of one bit of the exponent, below its opposite */
    uint32_t kept = (uint32_t)(bits >> dropped);
    uint32_t middle = kept >> 6 & ((2U << repeats) - 1);
    if (bits << (64 - dropped) || (middle != 1U << repeats && middle != (1U << repeats) - 1))
        return NO_ENCODING;
    return (kept >> (repeats + 7) << 7 | kept % 128) << 13;
}

/* ---- Accesses ---- */

enum { HAS_SCALED_OFFSET = 1 << 24, IS_VECTOR_ACCESS = 1 << 26, READS = 1 << 22 };

static uint32_t access_bits(arm64_access access)
{
    uint32_t sized = access.size == 16 ? 1U << 23 : lowest_bit(access.size) << 30;
    return arm64_encodings[access.opcode].bits | sized | field(access.base) << 5 |
           field(access.data);
}

uint32_t encode_access(arm64_access access)
{
    uint32_t offset = (uint32_t)access.offset;
    if (offset % access.size == 0 && offset / access.size < 1 << 12)
        return access_bits(access) | offset / access.size << 10;
    if (offset + 256 < 512)
        return (access_bits(access) ^ HAS_SCALED_OFFSET) | offset % 512 << 12;
    return NO_ENCODING;
}

uint32_t encode_indexed_access(arm64_access access, uint32_t index, extension kind, bool is_scaled)
{
    enum { HAS_INDEX = 0x200800 };
    return (access_bits(access) ^ HAS_SCALED_OFFSET) | HAS_INDEX | field(index) << 16 |
           (uint32_t)kind << 13 | (uint32_t)is_scaled << 12;
}

uint32_t encode_pair(arm64_access access, uint32_t second, pair_mode mode)
{
    enum { PAIR = 0x28000000 };
    int32_t units = access.offset / access.size;
    bool extends = access.opcode == A64_LDRS_X || access.opcode == A64_LDRS_W;
    if (extends || access.size < 4 || access.offset % access.size || units < -64 || units >= 64)
        return NO_ENCODING;
    uint32_t kind = arm64_encodings[access.opcode].bits & (IS_VECTOR_ACCESS | READS);
    uint32_t sized = (lowest_bit(access.size) - 2) << (kind & IS_VECTOR_ACCESS ? 30 : 31);
    return PAIR | kind | sized | (uint32_t)mode << 23 | (uint32_t)units % 128 << 15 |
           field(second) << 10 | field(access.base) << 5 | field(access.data);
}

/* ---- Instructions that name a place ---- */

enum {
    ON_FLAGS = 0x54000000,
    ON_ZERO = 0x34000000,
    ON_BIT = 0x36000000,
    ADDRESS = 0x10000000,
    LITERAL = 0x18000000,
};

uint32_t encode_branch(arm64_condition condition, uint32_t size, uint32_t tested, uint32_t bit)
{
    if (condition < IF_ZERO)
        return ON_FLAGS | condition;
    uint32_t common = condition % 2 << 24 | field(tested);
    return condition < IF_BIT_CLEAR ? ON_ZERO | size / 8 << 31 | common
                                    : ON_BIT | bit / 32 << 31 | bit % 32 << 19 | common;
}

uint32_t encode_literal_load(uint32_t size, uint32_t data)
{
    return LITERAL | (data >= V0 ? IS_VECTOR_ACCESS : 0) | (lowest_bit(size) - 2) << 30 |
           field(data);
}

uint32_t encode_address(uint32_t def)
{
    return ADDRESS | field(def);
}

uint32_t encode_page(uint32_t def)
{
    return 1U << 31 | encode_address(def);
}

static bool is_address(uint32_t word)
{
    return (word & 0x1f000000) == ADDRESS;
}

static bool is_jump_or_call(uint32_t word)
{
    return (word & 0x7c000000) == JUMP_WORD;
}

int32_t reach_of(uint32_t word)
{
    return is_jump_or_call(word) ? 1 << 27 : (word & 0x7e000000) == ON_BIT ? 1 << 15 : 1 << 20;
}

uint32_t with_distance(uint32_t word, int32_t distance)
{
    assert(distance >= -reach_of(word) && distance < reach_of(word));
    uint32_t bits = (uint32_t)distance % (2 * (uint32_t)reach_of(word));
    if (is_jump_or_call(word))
        return word | bits / INSTRUCTION_SIZE;
    return word | bits / INSTRUCTION_SIZE << 5 |
           (is_address(word) ? bits % INSTRUCTION_SIZE << 29 : 0);
}

uint32_t opposite_branch(uint32_t word)
{
    return word ^ ((word & 0xff000000) == ON_FLAGS ? 1 : 1U << 24);
}
