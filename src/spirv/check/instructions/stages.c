/* Instructions of one stage of the graphics pipeline: geometry, fragments and meshes. */

#include "spirv/check/instructions/instructions.h"

void spirv_require_derivatives(spirv_checker *checker)
{
    spirv_require_stages(checker, NULL, IN_FRAGMENT | IN_COMPUTE | IN_TASK_EXT | IN_MESH_EXT,
                         "a derivative");
    require_in_the_end(NULL, !(checker->stages & WITHOUT_DERIVATIVE_GROUPS),
                       "outside a fragment shader, a derivative needs the execution mode "
                       "DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR");
}

static void check_derivative(spirv_checker *checker)
{
    require(checker->result->width == 32 ||
                (checker->result->width == 16 &&
                 has_extension(checker, "SPV_AMD_gpu_shader_half_float")),
            "the result must have 32 bits");
    spirv_require_derivatives(checker);
}

static void check_interlock(spirv_checker *checker)
{
    spirv_require_stages(checker, NULL, IN_FRAGMENT, "it");
    require_in_the_end(NULL, !(checker->stages & WITHOUT_INTERLOCK),
                       "it needs an execution mode of interlock");
}

static void check_payload(spirv_checker *checker)
{
    require(checker->count < 4 ||
                (opcode_of(checker, operand(checker, 3)) == SpvOpVariable &&
                 type_at(checker, 3)->storage == SpvStorageClassTaskPayloadWorkgroupEXT),
            "%s must be a variable in TaskPayloadWorkgroupEXT", OPERAND(3));
}

/* Held to the largest limits of the module's mesh shaders, which are usually just one. */
static void check_mesh_counts(spirv_checker *checker)
{
    for (uint32_t i = 0; i < COUNT_OF(checker->mesh_limits) && (checker->stages & IN_MESH_EXT);
         i++) {
        uint64_t count;
        require_in_the_end(
            NULL, !is_known_at(checker, i, &count) || count <= checker->mesh_limits[i],
            "%s is more than the %u of the execution mode %s", OPERAND(i), checker->mesh_limits[i],
            i == 0 ? "OutputVertices" : "OutputPrimitivesEXT");
    }
}

static const spirv_rule rules[] = {
    {SpvOpDPdx, {FLOAT, SAME}, check_derivative},
    {SpvOpDPdxFine, {FLOAT, SAME}, check_derivative},
    {SpvOpDPdxCoarse, {FLOAT, SAME}, check_derivative},
    {SpvOpDPdy, {FLOAT, SAME}, check_derivative},
    {SpvOpDPdyFine, {FLOAT, SAME}, check_derivative},
    {SpvOpDPdyCoarse, {FLOAT, SAME}, check_derivative},
    {SpvOpFwidth, {FLOAT, SAME}, check_derivative},
    {SpvOpFwidthFine, {FLOAT, SAME}, check_derivative},
    {SpvOpFwidthCoarse, {FLOAT, SAME}, check_derivative},
    {SpvOpKill, .stages = IN_FRAGMENT},
    {SpvOpTerminateInvocation, .stages = IN_FRAGMENT},
    {SpvOpDemoteToHelperInvocation, .stages = IN_FRAGMENT},
    {SpvOpIsHelperInvocationEXT, {ONE_BOOL}, .stages = IN_FRAGMENT},
    {SpvOpBeginInvocationInterlockEXT, .check = check_interlock},
    {SpvOpEndInvocationInterlockEXT, .check = check_interlock},

    {SpvOpEmitVertex, .stages = IN_GEOMETRY},
    {SpvOpEndPrimitive, .stages = IN_GEOMETRY},
    {SpvOpEmitStreamVertex, {NONE, ONE_INT | CONSTANT}, .stages = IN_GEOMETRY},
    {SpvOpEndStreamPrimitive, {NONE, ONE_INT | CONSTANT}, .stages = IN_GEOMETRY},

    {SpvOpEmitMeshTasksEXT, {NONE, UINT32, UINT32, UINT32}, check_payload, IN_TASK_EXT},
    {SpvOpSetMeshOutputsEXT, {NONE, UINT32, UINT32}, check_mesh_counts, IN_MESH_EXT},
};
RULE_TABLE(spirv_stage_rules, rules);
