/* What the files of instruction selection share.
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
#include "codegen/x64/instructions.h"

typedef struct value_facts {
    uint32_t use_count;
    value_id barrier; /* the latest instruction before it that a load must not pass */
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
    weft_type vector_type; /* on which the current vector operation works */
    bool is_catching;      /* the next call to be selected has a handler */
} selector;

/* An r/m operand: a register, or memory if `addressing` is not ADDRESS_NONE. */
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

virtual_register temporary(selector *s, weft_type type);

/* As a second operand, a constant is read from memory beside the code, 16 bytes of it or a
 * whole v256. A weft_datum stands for both halves of one. */
virtual_register wide_constant_register(selector *s, weft_type type, const wide_datum *bits);
virtual_register constant_register(selector *s, weft_type type, weft_datum bits);
virtual_register scalar_register(selector *s, weft_type type, uint64_t bits);

/* Whether the value is an integer constant that fits a sign-extended immediate. */
bool is_immediate(const selector *s, value_id value, int32_t *immediate);

/* Whether the value is computed in this block. */
bool is_nearby(const selector *s, value_id value);

/* Whether only one instruction uses the value, and it is computed in this block. */
bool is_exclusive(const selector *s, value_id value);

/* Whether the value is a load, of any width, that the current instruction may perform itself. Ask
 * this only of operands of the current instruction, or of exclusive values that it folds in. */
bool can_fold_load(const selector *s, value_id value);
operand fold_load(selector *s, value_id load);

/* Memory, if the value is a whole load of its own type that can be folded; else its register. */
operand use_any(selector *s, value_id value);

/* The memory that a load, store, atomic, get or set touches. */
operand address_of_access(selector *s, value_id access);

/* Moves the constants that are added to `address` into the displacement, and returns the rest. */
value_id strip_constants(const selector *s, value_id address, operand *memory);

/* Whether the value shifts left by a count that an address can have as its scale. */
bool is_scaling(const selector *s, value_id value, uint8_t *scale);

static inline operand in_frame(x64_addressing area, uint32_t offset)
{
    return (operand){.addressing = (uint8_t)area, .displacement = (int32_t)offset};
}

/* ---- Adding code ---- */

/* The returned pointer is for setting `immediate` and the like, and lasts until the next addition.
 * Operand rules follow from the row's form. */
machine_instruction *add(selector *s, uint32_t opcode, uint32_t size, virtual_register def,
                         virtual_register first, operand second);

/* Gives the last instruction the third use that its form has. */
void add_third(selector *s, virtual_register third);

/* Adds an instruction that defines a new temporary, which is returned. */
virtual_register compute(selector *s, uint32_t opcode, uint32_t size, weft_type type,
                         virtual_register first, virtual_register second, int32_t immediate);

/* Makes the last instruction added define the current value. */
void define_current(selector *s);

machine_instruction *add_fixed(selector *s, uint32_t opcode, const fixed_operand *inputs,
                               uint32_t input_count, const fixed_operand *outputs,
                               uint32_t output_count, register_set clobbers);

/* An instruction that works on rax, rcx and rdx, and leaves `def` in `result`. */
machine_instruction *add_on_rcx(selector *s, x64_opcode opcode, uint32_t size,
                                const fixed_operand *inputs, uint32_t input_count,
                                virtual_register def, x64_register result);

/* Defines the current value as `if_true` on the condition, and else as `if_false`. */
void add_choice(selector *s, x64_condition condition, virtual_register if_true,
                virtual_register if_false);
void add_set(selector *s, virtual_register def, x64_condition condition);
void add_compare(selector *s, uint32_t size, virtual_register value, int32_t immediate);
void add_trap_if(selector *s, x64_condition condition, uint32_t code);

/* Moves a whole value of any type. */
void add_load(selector *s, weft_type type, virtual_register def, operand memory);
void add_store(selector *s, operand memory, value_id value);

/* ---- The parts ---- */

/* Gives the slots and variables their offsets. Requires the use counts. */
void lay_out_locals(selector *s);

/* Sets the flags, and returns the condition that holds if the i32 is not zero. */
x64_condition select_condition(selector *s, value_id condition);
x64_condition select_comparison(selector *s, const instruction *comparison, bool may_fold_loads);

/* The same for `any_true` and the `all_true`s. */
bool is_vector_test(uint32_t op);
x64_condition select_vector_test(selector *s, const instruction *test);

void select_integer(selector *s, const instruction *ins);
void select_division(selector *s, const instruction *ins);
void select_choice(selector *s, const instruction *ins);
void select_float(selector *s, const instruction *ins);

/* False unless it chooses between floats by the order of two floats of their type. */
bool select_float_choice(selector *s, const instruction *ins);
void select_conversion(selector *s, const instruction *ins);
void select_vector(selector *s, const instruction *ins);
void select_halves(selector *s, const instruction *ins);

/* Accesses of 8 or 16 bits for each lane. */
void select_widening_load(selector *s, const instruction *load);
void select_narrowing_store(selector *s, const instruction *store);
void select_memory(selector *s, const instruction *ins);
void select_entry(selector *s);
void select_call(selector *s, const instruction *call);
void select_return(selector *s, const instruction *ins);
void select_speculation(selector *s, const instruction *ins);

/* False unless the condition is a patch point or a tick. */
bool select_speculative_branch(selector *s, const instruction *branch);
