/* Finds what `weft check` lets through, but what no edit of blocks could keep valid: a block's id
 * that is used from outside all blocks, a label that is used as a value, or a debug instruction
 * between two blocks. Names and decorations are no such uses, since they go with their ids. */
#pragma once

#include "spirv/module.h"
#include "weft/error.h"

weft_error *spirv_refuse_strays(const spirv_module *module);

/* Where the ids that a name or a decoration applies to start and end among its operands. */
static inline uint32_t spirv_first_target(const spirv_instruction *note)
{
    return note->opcode == SpvOpGroupDecorate;
}

static inline uint32_t spirv_end_of_targets(const spirv_instruction *note)
{
    return note->opcode == SpvOpGroupDecorate ? note->count : MIN(note->count, 1U);
}
