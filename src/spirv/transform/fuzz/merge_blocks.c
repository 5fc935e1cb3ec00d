/* merge-blocks BLOCK: joins the block with its only successor, whose label goes. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/join.h"

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    return spirv_propose_block(subject, random, spirv_labels_jump, operands);
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *head = spirv_step_block(subject, step, 0);
    return head ? spirv_join_obstacle(subject->editor, head) : "there is no such block";
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_block *head = spirv_step_block(subject, step, 0);
    spirv_succeed(subject->editor, head, spirv_join(subject->editor, head));
    spirv_drop_orphans(subject->module);
}

const transformation spirv_step_merge_blocks = {
    .name = "merge-blocks",
    .operand_count = 1,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
