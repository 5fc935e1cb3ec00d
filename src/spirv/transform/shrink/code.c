/* Passes on the instructions inside blocks. */
#include "spirv/operands.h"
#include "spirv/transform/shrink/passes.h"

static void visit_code(spirv_reducer *reducer, void (*visit)(spirv_reducer *, spirv_instruction *))
{
    for (uint32_t i = 0; i < reducer->module->functions.count; i++) {
        for_each_block (block, reducer->module->functions.items[i]) {
            const spirv_instruction *end = spirv_exit(block);
            for (spirv_instruction *each = block->body.first->next; each != end; each = each->next)
                visit(reducer, each);
        }
    }
}

static void remove_instruction(spirv_reducer *reducer, spirv_instruction *instruction)
{
    if (spirv_cuts_next(reducer))
        spirv_remove(reducer, instruction, 0);
}

void spirv_remove_code(spirv_reducer *reducer)
{
    visit_code(reducer, remove_instruction);
}

/* What the block has last stored through the load's pointer, or 0. */
static spirv_id stored_value(const spirv_instruction *load)
{
    for (const spirv_instruction *each = load; each; each = each->previous)
        if (each->opcode == SpvOpStore && each->operands[0] == load->operands[0])
            return each->operands[1];
    return 0;
}

static void offer(spirv_reducer *reducer, spirv_instruction *instruction, spirv_id source)
{
    const spirv_instruction *value = spirv_definition(reducer->module, source);
    if (value && value != instruction && value->type == instruction->type &&
        value->opcode != SpvOpFunction && spirv_cuts_next(reducer))
        spirv_remove(reducer, instruction, source);
}

static void forward_value(spirv_reducer *reducer, spirv_instruction *instruction)
{
    if (!instruction->type)
        return;
    if (instruction->opcode == SpvOpLoad)
        offer(reducer, instruction, stored_value(instruction));
    for_each_id (id, reducer->module, instruction)
        offer(reducer, instruction, *id);
}

/* Replaces a result with one of its sources, which shortens a chain that the fault needs whole. */
void spirv_forward_values(spirv_reducer *reducer)
{
    visit_code(reducer, forward_value);
}
