/* What must be known before translating: decorations, the functions that the entry point reaches,
 * and which variables only ever hold a constant. */
#include "spirv/compute/translate/translator.h"

#include "spirv/cfg.h"
#include "spirv/operands.h"

/* ---- Decorations ---- */

uint32_t member_decoration(const translator *t, spirv_id id, uint32_t index, uint32_t which)
{
    return spirv_decoration_value(spirv_member_decoration(&t->facts, id, index, which));
}

uint32_t decoration(const translator *t, spirv_id id, uint32_t which)
{
    return spirv_decoration_value(spirv_decoration_of(&t->facts, id, which));
}

/* ---- Variables that hold a constant ----
 *
 * To index a constant array, a compiler first copies all of it into a variable. */

static void note_variable(translator *t, const spirv_instruction *variable)
{
    id_facts *facts = &t->ids[variable->result];
    facts->root = variable->result;
    if (variable->count > 1 && spirv_is_constant(&t->facts, variable->operands[1]))
        facts->contents = variable->operands[1];
}

static void note_use(translator *t, const spirv_instruction *user, const spirv_id *use)
{
    spirv_id root = t->ids[*use].root;
    if (!root)
        return;
    id_facts *facts = &t->ids[root];
    const spirv_block *here = user->list->block;
    const spirv_block *entry = spirv_definition(t->module, root)->list->block;
    bool is_chain = user->opcode == SpvOpAccessChain || user->opcode == SpvOpInBoundsAccessChain;
    bool fills = user->opcode == SpvOpStore && user->operands[0] == root && entry &&
                 !facts->is_used && spirv_is_constant(&t->facts, user->operands[1]);
    if (fills) {
        facts->contents = user->operands[1];
        facts->only = here == entry ? NULL : here;
    } else if (!(is_chain || user->opcode == SpvOpLoad) || (facts->only && facts->only != here)) {
        facts->contents = 0;
    }
    if (is_chain)
        t->ids[user->result].root = root;
    facts->is_used = true;
}

/* ---- Functions ---- */

static void discover(translator *t, spirv_id id)
{
    const spirv_instruction *header = spirv_definition_as(t->module, id, SpvOpFunction);
    require(t, header && header->list->function->first, "it names no function that has a body");
    if (t->ids[id].routine)
        return;
    routine *made = t->ids[id].routine = arena_zeroed(t->memory, routine, 1);
    made->function = header->list->function;
    vector_push(t->memory, &t->routines, made);
}

static void survey_instruction(translator *t, routine *owner)
{
    const spirv_instruction *at = t->at;
    if (at->type)
        t->ids[at->result].local = owner->value_count++;
    if (at->opcode == SpvOpVariable)
        note_variable(t, at);
    if (at->opcode == SpvOpFunctionCall)
        discover(t, at->operands[0]);
    if (!spirv_is_debug_info(t->module, at)) {
        for_each_id (use, t->module, at)
            note_use(t, at, use);
    }
}

/* A block with many predecessors has long phis, which none of them should have to search. */
static void group_phi_inputs(translator *t, routine *owner, const spirv_cfg *cfg)
{
    pair_vector pairs = {0};
    for (uint32_t i = 0; i < owner->blocks.count; i++) {
        for_each_in_list (phi, &owner->blocks.items[i]->body) {
            for (uint32_t k = 1; phi->opcode == SpvOpPhi && k < phi->count; k += 2) {
                uint32_t rank = cfg->order.rank[spirv_node_of(t->module, phi->operands[k])];
                if (rank == NO_INDEX)
                    continue;
                vector_push(t->memory, &pairs, (index_pair){rank, owner->phi_inputs.count});
                vector_push(t->memory, &owner->phi_inputs, (phi_input){phi, phi->operands[k - 1]});
            }
        }
    }
    owner->inputs_from = adjacency_from_pairs(t->memory, owner->blocks.count, &pairs);
}

static void survey_routine(translator *t, routine *owner)
{
    for_each_in_list (parameter, &owner->function->header) {
        if (parameter->opcode == SpvOpFunctionParameter)
            t->ids[parameter->result].local = owner->value_count++;
    }
    spirv_cfg cfg = spirv_cfg_new(t->memory, t->module, owner->function, SPIRV_BRANCH_EDGES);
    for (uint32_t i = 0; i < cfg.order.count; i++) {
        const spirv_block *here = cfg.blocks[cfg.order.reverse_postorder[i]];
        vector_push(t->memory, &owner->blocks, here);
        t->ids[here->id].local = i;
        for_each_in_list (instruction, &here->body) {
            t->at = instruction;
            survey_instruction(t, owner);
        }
    }
    group_phi_inputs(t, owner, &cfg);

    graph_order structured =
        spirv_cfg_new(t->memory, t->module, owner->function, SPIRV_STRUCTURAL_EDGES).order;
    for (uint32_t i = 0; i < structured.count; i++)
        if (is_reachable(&cfg.order, structured.reverse_postorder[i]))
            vector_push(t->memory, &owner->structured_order,
                        cfg.order.rank[structured.reverse_postorder[i]]);
}

void survey(translator *t)
{
    t->ids = arena_zeroed(t->memory, id_facts, t->module->definitions.count);
    t->facts = spirv_facts_new(t->memory, t->module);
    for_each_in_list (global, &t->module->sections[SPIRV_GLOBALS]) {
        if (global->opcode == SpvOpVariable)
            note_variable(t, global);
    }

    t->at = t->source->entry_point;
    discover(t, t->at->operands[1]);
    for (uint32_t i = 0; i < t->routines.count; i++)
        survey_routine(t, t->routines.items[i]);
}
