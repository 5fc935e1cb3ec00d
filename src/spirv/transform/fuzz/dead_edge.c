#include "spirv/transform/fuzz/dead_edge.h"

#include "spirv/operands.h"

enum { SOURCE, TARGET, WITNESS };

/* Each phi of the target may need a zero. */
static uint32_t ids_needed(const spirv_block *target)
{
    uint32_t count = SPIRV_CONDITION_IDS;
    for_each_phi (phi, target)
        count++;
    return count;
}

bool spirv_propose_dead_edge(fuzz_subject *subject, random_source *random,
                             spirv_target_chooser *choose, index_vector *operands)
{
    const spirv_block *source = spirv_propose_block(subject, random, spirv_labels_jump, operands);
    if (spirv_liveness_obstacle(subject, source))
        return false;
    const spirv_structure *structure = spirv_structure_around(subject, source);
    spirv_id target = choose(structure, spirv_nesting_at_exit(structure, source->index), random);
    if (!target)
        return false;
    spirv_propose(subject, operands, target);
    spirv_propose_witness(subject, random, spirv_exit(source), operands);
    spirv_propose_fresh(subject, operands, ids_needed(spirv_block_of(subject->module, target)));
    return true;
}

/* ---- Dominance with the new edge ---- */

static dominator_tree dominators_with(arena *memory, const graph *flow, index_pair added)
{
    pair_vector edges = {0};
    for (uint32_t node = 0; node < flow->node_count; node++)
        for_each_neighbour (successor, flow->successors, node)
            vector_push(memory, &edges, (index_pair){node, successor});
    vector_push(memory, &edges, added);
    graph widened = graph_new(memory, flow->node_count, flow->entry,
                              adjacency_from_pairs(memory, flow->node_count, &edges));
    graph_order order = graph_walk(memory, &widened);
    return graph_dominators(memory, &widened, &order);
}

static bool is_available(const spirv_module *module, const dominator_tree *tree, spirv_id id,
                         const spirv_block *place)
{
    const spirv_instruction *definition = spirv_definition(module, id);
    const spirv_block *home = definition->opcode == SpvOpLabel ? NULL : definition->list->block;
    return !home || tree->size[place->index] == 0 ||
           (home->body.function == place->body.function &&
            dominates(tree, home->index, place->index));
}

static bool has_its_values(const spirv_module *module, const dominator_tree *tree,
                           const spirv_block *block)
{
    for_each_in_list (user, &block->body) {
        for_each_id (id, module, user) {
            bool is_incoming = user->opcode == SpvOpPhi && (id - user->operands) % 2 == 0;
            if (!is_available(module, tree, *id,
                              is_incoming ? spirv_block_of(module, id[1]) : block))
                return false;
        }
    }
    return true;
}

/* Validators do not follow a case's fall-through into unreachable code, so that may hide a fault.
 */
static bool would_revive_more(const spirv_structure *structure, const spirv_block *target)
{
    if (spirv_is_live(structure, target))
        return false;
    for_each_neighbour (next, structure->branches.flow.successors, target->index)
        if (!is_retreating(&structure->structural.order, target->index, next))
            return true;
    return false;
}

static const char *dominance_obstacle(fuzz_subject *subject, const spirv_block *source,
                                      const spirv_block *target)
{
    const spirv_cfg *cfg = &spirv_structure_around(subject, source)->branches;
    uint32_t above = cfg->dominators.parent[target->index];
    if (above != NO_INDEX && dominates(&cfg->dominators, above, source->index))
        return NULL;

    if (would_revive_more(&subject->editor->structure, target))
        return "the target is unreachable, and leads on";

    arena_reset(&subject->editor->scratch);
    dominator_tree tree = dominators_with(&subject->editor->scratch, &cfg->flow,
                                          (index_pair){source->index, target->index});
    for_each_block (block, source->body.function) {
        if (tree.parent[block->index] != NO_INDEX && tree.parent[block->index] > block->index)
            return "a block would come before its dominator";
        if (!has_its_values(subject->module, &tree, block))
            return "a definition would no longer dominate its use";
    }
    return NULL;
}

/* ---- The step ---- */

static const char *phi_obstacle(const spirv_module *module, const spirv_block *target)
{
    enum { PHI_WORDS = 3, PAIR_WORDS = 2 };
    for_each_phi (phi, target) {
        if (!spirv_has_zero(module, phi->type))
            return "a phi of the target has a type without a plain zero";
        if (PHI_WORDS + phi->count + PAIR_WORDS > SPIRV_MOST_WORDS)
            return "a phi of the target is as long as an instruction can be";
    }
    return NULL;
}

const char *spirv_dead_edge_obstacle(fuzz_subject *subject, fuzz_step step, spirv_target_rule *rule)
{
    const spirv_block *source = spirv_step_block(subject, step, SOURCE);
    const spirv_block *target = spirv_step_block(subject, step, TARGET);
    const char *obstacle = spirv_liveness_obstacle(subject, source);
    if (obstacle)
        return obstacle;
    if (!subject->editor->is_structured)
        return "a kernel has no constructs to leave";
    if (!spirv_ends_in(source, SpvOpBranch))
        return "the block does not end in OpBranch";
    if (!target || target->body.function != source->body.function)
        return "the target is no block of the same function";
    if (spirv_terminator(source)->operands[0] == target->id)
        return "the block branches to the target already";

    obstacle = rule(spirv_structure_around(subject, source), source, target);
    if (!obstacle)
        obstacle = phi_obstacle(subject->module, target);
    if (!obstacle)
        obstacle = spirv_fresh_obstacle(subject, step, ids_needed(target));
    if (!obstacle)
        obstacle = spirv_witness_obstacle(subject, step.operands[WITNESS], spirv_exit(source));
    return obstacle ? obstacle : dominance_obstacle(subject, source, target);
}

void spirv_add_dead_edge(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_block *source = spirv_step_block(subject, step, SOURCE);
    const spirv_block *target = spirv_step_block(subject, step, TARGET);
    spirv_id fresh = spirv_step_fresh(step);
    spirv_witness witness = spirv_witness_at(subject, step.operands[WITNESS], spirv_exit(source));
    spirv_id never = spirv_hidden_condition(module, spirv_exit(source), witness, false, fresh);
    spirv_make_conditional(module, source, never, target->id,
                           spirv_terminator(source)->operands[0]);

    fresh += SPIRV_CONDITION_IDS;
    for_each_phi (phi, target)
        spirv_add_incoming(module, phi, spirv_zero(module, phi->type, fresh++), source->id);
}
