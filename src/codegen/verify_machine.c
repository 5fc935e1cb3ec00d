/* The verifier of machine functions. check_allocation.c checks their operands. */
#include "base/bitset.h"
#include "codegen/stages.h"

static const char *fault_of_block(const machine_function *fn, block_id id)
{
    const machine_block *checked = &fn->blocks.items[id];
    if (checked->first > checked->end || checked->end > fn->code.count ||
        (uint64_t)checked->first_edge + checked->edge_count > fn->edges.count)
        return "its code or edges lie outside their table";
    for (uint32_t i = checked->first; i + 1 < checked->end; i++)
        if (is_machine_terminator(fn->code.items[i].opcode))
            return "a terminator is not its last instruction";
    for (uint32_t i = 0; i < checked->edge_count; i++) {
        block_id successor = machine_edges(fn, id)[i].target;
        if (successor >= fn->blocks.count)
            return "an edge leads to no block";
        if (!checked->is_skipped && fn->blocks.items[successor].is_skipped)
            return "an edge leads to a block that emits nothing";
    }
    return NULL;
}

weft_error *verify_machine_function(const machine_function *fn)
{
    bitset placed = bitset_new(fn->memory, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const char *fault = fault_of_block(fn, id);
        if (fn->layout && (fn->layout[0] != ENTRY_BLOCK || fn->layout[id] >= fn->blocks.count ||
                           !bitset_insert(placed, fn->layout[id])))
            fault = "the layout does not have each block once, and the entry first";
        if (fault)
            return weft_error_new(WEFT_INVALID, "invalid machine code in %s, block %u: %s",
                                  fn->source->declaration->name, id, fault);
    }
    return NULL;
}
