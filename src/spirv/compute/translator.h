/* The state of translating a compute shader, shared by the files that translate its parts.
 *
 * Every value is taken apart into scalars, and every call is inlined, so a pointer's variable is
 * always known. All arithmetic is built by the few functions under "Scalars": code that runs
 * several invocations in the lanes of a vector would differ there, in memory.c and in control.c.
 *
 * The module has passed the check, without an environment. What is still required here is what only
 * Vulkan asks for, such as offsets and bindings, and what depends on specialization. */
#pragma once

#include "graph/graph.h"
#include "spirv/compute/shader.h"
#include "spirv/facts.h"
#include "spirv/failure.h"

enum {
    MOST_COMPONENTS = 4,    /* of a vector, and columns of a matrix */
    MOST_SCALARS = 1 << 16, /* of a value */
};

/* Alias classes. The variables that are in memory share out the rest. */
enum {
    FIXED_CLASS = 1, /* what no invocation writes */
    SAVED_CLASS,     /* cells in frames, and what a trap reports */
    ERRNO_CLASS,     /* all that a mathematical function writes */
    BUFFER_CLASS,    /* one for all, since two bindings may be the same memory */
    FIRST_FREE_CLASS,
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
    FORM_POINTER,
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
    IN_WORKSPACE,
    IN_FRAME,
    IN_CONSTANTS,
    IN_BUFFER,
} home;

/* The storage of a variable. A buffer has its declared layout, and in all others each scalar takes
 * `unit`: one cell or component, or the bytes of the widest. */
typedef struct object {
    const spirv_instruction *variable;
    const data_type *type;
    home home;
    uint32_t start; /* its first cell, its built-in, its offset, or its place among the buffers */
    uint32_t unit;
    uint32_t access;
    bool is_read_only;
} object;

/* What is known of a pointer before the shader runs. The rest of its offset is its one scalar. */
typedef struct location {
    const object *object;
    const data_type *type;
    uint64_t offset;
    uint64_t stride_sum; /* of the indices that are not known */
    uint64_t index_span; /* one more than the most that they add while each is in range */
    uint32_t last_stride;
    uint32_t matrix_stride;
    uint32_t component_stride; /* 0 unless it is a column of a row-major matrix */
    bool is_row_major;
    bool is_volatile;
} location;

typedef struct scalar_place {
    scalar_kind kind;
    uint32_t offset;
} scalar_place;

typedef struct value {
    const data_type *type; /* NULL until it is defined */
    const weft_value *scalars;
    const location *location; /* of a pointer */
    uint32_t segment;
    uint32_t first_cell; /* by which other segments reach it; NO_INDEX if they need none */
} value;

/* A variable of the IR whose contents outlast barriers. */
typedef struct cell {
    weft_variable variable;
    weft_type type;
    uint32_t set_in; /* the last segments that did so */
    uint32_t read_in;
} cell;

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

/* Code that has one entry, and no barrier or call within. */
typedef uint32_t segment_id;

/* All but the block are for meetings.c. */
typedef struct segment {
    weft_block block;
    segment_id next;   /* in structured order, or NO_INDEX */
    segment_id header; /* to which it leads, if it stands for a back edge; else NO_INDEX */
    bool follows_meeting;
    weft_block leave; /* as of a barrier, if it does */
} segment;

/* One inlined copy of a routine. */
typedef struct activation {
    const routine *routine;
    uint32_t depth;
    value *values;
    uint32_t *phi_cells; /* by value: where predecessors leave the input, or NO_INDEX */
    segment_id first_segment;
    const data_type *result_type;
    uint32_t result_cells;
    segment_id after; /* NO_INDEX for the entry point */
} activation;

typedef struct barrier {
    segment_id after;
    weft_block leave; /* saves the invocation's cells */
} barrier;

/* What the survey and the globals know of an id. */
typedef struct id_facts {
    const data_type *type;   /* if it names one */
    value *global;           /* if it names a constant, or a variable that has been used */
    const char *needs;       /* as for a type */
    routine *routine;        /* if it names one that is called */
    uint32_t local;          /* its place among its routine's values or blocks */
    uint32_t table;          /* of a constant: one more than its offset in the constants */
    spirv_id root;           /* the variable that it points into */
    spirv_id contents;       /* of a variable: the constant that it always holds, if any */
    const spirv_block *only; /* the block in which that is so; NULL for all */
    bool is_used;
    bool is_elided; /* a needless copy, or the load that fills it */
} id_facts;

