/* Orders the blocks of a machine function.
 *
 * Requires frequencies and probabilities. Changes only the order: jumps are added and dropped at
 * emission. Blocks that jump threading has emptied take no part, and go last. */
#include "codegen/stages.h"

#include "graph/chains.h"

typedef enum section { SECTION_HOT, SECTION_COLD, SECTION_SKIPPED, SECTION_COUNT } section;

static section section_of(const machine_function *fn, block_id id, bool exiles_cold)
{
    const machine_block *placed = &fn->blocks.items[id];
    if (placed->is_skipped)
        return SECTION_SKIPPED;
    return exiles_cold && placed->is_cold && id != ENTRY_BLOCK ? SECTION_COLD : SECTION_HOT;
}

/* Each section keeps its order. */
static block_id *sort_by_section(const machine_function *fn, const block_id *order,
                                 bool exiles_cold)
{
    block_id *sorted = arena_array(fn->memory, block_id, fn->blocks.count);
    uint32_t count = 0;
    for (section next = SECTION_HOT; next < SECTION_COUNT && count < fn->blocks.count; next++)
        for (uint32_t i = 0; i < fn->blocks.count; i++)
            if (section_of(fn, order[i], exiles_cold) == next)
                sorted[count++] = order[i];
    return sorted;
}

static block_id *source_order(const machine_function *fn)
{
    block_id *order = arena_array(fn->memory, block_id, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++)
        order[id] = id;
    return order;
}

/* An edge weighs its source's frequency times its probability. Parallel edges count as one. */
static block_id *chain_order(const machine_function *fn)
{
    adjacency successors = {arena_array(fn->memory, uint32_t, fn->blocks.count + 1),
                            arena_array(fn->memory, uint32_t, fn->edges.count)};
    float *weights = arena_zeroed(fn->memory, float, fn->edges.count);
    uint32_t *latest_edge_to = arena_unset(fn->memory, uint32_t, fn->blocks.count);
    uint32_t count = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_block *source = &fn->blocks.items[id];
        successors.starts[id] = count;
        for (uint32_t i = 0; i < source->edge_count && !source->is_skipped; i++) {
            edge out = machine_edges(fn, id)[i];
            uint32_t *number = &latest_edge_to[out.target];
            if (*number == NO_INDEX || *number < successors.starts[id]) {
                *number = count++;
                successors.items[*number] = out.target;
            }
            weights[*number] += source->frequency * MAX(out.probability, 0);
        }
    }
    successors.starts[fn->blocks.count] = count;
    graph flow = graph_new(fn->memory, fn->blocks.count, ENTRY_BLOCK, successors);
    return graph_chain_order(fn->memory, &flow, weights);
}

/* Chains alone would put a cold block as soon as its predecessors are placed, in the midst of hot
 * code. So Pettis-Hansen is followed by exile. */
void lay_out_blocks(machine_function *fn, weft_layout method)
{
    bool has_choice = method == WEFT_LAYOUT_PETTIS_HANSEN && fn->blocks.count > 2;
    const block_id *order = has_choice ? chain_order(fn) : source_order(fn);
    fn->layout = sort_by_section(fn, order, method != WEFT_LAYOUT_SOURCE);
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

/* Chains must see the forwarded edges, and forwarding must see the final order, to know which
 * blocks are fallen into. So for chains it is applied twice. */
uint32_t forward_and_lay_out(machine_function *fn, const block_id *targets, weft_layout method)
{
    targets = targets ? targets : source_order(fn);
    if (method == WEFT_LAYOUT_PETTIS_HANSEN) {
        mark_rare_blocks(fn);
        lay_out_blocks(fn, WEFT_LAYOUT_SOURCE);
        apply_forwarding(fn, targets);
    }
    lay_out_blocks(fn, method);
    return apply_forwarding(fn, targets);
}
