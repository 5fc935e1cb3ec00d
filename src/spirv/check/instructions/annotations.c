/* Names, and the instructions that decorate: their form, and what each decoration may be put on.
 * What a decoration then demands of its target is in ../decorations.c. */

#include "spirv/check/instructions/instructions.h"

typedef enum target_kind {
    ANY_ID = 1 << 0,
    MEMBER = 1 << 1,
    STRUCT_TYPE = 1 << 2,
    ARRAY_OR_POINTER_TYPE = 1 << 3,
    VARIABLE = 1 << 4,
    MEMORY_OBJECT = 1 << 5, /* a variable, or a parameter that is a pointer */
    SPECIALIZED = 1 << 6,
    ANY_CONSTANT = 1 << 7,
} target_kind;

static uint32_t targets_of(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationSpecId:
        return SPECIALIZED;
    case SpvDecorationBlock:
    case SpvDecorationBufferBlock:
    case SpvDecorationGLSLShared:
    case SpvDecorationGLSLPacked:
    case SpvDecorationCPacked:
        return STRUCT_TYPE;
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
    case SpvDecorationMatrixStride:
    case SpvDecorationOffsetIdEXT:
        return MEMBER;
    case SpvDecorationArrayStride:
        return ARRAY_OR_POINTER_TYPE;
    case SpvDecorationBuiltIn:
        return VARIABLE | MEMBER | ANY_CONSTANT;
    case SpvDecorationNoPerspective:
    case SpvDecorationFlat:
    case SpvDecorationPatch:
    case SpvDecorationCentroid:
    case SpvDecorationSample:
    case SpvDecorationRestrict:
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
    case SpvDecorationNonWritable:
    case SpvDecorationNonReadable:
    case SpvDecorationXfbBuffer:
    case SpvDecorationXfbStride:
    case SpvDecorationComponent:
    case SpvDecorationStream:
    case SpvDecorationPerPrimitiveEXT:
        return MEMORY_OBJECT | MEMBER;
    case SpvDecorationAliased:
    case SpvDecorationRestrictPointer:
    case SpvDecorationAliasedPointer:
        return MEMORY_OBJECT;
    case SpvDecorationInvariant:
    case SpvDecorationLocation:
        return VARIABLE | MEMBER;
    case SpvDecorationConstant:
    case SpvDecorationIndex:
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
    case SpvDecorationInputAttachmentIndex:
        return VARIABLE;
    case SpvDecorationUniform:
    case SpvDecorationUniformId:
    case SpvDecorationSaturatedConversion:
    case SpvDecorationFuncParamAttr:
    case SpvDecorationFPRoundingMode:
    case SpvDecorationFPFastMathMode:
    case SpvDecorationLinkageAttributes:
    case SpvDecorationNoContraction:
    case SpvDecorationAlignment:
    case SpvDecorationMaxByteOffset:
    case SpvDecorationAlignmentId:
    case SpvDecorationMaxByteOffsetId:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
    case SpvDecorationNonUniform:
    case SpvDecorationCounterBuffer:
        return ANY_ID;
    default:
        return ANY_ID | MEMBER;
    }
}

/* Every kind of target that the id is. */
static uint32_t nature_of(const spirv_checker *checker, spirv_id id)
{
    const spirv_type *type = spirv_type_named(&checker->facts, id);
    uint32_t opcode = opcode_of(checker, id), nature = ANY_ID;
    if (type->members)
        nature |= STRUCT_TYPE;
    if (spirv_is_array(type) || spirv_is_pointer(type) || opcode == SpvOpTypeNodePayloadArrayAMDX)
        nature |= ARRAY_OR_POINTER_TYPE;
    if (is_one_of(opcode, SpvOpVariable, SpvOpUntypedVariableKHR))
        nature |= VARIABLE | MEMORY_OBJECT;
    if (is_one_of(opcode, SpvOpFunctionParameter, SpvOpRawAccessChainNV, SpvOpBufferPointerEXT) &&
        spirv_is_pointer(spirv_value_type(&checker->facts, id)))
        nature |= MEMORY_OBJECT;
    if (is_one_of(opcode, SpvOpSpecConstantTrue, SpvOpSpecConstantFalse, SpvOpSpecConstant,
                  SpvOpSpecConstantDataKHR, SpvOpSpecConstantStringAMDX))
        nature |= SPECIALIZED;
    return nature | (spirv_is_constant(&checker->facts, id) ? ANY_CONSTANT : 0);
}

