/* What the groups of rules share. Each group may rely on those that check.c runs before it. */
#pragma once

#include "spirv/cfg.h"
#include "spirv/environment.h"
#include "spirv/facts.h"
#include "spirv/failure.h"
#include "weft/spirv.h"

/* The execution models, as a mask of those whose entry points reach a function. */
typedef enum spirv_stages {
    IN_VERTEX = 1 << 0,
    IN_TESSELLATION_CONTROL = 1 << 1,
    IN_TESSELLATION_EVALUATION = 1 << 2,
    IN_GEOMETRY = 1 << 3,
    IN_FRAGMENT = 1 << 4,
    IN_COMPUTE = 1 << 5,
    IN_KERNEL = 1 << 6,
    IN_TASK_NV = 1 << 7,
    IN_MESH_NV = 1 << 8,
    IN_RAY_GENERATION = 1 << 9,
    IN_INTERSECTION = 1 << 10,
    IN_ANY_HIT = 1 << 11,
    IN_CLOSEST_HIT = 1 << 12,
    IN_MISS = 1 << 13,
    IN_CALLABLE = 1 << 14,
    IN_TASK_EXT = 1 << 15,
    IN_MESH_EXT = 1 << 16,
    SPIRV_STAGE_COUNT = 17,
    IN_ANY_STAGE = (1 << SPIRV_STAGE_COUNT) - 1,

    IN_TESSELLATION = IN_TESSELLATION_CONTROL | IN_TESSELLATION_EVALUATION,
    IN_TASK = IN_TASK_NV | IN_TASK_EXT,
    IN_MESH = IN_MESH_NV | IN_MESH_EXT,
    IN_WORKGROUPS = IN_COMPUTE | IN_TASK | IN_MESH,
    IN_HIT = IN_ANY_HIT | IN_CLOSEST_HIT,
    IN_TRACING = IN_RAY_GENERATION | IN_CLOSEST_HIT | IN_MISS, /* those that may trace a ray */
    IN_RAY_STAGES = IN_TRACING | IN_INTERSECTION | IN_ANY_HIT | IN_CALLABLE,

    /* What else holds of some entry point that reaches the function. */
    WITHOUT_DERIVATIVE_GROUPS = 1 << 17,
    WITHOUT_INTERLOCK = 1 << 18,
    WITHOUT_DEPTH_REPLACING = 1 << 19,
    WITH_FAST_MATH_DEFAULT = 1 << 20,
    WITH_MAXIMAL_RECONVERGENCE = 1 << 21,
} spirv_stages;

typedef struct spirv_entry_point {
    const spirv_instruction *declaration;
    uint32_t model;
    spirv_stages stage;
    spirv_id function;
    const char *name;
    const spirv_id *interface;
    uint32_t interface_count;
} spirv_entry_point;

/* The nodes are the module's functions, in order. */
typedef struct spirv_call_graph {
    number_map nodes; /* by id */
    adjacency callees;
    uint32_t *stages;
    bitset called;
    uint32_t *entered; /* the stages of the entry points that name the function itself */
} spirv_call_graph;

/* A use of a global variable: the first in its function. */
typedef struct spirv_global_use {
    const spirv_instruction *variable;
    const spirv_instruction *user;
    uint32_t node;
} spirv_global_use;

typedef struct spirv_rule spirv_rule;

typedef struct spirv_checker {
    spirv_failure failure;
    const spirv_module *module;
    spirv_environment environment;
    arena *lasting;
    arena memory; /* emptied after each function */

    /* Known before the first instruction is checked. */
    spirv_facts facts;
    bitset capabilities;
    string_map extensions;
    uint32_t minor_version;
    uint32_t addressing_model;
    uint32_t memory_model;
    uint32_t storage_only; /* of spirv_content: small types that cannot be computed with */
    bool is_shader;
    bool is_vulkan;
    bool has_logical_pointers;
    VECTOR(spirv_entry_point) entry_points;
    string_map entry_names[SPIRV_STAGE_COUNT]; /* to the first entry point of each */
    VECTOR(const spirv_instruction *) modes;
    number_map mode_places; /* by function and mode */
    spirv_call_graph calls;
    const spirv_rule **rules; /* by the opcode's place among the grammar's entries */

    /* Gathered along the way. */
    bitset defined;  /* by id */
    bitset promised; /* by an OpTypeForwardPointer */
    string_map unique_types;
    string_map given_modes;
    number_map set_kinds; /* by the id of an OpExtInstImport, as is the next */
    number_map set_versions;
    bool has_workgroup_matrix;
    uint32_t mesh_limits[2]; /* the most vertices and primitives of any mesh shader */
    number_map roots;        /* of a pointer: the variable or the like that it was derived from */
    VECTOR(spirv_global_use) global_uses;
    number_map last_users;         /* of a global variable, as a node */
    const uint32_t *logical_types; /* see composites.c */
    struct spirv_sources *sources; /* see extended/debug_lines.c */

    /* The function at hand. */
    const spirv_function *function;
    uint32_t node;
    uint32_t stages;
    spirv_cfg cfg; /* over its branches alone */

    /* The instruction at hand. An extended or specialized one is seen without its prefix. */
    const spirv_instruction *at;
    const spirv_entry *entry;
    uint32_t opcode;
    const uint32_t *operands;
    uint32_t count;
    const spirv_type *result;
    const char *role; /* what to call an operand, if not by its name in the grammar */

    const char *deferred; /* the message of spirv_defer */
    uint32_t deferred_place;
} spirv_checker;

