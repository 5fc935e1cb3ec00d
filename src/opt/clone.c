#include "opt/clone.h"

#include "opt/demote.h"
#include "opt/surgery.h"

bool *find_outliving_values(const function *fn, const analysis *facts, uint32_t *regions)
{
    const block_id *homes = find_homes(fn, &facts->order);
    bool *outlives = arena_zeroed(fn->memory, bool, fn->code.count);
    bool *is_stuck = arena_zeroed(fn->memory, bool, fn->blocks.count); /* by region */
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.preorder[i];
        for_each_instruction (value, fn, id) {
            for_each_operand (used, fn, instruction_at(fn, value)) {
                uint32_t region = homes[used] == NO_BLOCK ? NO_INDEX : regions[homes[used]];
                if (region == NO_INDEX || region == regions[id])
                    continue;
                outlives[used] = type_of(fn, used) != TYPE_NONE;
                is_stuck[region] |= !outlives[used];
            }
        }
    }
    for (block_id id = 0; id < fn->blocks.count; id++)
        if (regions[id] != NO_INDEX && is_stuck[regions[id]])
            regions[id] = NO_INDEX;
    return outlives;
}

cloner cloner_new(function *fn, const analysis *facts, const bool *outlives)
{
    weft_builder *b = builder_resume(fn);
    variable_id *variables = arena_unset(fn->memory, variable_id, fn->code.count);
    uint32_t former_count = fn->variable_types.count;
    for (value_id value = 0; value < fn->code.count; value++)
        if (outlives[value])
            variables[value] = build_variable(b, type_of(fn, value));
    if (fn->variable_types.count > former_count)
        demote(b, &facts->order, variables);
    return (cloner){b, arena_zeroed(fn->memory, value_id, fn->code.count),
                    arena_zeroed(fn->memory, block_id, fn->blocks.count), fn->blocks.count};
}

static block_id add_twin(const cloner *c, block_id id)
{
    const function *fn = c->b->fn;
    uint32_t count = block_at(fn, id)->parameters.count;
    uint8_t *types = arena_array(fn->memory, uint8_t, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = type_of(fn, block_parameters(fn, id)[i]);
    block_id twin = build_block(c->b, types, count);
    block_at(fn, twin)->is_cold = block_at(fn, id)->is_cold;
    for (uint32_t i = 0; i < count; i++)
        c->copies[block_parameters(fn, id)[i]] = block_parameters(fn, twin)[i];
    return twin;
}

static void fill_twin(const cloner *c, block_id id, block_id entrance, block_id first_twin)
{
    weft_builder *b = c->b;
    function *fn = b->fn;
    build_begin(b, c->twins[id]);
    for_each_instruction (value, fn, id)
        c->copies[value] = append_mapped(b, value, c->copies);
    close_block(b, fn->edges.count, block_at(fn, id)->edge_count);
    for (uint32_t i = 0; i < block_at(fn, id)->edge_count; i++) {
        edge out = block_edges(fn, id)[i];
        if (out.target < c->block_count && out.target != entrance &&
            c->twins[out.target] >= first_twin)
            out.target = c->twins[out.target];
        vector_push(fn->memory, &fn->edges, out);
    }
}

block_id clone_region(const cloner *c, const block_id *blocks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        c->twins[blocks[i]] = add_twin(c, blocks[i]);
    for (uint32_t i = 0; i < count; i++)
        fill_twin(c, blocks[i], blocks[0], c->twins[blocks[0]]);
    return c->twins[blocks[0]];
}

void redirect(const function *fn, block_id source, block_id from, block_id to)
{
    for (uint32_t i = 0; i < block_at(fn, source)->edge_count; i++)
        if (block_edges(fn, source)[i].target == from)
            block_edges(fn, source)[i].target = to;
}
