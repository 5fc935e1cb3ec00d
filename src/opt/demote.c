#include "opt/demote.h"

#include "opt/surgery.h"

typedef struct demotion {
    weft_builder *b;
    const variable_id *variables;
    value_id *map;
    block_id *mapped_in; /* by demoted value: the block in which `map` holds */
    index_vector unset;  /* defined, but not yet set */
} demotion;

block_id *find_homes(const function *fn, const graph_order *order)
{
    block_id *homes = arena_unset(fn->memory, block_id, fn->code.count);
    for (uint32_t i = 0; i < order->count; i++) {
        block_id id = order->preorder[i];
        for (uint32_t k = 0; k < block_at(fn, id)->parameters.count; k++)
            homes[block_parameters(fn, id)[k]] = id;
        for_each_instruction (value, fn, id)
            homes[value] = id;
    }
    return homes;
}

static void define(demotion *d, value_id value, value_id copy)
{
    d->map[value] = copy;
    d->mapped_in[value] = d->b->current;
    if (d->variables[value] != NO_INDEX)
        vector_push(d->b->memory, &d->unset, value);
}

static void set_defined(demotion *d)
{
    for (uint32_t i = 0; i < d->unset.count; i++)
        build_set(d->b, d->variables[d->unset.items[i]], d->map[d->unset.items[i]]);
    d->unset.count = 0;
}

static void get_operands(demotion *d, value_id user)
{
    const function *fn = d->b->fn;
    for (uint32_t i = 0; i < operands_of(fn, instruction_at(fn, user)).count; i++) {
        value_id used = operands_of(fn, instruction_at(fn, user)).items[i];
        if (d->variables[used] != NO_INDEX && d->mapped_in[used] != d->b->current) {
            d->map[used] = build_get(d->b, d->variables[used]);
            d->mapped_in[used] = d->b->current;
        }
    }
}

static bool belongs_to_call(const instruction *ins)
{
    return ins->op == WEFT_OP_RESULT || ins->op == WEFT_OP_CATCH;
}

static void rewrite_block(demotion *d, block_id id)
{
    weft_builder *b = d->b;
    function *fn = b->fn;
    block old = *block_at(fn, id);
    block_at(fn, id)->first = NO_VALUE;
    build_begin(b, id);
    for (uint32_t i = 0; i < old.parameters.count; i++)
        define(d, block_parameters(fn, id)[i], block_parameters(fn, id)[i]);

    /* Gets come first, so that nothing parts a call from what must stand just before it. */
    for (value_id value = old.first; value < old.end; value++) {
        get_operands(d, value);
        if (!op_is(instruction_at(fn, value)->op, IS_FLOATING))
            d->mapped_in[value] = id;
    }
    for (value_id value = old.first; value < old.end; value++) {
        if (op_is(instruction_at(fn, value)->op, IS_FLOATING))
            continue;
        if (!belongs_to_call(instruction_at(fn, value)))
            set_defined(d);
        define(d, value, append_mapped(b, value, d->map));
        erase(fn, value);
    }
    close_block(b, old.first_edge, old.edge_count);

    /* The results of a call that has a handler exist only once it has returned. */
    if (d->unset.count) {
        block_id next = split_edge(b, id, 0);
        set_defined(d);
        build_jump(b, next, NULL);
    }
}

void demote(weft_builder *b, const graph_order *order, const variable_id *variables)
{
    uint32_t count = b->fn->code.count;
    demotion d = {b, variables, arena_zeroed(b->memory, value_id, count),
                  .mapped_in = arena_unset(b->memory, block_id, count)};
    for (uint32_t i = 0; i < order->count; i++)
        rewrite_block(&d, order->reverse_postorder[i]);
}
