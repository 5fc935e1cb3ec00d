/* Ray tracing: pipelines, queries and hit objects. */

#include "spirv/check/instructions/instructions.h"

enum {
    POINT = FLOAT32_VEC | OF3,
    TRANSFORM = FLOAT | BITS32 | MAT | OF4,
    QUERY = POINTER_TO | RAY_QUERY,
    WHICH = INT32 | CONSTANT, /* the candidate intersection, or the committed one */
    HIT_NV = POINTER_TO | HIT_OBJECT_NV,
    HIT = POINTER_TO | HIT_OBJECT_EXT,
};

#define RAY POINT, FLOAT32, POINT, FLOAT32
#define RECORD ACCELERATION_STRUCTURE, INT32, INT32, INT32, INT32
#define TRACE ACCELERATION_STRUCTURE, INT32, INT32, INT32, INT32, INT32, RAY

static void require_variable(spirv_checker *checker, uint32_t index, uint32_t outgoing,
                             uint32_t incoming)
{
    require(opcode_of(checker, operand(checker, index)) == SpvOpVariable &&
                is_one_of(type_at(checker, index)->storage, outgoing, incoming),
            "%s must be a variable in %s or %s", OPERAND(index), ENUMERANT(StorageClass, outgoing),
            ENUMERANT(StorageClass, incoming));
}

static void check_flags(spirv_checker *checker, uint32_t index)
{
    uint64_t flags;
    require(
        !is_known_at(checker, index, &flags) ||
            !(flags & SpvRayFlagsForceOpacityMicromap2StateEXTMask) ||
            HAS(RayTracingOpacityMicromapEXT),
        "the flag ForceOpacityMicromap2StateEXT needs the capability RayTracingOpacityMicromapEXT");
}

static void check_payload(spirv_checker *checker)
{
    require_variable(checker, checker->count - 1, SpvStorageClassRayPayloadKHR,
                     SpvStorageClassIncomingRayPayloadKHR);
}

static void check_trace(spirv_checker *checker)
{
    check_flags(checker, 1);
    check_payload(checker);
}

static void check_callable(spirv_checker *checker)
{
    require_variable(checker, 1, SpvStorageClassCallableDataKHR,
                     SpvStorageClassIncomingCallableDataKHR);
}

static void check_query_start(spirv_checker *checker)
{
    check_flags(checker, 2);
}

static void check_transform(spirv_checker *checker)
{
    spirv_require_fit(checker, "each column of the result", checker->result->element, POINT);
}

static void require_array(spirv_checker *checker, uint32_t length, spirv_term element)
{
    require(checker->result->length == length, "the result must have %u elements", length);
    spirv_require_fit(checker, "each element of the result", checker->result->element, element);
}

static void check_triangle(spirv_checker *checker)
{
    require_array(checker, 3, POINT);
}

static void check_end_points(spirv_checker *checker)
{
    require_array(checker, 2, POINT);
}

static void check_radii(spirv_checker *checker)
{
    require_array(checker, 2, FLOAT32);
}

static void check_hint(spirv_checker *checker)
{
    require(checker->count != 2, "it takes a hint and its bits together, or neither");
}

