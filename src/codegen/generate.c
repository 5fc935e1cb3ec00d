#include "codegen/generate.h"

#include "codegen/stages.h"

static block_id *forward_nothing(const machine_function *fn)
{
    block_id *targets = arena_array(fn->memory, block_id, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++)
        targets[id] = id;
    return targets;
}

/* A block is as good as cold if its loop, or the function, seldom passes through it. */
static void mark_rare_blocks(machine_function *fn)
{
    const float rarity = 0.003F;

    for (block_id id = 0; id < fn->blocks.count; id++) {
        machine_block *each = &fn->blocks.items[id];
        float usual = each->loop == NO_BLOCK ? 1 : fn->blocks.items[each->loop].frequency;
        each->is_cold |= each->frequency < rarity * MAX(usual, 1);
    }
}

/* Jumps are threaded before the layout, so that empty blocks take no part in it. */
static void order_blocks(compilation *job, machine_function *fn)
{
    weft_layout method = is_enabled(job, PASS_LAYOUT) ? job->layout : WEFT_LAYOUT_SOURCE;
    if (!job->is_optimizing && method == WEFT_LAYOUT_PETTIS_HANSEN)
        method = WEFT_LAYOUT_EXILE;
    const block_id *targets =
        is_enabled(job, PASS_THREAD) ? find_forwarding(fn) : forward_nothing(fn);
    if (method == WEFT_LAYOUT_PETTIS_HANSEN) {
        mark_rare_blocks(fn);
        lay_out_blocks(fn, WEFT_LAYOUT_SOURCE);
        apply_forwarding(fn, targets);
    }
    lay_out_blocks(fn, method);
    job->threaded_blocks += apply_forwarding(fn, targets);
}

weft_error *generate_code(compilation *job, function *fn, machine_code *code)
{
    analysis facts = fn->facts ? *fn->facts : analyze_frequencies(fn);
    const machine_function *selected = select_instructions(job, fn, &facts);
    machine_function *allocated = allocate_registers(selected, job->is_optimizing);
    weft_error *error = job->is_checking ? check_allocation(selected, allocated) : NULL;
    if (error)
        return error;
    order_blocks(job, allocated);
    *code = emit_code(job, allocated);
    return NULL;
}
