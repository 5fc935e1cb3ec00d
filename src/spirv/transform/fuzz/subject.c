#include "spirv/transform/fuzz/subject.h"

#include "base/map.h"
#include "spirv/operands.h"

enum { MOST_NESTING = 1023, DEBUG_FUNCTION_DEFINITION = 101 };
enum { ONE_IN_FOR_NEW = 3, DRAWS_OF_NEW = 16 };

void spirv_settle(fuzz_subject *subject)
{
    spirv_forget_structure(subject->editor);
    subject->filter = NULL;
    subject->next_fresh = MAX(subject->next_fresh, subject->proposed_end);
}

spirv_instruction *spirv_step_place(const fuzz_subject *subject, fuzz_step step)
{
    spirv_instruction *place = spirv_definition(subject->module, step.operands[0]);
    for (uint32_t left = step.operands[1]; place && left > 0; left--)
        place = place->next;
    return place && place->list->block ? place : NULL;
}

/* ---- Proposals ---- */

static void gather_candidates(fuzz_subject *subject, spirv_filter *filter)
{
    subject->filter = filter;
    subject->candidates.count = 0;
    for (uint32_t i = 0; i < subject->module->functions.count; i++)
        for_each_block (block, subject->module->functions.items[i])
            for_each_in_list (instruction, &block->body)
                if (filter(instruction))
                    vector_push(subject->module->memory, &subject->candidates, instruction);
}

spirv_instruction *spirv_draw(fuzz_subject *subject, random_source *random, spirv_filter *filter)
{
    subject->proposed_end = 0;
    if (subject->filter != filter)
        gather_candidates(subject, filter);
    uint32_t count = subject->candidates.count;
    return count ? subject->candidates.items[random_below(random, count)] : NULL;
}

spirv_instruction *spirv_draw_often_new(fuzz_subject *subject, random_source *random,
                                        spirv_filter *filter)
{
    spirv_instruction *drawn = spirv_draw(subject, random, filter);
    uint32_t draws = random_below(random, ONE_IN_FOR_NEW) == 0 ? DRAWS_OF_NEW : 0;
    for (uint32_t i = 0; i < draws; i++) {
        uint32_t offset = random_below(random, subject->next_fresh - subject->first_fresh);
        spirv_instruction *made = spirv_definition(subject->module, subject->first_fresh + offset);
        if (made && made->list->block && filter(made))
            return made;
    }
    return drawn;
}

spirv_block *spirv_propose_block(fuzz_subject *subject, random_source *random, spirv_filter *filter,
                                 index_vector *operands)
{
    const spirv_instruction *label = spirv_draw(subject, random, filter);
    if (!label)
        return NULL;
    spirv_propose(subject, operands, label->result);
    return label->list->block;
}

void spirv_propose_fresh(fuzz_subject *subject, index_vector *operands, uint32_t count)
{
    spirv_propose(subject, operands, subject->next_fresh);
    subject->proposed_end = subject->next_fresh + count;
}

void spirv_propose_place(fuzz_subject *subject, index_vector *operands,
                         const spirv_instruction *place)
{
    uint32_t offset = 0;
    for (; !place->result; place = place->previous)
        offset++;
    spirv_propose(subject, operands, place->result);
    spirv_propose(subject, operands, offset);
}

bool spirv_may_start_block(const spirv_instruction *instruction)
{
    return instruction->opcode != SpvOpLabel && instruction->opcode != SpvOpVariable &&
           instruction->opcode != SpvOpPhi;
}

bool spirv_labels_any_block(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpLabel;
}

bool spirv_labels_jump(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpLabel &&
           spirv_ends_in(instruction->list->block, SpvOpBranch);
}

bool spirv_labels_branch(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpLabel &&
           spirv_ends_in(instruction->list->block, SpvOpBranchConditional);
}

bool spirv_labels_loop(const spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpLabel &&
           spirv_heads(instruction->list->block, SpvOpLoopMerge);
}

/* ---- Obstacles ---- */

const char *spirv_fresh_obstacle(const fuzz_subject *subject, fuzz_step step, uint32_t count)
{
    spirv_id first = spirv_step_fresh(step);
    if (first == 0 || first > SPIRV_MOST_BOUND || count > SPIRV_MOST_BOUND - first)
        return "its new ids are not within SPIR-V's limits";
    for (uint32_t i = 0; i < count; i++)
        if (spirv_definition(subject->module, first + i))
            return "one of its new ids is taken";
    return NULL;
}

