/* The state of translating a compute shader into a program, shared by the files that translate its
 * parts.
 *
 * Every value is taken apart into scalars, and every call is inlined, so a pointer's variable is
 * known, unless the pointer is an address or a variable pointer.
 *
 * The module has passed the check, without an environment. What is still required here is what only
 * Vulkan asks for, such as offsets and bindings, and what depends on specialization. */
#pragma once

#include "spirv/compute/program/program.h"
#include "spirv/facts.h"

enum {
    MOST_COMPONENTS = 4,    /* of a vector, and columns of a matrix */
    MOST_SCALARS = 1 << 16, /* of a value */
};

/* ---- Types ----------------------------------------------------------------------------------- */

/* Each is a bit, so that a set of them is a mask. */
typedef enum scalar_kind {
    KIND_BOOL = 1 << 0, /* an i32 that is 0 or 1 */
    KIND_I32 = 1 << WEFT_I32,
    KIND_I64 = 1 << WEFT_I64,
    KIND_F32 = 1 << WEFT_F32,
    KIND_F64 = 1 << WEFT_F64,
    KIND_I8 = KIND_F64 << 1, /* these three are held in an i32: see narrow.c */
    KIND_I16 = KIND_F64 << 2,
    KIND_F16 = KIND_F64 << 3,
    NARROW = KIND_I8 | KIND_I16 | KIND_F16,
    INTEGERS = KIND_I8 | KIND_I16 | KIND_I32 | KIND_I64,
    FLOATS = KIND_F16 | KIND_F32 | KIND_F64,
} scalar_kind;

typedef enum type_form {
    FORM_OTHER, /* has no values that can be used */
    FORM_VOID,
    FORM_SCALAR,
    FORM_VECTOR,
    FORM_MATRIX,
    FORM_ARRAY,
    FORM_STRUCT,
    FORM_POINTER, /* its scalar, if it can have one, is an i64: see pointers.c */
    FORM_IMAGE,
} type_form;

typedef struct data_type data_type;

typedef struct member {
    const data_type *type;
    uint32_t first_scalar;
} member;

struct data_type {
    spirv_id id;
    type_form form;
    scalar_kind kind;      /* of a scalar, vector or matrix */
    uint32_t kinds;        /* all that it holds */
    uint32_t length;       /* its components, columns, elements or members; 0 if unsized */
    uint32_t scalar_count; /* at most MOST_BYTES, which stands for any more */
    uint32_t depth;
    uint32_t storage_class; /* of a pointer */
    bool has_array;
    bool is_unsized;
    const data_type *element; /* or the pointee */
    const member *members;
    const char *needs; /* what weft would have to support for it to be used, or NULL */
};

static inline weft_type machine_type(scalar_kind kind)
{
    return kind & (KIND_BOOL | NARROW) ? WEFT_I32 : (weft_type)lowest_bit(kind);
}

/* Of the widest. */
static inline uint32_t size_of_kind(uint32_t kinds)
{
    if (kinds & (KIND_I64 | KIND_F64))
        return 8;
    return kinds == KIND_I8 ? 1 : kinds && !(kinds & ~(uint32_t)NARROW) ? 2 : 4;
}

static inline uint32_t bits_of_kind(scalar_kind kind)
{
    return 8 * size_of_kind(kind);
}

static inline uint64_t mask_of_kind(scalar_kind kind)
{
    return UINT64_MAX >> (64 - bits_of_kind(kind));
}

/* ---- Variables and values -------------------------------------------------------------------- */

typedef enum home {
    IN_CELLS,
    IN_BUILT_IN,
    IN_WORKGROUP,
    IN_FRAME, /* of one invocation */
    IN_CONSTANTS,
    IN_BUFFER,
} home;

/* The storage of a variable. Either it has its declared layout, or each scalar takes `unit`: one
 * cell or component, or at least the bytes of the widest. */
