/* Edits a function in place, for passes that change few of its blocks.
 *
 * No value changes its number: a block is cut where an instruction can give way to a terminator,
 * and new code goes into new blocks, through a builder from builder_resume. */
#pragma once

#include "ir/builder.h"
#include "ir/counters.h"

static inline void erase(function *fn, value_id value)
{
    *instruction_at(fn, value) = (instruction){.op = WEFT_OP_NOP};
}

block_id add_cold_block(weft_builder *b);

/* Hands a block's code and edges to a new block, and begins the old one again. */
block_id reopen_block(weft_builder *b, block_id id);

/* Hands what follows `last` to a new block. `last` must then be replaced by a terminator. */
block_id cut_after(weft_builder *b, block_id id, value_id last);

/* These two replace the last instruction of a block. */
void replace_terminator(weft_builder *b, block_id id, instruction terminator, const edge *edges,
                        uint32_t count);
void replace_with_jump(weft_builder *b, block_id id, block_id target, pool_list arguments);

/* Makes a value, which is then floating, the next parameter of a block whose list ends the pool. */
void make_parameter(weft_builder *b, block_id id, value_id value);

/* Removes a call and its catch, and begins a new block in its place. Returns the block that goes
 * on, whose parameters are what were the results. */
block_id cut_out_call(weft_builder *b, block_id id, value_id call);

/* Where the call goes when it throws, or NO_BLOCK. */
block_id handler_of(const function *fn, block_id id, value_id call);

/* Ends the current block with a call whose results go to `next`. `handler` may be NO_BLOCK. */
value_id build_call_to(weft_builder *b, weft_op op, symbol callee, value_span operands,
                       block_id next, block_id handler);

/* Puts a new block on an edge that passes no arguments, and begins it. Returns the old target. */
block_id split_edge(weft_builder *b, block_id from, uint32_t place);

/* A copy that stays where it is as the pool grows. */
value_span copy_of_operands(const function *fn, const instruction *ins);

/* Appends an instruction as it is, but for its operands, which are looked up in `map` and stay
 * where that has NO_VALUE. A terminator needs its block closed. */
value_id append_mapped(weft_builder *b, value_id original, const value_id *map);
void close_block(weft_builder *b, uint32_t first_edge, uint32_t edge_count);

/* Returns its result. */
value_id build_hook_call(weft_builder *b, const runtime_hook *hook, const value_id *arguments);
