#include "spirv/environment.h"

#include "weft/spirv.h"

static const spirv_environment environments[] = {
    {"spv1.0", SPIRV_VERSION(1, 0)},
    {"spv1.1", SPIRV_VERSION(1, 1)},
    {"spv1.2", SPIRV_VERSION(1, 2)},
    {"spv1.3", SPIRV_VERSION(1, 3)},
    {"spv1.4", SPIRV_VERSION(1, 4)},
    {"spv1.5", SPIRV_VERSION(1, 5)},
    {"spv1.6", SPIRV_VERSION(1, 6)},
    {"vulkan1.0", SPIRV_VERSION(1, 0)},
    {"vulkan1.1", SPIRV_VERSION(1, 3)},
    {"vulkan1.1spv1.4", SPIRV_VERSION(1, 4)},
    {"vulkan1.2", SPIRV_VERSION(1, 5)},
    {"vulkan1.3", SPIRV_VERSION(1, 6)},
    {"vulkan1.4", SPIRV_VERSION(1, 6)},
    {"opencl1.2", SPIRV_VERSION(1, 0)},
    {"opencl1.2embedded", SPIRV_VERSION(1, 0)},
    {"opencl2.0", SPIRV_VERSION(1, 0)},
    {"opencl2.0embedded", SPIRV_VERSION(1, 0)},
    {"opencl2.1", SPIRV_VERSION(1, 0)},
    {"opencl2.1embedded", SPIRV_VERSION(1, 0)},
    {"opencl2.2", SPIRV_VERSION(1, 2)},
    {"opencl2.2embedded", SPIRV_VERSION(1, 2)},
    {"opengl4.0", SPIRV_VERSION(1, 0)},
    {"opengl4.1", SPIRV_VERSION(1, 0)},
    {"opengl4.2", SPIRV_VERSION(1, 0)},
    {"opengl4.3", SPIRV_VERSION(1, 0)},
    {"opengl4.5", SPIRV_VERSION(1, 0)},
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
