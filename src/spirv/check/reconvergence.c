/* SPV_KHR_maximal_reconvergence: in all that such an entry point calls, paths part only toward
 * distinct blocks, and meet only where the structure says that they do. */

#include "spirv/check/checker.h"

typedef struct call_walk {
    spirv_checker *checker;
    bitset found; /* by id */
    VECTOR(const spirv_function *) pending;
} call_walk;

static void discover(call_walk *walk, spirv_id id)
{
    const spirv_instruction *function =
        spirv_definition_as(walk->checker->module, id, SpvOpFunction);
    if (function && function->list->function->first && bitset_insert(walk->found, id))
        vector_push(&walk->checker->memory, &walk->pending, function->list->function);
}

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

static void check_function(call_walk *walk, const spirv_function *function)
{
    spirv_checker *checker = walk->checker;
    spirv_cfg cfg = spirv_cfg_new(&checker->memory, checker->module, function, SPIRV_BRANCH_EDGES);
    bitset points = meeting_points(checker, &cfg);
    for_each_block (block, function) {
        const spirv_instruction *branch = spirv_terminator(block);
        if (branch->opcode == SpvOpBranchConditional && branch->operands[1] == branch->operands[2])
            reject(checker, branch,
                   "both labels are %s; under MaximallyReconvergesKHR they must differ",
                   NAME(branch->operands[1]));
        if (adjacency_count(cfg.flow.predecessors, block->index) > 1 &&
            !bitset_has(points, block->index))
            reject(checker, block->body.first,
                   "block %s has several predecessors; under MaximallyReconvergesKHR only a loop "
                   "header, a merge block, a continue target or a case may",
                   NAME(block->id));
        for_each_in_list (instruction, &block->body) {
            if (instruction->opcode == SpvOpFunctionCall)
                discover(walk, instruction->operands[0]);
        }
    }
}

void spirv_check_reconvergence(spirv_checker *checker)
{
    const spirv_module *module = checker->module;
    call_walk walk = {checker, bitset_new(&checker->memory, module->definitions.count), {0}};
    for_each_in_list (mode, &module->sections[SPIRV_EXECUTION_MODES]) {
        if (mode->operands[1] == SpvExecutionModeMaximallyReconvergesKHR)
            discover(&walk, mode->operands[0]);
    }
    while (walk.pending.count)
        check_function(&walk, vector_pop(&walk.pending));
}