/* ---- Failing --------------------------------------------------------------------------------- */

/* Ends the check. NAME spells an id for the message; it needs `checker` in scope. */
#define reject(checker, instruction, ...) spirv_fail(&(checker)->failure, instruction, __VA_ARGS__)
#define NAME(id) spirv_id_name(checker->module, id)

/* Ends it with a message about the instruction at hand, which is named first. `vuid` may be NULL,
 * and is shown only under Vulkan. Unless it starts with "VUID-", it is one of StandaloneSpirv. */
_Noreturn void spirv_break_rule(spirv_checker *checker, const char *vuid, const char *format, ...)
    WEFT_PRINTF(3, 4);

/* The same, but only once all else has passed. It is for rules on where a value or an instruction
 * may be used, whose breach is often just a consequence of another mistake. */
void spirv_defer(spirv_checker *checker, const char *vuid, const char *format, ...)
    WEFT_PRINTF(3, 4);

/* These need `checker` in scope too. The message's arguments are evaluated only if it is given. */
#define require_as(vuid, holds, ...) \
    (UNLIKELY(!(holds)) ? spirv_break_rule(checker, vuid, __VA_ARGS__) : (void)0)
#define require(holds, ...) require_as(NULL, holds, __VA_ARGS__)
#define require_in_vulkan(vuid, holds, ...) \
    require_as(vuid, !checker->is_vulkan || (holds), __VA_ARGS__)
#define require_in_opencl(holds, ...) \
    require(checker->environment.api != SPIRV_OPENCL || (holds), __VA_ARGS__)
#define require_in_the_end(vuid, holds, ...) \
    (UNLIKELY(!(holds)) && !checker->deferred ? spirv_defer(checker, vuid, __VA_ARGS__) : (void)0)

/* For messages: a type with its meaning, an operand with its role, and an enumerant. */
const char *spirv_type_text(const spirv_checker *checker, const spirv_type *type);
const char *spirv_operand_text(const spirv_checker *checker, uint32_t index);
const char *spirv_stages_text(const spirv_checker *checker, uint32_t stages);
#define TYPE(type) spirv_type_text(checker, type)
#define OPERAND(index) spirv_operand_text(checker, index)
#define STAGES(stages) spirv_stages_text(checker, stages)
#define ENUMERANT(kind, value) spirv_name_of(SPIRV_KIND_##kind, value)

/* ---- Looking --------------------------------------------------------------------------------- */

static inline bool spirv_is_among(uint32_t value, const uint32_t *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (values[i] == value)
            return true;
    }
    return false;
}

