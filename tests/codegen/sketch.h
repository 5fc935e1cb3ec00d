/* Machine functions from a line of text, for the stages that care only about blocks.
 *
 * Blocks are parted by `|`. Each is a list of words:
 *
 *   nop, self, move, constant, enter, work    an instruction; `self` moves a register to itself
 *   jump, branch, switch, catch, patch, trap  a terminator
 *   return, leave, pop                        returns: plain, tearing the frame down, and popping
 *   3, 3:0.25                                 a successor, with its probability
 *   cold, x8                                  the block is cold; its frequency */
#pragma once

#include "codegen/stages.h"

machine_function *sketch(arena *memory, const char *text);

/* Parted by spaces. */
const char *spell_numbers(arena *memory, const uint32_t *numbers, uint32_t count);
