/* SPV_KHR_maximal_reconvergence: in all that such an entry point calls, paths part only toward
 * distinct blocks, and meet only where the structure says that they do. */

#include "spirv/check/checker.h"

/* Loop headers, merge blocks, continue targets and the targets of switches. */
static bitset meeting_points(spirv_checker *checker, const spirv_cfg *cfg)
{
    bitset points = bitset_new(&checker->memory, cfg->flow.node_count);
    for (uint32_t node = 0; node < cfg->flow.node_count; node++) {
        const spirv_instruction *merge = spirv_merge(cfg->blocks[node]);
        if (merge)
            bitset_add(points, spirv_node_of(checker->module, merge->operands[0]));
        if (merge && merge->opcode == SpvOpLoopMerge) {
            bitset_add(points, node);
            bitset_add(points, spirv_node_of(checker->module, merge->operands[1]));
        }
        if (spirv_terminator(cfg->blocks[node])->opcode == SpvOpSwitch) {
            for_each_neighbour (target, cfg->flow.successors, node)
                bitset_add(points, target);
        }
    }
    return points;
}

void spirv_check_reconvergence(spirv_checker *checker)
{
    bitset points = meeting_points(checker, &checker->cfg);
    for_each_block (block, checker->function) {
        const spirv_instruction *branch = spirv_terminator(block);
        if (branch->opcode == SpvOpBranchConditional && branch->operands[1] == branch->operands[2])
            reject(checker, branch,
                   "both labels are %s; under MaximallyReconvergesKHR they must differ",
                   NAME(branch->operands[1]));
        if (adjacency_count(checker->cfg.flow.predecessors, block->index) > 1 &&
            !bitset_has(points, block->index))
            reject(checker, block->body.first,
                   "block %s has several predecessors; under MaximallyReconvergesKHR only a loop "
                   "header, a merge block, a continue target or a case may",
                   NAME(block->id));
    }
}
