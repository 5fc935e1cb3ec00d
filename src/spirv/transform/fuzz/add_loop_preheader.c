/* add-loop-preheader HEADER FRESH: puts a new block before a loop, and sends every edge into the
 * loop through it. It takes over the header's part in outer constructs. */
#include "spirv/transform/fuzz/steps.h"

/* Each phi of the header may need one in the preheader. */
static uint32_t ids_needed(const spirv_block *header)
{
    uint32_t count = 1;
    for_each_phi (phi, header)
        count++;
    return count;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_block *header = spirv_propose_block(subject, random, spirv_labels_loop, operands);
    if (header)
        spirv_propose_fresh(subject, operands, ids_needed(header));
    return header;
}

static bool enters_loop(const spirv_structure *structure, const spirv_block *header,
                        uint32_t source)
{
    return !dominates(&structure->structural.dominators, header->index, source);
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *header = spirv_step_block(subject, step, 0);
    const char *reason = spirv_liveness_obstacle(subject, header);
    if (reason)
        return reason;
    if (!spirv_heads(header, SpvOpLoopMerge) || !header->previous)
        return "the block is no loop header after the entry";

    const spirv_structure *structure = spirv_structure_around(subject, header);
    uint32_t entries = 0;
    for_each_neighbour (source, structure->branches.flow.predecessors, header->index)
        entries += enters_loop(structure, header, source);
    if (entries > 1 && !spirv_is_join(structure, header->index) &&
        !structure->roles[header->index].is_case_of)
        return "paths would meet in a block that ends no construct";
    return spirv_fresh_obstacle(subject, step, ids_needed(header));
}

static void retarget(spirv_id *label, const spirv_block *header)
{
    if (*label == header->id)
        *label = header->previous->id;
}

static void retarget_block(const spirv_module *module, const spirv_block *source,
                           const spirv_block *header)
{
    spirv_targets targets = spirv_targets_of(module, spirv_terminator(source));
    for (uint32_t i = 0; i < targets.count; i++)
        retarget(&targets.first[i * targets.stride], header);
    if (spirv_merge(source))
        retarget(&spirv_merge(source)->operands[0], header);
    if (spirv_heads(source, SpvOpLoopMerge))
        retarget(&spirv_merge(source)->operands[1], header);
}

/* Moves the pairs for the edges into the loop to a phi of the preheader, if there are several. */
static void split_phi(fuzz_subject *subject, spirv_instruction *phi, spirv_id fresh)
{
    spirv_module *module = subject->module;
    const spirv_block *header = phi->list->block;
    index_vector entering = {0};
    uint16_t kept = 0;
    for (uint32_t i = 0; i < phi->count; i += 2) {
        const uint32_t *pair = &phi->operands[i];
        if (enters_loop(&subject->editor->structure, header, spirv_node_of(module, pair[1]))) {
            vector_append(&subject->editor->scratch, &entering, pair, 2);
        } else {
            phi->operands[kept++] = pair[0];
            phi->operands[kept++] = pair[1];
        }
    }
    phi->count = kept;
    if (entering.count > 2)
        spirv_append(&header->previous->body,
                     spirv_instruction_new(module, SpvOpPhi, phi->type, fresh, entering.items,
                                           entering.count));
    spirv_add_incoming(module, phi, entering.count > 2 ? fresh : entering.items[0],
                       header->previous->id);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    const spirv_block *header = spirv_step_block(subject, step, 0);
    const spirv_structure *structure = spirv_structure_around(subject, header);
    spirv_id fresh = spirv_step_fresh(step);
    spirv_block *preheader = spirv_add_block(subject->module, header->previous, fresh);
    for (uint32_t node = 0; node < structure->branches.flow.node_count; node++)
        if (enters_loop(structure, header, node))
            retarget_block(subject->module, structure->branches.blocks[node], header);
    arena_reset(&subject->editor->scratch);
    for_each_phi (phi, header)
        split_phi(subject, phi, ++fresh);
    spirv_end_with_jump(subject->module, preheader, header);
}

const transformation spirv_step_add_loop_preheader = {
    .name = "add-loop-preheader",
    .operand_count = 2,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
