/* The entry points, and the execution modes that each must have or cannot have together. */

#include "spirv/check/terms.h"

#include "base/text.h"

/* Modes of which an entry point of these stages has one at most, or exactly one. */
typedef struct choice {
    uint32_t stages;
    bool is_required;
    uint32_t count;
    uint32_t modes[6];
} choice;

#define M(mode) SpvExecutionMode##mode

static const choice choices[] = {
    {IN_FRAGMENT, true, 2, {M(OriginUpperLeft), M(OriginLowerLeft)}},
    {IN_FRAGMENT, false, 3, {M(DepthGreater), M(DepthLess), M(DepthUnchanged)}},
    {IN_FRAGMENT,
     false,
     6,
     {M(PixelInterlockOrderedEXT), M(PixelInterlockUnorderedEXT), M(SampleInterlockOrderedEXT),
      M(SampleInterlockUnorderedEXT), M(ShadingRateInterlockOrderedEXT),
      M(ShadingRateInterlockUnorderedEXT)}},
    {IN_FRAGMENT,
     false,
     3,
     {M(StencilRefUnchangedFrontAMD), M(StencilRefLessFrontAMD), M(StencilRefGreaterFrontAMD)}},
    {IN_FRAGMENT,
     false,
     3,
     {M(StencilRefUnchangedBackAMD), M(StencilRefLessBackAMD), M(StencilRefGreaterBackAMD)}},
    {IN_TESSELLATION,
     false,
     3,
     {M(SpacingEqual), M(SpacingFractionalEven), M(SpacingFractionalOdd)}},
    {IN_TESSELLATION, false, 3, {M(Triangles), M(Quads), M(Isolines)}},
    {IN_TESSELLATION, false, 2, {M(VertexOrderCw), M(VertexOrderCcw)}},
    {IN_GEOMETRY,
     true,
     5,
     {M(InputPoints), M(InputLines), M(InputLinesAdjacency), M(Triangles),
      M(InputTrianglesAdjacency)}},
    {IN_GEOMETRY, true, 3, {M(OutputPoints), M(OutputLineStrip), M(OutputTriangleStrip)}},
    {IN_MESH_EXT, true, 3, {M(OutputPoints), M(OutputLinesEXT), M(OutputTrianglesEXT)}},
    {IN_MESH_EXT, true, 1, {M(OutputVertices)}},
    {IN_MESH_EXT, true, 1, {M(OutputPrimitivesEXT)}},
    {IN_ANY_STAGE, false, 2, {M(FPFastMathDefault), M(ContractionOff)}},
    {IN_ANY_STAGE, false, 2, {M(FPFastMathDefault), M(SignedZeroInfNanPreserve)}},
};

static const char *modes_text(const spirv_checker *checker, const choice *among)
{
    text_buffer text = {0};
    for (uint32_t i = 0; i < among->count; i++)
        text_print(checker->module->memory, &text, "%s%s",
                   i == 0                  ? ""
                   : i + 1 == among->count ? " and "
                                           : ", ",
                   ENUMERANT(ExecutionMode, among->modes[i]));
    return text.items;
}

static void check_choices(spirv_checker *checker, const spirv_entry_point *entry)
{
    for (const choice *among = choices; among < choices + COUNT_OF(choices); among++) {
        uint32_t given = 0;
        for (uint32_t i = 0; (among->stages & entry->stage) && i < among->count; i++)
            given += spirv_mode_of(checker, entry->function, among->modes[i]) != NULL;
        require(given <= 1, "%s can have only one of the execution modes %s", NAME(entry->function),
                modes_text(checker, among));
        require(given || !among->is_required || !(among->stages & entry->stage), "%s needs %s %s",
                NAME(entry->function),
                among->count > 1 ? "one of the execution modes" : "the execution mode",
                modes_text(checker, among));
    }
}

/* ---- The size of a workgroup ---- */

