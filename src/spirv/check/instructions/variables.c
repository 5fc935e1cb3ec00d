/* Variables: what each storage class may hold, and what may initialize it. */

#include "spirv/check/instructions/instructions.h"

bool spirv_has_explicit_layout(const spirv_checker *checker, uint32_t storage)
{
    return storage == SpvStorageClassWorkgroup
               ? HAS(WorkgroupMemoryExplicitLayoutKHR)
               : is_one_of(storage, SpvStorageClassStorageBuffer, SpvStorageClassUniform,
                           SpvStorageClassPushConstant, SpvStorageClassPhysicalStorageBuffer);
}

static bool is_private(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

static bool is_interface(uint32_t storage)
{
    return storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}

static void check_initializer(spirv_checker *checker, uint32_t storage, const spirv_type *type,
                              uint32_t index)
{
    const spirv_instruction *value = spirv_definition(checker->module, operand(checker, index));
    require(is_constant_at(checker, index) || (spirv_is_variable(value) && !value->list->function),
            "%s must be a constant or a global variable", OPERAND(index));
    spirv_require_type(checker, index, type, "what the variable holds");
    require(!is_one_of(storage, SpvStorageClassInput, SpvStorageClassPushConstant,
                       SpvStorageClassTaskPayloadWorkgroupEXT) ||
                (checker->is_vulkan && storage != SpvStorageClassTaskPayloadWorkgroupEXT),
            "a variable in %s cannot have an initializer", ENUMERANT(StorageClass, storage));
    if (storage == SpvStorageClassWorkgroup)
        require_in_vulkan("OpVariable-04734", value->opcode == SpvOpConstantNull,
                          "in Workgroup the initializer must be an OpConstantNull");
    else
        require_in_vulkan(
            "OpVariable-04651", is_private(storage) || storage == SpvStorageClassOutput,
            "a variable in %s cannot have an initializer", ENUMERANT(StorageClass, storage));
}

static void check_booleans(spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    if (is_interface(storage))
        require_as("Input-07290",
                   (type->holds & SPIRV_HOLDS_BUILT_IN) ||
                       is_decorated(checker, checker->at->result, SpvDecorationBuiltIn),
                   "a Boolean in %s must be a built-in", ENUMERANT(StorageClass, storage));
    else
        require(is_private(storage) ||
                    is_one_of(
                        storage, SpvStorageClassWorkgroup, SpvStorageClassCrossWorkgroup,
                        SpvStorageClassUniformConstant, SpvStorageClassRayPayloadKHR,
                        SpvStorageClassIncomingRayPayloadKHR, SpvStorageClassHitAttributeKHR,
                        SpvStorageClassCallableDataKHR, SpvStorageClassIncomingCallableDataKHR,
                        SpvStorageClassTaskPayloadWorkgroupEXT, SpvStorageClassNodePayloadAMDX,
                        SpvStorageClassHitObjectAttributeNV, SpvStorageClassHitObjectAttributeEXT),
                "a Boolean has no layout, so it cannot be in %s", ENUMERANT(StorageClass, storage));
}

static void check_held_pointers(spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    require(!(type->holds & SPIRV_HOLDS_OTHER_POINTER),
            "a variable can hold a logical pointer only into StorageBuffer or Workgroup");
    require(!(type->holds & SPIRV_HOLDS_BUFFER_POINTER) || HAS(VariablePointersStorageBuffer),
            "to hold a pointer into StorageBuffer it needs VariablePointersStorageBuffer");
    require(!(type->holds & SPIRV_HOLDS_WORKGROUP_POINTER) || HAS(VariablePointers),
            "to hold a pointer into Workgroup it needs VariablePointers");
    require(is_private(storage),
            "only a variable in Function or Private can hold a logical pointer");
}

static bool stores_16_bits(const spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    switch (storage) {
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
        return HAS(StorageBuffer16BitAccess);
    case SpvStorageClassUniform:
        return HAS(UniformAndStorageBuffer16BitAccess) ||
               (HAS(StorageBuffer16BitAccess) &&
                is_decorated(checker, type->unarrayed->id, SpvDecorationBufferBlock));
    case SpvStorageClassPushConstant:
        return HAS(StoragePushConstant16);
    case SpvStorageClassWorkgroup:
        return HAS(WorkgroupMemoryExplicitLayout16BitAccessKHR);
    default:
        return is_interface(storage) && HAS(StorageInputOutput16);
    }
}

static bool stores_8_bits(const spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    switch (storage) {
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
        return HAS(StorageBuffer8BitAccess);
    case SpvStorageClassUniform:
        return HAS(UniformAndStorageBuffer8BitAccess) ||
               (HAS(StorageBuffer8BitAccess) &&
                is_decorated(checker, type->unarrayed->id, SpvDecorationBufferBlock));
    case SpvStorageClassPushConstant:
        return HAS(StoragePushConstant8);
    default:
        return storage == SpvStorageClassWorkgroup &&
               HAS(WorkgroupMemoryExplicitLayout8BitAccessKHR);
    }
}

static void check_small_types(spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    if (spirv_is_pointer(type)) {
        storage = type->storage;
        type = type->element;
    }
    uint32_t small = type->holds & checker->storage_only;
    require(!(small & ~(uint32_t)SPIRV_HOLDS_INT8) || stores_16_bits(checker, storage, type),
            "no capability lets a 16-bit type be in %s", ENUMERANT(StorageClass, storage));
    require(!(small & SPIRV_HOLDS_INT8) || stores_8_bits(checker, storage, type),
            "no capability lets an 8-bit type be in %s", ENUMERANT(StorageClass, storage));
}

static void check_vulkan_runtime_arrays(spirv_checker *checker, uint32_t storage,
                                        const spirv_type *type)
{
    const char *vuid = "OpTypeRuntimeArray-04680";
    if (type->opcode == SpvOpTypeRuntimeArray) {
        require_as(vuid, HAS(RuntimeDescriptorArray),
                   "a variable that is a runtime array needs RuntimeDescriptorArray");
        require_as(vuid,
                   is_one_of(storage, SpvStorageClassStorageBuffer, SpvStorageClassUniform,
                             SpvStorageClassUniformConstant),
                   "a runtime array cannot be in %s", ENUMERANT(StorageClass, storage));
    }
    if (!type->members || !type->length ||
        type->members[type->length - 1]->opcode != SpvOpTypeRuntimeArray)
        return;
    require_as(vuid, storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform,
               "a struct with a runtime array cannot be in %s", ENUMERANT(StorageClass, storage));
    require_as(vuid,
               storage == SpvStorageClassUniform ||
                   is_decorated(checker, type->id, SpvDecorationBlock),
               "in StorageBuffer, a struct with a runtime array must be a Block");
}

static void check_vulkan_resource(spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    const spirv_type *single = spirv_is_array(type) ? type->element : type;
    if (storage == SpvStorageClassUniformConstant)
        require_as("UniformConstant-04655",
                   is_one_of(single->opcode, SpvOpTypeImage, SpvOpTypeSampler,
                             SpvOpTypeSampledImage, SpvOpTypeAccelerationStructureKHR,
                             SpvOpTypeTensorARM),
                   "UniformConstant holds only descriptors and arrays of them, not %s", TYPE(type));
    if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer)
        require_as("Uniform-06807", single->opcode == SpvOpTypeStruct,
                   "%s holds only structs and arrays of them, not %s",
                   ENUMERANT(StorageClass, storage), TYPE(type));
    if (storage == SpvStorageClassPushConstant)
        require_as("PushConstant-06808", type->opcode == SpvOpTypeStruct,
                   "PushConstant holds only a struct, not %s", TYPE(type));
}

