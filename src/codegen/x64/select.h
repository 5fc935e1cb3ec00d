/* What the files of instruction selection for x86-64 share. As a second operand, a constant is read
 * from memory behind the code. */
#pragma once

#include "codegen/select/selector.h"
#include "codegen/x64/instructions.h"

/* ---- Operands ---- */

/* Memory, if the value is a whole load of its own type that can be folded; else its register. */
operand use_any(selector *s, value_id value);

/* Whether the value shifts left by a count that an address can have as its scale. */
bool is_scaling(const selector *s, value_id value, uint8_t *scale);

/* ---- Adding code ---- */

/* Operand rules follow from the row's form. */
machine_instruction *add(selector *s, uint32_t opcode, uint32_t size, virtual_register def,
                         virtual_register first, operand second);

/* The same into a new temporary, which is returned. */
virtual_register compute(selector *s, uint32_t opcode, uint32_t size, weft_type type,
                         virtual_register first, virtual_register second, int32_t immediate);

/* Gives the last instruction the third use that its form has. */
void add_third(selector *s, virtual_register third);

/* An instruction that works on rax, rcx and rdx, and leaves `def` in `result`. */
machine_instruction *add_on_rcx(selector *s, x64_opcode opcode, uint32_t size,
                                const fixed_operand *inputs, uint32_t input_count,
                                virtual_register def, x64_register result);

/* Defines the current value as `if_true` on the condition, and else as `if_false`. */
void add_choice(selector *s, x64_condition condition, virtual_register if_true,
                virtual_register if_false);
void add_compare(selector *s, uint32_t size, virtual_register value, int32_t immediate);

/* ---- The parts ---- */

/* Sets the flags, and returns the condition that holds if the i32 is not zero. */
x64_condition select_condition(selector *s, value_id condition);
x64_condition select_comparison(selector *s, const instruction *comparison, bool may_fold_loads);

/* The same for `any_true` and the `all_true`s. */
bool is_vector_test(uint32_t op);
x64_condition select_vector_test(selector *s, const instruction *test);

/* False unless it chooses between floats by the order of two floats of their type. */
bool select_float_choice(selector *s, const instruction *ins);

/* Accesses of 8 or 16 bits for each lane. */
void select_widening_load(selector *s, const instruction *load);
void select_narrowing_store(selector *s, const instruction *store);
