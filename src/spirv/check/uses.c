/* Values that only some instructions may make or take: logical pointers, types that can only be
 * stored, sampled images and the like. This also notes where each global variable is used. */

#include "spirv/check/instructions/instructions.h"

/* ---- Storage classes ---- */

static void check_storage_stages(spirv_checker *checker, uint32_t storage)
{
    static const struct {
        uint32_t storage;
        uint32_t stages;
        bool is_of_vulkan;
        char vuid[32];
    } limits[] = {
        {SpvStorageClassOutput, IN_ANY_STAGE & ~(IN_COMPUTE | IN_RAY_STAGES), true, "None-04644"},
        {SpvStorageClassWorkgroup, IN_WORKGROUPS, true, "None-04645"},
        {SpvStorageClassTileImageEXT, IN_FRAGMENT, true, "None-08720"},
        {SpvStorageClassRayPayloadKHR, IN_TRACING, false, "RayPayloadKHR-04698"},
        {SpvStorageClassIncomingRayPayloadKHR, IN_HIT | IN_MISS, false,
         "IncomingRayPayloadKHR-04699"},
        {SpvStorageClassHitAttributeKHR, IN_HIT | IN_INTERSECTION, false, "HitAttributeKHR-04701"},
        {SpvStorageClassCallableDataKHR, IN_TRACING | IN_CALLABLE, false, "CallableDataKHR-04704"},
        {SpvStorageClassIncomingCallableDataKHR, IN_CALLABLE, false,
         "IncomingCallableDataKHR-04705"},
        {SpvStorageClassShaderRecordBufferKHR, IN_RAY_STAGES, false, "ShaderRecordBufferKHR-07119"},
        {SpvStorageClassTaskPayloadWorkgroupEXT, IN_TASK_EXT | IN_MESH_EXT, false, ""},
        {SpvStorageClassHitObjectAttributeNV, IN_TRACING, false, ""},
        {SpvStorageClassHitObjectAttributeEXT, IN_TRACING, false, ""},
    };
    for (uint32_t i = 0; checker->stages && i < COUNT_OF(limits); i++) {
        uint32_t others = checker->stages & IN_ANY_STAGE & ~limits[i].stages;
        if (limits[i].storage == storage && (checker->is_vulkan || !limits[i].is_of_vulkan))
            require_in_the_end(limits[i].vuid[0] ? limits[i].vuid : NULL, !others,
                               "the storage class %s cannot be used in the execution model %s",
                               ENUMERANT(StorageClass, storage), STAGES(others));
    }
}

static void note_global_use(spirv_checker *checker, const spirv_instruction *variable)
{
    uint32_t *last = number_map_at(checker->lasting, &checker->last_users, variable->result);
    if (*last == checker->node)
        return;
    *last = checker->node;
    vector_push(checker->lasting, &checker->global_uses,
                (spirv_global_use){variable, checker->at, checker->node});
    check_storage_stages(checker, variable->operands[0]);
}

/* ---- Logical pointers ---- */

typedef enum pointer_rule { NEVER, IF_VARIABLE, ALWAYS } pointer_rule;

static pointer_rule rule_of_result(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpVariable:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpFunctionParameter:
    case SpvOpImageTexelPointer:
    case SpvOpCopyObject:
    case SpvOpUndef:
    case SpvOpSpecConstantOp:
        return ALWAYS;
    case SpvOpSelect:
    case SpvOpPhi:
    case SpvOpFunction:
    case SpvOpFunctionCall:
    case SpvOpPtrAccessChain:
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpLoad:
    case SpvOpConstantNull:
        return IF_VARIABLE;
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
        return NEVER;
    default:
        return opcode >= SPIRV_FIRST_EXTENSION_OPCODE ? ALWAYS : NEVER;
    }
}

static pointer_rule rule_of_operand(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpFunctionCall:
    case SpvOpImageTexelPointer:
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
    case SpvOpCopyObject:
    case SpvOpArrayLength:
    case SpvOpExtInst:
    case SpvOpVariable:
    case SpvOpSpecConstantOp:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        return ALWAYS;
    case SpvOpSelect:
    case SpvOpPhi:
    case SpvOpReturnValue:
    case SpvOpPtrAccessChain:
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        return IF_VARIABLE;
    default:
        return opcode >= SPIRV_FIRST_EXTENSION_OPCODE ||
                       spirv_family_of(opcode) == SPIRV_FAMILY_ATOMIC
                   ? ALWAYS
                   : NEVER;
    }
}

static void check_logical_pointer(spirv_checker *checker, pointer_rule rule, const char *verb,
                                  spirv_id id, const spirv_type *pointer)
{
    require_in_the_end(NULL, rule != NEVER, "it cannot %s a logical pointer, as %s is", verb,
                       NAME(id));
    require_in_the_end(NULL,
                       rule != IF_VARIABLE || may_be_variable_pointer(checker, pointer->storage),
                       "it can %s a logical pointer only in StorageBuffer or Workgroup, under the "
                       "VariablePointers capability for it, and %s is in %s",
                       verb, NAME(id), ENUMERANT(StorageClass, pointer->storage));
}

