/* The state of building a program's code by its plan, shared by the files that build its parts. */
#pragma once

#include "spirv/compute/program/plan.h"

/* A uniform or stepped value is one scalar, and another value is a vector. One of 64 bits is two:
 * `low` has the lanes 0, 1, 4 and 5, which is how the core widens and narrows vectors. */
typedef struct held {
    weft_value low;
    weft_value high;
} held;

/* Code that has one entry, and no barrier within. */
typedef uint32_t segment_id;

/* A variable of the IR whose contents outlast barriers. */
typedef struct kept_cell {
    weft_variable variable;
    weft_type type;
    segment_id set_in; /* the last segments that did so */
    segment_id read_in;
} kept_cell;

typedef struct barrier {
    segment_id after;
    weft_block leave; /* saves the cells */
} barrier;

typedef struct emitter {
    arena *memory;
    weft_builder *b;
    program *p;
    const plan *how;
    shader_interface *interface;

    held *values;            /* by node, within its block */
    uint32_t *value_cells;   /* by node: the first of those by which other blocks reach it */
    uint32_t *staying_cells; /* by cell of the program: the first of those that hold it */

    block_id block;
    weft_value mask; /* all ones in each active lane */
    bool is_full;    /* every invocation of the subgroup is known to be active */

    segment_id segment;
    VECTOR(weft_block) segments; /* the first are those at which the program's blocks begin */
    pair_vector edges;           /* between segments */
    VECTOR(barrier) barriers;
    VECTOR(kept_cell) cells;
    pair_vector sets;  /* of a cell, in a segment */
    pair_vector reads; /* of a cell, in a segment that has not set it yet */

    weft_variable invocation; /* the local index of the first that runs */
    weft_variable frame;
    weft_block stop; /* takes the stop that they have reached */
} emitter;

#define FIELD(name) ((int32_t)offsetof(workspace, name))

static inline weft_value unary(emitter *e, weft_op op, weft_value x)
{
    return weft_unary(e->b, op, x);
}

static inline weft_value binary(emitter *e, weft_op op, weft_value x, weft_value y)
{
    return weft_binary(e->b, op, x, y);
}

/* An operation on a scalar and a constant; or the shift of a vector, by a constant. */
static inline weft_value with_constant(emitter *e, weft_op op, weft_value x, uint64_t bits)
{
    weft_type type = weft_type_of(e->b, x);
    return binary(e, op, x, weft_constant(e->b, type == WEFT_V256 ? WEFT_I32 : type, bits));
}

static inline weft_value selected(emitter *e, weft_value condition, weft_value x, weft_value y)
{
    return weft_ternary(e->b, WEFT_OP_SELECT, x, y, condition);
}

static inline weft_value load_field(emitter *e, weft_type type, int32_t offset, uint32_t alias)
{
    return weft_load(e->b, WEFT_OP_LOAD, type, weft_context(e->b), offset, alias);
}

static inline void store_field(emitter *e, int32_t offset, weft_value x, uint32_t alias)
{
    weft_store(e->b, WEFT_OP_STORE, weft_context(e->b), offset, x, alias);
}

/* workgroup.c */
void emit_workgroup(program *p, const plan *how);
weft_value first_invocation(emitter *e);
weft_value frame_address(emitter *e);
weft_value present_lanes(emitter *e); /* the mask of those that have an invocation */
void stop_invocations(emitter *e, uint32_t stop);

/* Begins the block that follows unless the condition holds. */
void leave_if(emitter *e, weft_value condition, weft_block target, float probability);

/* blocks.c */
void emit_blocks(emitter *e);

/* switch.c. Each case chooses among the targets, and the first is for all other keys. */
void build_cases(emitter *e, weft_value selector, const block *self, const weft_block *targets);

/* cells.c */
uint32_t cell_new(emitter *e, weft_type type);
weft_value cell_get(emitter *e, uint32_t index);
void cell_set(emitter *e, uint32_t index, weft_value contents);

/* For each barrier, the cells that are needed after it, and those that may have changed too. */
void find_kept_cells(emitter *e, adjacency *restored, adjacency *saved);

/* nodes.c. A truth that varies may be held as a mask, in place of 0 or 1. */
bool is_held_as_mask(const emitter *e, scalar_id x);
weft_value scalar_of(emitter *e, scalar_id x); /* or its base */
held vector_of(emitter *e, scalar_id x);
weft_value mask_of(emitter *e, scalar_id x);
held held_like(emitter *e, scalar_id x, scalar_id like);
uint32_t cells_for(emitter *e, scalar_id x);
held cells_get(emitter *e, uint32_t first, scalar_id x);
void cells_set(emitter *e, uint32_t first, held contents);
void define_node(emitter *e, scalar_id x, held contents);
void emit_node(emitter *e, scalar_id x);

/* vectors.c */
weft_value vector_constant(emitter *e, const uint32_t words[LANES]);
weft_value word_in_all(emitter *e, uint32_t word);
weft_value lane_numbers_times(emitter *e, uint32_t factor);
held splat(emitter *e, weft_value scalar);
held blended(emitter *e, weft_value mask, held if_set, held if_clear);
weft_value lane_set(emitter *e, weft_value mask);
weft_value from_last_active(emitter *e, weft_value words); /* in every lane */

