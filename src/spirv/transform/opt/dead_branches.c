/* Turns branches that always go one way into OpBranch.
 *
 * A folded header's construct dissolves, unless something in it still breaks to the merge block. If
 * only conditional branches at the construct's own level do, the first of them becomes its header.
 * If a nested construct does, the switch stays, with one case. A back edge is never removed. */
#include "spirv/transform/opt/passes.h"

enum { MOST_NEGATIONS = 8 };

typedef struct folding {
    spirv_id taken; /* the only target that the branch can go to, or 0 */
    bool is_live;
    bool has_nested_break;
    spirv_block *first_break;
} folding;

/* ---- Where a branch goes ---- */

static spirv_id taken_arm(const spirv_module *module, const spirv_instruction *branch)
{
    const spirv_instruction *condition = spirv_definition(module, branch->operands[0]);
    bool is_negated = false;
    for (uint32_t i = 0; i < MOST_NEGATIONS && condition->opcode == SpvOpLogicalNot; i++) {
        condition = spirv_definition(module, condition->operands[0]);
        is_negated = !is_negated;
    }
    if (condition->opcode == SpvOpConstantTrue)
        return branch->operands[is_negated ? 2 : 1];
    if (condition->opcode == SpvOpConstantFalse || condition->opcode == SpvOpConstantNull)
        return branch->operands[is_negated ? 1 : 2];
    return 0;
}

static spirv_id taken_case(const spirv_module *module, const spirv_instruction *branch)
{
    static const uint32_t zero[2] = {0};
    const spirv_instruction *selector = spirv_definition(module, branch->operands[0]);
    if (selector->opcode != SpvOpConstant && selector->opcode != SpvOpConstantNull)
        return 0;
    const uint32_t *value = selector->opcode == SpvOpConstant ? selector->operands : zero;
    spirv_targets targets = spirv_targets_of(module, branch);
    uint32_t length = targets.stride - 1;
    for (uint32_t i = 1; i < targets.count; i++) {
        const spirv_id *label = &targets.first[i * targets.stride];
        if (memcmp(label - length, value, length * sizeof *value) == 0)
            return *label;
    }
    return targets.first[0];
}

/* Whether the header has nothing but the way to its merge block. */
static bool skips_loop(const spirv_block *block, spirv_id taken)
{
    return spirv_heads(block, SpvOpLoopMerge) && spirv_merge(block)->operands[0] == taken;
}

static bool would_lose_back_edge(const spirv_structure *structure, uint32_t node, spirv_id taken)
{
    const spirv_cfg *cfg = &structure->branches;
    for_each_neighbour (target, cfg->flow.successors, node)
        if (is_retreating(&cfg->order, node, target) && cfg->blocks[target]->id != taken)
            return !skips_loop(cfg->blocks[node], taken);
    return false;
}

static spirv_id taken_target(const spirv_optimizer *optimizer, uint32_t node)
{
    const spirv_editor *editor = optimizer->editor;
    const spirv_cfg *cfg = &editor->structure.branches;
    const spirv_instruction *branch = spirv_terminator(cfg->blocks[node]);
    if (adjacency_count(cfg->flow.successors, node) == 1)
        return cfg->blocks[*adjacency_list(cfg->flow.successors, node)]->id;
    spirv_id taken = optimizer->taken_arms ? optimizer->taken_arms[cfg->blocks[node]->id]
                     : branch->opcode == SpvOpBranchConditional ? taken_arm(editor->module, branch)
                     : branch->opcode == SpvOpSwitch            ? taken_case(editor->module, branch)
                                                                : 0;
    return editor->is_structured && would_lose_back_edge(&editor->structure, node, taken) ? 0
                                                                                          : taken;
}

/* ---- What is left alive ---- */

static void note_break(const spirv_structure *structure, folding *foldings, uint32_t node,
                       uint32_t target)
{
    const spirv_instruction *merge = structure->roles[target].merges;
    if (!merge || merge->opcode != SpvOpSelectionMerge || merge->list->block->index == node)
        return;
    uint32_t header = merge->list->block->index;
    if (spirv_nesting_at_exit(structure, node).header != header)
        foldings[header].has_nested_break = true;
    else if (!foldings[node].taken && !foldings[header].first_break)
        foldings[header].first_break = structure->branches.blocks[node];
}

/* In a kernel's irreducible loop a block may come to life after its turn, and is then left alone.
 */
static void follow_live_edges(const spirv_optimizer *optimizer, folding *foldings)
{
    const spirv_editor *editor = optimizer->editor;
    const spirv_cfg *cfg = &editor->structure.branches;
    foldings[0].is_live = true;
    for (uint32_t i = 0; i < cfg->order.count; i++) {
        uint32_t node = cfg->order.reverse_postorder[i];
        if (!foldings[node].is_live)
            continue;
        spirv_id taken = foldings[node].taken = taken_target(optimizer, node);
        for_each_neighbour (target, cfg->flow.successors, node) {
            if (taken && cfg->blocks[target]->id != taken)
                continue;
            foldings[target].is_live = true;
            if (editor->is_structured && !is_retreating(&cfg->order, node, target))
                note_break(&editor->structure, foldings, node, target);
        }
    }
}

/* ---- Rewriting ---- */

static bool fold(spirv_module *module, spirv_block *block, const folding *how)
{
    spirv_instruction *branch = spirv_terminator(block);
    if (how->has_nested_break) {
        bool had_cases = branch->count > 2;
        branch->operands[1] = how->taken;
        branch->count = 2;
        return had_cases;
    }
    if (skips_loop(block, how->taken))
        spirv_delete(module, spirv_merge(block));
    else if (branch->opcode == SpvOpBranch)
        return false;
    if (how->first_break)
        spirv_insert_before(spirv_terminator(how->first_break), spirv_merge(block));
    spirv_branch_only_to(module, block, how->taken);
    return true;
}

bool spirv_fold_branches(spirv_optimizer *optimizer)
{
    spirv_begin_pass(optimizer);
    if (spirv_is_tangled(optimizer))
        return false;
    folding *foldings =
        arena_zeroed(&optimizer->editor->scratch, folding, optimizer->function->block_count);
    follow_live_edges(optimizer, foldings);

    bool has_changed = false;
    for_each_block (block, optimizer->function)
        if (foldings[block->index].taken)
            has_changed |= fold(optimizer->module, block, &foldings[block->index]);
    return has_changed;
}
