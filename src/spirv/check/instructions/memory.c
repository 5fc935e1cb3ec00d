/* Loads, stores and copies, with their memory operands. */

#include "spirv/check/instructions/instructions.h"

enum {
    ALIGNED = SpvMemoryAccessAlignedMask,
    MAKES_AVAILABLE = SpvMemoryAccessMakePointerAvailableMask,
    MAKES_VISIBLE = SpvMemoryAccessMakePointerVisibleMask,
    NON_PRIVATE = SpvMemoryAccessNonPrivatePointerMask,
    WITH_PARAMETER = ALIGNED | MAKES_AVAILABLE | MAKES_VISIBLE |
                     SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask,
};

static void check_alignment(spirv_checker *checker, uint32_t alignment, const spirv_type *pointer)
{
    require(is_power_of_two(alignment), "its alignment, %u, is no power of two", alignment);
    if (pointer->storage != SpvStorageClassPhysicalStorageBuffer)
        return;
    const spirv_type *data = checker->opcode == SpvOpLoad    ? checker->result
                             : checker->opcode == SpvOpStore ? type_at(checker, 1)
                                                             : &spirv_no_type;
    require_as("PhysicalStorageBuffer64-06314", alignment >= data->widest / 8,
               "its alignment, %u, is less than the %u bytes of its widest scalar", alignment,
               data->widest / 8);
}

uint32_t spirv_check_memory_operands(spirv_checker *checker, uint32_t index,
                                     const spirv_type *pointer, uint32_t accesses)
{
    uint32_t mask = operand(checker, index), next = index + 1;
    require_as("PhysicalStorageBuffer64-04708",
               (mask & ALIGNED) || pointer->storage != SpvStorageClassPhysicalStorageBuffer,
               "an access to PhysicalStorageBuffer must be Aligned");
    if (!mask)
        return next;
    if (mask & ALIGNED)
        check_alignment(checker, operand(checker, next++), pointer);
    require(!(mask & MAKES_AVAILABLE) || (accesses & SPIRV_WRITES),
            "MakePointerAvailable is only for what is written");
    require(!(mask & MAKES_VISIBLE) || (accesses & SPIRV_READS),
            "MakePointerVisible is only for what is read");
    for_each_bit (bit, mask & (MAKES_AVAILABLE | MAKES_VISIBLE)) {
        require(mask & NON_PRIVATE, "%s needs NonPrivatePointer too",
                ENUMERANT(MemoryAccess, UINT32_C(1) << bit));
        spirv_check_memory_scope(checker, next++);
    }
    require(!(mask & NON_PRIVATE) ||
                is_one_of(pointer->storage, SpvStorageClassUniform, SpvStorageClassWorkgroup,
                          SpvStorageClassCrossWorkgroup, SpvStorageClassGeneric,
                          SpvStorageClassImage, SpvStorageClassStorageBuffer,
                          SpvStorageClassPhysicalStorageBuffer,
                          SpvStorageClassTaskPayloadWorkgroupEXT),
            "NonPrivatePointer is not for a pointer into %s",
            ENUMERANT(StorageClass, pointer->storage));
    return index + 1 + (uint32_t)__builtin_popcount(mask & WITH_PARAMETER);
}

/* Under logical addressing, only some instructions give a pointer that may be followed. */
static void check_pointer_origin(spirv_checker *checker)
{
    uint32_t origin = opcode_of(checker, operand(checker, 0));
    if (checker->addressing_model != SpvAddressingModelLogical ||
        origin >= SPIRV_FIRST_EXTENSION_OPCODE ||
        is_one_of(origin, SpvOpVariable, SpvOpAccessChain, SpvOpInBoundsAccessChain,
                  SpvOpFunctionParameter, SpvOpImageTexelPointer, SpvOpCopyObject))
        return;
    require(HAS(VariablePointersStorageBuffer) &&
                is_one_of(origin, SpvOpSelect, SpvOpPhi, SpvOpFunctionCall, SpvOpPtrAccessChain,
                          SpvOpLoad, SpvOpConstantNull),
            "%s comes from an %s, so it is no logical pointer", OPERAND(0),
            spirv_opcode_name(origin));
}