typedef struct object {
    const spirv_instruction *variable; /* NULL for all to which an encoded pointer may lead */
    const data_type *type;
    home home;
    uint32_t start; /* its first cell, its built-in, its offset, or its place among the buffers */
    uint32_t unit;  /* 0 for the declared layout */
    uint32_t alias;
    bool is_read_only;
} object;

/* An unsigned i32 that is known only when the shader runs, and its stride. */
typedef struct subscript {
    scalar_id index;
    uint32_t stride;
    const struct subscript *previous;
} subscript;

/* Where a pointer points. */
typedef struct location {
    const object *object;
    const data_type *type;
    scalar_id origin; /* the encoded pointer from which it was derived, if any */
    uint64_t offset;
    const subscript *last;
    uint64_t stride_sum; /* of the subscripts */
    uint64_t index_span; /* one more than the most that they add while each is in range */
    uint32_t matrix_stride;
    uint32_t component_stride; /* 0 unless it is a column of a row-major matrix */
    bool is_row_major;
    bool is_volatile;
} location;

typedef struct scalar_place {
    scalar_kind kind;
    uint32_t offset;
} scalar_place;

/* A pointer has either its scalar or its location, and an image has its location. */
typedef struct value {
    const data_type *type; /* NULL until it is defined */
    const scalar_id *scalars;
    const location *location;
} value;

/* ---- Control flow ---------------------------------------------------------------------------- */

typedef struct phi_input {
    const spirv_instruction *phi;
    spirv_id value;
} phi_input;

/* A function, of which only reachable blocks count. */
typedef struct routine {
    const spirv_function *function;
    VECTOR(const spirv_block *) blocks; /* in reverse postorder */
    index_vector structured_order;      /* of their places there */
    uint32_t value_count;
    VECTOR(phi_input) phi_inputs;
    adjacency inputs_from; /* by block */
} routine;

/* One inlined copy of a routine. */
typedef struct activation {
    const routine *routine;
    uint32_t depth;
    value *values;
    uint32_t *phi_cells; /* by value: where predecessors leave the input, or NO_INDEX */
    block_id first_block;
    block_id *headers; /* by block: where its loop goes back to */
    const data_type *result_type;
    uint32_t result_cells;
    block_id after;
} activation;

/* What the survey and the globals know of an id. */
typedef struct id_facts {
    data_type *type;         /* if it names one */
    value *global;           /* if it names a constant, or a variable that has been used */
    const char *needs;       /* as for a type */
    routine *routine;        /* if it names one that is called */
    uint32_t local;          /* its place among its routine's values or blocks */
    uint32_t table;          /* of a constant: one more than its offset in the constants */
    uint32_t view;           /* of a workgroup variable, once a pointer into it is encoded */
    spirv_id root;           /* the variable that it points into */
    spirv_id contents;       /* of a variable: the constant that it always holds, if any */
    const spirv_block *only; /* the block in which that is so; NULL for all */
    bool is_used;
    bool is_elided; /* a needless copy, or the load that fills it */
} id_facts;

typedef struct translator {
    arena *memory;
    program *p;
    const shader_source *source;
    const spirv_module *module;
    shader_interface *interface;

    id_facts *ids;
    spirv_facts facts;
    VECTOR(routine *) routines;

    /* The instruction at hand. An extended or specialized one is seen without its prefix. */
    const spirv_instruction *at;
    uint32_t opcode;
    const uint32_t *operands;
    uint32_t operand_count;

    activation *activation;
    VECTOR(activation *) pending;
    VECTOR(const object *) privates;
    uint32_t object_count;
    block_id end; /* of the shader */
} translator;

/* ---- Scalars --------------------------------------------------------------------------------- */

static inline weft_type type_of(const translator *t, scalar_id x)
{
    return node_of(t->p, x)->type;
}

static inline scalar_id i32_constant(translator *t, int32_t number)
{
    return program_constant(t->p, WEFT_I32, (uint32_t)number);
}

static inline scalar_id i64_constant(translator *t, uint64_t bits)
{
    return program_constant(t->p, WEFT_I64, bits);
}

