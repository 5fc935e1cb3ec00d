/* What a module declares, by id: its types, its decorations and its constants' values.
 *
 * The table is a snapshot, made in linear time. The module need not be valid: whatever is no type
 * where one is expected reads as `spirv_no_type`, so that nothing here is ever NULL to look at. */
#pragma once

#include "base/bitset.h"
#include "base/map.h"
#include "spirv/module.h"

/* ---- Decorations ----------------------------------------------------------------------------- */

#define SPIRV_NO_MEMBER NO_INDEX

/* One that a group hands on is listed for each of the group's targets. */
typedef struct spirv_decoration {
    const spirv_instruction *source; /* which holds the operands */
    const uint32_t *operands;
    spirv_id target;
    uint32_t member;
    uint32_t kind;
} spirv_decoration;

/* ---- Types ----------------------------------------------------------------------------------- */

/* These and the shapes are bits, so that a set of them is a mask. */
typedef enum spirv_scalar_class {
    SPIRV_BOOLEAN = 1 << 0,
    SPIRV_SIGNED = 1 << 1,
    SPIRV_UNSIGNED = 1 << 2,
    SPIRV_IEEE_FLOAT = 1 << 3,
    SPIRV_ENCODED_FLOAT = 1 << 4, /* BFloat16, and the floats of 8 bits */
} spirv_scalar_class;

typedef enum spirv_shape {
    SPIRV_SCALAR = 1 << 5,
    SPIRV_VECTOR = 1 << 6,
    SPIRV_MATRIX = 1 << 7,
    SPIRV_COOPERATIVE_MATRIX = 1 << 8,
} spirv_shape;

/* What a type is, or has among its parts at any depth. A pointer has no parts. */
typedef enum spirv_content {
    SPIRV_HOLDS_BOOLEAN = 1 << 0,
    SPIRV_HOLDS_INT8 = 1 << 1,
    SPIRV_HOLDS_INT16 = 1 << 2,
    SPIRV_HOLDS_FLOAT16 = 1 << 3,
    SPIRV_HOLDS_BFLOAT16 = 1 << 4,
    SPIRV_HOLDS_FLOAT8 = 1 << 5,
    SPIRV_HOLDS_MATRIX = 1 << 6,
    SPIRV_HOLDS_RUNTIME_ARRAY = 1 << 7,
    SPIRV_HOLDS_COOPERATIVE_MATRIX = 1 << 8,
    SPIRV_HOLDS_LONG_VECTOR = 1 << 9,         /* of more than four components */
    SPIRV_HOLDS_SPECIALIZED_VECTOR = 1 << 10, /* whose length is not known yet */
    SPIRV_HOLDS_IMAGE = 1 << 11,              /* or a sampler, or both in one */
    SPIRV_HOLDS_OTHER_DESCRIPTOR = 1 << 12,
    SPIRV_HOLDS_OTHER_OPAQUE = 1 << 13,
    SPIRV_HOLDS_BUFFER_ADDRESS = 1 << 14, /* a pointer to PhysicalStorageBuffer */
    SPIRV_HOLDS_BUFFER_POINTER = 1 << 15,
    SPIRV_HOLDS_WORKGROUP_POINTER = 1 << 16,
    SPIRV_HOLDS_OTHER_POINTER = 1 << 17,
    SPIRV_HOLDS_NOTHING_NULL = 1 << 18, /* something that has no null value */
    SPIRV_HOLDS_BLOCK = 1 << 19,        /* a struct that is a Block or a BufferBlock */
    SPIRV_HOLDS_LAYOUT = 1 << 20,       /* an offset or a stride */
    SPIRV_HOLDS_BUILT_IN = 1 << 21,     /* a member that is one */
    SPIRV_HOLDS_INVARIANT = 1 << 22,    /* likewise */
    SPIRV_HOLDS_LOCATION = 1 << 23,     /* a member that has one */
    SPIRV_HOLDS_SAMPLED_IMAGE = 1 << 24,
    SPIRV_HOLDS_VECTOR_BY_ID = 1 << 25,

    SPIRV_HOLDS_DESCRIPTOR = SPIRV_HOLDS_IMAGE | SPIRV_HOLDS_OTHER_DESCRIPTOR,
    SPIRV_HOLDS_LOGICAL_POINTER =
        SPIRV_HOLDS_BUFFER_POINTER | SPIRV_HOLDS_WORKGROUP_POINTER | SPIRV_HOLDS_OTHER_POINTER,
} spirv_content;

