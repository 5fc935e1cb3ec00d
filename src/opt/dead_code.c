/* Removes what no effect depends on, cycles of parameters included.
 *
 * A walk from the last instruction to the first meets each value after its users, and so needs no
 * list of work. Only a loop's parameter can make live what the walk has already passed. */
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

static value_id argument_for(const function *fn, const instruction *parameter, block_id source)
{
    return pool_items(fn, block_terminator(fn, source)->list)[parameter->immediate];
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
        mark(m, argument_for(fn, ins, predecessor));
}

static void mark_block(marker *m, block_id id)
{
    const function *fn = m->fn;
    bool *is_live = m->is_live;
    for (value_id value = block_at(fn, id)->end, first = block_at(fn, id)->first;
         value-- > first;) {
        const instruction *ins = instruction_at(fn, value);
        bool is_needed = is_live[value] | has_effect(ins) | (ins->op == WEFT_OP_RESULT);
        is_live[value] = is_needed;
        if (op_is(ins->op, HAS_LIST) & is_needed & (ins->op != WEFT_OP_JUMP))
            for_each_operand (operand, fn, ins)
                is_live[operand] = true;
        for (uint32_t i = 0; i < COUNT_OF(ins->operands); i++)
            is_live[fixed_operand_or_none(ins, i) * is_needed] = true;
    }

    for (uint32_t i = 0; i < block_at(fn, id)->parameters.count; i++) {
        value_id parameter = block_parameters(fn, id)[i];
        if (!is_live[parameter])
            continue;
        for_each_neighbour (predecessor, m->facts->flow.predecessors, id) {
            value_id argument = argument_for(fn, instruction_at(fn, parameter), predecessor);
            if (is_retreating(&m->facts->order, predecessor, id))
                mark(m, argument);
            else
                is_live[argument] = true;
        }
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
    for (uint32_t i = order->count; i-- > 0;)
        mark_block(&m, order->reverse_postorder[i]);
    for (value_id value = 0; value < fn->code.count; value++)
        if (!(m.is_live[value] | op_is(fn->code.items[value].op, IS_FLOATING)))
            fn->code.items[value] = (instruction){.op = WEFT_OP_NOP};
    for (uint32_t i = 1; i < order->count; i++)
        sweep_parameters(&m, order->reverse_postorder[i]);
}
