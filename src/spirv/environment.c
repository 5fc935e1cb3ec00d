#include "spirv/environment.h"

#include "weft/spirv.h"

static const spirv_environment environments[] = {
    {"spv1.0", SPIRV_VERSION(1, 0), SPIRV_UNIVERSAL, 10, false},
    {"spv1.1", SPIRV_VERSION(1, 1), SPIRV_UNIVERSAL, 11, false},
    {"spv1.2", SPIRV_VERSION(1, 2), SPIRV_UNIVERSAL, 12, false},
    {"spv1.3", SPIRV_VERSION(1, 3), SPIRV_UNIVERSAL, 13, false},
    {"spv1.4", SPIRV_VERSION(1, 4), SPIRV_UNIVERSAL, 14, false},
    {"spv1.5", SPIRV_VERSION(1, 5), SPIRV_UNIVERSAL, 15, false},
    {"spv1.6", SPIRV_VERSION(1, 6), SPIRV_UNIVERSAL, 16, false},
    {"vulkan1.0", SPIRV_VERSION(1, 0), SPIRV_VULKAN, 10, false},
    {"vulkan1.1", SPIRV_VERSION(1, 3), SPIRV_VULKAN, 11, false},
    {"vulkan1.1spv1.4", SPIRV_VERSION(1, 4), SPIRV_VULKAN, 11, false},
    {"vulkan1.2", SPIRV_VERSION(1, 5), SPIRV_VULKAN, 12, false},
    {"vulkan1.3", SPIRV_VERSION(1, 6), SPIRV_VULKAN, 13, false},
    {"vulkan1.4", SPIRV_VERSION(1, 6), SPIRV_VULKAN, 14, false},
    {"opencl1.2", SPIRV_VERSION(1, 0), SPIRV_OPENCL, 12, false},
    {"opencl1.2embedded", SPIRV_VERSION(1, 0), SPIRV_OPENCL, 12, true},
    {"opencl2.0", SPIRV_VERSION(1, 0), SPIRV_OPENCL, 20, false},
    {"opencl2.0embedded", SPIRV_VERSION(1, 0), SPIRV_OPENCL, 20, true},
    {"opencl2.1", SPIRV_VERSION(1, 0), SPIRV_OPENCL, 21, false},
    {"opencl2.1embedded", SPIRV_VERSION(1, 0), SPIRV_OPENCL, 21, true},
    {"opencl2.2", SPIRV_VERSION(1, 2), SPIRV_OPENCL, 22, false},
    {"opencl2.2embedded", SPIRV_VERSION(1, 2), SPIRV_OPENCL, 22, true},
    {"opengl4.0", SPIRV_VERSION(1, 0), SPIRV_OPENGL, 40, false},
    {"opengl4.1", SPIRV_VERSION(1, 0), SPIRV_OPENGL, 41, false},
    {"opengl4.2", SPIRV_VERSION(1, 0), SPIRV_OPENGL, 42, false},
    {"opengl4.3", SPIRV_VERSION(1, 0), SPIRV_OPENGL, 43, false},
    {"opengl4.5", SPIRV_VERSION(1, 0), SPIRV_OPENGL, 45, false},
};

const char *weft_spirv_environment_name(uint32_t index)
{
    return index < COUNT_OF(environments) ? environments[index].name : NULL;
}

weft_error *spirv_environment_named(const char *name, const spirv_environment **environment)
{
    *environment = NULL;
    for (uint32_t i = 0; name && i < COUNT_OF(environments); i++) {
        if (strcmp(name, environments[i].name) == 0)
            *environment = &environments[i];
    }
    if (name && !*environment)
        return weft_error_new(WEFT_UNSUPPORTED, "the target environment '%s' is unknown", name);
    return NULL;
}