const char *spirv_liveness_obstacle(fuzz_subject *subject, const spirv_block *block)
{
    if (!block)
        return "there is no such block";
    return spirv_is_live(spirv_structure_around(subject, block), block)
               ? NULL
               : "the block is unreachable";
}

const char *spirv_nesting_obstacle(fuzz_subject *subject, const spirv_block *block, uint32_t levels)
{
    return spirv_structure_around(subject, block)->deepest + levels >= MOST_NESTING
               ? "the function nests as deeply as SPIR-V allows"
               : NULL;
}

const char *spirv_depth_obstacle(fuzz_subject *subject, const spirv_block *block)
{
    return spirv_nesting_obstacle(subject, block, 1);
}

static bool must_open_block(const spirv_module *module, const spirv_instruction *instruction)
{
    switch (instruction->opcode) {
    case SpvOpLabel:
    case SpvOpPhi:
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        return true;
    default:
        return spirv_is_debug_info(module, instruction) &&
               instruction->operands[1] == DEBUG_FUNCTION_DEFINITION;
    }
}

spirv_instruction *spirv_first_movable(const spirv_module *module, const spirv_block *block)
{
    const spirv_instruction *last = block->body.last;
    while (!must_open_block(module, last))
        last = last->previous;
    return last->next;
}

/* Images and samplers must be used in the block that loads or combines them. */
static bool is_bound_to_block(const spirv_module *module, const spirv_instruction *instruction)
{
    const spirv_instruction *type = spirv_definition(module, instruction->type);
    return type && (type->opcode == SpvOpTypeImage || type->opcode == SpvOpTypeSampler ||
                    type->opcode == SpvOpTypeSampledImage ||
                    type->opcode == SpvOpTypeAccelerationStructureKHR);
}

const char *spirv_cut_obstacle(fuzz_subject *subject, const spirv_instruction *first)
{
    const spirv_module *module = subject->module;
    const spirv_block *block = first->list->block;
    if (spirv_heads(block, SpvOpLoopMerge))
        return "the block is a loop header";
    if (first == spirv_terminator(block) && spirv_merge(block))
        return "a merge instruction stays with its branch";

    arena_reset(&subject->editor->scratch);
    number_map bound = {0};
    for (const spirv_instruction *each = block->body.first; each != first; each = each->next)
        if (is_bound_to_block(module, each))
            *number_map_at(&subject->editor->scratch, &bound, each->result) = 0;
    for (const spirv_instruction *each = first; each; each = each->next) {
        if (must_open_block(module, each))
            return "labels, phis and variables stay at the start of their block";
        for_each_id (id, module, each)
            if (number_map_get(&bound, *id) != NO_INDEX)
                return "an image or a sampler would be used outside its block";
    }
    return NULL;
}

/* ---- Effects ---- */

spirv_block *spirv_add_block(spirv_module *module, spirv_block *previous, spirv_id id)
{
    spirv_instruction *label = spirv_instruction_new(module, SpvOpLabel, 0, id, NULL, 0);
    return spirv_block_new(module, previous->body.function, previous, label);
}

void spirv_end_with_jump(spirv_module *module, spirv_block *block, const spirv_block *target)
{
    spirv_append(&block->body, SPIRV_NEW(module, SpvOpBranch, 0, 0, target->id));
}

spirv_block *spirv_cut(fuzz_subject *subject, spirv_instruction *first, spirv_id id)
{
    spirv_block *head = first->list->block;
    spirv_block *tail = spirv_add_block(subject->module, head, id);
    for (const spirv_instruction *last = first->previous; last->next;)
        spirv_append(&tail->body, last->next);
    spirv_succeed(subject->editor, tail, head->id);
    spirv_end_with_jump(subject->module, head, tail);
    return tail;
}

void spirv_make_conditional(spirv_module *module, spirv_block *block, spirv_id condition,
                            spirv_id if_true, spirv_id if_false)
{
    spirv_instruction *branch = spirv_terminator(block);
    branch->opcode = SpvOpBranchConditional;
    spirv_set_operands(module, branch, (const uint32_t[]){condition, if_true, if_false}, 3);
}

void spirv_make_selection(spirv_module *module, spirv_block *block, spirv_id condition,
                          spirv_id if_true, spirv_id if_false, const spirv_block *merge)
{
    spirv_make_conditional(module, block, condition, if_true, if_false);
    spirv_insert_before(spirv_terminator(block),
                        SPIRV_NEW(module, SpvOpSelectionMerge, 0, 0, merge->id, 0));
}
