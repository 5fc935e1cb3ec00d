/* Each execution mode by itself, and the memory model. How the modes of one entry point go together
 * is in ../entry_points.c. */

#include "spirv/check/instructions/instructions.h"

#define MODES(first, last, stages)                              \
    {                                                           \
        SpvExecutionMode##first, SpvExecutionMode##last, stages \
    }
#define MODE(mode, stages) MODES(mode, mode, stages)

static const struct {
    uint32_t first;
    uint32_t last;
    uint32_t stages;
} limits[] = {
    MODE(Invocations, IN_GEOMETRY),
    MODES(SpacingEqual, VertexOrderCcw, IN_TESSELLATION),
    MODES(PixelCenterInteger, EarlyFragmentTests, IN_FRAGMENT),
    MODE(PointMode, IN_TESSELLATION),
    MODES(DepthReplacing, DepthUnchanged, IN_FRAGMENT),
    MODE(LocalSize, IN_WORKGROUPS | IN_KERNEL),
    MODE(LocalSizeHint, IN_KERNEL),
    MODES(InputPoints, InputLinesAdjacency, IN_GEOMETRY),
    MODE(Triangles, IN_GEOMETRY | IN_TESSELLATION),
    MODE(InputTrianglesAdjacency, IN_GEOMETRY),
    MODES(Quads, Isolines, IN_TESSELLATION),
    MODE(OutputVertices, IN_GEOMETRY | IN_TESSELLATION | IN_MESH),
    MODE(OutputPoints, IN_GEOMETRY | IN_MESH),
    MODES(OutputLineStrip, OutputTriangleStrip, IN_GEOMETRY),
    MODES(VecTypeHint, ContractionOff, IN_KERNEL),
    MODE(LocalSizeId, IN_WORKGROUPS | IN_KERNEL),
    MODE(LocalSizeHintId, IN_KERNEL),
    MODES(NonCoherentColorAttachmentReadEXT, NonCoherentStencilAttachmentReadEXT, IN_FRAGMENT),
    MODE(PostDepthCoverage, IN_FRAGMENT),
    MODE(EarlyAndLateFragmentTestsAMD, IN_FRAGMENT),
    MODE(StencilRefReplacingEXT, IN_FRAGMENT),
    MODES(StencilRefUnchangedFrontAMD, StencilRefLessBackAMD, IN_FRAGMENT),
    MODE(QuadDerivativesKHR, IN_FRAGMENT | IN_COMPUTE),
    MODE(RequireFullQuadsKHR, IN_FRAGMENT),
    MODES(OutputLinesEXT, OutputPrimitivesEXT, IN_MESH),
    MODE(OutputTrianglesEXT, IN_MESH),
    MODES(PixelInterlockOrderedEXT, ShadingRateInterlockUnorderedEXT, IN_FRAGMENT),
};

static void check_stages(spirv_checker *checker, uint32_t mode, uint32_t stages)
{
    for (uint32_t i = 0; i < COUNT_OF(limits); i++)
        require(mode < limits[i].first || mode > limits[i].last || !(stages & ~limits[i].stages),
                "%s is only for the execution model %s", ENUMERANT(ExecutionMode, mode),
                STAGES(limits[i].stages));
}

static void check_vulkan_mode(spirv_checker *checker, uint32_t mode, uint32_t stages)
{
    const char *name = ENUMERANT(ExecutionMode, mode);
    require_as(
        mode == SpvExecutionModeOriginLowerLeft ? "OriginLowerLeft-04653"
                                                : "PixelCenterInteger-04654",
        !is_one_of(mode, SpvExecutionModeOriginLowerLeft, SpvExecutionModePixelCenterInteger),
        "Vulkan does not have %s", name);
    require(mode != SpvExecutionModeLocalSizeId || checker->environment.level >= 13 ||
                has_feature(checker, WEFT_SPIRV_ALLOW_LOCALSIZEID),
            "LocalSizeId needs Vulkan 1.3, or --allow-localsizeid");
    if ((stages & IN_MESH_EXT) &&
        is_one_of(mode, SpvExecutionModeOutputVertices, SpvExecutionModeOutputPrimitivesEXT))
        require_as(mode == SpvExecutionModeOutputVertices ? "MeshEXT-07330" : "MeshEXT-07331",
                   operand(checker, 2) > 0, "%s must be above 0", name);
    require_as("Execution-10687",
               mode != SpvExecutionModeNonCoherentTileAttachmentReadQCOM || stages == IN_FRAGMENT,
               "%s is only for the execution model Fragment", name);
    require_as("Execution-10688",
               mode != SpvExecutionModeTileShadingRateQCOM || stages == IN_COMPUTE,
               "%s is only for the execution model GLCompute", name);
}

void spirv_check_fast_math_flags(spirv_checker *checker, uint32_t flags)
{
    enum { REARRANGE = SpvFPFastMathModeAllowContractMask | SpvFPFastMathModeAllowReassocMask };
    require(!(flags & SpvFPFastMathModeAllowTransformMask) || (flags & REARRANGE) == REARRANGE,
            "AllowTransform needs AllowContract and AllowReassoc too");
}

