/* Operands that are scopes or memory semantics. */

#include "spirv/check/instructions/instructions.h"

/* Whether the operand's value is known. A shader's must be, unless it has cooperative matrices. */
static bool read_constant(spirv_checker *checker, uint32_t index, uint32_t *value)
{
    spirv_require_term(checker, index, INT32);
    uint64_t known;
    if (is_known_at(checker, index, &known)) {
        *value = (uint32_t)known;
        return true;
    }
    if (HAS(CooperativeMatrixNV) || HAS(CooperativeMatrixKHR))
        require(!checker->is_shader || is_constant_at(checker, index),
                "in a shader, %s must be a constant", OPERAND(index));
    else
        require(!checker->is_shader, "in a shader, %s must be an OpConstant", OPERAND(index));
    return false;
}

static bool read_scope(spirv_checker *checker, uint32_t index, uint32_t *scope)
{
    if (!read_constant(checker, index, scope))
        return false;
    require(spirv_entry_of(SPIRV_KIND_Scope, *scope), "%s is %u, which is no scope", OPERAND(index),
            *scope);
    return true;
}

void spirv_check_scope(spirv_checker *checker, uint32_t index)
{
    read_scope(checker, index, &(uint32_t){0});
}

void spirv_check_execution_scope(spirv_checker *checker, uint32_t index)
{
    uint32_t scope;
    if (!read_scope(checker, index, &scope))
        return;
    bool is_non_uniform = (checker->entry->family == SPIRV_FAMILY_NON_UNIFORM ||
                           checker->opcode == SpvOpGroupNonUniformRotateKHR);
    if (is_non_uniform && checker->environment.level > 10)
        require_in_vulkan("None-04642", scope == SpvScopeSubgroup,
                          "its execution scope must be Subgroup, not %s", ENUMERANT(Scope, scope));
    require_in_vulkan("None-04636", scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup,
                      "its execution scope must be Workgroup or Subgroup, not %s",
                      ENUMERANT(Scope, scope));
    if (checker->is_vulkan && scope == SpvScopeWorkgroup)
        spirv_require_stages(
            checker,
            checker->opcode == SpvOpControlBarrier ? "OpControlBarrier-04682" : "None-04637",
            IN_WORKGROUPS | IN_TESSELLATION_CONTROL, "the execution scope Workgroup");
    if (is_non_uniform)
        require(scope == SpvScopeSubgroup || (scope == SpvScopeWorkgroup &&
                                              checker->opcode == SpvOpGroupNonUniformRotateKHR),
                "its execution scope cannot be %s", ENUMERANT(Scope, scope));
}

static void check_vulkan_memory_scope(spirv_checker *checker, uint32_t scope)
{
    require_as("None-04638", scope != SpvScopeCrossDevice,
               "its memory scope cannot be CrossDevice");
    require_as(
        "SubgroupVoteKHR-07951",
        scope != SpvScopeSubgroup || checker->environment.level > 10 || HAS(SubgroupBallotKHR) ||
            HAS(SubgroupVoteKHR),
        "in Vulkan 1.0 the memory scope Subgroup needs SubgroupBallotKHR or SubgroupVoteKHR");
    if (scope == SpvScopeShaderCallKHR)
        spirv_require_stages(checker, "None-04640", IN_RAY_STAGES,
                             "the memory scope ShaderCallKHR");
    if (scope != SpvScopeWorkgroup)
        return;
    spirv_require_stages(checker, "None-07321", IN_WORKGROUPS | IN_TESSELLATION_CONTROL,
                         "the memory scope Workgroup");
    if (checker->memory_model == SpvMemoryModelGLSL450)
        spirv_require_stages(checker, "ExecutionModel-07320", IN_WORKGROUPS,
                             "under GLSL450, the memory scope Workgroup");
}

void spirv_check_memory_scope(spirv_checker *checker, uint32_t index)
{
    uint32_t scope;
    if (!read_scope(checker, index, &scope))
        return;
    require(scope != SpvScopeQueueFamily || HAS(VulkanMemoryModel),
            "the memory scope QueueFamily needs the capability VulkanMemoryModel");
    require(scope != SpvScopeDevice || !HAS(VulkanMemoryModel) || HAS(VulkanMemoryModelDeviceScope),
            "under the Vulkan memory model, the scope Device needs VulkanMemoryModelDeviceScope");
    if (checker->is_vulkan)
        check_vulkan_memory_scope(checker, scope);
}

/* ---- Memory semantics ---- */

enum {
    ACQUIRE = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask,
    RELEASE = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask,
    SEQUENTIAL = SpvMemorySemanticsSequentiallyConsistentMask,
    ORDERS = ACQUIRE | RELEASE | SEQUENTIAL,
    AVAILABLE = SpvMemorySemanticsMakeAvailableMask,
    VISIBLE = SpvMemorySemanticsMakeVisibleMask,
    VOLATILE = SpvMemorySemanticsVolatileMask,
    VULKAN_STORAGE = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask |
                     SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsOutputMemoryMask,
};

