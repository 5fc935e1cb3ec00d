/* The values that steps make: zeros, and conditions whose outcome is known only to us.
 *
 * A hidden condition asks whether x * (x + k) is odd, for an odd k. It never is, but constant
 * folding cannot know. x is the step's WITNESS, a number that the program has loaded from its
 * inputs anyway; if that is 0, x is a specialization constant. */
#pragma once

#include "spirv/transform/fuzz/subject.h"

enum { SPIRV_CONDITION_IDS = 11 };

/* Draws a witness for a condition before this instruction, which is reachable. */
void spirv_propose_witness(fuzz_subject *subject, random_source *random,
                           const spirv_instruction *place, index_vector *operands);

const char *spirv_witness_obstacle(fuzz_subject *subject, spirv_id witness,
                                   const spirv_instruction *place);

/* Computes, before `place`, a condition that always comes out as `outcome`. Takes
 * SPIRV_CONDITION_IDS ids from `fresh` on. */
spirv_id spirv_hidden_condition(spirv_module *module, spirv_instruction *place, spirv_id witness,
                                bool outcome, spirv_id fresh);

/* Whether the type is one of booleans or of numbers that every module may have a null of. */
bool spirv_has_zero(const spirv_module *module, spirv_id type);

/* The OpConstantNull of such a type, which is made with the id `fresh` if the module has none. */
spirv_id spirv_zero(spirv_module *module, spirv_id type, spirv_id fresh);
