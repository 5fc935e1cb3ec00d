/* Puts x86-64's instructions and jumps into an assembler. */
#pragma once

#include "codegen/emit/assembler.h"
#include "codegen/x64/encode.h"

typedef enum x64_relocation {
    RELOCATE_RELATIVE32 = FIRST_TARGET_RELOCATION, /* adds the distance from the field */
    RELOCATE_ABSOLUTE32,
} x64_relocation;

enum { ALWAYS = 0xff }; /* as a condition */

/* An r/m operand, and what must be added to its displacement if it is relative or thread-local. */
typedef struct rm_target {
    rm_operand rm;
    reference_kind reference; /* REFERENCE_CODE names a label */
    uint32_t index;
} rm_target;

static inline rm_target at_register(uint32_t physical)
{
    return (rm_target){.rm = rm_register(physical)};
}

static inline rm_target at_stack(uint32_t offset)
{
    return (rm_target){.rm = rm_memory(RSP, (int32_t)offset)};
}

static inline rm_target at_reference(reference_kind reference, uint32_t index)
{
    rm_kind kind = reference == REFERENCE_THREAD ? RM_THREAD : RM_RELATIVE;
    return (rm_target){{(uint8_t)kind, NO_REGISTER, NO_REGISTER, 0, 0}, reference, index};
}

/* Takes the r/m operand from `place`. */
void put_encoded(assembler *as, x64_opcode opcode, x64_operands operands, rm_target place);

static inline void put_with_register(assembler *as, x64_opcode opcode, uint32_t size, uint32_t reg,
                                     rm_target place)
{
    put_encoded(as, opcode, (x64_operands){.size = (uint8_t)size, .reg = (uint8_t)reg}, place);
}

static inline void put_with_immediate(assembler *as, x64_opcode opcode, uint32_t size,
                                      rm_target place, int32_t immediate)
{
    put_encoded(as, opcode, (x64_operands){.size = (uint8_t)size, .immediate = immediate}, place);
}

/* An instruction whose opcode, after `escape` unless that is 0, has the register in its low bits.
 */
void put_in_opcode(assembler *as, uint32_t escape, uint32_t opcode, uint32_t size,
                   uint32_t physical);

/* The condition is an x64_condition or ALWAYS. */
void put_jump(assembler *as, uint32_t condition, label goal);