/* `ids` says whether the three sizes are ids, and not literals. */
static void check_size(spirv_checker *checker, spirv_id function, const uint32_t *sizes,
                       bool are_ids)
{
    uint64_t size[3] = {sizes[0], sizes[1], sizes[2]};
    for (uint32_t axis = 0; are_ids && axis < 3; axis++) {
        if (!spirv_integer_value(&checker->facts, sizes[axis], &size[axis]))
            return;
    }
    require(size[0] && size[1] && size[2], "the size of a workgroup cannot be 0 on any axis");
    require_as("DerivativeGroupQuadsKHR-10151",
               !spirv_mode_of(checker, function, M(DerivativeGroupQuadsNV)) ||
                   (size[0] | size[1]) % 2 == 0,
               "under DerivativeGroupQuadsKHR, a workgroup's sizes in x and y must be even");
    require_as("DerivativeGroupLinearKHR-10152",
               !spirv_mode_of(checker, function, M(DerivativeGroupLinearNV)) ||
                   size[0] * size[1] * size[2] % 4 == 0,
               "under DerivativeGroupLinearKHR, a workgroup's size must be a multiple of 4");
}

static const spirv_decoration *find_size_constant(const spirv_checker *checker)
{
    for (uint32_t i = 0; i < checker->facts.decorations.count; i++) {
        const spirv_decoration *each = &checker->facts.decorations.items[i];
        if (each->kind == SpvDecorationBuiltIn && each->operands[0] == SpvBuiltInWorkgroupSize)
            return each;
    }
    return NULL;
}

static void check_workgroup(spirv_checker *checker, const spirv_entry_point *entry,
                            const spirv_decoration *built_in)
{
    const spirv_instruction *literal = spirv_mode_of(checker, entry->function, M(LocalSize));
    const spirv_instruction *by_ids = spirv_mode_of(checker, entry->function, M(LocalSizeId));
    bool has_rate = spirv_mode_of(checker, entry->function, M(TileShadingRateQCOM));
    require_in_vulkan("None-10685",
                      literal || by_ids || built_in || has_rate || !(entry->stage & IN_WORKGROUPS),
                      "%s needs LocalSize, LocalSizeId or a constant that is the WorkgroupSize",
                      NAME(entry->function));
    require_in_vulkan("TileShadingRateQCOM-10692", !has_rate || !(literal || by_ids),
                      "with TileShadingRateQCOM, %s cannot have LocalSize or LocalSizeId",
                      NAME(entry->function));

    /* The built-in overrides the modes. */
    const spirv_instruction *source =
        built_in  ? spirv_definition_as(checker->module, built_in->target, SpvOpConstantComposite)
        : literal ? literal
                  : by_ids;
    if (!source || source->count < 3)
        return;
    look_at(checker, source);
    check_size(checker, entry->function, source->operands + source->count - 3, source != literal);
}

void spirv_check_entry_points(spirv_checker *checker)
{
    look_at(checker, checker->module->sections[SPIRV_MEMORY_MODEL].first);
    if (!checker->entry_points.count && !HAS(Linkage) && !HAS(GraphARM))
        reject(checker, checker->at,
               "the module has neither an OpEntryPoint nor the Linkage capability");

    const spirv_decoration *size_constant = find_size_constant(checker);
    uint32_t stages = 0;
    for (uint32_t i = 0; i < checker->entry_points.count; i++)
        stages |= checker->entry_points.items[i].stage;
    for (uint32_t i = 0; i < checker->entry_points.count; i++) {
        const spirv_entry_point *entry = &checker->entry_points.items[i];
        look_at(checker, entry->declaration);
        require(spirv_entry_point_named(checker, entry->stage, entry->name) == entry ||
                    checker->opcode != SpvOpEntryPoint,
                "another entry point has the same name and execution model");
        require_in_vulkan("MeshEXT-07102",
                          !(stages & (IN_TASK_NV | IN_MESH_NV)) ||
                              !(stages & (IN_TASK_EXT | IN_MESH_EXT)),
                          "a module cannot mix TaskEXT or MeshEXT with TaskNV or MeshNV");
        require_in_vulkan("TileShadingQCOM-10686",
                          !HAS(TileShadingQCOM) || (entry->stage & (IN_COMPUTE | IN_FRAGMENT)),
                          "the capability TileShadingQCOM is only for GLCompute and Fragment");
        check_choices(checker, entry);
        check_workgroup(checker, entry, size_constant);
    }
}
