/* What the files of instruction selection share, for any CPU.
 *
 * Blocks and their instructions are visited last to first, so a value's users come before it. An
 * instruction is selected only if it has an effect or some user has asked for its register: one
 * that all users have folded in costs nothing. Within one IR instruction, code is added first to
 * last.
 *
 * An i32 in a register always has zeros above it. The upper lanes of a scalar float are anything.
 */
#pragma once

#include "base/map.h"
#include "codegen/target.h"

typedef struct value_facts {
    uint32_t use_count;
    value_id barrier; /* the latest instruction before it that a load must not pass */
    value_id result;  /* of a test of overflow: the value that it must also define, or NO_VALUE */
    bool is_wanted;   /* in a register */
    bool is_covered;  /* done by a user, so that not even its effect is left to select */
} value_facts;

typedef struct selector {
    const function *fn;
    const analysis *facts;
    machine_function *out;
    value_facts *values;
    uint32_t *slot_offsets;     /* in the frame's locals */
    uint32_t *variable_offsets; /* likewise; NO_INDEX for a variable that nothing reads */
    uint32_t zeroed_size;       /* the first bytes of the locals, which the entry clears */
    number_map constants;       /* from a hash of type and bits to a register */
    virtual_register context;
    block_id block;
    value_id current;
    uint32_t *state_numbers;       /* by frame state that is wanted */
    struct access_facts *accesses; /* by value, if the target wants them */
    weft_type vector_type;         /* on which the current vector operation works */
    bool is_catching;              /* the next call to be selected has a handler */
} selector;

/* A register, or memory if `addressing` is not ADDRESS_NONE. */
typedef struct operand {
    virtual_register value;
    virtual_register base;
    virtual_register index;
    int32_t displacement;
    uint8_t addressing;
    uint8_t scale;
    bool may_fault;
    value_id access; /* the load or store */
} operand;

static inline const instruction *definition(const selector *s, value_id value)
{
    return instruction_at(s->fn, value);
}

static inline operand in_register(virtual_register value)
{
    return (operand){.value = value};
}

/* ---- Operands ---- */

/* The register of an IR value. The instruction being selected defines register `s->current`. */
virtual_register use(selector *s, value_id value);

/* The same for a user that ignores the upper half, and so needs no `wrap`. */
virtual_register use_low(selector *s, value_id value);

/* Whether the value is a load that each user does for itself. That is no more work than a reload,
 * and needs neither a spill nor a register meanwhile. In a loop, a register is still better. */
bool is_read_again(const selector *s, value_id value);

virtual_register temporary(selector *s, weft_type type);

/* A weft_datum stands for both halves of a v256. */
virtual_register wide_constant_register(selector *s, weft_type type, const wide_datum *bits);
virtual_register constant_register(selector *s, weft_type type, weft_datum bits);
virtual_register scalar_register(selector *s, weft_type type, uint64_t bits);

/* Whether the value is an integer constant that fits an int32_t. */
bool is_immediate(const selector *s, value_id value, int32_t *immediate);

/* Whether the value is computed in this block. */
bool is_nearby(const selector *s, value_id value);

/* Whether only one instruction uses the value, and it is computed in this block. */
bool is_exclusive(const selector *s, value_id value);

/* Whether the condition is a comparison that its user should make itself. */
bool compares_here(const selector *s, value_id condition);

/* Whether the current instruction may do a read of memory in the place of the one that does. */
bool can_move_here(const selector *s, value_id read);

/* Whether the value is a load, of any width, that the current instruction may perform itself. Ask
 * this only of operands of the current instruction, or of exclusive values that it folds in. */
bool can_fold_load(const selector *s, value_id value);
operand fold_load(selector *s, value_id load);

/* Moves the constants that are added to `address` into the displacement, and returns the rest. */
value_id strip_constants(const selector *s, value_id address, operand *memory);

/* Makes `base` the base of the address, or the frame's locals if it is a slot. */
void add_base(selector *s, value_id base, operand *memory);

