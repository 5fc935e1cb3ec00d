/* Looks over an optimized function before it is emitted, for code that it can do without. */
#include "codegen/arm64/emit.h"

/* ---- Comparisons ----
 *
 * A search asks whether a key is less, and then whether it is greater. The flags of the first
 * comparison still hold for the second, if there is no other way to it. */

static bool is_comparison_row(const machine_instruction *ins)
{
    return ins->def == NO_OPERAND && (ins->opcode == A64_SUBS || ins->opcode == A64_SUBS_IMM ||
                                      ins->opcode == A64_ADDS_IMM || ins->opcode == A64_FCMP);
}

/* NULL unless the block ends with a comparison and a branch. */
static const machine_instruction *closing_comparison(const machine_function *fn, block_id id)
{
    const machine_block *source = &fn->blocks.items[id];
    const machine_instruction *end = fn->code.items + source->end;
    return source->end - source->first >= 2 && end[-1].opcode == MACHINE_BRANCH &&
                   is_comparison_row(end - 2)
               ? end - 2
               : NULL;
}

static bool *find_repeated_comparisons(const machine_function *fn)
{
    uint32_t *entries = arena_zeroed(fn->memory, uint32_t, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++)
        for (uint32_t i = 0; i < fn->blocks.items[id].edge_count; i++)
            entries[machine_edges(fn, id)[i].target] += !fn->blocks.items[id].is_skipped;

    bool *is_repeated = arena_zeroed(fn->memory, bool, fn->code.count);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_instruction *first = closing_comparison(fn, id);
        for (uint32_t i = 0; first && i < fn->blocks.items[id].edge_count; i++) {
            block_id next = machine_edges(fn, id)[i].target;
            const machine_instruction *second = closing_comparison(fn, next);
            uint32_t start = fn->blocks.items[next].first;
            if (entries[next] == 1 && second == &fn->code.items[start] &&
                is_same_instruction(first, second))
                is_repeated[start] = true;
        }
    }
    return is_repeated;
}

/* ---- Calls ----
 *
 * A call through a cell takes three instructions. Rare calls of one function share them in a
 * veneer, and take one each. */

static bool is_direct_call(const machine_instruction *ins)
{
    return ins->opcode == MACHINE_CALL && !(ins->flags & (CALL_THROUGH_TARGET | CALL_TO_C));
}

static label *choose_call_veneers(emitter *e)
{
    const machine_function *fn = e->fn;
    uint32_t *counts = arena_zeroed(fn->memory, uint32_t, fn->source->symbols.count);
    label *veneers = arena_zeroed(fn->memory, label, fn->source->symbols.count);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_block *source = &fn->blocks.items[id];
        for (uint32_t i = source->first; i < source->end && is_rare_block(fn, id); i++) {
            const machine_instruction *ins = &fn->code.items[i];
            if (is_direct_call(ins) && ++counts[ins->displacement] == 2)
                veneers[ins->displacement] = new_labels(&e->as, 1);
        }
    }
    return veneers;
}

void prepare_emission(emitter *e)
{
    if (!e->job->is_optimizing)
        return;
    e->savings = arena_zeroed(e->as.memory, savings, 1);
    *e->savings = (savings){find_repeated_comparisons(e->fn), choose_call_veneers(e)};
    plan_shared_tails(e);
}
