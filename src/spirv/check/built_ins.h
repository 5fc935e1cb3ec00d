/* What Vulkan asks of each built-in. The numbers are those of the VUIDs. */
#pragma once

#include "spirv/check/terms.h"

/* The VUID of a wrong storage class, in some stages. */
typedef struct spirv_direction_rule {
    uint32_t stages;
    uint32_t storage; /* the only one that is right there */
    uint16_t vuid;
} spirv_direction_rule;

enum { SPIRV_NO_ARRAY, SPIRV_ANY_LENGTH = UINT8_MAX, SPIRV_EITHER = UINT16_MAX };

typedef struct spirv_built_in_rule {
    uint32_t built_in;
    uint32_t stages;
    uint32_t storage;  /* Input, Output, UniformConstant, or SPIRV_EITHER of the first two */
    spirv_term type;   /* or that of the array's elements */
    uint16_t vuids[3]; /* of a wrong stage, storage class and type */
    uint8_t array_length;
    bool is_per_vertex; /* it may be in one more array, of vertices */
    spirv_direction_rule directions[2];
} spirv_built_in_rule;

/* What a built-in of a mesh shader's primitives must keep to. */
typedef struct spirv_primitive_rule {
    uint32_t built_in;
    uint32_t mode; /* the execution mode that it needs; 0 if it must be PerPrimitiveEXT instead */
    uint16_t mode_vuid;
    uint16_t type_vuid;
    uint16_t length_vuid;
    uint16_t block_length_vuid;
} spirv_primitive_rule;

/* These give NULL if there is none. */
const spirv_built_in_rule *spirv_built_in_rule_of(uint32_t built_in);
const spirv_primitive_rule *spirv_primitive_rule_of(uint32_t built_in);
