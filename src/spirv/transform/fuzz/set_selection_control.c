/* set-selection-control HEADER CONTROL: sets a selection's control to None, Flatten or DontFlatten,
 * which are 0, 1 and 2. */
#include "spirv/transform/fuzz/steps.h"

enum { CONTROL_COUNT = SpvSelectionControlDontFlattenMask + 1 };

static bool labels_selection(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpLabel &&
           spirv_heads(instruction->list->block, SpvOpSelectionMerge);
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_block *header = spirv_propose_block(subject, random, labels_selection, operands);
    if (!header)
        return false;
    uint32_t change = 1 + random_below(random, CONTROL_COUNT - 1);
    spirv_propose(subject, operands, (spirv_merge(header)->operands[1] + change) % CONTROL_COUNT);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *header = spirv_step_block(subject, step, 0);
    if (!header || !spirv_heads(header, SpvOpSelectionMerge))
        return "there is no such selection header";
    return step.operands[1] < CONTROL_COUNT ? NULL : "the control is not 0, 1 or 2";
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_merge(spirv_step_block(subject, step, 0))->operands[1] = step.operands[1];
}

const transformation spirv_step_set_selection_control = {
    .name = "set-selection-control",
    .operand_count = 2,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
