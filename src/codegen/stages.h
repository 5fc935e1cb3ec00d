/* The stages that work on machine functions, whatever the CPU. */
#pragma once

#include "codegen/machine.h"

/* Completes the safepoints of an allocated function. */
void find_stack_maps(machine_function *fn);

/* That of the first call at or after an instruction, or NULL. */
const safepoint *safepoint_at(const machine_frame *frame, uint32_t call);

/* Returns a function with the same blocks and, in each, the same instructions in the same order,
 * with locations for operands and moves in between. (One with HAS_FIXED is unchanged.) Jumps pass
 * nothing: the moves for an edge stand before its jump.
 *
 * With `is_thorough`, values stay in registers across merges and loops; that requires that no edge
 * is critical. Otherwise a value that outlives its block is stored at once, and merges start with
 * empty registers. */
machine_function *allocate_registers(const machine_function *fn, bool is_thorough);

/* Proves, by tracking which virtual registers each location holds, that every operand of
 * `allocated` reads what `original` names, and that every operand rule is kept. No managed
 * reference may stay in a register across a MACHINE_CALL. */
weft_error *check_allocation(const machine_function *original, const machine_function *allocated);

/* Sets `layout`, from the frequencies, the probabilities and which blocks are cold. */
void lay_out_blocks(machine_function *fn, weft_layout method);

/* Gives each block of an allocated function its forwarding target: the end of its chain of empty
 * blocks, or the return that it shares. */
block_id *find_forwarding(const machine_function *fn);

/* Points every edge at its forwarding target, then sets `is_skipped` and `number` from the layout.
 * Returns how many blocks were forwarded. */
uint32_t apply_forwarding(machine_function *fn, const block_id *targets);

/* Applies the forwarding, which may be NULL, and lays out the blocks that are left. Returns how
 * many blocks were forwarded. */
uint32_t forward_and_lay_out(machine_function *fn, const block_id *targets, weft_layout method);

/* Checks the structure that machine.h promises: the blocks, their edges and any layout. */
weft_error *verify_machine_function(const machine_function *fn);