/* A variable's place, or the parts of an access other than its registers. */
operand start_address(const selector *s, value_id access);

static inline operand in_frame(machine_addressing area, uint32_t offset)
{
    return (operand){.addressing = (uint8_t)area, .displacement = (int32_t)offset};
}

/* ---- Adding code ---- */

/* The returned pointer is for setting `immediate` and the like, and lasts until the next addition.
 */
static inline machine_instruction *add_with_flags(selector *s, uint32_t opcode, uint32_t flags,
                                                  uint32_t size, virtual_register def,
                                                  virtual_register first, operand second)
{
    machine_function *out = s->out;
    vector_push(out->memory, &out->code,
                (machine_instruction){
                    .opcode = (uint16_t)opcode,
                    .flags = (uint16_t)(flags | (second.may_fault ? MAY_FAULT : 0)),
                    .size = (uint8_t)size,
                    .addressing = second.addressing,
                    .scale = second.scale,
                    .def = def,
                    .uses = {first, second.value, second.base, second.index},
                    .displacement = second.displacement,
                    .source = second.may_fault ? second.access : s->current,
                });
    return &vector_last(&out->code);
}

/* An instruction without operands. */
machine_instruction *add_bare(selector *s, uint32_t opcode);

/* A MACHINE_BRANCH, MACHINE_TRAP_IF or MACHINE_EXIT_IF, on the flags. */
machine_instruction *add_on_flags(selector *s, uint32_t opcode, uint32_t condition);
void add_trap_if(selector *s, uint32_t condition, uint32_t code);

machine_instruction *add_fixed(selector *s, uint32_t opcode, const fixed_operand *inputs,
                               uint32_t input_count, const fixed_operand *outputs,
                               uint32_t output_count, register_set clobbers);

/* Makes the last instruction added define the current value. */
void define_current(selector *s);

/* ---- The parts that serve every CPU ---- */

/* Gives the slots and variables their offsets. Requires the use counts. */
void lay_out_locals(selector *s);

/* Whether the condition is an `assume` whose answer nothing has been able to change since. */
bool is_patch_point(const selector *s, value_id condition);

/* Whether the current instruction has just been checked for overflow. If so, the test will have it
 * as its `result`, and there is nothing to select. */
bool leave_to_check(selector *s, const instruction *ins);

void select_check(selector *s, const instruction *check);
void select_state(selector *s, const instruction *state);
void list_exit_constants(machine_function *out);
void select_entry(selector *s);
void select_call(selector *s, const instruction *call);
void select_return(selector *s, const instruction *ins);

/* ---- What a target defines ---- */

/* Called once, after the survey of values. */
void prepare_selection(selector *s, const compilation *job);

/* The memory that a load, store, atomic, get or set touches. */
operand address_of_access(selector *s, value_id access);

/* The first two move a whole value of any type. */
void add_load(selector *s, weft_type type, virtual_register def, operand memory);
void add_store(selector *s, operand memory, value_id value);
void add_address(selector *s, virtual_register def, operand memory);

/* Defines an i32 as the low half of a word. */
void add_wrap(selector *s, virtual_register def, virtual_register word);

/* A MACHINE_BRANCH, MACHINE_TRAP_IF or MACHINE_EXIT_IF that is taken if the i32 is not zero. */
machine_instruction *add_conditional(selector *s, uint32_t opcode, value_id condition);

/* Adds to one of the function's counters, and returns the condition that it is then negative. */
uint32_t add_count(selector *s, uint32_t offset, int32_t amount);

/* Defines an i32 as 1 on the condition, and else as 0. */
void add_set(selector *s, virtual_register def, uint32_t condition);

/* Traps if the stack pointer is below its limit. */
void add_poll(selector *s);

/* For each class of operation, or each kind of access. */
typedef void selection(selector *s, const instruction *ins);
selection select_integer, select_division, select_choice, select_test, select_float,
    select_conversion, select_vector;
selection select_load, select_store, select_atomic, select_masked, select_barrier,
    select_assumption, select_count_target;
