/* Jump threading: edges skip the blocks that do nothing, and blocks that only return are shared.
 *
 * Requires an allocated function, where it is known which edges needed no moves. A table of targets
 * may be applied again after the layout has changed. */
#include "codegen/stages.h"

#include "base/map.h"
#include "graph/forwarding.h"

static bool does_nothing(const machine_instruction *ins)
{
    return ins->opcode == MACHINE_NOP || (ins->opcode == MACHINE_MOVE && ins->def == ins->uses[0]);
}

/* NULL if no instruction of the block does anything. */
static const machine_instruction *first_work(const machine_function *fn, block_id id)
{
    for (uint32_t i = fn->blocks.items[id].first; i < fn->blocks.items[id].end; i++)
        if (!does_nothing(&fn->code.items[i]))
            return &fn->code.items[i];
    return NULL;
}

/* The results are in their places by now, so returns differ in nothing else. */
static uint64_t kind_of_return(const machine_instruction *ins)
{
    return (uint64_t)(uint32_t)ins->immediate << 32 | (ins->flags & TEARS_DOWN_FRAME);
}

block_id *find_forwarding(const machine_function *fn)
{
    block_id *next = arena_unset(fn->memory, block_id, fn->blocks.count);
    number_map first_returns = {0};
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_instruction *work = first_work(fn, id);
        if (!work || work->opcode == MACHINE_JUMP) {
            if (fn->blocks.items[id].edge_count > 0)
                next[id] = machine_edges(fn, id)[0].target;
        } else if (work->opcode == MACHINE_RETURN) {
            block_id *first = number_map_at(fn->memory, &first_returns, kind_of_return(work));
            next[id] = *first;
            *first = MIN(*first, id);
        }
    }
    return forwarding_targets(fn->memory, fn->blocks.count, next);
}

static void redirect_edges(machine_function *fn, block_id id, const block_id *targets)
{
    edge *edges = machine_edges(fn, id);
    for (uint32_t i = 0; i < fn->blocks.items[id].edge_count; i++)
        edges[i].target = targets[edges[i].target];
}

/* Whether the block at this place of the layout runs on into the next, with no jump to redirect. */
static bool falls_into_next(const machine_function *fn, uint32_t place)
{
    block_id id = fn->layout[place];
    const machine_block *source = &fn->blocks.items[id];
    bool has_terminator = source->first < source->end &&
                          is_machine_terminator(fn->code.items[source->end - 1].opcode);
    return !has_terminator && source->edge_count == 1 && place + 1 < fn->blocks.count &&
           machine_edges(fn, id)[0].target == fn->layout[place + 1];
}

uint32_t apply_forwarding(machine_function *fn, const block_id *targets)
{
    uint32_t forwarded_count = 0;
    uint32_t emitting_count = 0;
    bool is_fallen_into = true;
    for (uint32_t place = 0; place < fn->blocks.count; place++) {
        block_id id = fn->layout[place];
        machine_block *current = &fn->blocks.items[id];
        bool is_forwarded = targets[id] != id;
        current->is_skipped = is_forwarded && !is_fallen_into;
        current->number = emitting_count;
        emitting_count += !current->is_skipped;
        forwarded_count += is_forwarded;

        /* A return that stands in for a hot one is hot. */
        if (is_forwarded && current->edge_count == 0)
            fn->blocks.items[targets[id]].is_cold &= current->is_cold;

        is_fallen_into = !current->is_skipped && falls_into_next(fn, place);
        if (!is_fallen_into)
            redirect_edges(fn, id, targets);
    }
    return forwarded_count;
}
