/* Turns rows of the instruction table, and their immediates, into words. */
#pragma once

#include "codegen/arm64/instructions.h"

enum { INSTRUCTION_SIZE = 4 };

/* What the functions for immediates give if the instruction cannot hold that one. */
#define NO_ENCODING UINT32_MAX

typedef struct arm64_operands {
    uint8_t d, n, m, a; /* arm64_registers; those that the row lacks are ignored */
    uint32_t bits;
} arm64_operands;

uint32_t arm64_encode(arm64_opcode opcode, uint32_t size, arm64_operands operands);

/* ---- Immediates ---- */

typedef enum shift_kind { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_SIGNED, ROTATE_RIGHT } shift_kind;

typedef enum extension {
    UNSIGNED_BYTE,
    UNSIGNED_HALFWORD,
    UNSIGNED_WORD,
    WHOLE_REGISTER,
    SIGNED_BYTE,
    SIGNED_HALFWORD,
    SIGNED_WORD,
} extension;

/* Twelve bits, perhaps shifted by twelve. */
uint32_t arithmetic_bits(uint64_t number);

/* A run of ones, rotated and repeated. */
uint32_t logical_bits(uint64_t mask, uint32_t size);

/* A float with three bits of exponent and four of fraction. */
uint32_t float_bits(uint64_t bits, uint32_t size);

static inline uint32_t shift_bits(shift_kind kind, uint32_t count)
{
    return (uint32_t)kind << 22 | count << 10;
}

static inline uint32_t extension_bits(extension kind, uint32_t shift)
{
    return (uint32_t)kind << 13 | shift << 10;
}

/* Rotates right, and keeps the bits up to `highest` of the source. */
static inline uint32_t bitfield_bits(uint32_t rotation, uint32_t highest)
{
    return rotation << 16 | highest << 10;
}

static inline uint32_t condition_bits(uint32_t condition)
{
    return condition << 12;
}

/* Of a conditional comparison, below 32. The flags that it otherwise sets are its lowest bits. */
static inline uint32_t comparand_bits(uint32_t number)
{
    return number << 16;
}

/* Of MOVZ and its kin: a number of 16 bits, for one of the four places in a register. */
static inline uint32_t halfword_bits(uint32_t halfword, uint32_t place)
{
    return place << 21 | halfword << 5;
}

static inline uint32_t lane_bits(uint32_t lane_size, uint32_t lane)
{
    return (2 * lane + 1) * lane_size << 16;
}

/* A count that is negative shifts right. */
static inline uint32_t lane_shift_bits(uint32_t lane_size, int32_t count)
{
    return (uint32_t)((int32_t)lane_size * (count < 0 ? 16 : 8) + count) << 16;
}

/* Of EXT: the byte at which its result starts. */
static inline uint32_t window_bits(uint32_t start)
{
    return start << 11;
}

static inline uint32_t byte_bits(uint32_t byte)
{
    return byte >> 5 << 16 | byte % 32 << 5;
}

/* ---- Accesses ---- */

typedef struct arm64_access {
    uint16_t opcode; /* a row whose sizing is BYTES */
    uint8_t size;
    uint8_t data; /* arm64_registers */
    uint8_t base;
    int32_t offset;
} arm64_access;

uint32_t encode_access(arm64_access access);

/* At an index in place of the offset, which may be scaled by the size. */
uint32_t encode_indexed_access(arm64_access access, uint32_t index, extension kind, bool is_scaled);

/* The first and the last also add the offset to the base. */
typedef enum pair_mode { PAIR_THEN_MOVE = 1, PAIR_AT_OFFSET, MOVE_THEN_PAIR } pair_mode;

/* With `second` just behind it in memory. */
uint32_t encode_pair(arm64_access access, uint32_t second, pair_mode mode);

/* ---- Instructions that name a place ---- */

#define JUMP_WORD UINT32_C(0x14000000)
#define CALL_WORD UINT32_C(0x94000000)

/* These have a distance of zero. */
uint32_t encode_branch(arm64_condition condition, uint32_t size, uint32_t tested, uint32_t bit);
uint32_t encode_literal_load(uint32_t size, uint32_t data);
uint32_t encode_address(uint32_t def);
uint32_t encode_page(uint32_t def);

/* How far any of those words reaches: in bytes, or for a page in pages. */
int32_t reach_of(uint32_t word);
uint32_t with_distance(uint32_t word, int32_t distance);

/* The branch that is taken when this conditional one is not. */
uint32_t opposite_branch(uint32_t word);
