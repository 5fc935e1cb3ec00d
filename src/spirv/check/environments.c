/* The capabilities that each API takes. Any other must come with an extension that defines it. */

#include "spirv/check/checker.h"

/* Capabilities from `first` to `last`, which an API has from its version `level` on. */
typedef struct capability_range {
    uint8_t level;
    uint16_t first;
    uint16_t last;
} capability_range;

#define RANGE(level, first, last)                        \
    {                                                    \
        level, SpvCapability##first, SpvCapability##last \
    }
#define ONE(level, capability) RANGE(level, capability, capability)

static const capability_range vulkan[] = {
    RANGE(10, Matrix, Tessellation),
    RANGE(10, Float16, Int64Atomics),
    RANGE(10, Int16, ImageCubeArray),
    ONE(10, SampleRateShading),
    RANGE(10, Int8, MultiViewport),
    RANGE(11, GroupNonUniform, GroupNonUniformQuad),
    ONE(11, DrawParameters),
    RANGE(11, StorageBuffer16BitAccess, VariablePointers),
    RANGE(12, ShaderLayer, ShaderViewportIndex),
    RANGE(12, StorageBuffer8BitAccess, StoragePushConstant8),
    RANGE(12, DenormPreserve, RoundingModeRTZ),
    RANGE(12, ShaderNonUniform, StorageTexelBufferArrayNonUniformIndexing),
    RANGE(12, VulkanMemoryModel, PhysicalStorageBufferAddresses),
    ONE(13, DemoteToHelperInvocation),
    RANGE(13, DotProductInputAll, DotProduct),
};

static const capability_range opencl[] = {
    RANGE(12, Addresses, Int64),
    ONE(12, ImageBasic),
    ONE(12, Int16),
    ONE(12, Int8),
    RANGE(20, Pipes, DeviceEnqueue),
    ONE(20, GenericPointer),
    ONE(22, SubgroupDispatch),
    ONE(22, PipeStorage),
};

static const capability_range opencl_with_images[] = {
    ONE(12, LiteralSampler),
    RANGE(12, Sampled1D, Image1D),
    RANGE(12, SampledBuffer, ImageBuffer),
    ONE(20, ImageReadWrite),
};

static bool is_listed(const spirv_checker *checker, uint32_t capability,
                      const capability_range *ranges, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (capability >= ranges[i].first && capability <= ranges[i].last)
            return checker->environment.level >= ranges[i].level;
    }
    return false;
}

static bool is_taken(const spirv_checker *checker, uint32_t capability)
{
    if (checker->environment.api == SPIRV_VULKAN)
        return is_listed(checker, capability, vulkan, COUNT_OF(vulkan));
    if (checker->environment.api != SPIRV_OPENCL)
        return true;
    if (capability == SpvCapabilityInt64)
        return !checker->environment.is_embedded;
    return is_listed(checker, capability, opencl, COUNT_OF(opencl)) ||
           (HAS(ImageBasic) &&
            is_listed(checker, capability, opencl_with_images, COUNT_OF(opencl_with_images)));
}

void spirv_check_environment(spirv_checker *checker)
{
    for_each_in_list (declaration, &checker->module->sections[SPIRV_CAPABILITIES]) {
        look_at(checker, declaration);
        uint32_t capability = declaration->operands[declaration->count - 1];
        const spirv_entry *entry = spirv_entry_of(SPIRV_KIND_Capability, capability);
        require(capability != SpvCapabilityCooperativeMatrixKHR || !checker->is_shader ||
                    HAS(VulkanMemoryModel),
                "in a shader, CooperativeMatrixKHR needs the capability VulkanMemoryModel");
        require(is_taken(checker, capability) || spirv_has_extension_for(checker, entry),
                "%s does not take the capability %s%s%s", checker->environment.name,
                spirv_names + entry->name,
                spirv_lists[entry->extensions] == NO_INDEX ? "" : " without the extension ",
                spirv_lists[entry->extensions] == NO_INDEX
                    ? ""
                    : spirv_names + spirv_lists[entry->extensions]);
    }
}
