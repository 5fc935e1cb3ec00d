/* What the translation of a compute shader is given, and how its code is to be run.
 *
 * The code is one function that runs one workgroup, and whose context is a `workspace`. */
#pragma once

#include "base/map.h"
#include "spirv/module.h"
#include "weft/weft.h"

enum {
    AXES = 3,
    SUBGROUP_SIZE = 8,
    MOST_BUFFERS = 256,
    MOST_INVOCATIONS = 1 << 16, /* in a workgroup */
    MOST_BYTES = 1 << 30,       /* of a workgroup's variables, and of any offset or stride */
};

/* The push constants are bound like a buffer, in a set that no shader can name. */
#define PUSH_CONSTANT_SET NO_INDEX

/* An access outside a variable traps with TRAP_OUTSIDE plus the variable's id. */
enum { TRAP_DIVERGED = WEFT_TRAP_USER, TRAP_OUTSIDE };

typedef struct buffer_view {
    uint8_t *bytes;
    uint64_t size;
} buffer_view;

typedef struct lane_value {
    uint64_t components[4];
} lane_value;

/* The state of the subgroup that runs. Its arrays are by lane. */
typedef struct subgroup {
    uint32_t stops[SUBGROUP_SIZE];
    uint32_t present;                 /* the set of lanes at the latest meeting */
    lane_value shown[SUBGROUP_SIZE];  /* at that meeting */
    lane_value posted[SUBGROUP_SIZE]; /* for the one at which the lane waits */
} subgroup;

/* Each thread has one. A stop is 0 for the shader's end, and else one more than a barrier's index.
 */
typedef struct workspace {
    uint32_t group[AXES];
    uint32_t group_count[AXES];
    uint32_t invocation; /* the local index of the one that runs */
    uint32_t stops[2];   /* after TRAP_DIVERGED: of the first invocation, and of that one */
    const uint8_t *constants;
    uint8_t *frames; /* one for each invocation, to keep its state while it waits at a barrier */
    subgroup subgroup;
    buffer_view buffers[MOST_BUFFERS];
    _Alignas(16) uint8_t variables[];
} workspace;

typedef struct shader_source {
    weft_engine *engine;
    const spirv_module *module; /* has passed the check */
    const spirv_instruction *entry_point;
    number_map specialized; /* from a SpecId to its place in `specializations` */
    VECTOR(uint64_t) specializations;
    bool is_reproducible;
} shader_source;

typedef struct buffer_use {
    spirv_id variable;
    uint32_t set;
    uint32_t binding;
} buffer_use;

typedef struct shader_interface {
    uint32_t size[AXES]; /* of a workgroup */
    uint32_t invocation_count;
    uint32_t variables_size;
    uint32_t frame_size;
    VECTOR(buffer_use) buffers; /* in the order of the workspace's */
    index_vector barrier_places;
    byte_vector constants;
} shader_interface;

/* Builds the function, or fails the builder. `memory` holds the interface, and all else. */
void shader_translate(arena *memory, weft_builder *builder, const shader_source *source,
                      shader_interface *interface);
