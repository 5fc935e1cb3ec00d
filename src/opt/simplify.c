/* Replaces the parameters that only ever get one value, and removes dead code. A copy does the
 * rest. If the function is fresh from one, another can only find what the replacements bring about,
 * and is made only where those are used often. */
#include "opt/copy.h"
#include "opt/passes.h"

#include <math.h>

/* Shortens the path on the way. */
static value_id resolve(value_id *substitutes, value_id value)
{
    while (substitutes[value]) {
        value_id next = substitutes[value];
        if (substitutes[next])
            substitutes[value] = substitutes[next];
        value = next;
    }
    return value;
}

/* The one value other than itself that the parameter is given, or NO_VALUE. */
static value_id sole_argument(const function *fn, value_id *substitutes, value_id parameter)
{
    const instruction *ins = instruction_at(fn, parameter);
    value_id sole = NO_VALUE;
    for_each_neighbour (predecessor, fn->facts->flow.predecessors, ins->block) {
        const value_id *arguments = pool_items(fn, block_terminator(fn, predecessor)->list);
        value_id argument = resolve(substitutes, arguments[ins->immediate]);
        if (argument == parameter || argument == sole)
            continue;
        if (sole)
            return NO_VALUE;
        sole = argument;
    }
    return sole;
}

static uint32_t find_substitutes(function *fn, value_id *substitutes)
{
    const graph_order *order = &known_facts(fn)->order;
    uint32_t found = 0;
    for (uint32_t i = 1; i < order->count; i++) {
        block_id id = order->reverse_postorder[i];
        for (uint32_t k = 0; k < block_at(fn, id)->parameters.count; k++) {
            value_id parameter = block_parameters(fn, id)[k];
            if (!substitutes[parameter]) {
                substitutes[parameter] = sole_argument(fn, substitutes, parameter);
                found += substitutes[parameter] != NO_VALUE;
            }
        }
    }
    return found;
}

float substitute(function *fn, value_id *substitutes)
{
    float uses = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const block *each = block_at(fn, id);
        for (value_id value = each->first; value < each->end; value++) {
            instruction *ins = instruction_at(fn, value);
            if (!(op_is(ins->op, HAS_LIST) | substitutes[fixed_operand_or_none(ins, 0)] |
                  substitutes[fixed_operand_or_none(ins, 1)] |
                  substitutes[fixed_operand_or_none(ins, 2)]))
                continue;
            value_id *operands =
                op_is(ins->op, HAS_LIST) ? pool_items(fn, ins->list) : ins->operands;
            for (uint32_t i = 0; i < operands_of(fn, ins).count; i++) {
                if (!substitutes[operands[i]])
                    continue;
                operands[i] = resolve(substitutes, operands[i]);
                if (!op_is(ins->op, HAS_LIST))
                    uses += instruction_at(fn, operands[i])->op == WEFT_OP_CONST ? INFINITY
                                                                                 : each->frequency;
            }
        }
    }
    return uses;
}

function *simplify(function *fn)
{
    enum { MOST_COPIES = 2, MOST_ROUNDS = 4 };
    for (uint32_t copies = 0; copies < MOST_COPIES; copies++) {
        value_id *substitutes = arena_zeroed(fn->memory, value_id, fn->code.count);
        uint32_t rounds = 0;
        while (rounds < MOST_ROUNDS && find_substitutes(fn, substitutes) > 0)
            rounds++;
        if (fn->is_numbered && (rounds == 0 || !is_worth_a_copy(fn, substitute(fn, substitutes))))
            break;

        copier c = copier_new(fn);
        c.substitutes = substitutes;
        while (copy_next_block(&c))
            for_each_instruction (value, fn, c.block)
                copy_instruction(&c, value);
        fn = finish_copy(&c);
    }
    remove_dead_code(fn);
    return fn;
}