typedef struct spirv_type spirv_type;

struct spirv_type {
    spirv_id id;
    uint32_t index; /* in the table's list, where its parts come before it */
    uint32_t opcode;
    const uint32_t *operands;
    uint32_t operand_count;

    uint32_t shape; /* 0 unless it is made of one type of scalar, as are the next two */
    uint32_t scalar_class;
    uint32_t width;
    uint32_t length;  /* components, columns, elements or members; 0 if unknown, 1 for a scalar */
    uint32_t storage; /* of a pointer; NO_INDEX for any other type */
    uint32_t holds;
    uint32_t widest;  /* the bits of the widest scalar in it */
    bool is_block;    /* decorated Block or BufferBlock */
    bool is_uniform;  /* a struct whose members are all of one type */
    bool has_offsets; /* on any of its own members */

    const spirv_type *element; /* the component, column, element or pointee */
    const spirv_type *scalar;
    const spirv_type *unarrayed; /* what is left of it without its outer arrays */
    const spirv_type *const *members;
};

extern const spirv_type spirv_no_type;

typedef struct spirv_facts {
    const spirv_module *module;
    const spirv_type **types_by_id;
    VECTOR(spirv_type *) types;
    VECTOR(spirv_decoration) decorations;
    number_map first_decorations; /* of each kind, on each id or member */
    bitset decorated;             /* by id: it, or a member of it */
} spirv_facts;

spirv_facts spirv_facts_new(arena *memory, const spirv_module *module);

/* The part of spirv_facts_new that lists the decorations. */
void spirv_gather_decorations(arena *memory, spirv_facts *facts);

/* What an OpDecorate, an OpMemberDecorate or one of their kin says. */
spirv_decoration spirv_decoration_in(const spirv_instruction *annotation);

/* The first of that kind, or NULL. Here and below, an id may be any number. */
const spirv_decoration *spirv_member_decoration(const spirv_facts *facts, spirv_id id,
                                                uint32_t member, uint32_t kind);

static inline const spirv_decoration *spirv_decoration_of(const spirv_facts *facts, spirv_id id,
                                                          uint32_t kind)
{
    return spirv_member_decoration(facts, id, SPIRV_NO_MEMBER, kind);
}

/* The first operand of a decoration that has one, or NO_INDEX for NULL. */
static inline uint32_t spirv_decoration_value(const spirv_decoration *decoration)
{
    return decoration ? MIN(decoration->operands[0], NO_INDEX - 1) : NO_INDEX;
}

static inline const spirv_type *spirv_type_named(const spirv_facts *facts, spirv_id id)
{
    const spirv_type *type = id < facts->module->definitions.count ? facts->types_by_id[id] : NULL;
    return type ? type : &spirv_no_type;
}

/* A function is no value, and has no type here. */
static inline const spirv_type *spirv_value_type(const spirv_facts *facts, spirv_id id)
{
    const spirv_instruction *value = spirv_definition(facts->module, id);
    return spirv_type_named(facts, value && value->opcode != SpvOpFunction ? value->type : 0);
}

static inline bool spirv_is_pointer(const spirv_type *type)
{
    return type->storage != NO_INDEX;
}

static inline bool spirv_is_array(const spirv_type *type)
{
    return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
}

/* The type of a composite's part. A struct must have a member of that index. */
static inline const spirv_type *spirv_part_type(const spirv_type *whole, uint32_t index)
{
    return whole->members ? whole->members[index] : whole->element;
}

/* What a variable holds, be its pointer typed or not. */
const spirv_type *spirv_variable_type(const spirv_facts *facts, const spirv_instruction *variable);

/* ---- Constants ------------------------------------------------------------------------------- */

/* Whether it comes from a constant instruction, specialized or not. */
bool spirv_is_constant(const spirv_facts *facts, spirv_id id);

/* Whether it is an integer that no specialization can change. A signed one is extended. */
bool spirv_integer_value(const spirv_facts *facts, spirv_id id, uint64_t *value);
