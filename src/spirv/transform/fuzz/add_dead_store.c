/* add-dead-store ID OFFSET POINTER VALUE WITNESS FRESH: before that instruction, adds a block that
 * never runs, and that stores the value, or zero if VALUE is 0. A compiler must allow for the store
 * wherever it forwards, sinks or drops the others. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/values.h"
#include "spirv/transform/types.h"

enum { POINTER = 2, VALUE, WITNESS };
enum { ARM = SPIRV_CONDITION_IDS, MERGE, ZERO, IDS_NEEDED };

static bool is_available(fuzz_subject *subject, spirv_id id, const spirv_instruction *place)
{
    const spirv_instruction *value = spirv_definition(subject->module, id);
    if (!value || (value->list->function && value->list->function != place->list->function))
        return false;
    if (!value->list->block)
        return true;
    if (value->list != place->list)
        return spirv_dominates(spirv_structure_around(subject, place->list->block),
                               value->list->block, place->list->block);
    while (place && place->previous != value)
        place = place->previous;
    return place;
}

/* The pointer, if the instruction shows that its function may write through it; else 0. */
static spirv_id writable_pointer(const fuzz_subject *subject, const spirv_instruction *evidence)
{
    if (evidence->opcode == SpvOpVariable && !spirv_is_marked(subject->editor, evidence->result))
        return evidence->result;
    return evidence->opcode == SpvOpStore && evidence->count == 2 ? evidence->operands[0] : 0;
}

static bool is_writable(const fuzz_subject *subject, const spirv_function *function,
                        spirv_id pointer)
{
    for_each_block (block, function)
        for_each_in_list (each, &block->body)
            if (writable_pointer(subject, each) == pointer)
                return true;
    return false;
}

/* A pointer if `type` is 0, and else a value of that type. Gives 0 if there is none. */
static spirv_id draw(fuzz_subject *subject, random_source *random, const spirv_instruction *place,
                     spirv_id type)
{
    const spirv_structure *structure = spirv_structure_around(subject, place->list->block);
    spirv_id drawn = 0;
    uint32_t count = 0;
    while ((place = spirv_dominating(structure, place)) != NULL) {
        spirv_id found = !type                 ? writable_pointer(subject, place)
                         : place->type == type ? place->result
                                               : 0;
        if (found && random_below(random, ++count) == 0)
            drawn = found;
    }
    return drawn;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    const spirv_instruction *place = spirv_draw_often_new(subject, random, spirv_may_start_block);
    if (!place || spirv_liveness_obstacle(subject, place->list->block))
        return false;
    spirv_id pointer = draw(subject, random, place, 0);
    const spirv_instruction *type = spirv_pointee_of(subject->module, pointer);
    if (!type)
        return false;
    spirv_propose_place(subject, operands, place);
    spirv_propose(subject, operands, pointer);
    spirv_propose(subject, operands, draw(subject, random, place, type->result));
    spirv_propose_witness(subject, random, place, operands);
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

static const char *store_obstacle(fuzz_subject *subject, const spirv_instruction *place,
                                  spirv_id pointer, spirv_id value)
{
    const spirv_instruction *type = spirv_pointee_of(subject->module, pointer);
    if (!type || !is_available(subject, pointer, place) ||
        !spirv_is_plain_type(subject->editor, type->result))
        return "no such pointer to a plain value dominates the place";
    if (!is_writable(subject, place->list->function, pointer))
        return "the pointer is no local variable, and the function does not store through it";
    if (value &&
        !(is_available(subject, value, place) && spirv_is_plain_value(subject->editor, value) &&
          spirv_type_of(subject->module, value) == type))
        return "no such value of the pointer's type dominates the place";
    return NULL;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    const spirv_instruction *place = spirv_step_place(subject, step);
    if (!place)
        return "no block has such an instruction";
    const char *reason = spirv_liveness_obstacle(subject, place->list->block);
    if (!reason)
        reason = spirv_cut_obstacle(subject, place);
    if (!reason)
        reason = spirv_depth_obstacle(subject, place->list->block);
    if (!reason)
        reason = store_obstacle(subject, place, step.operands[POINTER], step.operands[VALUE]);
    if (!reason)
        reason = spirv_witness_obstacle(subject, step.operands[WITNESS], place);
    return reason ? reason : spirv_fresh_obstacle(subject, step, IDS_NEEDED);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_instruction *place = spirv_step_place(subject, step);
    spirv_block *header = place->list->block;
    spirv_witness witness = spirv_witness_at(subject, step.operands[WITNESS], place);
    spirv_id fresh = spirv_step_fresh(step);
    spirv_id pointer = step.operands[POINTER];
    spirv_id value = step.operands[VALUE];
    if (!value)
        value = spirv_zero(module, spirv_pointee_of(module, pointer)->result, fresh + ZERO);

    const spirv_block *merge = spirv_cut(subject, place, fresh + MERGE);
    spirv_block *arm = spirv_add_block(module, header, fresh + ARM);
    spirv_append(&arm->body, SPIRV_NEW(module, SpvOpStore, 0, 0, pointer, value));
    spirv_end_with_jump(module, arm, merge);
    spirv_id never = spirv_hidden_condition(module, spirv_exit(header), witness, false, fresh);
    spirv_make_selection(module, header, never, arm->id, merge->id, merge);
}

const transformation spirv_step_add_dead_store = {
    .name = "add-dead-store",
    .operand_count = 6,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
