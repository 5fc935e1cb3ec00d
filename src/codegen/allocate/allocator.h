/* What the phases of register allocation share. allocate.c describes the method. */
#pragma once

#include "codegen/target.h"

/* NO_OPERAND passes for a value that is always in a register of its own, as the context is. Then an
 * instruction's operands need no test, which the CPU would often mispredict. */
enum { NO_PHYSICAL = 0xff, PHYSICAL_OF_NOTHING = 0xfe };

/* Instruction i reads its operands at point 2i, and writes its results at 2i + 1. */
typedef uint32_t point;

typedef enum value_kind {
    VALUE_LOCAL,    /* lives within one block */
    VALUE_TRACKED,  /* has an occurrence in each block where it is live */
    VALUE_RESIDENT, /* outlives its block, but in its slot alone; nothing is known of where */
    VALUE_CONSTANT,
    VALUE_CONTEXT,
} value_kind;

/* A next use beyond the block is this, plus more the less the value deserves a register. */
enum { USED_BEYOND = 1 << 30, UNPLANNED = 1 << 29 };

typedef struct value_record {
    uint8_t kind; /* a value_kind */
    uint8_t type;
    bool is_parameter;
    bool is_stored_at_birth;
    bool needs_slot; /* of a web's leader */
    block_id block;  /* of its definition */
    block_id last_block;
    point birth;
    point last_read;      /* by an exit too */
    point last_home_read; /* in its own block */
    point last_home_exit; /* likewise, the last that keeps it alive */
    virtual_register web; /* the leader of the values with which it shares a slot */
    float store_cost;     /* the total frequency of the stores made where it leaves a register */

    /* As the current block is assigned. */
    uint8_t physical;
    uint8_t planned; /* NO_PHYSICAL unless it is live at the block's end */
    uint8_t hint;
    uint32_t next_use; /* an instruction; 0 if it is dead */
    uint32_t last_use; /* the instruction up to which it wants a register */
} value_record;

/* The part of a tracked value's life that lies in one block. */
typedef struct occurrence {
    virtual_register value;
    block_id block;
    point from;
    point to;
    uint32_t rank; /* of its plan: lower ones matter more */
    uint8_t planned;
    bool is_live_in;  /* false for the block's own parameters */
    bool is_live_out; /* true for the arguments of its jump */
    bool is_read;
} occurrence;

typedef struct holding {
    virtual_register value;
    uint8_t physical;
    bool is_dirty; /* its slot does not have it yet */
} holding;

/* Until slots are laid out, the number of a slot is the leader of its web. */
typedef struct move {
    location to;
    location from;
    uint8_t type;
    uint32_t before;         /* an instruction */
    virtual_register stored; /* the value, if a store at its birth would make this one needless */
} move;

typedef struct block_record {
    /* Itself, or for an empty block on an edge into a merge, that edge's source. Such a block has
     * no occurrences: what is live in it, or passed by it, counts as live at the end of its source.
     */
    block_id proxy;
    register_set planned;
    pool_list entry; /* of a merge: what the registers hold, in `holdings` */
    pool_list exit;
    pool_list edge_moves; /* in `moves` */
} block_record;

/* By instruction: first the next use of each operand after it, and then the operand's location. A
 * call has only `def`: the registers whose values outlast it, which are integer ones. */
typedef struct operand_words {
    uint32_t uses[USE_COUNT];
    uint32_t def;
} operand_words;

/* By instruction: the first of each kind that is not before it, or NO_INDEX. */
typedef struct next_clobbers {
    uint32_t call;
    uint32_t fixed;
} next_clobbers;