/* In each half, takes the words 0 to 3 from `x`, and 4 to 7 from `y`. The digits of `order` name
 * them, the first word's first. */
weft_value shuffled(emitter *e, weft_value x, weft_value y, uint16_t order);

/* Between 64-bit lanes and the vectors of their low and high words. */
held from_words(emitter *e, weft_value low, weft_value high);
weft_value word_of(emitter *e, held wide, bool is_high);

weft_value half_of(emitter *e, weft_value vector, uint32_t lane); /* the 128 bits that hold it */
weft_value lane_of(emitter *e, held vector, weft_type type, uint32_t lane);
held from_lanes(emitter *e, const weft_value scalars[LANES]);

/* operations.c: one of the core's scalar operations, in lanes. */
held apply_in_lanes(emitter *e, scalar_id x);
bool has_vector_form(const program *p, const node *n);

/* serial.c: what is done for one lane after another, through the workspace's words. */
typedef struct lane_loop {
    weft_block head;
    weft_block done;
    weft_value lanes;   /* that are left */
    weft_value address; /* of the workspace, moved on by a word for each lane before this */
} lane_loop;

lane_loop begin_lanes(emitter *e, weft_value lanes);
void end_lanes(emitter *e, const lane_loop *loop);

/* A row has room for one value of any type. */
void write_row(emitter *e, uint32_t row, held contents);
held read_row(emitter *e, uint32_t row, weft_type type);
weft_value read_in_lane(emitter *e, const lane_loop *loop, uint32_t row, weft_type type);
void write_in_lane(emitter *e, const lane_loop *loop, uint32_t row, weft_value scalar);

weft_value call_c(emitter *e, c_callee callee, uint32_t written_class, const weft_value *arguments,
                  uint32_t count);
held emit_library_call(emitter *e, scalar_id x);

/* guards.c: what happens when some lanes may be at fault. */
typedef struct guard {
    weft_block rare; /* none if the guard always holds */
    weft_block join;
    uint32_t count; /* of the values that each way gives */
} guard;

/* The code that follows runs unless `fails` is true. */
guard guard_begin(emitter *e, weft_value fails, weft_type type, uint32_t count);

/* Ends that code with its results. If this gives true, the code for the other case follows, and
 * then `guard_end`, which makes the results those of whichever has run. */
bool guard_otherwise(emitter *e, const guard *g, const weft_value *results);
void guard_end(emitter *e, const guard *g, weft_value *results);

uint32_t site_new(emitter *e, site made);
weft_value retired_lanes(emitter *e);
weft_value live_lanes(emitter *e); /* the set of those that are active and have not retired */
void retire(emitter *e, site why, weft_value lanes);
void emit_check(emitter *e, const node *n);
void stop_if(emitter *e, weft_value condition, weft_value stop);

/* addresses.c */
typedef struct destination {
    const node *n;
    const access *what;
    spread spread;
    uint32_t offsets[LANES]; /* if it is stepped */
    weft_value view;         /* that of the last active lane, and usually of all */
} destination;

destination destination_of(emitter *e, const node *n);
weft_value view_field(emitter *e, weft_value view, size_t field);
weft_value variable_address(emitter *e, const destination *at);

/* For a destination that does not vary: the address of the span, and whether `reach` bytes from
 * there are outside. Only in a buffer need these be more than the access touches. */
weft_value scalar_address(emitter *e, const destination *at);
weft_value scalar_is_outside(emitter *e, const destination *at, uint32_t reach);

/* For any destination: what each lane's indices add, and whether one of such shifts leads
 * outside, or an active lane into another view.
 */
weft_value lane_shifts(emitter *e, const destination *at);
weft_value any_is_outside(emitter *e, const destination *at, weft_value shifts, uint32_t reach);
bool is_always_inside(const emitter *e, const destination *at);
weft_value private_shifts(emitter *e, weft_value shifts); /* to each lane's own word */
weft_value lane_address(emitter *e, weft_value start, weft_value shifts, uint32_t lane);

site site_of(const destination *at);

/* Calls access_lanes. With a length of 0 that only checks. */
void access_lane_by_lane(emitter *e, const destination *at, uint32_t length);

/* loads.c, stores.c and atomics.c */
weft_value load_part(emitter *e, const access *what, weft_value address, uint32_t index);
void emit_load(emitter *e, scalar_id x);
void transpose_words(emitter *e, weft_value rows[MOST_WORDS]);
void emit_store(emitter *e, const node *n);
void emit_clear(emitter *e, const node *n);
held emit_atomic(emitter *e, const node *n);

static inline uint32_t word_count(const access *what)
{
    return (what->span.length + WORD_SIZE - 1) / WORD_SIZE;
}

static inline bool has_even_steps(const destination *at, uint32_t step)
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        if (at->spread != SPREAD_STEPPED || at->offsets[lane] != lane * step)
            return false;
    return true;
}

static inline uint32_t farthest_offset(const destination *at)
{
    uint32_t farthest = 0;
    for (uint32_t lane = 0; lane < LANES; lane++)
        farthest = MAX(farthest, at->offsets[lane]);
    return farthest;
}
