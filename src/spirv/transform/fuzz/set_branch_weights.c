/* set-branch-weights BLOCK TRUE FALSE: gives the arms of a branch these weights. */
#include "spirv/transform/fuzz/steps.h"

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    static const uint32_t weights[] = {0, 1, 2, 10, 1000, INT32_MAX};
    if (!spirv_propose_block(subject, random, spirv_labels_branch, operands))
        return false;
    for (uint32_t arm = 0; arm < 2; arm++)
        spirv_propose(subject, operands, weights[random_below(random, COUNT_OF(weights))]);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *block = spirv_step_block(subject, step, 0);
    if (!block || !spirv_ends_in(block, SpvOpBranchConditional))
        return "there is no such block that ends in OpBranchConditional";
    uint64_t sum = (uint64_t)step.operands[1] + step.operands[2];
    return sum == 0 || sum > UINT32_MAX ? "the weights must add up to a number of 32 bits above 0"
                                        : NULL;
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_instruction *branch = spirv_terminator(spirv_step_block(subject, step, 0));
    const uint32_t operands[] = {branch->operands[0], branch->operands[1], branch->operands[2],
                                 step.operands[1], step.operands[2]};
    spirv_set_operands(subject->module, branch, operands, COUNT_OF(operands));
}

const transformation spirv_step_set_branch_weights = {
    .name = "set-branch-weights",
    .operand_count = 3,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
