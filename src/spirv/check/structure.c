/* Runs the rules of structure, and holds those for headers. */

#include "spirv/check/structure.h"

static void read_declarations(spirv_structure *shape)
{
    const spirv_module *module = shape->checker->module;
    for (uint32_t node = 0; node < shape->branches.node_count; node++) {
        const spirv_instruction *merge = spirv_merge(shape->cfg.blocks[node]);
        if (merge)
            shape->merge[node] = spirv_node_of(module, merge->operands[0]);
        if (merge && merge->opcode == SpvOpLoopMerge)
            shape->continue_target[node] = spirv_node_of(module, merge->operands[1]);
    }
}

static void check_header(const spirv_structure *shape, uint32_t header)
{
    const dominator_tree *tree = &shape->cfg.dominators;
    const spirv_instruction *declaration = spirv_merge(shape->cfg.blocks[header]);
    uint32_t merge = shape->merge[header], target = shape->continue_target[header];
    const graph_order *order = &shape->cfg.order;
    if (is_reachable(order, header) && (merge == header || !dominates(tree, header, merge)))
        reject(shape->checker, declaration,
               "header %s does not strictly dominate its merge block, %s", BLOCK(header),
               BLOCK(merge));
    if (target != NO_INDEX && is_reachable(order, target) && !dominates(tree, header, target))
        reject(shape->checker, declaration,
               "loop header %s does not dominate its continue target, %s", BLOCK(header),
               BLOCK(target));
}

/* A branch without an OpSelectionMerge may lead to only one block that is new: one that no header
 * or divergent branch before it has named. Its other arm then breaks, continues or falls through.
 */
static void check_divergence(const spirv_structure *shape)
{
    const graph_order *order = &shape->cfg.order;
    bitset named = bitset_new(&shape->checker->memory, shape->branches.node_count);
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t node = order->reverse_postorder[i];
        bool is_header = shape->merge[node] != NO_INDEX;
        bool is_loop = shape->continue_target[node] != NO_INDEX;
        if (is_header)
            bitset_add(named, shape->merge[node]);
        if (is_loop)
            bitset_add(named, shape->continue_target[node]);
        if (spirv_terminator(shape->cfg.blocks[node])->opcode == SpvOpBranch)
            continue;
        if (!is_header && ends_in_switch(shape, node))
            reject_block(node, "the OpSwitch of block %s has no OpSelectionMerge", BLOCK(node));

        uint32_t new_targets = 0;
        for_each_neighbour (target, shape->branches.successors, node)
            new_targets += bitset_insert(named, target);
        if (new_targets > 1 && (is_loop || !is_header))
            reject_block(node,
                         "the selection in block %s is not structured: it has no OpSelectionMerge, "
                         "and neither arm is a break or a continue",
                         BLOCK(node));
    }
}

void spirv_check_structure(spirv_checker *checker)
{
    arena *memory = &checker->memory;
    uint32_t count = checker->function->block_count;
    spirv_structure shape = {
        .checker = checker,
        .cfg = spirv_cfg_new(memory, checker->module, checker->function, SPIRV_STRUCTURAL_EDGES),
        .branches = checker->cfg.flow,
        .merge = arena_unset(memory, uint32_t, count),
        .continue_target = arena_unset(memory, uint32_t, count),
        .latch = arena_unset(memory, uint32_t, count),
        .case_of = arena_unset(memory, uint32_t, count),
    };
    read_declarations(&shape);
    for (uint32_t node = 0; node < count; node++) {
        if (shape.merge[node] != NO_INDEX)
            check_header(&shape, node);
    }
    spirv_check_loops(&shape);
    spirv_check_constructs(&shape);
    spirv_check_switches(&shape);
    check_divergence(&shape);
}
