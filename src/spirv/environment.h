/* Target environments, as SPIRV-Tools spells them. */
#pragma once

#include "spirv/module.h"
#include "weft/error.h"

typedef enum spirv_api { SPIRV_UNIVERSAL, SPIRV_VULKAN, SPIRV_OPENCL, SPIRV_OPENGL } spirv_api;

typedef struct spirv_environment {
    const char *name;
    uint32_t version; /* the latest of SPIR-V that it takes */
    spirv_api api;
    uint32_t level;   /* the API's version, as 12 for 1.2 */
    bool is_embedded; /* OpenCL's profile of that name */
} spirv_environment;

/* No name gives no environment, and no error. */
weft_error *spirv_environment_named(const char *name, const spirv_environment **environment);
