/* What the files of emission for x86-64 share. */
#pragma once

#include "codegen/emit/emitter.h"
#include "codegen/x64/assembler.h"

/* Compares a register with the stack limit. */
void emit_poll(emitter *e, uint32_t physical);

/* C code without VEX prefixes crawls while the upper halves are in use. No register keeps a v256
 * across a call or a return, so they can be cleared wherever control leaves the function. */
void clear_upper_halves(emitter *e);

void emit_enter(emitter *e, const machine_instruction *ins);
void emit_call(emitter *e, const machine_instruction *ins);
void emit_tail_call(emitter *e, const machine_instruction *ins);
void emit_return(emitter *e, const machine_instruction *ins);
