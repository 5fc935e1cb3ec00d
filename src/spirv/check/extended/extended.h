/* The sets of extended instructions. Each function checks the instruction at hand, which is seen
 * without its set and its number. */
#pragma once

#include "spirv/check/instructions/instructions.h"

/* These two are indexed by the instruction's number. */
extern const spirv_rule_table spirv_glsl_rules, spirv_opencl_rules;

/* `version` is the number that ends the set's name. */
void spirv_check_debug_info(spirv_checker *checker, bool is_non_semantic, uint32_t version);
void spirv_check_debug_lines(spirv_checker *checker);
void spirv_check_reflection(spirv_checker *checker, uint32_t version);

/* The number of the instruction that defines `id`, if that is of the same import as the one at
 * hand; else NO_INDEX. */
uint32_t spirv_sibling_number(const spirv_checker *checker, spirv_id id);

/* Whether it is an OpConstant of an unsigned 32-bit integer. */
static inline bool is_word_constant(const spirv_checker *checker, spirv_id id)
{
    return opcode_of(checker, id) == SpvOpConstant &&
           spirv_fits(spirv_value_type(&checker->facts, id), UINT32);
}
