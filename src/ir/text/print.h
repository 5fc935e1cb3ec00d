/* Writes functions in the text form, which docs/ir.md describes. */
#pragma once

#include "base/text.h"
#include "ir/function.h"

/* A file that reads back as the same functions: it declares the callees that are not among them.
 * At most one type system is among them. Blocks keep their order, unreachable ones are left out,
 * and all is numbered as it appears. */
void print_functions(arena *memory, text_buffer *text, const function *const *functions,
                     uint32_t count);

/* One function, with every block that has code, and ids as names: the one to debug with. */
void print_function_ids(arena *memory, text_buffer *text, const function *fn);
void print_block_ids(arena *memory, text_buffer *text, const function *fn, block_id id);
