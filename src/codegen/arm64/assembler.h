/* Puts AArch64's instructions into an assembler. What does not fit one instruction goes through
 * x16. */
#pragma once

#include "codegen/arm64/encode.h"
#include "codegen/emit/assembler.h"

typedef enum arm64_relocation {
    RELOCATE_PAGE = FIRST_TARGET_RELOCATION, /* of an ADRP */
    RELOCATE_BYTE_IN_PAGE,                   /* of the ADD that follows one */
    RELOCATE_WORD_IN_PAGE,                   /* of an access of eight bytes, likewise */
} arm64_relocation;

static inline void put_word(assembler *as, uint32_t word)
{
    assert(word != NO_ENCODING);
    byte_vector *bytes = &as->code.bytes;
    vector_reserve(as->memory, bytes, sizeof word);
    memcpy(bytes->items + bytes->count, &word, sizeof word);
    bytes->count += sizeof word;
}

/* The registers are Rd, Rn and Rm, whichever of them the row has. */
static inline void put(assembler *as, arm64_opcode opcode, uint32_t size, uint32_t d, uint32_t n,
                       uint32_t m, uint32_t bits)
{
    put_word(as, arm64_encode(opcode, size,
                              (arm64_operands){(uint8_t)d, (uint8_t)n, (uint8_t)m, ZR, bits}));
}

/* Between any two registers but SP. */
void put_copy(assembler *as, uint32_t to, uint32_t from, uint32_t size);
void put_constant(assembler *as, uint32_t def, uint64_t bits);

/* Either register may be SP. */
void put_sum(assembler *as, uint32_t def, uint32_t base, int32_t addend);

/* Returns the access's word, after putting whatever must come before it. */
uint32_t reach_access(assembler *as, arm64_access access);

static inline void put_access(assembler *as, arm64_opcode opcode, uint32_t size, uint32_t data,
                              uint32_t base, uint32_t offset)
{
    put_word(as, reach_access(as, (arm64_access){(uint16_t)opcode, (uint8_t)size, (uint8_t)data,
                                                 (uint8_t)base, (int32_t)offset}));
}

/* A jump, a call or a conditional branch, as encode.h gives them. */
void put_branch(assembler *as, uint32_t word, label goal);

/* The load of a literal, or the address of a label. The goal lies ahead; x17 may change too. */
void put_reference(assembler *as, uint32_t word, label goal);

/* The first puts the page of something in x16. The second then loads or stores its word. */
void put_page(assembler *as, reference_kind reference, uint32_t index);
void put_in_page(assembler *as, arm64_opcode opcode, uint32_t data, reference_kind reference,
                 uint32_t index);