/* scalars.c */
scalar_id op1(translator *t, weft_op op, scalar_id x);
scalar_id op2(translator *t, weft_op op, scalar_id x, scalar_id y);
scalar_id choose(translator *t, scalar_id condition, scalar_id if_true, scalar_id if_false);

/* A constant of the same type as `like`. */
scalar_id integer_like(translator *t, scalar_id like, uint64_t bits);
scalar_id float_like(translator *t, scalar_id like, double number);

/* An operation on `x` and a constant. */
scalar_id with_integer(translator *t, weft_op op, scalar_id x, uint64_t bits);
scalar_id with_float(translator *t, weft_op op, scalar_id x, double number);

scalar_id resized(translator *t, scalar_id integer, weft_type type, bool is_signed);
scalar_id resized_float(translator *t, scalar_id x, weft_type type);
scalar_id bits_of(translator *t, scalar_id scalar);
scalar_id from_bits(translator *t, scalar_id bits, weft_type type);

scalar_id fused(translator *t, scalar_id x, scalar_id y, scalar_id addend);
scalar_id workspace_field(translator *t, weft_type type, size_t offset);

/* Calls a mathematical function. `y` may be none. */
scalar_id call_out(translator *t, c_callee callee, scalar_id x, scalar_id y);
scalar_id call_out_if(translator *t, scalar_id is_needed, scalar_id otherwise, c_callee callee,
                      scalar_id x, scalar_id y);

/* ---- The other files ------------------------------------------------------------------------- */

typedef struct handler {
    uint32_t opcode;
    void (*translate)(translator *t);
} handler;

/* translate.c. A `translate_` function that gives a bool says whether the instruction was its. */
void look_at(translator *t, const spirv_instruction *instruction);
void skip_operands(translator *t, uint32_t count);
bool translate_by(translator *t, const handler *handlers, uint32_t count);
bool translate_computation(translator *t);
void translate_instruction(translator *t);
void spend(translator *t, uint64_t work);
_Noreturn void refuse(translator *t, const char *needs);
_Noreturn void refuse_named(translator *t, const char *group, const char *name);
_Noreturn void past_limit(translator *t, const char *what, uint32_t limit);
_Noreturn void ill_typed(translator *t, const char *complaint);

static inline void require(translator *t, bool holds, const char *complaint)
{
    if (!holds)
        ill_typed(t, complaint);
}

/* survey.c. A decoration is its first literal, or NO_INDEX if it is absent. */
void survey(translator *t);
uint32_t decoration(const translator *t, spirv_id id, uint32_t which);
uint32_t member_decoration(const translator *t, spirv_id id, uint32_t index, uint32_t which);

/* copies.c. The search needs the types. */
void find_needless_copies(translator *t);
bool translate_needless_copy(translator *t);

/* types.c */
void translate_type(translator *t);
const data_type *type_named(translator *t, spirv_id id);
const data_type *result_type(translator *t);
const data_type *part_type(translator *t, const data_type *whole, uint32_t index);
uint32_t part_start(const data_type *whole, uint32_t index);

/* Whether it is a scalar or a vector, of one of these kinds. */
bool is_of(const data_type *type, uint32_t kinds);

/* constants.c */
void translate_constant(translator *t);
uint64_t constant_named(translator *t, spirv_id id);
value zero_value(translator *t, const data_type *type);

/* values.c */
void require_storable(translator *t, const data_type *type);
scalar_id *scalars_new(translator *t, const data_type *type);
value *value_named(translator *t, spirv_id id);
value read_value(translator *t, spirv_id id);
uint32_t literal(translator *t, uint32_t index);
value operand(translator *t, uint32_t index);
scalar_id scalar_operand(translator *t, uint32_t index);
void define_value(translator *t, value result);
void define(translator *t, const scalar_id *scalars);
void define_scalar(translator *t, scalar_id scalar);
uint32_t cells_new(translator *t, const data_type *type);