static void check_vulkan_contents(spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    check_vulkan_resource(checker, storage, type);
    require_as("Invariant-04677",
               is_interface(storage) ||
                   !((type->members && (type->holds & SPIRV_HOLDS_INVARIANT)) ||
                     is_decorated(checker, checker->at->result, SpvDecorationInvariant)),
               "what is Invariant must be in Input or Output");
    check_vulkan_runtime_arrays(checker, storage, type);
    require_as(
        "Type-12297",
        !(type->holds & SPIRV_HOLDS_LONG_VECTOR) || is_private(storage) ||
            spirv_has_explicit_layout(checker, storage) ||
            is_one_of(storage, SpvStorageClassWorkgroup, SpvStorageClassShaderRecordBufferKHR),
        "a vector of more than four components cannot be in %s", ENUMERANT(StorageClass, storage));
    require_as("Function-12294",
               !(type->holds & SPIRV_HOLDS_SPECIALIZED_VECTOR) || !type->unarrayed->is_block ||
                   !spirv_has_explicit_layout(checker, storage),
               "a vector whose length is specialized cannot be in a block in %s",
               ENUMERANT(StorageClass, storage));
}

static void check_tiles(spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    const spirv_type *image = type->unarrayed;
    uint32_t dimension = image->opcode == SpvOpTypeImage ? image->operands[1] : NO_INDEX;
    if (storage == SpvStorageClassTileImageEXT)
        require_as("None-08724", dimension == SpvDimTileImageDataEXT,
                   "TileImageEXT holds only images of the dimension TileImageDataEXT");
    if (storage != SpvStorageClassTileAttachmentQCOM)
        return;
    require_as("OpTypeImage-10693", dimension == NO_INDEX || dimension == SpvDim2D,
               "an image in TileAttachmentQCOM must be 2D");
    require_as("TileAttachmentQCOM-10695",
               is_decorated(checker, checker->at->result, SpvDecorationDescriptorSet) &&
                   is_decorated(checker, checker->at->result, SpvDecorationBinding),
               "a variable in TileAttachmentQCOM needs a DescriptorSet and a Binding");
}

