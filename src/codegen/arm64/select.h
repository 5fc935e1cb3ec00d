/* What the files of instruction selection for AArch64 share. */
#pragma once

#include "codegen/arm64/encode.h"
#include "codegen/select/selector.h"

enum { VECTOR_SIZE = 16 };

/* An instruction before it is added. NO_OPERAND in place of an integer is the zero register. */
typedef struct recipe {
    uint32_t opcode;
    virtual_register uses[3];
    uint32_t bits;
} recipe;

/* `def` may be NO_OPERAND. */
machine_instruction *add_row(selector *s, uint32_t size, virtual_register def, recipe row);

/* Into a new temporary, which is returned. */
virtual_register compute(selector *s, uint32_t size, weft_type type, recipe row);

#define ROW(its_opcode, ...) ((recipe){(its_opcode), .uses = __VA_ARGS__})

/* Like use_low, but gives the zero register for a constant zero. Not for a field where 31 is SP. */
virtual_register use_or_zero(selector *s, value_id value);

/* Whether the value is a scalar constant, and its bits if so. */
bool is_constant(const selector *s, value_id value, uint64_t *bits);

/* Whether the value is `op` of something and a constant, which it gives. */
bool is_with_constant(const selector *s, value_id value, weft_op op, uint64_t *bits);

/* ---- Integers ---- */

/* x + y or x - y, with a constant, a shift or an extension folded in. */
recipe sum_of(selector *s, bool subtracts, bool sets_flags, value_id x, value_id y);

/* Defines the current value from the low bytes of its operand, which may be a load. */
void select_sign_extension(selector *s, const instruction *ins, uint32_t from_size);

/* x & y for its flags alone. */
recipe test_of(selector *s, value_id x, value_id y);

/* ---- Conditions: these set the flags, and return the condition that holds if the i32 is not 0
 * ---- */

arm64_condition select_condition(selector *s, value_id condition);
bool is_vector_test(uint32_t op);
arm64_condition select_vector_test(selector *s, const instruction *test);

machine_instruction *add_on_condition(selector *s, uint32_t size, virtual_register def, recipe row,
                                      uint32_t condition);

/* A branch or a trap on one of the conditions that test a register. */
machine_instruction *add_on_register(selector *s, uint32_t opcode, arm64_condition condition,
                                     uint32_t size, virtual_register tested);

/* ---- Memory ---- */

typedef struct access_facts {
    bool is_proven; /* an earlier access has shown that this one does not fault */
} access_facts;

/* NEEDS_PROBE, IS_PROVEN or 0. */
uint32_t fault_flags(const selector *s, value_id access);

/* Adds a row whose sizing is BYTES. A store has no `def`. */
void add_access(selector *s, arm64_opcode opcode, uint32_t size, virtual_register def,
                virtual_register stored, operand memory);
