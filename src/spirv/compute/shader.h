/* What the compilation of a compute shader is given, and how its code is to be run.
 *
 * The code is one function that runs one workgroup, and whose context is a `workspace`. It is made
 * in three steps, each in a folder: translate/ says in scalars what one invocation does, program/
 * analyses that, and emit/ builds it to run in the lanes of vectors, or one invocation at a time.
 */
#pragma once

#include "base/map.h"
#include "spirv/module.h"
#include "weft/spirv.h"

enum {
    AXES = 3,
    LANES = 8, /* and so the size of a subgroup */
    ALL_LANES = (1 << LANES) - 1,
    WORD_SIZE = 4,
    VECTOR_SIZE = LANES * WORD_SIZE,
    MOST_WORDS = 4, /* that one access moves */
    MOST_BUFFERS = 256,
    MOST_INVOCATIONS = 1 << 16, /* in a workgroup */
    MOST_BYTES = 1 << 30,       /* of a workgroup's variables, and of any offset or stride */
};

/* The push constants are bound like a buffer, in a set that no shader can name. So is a workgroup
 * variable to which a variable pointer may point, with its offset for a binding. */
#define PUSH_CONSTANT_SET NO_INDEX
#define WORKGROUP_SET (NO_INDEX - 1)

/* A buffer address is the number of a view, above 32 bits of offset. The first view is empty, and
 * those of the bindings that have addresses follow, set by set. Then come the shader's buffers,
 * and last, where no pointer can be forged to lead, the push constants. */
enum {
    ADDRESSED_SETS = 8,
    ADDRESSED_BINDINGS = 64,
    FIRST_BUFFER_VIEW = 1 + ADDRESSED_SETS * ADDRESSED_BINDINGS,
    PUSH_CONSTANT_VIEW = FIRST_BUFFER_VIEW + MOST_BUFFERS,
};

/* A subgroup that cannot go on traps with TRAP_STOPPED, and the workspace says why. An access
 * outside a variable traps with TRAP_OUTSIDE plus the variable's id, which is 0 if a pointer that
 * is not known beforehand leads to it. */
enum { TRAP_STOPPED = WEFT_TRAP_USER, TRAP_BARRIER, TRAP_OUTSIDE };

/* A stop is one of these, or else one more than a barrier's index. */
#define STOP_AT_END 0
#define STOP_AT_SUBGROUP_OPERATION NO_INDEX

typedef struct buffer_view {
    uint8_t *bytes;
    uint64_t size;
} buffer_view;

typedef enum region {
    REGION_BUFFER,
    REGION_WORKGROUP,
    REGION_PRIVATE, /* in lanes, each word is spread into a vector */
    REGION_CONSTANTS,
} region;

/* Some neighbouring bytes of a variable, before an access adds its indices. */
typedef struct span {
    region region;
    uint32_t start;  /* of the variable in its region, unless it is a buffer */
    uint32_t size;   /* likewise */
    uint32_t offset; /* in the variable */
    uint32_t length;
    uint32_t end; /* of all that the instruction touches, which must lie in the variable */
} span;

/* A place in the code at which lanes may retire; see faults.c. */
typedef struct site {
    uint32_t place;
    uint32_t code; /* of the trap */
    uint32_t stop; /* with TRAP_BARRIER */
    bool is_store;
    span span;
} site;

typedef struct retirement {
    uint32_t site;
    uint32_t lanes; /* that retired together */
} retirement;

/* Each thread has one. */
typedef struct workspace {
    /* For what is done lane by lane. */
    _Alignas(VECTOR_SIZE) uint32_t words[2 * MOST_WORDS][LANES];
    uint32_t offsets[LANES];
    uint32_t lane_views[LANES];

    uint32_t group[AXES];
    uint32_t group_count[AXES];
    uint32_t invocation_count;
    uint32_t invocation; /* the local index of the first one that runs */
    uint32_t goal;       /* the stop that the workgroup's first invocation has reached */
    uint32_t stop;       /* after TRAP_STOPPED, that of the lanes that have not retired */
    uint32_t retired;    /* a set of lanes */
    retirement retirements[LANES];
    const site *sites;
    const uint8_t *constants;
    buffer_view views[PUSH_CONSTANT_VIEW + 1];
    uint32_t extents[MOST_BUFFERS][AXES]; /* of images, in texels */

    /* The workgroup's own, and then the frames. A vector may be read from any place in them. */
    _Alignas(VECTOR_SIZE) uint8_t variables[];
} workspace;

typedef struct shader_source {
    weft_engine *engine;
    const spirv_module *module; /* has passed the check */
    const spirv_instruction *entry_point;
    number_map specialized; /* from a SpecId to its place in `specializations` */
    VECTOR(uint64_t) specializations;
    weft_spirv_lanes lanes;
    bool is_reproducible;

    /* Set once a dispatch has had buffers that the usual code cannot take. */
    bool has_short_buffer;
    bool has_huge_buffer;
} shader_source;

typedef struct buffer_use {
    spirv_id variable;
    uint32_t set;
    uint32_t binding;
    uint32_t view;
    uint32_t least_size; /* which the code takes for granted; that of a workgroup variable */
    uint32_t texel_size; /* 0 unless it is an image */
} buffer_use;

typedef struct shader_interface {
    uint32_t size[AXES]; /* of a workgroup */
    uint32_t invocation_count;
    uint32_t width;          /* how many invocations run at once: 1 or LANES */
    uint32_t variables_size; /* of the workgroup's own */
    uint32_t frames_size;    /* of its invocations' variables, and what they keep at barriers */
    uint64_t largest_buffer;
    bool uses_addresses;
    VECTOR(buffer_use) buffers;
    index_vector barrier_places;
    VECTOR(site) sites;
    byte_vector constants;
} shader_interface;

/* compile.c. Builds the function, or fails the builder. `memory` holds the interface, and all else.
 */
void shader_compile(arena *memory, weft_builder *builder, const shader_source *source,
                    shader_interface *interface);

/* faults.c, which the code calls. */
void retire_lanes(workspace *room, uint32_t site_index, uint32_t lanes);
void access_lanes(workspace *room, uint32_t site_index, uint32_t lanes, uint8_t *region_start);