static void check_fast_math_default(spirv_checker *checker)
{
    enum { KNOWN = 0x7001f };
    uint64_t flags;
    spirv_require_fit(checker, "its target type", type_named_at(checker, 2), ANY_FLOAT | SCALAR);
    require(spirv_fits(type_at(checker, 3), INT32) && is_known_at(checker, 3, &flags),
            "its flags must be an OpConstant of a 32-bit integer");
    require(!(flags & ~(uint64_t)KNOWN), "its flags have unknown bits");
    require(!(flags & SpvFPFastMathModeFastMask), "its flags cannot have Fast");
    spirv_check_fast_math_flags(checker, (uint32_t)flags);
}

static void check_operands(spirv_checker *checker, uint32_t mode)
{
    const spirv_form *form = &spirv_forms[spirv_entry_of(SPIRV_KIND_ExecutionMode, mode)->forms];
    bool takes_ids = form->quantity != SPIRV_END && spirv_kinds[form->kind].category == SPIRV_ID;
    require(takes_ids == (checker->opcode == SpvOpExecutionModeId), "%s takes %s, so it needs %s",
            ENUMERANT(ExecutionMode, mode), takes_ids ? "ids" : "no ids",
            takes_ids ? "OpExecutionModeId" : "OpExecutionMode");
    if (mode == SpvExecutionModeFPFastMathDefault) {
        check_fast_math_default(checker);
        return;
    }
    for (uint32_t i = 2; takes_ids && i < checker->count; i++)
        require(is_constant_at(checker, i), "%s must be a constant", NAME(operand(checker, i)));
    require(mode != SpvExecutionModeTileShadingRateQCOM ||
                (is_power_of_two(operand(checker, 2)) && is_power_of_two(operand(checker, 3))),
            "the rates in x and y must be powers of two");
}

/* The modes for floats may be given once for each width or type. */
static void check_is_first(spirv_checker *checker, uint32_t mode)
{
    bool is_for_a_type =
        (mode >= SpvExecutionModeDenormPreserve && mode <= SpvExecutionModeRoundingModeRTZ) ||
        (mode >= SpvExecutionModeRoundingModeRTPINTEL &&
         mode <= SpvExecutionModeFloatingPointModeIEEEINTEL) ||
        mode == SpvExecutionModeFPFastMathDefault;
    uint32_t *mark =
        string_map_at(checker->lasting, &checker->given_modes, (const char *)checker->operands,
                      (is_for_a_type ? 3 : 2) * sizeof(uint32_t));
    require(*mark == NO_INDEX, "%s has the mode %s already", NAME(operand(checker, 0)),
            ENUMERANT(ExecutionMode, mode));
    *mark = 0;
}

static void check_mode(spirv_checker *checker)
{
    uint32_t stages = spirv_stages_entering(checker, operand(checker, 0)),
             mode = operand(checker, 1);
    require(stages, "%s is no entry point", NAME(operand(checker, 0)));
    check_operands(checker, mode);
    check_stages(checker, mode, stages);
    if (checker->is_vulkan)
        check_vulkan_mode(checker, mode, stages);
    check_is_first(checker, mode);
    if ((stages & IN_MESH_EXT) &&
        is_one_of(mode, SpvExecutionModeOutputVertices, SpvExecutionModeOutputPrimitivesEXT)) {
        uint32_t *limit = &checker->mesh_limits[mode != SpvExecutionModeOutputVertices];
        *limit = MAX(*limit, operand(checker, 2));
    }
}

static void check_memory_model(spirv_checker *checker)
{
    require(checker->memory_model == SpvMemoryModelVulkan || !HAS(VulkanMemoryModel),
            "the capability VulkanMemoryModel is only for the memory model Vulkan");
    require_in_opencl(!checker->has_logical_pointers,
                      "under OpenCL, addressing must be Physical32 or Physical64");
    require_in_opencl(checker->memory_model == SpvMemoryModelOpenCL,
                      "under OpenCL, the memory model must be OpenCL");
    require_in_vulkan("None-04635", checker->has_logical_pointers,
                      "under Vulkan, addressing must be Logical or PhysicalStorageBuffer64");
}

static void check_entry_function(spirv_checker *checker)
{
    const spirv_instruction *function =
        spirv_definition_as(checker->module, operand(checker, 1), SpvOpFunction);
    require(function, "it names %s, which is no function", NAME(operand(checker, 1)));
    const spirv_type *signature = spirv_type_named(&checker->facts, function->operands[1]);
    require_as("None-04633",
               operand(checker, 0) == SpvExecutionModelKernel || signature->operand_count <= 1,
               "%s cannot have parameters", NAME(function->result));
    require_as("None-04633", opcode_of(checker, function->type) == SpvOpTypeVoid,
               "%s must return void", NAME(function->result));
}

static const spirv_rule rules[] = {
    {SpvOpMemoryModel, .check = check_memory_model},
    {SpvOpEntryPoint, .check = check_entry_function},
    {SpvOpExecutionMode, .check = check_mode},
    {SpvOpExecutionModeId, .check = check_mode},
};
RULE_TABLE(spirv_mode_rules, rules);
