/* Describes each type from its parts, in the order of their declarations.
 *
 * Only a pointer may be used before it is declared, and a pointer has no parts. So one pass will
 * do, and no question about a type needs a walk through it, however deeply it nests. */

#include "spirv/facts.h"

const spirv_type spirv_no_type = {.storage = NO_INDEX,
                                  .element = &spirv_no_type,
                                  .scalar = &spirv_no_type,
                                  .unarrayed = &spirv_no_type};

bool spirv_is_constant(const spirv_facts *facts, spirv_id id)
{
    const spirv_instruction *definition = spirv_definition(facts->module, id);
    return definition && spirv_family_of(definition->opcode) == SPIRV_FAMILY_CONSTANT;
}

bool spirv_integer_value(const spirv_facts *facts, spirv_id id, uint64_t *value)
{
    const spirv_type *type = spirv_value_type(facts, id);
    if (type->opcode != SpvOpTypeInt)
        return false;
    const spirv_instruction *constant = spirv_definition(facts->module, id);
    if (constant->opcode == SpvOpConstantNull)
        *value = 0;
    else if (constant->opcode != SpvOpConstant)
        return false;
    else if (constant->count > 1)
        *value = constant->operands[0] | (uint64_t)constant->operands[1] << 32;
    else if (type->scalar_class == SPIRV_SIGNED)
        *value = (uint64_t)(int32_t)constant->operands[0];
    else
        *value = constant->operands[0];
    return true;
}

const spirv_type *spirv_variable_type(const spirv_facts *facts, const spirv_instruction *variable)
{
    if (variable->opcode == SpvOpUntypedVariableKHR)
        return spirv_type_named(facts, variable->count > 1 ? variable->operands[1] : 0);
    return spirv_type_named(facts, variable->type)->element;
}

static void describe_scalar(spirv_type *type, spirv_scalar_class scalar_class, uint32_t holds)
{
    type->shape = SPIRV_SCALAR;
    type->scalar_class = scalar_class;
    type->widest = type->width = type->operand_count ? type->operands[0] : 0;
    type->length = 1;
    type->scalar = type;
    type->holds |= holds;
}

static void describe_float(spirv_type *type)
{
    if (type->operand_count == 1)
        describe_scalar(type, SPIRV_IEEE_FLOAT, type->operands[0] == 16 ? SPIRV_HOLDS_FLOAT16 : 0);
    else
        describe_scalar(type, SPIRV_ENCODED_FLOAT,
                        type->operands[0] == 16 ? SPIRV_HOLDS_BFLOAT16 : SPIRV_HOLDS_FLOAT8);
}

static const spirv_type *include(const spirv_facts *facts, spirv_type *whole, spirv_id id)
{
    const spirv_type *part = spirv_type_named(facts, id);
    whole->holds |= part->holds;
    whole->widest = MAX(whole->widest, part->widest);
    return part;
}

static void describe_shape(const spirv_facts *facts, spirv_type *type, spirv_shape shape,
                           uint32_t length, uint32_t holds)
{
    type->element = include(facts, type, type->operands[0]);
    type->shape = shape;
    type->scalar = type->element->scalar;
    type->scalar_class = type->scalar->scalar_class;
    type->width = type->scalar->width;
    type->length = length;
    type->holds |= holds;
}

static void describe_vector(const spirv_facts *facts, spirv_type *type, uint32_t length)
{
    uint32_t holds = length > 4    ? SPIRV_HOLDS_LONG_VECTOR
                     : length == 0 ? SPIRV_HOLDS_SPECIALIZED_VECTOR
                                   : 0;
    describe_shape(facts, type, SPIRV_VECTOR, length, holds);
}

static uint32_t length_named(const spirv_facts *facts, spirv_id id)
{
    uint64_t length;
    return spirv_integer_value(facts, id, &length) ? (uint32_t)MIN(length, UINT32_MAX) : 0;
}

