/* What the files of emission share.
 *
 * A frame, from the stack pointer up: outgoing arguments, locals, spills, saved registers, the
 * return address, incoming arguments. Nothing is kept below the stack pointer. */
#pragma once

#include "codegen/x64/assembler.h"

/* Code that is seldom run, and stands behind all the blocks. */
typedef struct stub {
    label name;
    uint32_t trap; /* the code, or 0 for the landing of an exception */
    label handler;
    value_id source;
} stub;

typedef struct jump_table {
    label name;
    block_id block;
} jump_table;

typedef struct emitter {
    assembler as;
    const compilation *job;
    const machine_function *fn;
    const machine_instruction *block_end;

    uint32_t locals_offset;
    uint32_t spills_offset;
    uint32_t *listed_maps; /* by the start of a stack map: where the code has it, or 0 */
    uint32_t saved_offset;
    register_set saved; /* the context too, if a call may change it */

    VECTOR(stub) stubs;
    VECTOR(jump_table) tables;
    label *table_labels;   /* by block, or NO_INDEX; a block's own label is its number */
    label *literal_labels; /* by constant, or NO_INDEX */
} emitter;

static inline uint32_t physical_of(location place)
{
    assert(location_kind_of(place) == LOCATION_REGISTER);
    return location_number(place);
}

void add_site(emitter *e, uint32_t offset, uint32_t trap, value_id source);

/* A label that leads to the trap. */
label trap_stub(emitter *e, uint32_t code, value_id source);

/* Any instruction that is none of the following, and no branch. */
void emit_instruction(emitter *e, const machine_instruction *ins);
void emit_literals(emitter *e);

/* Compares a register with the stack limit. */
void emit_poll(emitter *e, uint32_t physical);

void lay_out_frame(emitter *e);
void emit_enter(emitter *e, const machine_instruction *ins);
void emit_call(emitter *e, const machine_instruction *ins);
void emit_tail_call(emitter *e, const machine_instruction *ins);
void emit_return(emitter *e, const machine_instruction *ins);
void emit_context_reload(emitter *e);
