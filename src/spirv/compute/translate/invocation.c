/* The size of a workgroup, the built-in ids, and the beginning and end of an invocation. */
#include "spirv/compute/translate/translator.h"

static void read_execution_mode(translator *t, uint64_t size[AXES])
{
    switch (literal(t, 1)) {
    case SpvExecutionModeLocalSize:
        for (uint32_t axis = 0; axis < AXES; axis++)
            size[axis] = literal(t, 2 + axis);
        break;
    case SpvExecutionModeLocalSizeId:
        for (uint32_t axis = 0; axis < AXES; axis++)
            size[axis] = constant_named(t, literal(t, 2 + axis));
        break;
    case SpvExecutionModeDenormFlushToZero:
        refuse(t, "the execution mode DenormFlushToZero");
    case SpvExecutionModeRoundingModeRTZ:
        refuse(t, "the execution mode RoundingModeRTZ");
    default:
        break;
    }
}

static void read_size_constant(translator *t, uint64_t size[AXES])
{
    value constant = read_value(t, t->at->result);
    require(t, is_of(constant.type, KIND_I32) && constant.type->length == AXES,
            "WorkgroupSize is not a vector of three integers");
    for (uint32_t axis = 0; axis < AXES; axis++)
        program_is_constant(t->p, constant.scalars[axis], &size[axis]);
}

/* A constant that is decorated as the size overrides the execution mode. */
static void find_size(translator *t)
{
    uint64_t size[AXES] = {0};
    for_each_in_list (mode, &t->module->sections[SPIRV_EXECUTION_MODES]) {
        look_at(t, mode);
        if (mode->operands[0] == t->source->entry_point->operands[1])
            read_execution_mode(t, size);
    }
    for_each_in_list (global, &t->module->sections[SPIRV_GLOBALS]) {
        t->at = global;
        if (global->opcode != SpvOpVariable &&
            decoration(t, global->result, SpvDecorationBuiltIn) == SpvBuiltInWorkgroupSize)
            read_size_constant(t, size);
    }

    look_at(t, t->source->entry_point);
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        require(t, size[axis] > 0, "the size of a workgroup is missing, or zero");
        if (size[axis] > MOST_INVOCATIONS || (count *= size[axis]) > MOST_INVOCATIONS)
            past_limit(t, "the number of invocations in a workgroup", MOST_INVOCATIONS);
        t->interface->size[axis] = (uint32_t)size[axis];
    }
    t->interface->invocation_count = (uint32_t)count;
}

uint32_t built_in_length(uint32_t which)
{
    if (which >= SpvBuiltInNumWorkgroups && which <= SpvBuiltInGlobalInvocationId)
        return AXES;
    if (which >= SpvBuiltInSubgroupEqMask && which <= SpvBuiltInSubgroupLtMask)
        return MOST_COMPONENTS;
    return which == SpvBuiltInLocalInvocationIndex || which == SpvBuiltInDeviceIndex ||
           which == SpvBuiltInSubgroupSize || which == SpvBuiltInNumSubgroups ||
           which == SpvBuiltInSubgroupId || which == SpvBuiltInSubgroupLocalInvocationId;
}

scalar_id local_index(translator *t)
{
    return program_add(t->p, (node){NODE_INVOCATION, .type = WEFT_I32});
}

static scalar_id local_id(translator *t, uint32_t axis)
{
    const uint32_t *size = t->interface->size;
    uint32_t step = (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1);
    scalar_id id = with_integer(t, WEFT_OP_DIV_U, local_index(t), step);
    bool is_outermost = step * size[axis] == t->interface->invocation_count && size[axis] > 1;
    return is_outermost ? id : with_integer(t, WEFT_OP_REM_U, id, size[axis]);
}

static scalar_id group_id(translator *t, uint32_t axis)
{
    return workspace_field(t, WEFT_I32, offsetof(workspace, group) + axis * sizeof(uint32_t));
}

scalar_id built_in(translator *t, uint32_t which, uint32_t axis)
{
    uint32_t size = t->interface->size[axis % AXES];
    switch (which) {
    case SpvBuiltInNumWorkgroups:
        return workspace_field(t, WEFT_I32,
                               offsetof(workspace, group_count) + axis * sizeof(uint32_t));
    case SpvBuiltInWorkgroupSize:
        return i32_constant(t, (int32_t)size);
    case SpvBuiltInDeviceIndex:
        return i32_constant(t, 0);
    case SpvBuiltInWorkgroupId:
        return group_id(t, axis);
    case SpvBuiltInLocalInvocationId:
        return local_id(t, axis);
    case SpvBuiltInGlobalInvocationId:
        return op2(t, WEFT_OP_ADD, with_integer(t, WEFT_OP_MUL, group_id(t, axis), size),
                   local_id(t, axis));
    case SpvBuiltInLocalInvocationIndex:
        return local_index(t);
    default:
        return subgroup_built_in(t, which, axis);
    }
}

/* The first block is filled last, when the private variables that are used are known. */
void translate_invocation(translator *t)
{
    find_size(t);
    block_id first = t->p->block;
    t->end = program_block(t->p, first);
    const activation *entry = activation_new(t, t->source->entry_point->operands[1], t->end);
    translate_activations(t);

    t->p->block = first;
    for (uint32_t i = 0; i < t->privates.count; i++) {
        look_at(t, t->privates.items[i]->variable);
        initialize_variable(t, t->privates.items[i]);
    }
    look_at(t, t->source->entry_point);
    program_end(t->p, END_JUMP, entry->first_block);
}