static const char *text_of(uint32_t targets)
{
    return targets & MEMORY_OBJECT           ? "a variable, or a parameter that is a pointer"
           : targets & VARIABLE              ? "a variable"
           : targets & STRUCT_TYPE           ? "a struct"
           : targets & ARRAY_OR_POINTER_TYPE ? "the type of an array or a pointer"
           : targets & SPECIALIZED           ? "a scalar specialization constant"
                                             : "a member of a struct";
}

static void check_vulkan_storage(spirv_checker *checker, uint32_t kind, uint32_t storage)
{
    const char *vuid = NULL;
    bool fits = true;
    switch (kind) {
    case SpvDecorationLocation:
    case SpvDecorationComponent:
        vuid = "Location-06672";
        fits = is_one_of(storage, SpvStorageClassInput, SpvStorageClassOutput,
                         SpvStorageClassRayPayloadKHR, SpvStorageClassIncomingRayPayloadKHR,
                         SpvStorageClassHitAttributeKHR, SpvStorageClassCallableDataKHR,
                         SpvStorageClassIncomingCallableDataKHR,
                         SpvStorageClassShaderRecordBufferKHR, SpvStorageClassHitObjectAttributeNV,
                         SpvStorageClassHitObjectAttributeEXT, SpvStorageClassTileImageEXT);
        break;
    case SpvDecorationIndex:
        fits = storage == SpvStorageClassOutput;
        break;
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
        vuid = "DescriptorSet-06491";
        fits = is_one_of(storage, SpvStorageClassStorageBuffer, SpvStorageClassUniform,
                         SpvStorageClassUniformConstant, SpvStorageClassTileAttachmentQCOM);
        break;
    case SpvDecorationInputAttachmentIndex:
        vuid = "InputAttachmentIndex-06678";
        fits = storage == SpvStorageClassUniformConstant;
        break;
    case SpvDecorationFlat:
    case SpvDecorationNoPerspective:
    case SpvDecorationCentroid:
    case SpvDecorationSample:
        vuid = "Flat-04670";
        fits = storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
        break;
    case SpvDecorationPerVertexKHR:
        vuid = "PerVertexKHR-06777";
        fits = storage == SpvStorageClassInput;
        break;
    default:
        break;
    }
    require_as(vuid, fits, "%s is not for %s, which is in %s", ENUMERANT(Decoration, kind),
               NAME(operand(checker, 0)),
               storage == NO_INDEX ? "no storage class" : ENUMERANT(StorageClass, storage));
}

static void check_target(spirv_checker *checker, const spirv_decoration *decoration)
{
    spirv_id id = decoration->target;
    uint32_t targets = targets_of(decoration->kind);
    require(targets & nature_of(checker, id), "%s is for %s, and %s is none",
            ENUMERANT(Decoration, decoration->kind), text_of(targets), NAME(id));
    if (decoration->kind == SpvDecorationBuiltIn) {
        bool wants_constant =
            checker->is_shader && decoration->operands[0] == SpvBuiltInWorkgroupSize;
        require(spirv_is_constant(&checker->facts, id) == wants_constant,
                "the built-in %s must be a %s", ENUMERANT(BuiltIn, decoration->operands[0]),
                wants_constant ? "constant" : "variable");
    }
    if (checker->is_vulkan)
        check_vulkan_storage(checker, decoration->kind,
                             spirv_value_type(&checker->facts, id)->storage);
}

static bool takes_ids(uint32_t decoration)
{
    const spirv_form *form = &spirv_forms[spirv_entry_of(SPIRV_KIND_Decoration, decoration)->forms];
    return form->quantity != SPIRV_END && spirv_kinds[form->kind].category == SPIRV_ID;
}

