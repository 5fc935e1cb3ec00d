/* Target environments, as SPIRV-Tools spells them. */
#pragma once

#include "spirv/module.h"
#include "weft/error.h"

typedef struct spirv_environment {
    const char *name;
    uint32_t version; /* the latest of SPIR-V that it takes */
} spirv_environment;

/* No name gives no environment, and no error. */
weft_error *spirv_environment_named(const char *name, const spirv_environment **environment);
