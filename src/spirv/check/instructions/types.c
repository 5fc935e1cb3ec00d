/* That each type is well formed, and declared once. */

#include "spirv/check/instructions/instructions.h"

void spirv_check_type_is_unique(spirv_checker *checker)
{
    if (checker->opcode == SpvOpTypeStructContinuedINTEL ||
        is_one_of(checker->opcode, SpvOpTypeArray, SpvOpTypeRuntimeArray, SpvOpTypeStruct,
                  SpvOpTypePointer, SpvOpTypeUntypedPointerKHR, SpvOpTypeNodePayloadArrayAMDX) ||
        has_extension(checker, "SPV_VALIDATOR_ignore_type_decl_unique"))
        return;
    uint32_t *key = arena_array(checker->lasting, uint32_t, checker->count + 1);
    key[0] = checker->opcode;
    for (uint32_t i = 0; i < checker->count; i++)
        key[i + 1] = checker->operands[i];
    uint32_t *first = string_map_at(checker->lasting, &checker->unique_types, (const char *)key,
                                    (checker->count + 1) * sizeof *key);
    require(*first == NO_INDEX, "it declares %s again, which only aggregates and pointers may",
            NAME(*first));
    *first = checker->opcode == SpvOpTypeForwardPointer ? operand(checker, 0) : checker->at->result;
}

static const spirv_type *declared(const spirv_checker *checker)
{
    return spirv_type_named(&checker->facts, checker->at->result);
}

static bool stores_16_bits(const spirv_checker *checker)
{
    return HAS(StorageBuffer16BitAccess) || HAS(StoragePushConstant16) ||
           HAS(StorageInputOutput16) || HAS(WorkgroupMemoryExplicitLayout16BitAccessKHR);
}

static void require_enabled(spirv_checker *checker, bool is_enabled, const char *capability)
{
    require(is_enabled, "%u bits need the capability %s", operand(checker, 0), capability);
}

static void check_integer_width(spirv_checker *checker, uint32_t width)
{
    if (width == 4)
        require_enabled(checker, HAS(Int4TypeINTEL), "Int4TypeINTEL");
    else if (width == 8)
        require_enabled(checker,
                        HAS(Int8) || HAS(StorageBuffer8BitAccess) || HAS(StoragePushConstant8) ||
                            HAS(WorkgroupMemoryExplicitLayout8BitAccessKHR),
                        "Int8, or one of 8-bit storage");
    else if (width == 16)
        require_enabled(checker,
                        HAS(Int16) || stores_16_bits(checker) ||
                            has_extension(checker, "SPV_AMD_gpu_shader_int16"),
                        "Int16, or one of 16-bit storage");
    else if (width == 64)
        require_enabled(checker, HAS(Int64), "Int64");
    else
        require(width == 32, "an integer cannot have %u bits", width);
}

static void check_integer(spirv_checker *checker)
{
    if (!HAS(ArbitraryPrecisionIntegersINTEL) || operand(checker, 0) == 0)
        check_integer_width(checker, operand(checker, 0));
    if (operand(checker, 0) != 32) /* spirv-val takes any signedness then */
        return;
    require(operand(checker, 1) <= 1, "its signedness must be 0 or 1");
    require(operand(checker, 1) == 0 || !HAS(Kernel),
            "under the Kernel capability its signedness must be 0");
}

static void check_float(spirv_checker *checker)
{
    uint32_t width = operand(checker, 0);
    if (checker->count > 1) {
        uint32_t wanted = operand(checker, 1) == SpvFPEncodingBFloat16KHR ? 16 : 8;
        require(width == wanted, "the encoding %s has %u bits, not %u",
                ENUMERANT(FPEncoding, operand(checker, 1)), wanted, width);
    } else if (width == 16) {
        require_enabled(checker,
                        HAS(Float16) || HAS(Float16Buffer) || stores_16_bits(checker) ||
                            has_extension(checker, "SPV_AMD_gpu_shader_half_float") ||
                            has_extension(checker, "SPV_AMD_gpu_shader_half_float_fetch"),
                        "Float16 or Float16Buffer, or one of 16-bit storage");
    } else if (width == 64) {
        require_enabled(checker, HAS(Float64), "Float64");
    } else {
        require(width == 32, "a float without an encoding cannot have %u bits", width);
    }
}