static void check_data(spirv_checker *checker, uint32_t index)
{
    const spirv_type *pointer = type_at(checker, 0), *data = type_at(checker, index);
    if (pointer->opcode == SpvOpTypePointer)
        spirv_require_type(checker, index, pointer->element, "what the pointer points to");
    require(
        !(data->holds & checker->storage_only) || data->shape,
        "without Int8, Int16 or Float16, 8 or 16 bits move only as scalars, vectors or matrices");
}

/* With heaps of descriptors, a descriptor is read from a binding or from the heap of its kind. */
static void check_descriptor_origin(spirv_checker *checker)
{
    static const struct {
        uint32_t opcode;
        uint32_t heap;
        char vuid[16];
    } kinds[] = {
        {SpvOpTypeSampler, SpvBuiltInSamplerHeapEXT, "Result-11336"},
        {SpvOpTypeImage, SpvBuiltInResourceHeapEXT, "Result-11337"},
        {SpvOpTypeAccelerationStructureKHR, SpvBuiltInResourceHeapEXT, "Result-11339"},
    };
    spirv_id root = spirv_root_of(checker, operand(checker, 0));
    if (!spirv_is_variable(spirv_definition(checker->module, root)) ||
        is_one_of(type_at(checker, 0)->storage, SpvStorageClassFunction, SpvStorageClassPrivate) ||
        is_decorated(checker, root, SpvDecorationBinding))
        return;
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++)
        require_as(kinds[i].vuid,
                   kinds[i].opcode != checker->result->opcode ||
                       built_in_of(checker, root) == kinds[i].heap,
                   "an %s comes from a binding or from the %s, and %s is neither",
                   spirv_opcode_name(kinds[i].opcode), ENUMERANT(BuiltIn, kinds[i].heap),
                   NAME(root));
}

static void check_load(spirv_checker *checker)
{
    check_pointer_origin(checker);
    check_data(checker, RESULT);
    require(!(checker->result->holds & SPIRV_HOLDS_RUNTIME_ARRAY),
            "a runtime array cannot be loaded");
    spirv_check_memory_operands(checker, 1, type_at(checker, 0), SPIRV_READS);
    if (checker->is_vulkan && type_at(checker, 0)->storage == SpvStorageClassOutput)
        spirv_require_stages(checker, "MeshEXT-07107", IN_ANY_STAGE & ~IN_MESH_EXT,
                             "a load from Output");
    if (checker->is_vulkan && HAS(DescriptorHeapEXT))
        check_descriptor_origin(checker);
}

static void check_writable(spirv_checker *checker)
{
    uint32_t storage = type_at(checker, 0)->storage;
    require(!is_one_of(storage, SpvStorageClassUniformConstant, SpvStorageClassInput,
                       SpvStorageClassPushConstant, SpvStorageClassShaderRecordBufferKHR),
            "%s points into %s, which is read-only", OPERAND(0), ENUMERANT(StorageClass, storage));
    if (storage == SpvStorageClassHitAttributeKHR)
        spirv_require_stages(checker, "HitAttributeKHR-04703", IN_ANY_STAGE & ~IN_HIT,
                             "a store to HitAttributeKHR");
    if (storage != SpvStorageClassUniform || !checker->is_vulkan)
        return;
    const spirv_instruction *root =
        spirv_definition(checker->module, spirv_root_of(checker, operand(checker, 0)));
    require_as("Uniform-06925",
               root->opcode != SpvOpVariable ||
                   !is_decorated(checker, spirv_variable_type(&checker->facts, root)->unarrayed->id,
                                 SpvDecorationBlock),
               "%s is a Block in Uniform, which is read-only", NAME(root->result));
}

static void check_store(spirv_checker *checker)
{
    const spirv_type *data = type_at(checker, 1);
    check_pointer_origin(checker);
    check_writable(checker);
    require(data->opcode != SpvOpTypeVoid, "%s cannot be of the type void", OPERAND(1));
    check_data(checker, 1);
    spirv_check_memory_operands(checker, 2, type_at(checker, 0), SPIRV_WRITES);
    require_in_vulkan("OpTypeImage-06924",
                      !(data->holds & SPIRV_HOLDS_DESCRIPTOR) || HAS(BindlessTextureNV),
                      "an image, a sampler or an acceleration structure cannot be stored");
}

