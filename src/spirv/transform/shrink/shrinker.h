/* Shrinks binary SPIR-V, for `weft reduce` without a log. */
#pragma once

#include "fuzz/shrink.h"
#include "weft/spirv.h"

typedef struct spirv_shrinker {
    fuzz_shrinker base;
    const struct spirv_environment *environment; /* whose rules every result obeys */
    uint32_t features;                           /* and what the device is taken to have */
} spirv_shrinker;

/* For a valid module that can be edited. If no environment is given, the results keep to the first
 * client's, such as Vulkan 1.0, that accepts the module. */
weft_error *spirv_shrinker_of(weft_spirv_module *module, const char *environment,
                              spirv_shrinker *shrinker);
