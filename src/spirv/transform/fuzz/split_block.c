/* split-block ID OFFSET FRESH: starts a new block at the instruction that stands OFFSET places
 * after the definition of ID. */
#include "spirv/transform/fuzz/steps.h"

static bool may_start_block(const spirv_instruction *instruction)
{
    return instruction->opcode != SpvOpLabel && instruction->opcode != SpvOpVariable &&
           instruction->opcode != SpvOpPhi;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *anchor = spirv_draw(subject, random, may_start_block);
    if (!anchor)
        return false;
    uint32_t offset = 0;
    for (; !anchor->result; anchor = anchor->previous)
        offset++;
    spirv_propose(subject, operands, anchor->result);
    spirv_propose(subject, operands, offset);
    spirv_propose_fresh(subject, operands, 1);
    return true;
}

static spirv_instruction *place_of(const fuzz_subject *subject, fuzz_step step)
{
    spirv_instruction *place = spirv_definition(subject->module, step.operands[0]);
    for (uint32_t left = step.operands[1]; place && left > 0; left--)
        place = place->next;
    return place && place->list->block ? place : NULL;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_instruction *place = place_of(subject, step);
    if (!place)
        return "no block has such an instruction";
    const char *reason = spirv_cut_obstacle(subject, place);
    return reason ? reason : spirv_fresh_obstacle(subject, step, 1);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_cut(subject, place_of(subject, step), spirv_step_fresh(step));
}

const transformation spirv_step_split_block = {
    .name = "split-block",
    .operand_count = 3,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