// clang-format off
/* An instruction that both extensions of hit objects have. */
#define GETS(name, result, ...) \
    {SpvOpHitObject##name##NV, {result, HIT_NV}, __VA_ARGS__, IN_TRACING}, \
    {SpvOpHitObject##name##EXT, {result, HIT}, __VA_ARGS__, IN_TRACING}
// clang-format on

static const spirv_rule rules[] = {
    {SpvOpTraceRayKHR, {NONE, TRACE}, check_trace, IN_TRACING},
    {SpvOpTraceRayMotionNV, {NONE, TRACE, FLOAT32}, check_trace, IN_TRACING},
    {SpvOpReportIntersectionKHR, {ONE_BOOL, FLOAT32, UINT32}, .stages = IN_INTERSECTION},
    {SpvOpExecuteCallableKHR, {NONE, UINT32}, check_callable, IN_TRACING | IN_CALLABLE},
    {SpvOpIgnoreIntersectionKHR, .stages = IN_ANY_HIT},
    {SpvOpTerminateRayKHR, .stages = IN_ANY_HIT},

    {SpvOpRayQueryInitializeKHR,
     {NONE, QUERY, ACCELERATION_STRUCTURE, INT32, INT32, RAY},
     check_query_start},
    {SpvOpRayQueryTerminateKHR, {NONE, QUERY}},
    {SpvOpRayQueryConfirmIntersectionKHR, {NONE, QUERY}},
    {SpvOpRayQueryGenerateIntersectionKHR, {NONE, QUERY, FLOAT32}},
    {SpvOpRayQueryProceedKHR, {ONE_BOOL, QUERY}},
    {SpvOpRayQueryGetRayTMinKHR, {FLOAT32, QUERY}},
    {SpvOpRayQueryGetRayFlagsKHR, {INT32, QUERY}},
    {SpvOpRayQueryGetWorldRayDirectionKHR, {POINT, QUERY}},
    {SpvOpRayQueryGetWorldRayOriginKHR, {POINT, QUERY}},
    {SpvOpRayQueryGetIntersectionCandidateAABBOpaqueKHR, {ONE_BOOL, QUERY}},
    {SpvOpRayQueryIsSphereHitNV, {ONE_BOOL, QUERY, WHICH}},
    {SpvOpRayQueryIsLSSHitNV, {ONE_BOOL, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionTypeKHR, {INT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionInstanceCustomIndexKHR, {INT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionInstanceIdKHR, {INT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, {INT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionGeometryIndexKHR, {INT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionPrimitiveIndexKHR, {INT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionClusterIdNV, {INT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionTKHR, {FLOAT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionSphereRadiusNV, {FLOAT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionLSSHitValueNV, {FLOAT32, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionBarycentricsKHR, {FLOAT32_VEC | OF2, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionFrontFaceKHR, {ONE_BOOL, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionObjectRayDirectionKHR, {POINT, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionObjectRayOriginKHR, {POINT, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionSpherePositionNV, {POINT, QUERY, WHICH}},
    {SpvOpRayQueryGetIntersectionObjectToWorldKHR, {TRANSFORM, QUERY, WHICH}, check_transform},
    {SpvOpRayQueryGetIntersectionWorldToObjectKHR, {TRANSFORM, QUERY, WHICH}, check_transform},
    {SpvOpRayQueryGetIntersectionTriangleVertexPositionsKHR, {ARRAY, QUERY, WHICH}, check_triangle},
    {SpvOpRayQueryGetIntersectionLSSPositionsNV, {ARRAY, QUERY, WHICH}, check_end_points},
    {SpvOpRayQueryGetIntersectionLSSRadiiNV, {ARRAY, QUERY, WHICH}, check_radii},

    GETS(IsEmpty, ONE_BOOL, NULL),
    GETS(IsHit, ONE_BOOL, NULL),
    GETS(IsMiss, ONE_BOOL, NULL),
    GETS(GetHitKind, INT32, NULL),
    GETS(GetPrimitiveIndex, INT32, NULL),
    GETS(GetGeometryIndex, INT32, NULL),
    GETS(GetInstanceId, INT32, NULL),
    GETS(GetInstanceCustomIndex, INT32, NULL),
    GETS(GetShaderBindingTableRecordIndex, INT32, NULL),
    GETS(GetShaderRecordBufferHandle, INT32_VEC | OF2, NULL),
    GETS(GetCurrentTime, FLOAT32, NULL),
    GETS(GetRayTMin, FLOAT32, NULL),
    GETS(GetRayTMax, FLOAT32, NULL),
    GETS(GetObjectRayOrigin, POINT, NULL),
    GETS(GetObjectRayDirection, POINT, NULL),
    GETS(GetWorldRayOrigin, POINT, NULL),
    GETS(GetWorldRayDirection, POINT, NULL),
    GETS(GetObjectToWorld, TRANSFORM, check_transform),
    GETS(GetWorldToObject, TRANSFORM, check_transform),
    GETS(RecordEmpty, NONE, NULL),
    GETS(ExecuteShader, NONE, check_payload),
    {SpvOpHitObjectGetRayFlagsEXT, {INT32, HIT}, .stages = IN_TRACING},
    {SpvOpHitObjectGetIntersectionTriangleVertexPositionsEXT,
     {ARRAY, HIT},
     check_triangle,
     IN_TRACING},
    {SpvOpHitObjectGetClusterIdNV, {INT32, HIT_NV}, .stages = IN_TRACING},
    {SpvOpHitObjectIsSphereHitNV, {ONE_BOOL, HIT_NV}, .stages = IN_TRACING},
    {SpvOpHitObjectIsLSSHitNV, {ONE_BOOL, HIT_NV}, .stages = IN_TRACING},
    {SpvOpHitObjectGetSpherePositionNV, {POINT, HIT_NV}, .stages = IN_TRACING},
    {SpvOpHitObjectGetSphereRadiusNV, {FLOAT32, HIT_NV}, .stages = IN_TRACING},
    {SpvOpHitObjectGetLSSPositionsNV, {ARRAY, HIT_NV}, check_end_points, IN_TRACING},
    {SpvOpHitObjectGetLSSRadiiNV, {ARRAY, HIT_NV}, check_radii, IN_TRACING},
    {SpvOpHitObjectSetShaderBindingTableRecordIndexEXT, {NONE, HIT, INT32}, .stages = IN_TRACING},
    {SpvOpHitObjectRecordFromQueryEXT, {NONE, HIT, QUERY, INT32, POINTER}, .stages = IN_TRACING},
    {SpvOpHitObjectRecordHitNV,
     {NONE, HIT_NV, RECORD, INT32, INT32, RAY, POINTER},
     .stages = IN_TRACING},
    {SpvOpHitObjectRecordHitMotionNV,
     {NONE, HIT_NV, RECORD, INT32, INT32, RAY, FLOAT32, POINTER},
     .stages = IN_TRACING},
    {SpvOpHitObjectRecordHitWithIndexNV,
     {NONE, HIT_NV, RECORD, INT32, RAY, POINTER},
     .stages = IN_TRACING},
    {SpvOpHitObjectRecordHitWithIndexMotionNV,
     {NONE, HIT_NV, RECORD, INT32, RAY, FLOAT32, POINTER},
     .stages = IN_TRACING},
    {SpvOpHitObjectReorderExecuteShaderEXT,
     {NONE, HIT, POINTER, INT32, INT32},
     .stages = IN_RAY_GENERATION},
    {SpvOpHitObjectTraceReorderExecuteEXT,
     {NONE, HIT, TRACE, POINTER, INT32, INT32},
     .stages = IN_RAY_GENERATION},
    {SpvOpHitObjectTraceMotionReorderExecuteEXT,
     {NONE, HIT, TRACE, FLOAT32, POINTER, INT32},
     .stages = IN_RAY_GENERATION},
    {SpvOpHitObjectTraceRayNV, {NONE, HIT_NV, TRACE}, check_payload, IN_TRACING},
    {SpvOpHitObjectTraceRayEXT, {NONE, HIT, TRACE}, check_payload, IN_TRACING},
    {SpvOpHitObjectTraceRayMotionNV, {NONE, HIT_NV, TRACE, FLOAT32}, check_payload, IN_TRACING},
    {SpvOpHitObjectTraceRayMotionEXT, {NONE, HIT, TRACE, FLOAT32}, check_payload, IN_TRACING},
    {SpvOpHitObjectRecordMissNV, {NONE, HIT_NV, INT32, RAY}, .stages = IN_TRACING},
    {SpvOpHitObjectRecordMissEXT, {NONE, HIT, INT32, INT32, RAY}, .stages = IN_TRACING},
    {SpvOpHitObjectRecordMissMotionNV, {NONE, HIT_NV, INT32, RAY, FLOAT32}, .stages = IN_TRACING},
    {SpvOpHitObjectRecordMissMotionEXT,
     {NONE, HIT, INT32, INT32, RAY, FLOAT32},
     .stages = IN_TRACING},
    {SpvOpHitObjectGetAttributesNV, {NONE, HIT_NV, POINTER}, .stages = IN_TRACING},
    {SpvOpHitObjectGetAttributesEXT, {NONE, HIT, POINTER}, .stages = IN_TRACING},
    {SpvOpReorderThreadWithHintNV, {NONE, INT32, INT32}, .stages = IN_RAY_GENERATION},
    {SpvOpReorderThreadWithHintEXT, {NONE, INT32, INT32}, .stages = IN_RAY_GENERATION},
    {SpvOpReorderThreadWithHitObjectNV,
     {NONE, HIT_NV, INT32, INT32},
     check_hint,
     IN_RAY_GENERATION},
    {SpvOpReorderThreadWithHitObjectEXT, {NONE, HIT, INT32, INT32}, check_hint, IN_RAY_GENERATION},
};
RULE_TABLE(spirv_ray_rules, rules);
