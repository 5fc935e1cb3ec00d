#include "spirv/transform/fuzz/region.h"

enum { MOST_PROPOSED_STRIDES = 4 };

/* The next block on the path, or NULL. */
static spirv_block *stride_from(fuzz_subject *subject, const spirv_block *block)
{
    if (spirv_merge(block))
        return subject->editor->is_structured
                   ? spirv_block_of(subject->module, spirv_merge(block)->operands[0])
                   : NULL;
    if (!spirv_ends_in(block, SpvOpBranch))
        return NULL;
    const spirv_structure *structure = spirv_structure_around(subject, block);
    spirv_block *next = spirv_block_of(subject->module, spirv_terminator(block)->operands[0]);
    uint32_t back_edges = subject->editor->is_structured && spirv_heads(next, SpvOpLoopMerge);
    bool is_own = !spirv_is_join(structure, next->index);
    bool is_forward = !is_retreating(&structure->structural.order, block->index, next->index);
    return is_own && is_forward && spirv_predecessor_count(structure, next->index) == 1 + back_edges
               ? next
               : NULL;
}

bool spirv_propose_region(fuzz_subject *subject, random_source *random, index_vector *operands,
                          spirv_block **first, spirv_block **last)
{
    *first = *last = spirv_propose_block(subject, random, spirv_labels_any_block, operands);
    if (spirv_liveness_obstacle(subject, *first))
        return false;
    for (uint32_t left = random_below(random, MOST_PROPOSED_STRIDES); left > 0; left--)
        *last = stride_from(subject, *last) ? stride_from(subject, *last) : *last;
    spirv_propose(subject, operands, (*last)->id);
    return true;
}

const char *spirv_region_obstacle(fuzz_subject *subject, const spirv_block *first,
                                  const spirv_block *last)
{
    const char *reason = spirv_liveness_obstacle(subject, first);
    if (reason)
        return reason;
    const spirv_block *reached = first;
    while (reached && reached != last)
        reached = stride_from(subject, reached);
    if (!reached)
        return "no path at one level leads from the first block to the last";
    const spirv_instruction *start = spirv_first_movable(subject->module, first);
    if (start == spirv_exit(last))
        return "there is nothing in the region";
    reason = spirv_liveness_obstacle(subject, last);
    if (!reason)
        reason = spirv_cut_obstacle(subject, start);
    return reason ? reason : spirv_cut_obstacle(subject, spirv_exit(last));
}

bool spirv_is_within(const spirv_structure *structure, const spirv_block *first,
                     const spirv_block *last, const spirv_block *block)
{
    const dominator_tree *tree = &structure->structural.dominators;
    return block != first && dominates(tree, first->index, block->index) &&
           (block == last || !dominates(tree, last->index, block->index));
}
