/* The values that steps make: zeros, and conditions whose outcome is known only to us.
 *
 * If its witness is a condition, a hidden condition repeats that, which tries what a compiler
 * learns from branches. Otherwise it asks whether x * (x + k) is odd, for an odd k. It never is,
 * but constant folding cannot know. x is the witness, or a specialization constant if there is
 * none. */
#pragma once

#include "spirv/transform/fuzz/witness.h"

enum { SPIRV_CONDITION_IDS = 11 };

/* Computes, before `place`, a condition that always comes out as `outcome`. Takes
 * SPIRV_CONDITION_IDS ids from `fresh` on. */
spirv_id spirv_hidden_condition(spirv_module *module, spirv_instruction *place,
                                spirv_witness witness, bool outcome, spirv_id fresh);

/* Whether the type is one of booleans or of numbers that every module may have a null of. */
bool spirv_has_zero(const spirv_module *module, spirv_id type);

/* The OpConstantNull of such a type, which is made with the id `fresh` if the module has none. */
spirv_id spirv_zero(spirv_module *module, spirv_id type, spirv_id fresh);
