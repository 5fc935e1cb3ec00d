/* What must be known before translating: decorations, the functions that the entry point reaches,
 * whether any has a barrier, and which variables only ever hold a constant. */
#include "spirv/compute/translator.h"

#include "spirv/cfg.h"
#include "spirv/operands.h"

/* ---- Decorations ---- */

enum { NO_MEMBER = SPIRV_MOST_WORDS };

static const uint32_t meaningful[] = {
    SpvDecorationArrayStride, SpvDecorationBinding,        SpvDecorationBufferBlock,
    SpvDecorationBuiltIn,     SpvDecorationDescriptorSet,  SpvDecorationMatrixStride,
    SpvDecorationOffset,      SpvDecorationRowMajor,       SpvDecorationSpecId,
    SpvDecorationVolatile,    SpvDecorationFPRoundingMode,
};

static uint64_t key_of(spirv_id id, uint32_t index, uint32_t which)
{
    return (uint64_t)id << 32 | MIN(index, NO_MEMBER) << 16 | which;
}

uint32_t member_decoration(const translator *t, spirv_id id, uint32_t index, uint32_t which)
{
    return number_map_get(&t->decorations, key_of(id, index, which));
}

uint32_t decoration(const translator *t, spirv_id id, uint32_t which)
{
    return member_decoration(t, id, NO_MEMBER, which);
}

/* `words` are the decoration and its operands. */
static void decorate(translator *t, spirv_id id, uint32_t index, const uint32_t *words,
                     uint32_t count)
{
    uint32_t *entry = number_map_at(t->memory, &t->decorations, key_of(id, index, words[0]));
    *entry = count > 1 ? MIN(words[1], NO_INDEX - 1) : 0;
}

static void decorate_as_group(translator *t, spirv_id group, spirv_id id, uint32_t index)
{
    for (uint32_t i = 0; i < COUNT_OF(meaningful); i++) {
        uint32_t words[] = {meaningful[i], decoration(t, group, meaningful[i])};
        if (words[1] != NO_INDEX)
            decorate(t, id, index, words, COUNT_OF(words));
    }
}

static void read_decorations(translator *t)
{
    for_each_in_list (note, &t->module->sections[SPIRV_ANNOTATIONS]) {
        const uint32_t *words = note->operands;
        if (note->opcode == SpvOpDecorate)
            decorate(t, words[0], NO_MEMBER, words + 1, note->count - 1U);
        if (note->opcode == SpvOpMemberDecorate)
            decorate(t, words[0], words[1], words + 2, note->count - 2U);
        for (uint32_t i = 1; note->opcode == SpvOpGroupDecorate && i < note->count; i++)
            decorate_as_group(t, words[0], words[i], NO_MEMBER);
        for (uint32_t i = 2; note->opcode == SpvOpGroupMemberDecorate && i < note->count; i += 2)
            decorate_as_group(t, words[0], words[i - 1], words[i]);
    }
}

/* ---- Variables that hold a constant ----
 *
 * To index a constant array, a compiler first copies all of it into a variable. */

static bool is_constant(const translator *t, spirv_id id)
{
    return spirv_family_of(spirv_definition(t->module, id)->opcode) == SPIRV_FAMILY_CONSTANT;
}

static void note_variable(translator *t, const spirv_instruction *variable)
{
    id_facts *facts = &t->ids[variable->result];
    facts->root = variable->result;
    if (variable->count > 1 && is_constant(t, variable->operands[1]))
        facts->contents = variable->operands[1];
}

static void note_use(translator *t, const spirv_instruction *user, const spirv_id *use)
{
    spirv_id root = t->ids[*use].root;
    if (!root)
        return;
    id_facts *facts = &t->ids[root];
    const spirv_block *block = user->list->block;
    const spirv_block *entry = spirv_definition(t->module, root)->list->block;
    bool is_chain = user->opcode == SpvOpAccessChain || user->opcode == SpvOpInBoundsAccessChain;
    bool fills = user->opcode == SpvOpStore && user->operands[0] == root && entry &&
                 !facts->is_used && is_constant(t, user->operands[1]);
    if (fills) {
        facts->contents = user->operands[1];
        facts->only = block == entry ? NULL : block;
    } else if (!(is_chain || user->opcode == SpvOpLoad) || (facts->only && facts->only != block)) {
        facts->contents = 0;
    }
    if (is_chain)
        t->ids[user->result].root = root;
    facts->is_used = true;
}

/* ---- Functions ---- */

typedef VECTOR(routine *) routine_vector;

static void discover(translator *t, routine_vector *found, spirv_id id)
{
    const spirv_instruction *header = spirv_definition_as(t->module, id, SpvOpFunction);
    require(t, header && header->list->function->first, "it names no function that has a body");
    if (t->ids[id].routine)
        return;
    routine *made = t->ids[id].routine = arena_zeroed(t->memory, routine, 1);
    made->function = header->list->function;
    vector_push(t->memory, found, made);
}

static void survey_instruction(translator *t, routine_vector *found, routine *owner)
{
    const spirv_instruction *at = t->at;
    if (at->type)
        t->ids[at->result].local = owner->value_count++;
    if (at->opcode == SpvOpVariable)
        note_variable(t, at);
    if (at->opcode == SpvOpFunctionCall)
        discover(t, found, at->operands[0]);
    t->has_meetings |= is_meeting(t, at);
    t->has_barriers |= at->opcode == SpvOpControlBarrier || t->has_meetings;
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

static void survey_routine(translator *t, routine_vector *found, routine *owner)
{
    for_each_in_list (parameter, &owner->function->header) {
        if (parameter->opcode == SpvOpFunctionParameter)
            t->ids[parameter->result].local = owner->value_count++;
    }
    spirv_cfg cfg = spirv_cfg_new(t->memory, t->module, owner->function, SPIRV_BRANCH_EDGES);
    for (uint32_t i = 0; i < cfg.order.count; i++) {
        const spirv_block *block = cfg.blocks[cfg.order.reverse_postorder[i]];
        vector_push(t->memory, &owner->blocks, block);
        t->ids[block->id].local = i;
        for_each_in_list (instruction, &block->body) {
            t->at = instruction;
            survey_instruction(t, found, owner);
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
    read_decorations(t);
    for_each_in_list (global, &t->module->sections[SPIRV_GLOBALS]) {
        if (global->opcode == SpvOpVariable)
            note_variable(t, global);
    }

    routine_vector found = {0};
    t->at = t->source->entry_point;
    discover(t, &found, t->at->operands[1]);
    for (uint32_t i = 0; i < found.count; i++)
        survey_routine(t, &found, found.items[i]);
    t->routine_count = found.count;
}