typedef struct translator {
    arena *memory;
    weft_builder *b;
    const shader_source *source;
    const spirv_module *module;
    shader_interface *interface;
    spirv_failure failure;
    uint64_t work;

    id_facts *ids;
    spirv_facts facts;
    VECTOR(routine *) routines;
    bool has_barriers; /* or meetings */
    bool has_meetings;

    /* The instruction at hand. An extended or specialized one is seen without its prefix. */
    const spirv_instruction *at;
    uint32_t opcode;
    const uint32_t *operands;
    uint32_t operand_count;

    activation *activation;
    VECTOR(activation *) pending;
    VECTOR(const object *) privates;
    uint32_t object_count;

    segment_id segment;
    VECTOR(segment) segments;
    pair_vector edges;        /* between segments */
    VECTOR(barrier) barriers; /* those of the workgroup, and at last the meetings, in order */
    VECTOR(cell) cells;
    pair_vector sets;  /* of a cell, in a segment */
    pair_vector reads; /* of a cell, in a segment that has not set it yet */

    weft_variable invocation; /* its local index */
    weft_variable frame;
    weft_block stop; /* takes the stop that the invocation has reached */
} translator;

/* ---- Scalars --------------------------------------------------------------------------------- */

/* scalars.c */
weft_value op1(translator *t, weft_op op, weft_value x);
weft_value op2(translator *t, weft_op op, weft_value x, weft_value y);
weft_value choose(translator *t, weft_value condition, weft_value if_true, weft_value if_false);

/* A constant of the same type as `like`. */
weft_value integer_like(translator *t, weft_value like, uint64_t bits);
weft_value float_like(translator *t, weft_value like, double number);

/* An operation on `x` and a constant. */
weft_value with_integer(translator *t, weft_op op, weft_value x, uint64_t bits);
weft_value with_float(translator *t, weft_op op, weft_value x, double number);

weft_value resized(translator *t, weft_value integer, weft_type type, bool is_signed);
weft_value resized_float(translator *t, weft_value x, weft_type type);
weft_value bits_of(translator *t, weft_value scalar);
weft_value from_bits(translator *t, weft_value bits, weft_type type);

typedef struct c_callee {
    const char *name;
    weft_c_function *address;
    weft_type result;
    uint32_t written_class;
} c_callee;

weft_value call_out(translator *t, c_callee callee, const weft_value *arguments, uint32_t count);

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
weft_value *scalars_new(translator *t, const data_type *type);
value *value_named(translator *t, spirv_id id);
value read_value(translator *t, spirv_id id);
uint32_t literal(translator *t, uint32_t index);
value operand(translator *t, uint32_t index);
weft_value scalar_operand(translator *t, uint32_t index);
void define_value(translator *t, value result);
void define(translator *t, const weft_value *scalars);
void define_scalar(translator *t, weft_value scalar);

/* cells.c */
uint32_t cell_new(translator *t, weft_type type);
uint32_t cells_new(translator *t, const data_type *type);
weft_value cell_get(translator *t, uint32_t index);
void cell_set(translator *t, uint32_t index, weft_value scalar);

/* For each barrier, the cells that are needed after it, and those that may have changed too. */
void find_kept_cells(translator *t, adjacency *restored, adjacency *saved);

/* layout.c. Offsets of scalars count from the object's start. */
location member_location(translator *t, location whole, uint32_t index);
location element_location(translator *t, location whole, uint32_t *stride);
const scalar_place *scalar_places(translator *t, location whole);
const scalar_place *scalars_of_type(translator *t, const data_type *type);

/* variables.c */
value declare_variable(translator *t, const spirv_instruction *variable);
void initialize_variable(translator *t, const object *storage);
uint32_t reserve_in_frame(translator *t, uint64_t size);

/* memory.c */
weft_value workspace_field(translator *t, weft_type type, size_t offset);
weft_value checked_address(translator *t, value pointer);
weft_value *load_through(translator *t, value pointer);
void store_through(translator *t, value pointer, const weft_value *scalars);
void clear_object(translator *t, const object *storage);
bool translate_memory(translator *t);

