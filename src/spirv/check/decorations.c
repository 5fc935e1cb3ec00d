/* What each decoration demands of its target, and the decorations that a target must have. A
 * message is placed at the target. */

#include "spirv/check/instructions/images.h"

static const char *name_of(const spirv_decoration *decoration)
{
    return ENUMERANT(Decoration, decoration->kind);
}

static bool also_has(const spirv_checker *checker, const spirv_decoration *decoration,
                     uint32_t kind)
{
    return spirv_member_decoration(&checker->facts, decoration->target, decoration->member, kind);
}

static bool is_from_group(const spirv_decoration *decoration)
{
    return decoration->source->operands[0] != decoration->target;
}

static void check_company(spirv_checker *checker, const spirv_decoration *decoration)
{
    static const uint32_t exclusive[][2] = {
        {SpvDecorationBlock, SpvDecorationBufferBlock},
        {SpvDecorationRestrict, SpvDecorationAliased},
        {SpvDecorationRestrictPointer, SpvDecorationAliasedPointer},
        {SpvDecorationRowMajor, SpvDecorationColMajor},
        {SpvDecorationOffset, SpvDecorationOffsetIdEXT},
        {SpvDecorationArrayStride, SpvDecorationArrayStrideIdEXT},
        {SpvDecorationFPFastMathMode, SpvDecorationNoContraction},
    };
    uint32_t kind = decoration->kind;
    const spirv_decoration *first =
        spirv_member_decoration(&checker->facts, decoration->target, decoration->member, kind);
    require(first == decoration || is_from_group(first) || is_from_group(decoration) ||
                is_one_of(kind, SpvDecorationUserSemantic, SpvDecorationFuncParamAttr,
                          SpvDecorationCacheControlLoadINTEL, SpvDecorationCacheControlStoreINTEL),
            "%s is decorated %s twice", decoration->member == SPIRV_NO_MEMBER ? "it" : "a member",
            name_of(decoration));
    for (uint32_t i = 0; i < COUNT_OF(exclusive); i++)
        require(kind != exclusive[i][0] || !also_has(checker, decoration, exclusive[i][1]),
                "the decorations %s and %s exclude each other", name_of(decoration),
                ENUMERANT(Decoration, exclusive[i][1]));
}

static void check_component(spirv_checker *checker, const spirv_decoration *decoration)
{
    const spirv_type *type = checker->result->element;
    if (decoration->member != SPIRV_NO_MEMBER)
        type = spirv_type_named(&checker->facts, decoration->target)->members[decoration->member];
    else
        require(is_one_of(checker->result->storage, SpvStorageClassInput, SpvStorageClassOutput),
                "it has a Component, so it must be in Input or Output");
    if (!checker->is_vulkan)
        return;
    type = type->unarrayed;
    uint32_t first = decoration->operands[0];
    require_as("Component-10583", spirv_fits(type, NUMBER),
               "a Component is for numerical scalars and vectors, not for %s", TYPE(type));
    require_as("Component-04920", first <= 3, "its Component must be at most 3");
    if (type->width == 64) {
        require_as("Component-07703", type->length <= 2,
                   "a Component is not for more than two 64-bit scalars");
        require_as("Component-04923", first % 2 == 0,
                   "the Component of 64-bit scalars must be 0 or 2");
    }
    require_as(type->width == 64 ? "Component-04922" : "Component-04921",
               first + (uint64_t)type->length * (type->width == 64 ? 2 : 1) <= 4,
               "from its Component %u on, %s does not fit into a location", first, TYPE(type));
}

/* For NonWritable and NonReadable. */
static void check_access(spirv_checker *checker, const spirv_decoration *decoration)
{
    const spirv_type *pointer = checker->result;
    const spirv_type *type = spirv_is_variable(checker->at)
                                 ? spirv_variable_type(&checker->facts, checker->at)
                                 : pointer->element;
    type = spirv_is_array(type) ? type->element : type;
    bool is_read_only = decoration->kind == SpvDecorationNonWritable;
    if (checker->opcode == SpvOpBufferPointerEXT) {
        require(!is_read_only || pointer->storage != SpvStorageClassUniform,
                "a pointer into Uniform cannot be NonWritable");
        return;
    }
    bool is_buffer =
        is_one_of(pointer->storage, SpvStorageClassStorageBuffer, SpvStorageClassUniform) &&
        (type->is_block || !type->id);
    bool is_local = is_read_only && checker->minor_version >= 4 && spirv_is_variable(checker->at) &&
                    is_one_of(pointer->storage, SpvStorageClassFunction, SpvStorageClassPrivate);
    require(is_buffer || is_local || checker->opcode == SpvOpRawAccessChainNV ||
                type->opcode == SpvOpTypeTensorARM ||
                (pointer->storage == SpvStorageClassUniformConstant &&
                 type->opcode == SpvOpTypeImage && spirv_image_of(checker, type).sampled == 2),
            "it is %s, so it must be a buffer, a storage image or a tensor%s", name_of(decoration),
            is_read_only ? ", or from SPIR-V 1.4 on in Private or Function" : "");
}