/* Vulkan's rules for semantics come with its memory model too, in any environment. */
#define require_under_vulkan_rules(vuid, holds, ...) \
    require_as(vuid, (holds) || !(checker->is_vulkan || HAS(VulkanMemoryModel)), __VA_ARGS__)

static void check_order(spirv_checker *checker, uint32_t semantics)
{
    uint32_t order = semantics & ORDERS;
    require_as("MemorySemantics-10865", !order || is_power_of_two(order),
               "its semantics have more than one memory order");
    require_under_vulkan_rules("MemorySemantics-10866", order != SEQUENTIAL,
                               "Vulkan does not have the order SequentiallyConsistent");
    if (is_one_of(checker->opcode, SpvOpAtomicStore, SpvOpAtomicFlagClear))
        require_as("MemorySemantics-10867", !(order & ACQUIRE),
                   "it only writes, so it cannot acquire");
    if (checker->opcode == SpvOpAtomicLoad)
        require_as("MemorySemantics-10868", !(order & RELEASE),
                   "it only reads, so it cannot release");
    if (checker->opcode == SpvOpMemoryBarrier)
        require_under_vulkan_rules("MemorySemantics-10869", order, "its order cannot be relaxed");
    require_under_vulkan_rules(
        "MemorySemantics-10870", !order || (semantics & VULKAN_STORAGE),
        "its semantics have an order, so they need one of Vulkan's storage classes");
    require_under_vulkan_rules("MemorySemantics-10871", order || !(semantics & VULKAN_STORAGE),
                               "its semantics have a storage class, so they need an order");
    require_as("MemorySemantics-10872", !(semantics & AVAILABLE) || (order & RELEASE),
               "MakeAvailable needs the order Release or AcquireRelease");
    require_as("MemorySemantics-10873", !(semantics & VISIBLE) || (order & ACQUIRE),
               "MakeVisible needs the order Acquire or AcquireRelease");
}

/* Of a compare-exchange, when it finds another value. */
static void check_unequal(spirv_checker *checker, uint32_t unequal, uint32_t equal_index)
{
    require_as("UnequalMemorySemantics-10875", !(unequal & RELEASE),
               "when unequal it only reads, so it cannot release");
    uint64_t equal;
    if (!is_known_at(checker, equal_index, &equal))
        return;
    require_as("UnequalMemorySemantics-10876",
               (!(unequal & SEQUENTIAL) || (equal & SEQUENTIAL)) &&
                   (!(unequal & ACQUIRE) || (equal & ORDERS)),
               "its order when unequal cannot be stronger than when equal");
    require_under_vulkan_rules(
        "UnequalMemorySemantics-10877", !(unequal & ~equal & VULKAN_STORAGE),
        "when unequal it cannot have a storage class that it lacks when equal");
    require_under_vulkan_rules("UnequalMemorySemantics-10878", !(unequal & ~equal & VISIBLE),
                               "when unequal it cannot have MakeVisible unless it does when equal");
    require_under_vulkan_rules("UnequalMemorySemantics-10879", !((unequal ^ equal) & VOLATILE),
                               "its two semantics must both be Volatile, or neither");
}

/* The memory scope is the operand before the semantics, or before both. */
void spirv_check_semantics(spirv_checker *checker, uint32_t index)
{
    uint32_t semantics;
    if (!read_constant(checker, index, &semantics))
        return;
    require(!(semantics & SpvMemorySemanticsUniformMemoryMask) || checker->is_shader,
            "the semantics UniformMemory need the capability Shader");
    uint32_t of_model =
        semantics & (SpvMemorySemanticsOutputMemoryMask | AVAILABLE | VISIBLE | VOLATILE);
    require(!of_model || HAS(VulkanMemoryModel),
            "the semantics %s need the capability VulkanMemoryModel",
            ENUMERANT(MemorySemantics, UINT32_C(1) << lowest_bit(of_model)));
    check_order(checker, semantics);

    bool is_atomic = checker->entry->family == SPIRV_FAMILY_ATOMIC;
    require_as("MemorySemantics-13551", is_atomic || !(semantics & VOLATILE),
               "the semantics of a barrier cannot be Volatile");
    uint64_t scope;
    require_in_vulkan("None-04641",
                      !(semantics & ORDERS) ||
                          !is_known_at(checker, is_atomic ? 1 : index - 1, &scope) ||
                          scope != SpvScopeInvocation,
                      "with the memory scope Invocation its order must be relaxed");
    if (is_atomic && index == 3)
        check_unequal(checker, semantics, 2);
}