#define is_one_of(value, ...)                              \
    spirv_is_among(value, (const uint32_t[]){__VA_ARGS__}, \
                   COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

enum { SPIRV_CAPABILITY_BOUND = 1 << 14 };

/* Whether it is declared, or implied by one that is. */
static inline bool has_capability(const spirv_checker *checker, uint32_t capability)
{
    return capability < SPIRV_CAPABILITY_BOUND && bitset_has(checker->capabilities, capability);
}

#define HAS(capability) has_capability(checker, SpvCapability##capability)

static inline bool has_extension(const spirv_checker *checker, const char *name)
{
    return string_map_get(&checker->extensions, name, strlen(name)) != NO_INDEX;
}

static inline bool has_feature(const spirv_checker *checker, weft_spirv_feature feature)
{
    return checker->module->features & (uint32_t)feature;
}

static inline bool is_decorated(const spirv_checker *checker, spirv_id id, uint32_t kind)
{
    return spirv_decoration_of(&checker->facts, id, kind) != NULL;
}

static inline bool is_member_decorated(const spirv_checker *checker, const spirv_type *type,
                                       uint32_t member, uint32_t kind)
{
    return spirv_member_decoration(&checker->facts, type->id, member, kind) != NULL;
}

/* NO_INDEX if it is none. */
static inline uint32_t built_in_of(const spirv_checker *checker, spirv_id id)
{
    return spirv_decoration_value(spirv_decoration_of(&checker->facts, id, SpvDecorationBuiltIn));
}

/* OpNop for an id that is not defined. */
static inline uint32_t opcode_of(const spirv_checker *checker, spirv_id id)
{
    const spirv_instruction *definition = spirv_definition(checker->module, id);
    return definition ? definition->opcode : SpvOpNop;
}

/* Makes it the instruction at hand. */
static inline void look_at(spirv_checker *checker, const spirv_instruction *instruction)
{
    checker->at = instruction;
    checker->opcode = instruction->opcode;
    checker->entry = spirv_opcode_entry(instruction->opcode);
    checker->operands = instruction->operands;
    checker->count = instruction->count;
    checker->result = spirv_type_named(&checker->facts, instruction->type);
}

/* Of an entry of the grammar. The second is for the instruction at hand. */
bool spirv_has_extension_for(const spirv_checker *checker, const spirv_entry *entry);
void spirv_require_capability_for(spirv_checker *checker, const spirv_entry *entry);

/* The OpExecutionMode or OpExecutionModeId that gives the function this mode, or NULL. */
const spirv_instruction *spirv_mode_of(const spirv_checker *checker, spirv_id function,
                                       uint32_t mode);

/* The first of that stage and name, or NULL. */
const spirv_entry_point *spirv_entry_point_named(const spirv_checker *checker, spirv_stages stage,
                                                 const char *name);

/* The stages of the entry points that name this id. */
uint32_t spirv_stages_entering(const spirv_checker *checker, spirv_id function);

/* Requires, in the end, that only entry points of these stages reach the function at hand. `what`
 * is the subject of the message. */
void spirv_require_stages(spirv_checker *checker, const char *vuid, uint32_t stages,
                          const char *what);

/* Whether a pointer of this storage class may be chosen at run time. */
static inline bool may_be_variable_pointer(const spirv_checker *checker, uint32_t storage)
{
    return storage == SpvStorageClassWorkgroup
               ? HAS(VariablePointers)
               : storage == SpvStorageClassStorageBuffer && HAS(VariablePointersStorageBuffer);
}

/* Whether it is a pointer that stands for no address. */
static inline bool is_logical_pointer(const spirv_checker *checker, const spirv_type *type)
{
    return checker->has_logical_pointers && spirv_is_pointer(type) &&
           type->storage != SpvStorageClassPhysicalStorageBuffer;
}

/* ---- The groups of rules, in their order ----------------------------------------------------- */

void spirv_gather_capabilities(spirv_checker *checker);
void spirv_check_layout(spirv_checker *checker);
void spirv_check_environment(spirv_checker *checker);
void spirv_check_enabled(spirv_checker *checker);
void spirv_check_limits(spirv_checker *checker);
void spirv_gather_entry_points(spirv_checker *checker);
void spirv_index_rules(spirv_checker *checker);

/* Of the instruction at hand, taken in the module's order. */
void spirv_check_ids(spirv_checker *checker);
void spirv_check_use(spirv_checker *checker, const spirv_id *operand,
                     const spirv_instruction *definition);
void spirv_check_result(spirv_checker *checker);
void spirv_check_instruction(spirv_checker *checker);

/* Of `checker->function`. The first makes it safe to build the graph, which the others need. */
void spirv_check_block_forms(spirv_checker *checker);
void spirv_check_block_order(spirv_checker *checker);
void spirv_check_phi_parents(spirv_checker *checker);
void spirv_check_structure(spirv_checker *checker);
void spirv_check_reconvergence(spirv_checker *checker);

/* Of the whole module, once every instruction has passed. */
void spirv_check_graphs(spirv_checker *checker);
void spirv_check_entry_points(spirv_checker *checker);
void spirv_check_recursion(spirv_checker *checker);
void spirv_check_decorations(spirv_checker *checker);
void spirv_check_interfaces(spirv_checker *checker);
void spirv_check_locations(spirv_checker *checker);
void spirv_check_built_ins(spirv_checker *checker);
void spirv_check_offsets(spirv_checker *checker);
void spirv_check_variable_pointers(spirv_checker *checker);