/* ---- Others ---- */

static bool takes_sampled_image(uint32_t opcode)
{
    return (opcode >= SpvOpImageSampleImplicitLod &&
            opcode <= SpvOpImageSampleProjDrefExplicitLod) ||
           (opcode >= SpvOpImageSparseSampleImplicitLod &&
            opcode <= SpvOpImageSparseSampleProjDrefExplicitLod) ||
           is_one_of(opcode, SpvOpSampledImage, SpvOpImageGather, SpvOpImageDrefGather, SpvOpImage,
                     SpvOpImageQueryLod, SpvOpImageSparseGather, SpvOpImageSparseDrefGather,
                     SpvOpCopyObject, SpvOpExtInst) ||
           opcode >= SPIRV_FIRST_EXTENSION_OPCODE;
}

static bool is_non_semantic(const spirv_checker *checker, const spirv_instruction *instruction)
{
    const char *set = spirv_set_of(checker->module, instruction);
    return set && spirv_set_is_non_semantic(set);
}

static void check_origin(spirv_checker *checker, const spirv_instruction *definition)
{
    spirv_id id = definition->result;
    switch (definition->opcode) {
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        if (!definition->list->function && checker->at->list->block)
            note_global_use(checker, definition);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (checker->is_vulkan && built_in_of(checker, id) == SpvBuiltInWorkgroupSize)
            spirv_require_stages(checker, "VUID-WorkgroupSize-WorkgroupSize-04425", IN_WORKGROUPS,
                                 "the built-in WorkgroupSize");
        break;
    case SpvOpSpecConstantOp:
        spirv_check_fast_math_default(checker, id, checker->stages);
        break;
    case SpvOpSampledImage:
        require(takes_sampled_image(checker->opcode) ||
                    (checker->opcode == SpvOpStore && HAS(BindlessTextureNV)),
                "it cannot take the result of an OpSampledImage, as %s is", NAME(id));
        break;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        require(is_non_semantic(checker, checker->at) || !is_non_semantic(checker, definition),
                "it cannot use %s, which is non-semantic", NAME(id));
        break;
    case SpvOpDecorationGroup:
        require(is_non_semantic(checker, checker->at), "it cannot use %s, a group of decorations",
                NAME(id));
        break;
    case SpvOpTypeFunction:
        require(is_one_of(checker->opcode, SpvOpFunction, SpvOpAsmINTEL) ||
                    (checker->opcode == SpvOpTypePointer && HAS(FunctionPointersINTEL)) ||
                    spirv_is_debug_info(checker->module, checker->at),
                "it cannot use %s, the type of a function", NAME(id));
        break;
    default:
        break;
    }
}

/* In a shader, a value that is rounded explicitly exists only to be stored as 16 bits. */
static void check_rounded(spirv_checker *checker, const spirv_id *use)
{
    if (checker->opcode == SpvOpFConvert || spirv_is_debug_info(checker->module, checker->at))
        return;
    const spirv_type *pointer = type_at(checker, 0);
    require_in_the_end(NULL, checker->opcode == SpvOpStore && use == &checker->operands[1],
                       "%s has an FPRoundingMode, so it can only be stored", NAME(*use));
    require_in_the_end(
        NULL,
        spirv_fits(pointer->element, ANY_FLOAT | BITS16) &&
            is_one_of(pointer->storage, SpvStorageClassStorageBuffer, SpvStorageClassUniform,
                      SpvStorageClassPhysicalStorageBuffer, SpvStorageClassPushConstant,
                      SpvStorageClassInput, SpvStorageClassOutput),
        "%s has an FPRoundingMode, so it must be stored as 16-bit floats in a buffer or an "
        "interface",
        NAME(*use));
}

void spirv_check_use(spirv_checker *checker, const spirv_id *operand,
                     const spirv_instruction *definition)
{
    check_origin(checker, definition);
    const spirv_type *type = spirv_type_named(&checker->facts, definition->type);
    if (is_logical_pointer(checker, type) && definition->opcode != SpvOpFunction)
        check_logical_pointer(checker, rule_of_operand(checker->opcode), "take", *operand, type);
    if (definition->opcode == SpvOpFConvert && checker->is_shader &&
        is_decorated(checker, *operand, SpvDecorationFPRoundingMode))
        check_rounded(checker, operand);
    if (type->holds & checker->storage_only)
        require_in_the_end(NULL,
                           is_one_of(checker->opcode, SpvOpCopyObject, SpvOpStore, SpvOpFConvert,
                                     SpvOpUConvert, SpvOpSConvert),
                           "%s has 8 or 16 bits, so without Int8, Int16 or Float16 it can only be "
                           "copied, stored or widened",
                           NAME(*operand));
}

void spirv_check_result(spirv_checker *checker)
{
    const spirv_type *type = checker->result;
    if (is_logical_pointer(checker, type))
        check_logical_pointer(checker, rule_of_result(checker->opcode), "yield",
                              checker->at->result, type);
    if (spirv_is_pointer(type))
        check_storage_stages(checker, type->storage);
    require(type->opcode != SpvOpTypeFunction, "its type is %s, the type of a function",
            NAME(type->id));
}
