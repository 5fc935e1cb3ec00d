/* Lets a jump take the branch of the block that it goes to, if that block does nothing else.
 *
 *     yes:    jump merge(1)                       yes:    jump then
 *     other:  jump merge(%less)           =>      other:  branch %less, then, else
 *     merge(%p):  branch %p, then, else
 *
 * An inlined predicate ends like that, and so does a test that a front end builds from several.
 * The block may also compare its parameter with a constant; then only constants go past it.
 *
 * Nothing else may use the parameter, so no value needs mending. Requires dead code to be gone, and
 * works in place. */
#include "opt/passes.h"
#include "opt/surgery.h"

typedef struct lone_test {
    block_id block;
    value_id parameter;
    value_id condition; /* the parameter, or its comparison */
} lone_test;

static bool find_lone_test(const function *fn, block_id id, lone_test *found)
{
    const block *merge = block_at(fn, id);
    if (id == ENTRY_BLOCK || merge->parameters.count != 1 || merge->end == NO_VALUE ||
        block_terminator(fn, id)->op != WEFT_OP_BRANCH)
        return false;
    *found = (lone_test){id, block_parameters(fn, id)[0], block_terminator(fn, id)->operands[0]};
    for_each_instruction (value, fn, id)
        if (value + 1 < merge->end && value != found->condition &&
            instruction_at(fn, value)->op != WEFT_OP_NOP)
            return false;
    const instruction *test = instruction_at(fn, found->condition);
    return found->condition == found->parameter ||
           ((test->op == WEFT_OP_EQ || test->op == WEFT_OP_NE) &&
            test->operands[0] == found->parameter &&
            is_scalar_constant(instruction_at(fn, test->operands[1])));
}

/* Up to two. */
static uint8_t *count_uses(const function *fn, const graph_order *order)
{
    uint8_t *uses = arena_zeroed(fn->memory, uint8_t, fn->code.count);
    for (uint32_t i = 0; i < order->count; i++)
        for_each_instruction (value, fn, order->preorder[i])
            for_each_operand (operand, fn, instruction_at(fn, value))
                uses[operand] = uses[operand] ? 2 : 1;
    return uses;
}

static bool holds_for(const function *fn, const lone_test *test, uint64_t argument)
{
    const instruction *condition = instruction_at(fn, test->condition);
    if (test->condition == test->parameter)
        return argument != 0;
    return (argument == constant_bits(instruction_at(fn, condition->operands[1]))) ==
           (condition->op == WEFT_OP_EQ);
}

static void pass_test(weft_builder *b, const lone_test *test, block_id source)
{
    function *fn = b->fn;
    const instruction *jump = block_terminator(fn, source);
    value_id argument = pool_items(fn, jump->list)[0];
    edge edges[] = {block_edges(fn, test->block)[0], block_edges(fn, test->block)[1]};
    if (is_scalar_constant(instruction_at(fn, argument))) {
        bool holds = holds_for(fn, test, constant_bits(instruction_at(fn, argument)));
        replace_with_jump(b, source, edges[!holds].target, (pool_list){0});
    } else if (test->condition == test->parameter) {
        replace_terminator(b, source, (instruction){WEFT_OP_BRANCH, .operands = {argument}}, edges,
                           2);
    }
}

/* Later blocks go first, so that a test moves up through a nest of merges. */
function *thread_branches(function *fn)
{
    lone_test test;
    block_id id = 0;
    while (id < fn->blocks.count && !find_lone_test(fn, id, &test))
        id++;
    if (id == fn->blocks.count)
        return fn;

    const analysis *facts = known_facts(fn);
    const uint8_t *uses = count_uses(fn, &facts->order);
    weft_builder *b = NULL;
    for (uint32_t i = facts->order.count; i-- > 0;) {
        id = facts->order.reverse_postorder[i];
        if (!find_lone_test(fn, id, &test) || is_loop_header(&facts->loops, id) ||
            uses[test.parameter] != 1 || uses[test.condition] != 1)
            continue;
        b = b ? b : builder_resume(fn);
        for_each_neighbour (predecessor, facts->flow.predecessors, id)
            pass_test(b, &test, predecessor);
    }
    return fn;
}
