/* pass-through-variable ID OFFSET OPERAND FORM FRESH: stores the operand in a new variable, and
 * loads it again. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/transform/fuzz/use.h"

enum { LOCAL, ELEMENT, COPIED, PRIVATE, FORM_COUNT };
enum { ARRAY_LENGTH = 3, IDS_NEEDED = 12 };

/* Kernels have no private variables. */
static uint32_t form_count(const fuzz_subject *subject)
{
    return subject->editor->is_structured ? FORM_COUNT : PRIVATE;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_use use;
    if (!spirv_propose_use(subject, random, NULL, operands, &use))
        return false;
    spirv_propose(subject, operands, random_below(random, form_count(subject)));
    spirv_propose_fresh(subject, operands, IDS_NEEDED);
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_use use;
    const char *reason = spirv_use_obstacle(subject, step, IDS_NEEDED, &use);
    if (reason)
        return reason;
    if (step.operands[SPIRV_STEP_FORM] >= form_count(subject))
        return SPIRV_WRONG_FORM;
    for_each_in_list (entry, &subject->module->sections[SPIRV_ENTRY_POINTS])
        if (entry->count + 1 == SPIRV_MOST_WORDS)
            return "an entry point's interface is full";
    return NULL;
}

static spirv_id add_variable(spirv_builder *builder, uint32_t storage, spirv_id type)
{
    spirv_module *module = builder->module;
    spirv_id pointer = SPIRV_BUILD_TYPE(builder, SpvOpTypePointer, storage, type);
    spirv_instruction *variable = SPIRV_NEW(module, SpvOpVariable, pointer, builder->next, storage);
    builder->next++;
    if (storage == SpvStorageClassFunction) {
        spirv_insert_after(builder->place->list->function->first->body.first, variable);
        return variable->result;
    }
    spirv_append(&module->sections[SPIRV_GLOBALS], variable);
    if (module->version >= SPIRV_VERSION(1, 4))
        for_each_in_list (entry, &module->sections[SPIRV_ENTRY_POINTS])
            spirv_add_operand(module, entry, variable->result);
    return variable->result;
}

static spirv_id add_element(spirv_builder *builder, spirv_id type)
{
    spirv_id length = spirv_build_word(builder, ARRAY_LENGTH);
    spirv_id index = spirv_build_word(builder, 1);
    spirv_id array = SPIRV_BUILD_TYPE(builder, SpvOpTypeArray, type, length);
    spirv_id variable = add_variable(builder, SpvStorageClassFunction, array);
    spirv_id pointer = SPIRV_BUILD_TYPE(builder, SpvOpTypePointer, SpvStorageClassFunction, type);
    return SPIRV_BUILD(builder, SpvOpAccessChain, pointer, variable, index);
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_builder builder;
    spirv_use use = spirv_begin_at_use(subject, step, &builder);
    uint32_t form = step.operands[SPIRV_STEP_FORM];
    uint32_t storage = form == PRIVATE ? SpvStorageClassPrivate : SpvStorageClassFunction;
    spirv_id type = use.type->result;
    spirv_id pointer =
        form == ELEMENT ? add_element(&builder, type) : add_variable(&builder, storage, type);
    SPIRV_BUILD(&builder, SpvOpStore, 0, pointer, *use.operand);
    if (form == COPIED) {
        spirv_id copy = add_variable(&builder, storage, type);
        SPIRV_BUILD(&builder, SpvOpCopyMemory, 0, copy, pointer);
        pointer = copy;
    }
    *use.operand = SPIRV_BUILD(&builder, SpvOpLoad, type, pointer);
}

const transformation spirv_step_pass_through_variable = {
    .name = "pass-through-variable",
    .operand_count = 5,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
