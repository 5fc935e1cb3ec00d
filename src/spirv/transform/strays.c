#include "spirv/transform/strays.h"

#include "spirv/failure.h"
#include "spirv/operands.h"

static bool takes_labels(uint32_t opcode)
{
    return opcode >= SpvOpPhi && opcode <= SpvOpSwitch;
}

static bool is_target(const spirv_module *module, const spirv_instruction *user, const spirv_id *id)
{
    uint32_t place = (uint32_t)(id - user->operands);
    return (user->list == &module->sections[SPIRV_NAMES] ||
            user->list == &module->sections[SPIRV_ANNOTATIONS]) &&
           place >= spirv_first_target(user) && place < spirv_end_of_targets(user);
}

static void look_at(void *context, spirv_instruction *user)
{
    spirv_failure *failure = context;
    const spirv_module *module = failure->module;
    const spirv_function *function = user->list->function;
    if (function && !user->list->block && user->opcode == SpvOpExtInst &&
        user->list != &function->header && user->list != &function->footer)
        spirv_fail(failure, user, "OpExtInst cannot stand between two blocks");
    if (takes_labels(user->opcode))
        return;
    for_each_id (id, module, user) {
        const spirv_instruction *definition = spirv_definition(module, *id);
        if (definition->list->block && (definition->opcode == SpvOpLabel || !user->list->block) &&
            !is_target(module, user, id))
            spirv_fail(failure, user, "blocks cannot be edited while this %s uses %s",
                       spirv_opcode_name(user->opcode), spirv_id_name(module, *id));
    }
}

weft_error *spirv_refuse_strays(const spirv_module *module)
{
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, module))
        return failure.error;
    spirv_visit(module, look_at, &failure);
    return NULL;
}