/* ---- Copies ---- */

/* The fewest bytes that can be accessed there. */
static uint32_t unit_of(const spirv_checker *checker, uint32_t storage)
{
    static const struct {
        uint32_t storage;
        uint32_t of_8_bits;
        uint32_t of_16_bits;
    } needs[] = {
        {SpvStorageClassStorageBuffer, SpvCapabilityStorageBuffer8BitAccess,
         SpvCapabilityStorageBuffer16BitAccess},
        {SpvStorageClassUniform, SpvCapabilityUniformAndStorageBuffer8BitAccess,
         SpvCapabilityUniformAndStorageBuffer16BitAccess},
        {SpvStorageClassPushConstant, SpvCapabilityStoragePushConstant8,
         SpvCapabilityStoragePushConstant16},
        {SpvStorageClassWorkgroup, SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
         SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR},
        {SpvStorageClassInput, NO_INDEX, SpvCapabilityStorageInputOutput16},
        {SpvStorageClassOutput, NO_INDEX, SpvCapabilityStorageInputOutput16},
    };
    uint32_t unit = HAS(Int8) ? 1 : HAS(Int16) || HAS(Float16) ? 2 : 4;
    for (uint32_t i = 0; i < COUNT_OF(needs); i++) {
        if (needs[i].storage == storage && has_capability(checker, needs[i].of_8_bits))
            return 1;
        if (needs[i].storage == storage && has_capability(checker, needs[i].of_16_bits))
            return MIN(unit, 2);
    }
    return unit;
}

static void check_copy_size(spirv_checker *checker)
{
    uint64_t size;
    if (!is_known_at(checker, 2, &size))
        return;
    require(size != 0, "%s cannot be 0", OPERAND(2));
    require((int64_t)size > 0 || type_at(checker, 2)->scalar_class == UINT, "%s cannot be negative",
            OPERAND(2));
    uint32_t unit = MAX(unit_of(checker, type_at(checker, 0)->storage),
                        unit_of(checker, type_at(checker, 1)->storage));
    require_as("VUID-RuntimeSpirv-Size-11165", !checker->is_shader || size % unit == 0,
               "%s must be a multiple of %u, since no capability lets less be accessed there",
               OPERAND(2), unit);
}

static void check_copied_types(spirv_checker *checker)
{
    const spirv_type *target = type_at(checker, 0)->element, *source = type_at(checker, 1)->element;
    require(target->id || source->id, "one of its two pointers must be typed");
    require(target->opcode != SpvOpTypeVoid && source->opcode != SpvOpTypeVoid,
            "it cannot copy through a pointer to void");
    require(target == source || !target->id || !source->id,
            "its target points to %s, but its source to %s", TYPE(target), TYPE(source));
    spirv_require_computable(checker, target->id ? target : source);
}

static void check_copy(spirv_checker *checker)
{
    bool is_sized = checker->opcode == SpvOpCopyMemorySized;
    (is_sized ? check_copy_size : check_copied_types)(checker);
    uint32_t first = is_sized ? 3 : 2;
    uint32_t second =
        first + 1 + (uint32_t)__builtin_popcount(operand(checker, first) & WITH_PARAMETER);
    bool has_two = second < checker->count;
    require(!has_two || checker->minor_version >= 4, "two sets of memory operands need SPIR-V 1.4");
    uint32_t both = has_two ? 0 : SPIRV_READS | SPIRV_WRITES;
    spirv_check_memory_operands(checker, first, type_at(checker, 0), both | SPIRV_WRITES);
    spirv_check_memory_operands(checker, has_two ? second : first, type_at(checker, 1),
                                both | SPIRV_READS);
}

static const spirv_rule rules[] = {
    {SpvOpLoad, {VALUE, POINTER}, check_load},
    {SpvOpStore, {NONE, POINTER, VALUE}, check_store},
    {SpvOpCopyMemory, {NONE, POINTER, POINTER}, check_copy},
    {SpvOpCopyMemorySized, {NONE, POINTER, POINTER, ONE_INT}, check_copy},
};
RULE_TABLE(spirv_memory_rules, rules);
