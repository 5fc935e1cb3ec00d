/* What the files of emission for AArch64 share. */
#pragma once

#include "codegen/arm64/assembler.h"
#include "codegen/emit/emitter.h"

enum {
    ROUTINE_CALL_C = FIRST_TARGET_ROUTINE, /* at x9; keeps the thread_words up to date */
    ROUTINE_CALL_C_WITH_STACK,             /* passes on as many bytes of arguments as x10 says */
    ROUTINE_TRAP_IN_FRAME, /* ROUTINE_TRAP takes in x17 a return address that no frame holds */
};

/* What an optimized function leaves out, or shares; see emit_plan.c. */
typedef struct savings {
    bool *is_repeated;   /* by instruction */
    label *call_veneers; /* by symbol, or 0 */
} savings;

static inline uint32_t register_or_zero(location place)
{
    return place == NO_OPERAND ? ZR : physical_of(place);
}

/* Moves and plain accesses. These return the last instruction that they took. */
const machine_instruction *emit_move(emitter *e, const machine_instruction *ins);
const machine_instruction *emit_access(emitter *e, const machine_instruction *ins);

/* Compares a register, which may be SP or x17, with the stack limit. */
void emit_poll(emitter *e, uint32_t physical);

/* A BR or a BLR to the address in a cell. */
void emit_through_cell(emitter *e, arm64_opcode opcode, reference_kind reference, uint32_t index);

/* Quick or rare code calls by way of a veneer, which is shorter. */
void emit_routine_call(emitter *e, uint32_t routine);

void emit_enter(emitter *e, const machine_instruction *ins);
void emit_call(emitter *e, const machine_instruction *ins);
void emit_tail_call(emitter *e, const machine_instruction *ins);
void emit_return(emitter *e, const machine_instruction *ins);