typedef struct allocator {
    arena *memory;
    const machine_function *fn;
    bool is_thorough;
    graph flow;
    value_record *values;
    block_record *blocks;
    operand_words *operands;
    uint32_t *fixed_next_uses; /* parallel to the function's fixed operands */
    next_clobbers *clobbers;

    VECTOR(occurrence) occurrences;
    adjacency occurrences_of; /* by value; only `starts`, since they are in that order */
    adjacency occurrences_in; /* by block */
    virtual_register *next_in_web;

    /* The registers, at the current instruction. */
    block_id block;
    uint32_t at;
    virtual_register holder[REGISTER_LIMIT];
    register_set occupied;
    register_set dirty;
    register_set used;
    register_set paid; /* cost nothing more to use: scratch, or saved by the frame already */

    VECTOR(holding) holdings;
    VECTOR(move) moves;
    VECTOR(move) parallel; /* waiting to be sequenced */

    /* For exits. */
    bool has_huge_states;   /* so that all their values are resident */
    uint32_t visit;         /* a new one starts each walk back through the code */
    uint32_t *state_visits; /* by state: the latest that has met it */
    index_vector kept;
    pair_vector expiring; /* of an exit and a value that dies there, the next on top */
    VECTOR(held_value) held;
    register_set held_at_exits;
    VECTOR(machine_instruction) saves; /* of those registers, which open the finisher */

    struct location_use *location_uses;
    struct ballot_box *ballots;
    bool has_slots;
    bool has_references;
} allocator;

static inline register_set usable_registers(const allocator *a, uint32_t type)
{
    return registers_for_type(type) & ~a->fn->frame.frame_pointer;
}

static inline location in_physical(uint32_t physical)
{
    return location_new(LOCATION_REGISTER, physical);
}

static inline const virtual_register *machine_list(const machine_function *fn, pool_list list)
{
    return fn->pool.items + list.start;
}

static inline float frequency_of(const allocator *a, block_id id)
{
    return a->fn->blocks.items[id].frequency;
}

static inline bool is_merge(const allocator *a, block_id id)
{
    return adjacency_count(a->flow.predecessors, id) > 1 ||
           a->fn->blocks.items[id].parameters.count > 0;
}

#define for_each_use(i) _Pragma("GCC unroll 4") for (uint32_t i = 0; i < USE_COUNT; i++)

/* Declares `here`, and runs through the occurrences of one block. */
#define for_each_occurrence_in(here, a, id)                    \
    for_each_neighbour (here##_index, (a)->occurrences_in, id) \
        for (const occurrence *here = &(a)->occurrences.items[here##_index]; here; here = NULL)

/* Declares `index`, and runs through the numbers of the occurrences of a web's members. */
#define for_each_occurrence_of_web(index, a, leader)                      \
    for (virtual_register index##_member = (leader); index##_member;      \
         index##_member = (a)->next_in_web[index##_member])               \
        for (uint32_t index = (a)->occurrences_of.starts[index##_member]; \
             index < (a)->occurrences_of.starts[index##_member + 1]; index++)

static inline bool overlap(const occurrence *x, const occurrence *y)
{
    return (x->from <= y->to) & (y->from <= x->to);
}

/* ---- The phases, in order ---- */

void find_liveness(allocator *a);
void join_webs(allocator *a);
void plan_registers(allocator *a);
void assign_block(allocator *a, block_id id);
void connect_merge(allocator *a, block_id id);
machine_function *rewrite_function(allocator *a);

/* ---- Their parts for exits ---- */

/* Whether following the state of each exit would take more than linear time. */
bool has_huge_states(const machine_function *fn);

/* The values that an exit keeps alive, but for the states that this visit has met already. */
const index_vector *newly_kept_values(allocator *a, uint32_t at);
void look_back_at_exit(allocator *a, uint32_t at);
void assign_exit(allocator *a);

/* `offsets` has the slot of each web. */
void lay_out_exits(allocator *a, machine_function *out, const uint32_t *offsets);

/* ---- What they call on ---- */

/* What the instructions from `first` up to `end` destroy of a value of this type. */
register_set clobbered_between(const allocator *a, uint32_t first, uint32_t end, uint32_t type);

/* Fills the registers as the current block starts. Requires the next uses at that point. */
void enter_block(allocator *a);

void hold(allocator *a, virtual_register value, uint32_t physical, bool is_dirty);
void release(allocator *a, uint32_t physical);

void empty_registers(allocator *a);

/* Returns what the registers hold. */
pool_list save_registers(allocator *a);

location slot_of(allocator *a, virtual_register value);

/* Its register if it has one. */
location location_of(allocator *a, virtual_register value);

/* These add moves before the current instruction. A value in a register is stored if it is dirty.
 */
void add_move(allocator *a, location to, location from, uint32_t type);
void store_if_dirty(allocator *a, uint32_t physical);
void add_parallel_move(allocator *a, location to, location from, uint32_t type);

/* Adds the waiting moves, as if all read before any wrote. They leave `live` registers alone. */
void sequence_moves(allocator *a, register_set live);
