/* Orders blocks by branch weights.
 *
 * SPIR-V wants each block after its dominator, and drivers expect each construct in one piece,
 * which rules out free chains. So the order is the reverse postorder of a walk that takes a
 * header's merge block first, then its continue target, then its lighter arm. Other arms keep their
 * order. */
#include "spirv/transform/opt/passes.h"

enum { TRUE_WEIGHT = 3, FALSE_WEIGHT = 4 };

/* 0 unless the block ends in a branch with unequal weights. */
static spirv_id lighter_arm(const spirv_block *block)
{
    const spirv_instruction *branch = spirv_terminator(block);
    if (branch->opcode != SpvOpBranchConditional || branch->count <= FALSE_WEIGHT ||
        branch->operands[TRUE_WEIGHT] == branch->operands[FALSE_WEIGHT])
        return 0;
    return branch->operands[branch->operands[TRUE_WEIGHT] < branch->operands[FALSE_WEIGHT] ? 1 : 2];
}

static void add_edge(spirv_optimizer *optimizer, pair_vector *edges, const spirv_block *source,
                     spirv_id target)
{
    vector_push(&optimizer->editor->scratch, edges,
                (index_pair){source->index, spirv_node_of(optimizer->module, target)});
}

/* A kernel's merge instructions promise nothing, so they are no edges here. Its stubs end up last.
 */
void spirv_order_blocks(spirv_optimizer *optimizer)
{
    const spirv_cfg *cfg = &spirv_begin_pass(optimizer)->branches;
    arena *scratch = &optimizer->editor->scratch;
    pair_vector edges = {0};
    for_each_block (block, optimizer->function) {
        const spirv_instruction *merge =
            optimizer->editor->is_structured ? spirv_merge(block) : NULL;
        if (merge)
            add_edge(optimizer, &edges, block, merge->operands[0]);
        if (merge && merge->opcode == SpvOpLoopMerge)
            add_edge(optimizer, &edges, block, merge->operands[1]);
        if (lighter_arm(block))
            add_edge(optimizer, &edges, block, lighter_arm(block));
    }
    uint32_t count = cfg->flow.node_count;
    for (uint32_t node = count; node-- > 0;)
        for_each_neighbour (source, cfg->flow.predecessors, node)
            vector_push(scratch, &edges, (index_pair){source, node});

    graph flow = graph_new(scratch, count, 0, adjacency_from_pairs(scratch, count, &edges));
    graph_order order = graph_walk(scratch, &flow);
    for (uint32_t i = 1; i < order.count; i++)
        spirv_block_move_after(cfg->blocks[order.reverse_postorder[i - 1]],
                               cfg->blocks[order.reverse_postorder[i]]);
    spirv_forget_structure(optimizer->editor);
}

bool spirv_lay_out(spirv_optimizer *optimizer)
{
    for_each_block (block, optimizer->function) {
        if (lighter_arm(block)) {
            spirv_order_blocks(optimizer);
            break;
        }
    }
    return false;
}