/* layout.c. Offsets of scalars count from the object's start. */
location member_location(translator *t, location whole, uint32_t index);
location element_location(translator *t, location whole, uint32_t *stride);
const scalar_place *scalar_places(translator *t, location whole);
const scalar_place *scalars_of_type(translator *t, const data_type *type);

/* variables.c */
value declare_variable(translator *t, const spirv_instruction *variable);
void initialize_variable(translator *t, const object *storage);
uint32_t workgroup_unit(const translator *t); /* or 0, if each variable has its own */
uint32_t add_buffer(translator *t, buffer_use use);

/* pointers.c */
location pointer_operand(translator *t, uint32_t index);
void add_subscript(translator *t, location *where, scalar_id index, uint32_t stride);
void define_pointer(translator *t, location where);
scalar_id encoded_pointer(translator *t, value pointer);

/* Gives the number of the view in which it lies, and makes it count from that view's start. */
scalar_id view_of(translator *t, location *where);
bool translate_pointer(translator *t);

/* memory.c */
scalar_id *load_through(translator *t, location where);
void store_through(translator *t, location where, const scalar_id *scalars);
scalar_id update_through(translator *t, location where, weft_op update, scalar_id given,
                         scalar_id expected);
void clear_object(translator *t, const object *storage);
void trap_if(translator *t, scalar_id condition, uint32_t code);
bool translate_memory(translator *t);

/* images.c */
const char *image_needs(const spirv_instruction *type); /* as for a data_type */
uint32_t texel_size(const translator *t, const data_type *image);
bool translate_image(translator *t);

/* narrow.c. Each leaves a scalar that is not narrow as it is. */
scalar_id widened(translator *t, scalar_id held, scalar_kind kind, bool is_signed);
scalar_id narrowed(translator *t, scalar_id wide, scalar_kind kind);
const scalar_id *widened_floats(translator *t, value floats);
void define_narrowed(translator *t, const scalar_id *wide);

/* atomics.c */
bool translate_atomic(translator *t);

/* control.c */
activation *activation_new(translator *t, spirv_id function, block_id after);
void translate_activations(translator *t);

/* invocation.c */
void translate_invocation(translator *t);
uint32_t built_in_length(uint32_t which);
scalar_id built_in(translator *t, uint32_t which, uint32_t axis);
scalar_id local_index(translator *t);

/* subgroups.c */
void translate_meeting(translator *t);
scalar_id subgroup_built_in(translator *t, uint32_t which, uint32_t component);
bool translate_subgroup(translator *t);

/* arithmetic.c */
typedef struct application {
    weft_op op;
    weft_type result;
    scalar_id x, y, z, w;
} application;

/* An operation that works on each component by itself. A scalar operand serves all of them. */
typedef struct formula {
    uint8_t operand_count;
    uint16_t op; /* also says whether narrow integers have signs: see is_signed_op */
    scalar_id (*compute)(translator *t, application of); /* NULL to apply `op` */
} formula;

bool is_signed_op(weft_op op);
void apply_formula(translator *t, const formula *how);
scalar_id keep_if(translator *t, application of);
scalar_id float_extreme(translator *t, application of);
scalar_id number_extreme(translator *t, application of);
bool translate_arithmetic(translator *t);

/* composites.c */
bool translate_composite(translator *t);

/* algebra.c */
bool translate_algebra(translator *t);
bool translate_geometry(translator *t);

/* dots.c */
bool translate_dot(translator *t);

/* packing.c. A fixed number is an integer in which `one` stands for 1. */
scalar_id fixed_from_float(translator *t, scalar_id x, uint32_t one, bool is_signed);
scalar_id float_from_fixed(translator *t, scalar_id fixed, uint32_t one, bool is_signed);
void translate_bitcast(translator *t);
bool translate_packing(translator *t);

/* elementary.c. The function is that of the instruction at hand. */
scalar_id elementary(translator *t, application of);

/* glsl.c */
c_callee library_callee(const translator *t, weft_type type);
scalar_id clamp_float(translator *t, scalar_id x, double least, double most);
bool translate_glsl(translator *t);
