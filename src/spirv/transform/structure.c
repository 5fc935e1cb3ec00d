#include "spirv/transform/structure.h"

static const spirv_nesting OUTERMOST = {NO_INDEX, NO_INDEX, NO_INDEX, 0, false, false};

static void hand_out_roles(spirv_role *roles, const spirv_module *module, const spirv_block *header)
{
    spirv_instruction *merge = spirv_merge(header);
    if (!merge)
        return;
    roles[spirv_node_of(module, merge->operands[0])].merges = merge;
    if (merge->opcode == SpvOpLoopMerge && merge->operands[1] != header->id)
        roles[spirv_node_of(module, merge->operands[1])].continues = merge;
    if (!spirv_ends_in(header, SpvOpSwitch))
        return;
    spirv_targets targets = spirv_targets_of(module, spirv_terminator(header));
    for (uint32_t i = 0; i < targets.count; i++)
        if (targets.first[i * targets.stride] != merge->operands[0])
            roles[spirv_node_of(module, targets.first[i * targets.stride])].is_case_of = merge;
}

static spirv_nesting continuing(spirv_nesting nesting)
{
    nesting.is_continuing = nesting.is_under_continue = true;
    return nesting;
}

spirv_nesting spirv_nesting_at_exit(const spirv_structure *structure, uint32_t node)
{
    spirv_nesting nesting = structure->nestings[node];
    const spirv_block *block = structure->branches.blocks[node];
    const spirv_instruction *merge = spirv_merge(block);
    if (!merge)
        return nesting;
    nesting.header = node;
    nesting.depth++;
    if (spirv_ends_in(block, SpvOpSwitch))
        nesting.breakable = node;
    if (merge->opcode != SpvOpLoopMerge)
        return nesting;
    nesting.loop = nesting.breakable = node;
    nesting.is_continuing = false;
    return merge->operands[1] == block->id ? continuing(nesting) : nesting;
}

static spirv_nesting nesting_of(const spirv_structure *structure, uint32_t node)
{
    const spirv_role *role = &structure->roles[node];
    if (role->merges)
        return structure->nestings[role->merges->list->block->index];
    if (role->continues)
        return continuing(spirv_nesting_at_exit(structure, role->continues->list->block->index));
    uint32_t dominator = structure->structural.dominators.parent[node];
    return dominator == NO_INDEX ? OUTERMOST : spirv_nesting_at_exit(structure, dominator);
}

spirv_structure spirv_structure_new(arena *memory, const spirv_module *module,
                                    const spirv_function *function)
{
    spirv_structure structure = {
        .roles = arena_zeroed(memory, spirv_role, function->block_count),
        .nestings = arena_array(memory, spirv_nesting, function->block_count),
    };
    structure.branches = spirv_cfg_new(memory, module, function, SPIRV_BRANCH_EDGES);
    structure.structural = spirv_cfg_new(memory, module, function, SPIRV_STRUCTURAL_EDGES);

    const graph_order *order = &structure.structural.order;
    for_each_block (block, function) {
        structure.nestings[block->index] = OUTERMOST;
        if (is_reachable(order, block->index))
            hand_out_roles(structure.roles, module, block);
    }
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t node = order->reverse_postorder[i];
        structure.nestings[node] = nesting_of(&structure, node);
        structure.deepest = MAX(structure.deepest, structure.nestings[node].depth);
    }
    return structure;
}

const spirv_instruction *spirv_dominating(const spirv_structure *structure,
                                          const spirv_instruction *place)
{
    if (place->previous)
        return place->previous;
    const spirv_cfg *cfg = &structure->branches;
    uint32_t above = cfg->dominators.parent[place->list->block->index];
    return above == NO_INDEX ? NULL : spirv_terminator(cfg->blocks[above]);
}