static bool is_extended(const spirv_checker *checker, uint32_t set, uint32_t number)
{
    return checker->opcode == SpvOpExtInst &&
           number_map_get(&checker->set_kinds, operand(checker, 0)) == set &&
           operand(checker, 1) == number;
}

static void check_rounding(spirv_checker *checker, const spirv_decoration *decoration)
{
    if (checker->is_shader) {
        require(checker->opcode == SpvOpFConvert,
                "in a shader, FPRoundingMode is only for an OpFConvert");
        require_in_vulkan("FPRoundingMode-04675", decoration->operands[0] <= SpvFPRoundingModeRTZ,
                          "its FPRoundingMode must be RTE or RTZ");
    } else if (checker->opcode == SpvOpFDiv ||
               is_extended(checker, SPIRV_KIND_OpenCLstd, OpenCLstd_sqrt)) {
        require(has_extension(checker, "SPV_INTEL_rounded_divide_sqrt"),
                "an FPRoundingMode needs the capability RoundedDivideSqrtINTEL here");
    } else {
        require((checker->opcode >= SpvOpConvertFToU && checker->opcode <= SpvOpConvertUToF) ||
                    checker->opcode == SpvOpFConvert ||
                    checker->opcode >= SPIRV_FIRST_EXTENSION_OPCODE,
                "FPRoundingMode is only for a conversion to or from floats");
    }
}

void spirv_check_fast_math_default(spirv_checker *checker, spirv_id id, uint32_t stages)
{
    if (!(stages & WITH_FAST_MATH_DEFAULT))
        return;
    const spirv_decoration *mode =
        spirv_decoration_of(&checker->facts, id, SpvDecorationFPFastMathMode);
    require(!(mode && (mode->operands[0] & SpvFPFastMathModeFastMask)) &&
                !is_decorated(checker, id, SpvDecorationNoContraction),
            "under the execution mode FPFastMathDefault, %s cannot be Fast or NoContraction",
            NAME(id));
}

static void check_fast_math(spirv_checker *checker, const spirv_decoration *decoration)
{
    const spirv_function *function = checker->at->list->function;
    if (decoration->kind == SpvDecorationFPFastMathMode)
        spirv_check_fast_math_flags(checker, decoration->operands[0]);
    if (function)
        spirv_check_fast_math_default(
            checker, decoration->target,
            checker->calls
                .stages[number_map_get(&checker->calls.nodes, function->header.first->result)]);
}

static void check_uniform(spirv_checker *checker, const spirv_decoration *decoration)
{
    require(checker->result->id && checker->result->opcode != SpvOpTypeVoid,
            "it is %s, so it must be a value", name_of(decoration));
    if (decoration->kind != SpvDecorationUniformId)
        return;
    look_at(checker, decoration->source);
    checker->role = "scope";
    spirv_check_execution_scope(checker, 2);
    checker->role = NULL;
}

/* For ArrayStrideIdEXT and OffsetIdEXT. */
static void check_heap_layout(spirv_checker *checker, const spirv_decoration *decoration)
{
    const spirv_type *type = spirv_type_named(&checker->facts, decoration->target);
    bool is_stride = decoration->kind == SpvDecorationArrayStrideIdEXT;
    uint64_t value;
    require(!is_stride || spirv_is_array(type), "ArrayStrideIdEXT is only for an array");
    spirv_require_fit(checker, is_stride ? "its stride" : "an offset",
                      spirv_value_type(&checker->facts, decoration->operands[0]), INT32);
    require(!is_stride || !spirv_integer_value(&checker->facts, decoration->operands[0], &value) ||
                value != 0,
            "its stride cannot be 0");
    require(type->holds & SPIRV_HOLDS_DESCRIPTOR, "%s is only for what holds descriptors",
            name_of(decoration));
}