/* The ids that a decoration takes must be defined before its target. Annotations precede both. */
static void check_id_operands(spirv_checker *checker, const spirv_decoration *decoration)
{
    const spirv_instruction *target = spirv_definition(checker->module, decoration->target);
    require(target->opcode != SpvOpDecorationGroup, "its target cannot be a group of decorations");
    for (const uint32_t *id = decoration->operands; id < checker->operands + checker->count; id++) {
        const spirv_instruction *parameter = spirv_definition(checker->module, *id);
        require(!parameter || !parameter->place || !target->place ||
                    parameter->place <= target->place ||
                    decoration->kind == SpvDecorationCounterBuffer,
                "%s must be defined before the target, %s", NAME(*id), NAME(target->result));
    }
}

static void check_decorate(spirv_checker *checker)
{
    spirv_decoration decoration = spirv_decoration_in(checker->at);
    const char *name = ENUMERANT(Decoration, decoration.kind);
    bool has_ids = checker->opcode == SpvOpDecorateId;
    require_in_vulkan("GLSLShared-04669",
                      !is_one_of(decoration.kind, SpvDecorationGLSLShared, SpvDecorationGLSLPacked),
                      "Vulkan does not have the decoration %s", name);
    require(takes_ids(decoration.kind) == has_ids, "%s takes %s, so it needs %s", name,
            has_ids ? "no ids" : "ids", has_ids ? "OpDecorate" : "OpDecorateId");
    if (has_ids)
        check_id_operands(checker, &decoration);
    if (opcode_of(checker, decoration.target) != SpvOpDecorationGroup)
        check_target(checker, &decoration);
}

static void require_member(spirv_checker *checker, uint32_t index)
{
    const spirv_type *type = type_named_at(checker, index);
    require(type->members, "%s is no struct", NAME(operand(checker, index)));
    require(operand(checker, index + 1) < type->length, "%s has no member %u: it has %u",
            NAME(type->id), operand(checker, index + 1), type->length);
}

static void check_member_name(spirv_checker *checker)
{
    require_member(checker, 0);
}

static void check_member_decorate(spirv_checker *checker)
{
    spirv_decoration decoration = spirv_decoration_in(checker->at);
    bool has_ids = checker->opcode == SpvOpMemberDecorateIdEXT;
    require_member(checker, 0);
    require(targets_of(decoration.kind) & MEMBER, "%s is not for a member of a struct",
            ENUMERANT(Decoration, decoration.kind));
    require(has_ids == (decoration.kind == SpvDecorationOffsetIdEXT),
            "OffsetIdEXT, and no other decoration, goes with OpMemberDecorateIdEXT");
    if (has_ids)
        check_id_operands(checker, &decoration);
}

static void check_group_decorate(spirv_checker *checker)
{
    require(opcode_of(checker, operand(checker, 0)) == SpvOpDecorationGroup,
            "%s is no group of decorations", NAME(operand(checker, 0)));
    for (uint32_t i = 1; checker->opcode == SpvOpGroupMemberDecorate && i < checker->count; i += 2)
        require_member(checker, i);
    number_map seen = {0};
    for (uint32_t i = 1; checker->opcode == SpvOpGroupDecorate && i < checker->count; i++) {
        spirv_id id = operand(checker, i);
        require(opcode_of(checker, id) != SpvOpDecorationGroup, "its target %s is a group itself",
                NAME(id));
        uint32_t *mark = number_map_at(&checker->memory, &seen, id);
        require(*mark == NO_INDEX, "it lists %s twice", NAME(id));
        *mark = 0;
    }
}

static void check_line(spirv_checker *checker)
{
    require(opcode_of(checker, operand(checker, 0)) == SpvOpString, "%s must be an OpString",
            OPERAND(0));
}

static const spirv_rule rules[] = {
    {SpvOpMemberName, .check = check_member_name},
    {SpvOpLine, .check = check_line},
    {SpvOpDecorate, .check = check_decorate},
    {SpvOpDecorateId, .check = check_decorate},
    {SpvOpMemberDecorate, .check = check_member_decorate},
    {SpvOpMemberDecorateIdEXT, .check = check_member_decorate},
    {SpvOpGroupDecorate, .check = check_group_decorate},
    {SpvOpGroupMemberDecorate, .check = check_group_decorate},
};
RULE_TABLE(spirv_annotation_rules, rules);
