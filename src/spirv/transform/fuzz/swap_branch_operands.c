/* swap-branch-operands BLOCK FRESH: negates a branch's condition, and swaps its arms and weights.
 */
#include "spirv/transform/fuzz/steps.h"

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    if (!spirv_propose_block(subject, random, spirv_labels_branch, operands))
        return false;
    spirv_propose_fresh(subject, operands, 1);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *block = spirv_step_block(subject, step, 0);
    if (!block || !spirv_ends_in(block, SpvOpBranchConditional))
        return "there is no such block that ends in OpBranchConditional";
    return spirv_fresh_obstacle(subject, step, 1);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *block = spirv_step_block(subject, step, 0);
    spirv_instruction *branch = spirv_terminator(block);
    spirv_id boolean = spirv_definition(subject->module, branch->operands[0])->type;
    spirv_insert_before(spirv_exit(block), SPIRV_NEW(subject->module, SpvOpLogicalNot, boolean,
                                                     spirv_step_fresh(step), branch->operands[0]));
    branch->operands[0] = spirv_step_fresh(step);
    for (uint32_t i = 1; i < branch->count; i += 2)
        SWAP(branch->operands[i], branch->operands[i + 1]);
}

const transformation spirv_step_swap_branch_operands = {
    .name = "swap-branch-operands",
    .operand_count = 2,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
