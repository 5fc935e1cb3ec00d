/* Removes what no effect depends on, cycles of parameters included. */
#include "opt/passes.h"

typedef struct marker {
    function *fn;
    const analysis *facts;
    bool *is_live;
    index_vector work; /* live values whose operands are yet to be marked */
} marker;

static void mark(marker *m, value_id value)
{
    if (m->is_live[value])
        return;
    m->is_live[value] = true;
    vector_push(m->fn->memory, &m->work, value);
}

static void mark_sources(marker *m, value_id value)
{
    const function *fn = m->fn;
    const instruction *ins = instruction_at(fn, value);
    if (ins->op != WEFT_OP_PARAMETER) {
        for_each_operand (operand, fn, ins)
            mark(m, operand);
        return;
    }
    for_each_neighbour (predecessor, m->facts->flow.predecessors, ins->block)
        mark(m, pool_items(fn, block_terminator(fn, predecessor)->list)[ins->immediate]);
}

static void mark_effects(marker *m, block_id id)
{
    for_each_instruction (value, m->fn, id) {
        const instruction *ins = instruction_at(m->fn, value);
        if (!has_effect(ins) && ins->op != WEFT_OP_RESULT)
            continue;
        m->is_live[value] = true;
        if (ins->op != WEFT_OP_JUMP)
            mark_sources(m, value);
    }
    while (m->work.count > 0)
        mark_sources(m, vector_pop(&m->work));
}

/* Keeps the items of a list that stand where the block has a live parameter. */
static void keep_live(const marker *m, block_id id, pool_list *list)
{
    value_id *items = pool_items(m->fn, *list);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (m->is_live[block_parameters(m->fn, id)[i]])
            items[kept++] = items[i];
    list->count = kept;
}

static void sweep_parameters(const marker *m, block_id id)
{
    function *fn = m->fn;
    pool_list *parameters = &block_at(fn, id)->parameters;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < parameters->count; i++) {
        value_id parameter = block_parameters(fn, id)[i];
        if (m->is_live[parameter])
            instruction_at(fn, parameter)->immediate = kept++;
        else
            *instruction_at(fn, parameter) = (instruction){.op = WEFT_OP_NOP};
    }
    if (kept == parameters->count)
        return;
    for_each_neighbour (predecessor, m->facts->flow.predecessors, id)
        keep_live(m, id, &block_terminator(fn, predecessor)->list);
    keep_live(m, id, parameters);
}

void remove_dead_code(function *fn)
{
    marker m = {fn, known_facts(fn), .is_live = arena_zeroed(fn->memory, bool, fn->code.count)};
    const graph_order *order = &m.facts->order;
    for (uint32_t i = 0; i < order->count; i++)
        mark_effects(&m, order->reverse_postorder[i]);
    for (uint32_t i = 0; i < order->count; i++) {
        block_id id = order->reverse_postorder[i];
        for_each_instruction (value, fn, id)
            if (!m.is_live[value])
                *instruction_at(fn, value) = (instruction){.op = WEFT_OP_NOP};
        if (id != ENTRY_BLOCK)
            sweep_parameters(&m, id);
    }
}
