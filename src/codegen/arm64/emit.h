/* What the files of emission for AArch64 share. */
#pragma once

#include "codegen/arm64/assembler.h"
#include "codegen/emit/emitter.h"

/* Both call C at x9, and keep the thread_words up to date. The second passes on as many bytes of
 * arguments from the stack as x10 says. */
enum { ROUTINE_CALL_C = FIRST_TARGET_ROUTINE, ROUTINE_CALL_C_WITH_STACK };

static inline uint32_t register_or_zero(location place)
{
    return place == NO_OPERAND ? ZR : physical_of(place);
}

/* Moves and plain accesses. These return the last instruction that they took. */
const machine_instruction *emit_move(emitter *e, const machine_instruction *ins);
const machine_instruction *emit_access(emitter *e, const machine_instruction *ins);

/* Compares a register, which may be SP or x17, with the stack limit. */
void emit_poll(emitter *e, uint32_t physical);

/* Cold code calls by way of a veneer, which is shorter. */
void emit_routine_call(emitter *e, uint32_t routine);

void emit_enter(emitter *e, const machine_instruction *ins);
void emit_call(emitter *e, const machine_instruction *ins);
void emit_tail_call(emitter *e, const machine_instruction *ins);
void emit_return(emitter *e, const machine_instruction *ins);
