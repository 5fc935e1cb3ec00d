/* Witnesses: what a step's hidden condition is made from.
 *
 * A WITNESS operand names a number that the program has loaded from its inputs, a built-in variable
 * that the step may load, an earlier hidden condition, or the condition of a branch whose arm the
 * place lies in. 0 is none. */
#pragma once

#include "spirv/transform/fuzz/subject.h"

typedef enum spirv_witness_kind {
    SPIRV_NO_WITNESS,
    SPIRV_LOADED_NUMBER,
    SPIRV_BUILT_IN_VARIABLE,
    SPIRV_TRUE_CONDITION,
    SPIRV_FALSE_CONDITION,
} spirv_witness_kind;

typedef struct spirv_witness {
    spirv_witness_kind kind;
    spirv_id id;
} spirv_witness;

static inline bool spirv_is_condition(spirv_witness witness)
{
    return witness.kind == SPIRV_TRUE_CONDITION || witness.kind == SPIRV_FALSE_CONDITION;
}

/* Fills the subject's `built_ins`, which no step changes. */
void spirv_find_built_ins(fuzz_subject *subject);

/* Each of these is about a condition before `place`, which is reachable. */
void spirv_propose_witness(fuzz_subject *subject, random_source *random,
                           const spirv_instruction *place, index_vector *operands);

const char *spirv_witness_obstacle(fuzz_subject *subject, spirv_id id,
                                   const spirv_instruction *place);

/* To be asked before the step edits the function. */
spirv_witness spirv_witness_at(fuzz_subject *subject, spirv_id id, const spirv_instruction *place);