/* narrow.c. Each leaves a scalar that is not narrow as it is. */
weft_value widened(translator *t, weft_value held, scalar_kind kind, bool is_signed);
weft_value narrowed(translator *t, weft_value wide, scalar_kind kind);
const weft_value *widened_floats(translator *t, value floats);
void define_narrowed(translator *t, const weft_value *wide);
weft_value load_scalar(translator *t, scalar_kind kind, weft_value address, uint32_t offset,
                       uint32_t access);
void store_scalar(translator *t, scalar_kind kind, weft_value address, uint32_t offset,
                  weft_value scalar, uint32_t access);

/* atomics.c */
bool translate_atomic(translator *t);

/* control.c */
segment_id segment_after(translator *t, segment_id previous); /* which may be NO_INDEX */
void segment_begin(translator *t, segment_id id);
weft_block edge_to(translator *t, segment_id target);
activation *activation_new(translator *t, spirv_id function);
void translate_activations(translator *t);

/* switch.c */
typedef struct switch_case {
    uint64_t key;
    weft_block target;
} switch_case;

/* Sorts the cases. */
void build_cases(translator *t, weft_value selector, switch_case *cases, uint32_t count,
                 weft_block otherwise);

/* workgroup.c */
void translate_workgroup(translator *t);
void translate_barrier(translator *t);
void stop_invocation(translator *t, uint32_t stop);
uint32_t built_in_length(uint32_t which);
weft_value built_in(translator *t, uint32_t which, uint32_t axis);
void enter_invocation(translator *t, weft_value index);

/* Begins the block that follows unless the condition holds. */
void leave_if(translator *t, weft_value condition, weft_block target, float probability);

/* meetings.c */
#define SUBGROUP_FIELD(name) ((uint32_t)offsetof(workspace, subgroup.name))
void translate_meeting(translator *t);
weft_block edge_back_to(translator *t, segment_id header);
void finish_meetings(translator *t, segment_id first);
weft_value lane_of(translator *t);
weft_value lane_address(translator *t, weft_value lane, uint32_t stride);
weft_value present_lanes(translator *t);

/* In the turn of a subgroup's first invocation, runs all of them up to a barrier or the end. In
 * every turn, gives `done` the stop that the invocation has reached. */
void build_subgroup(translator *t, weft_value origin_stop, const weft_block *entries,
                    weft_block done);

/* subgroups.c */
bool is_meeting(const translator *t, const spirv_instruction *instruction);
weft_value subgroup_built_in(translator *t, uint32_t which, uint32_t component);
bool translate_subgroup(translator *t);

/* arithmetic.c */
typedef struct application {
    weft_op op;
    weft_type result;
    weft_value x, y, z, w;
} application;

/* An operation that works on each component by itself. A scalar operand serves all of them. */
typedef struct formula {
    uint8_t operand_count;
    uint16_t op; /* also says whether narrow integers have signs: see is_signed_op */
    weft_value (*compute)(translator *t, application of); /* NULL to apply `op` */
} formula;

bool is_signed_op(weft_op op);
void apply_formula(translator *t, const formula *how);
weft_value keep_if(translator *t, application of);
weft_value float_extreme(translator *t, application of);
weft_value number_extreme(translator *t, application of);
bool translate_arithmetic(translator *t);

/* composites.c */
bool translate_composite(translator *t);

/* algebra.c */
bool translate_algebra(translator *t);
bool translate_geometry(translator *t);

/* dots.c */
bool translate_dot(translator *t);

/* packing.c */
weft_value half_from_float(translator *t, weft_value single);
weft_value float_from_half(translator *t, weft_value half);
void translate_bitcast(translator *t);
bool translate_packing(translator *t);

/* elementary.c: sin, cos, exp and exp2; and log, log2 and pow. */
weft_value elementary(translator *t, application of);
weft_value logarithmic(translator *t, application of);

/* glsl.c */
weft_value call_library(translator *t, application of);
weft_value clamp_float(translator *t, weft_value x, double least, double most);
bool translate_glsl(translator *t);