static void check_contents(spirv_checker *checker, uint32_t storage, const spirv_type *type)
{
    if (type->holds & SPIRV_HOLDS_BOOLEAN)
        check_booleans(checker, storage, type);
    if (checker->has_logical_pointers && (type->holds & SPIRV_HOLDS_LOGICAL_POINTER))
        check_held_pointers(checker, storage, type);
    if (checker->is_vulkan)
        check_vulkan_contents(checker, storage, type);
    require(!(type->holds & SPIRV_HOLDS_COOPERATIVE_MATRIX) || is_private(storage),
            "a cooperative matrix can be only in Function or Private");
    require(!(type->holds & SPIRV_HOLDS_VECTOR_BY_ID) || is_private(storage) || HAS(LongVectorEXT),
            "a cooperative vector can be only in Function or Private");
    check_small_types(checker, storage, type);
    check_tiles(checker, storage, type);
}

static void check_missing_type(spirv_checker *checker, uint32_t storage)
{
    require(!is_private(storage) && storage != SpvStorageClassWorkgroup,
            "in %s it needs a data type", ENUMERANT(StorageClass, storage));
    require_in_vulkan("OpUntypedVariableKHR-11167", storage == SpvStorageClassUniformConstant,
                      "in %s it needs a data type", ENUMERANT(StorageClass, storage));
    require_in_vulkan("OpUntypedVariableKHR-11347",
                      is_one_of(built_in_of(checker, checker->at->result), SpvBuiltInSamplerHeapEXT,
                                SpvBuiltInResourceHeapEXT),
                      "unless it is a heap of descriptors, it needs a data type");
}

static void check_variable(spirv_checker *checker)
{
    bool is_typed = checker->opcode == SpvOpVariable;
    uint32_t storage = operand(checker, 0), initializer = is_typed ? 1 : 2;
    const spirv_type *type = spirv_variable_type(&checker->facts, checker->at);
    require((checker->result->opcode == SpvOpTypePointer) == is_typed,
            "the result must be %s pointer", is_typed ? "a typed" : "an untyped");
    require(storage != SpvStorageClassGeneric && storage != SpvStorageClassPhysicalStorageBuffer,
            "no variable can be in %s", ENUMERANT(StorageClass, storage));
    require(storage == checker->result->storage,
            "its storage class, %s, is not that of its type, %s", ENUMERANT(StorageClass, storage),
            TYPE(checker->result));
    if (!type->id) {
        check_missing_type(checker, storage);
        return;
    }
    if (initializer < checker->count)
        check_initializer(checker, storage, type, initializer);
    check_contents(checker, storage, type);
}

static const spirv_rule rules[] = {
    {SpvOpVariable, {POINTER}, check_variable},
    {SpvOpUntypedVariableKHR, {POINTER, NONE, A_TYPE}, check_variable},
};
RULE_TABLE(spirv_variable_rules, rules);