static void check_decoration(spirv_checker *checker, const spirv_decoration *decoration)
{
    const spirv_type *type = spirv_type_named(&checker->facts, decoration->target);
    bool is_on_member = decoration->member != SPIRV_NO_MEMBER;
    switch (decoration->kind) {
    case SpvDecorationComponent:
        check_component(checker, decoration);
        break;
    case SpvDecorationNonWritable:
    case SpvDecorationNonReadable:
        if (!is_on_member)
            check_access(checker, decoration);
        break;
    case SpvDecorationFPRoundingMode:
        check_rounding(checker, decoration);
        break;
    case SpvDecorationFPFastMathMode:
    case SpvDecorationNoContraction:
        check_fast_math(checker, decoration);
        break;
    case SpvDecorationUniform:
    case SpvDecorationUniformId:
        check_uniform(checker, decoration);
        break;
    case SpvDecorationArrayStrideIdEXT:
    case SpvDecorationOffsetIdEXT:
        check_heap_layout(checker, decoration);
        break;
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
        require(is_one_of(checker->opcode, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpShiftLeftLogical,
                          SpvOpSNegate, SpvOpExtInst),
                "it cannot be decorated %s", name_of(decoration));
        break;
    case SpvDecorationRelaxedPrecision:
        require(is_on_member || checker->entry->family != SPIRV_FAMILY_TYPE,
                "a type cannot be decorated RelaxedPrecision");
        break;
    case SpvDecorationUTFEncodedKHR:
        require(is_on_member || (spirv_is_array(type) && spirv_fits(type->element, ONE_INT)),
                "UTFEncodedKHR is only for an array of integers");
        break;
    case SpvDecorationCoherent:
    case SpvDecorationVolatile:
        require(checker->memory_model != SpvMemoryModelVulkan,
                "the Vulkan memory model does not have the decoration %s", name_of(decoration));
        break;
    case SpvDecorationBlock:
    case SpvDecorationBufferBlock:
        require(checker->opcode == SpvOpTypeStruct, "%s is only for a struct", name_of(decoration));
        break;
    default:
        break;
    }
}

/* ---- What must be decorated ---- */

static bool is_imported(const spirv_checker *checker, spirv_id id)
{
    const spirv_decoration *linkage =
        spirv_decoration_of(&checker->facts, id, SpvDecorationLinkageAttributes);
    return linkage && linkage->source->operands[linkage->source->count - 1] == SpvLinkageTypeImport;
}

static void check_function(spirv_checker *checker, const spirv_function *function)
{
    spirv_id id = function->header.first->result;
    look_at(checker, function->header.first);
    require(!spirv_stages_entering(checker, id) ||
                !is_decorated(checker, id, SpvDecorationLinkageAttributes),
            "it is an entry point, so it cannot have LinkageAttributes");
    require(is_imported(checker, id) == !function->first,
            function->first ? "it has blocks, so its linkage cannot be Import"
                            : "it has no blocks, so it needs LinkageAttributes with Import");
}

static void check_vulkan_variable(spirv_checker *checker)
{
    spirv_id id = checker->at->result;
    uint32_t storage = operand(checker, 0);
    const spirv_type *type = spirv_variable_type(&checker->facts, checker->at)->unarrayed;
    if (type->members && storage == SpvStorageClassUniform)
        require_as("Uniform-06676", type->is_block,
                   "in Uniform, %s must be a Block or a BufferBlock", NAME(type->id));
    if (type->members &&
        is_one_of(storage, SpvStorageClassPushConstant, SpvStorageClassStorageBuffer))
        require_as("PushConstant-06675", is_decorated(checker, type->id, SpvDecorationBlock),
                   "in %s, %s must be a Block", ENUMERANT(StorageClass, storage), NAME(type->id));

    if (is_decorated(checker, id, SpvDecorationBuiltIn) ||
        !is_one_of(storage, SpvStorageClassUniform, SpvStorageClassStorageBuffer,
                   SpvStorageClassUniformConstant))
        return;
    require_as("UniformConstant-06677", is_decorated(checker, id, SpvDecorationDescriptorSet),
               "in %s it needs a DescriptorSet", ENUMERANT(StorageClass, storage));
    require_as("UniformConstant-06677", is_decorated(checker, id, SpvDecorationBinding),
               "in %s it needs a Binding", ENUMERANT(StorageClass, storage));
}

static void check_variable(spirv_checker *checker, const spirv_instruction *variable)
{
    look_at(checker, variable);
    require(checker->count < (variable->opcode == SpvOpVariable ? 2u : 3u) ||
                !is_imported(checker, variable->result),
            "it has an initializer, so its linkage cannot be Import");
    if (checker->is_vulkan)
        check_vulkan_variable(checker);
}

void spirv_check_decorations(spirv_checker *checker)
{
    const spirv_module *module = checker->module;
    for (uint32_t i = 0; i < checker->facts.decorations.count; i++) {
        const spirv_decoration *decoration = &checker->facts.decorations.items[i];
        look_at(checker, spirv_definition(module, decoration->target));
        if (decoration->member != SPIRV_NO_MEMBER)
            require(decoration->member <
                            spirv_type_named(&checker->facts, decoration->target)->length &&
                        checker->opcode == SpvOpTypeStruct,
                    "its member %u is decorated, but it has none such", decoration->member);
        check_company(checker, decoration);
        if (checker->opcode != SpvOpDecorationGroup)
            check_decoration(checker, decoration);
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        check_function(checker, module->functions.items[i]);
    for_each_in_list (global, &module->sections[SPIRV_GLOBALS]) {
        if (spirv_is_variable(global))
            check_variable(checker, global);
    }
}