static void describe_array(const spirv_facts *facts, spirv_type *type)
{
    type->element = include(facts, type, type->operands[0]);
    type->unarrayed = type->element->unarrayed;
    if (type->opcode == SpvOpTypeArray)
        type->length = length_named(facts, type->operands[1]);
    else
        type->holds |= SPIRV_HOLDS_RUNTIME_ARRAY | SPIRV_HOLDS_NOTHING_NULL;
    if (spirv_decoration_of(facts, type->id, SpvDecorationArrayStride) ||
        spirv_decoration_of(facts, type->id, SpvDecorationArrayStrideIdEXT))
        type->holds |= SPIRV_HOLDS_LAYOUT;
}

static void describe_struct(arena *memory, const spirv_facts *facts, spirv_type *type)
{
    static const struct {
        uint32_t kind;
        uint32_t holds;
    } marks[] = {
        {SpvDecorationOffset, SPIRV_HOLDS_LAYOUT},
        {SpvDecorationOffsetIdEXT, SPIRV_HOLDS_LAYOUT},
        {SpvDecorationMatrixStride, SPIRV_HOLDS_LAYOUT},
        {SpvDecorationBuiltIn, SPIRV_HOLDS_BUILT_IN},
        {SpvDecorationInvariant, SPIRV_HOLDS_INVARIANT},
        {SpvDecorationLocation, SPIRV_HOLDS_LOCATION},
    };
    const spirv_type **members = arena_array(memory, const spirv_type *, type->operand_count);
    type->is_uniform = true;
    for (uint32_t i = 0; i < type->operand_count; i++) {
        members[i] = include(facts, type, type->operands[i]);
        type->is_uniform &= members[i] == members[0];
        type->has_offsets |=
            spirv_member_decoration(facts, type->id, i, SpvDecorationOffset) != NULL;
        for (uint32_t k = 0; k < COUNT_OF(marks); k++) {
            if (spirv_member_decoration(facts, type->id, i, marks[k].kind))
                type->holds |= marks[k].holds;
        }
    }
    type->members = members;
    type->length = type->operand_count;
    type->is_block = spirv_decoration_of(facts, type->id, SpvDecorationBlock) ||
                     spirv_decoration_of(facts, type->id, SpvDecorationBufferBlock);
    type->holds |= type->is_block ? SPIRV_HOLDS_BLOCK : 0;
}

static void describe_pointer(spirv_type *type)
{
    type->storage = type->operands[0];
    if (type->storage == SpvStorageClassPhysicalStorageBuffer) {
        type->holds = SPIRV_HOLDS_BUFFER_ADDRESS | SPIRV_HOLDS_NOTHING_NULL;
        type->widest = 64;
    } else {
        type->holds = type->storage == SpvStorageClassStorageBuffer ? SPIRV_HOLDS_BUFFER_POINTER
                      : type->storage == SpvStorageClassWorkgroup   ? SPIRV_HOLDS_WORKGROUP_POINTER
                                                                    : SPIRV_HOLDS_OTHER_POINTER;
    }
}

static uint32_t content_of_opaque(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
        return SPIRV_HOLDS_IMAGE | SPIRV_HOLDS_NOTHING_NULL;
    case SpvOpTypeSampledImage:
        return SPIRV_HOLDS_IMAGE | SPIRV_HOLDS_SAMPLED_IMAGE | SPIRV_HOLDS_NOTHING_NULL;
    case SpvOpTypeAccelerationStructureKHR:
    case SpvOpTypeBufferEXT:
        return SPIRV_HOLDS_OTHER_DESCRIPTOR | SPIRV_HOLDS_NOTHING_NULL;
    case SpvOpTypeEvent:
    case SpvOpTypeDeviceEvent:
    case SpvOpTypeReserveId:
    case SpvOpTypeQueue:
        return SPIRV_HOLDS_OTHER_OPAQUE;
    case SpvOpTypeOpaque:
    case SpvOpTypePipe:
    case SpvOpTypePipeStorage:
    case SpvOpTypeNamedBarrier:
    case SpvOpTypeRayQueryKHR:
    case SpvOpTypeHitObjectNV:
    case SpvOpTypeHitObjectEXT:
        return SPIRV_HOLDS_OTHER_OPAQUE | SPIRV_HOLDS_NOTHING_NULL;
    default:
        return SPIRV_HOLDS_NOTHING_NULL;
    }
}

