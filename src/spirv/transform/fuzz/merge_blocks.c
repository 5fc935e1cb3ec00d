/* merge-blocks BLOCK: joins the block with its only successor, whose label goes. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/join.h"

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    return spirv_propose_block(subject, random, spirv_labels_jump, operands);
}

static bool is_named_by_stray_header(fuzz_subject *subject, const spirv_block *head)
{
    const graph_order *order = &spirv_structure_around(subject, head)->structural.order;
    spirv_id tail = spirv_terminator(head)->operands[0];
    for_each_block (block, head->body.function) {
        const spirv_instruction *merge =
            is_reachable(order, block->index) ? NULL : spirv_merge(block);
        if (merge && (merge->operands[0] == tail ||
                      (merge->opcode == SpvOpLoopMerge && merge->operands[1] == tail)))
            return true;
    }
    return false;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *head = spirv_step_block(subject, step, 0);
    const char *reason =
        head ? spirv_join_obstacle(subject->editor, head) : "there is no such block";
    if (!reason && is_named_by_stray_header(subject, head))
        return "an unreachable header names its successor";
    return reason;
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
