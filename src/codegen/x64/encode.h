/* Turns one row of the instruction table and its operands into bytes. */
#pragma once

#include "codegen/x64/instructions.h"

enum { ENCODING_ROOM = 20 };

typedef enum rm_kind {
    RM_REGISTER, /* in `base` */
    RM_MEMORY,
    RM_RELATIVE, /* to the next instruction */
    RM_THREAD,   /* from the thread pointer */
} rm_kind;

typedef struct rm_operand {
    uint8_t kind; /* an rm_kind */
    uint8_t base; /* x64_registers, or NO_REGISTER */
    uint8_t index;
    uint8_t scale; /* a shift count */
    int32_t displacement;
} rm_operand;

typedef struct x64_operands {
    uint8_t size;
    uint8_t condition; /* added to the opcode */
    uint8_t reg;       /* ignored where the form has a digit */
    uint8_t vvvv;      /* ignored where the form has none */
    bool is_on_ymm;    /* implied by a size of 32 */
    rm_operand rm;
    int32_t immediate;
} x64_operands;

typedef struct encoded {
    uint32_t length;
    uint32_t displacement_offset; /* of a relative or thread operand's four bytes */
} encoded;

encoded x64_encode(uint8_t bytes[ENCODING_ROOM], x64_opcode opcode, const x64_operands *operands);

static inline rm_operand rm_register(uint32_t number)
{
    return (rm_operand){.kind = RM_REGISTER, .base = (uint8_t)number, .index = NO_REGISTER};
}

static inline rm_operand rm_memory(uint32_t base, int32_t displacement)
{
    return (rm_operand){RM_MEMORY, (uint8_t)base, NO_REGISTER, 0, displacement};
}