static void check_vector(spirv_checker *checker)
{
    const spirv_type *component = type_named_at(checker, 0);
    uint32_t length = operand(checker, 1);
    if (!spirv_is_pointer(component) || !HAS(MaskedGatherScatterINTEL))
        spirv_require_fit(checker, "its component", component, SCALAR);
    if ((length >= 2 && length <= 4) || (length > 0 && (HAS(LongVectorEXT) || HAS(VectorAnyINTEL))))
        return;
    require_as("None-12295", length == 8 || length == 16, "a vector cannot have %u components",
               length);
    require_as("None-12295", HAS(Vector16),
               "%u components need the capability Vector16 or LongVectorEXT", length);
}

static void check_vector_by_id(spirv_checker *checker)
{
    uint64_t length;
    spirv_require_fit(checker, "its component", type_named_at(checker, 0),
                      SCALAR | (HAS(LongVectorEXT) ? ANY_CLASS : NUMBER));
    require(!is_known_at(checker, 1, &length) || (int64_t)length > 0, "%s must be at least 1",
            OPERAND(1));
}

static void check_matrix(spirv_checker *checker)
{
    spirv_require_fit(checker, "its column", type_named_at(checker, 0), ANY_FLOAT | VEC);
    require(operand(checker, 1) >= 2 && operand(checker, 1) <= 4,
            "a matrix has 2, 3 or 4 columns, not %u", operand(checker, 1));
}

static void check_array(spirv_checker *checker)
{
    const spirv_type *element = type_named_at(checker, 0);
    require(element->opcode != SpvOpTypeVoid, "its element cannot be void");
    require_in_vulkan("OpTypeRuntimeArray-04680", element->opcode != SpvOpTypeRuntimeArray,
                      "its element cannot be a runtime array");
    require(!checker->is_shader || !element->is_block ||
                !(is_decorated(checker, checker->at->result, SpvDecorationArrayStride) ||
                  is_decorated(checker, checker->at->result, SpvDecorationArrayStrideIdEXT)),
            "an array of blocks cannot have a stride");
    uint64_t length;
    if (checker->opcode == SpvOpTypeArray && is_known_at(checker, 1, &length))
        require(length != 0 && ((int64_t)length > 0 || type_at(checker, 1)->scalar_class == UINT),
                "%s must be at least 1", OPERAND(1));
}

static void check_member(spirv_checker *checker, const spirv_type *whole, uint32_t index)
{
    const spirv_type *member = type_named_at(checker, index);
    require(member->id && member != whole, "its member %u, %s, is no type", index,
            NAME(operand(checker, index)));
    require(member->opcode != SpvOpTypeVoid, "its member %u cannot be void", index);
    require(member->opcode != SpvOpTypeStruct || !(member->holds & SPIRV_HOLDS_BUILT_IN),
            "a struct of built-ins, as %s is, cannot be a member", NAME(member->id));
    require(!whole->is_block || !(member->holds & SPIRV_HOLDS_BLOCK),
            "it is a block, so its member %u cannot be or hold another", index);
    if (member->opcode == SpvOpTypeRuntimeArray) {
        require_in_vulkan("OpTypeRuntimeArray-04680", index + 1 == checker->count,
                          "only its last member can be a runtime array");
        require_in_vulkan("OpTypeRuntimeArray-04680", whole->is_block,
                          "it has a runtime array, so it must be a Block or a BufferBlock");
    }
}

static void check_struct(spirv_checker *checker)
{
    const spirv_type *type = declared(checker);
    uint32_t built_ins = 0;
    for (uint32_t i = 0; i < checker->count; i++) {
        check_member(checker, type, i);
        built_ins += is_member_decorated(checker, type, i, SpvDecorationBuiltIn);
    }
    require(built_ins == 0 || built_ins == checker->count,
            "either all its members are built-ins, or none is");
    uint32_t opaque = SPIRV_HOLDS_OTHER_OPAQUE | SPIRV_HOLDS_OTHER_DESCRIPTOR |
                      (HAS(BindlessTextureNV) ? 0 : SPIRV_HOLDS_IMAGE);
    if (HAS(DescriptorHeapEXT))
        require_in_vulkan("DescriptorHeapEXT-11482",
                          !(type->holds & (SPIRV_HOLDS_OTHER_OPAQUE | SPIRV_HOLDS_SAMPLED_IMAGE)),
                          "a struct cannot hold an opaque type other than a descriptor");
    else
        require_in_vulkan("None-04667", !(type->holds & opaque),
                          "a struct cannot hold an opaque type");
}

