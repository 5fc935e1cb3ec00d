/* Steps that give one operand of one instruction an equal value in its place.
 *
 * Their first three operands, ID OFFSET OPERAND, name the use: the instruction OFFSET places after
 * the definition of ID, and the word among its operands, from 0. A step makes its value from the
 * old one on the spot, so it needs no record of what earlier steps have shown to be equal. */
#pragma once

#include "spirv/transform/fuzz/builder.h"
#include "spirv/transform/fuzz/subject.h"

enum { SPIRV_STEP_FORM = 3 }; /* the operand after those, in steps that have several forms */

typedef struct spirv_use {
    spirv_id *operand;
    const spirv_instruction *value; /* plain */
    const spirv_instruction *type;
    spirv_instruction *place; /* new code goes before it: for a phi, at the end of the parent */
} spirv_use;

typedef bool spirv_use_filter(const fuzz_subject *subject, const spirv_use *use);

/* Adds the operands of a use that passes the filter, which may be NULL. */
bool spirv_propose_use(fuzz_subject *subject, random_source *random, spirv_use_filter *filter,
                       index_vector *operands, spirv_use *use);

/* Fills in the use if there is no obstacle, either to it or to the step's `id_count` new ids. */
const char *spirv_use_obstacle(fuzz_subject *subject, fuzz_step step, uint32_t id_count,
                               spirv_use *use);

/* For a step that has no obstacle: its use, and a builder at that place with the step's ids. */
spirv_use spirv_begin_at_use(fuzz_subject *subject, fuzz_step step, spirv_builder *builder);

/* Booleans and numbers, alone or in a vector. */
static inline bool spirv_is_scalar_or_vector(const spirv_instruction *type)
{
    return type->opcode >= SpvOpTypeBool && type->opcode <= SpvOpTypeVector;
}

#define SPIRV_WRONG_FORM "there is no such form for the operand's type"
