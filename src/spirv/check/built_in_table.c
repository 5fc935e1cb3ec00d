/* Vulkan's built-ins, from the chapter "Shader Interfaces" of its specification. */

#include "spirv/check/built_ins.h"

enum {
    IN = SpvStorageClassInput,
    OUT = SpvStorageClassOutput,
    IN_OR_OUT = SPIRV_EITHER,
    IN_GEOMETRY_STAGES = IN_VERTEX | IN_TESSELLATION | IN_GEOMETRY | IN_MESH,
    IN_LAST_STAGES = IN_VERTEX | IN_TESSELLATION_EVALUATION | IN_GEOMETRY | IN_MESH,
    IN_OBJECT = IN_INTERSECTION | IN_HIT,
    IN_RAY = IN_OBJECT | IN_MISS,
    FLOAT2 = FLOAT32_VEC | OF2,
    FLOAT3 = FLOAT32_VEC | OF3,
    FLOAT4 = FLOAT32_VEC | OF4,
    INT2 = INT32_VEC | OF2,
    INT3 = INT32_VEC | OF3,
    INT4 = INT32_VEC | OF4,
    TRANSFORM = FLOAT | BITS32 | MAT | OF4,
};

// clang-format off
/* Most have three VUIDs in a row, or two if every stage has them. */
#define USUAL(name, stages, storage, type, vuid) \
    {SpvBuiltIn##name, stages, storage, type, .vuids = {vuid, (vuid) + 1, (vuid) + 2}}
#define EVERYWHERE(name, type, vuid) \
    {SpvBuiltIn##name, IN_ANY_STAGE, IN, type, .vuids = {0, vuid, (vuid) + 1}}

static const spirv_built_in_rule rules[] = {
    {SpvBuiltInPosition, IN_GEOMETRY_STAGES, IN_OR_OUT, FLOAT4, {4318, 4320, 4321},
     .is_per_vertex = true, {{IN_VERTEX | IN_MESH, OUT, 4319}}},
    {SpvBuiltInPointSize, IN_GEOMETRY_STAGES, IN_OR_OUT, FLOAT32, {4314, 4316, 4317},
     .is_per_vertex = true, {{IN_VERTEX | IN_MESH, OUT, 4315}}},
    {SpvBuiltInClipDistance, IN_GEOMETRY_STAGES | IN_FRAGMENT, IN_OR_OUT, FLOAT32,
     {4187, 4190, 4191}, SPIRV_ANY_LENGTH, true,
     {{IN_VERTEX | IN_MESH, OUT, 4188}, {IN_FRAGMENT, IN, 4189}}},
    {SpvBuiltInCullDistance, IN_GEOMETRY_STAGES | IN_FRAGMENT, IN_OR_OUT, FLOAT32,
     {4196, 4199, 4200}, SPIRV_ANY_LENGTH, true,
     {{IN_VERTEX | IN_MESH, OUT, 4197}, {IN_FRAGMENT, IN, 4198}}},
    {SpvBuiltInPrimitiveId, IN_TESSELLATION | IN_GEOMETRY | IN_FRAGMENT | IN_MESH | IN_OBJECT,
     IN_OR_OUT, INT32, {4330, 4335, 4337}, .is_per_vertex = true,
     {{IN_TESSELLATION | IN_FRAGMENT | IN_OBJECT, IN, 4334}, {IN_MESH, OUT, 4336}}},
    {SpvBuiltInLayer, IN_LAST_STAGES | IN_FRAGMENT, IN_OR_OUT, INT32, {4272, 4274, 4276},
     .is_per_vertex = true, {{IN_LAST_STAGES, OUT, 4274}, {IN_FRAGMENT, IN, 4275}}},
    {SpvBuiltInViewportIndex, IN_LAST_STAGES | IN_FRAGMENT, IN_OR_OUT, INT32, {4404, 4406, 4408},
     .is_per_vertex = true, {{IN_LAST_STAGES, OUT, 4406}, {IN_FRAGMENT, IN, 4407}}},
    {SpvBuiltInTessLevelOuter, IN_TESSELLATION, IN_OR_OUT, FLOAT32, {4390, 4391, 4393}, 4, false,
     {{IN_TESSELLATION_CONTROL, OUT, 4391}, {IN_TESSELLATION_EVALUATION, IN, 4392}}},
    {SpvBuiltInTessLevelInner, IN_TESSELLATION, IN_OR_OUT, FLOAT32, {4394, 4395, 4397}, 2, false,
     {{IN_TESSELLATION_CONTROL, OUT, 4395}, {IN_TESSELLATION_EVALUATION, IN, 4396}}},
    {SpvBuiltInSampleMask, IN_FRAGMENT, IN_OR_OUT, INT32, {4357, 4358, 4359},
     .array_length = SPIRV_ANY_LENGTH},
    {SpvBuiltInHitTriangleVertexPositionsKHR, IN_HIT, IN, FLOAT3, {8747, 8748, 8749},
     .array_length = 3},
    {SpvBuiltInPrimitiveShadingRateKHR, IN_VERTEX | IN_GEOMETRY | IN_MESH, OUT, INT32,
     {4484, 4485, 4486}, .is_per_vertex = true},
    {SpvBuiltInCullPrimitiveEXT, IN_MESH_EXT, OUT, ONE_BOOL, {7034, 7035, 7036},
     .is_per_vertex = true},
    {SpvBuiltInPrimitivePointIndicesEXT, IN_MESH_EXT, OUT, INT32, {7041, 7043, 7044},
     .array_length = SPIRV_ANY_LENGTH},
    {SpvBuiltInPrimitiveLineIndicesEXT, IN_MESH_EXT, OUT, INT2, {7047, 7049, 7050},
     .array_length = SPIRV_ANY_LENGTH},
    {SpvBuiltInPrimitiveTriangleIndicesEXT, IN_MESH_EXT, OUT, INT3, {7053, 7055, 7056},
     .array_length = SPIRV_ANY_LENGTH},
    {SpvBuiltInResourceHeapEXT, IN_ANY_STAGE, SpvStorageClassUniformConstant, .vuids = {0, 11241}},
    {SpvBuiltInSamplerHeapEXT, IN_ANY_STAGE, SpvStorageClassUniformConstant, .vuids = {0, 11239}},

    USUAL(VertexIndex, IN_VERTEX, IN, INT32, 4398),
    USUAL(InstanceIndex, IN_VERTEX, IN, INT32, 4263),
    USUAL(BaseVertex, IN_VERTEX, IN, INT32, 4184),
    USUAL(BaseInstance, IN_VERTEX, IN, INT32, 4181),
    USUAL(DrawIndex, IN_VERTEX | IN_TASK | IN_MESH, IN, INT32, 4207),
    USUAL(ViewIndex, IN_ANY_STAGE & ~IN_COMPUTE, IN, INT32, 4401),
    USUAL(InvocationId, IN_TESSELLATION_CONTROL | IN_GEOMETRY, IN, INT32, 4257),
    USUAL(PatchVertices, IN_TESSELLATION, IN, INT32, 4308),
    USUAL(TessCoord, IN_TESSELLATION_EVALUATION, IN, FLOAT3, 4387),
    USUAL(FragCoord, IN_FRAGMENT, IN, FLOAT4, 4210),
    USUAL(PointCoord, IN_FRAGMENT, IN, FLOAT2, 4311),
    USUAL(SamplePosition, IN_FRAGMENT, IN, FLOAT2, 4360),
    USUAL(BaryCoordKHR, IN_FRAGMENT, IN, FLOAT3, 4154),
    USUAL(BaryCoordNoPerspKHR, IN_FRAGMENT, IN, FLOAT3, 4160),
    USUAL(FrontFacing, IN_FRAGMENT, IN, ONE_BOOL, 4229),
    USUAL(HelperInvocation, IN_FRAGMENT, IN, ONE_BOOL, 4239),
    USUAL(FullyCoveredEXT, IN_FRAGMENT, IN, ONE_BOOL, 4232),
    USUAL(SampleId, IN_FRAGMENT, IN, INT32, 4354),
    USUAL(FragInvocationCountEXT, IN_FRAGMENT, IN, INT32, 4217),
    USUAL(ShadingRateKHR, IN_FRAGMENT, IN, INT32, 4490),
    USUAL(FragSizeEXT, IN_FRAGMENT, IN, INT2, 4220),
    USUAL(FragDepth, IN_FRAGMENT, OUT, FLOAT32, 4213),
    USUAL(FragStencilRefEXT, IN_FRAGMENT, OUT, ONE_INT, 4223),
    USUAL(NumWorkgroups, IN_WORKGROUPS, IN, INT3, 4296),
    USUAL(WorkgroupSize, IN_WORKGROUPS, IN, INT3, 4425),
    USUAL(WorkgroupId, IN_WORKGROUPS, IN, INT3, 4422),
    USUAL(LocalInvocationId, IN_WORKGROUPS, IN, INT3, 4281),
    USUAL(GlobalInvocationId, IN_WORKGROUPS, IN, INT3, 4236),
    USUAL(LocalInvocationIndex, IN_WORKGROUPS, IN, INT32, 4284),
    USUAL(NumSubgroups, IN_WORKGROUPS, IN, INT32, 4293),
    USUAL(SubgroupId, IN_WORKGROUPS, IN, INT32, 4367),
    USUAL(TileOffsetQCOM, IN_FRAGMENT | IN_COMPUTE, IN, INT2, 10626),
    USUAL(TileApronSizeQCOM, IN_FRAGMENT | IN_COMPUTE, IN, INT2, 10632),
    USUAL(TileDimensionQCOM, IN_FRAGMENT | IN_COMPUTE, IN, INT3, 10629),
    USUAL(LaunchIdKHR, IN_RAY_STAGES, IN, INT3, 4266),
    USUAL(LaunchSizeKHR, IN_RAY_STAGES, IN, INT3, 4269),
    USUAL(WorldRayOriginKHR, IN_RAY, IN, FLOAT3, 4431),
    USUAL(WorldRayDirectionKHR, IN_RAY, IN, FLOAT3, 4428),
    USUAL(RayTminKHR, IN_RAY, IN, FLOAT32, 4351),
    USUAL(RayTmaxKHR, IN_RAY, IN, FLOAT32, 4348),
    USUAL(IncomingRayFlagsKHR, IN_RAY, IN, INT32, 4248),
    USUAL(CullMaskKHR, IN_RAY, IN, INT32, 6735),
    USUAL(ObjectRayOriginKHR, IN_OBJECT, IN, FLOAT3, 4302),
    USUAL(ObjectRayDirectionKHR, IN_OBJECT, IN, FLOAT3, 4299),
    USUAL(InstanceId, IN_OBJECT, IN, INT32, 4254),
    USUAL(InstanceCustomIndexKHR, IN_OBJECT, IN, INT32, 4251),
    USUAL(RayGeometryIndexKHR, IN_OBJECT, IN, INT32, 4345),
    USUAL(ObjectToWorldKHR, IN_OBJECT, IN, TRANSFORM, 4305),
    USUAL(WorldToObjectKHR, IN_OBJECT, IN, TRANSFORM, 4434),
    USUAL(HitKindKHR, IN_HIT, IN, INT32, 4242),
    USUAL(HitTNV, IN_HIT, IN, FLOAT32, 4245),

    EVERYWHERE(DeviceIndex, INT32, 4205),
    EVERYWHERE(SubgroupSize, INT32, 4382),
    EVERYWHERE(SubgroupLocalInvocationId, INT32, 4380),
    EVERYWHERE(SMCountNV, INT32, 4363),
    EVERYWHERE(SMIDNV, INT32, 4365),
    EVERYWHERE(WarpsPerSMNV, INT32, 4418),
    EVERYWHERE(WarpIDNV, INT32, 4420),
    EVERYWHERE(CoreCountARM, INT32, 7595),
    EVERYWHERE(CoreMaxIDARM, INT32, 7597),
    EVERYWHERE(CoreIDARM, INT32, 7599),
    EVERYWHERE(WarpMaxIDARM, INT32, 7601),
    EVERYWHERE(WarpIDARM, INT32, 7603),
    EVERYWHERE(SubgroupEqMask, INT4, 4370),
    EVERYWHERE(SubgroupGeMask, INT4, 4372),
    EVERYWHERE(SubgroupGtMask, INT4, 4374),
    EVERYWHERE(SubgroupLeMask, INT4, 4376),
    EVERYWHERE(SubgroupLtMask, INT4, 4378),
};
// clang-format on

static const spirv_primitive_rule primitive_rules[] = {
    {SpvBuiltInCullPrimitiveEXT, 0, 7038, 7036, 10589, 10590},
    {SpvBuiltInLayer, 0, 7039, 10592, 10593, 10594},
    {SpvBuiltInPrimitiveId, 0, 7040, 10595, 10596, 10597},
    {SpvBuiltInPrimitiveShadingRateKHR, 0, 7059, 10598, 10599, 10600},
    {SpvBuiltInViewportIndex, 0, 7060, 10601, 10602, 10603},
    {SpvBuiltInPrimitivePointIndicesEXT, SpvExecutionModeOutputPoints, 7042, 7044, 7046, 7046},
    {SpvBuiltInPrimitiveLineIndicesEXT, SpvExecutionModeOutputLinesEXT, 7048, 7050, 7052, 7052},
    {SpvBuiltInPrimitiveTriangleIndicesEXT, SpvExecutionModeOutputTrianglesEXT, 7054, 7056, 7058,
     7058},
};

const spirv_built_in_rule *spirv_built_in_rule_of(uint32_t built_in)
{
    for (uint32_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].built_in == built_in)
            return &rules[i];
    }
    return NULL;
}

const spirv_primitive_rule *spirv_primitive_rule_of(uint32_t built_in)
{
    for (uint32_t i = 0; i < COUNT_OF(primitive_rules); i++) {
        if (primitive_rules[i].built_in == built_in)
            return &primitive_rules[i];
    }
    return NULL;
}
