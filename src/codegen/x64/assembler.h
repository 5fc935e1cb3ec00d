/* Bytes with labels, short and long jumps, padding, and constants behind the code.
 *
 * A jump or a padding first takes the most room that it could need. When all labels are known each
 * shrinks to what it does need, and every offset that was recorded moves with the bytes. */
#pragma once

#include "codegen/target.h"
#include "codegen/x64/encode.h"

typedef uint32_t label;

enum { ALWAYS = 0xff }; /* as a condition */

typedef struct assembler {
    arena *memory;
    machine_code code; /* a site's `handler` is one more than a label until the end */
    VECTOR(struct gap) gaps;
    VECTOR(struct label_place) labels;
    VECTOR(struct label_use) label_uses;
} assembler;

/* Makes `count` labels with consecutive numbers. */
label new_labels(assembler *as, uint32_t count);
void bind_label(assembler *as, label name);

static inline uint32_t code_offset(const assembler *as)
{
    return as->code.bytes.count;
}

void put_bytes(assembler *as, const uint8_t *bytes, uint32_t count);
#define PUT(as, ...) \
    put_bytes(as, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* The low `size` bytes of a number. */
void put_number(assembler *as, uint64_t number, uint32_t size);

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

/* Eight bytes that hold an address once the code is installed. */
void put_address(assembler *as, reference_kind reference, uint32_t index);

/* The condition is an x64_condition or ALWAYS. */
void put_jump(assembler *as, uint32_t condition, label goal);

/* Five bytes that go on, until target_patch makes them a jump. `assume` is the IR's instruction. */
void put_patch_point(assembler *as, label goal, value_id assume);

/* Pads with no-ops to a multiple of `alignment`, unless that takes more than `most` bytes. */
void put_padding(assembler *as, uint32_t alignment, uint32_t most);

machine_code finish_assembly(assembler *as);