static void describe(arena *memory, const spirv_facts *facts, spirv_type *type)
{
    const uint32_t *operands = type->operands;
    switch (type->opcode) {
    case SpvOpTypeBool:
        describe_scalar(type, SPIRV_BOOLEAN, SPIRV_HOLDS_BOOLEAN);
        break;
    case SpvOpTypeInt:
        describe_scalar(type, operands[1] ? SPIRV_SIGNED : SPIRV_UNSIGNED,
                        operands[0] == 8    ? SPIRV_HOLDS_INT8
                        : operands[0] == 16 ? SPIRV_HOLDS_INT16
                                            : 0);
        break;
    case SpvOpTypeFloat:
        describe_float(type);
        break;
    case SpvOpTypeVector:
        describe_vector(facts, type, operands[1]);
        break;
    case SpvOpTypeVectorIdEXT:
        describe_vector(facts, type, length_named(facts, operands[1]));
        type->holds |= SPIRV_HOLDS_VECTOR_BY_ID;
        break;
    case SpvOpTypeMatrix:
        describe_shape(facts, type, SPIRV_MATRIX, operands[1], SPIRV_HOLDS_MATRIX);
        break;
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeCooperativeMatrixNV:
        describe_shape(facts, type, SPIRV_COOPERATIVE_MATRIX, 0, SPIRV_HOLDS_COOPERATIVE_MATRIX);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        describe_array(facts, type);
        break;
    case SpvOpTypeStruct:
        describe_struct(memory, facts, type);
        break;
    case SpvOpTypePointer:
        type->element = spirv_type_named(facts, operands[1]);
        break;
    case SpvOpTypeUntypedPointerKHR:
        break;
    case SpvOpTypeNodePayloadArrayAMDX:
        type->element = include(facts, type, operands[0]);
        break;
    case SpvOpTypeTensorARM:
        type->element = spirv_type_named(facts, operands[0]);
        type->holds =
            SPIRV_HOLDS_OTHER_DESCRIPTOR | (type->operand_count < 3 ? SPIRV_HOLDS_NOTHING_NULL : 0);
        break;
    default:
        type->holds = content_of_opaque(type->opcode);
    }
}

spirv_facts spirv_facts_new(arena *memory, const spirv_module *module)
{
    spirv_facts facts = {
        module, .types_by_id = arena_zeroed(memory, const spirv_type *, module->definitions.count)};
    spirv_gather_decorations(memory, &facts);
    for_each_in_list (global, &module->sections[SPIRV_GLOBALS]) {
        if (!global->result || spirv_family_of(global->opcode) != SPIRV_FAMILY_TYPE)
            continue;
        spirv_type *type = arena_copy(memory, &spirv_no_type, sizeof *type);
        type->id = global->result;
        type->index = facts.types.count;
        type->opcode = global->opcode;
        type->operands = global->operands;
        type->operand_count = global->count;
        type->unarrayed = type;
        vector_push(memory, &facts.types, type);
        if (type->opcode == SpvOpTypePointer || type->opcode == SpvOpTypeUntypedPointerKHR) {
            describe_pointer(type);
            facts.types_by_id[type->id] = type;
        }
    }
    for (uint32_t i = 0; i < facts.types.count; i++) {
        describe(memory, &facts, facts.types.items[i]);
        facts.types_by_id[facts.types.items[i]->id] = facts.types.items[i];
    }
    return facts;
}
