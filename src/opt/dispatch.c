/* Threads jumps through a block that only picks a successor by a variable, where the jumping block
 * has just set that variable to a constant. Compilers whose target has no `goto` write every jump
 * in this way:
 *
 *         set $state, 2                               set $state, 2
 *         jump top                            ==>     jump c
 *     top:
 *         switch (get $state), [a, b, c], d
 *
 * The graph may become irreducible. Requires that variables are not yet promoted, so that no
 * parameters need mending. */
#include "opt/passes.h"

/* The `get` by which the block chooses, if it does nothing else; or NO_VALUE. */
static value_id dispatching_get(const function *fn, block_id id)
{
    const block *chooser = block_at(fn, id);
    const instruction *choice = block_terminator(fn, id);
    if (choice->op != WEFT_OP_SWITCH && choice->op != WEFT_OP_BRANCH)
        return NO_VALUE;
    value_id get = choice->operands[0];
    if (chooser->parameters.count > 0 || get < chooser->first || get >= chooser->end ||
        instruction_at(fn, get)->op != WEFT_OP_GET)
        return NO_VALUE;
    for_each_instruction (value, fn, id)
        if (value != get && value + 1 != chooser->end)
            return NO_VALUE;
    return get;
}

static const instruction *constant_set_in(const function *fn, block_id id, variable_id variable)
{
    for (value_id value = block_at(fn, id)->end; value-- > block_at(fn, id)->first;) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op == WEFT_OP_SET && ins->immediate == variable) {
            const instruction *stored = instruction_at(fn, ins->operands[0]);
            return stored->op == WEFT_OP_CONST ? stored : NULL;
        }
    }
    return NULL;
}

static block_id chosen_successor(const function *fn, block_id id, uint32_t index)
{
    const instruction *choice = block_terminator(fn, id);
    uint32_t place = choice->op == WEFT_OP_BRANCH
                         ? index == 0
                         : pool_items(fn, choice->list)[MIN(index, choice->list.count - 1)];
    return block_edges(fn, id)[place].target;
}

static bool is_built(const function *fn, block_id id)
{
    return block_at(fn, id)->end != NO_VALUE;
}

static const uint32_t *count_uses(const function *fn)
{
    uint32_t *counts = arena_zeroed(fn->memory, uint32_t, fn->code.count);
    for (value_id value = 0; value < fn->code.count; value++)
        for_each_operand (operand, fn, instruction_at(fn, value))
            counts[operand]++;
    return counts;
}

function *thread_dispatch(function *fn)
{
    value_id *gets = arena_unset(fn->memory, value_id, fn->blocks.count);
    const uint32_t *use_counts = NULL;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        if (!is_built(fn, id) || block_terminator(fn, id)->op != WEFT_OP_JUMP)
            continue;
        edge *out = block_edges(fn, id);
        value_id *get = &gets[out->target];
        if (*get == NO_INDEX)
            *get = is_built(fn, out->target) ? dispatching_get(fn, out->target) : NO_VALUE;
        const instruction *index =
            *get ? constant_set_in(fn, id, instruction_at(fn, *get)->immediate) : NULL;
        if (!index)
            continue;
        use_counts = use_counts ? use_counts : count_uses(fn);
        if (use_counts[*get] == 1) {
            out->target = chosen_successor(fn, out->target, index->bits[0]);
            fn->facts = NULL;
        }
    }
    return fn;
}
