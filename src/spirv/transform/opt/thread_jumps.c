/* Sends branches past blocks that only branch on.
 *
 * Each block, successors first, draws in the empty blocks that lead to it, and then those that lead
 * to them. Merge blocks and continue targets stay. So does a block by which a phi tells two edges
 * apart. */
#include "spirv/transform/opt/passes.h"

/* A block that now leads to the target, and the parent whose values it brings to the phis there. */
typedef struct approach {
    uint32_t node;
    uint32_t parent;
} approach;

typedef struct threading {
    spirv_optimizer *optimizer;
    const spirv_structure *structure;
    spirv_id *forward;  /* by node: where a branch to it goes instead, or 0 */
    uint32_t *leads_to; /* by node: the latest target that it was seen to lead to */
    VECTOR(approach) pending;
} threading;

static bool is_empty(const spirv_block *block)
{
    const spirv_instruction *first = block->body.first->next;
    while (spirv_is_line(first))
        first = first->next;
    return first->opcode == SpvOpBranch;
}

static bool keeps_structure(const threading *t, uint32_t node, uint32_t target)
{
    const spirv_role *roles = t->structure->roles;
    if (spirv_is_join(t->structure, node))
        return false;
    if (!t->optimizer->editor->is_structured)
        return true;
    if (roles[node].is_case_of)
        return roles[node].is_case_of == roles[target].merges;
    return !roles[target].is_case_of;
}

/* Two arms may come to the same block only if that ends a construct, and has no phi. */
static bool keeps_edges_apart(const threading *t, uint32_t node, uint32_t target, bool has_phis)
{
    if (has_phis && spirv_predecessor_count(t->structure, node) > 1)
        return false;
    for_each_neighbour (source, t->structure->branches.flow.predecessors, node)
        if (t->leads_to[source] == target)
            return !has_phis &&
                   (spirv_is_join(t->structure, target) || !t->optimizer->editor->is_structured);
    return true;
}

static void add_approach(threading *t, approach next, uint32_t target)
{
    t->leads_to[next.node] = target;
    vector_push(&t->optimizer->editor->scratch, &t->pending, next);
}

static bool draw_in(threading *t, uint32_t target)
{
    const spirv_cfg *cfg = &t->structure->branches;
    bool has_phis = spirv_next_phi(cfg->blocks[target]->body.first);
    for_each_neighbour (source, cfg->flow.predecessors, target)
        add_approach(t, (approach){source, source}, target);

    bool has_drawn = false;
    while (t->pending.count > 0) {
        approach next = vector_pop(&t->pending);
        uint32_t node = next.node;
        if (node == cfg->flow.entry || t->forward[node] || !is_empty(cfg->blocks[node]) ||
            is_retreating(&cfg->order, node, target) || !keeps_structure(t, node, target) ||
            !keeps_edges_apart(t, node, target, has_phis))
            continue;
        t->forward[node] = cfg->blocks[target]->id;
        has_drawn = true;
        for_each_neighbour (source, cfg->flow.predecessors, node) {
            t->optimizer->replacements[cfg->blocks[next.parent]->id] = cfg->blocks[source]->id;
            add_approach(t, (approach){source, next.parent}, target);
        }
    }
    return has_drawn;
}

static void redirect(const threading *t, spirv_block *block)
{
    spirv_module *module = t->optimizer->module;
    spirv_targets targets = spirv_targets_of(module, spirv_terminator(block));
    for (uint32_t i = 0; i < targets.count; i++) {
        spirv_id *target = &targets.first[i * targets.stride];
        spirv_id instead = t->forward[spirv_node_of(module, *target)];
        *target = instead ? instead : *target;
    }
    if (spirv_ends_in(block, SpvOpBranchConditional) && targets.first[0] == targets.first[1] &&
        adjacency_count(t->structure->branches.flow.successors, block->index) > 1)
        spirv_branch_only_to(module, block, targets.first[0]);
}

bool spirv_thread_jumps(spirv_optimizer *optimizer)
{
    threading t = {.optimizer = optimizer, .structure = spirv_begin_pass(optimizer)};
    if (spirv_is_tangled(optimizer))
        return false;
    uint32_t count = optimizer->function->block_count;
    t.forward = arena_zeroed(&optimizer->editor->scratch, spirv_id, count);
    t.leads_to = arena_unset(&optimizer->editor->scratch, uint32_t, count);

    bool has_changed = false;
    const graph_order *order = &t.structure->branches.order;
    for (uint32_t i = order->count; i-- > 0;)
        if (!t.forward[order->reverse_postorder[i]])
            has_changed |= draw_in(&t, order->reverse_postorder[i]);
    if (!has_changed)
        return false;
    for_each_block (block, optimizer->function)
        redirect(&t, block);
    spirv_replace_parents(optimizer);
    return true;
}
