/* What the files of emission share, for any CPU.
 *
 * A frame, from the stack pointer up: outgoing arguments, locals, spills, saved registers, the
 * return address, incoming arguments. Nothing is kept below the stack pointer. */
#pragma once

#include "codegen/emit/assembler.h"

/* Code that is seldom run, and stands behind all the blocks. */
typedef struct stub {
    label name;
    uint32_t trap; /* the code; without it and a handler, the stub is that of `exit` */
    label handler; /* for the landing of an exception */
    uint32_t exit;
    value_id source;
} stub;

typedef struct jump_table {
    label name;
    block_id block;
} jump_table;

/* A block that has a `goal` stops at `own_end`, and jumps there for the rest. */
typedef struct shared_tail {
    uint32_t own_end;
    label goal;
} shared_tail;

typedef struct tail_plan {
    shared_tail *blocks;
    label *labels; /* by instruction: where other blocks join its own, or 0 */
} tail_plan;

typedef struct emitter {
    assembler as;
    const compilation *job;
    const machine_function *fn;
    block_id block;                       /* NO_BLOCK behind the last */
    const machine_instruction *block_end; /* or the next place in it that has a label */
    bool is_hot;                          /* the block is worth longer code that is faster */
    tail_plan *tails;                     /* NULL unless the target has asked for one */
    struct savings *savings;              /* the target's own */

    uint32_t locals_offset;
    uint32_t spills_offset;
    uint32_t *listed_maps; /* by the start of a stack map: where the code has it, or 0 */
    uint32_t saved_offset;
    uint32_t incoming_offset;
    uint32_t popped_size; /* of its own arguments */
    register_set saved;   /* the context too, if a call may change it */

    VECTOR(stub) stubs;
    VECTOR(jump_table) tables;
    label *table_labels;   /* by block, or NO_INDEX; a block's own label is its number */
    label *literal_labels; /* by constant, or NO_INDEX */
    label routine_labels[ROUTINE_COUNT]; /* of any veneers; 0 for none, which is the entry's */
} emitter;

static inline uint32_t physical_of(location place)
{
    assert(location_kind_of(place) == LOCATION_REGISTER);
    return location_number(place);
}

void add_site(emitter *e, uint32_t offset, uint32_t trap, value_id source);

/* A label that leads to the trap. */
label trap_stub(emitter *e, uint32_t code, value_id source);

/* Notes that the instruction that is emitted next may fault, if the machine instruction may. */
static inline void note_fault(emitter *e, const machine_instruction *ins)
{
    if (!(ins->flags & MAY_FAULT))
        return;
    e->as.code.may_fault = true;
    add_site(e, code_offset(&e->as) + FAULT_SITE_OFFSET,
             fault_trap(e->fn->source, instruction_at(e->fn->source, ins->source)), ins->source);
}

static inline const machine_constant *constant_at(const emitter *e, location place)
{
    return &e->fn->constants.items[e->fn->registers.items[location_number(place)].constant];
}

/* Where a constant stands behind the code. */
label literal_label(emitter *e, location constant);

/* The offset from the stack pointer of a place in an area of the frame. */
static inline uint32_t offset_in_frame(const emitter *e, machine_addressing area, uint32_t offset)
{
    return offset + (area == ADDRESS_LOCALS     ? e->locals_offset
                     : area == ADDRESS_SPILLS   ? e->spills_offset
                     : area == ADDRESS_INCOMING ? e->incoming_offset
                                                : 0);
}

/* ---- Trading jumps for size ---- */

/* The fields of an instruction without fixed operands that decide its code. */
enum { EFFECTIVE_SIZE = offsetof(machine_instruction, fixed) };

static inline bool is_same_instruction(const machine_instruction *a, const machine_instruction *b)
{
    return memcmp(a, b, EFFECTIVE_SIZE) == 0;
}

/* Whether the block may take one more jump for the sake of shorter code. */
bool is_rare_block(const machine_function *fn, block_id id);

/* Whether the block `to` is repeated at the end of `from`, in place of a jump. */
bool is_worth_copying(const emitter *e, block_id from, block_id to);

void plan_shared_tails(emitter *e);

/* ---- Frames and calls ---- */

/* The runtime leaves room below the stack limit for a frame of either size. */
enum { LARGEST_UNCHECKED_LEAF = 256, LARGEST_UNCOUNTED_FRAME = 4096 };

/* Places all that lies below the saved registers, and returns its size. */
uint32_t lay_out_areas(emitter *e);
bool checks_stack(const emitter *e);

/* Says that from `offset` on the function has `size` bytes on the stack, with any return address
 * and without its arguments. `flags` are those of a frame_row. Each change needs such a note. */
void note_frame_at(emitter *e, uint32_t offset, uint32_t size, uint32_t flags);
void note_frame(emitter *e, uint32_t size, uint32_t flags);

/* The same for the usual states: before the prologue, and between that and an epilogue. */
void note_no_frame(emitter *e);
void note_whole_frame(emitter *e);

/* How many of the frame's `reference_spills` the entry must clear. */
uint32_t unmapped_spill_count(const machine_frame *frame);

/* NULL if the function has no references. */
const safepoint *safepoint_of(const emitter *e, const machine_instruction *call);

/* Adds the site of a call that has just been emitted. Returns how many bytes the callee pops; once
 * the stack pointer is back, that needs note_whole_frame. */
uint32_t note_return(emitter *e, const machine_instruction *call, const safepoint *point);

/* Whether the callee is C code that wants the host's floating-point mode. */
bool calls_in_host_mode(const emitter *e, const machine_instruction *ins);

/* ---- What a target defines ---- */

void lay_out_frame(emitter *e);

/* Called once, before the first block. */
void prepare_emission(emitter *e);

/* Any instruction that has no successor to name. It may take the next one along, and returns the
 * last that it took. */
const machine_instruction *emit_instruction(emitter *e, const machine_instruction *ins);

void emit_jump(emitter *e, label goal);

/* Jumps on a condition, with any operands that `ins` has for it. */
void emit_jump_if(emitter *e, const machine_instruction *ins, uint32_t condition, label goal);

/* Goes on, until target_patch makes it a jump. `assume` is the IR's instruction. */
void emit_patch_point(emitter *e, label goal, value_id assume);

/* Jumps through the table, or to `otherwise` from the switch's last index up. */
void emit_dispatch(emitter *e, const machine_instruction *ins, label table, label otherwise);
void emit_table_entry(emitter *e, uint32_t index, label goal);

/* Stores an i32 at an offset from the stack pointer, and changes none of the allocator's registers.
 */
void emit_store_number(emitter *e, uint32_t offset, uint32_t number);

/* Ends with a call of ROUTINE_TRAP. */
void emit_trap_call(emitter *e, uint32_t code);
void emit_context_reload(emitter *e);

/* If the function has a frame pointer, points it at the caller's, just below the return address. */
void emit_frame_link(emitter *e);

/* Whatever the code before it needs behind the stubs. */
void emit_veneers(emitter *e);