static void check_pointer(spirv_checker *checker)
{
    uint32_t storage = operand(checker, 0);
    require_in_vulkan("None-04643",
                      !is_one_of(storage, SpvStorageClassCrossWorkgroup, SpvStorageClassGeneric,
                                 SpvStorageClassAtomicCounter) &&
                          storage < SpvStorageClassCodeSectionINTEL,
                      "Vulkan does not have the storage class %s",
                      ENUMERANT(StorageClass, storage));
}

static void check_untyped_pointer(spirv_checker *checker)
{
    uint32_t storage = operand(checker, 0);
    require_in_vulkan(NULL,
                      storage != SpvStorageClassWorkgroup || HAS(WorkgroupMemoryExplicitLayoutKHR),
                      "an untyped pointer into Workgroup needs WorkgroupMemoryExplicitLayoutKHR");
    require_in_vulkan("OpTypeUntypedPointerKHR-11417",
                      spirv_has_explicit_layout(checker, storage) ||
                          storage == SpvStorageClassUniformConstant ||
                          (storage == SpvStorageClassImage && HAS(DescriptorHeapEXT)),
                      "an untyped pointer needs a storage class with an explicit layout, not %s",
                      ENUMERANT(StorageClass, storage));
}

static void check_forward_pointer(spirv_checker *checker)
{
    const spirv_type *pointer = type_named_at(checker, 0);
    require(spirv_is_pointer(pointer), "%s is no pointer type", NAME(operand(checker, 0)));
    require(pointer->storage == operand(checker, 1), "its storage class is not that of %s",
            TYPE(pointer));
    require(pointer->opcode != SpvOpTypePointer || pointer->element->opcode == SpvOpTypeStruct,
            "%s must point to a struct", NAME(pointer->id));
    require_in_vulkan("OpTypeForwardPointer-04711",
                      pointer->storage == SpvStorageClassPhysicalStorageBuffer,
                      "its storage class must be PhysicalStorageBuffer");
}

static void check_function(spirv_checker *checker)
{
    checker->role = "parameter type";
    for (uint32_t i = 1; i < checker->count; i++) {
        spirv_require_term(checker, i, A_TYPE);
        require(type_named_at(checker, i)->opcode != SpvOpTypeVoid, "a parameter cannot be void");
    }
    checker->role = NULL;
}

static void check_buffer(spirv_checker *checker)
{
    require(is_one_of(operand(checker, 0), SpvStorageClassStorageBuffer, SpvStorageClassUniform),
            "its storage class must be StorageBuffer or Uniform");
}

static const spirv_rule rules[] = {
    {SpvOpTypeInt, .check = check_integer},
    {SpvOpTypeFloat, .check = check_float},
    {SpvOpTypeVector, {NONE, A_TYPE}, check_vector},
    {SpvOpTypeVectorIdEXT, {NONE, A_TYPE, INT32 | CONSTANT}, check_vector_by_id},
    {SpvOpTypeMatrix, {NONE, A_TYPE}, check_matrix},
    {SpvOpTypeArray, {NONE, A_TYPE, ONE_INT | CONSTANT}, check_array},
    {SpvOpTypeRuntimeArray, {NONE, A_TYPE}, check_array},
    {SpvOpTypeStruct, .check = check_struct},
    {SpvOpTypePointer, {NONE, NONE, A_TYPE}, check_pointer},
    {SpvOpTypeUntypedPointerKHR, .check = check_untyped_pointer},
    {SpvOpTypeForwardPointer, .check = check_forward_pointer},
    {SpvOpTypeFunction, {NONE, A_TYPE}, check_function},
    {SpvOpTypeBufferEXT, .check = check_buffer},
};
RULE_TABLE(spirv_type_rules, rules);
