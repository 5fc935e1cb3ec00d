/* Cleans up after edges have been taken away.
 *
 * Requires branches and merges that name the function's labels. Phis and the order of blocks may be
 * out of date. */
#include "spirv/operands.h"
#include "spirv/transform/opt/passes.h"

/* ---- Unreachable blocks ---- */

/* The merge blocks and continue targets of reachable headers. */
static bitset needed_blocks(spirv_optimizer *optimizer, const spirv_cfg *cfg)
{
    bitset needed = bitset_new(&optimizer->editor->scratch, cfg->flow.node_count);
    for (uint32_t i = 0; i < cfg->order.count; i++) {
        const spirv_instruction *merge = spirv_merge(cfg->blocks[cfg->order.preorder[i]]);
        if (merge)
            bitset_add(needed, spirv_node_of(optimizer->module, merge->operands[0]));
        if (merge && merge->opcode == SpvOpLoopMerge)
            bitset_add(needed, spirv_node_of(optimizer->module, merge->operands[1]));
    }
    return needed;
}

/* Where a stub must branch, or 0. A loop keeps its back edge, and all paths through its continue
 * construct must lead there. */
static spirv_id way_out(const spirv_editor *editor, uint32_t node)
{
    spirv_nesting nesting = editor->structure.nestings[node];
    if (!editor->is_structured || !nesting.is_under_continue)
        return 0;
    const spirv_block *header = editor->structure.branches.blocks[nesting.header];
    bool closes_loop = nesting.header == nesting.loop && nesting.is_continuing;
    return closes_loop ? header->id : spirv_merge(header)->operands[0];
}

static bool make_stub(spirv_module *module, spirv_block *block, spirv_id target)
{
    spirv_instruction *last = spirv_terminator(block);
    uint16_t opcode = target ? SpvOpBranch : SpvOpUnreachable;
    bool is_same_edge = last->opcode == opcode && (!target || last->operands[0] == target);
    bool was_header = spirv_merge(block);
    for_each_in_list (instruction, &block->body)
        if (instruction->opcode != SpvOpLabel && instruction != last)
            spirv_delete(module, instruction);
    if (!is_same_edge) {
        last->opcode = opcode;
        spirv_set_operands(module, last, &target, target ? 1 : 0);
    }
    return !is_same_edge || was_header;
}

static void remove_unreachable_blocks(spirv_optimizer *optimizer)
{
    const spirv_structure *structure = spirv_begin_pass(optimizer);
    bitset is_needed = needed_blocks(optimizer, &structure->branches);
    bool has_changed = false;
    for_each_block (block, optimizer->function) {
        if (spirv_is_live(structure, block))
            continue;
        if (bitset_has(is_needed, block->index)) {
            spirv_id target = way_out(optimizer->editor, block->index);
            has_changed |= make_stub(optimizer->module, block, target);
        } else {
            spirv_block_delete(optimizer->module, block);
            has_changed = true;
        }
    }
    if (has_changed)
        spirv_forget_structure(optimizer->editor);
}

/* ---- Phis ---- */

/* From a stub, a phi takes itself, which unlike OpUndef suits every type. `leads_to` is by node. */
static void match_predecessors(spirv_optimizer *optimizer, spirv_instruction *phi,
                               const uint32_t *leads_to)
{
    const spirv_structure *structure = &optimizer->editor->structure;
    uint32_t node = phi->list->block->index;
    uint16_t kept = 0;
    for (uint32_t i = 0; i < phi->count; i += 2) {
        const spirv_block *parent = spirv_block_of(optimizer->module, phi->operands[i + 1]);
        if (parent && leads_to[parent->index] == node && spirv_is_live(structure, parent)) {
            phi->operands[kept++] = phi->operands[i];
            phi->operands[kept++] = parent->id;
        }
    }
    phi->count = kept;
    for_each_neighbour (source, structure->branches.flow.predecessors, node) {
        const spirv_block *parent = structure->branches.blocks[source];
        if (!spirv_is_live(structure, parent))
            spirv_add_incoming(optimizer->module, phi, phi->result, parent->id);
    }
}

/* The one value other than itself that the phi can take, or 0. */
static spirv_id only_value(const spirv_optimizer *optimizer, const spirv_instruction *phi)
{
    spirv_id only = 0;
    for (uint32_t i = 0; i < phi->count; i += 2) {
        spirv_id value = spirv_replaced(optimizer, phi->operands[i]);
        if (value == phi->result)
            continue;
        if (only && value != only)
            return 0;
        only = value;
    }
    return only;
}

static void replace_values(spirv_optimizer *optimizer)
{
    for_each_block (block, optimizer->function)
        for_each_in_list (instruction, &block->body)
            for_each_id (id, optimizer->module, instruction)
                *id = spirv_replaced(optimizer, *id);
}

/* A decorated phi stays, since NonUniform must not be lost. */
static void tidy_phis(spirv_optimizer *optimizer)
{
    const spirv_structure *structure = spirv_begin_pass(optimizer);
    const spirv_cfg *cfg = &structure->branches;
    arena *scratch = &optimizer->editor->scratch;
    uint32_t *leads_to = arena_unset(scratch, uint32_t, cfg->flow.node_count);
    VECTOR(spirv_instruction *) needless = {0};
    for (uint32_t i = 0; i < cfg->order.count; i++) {
        uint32_t node = cfg->order.reverse_postorder[i];
        for_each_neighbour (source, cfg->flow.predecessors, node)
            leads_to[source] = node;
        for_each_phi (phi, cfg->blocks[node]) {
            match_predecessors(optimizer, phi, leads_to);
            spirv_id value = optimizer->keeps_phis ? 0 : only_value(optimizer, phi);
            if (value && !bitset_has(optimizer->decorated, phi->result)) {
                optimizer->replacements[phi->result] = value;
                vector_push(scratch, &needless, phi);
            }
        }
    }
    if (needless.count > 0)
        replace_values(optimizer);
    for (uint32_t i = 0; i < needless.count; i++)
        spirv_delete(optimizer->module, needless.items[i]);
}

void spirv_replace_parents(spirv_optimizer *optimizer)
{
    for_each_block (block, optimizer->function)
        for_each_phi (phi, block)
            for (uint32_t i = 1; i < phi->count; i += 2)
                phi->operands[i] = spirv_replaced(optimizer, phi->operands[i]);
}

/* ---- The whole ---- */

static bool is_in_order(const spirv_cfg *cfg)
{
    for (uint32_t i = 1; i < cfg->order.count; i++)
        if (cfg->dominators.parent[cfg->order.preorder[i]] > cfg->order.preorder[i])
            return false;
    return true;
}

void spirv_tidy(spirv_optimizer *optimizer)
{
    remove_unreachable_blocks(optimizer);
    tidy_phis(optimizer);
    if (!is_in_order(&spirv_begin_pass(optimizer)->branches))
        spirv_order_blocks(optimizer);
}

bool spirv_is_tangled(spirv_optimizer *optimizer)
{
    const spirv_structure *structure = spirv_structure_of(optimizer->editor, optimizer->function);
    for_each_block (block, optimizer->function) {
        if (!spirv_ends_in(block, SpvOpBranchConditional) ||
            spirv_heads(block, SpvOpSelectionMerge))
            continue;
        uint32_t inner_arms = 0;
        for_each_neighbour (arm, structure->branches.flow.successors, block->index)
            inner_arms += !spirv_is_join(structure, arm);
        if (inner_arms == 2)
            return optimizer->editor->is_structured;
    }
    return false;
}
