/* The tables of rules, one for each file of this folder, and what the files share. */
#pragma once

#include "spirv/check/terms.h"

extern const spirv_rule_table spirv_annotation_rules, spirv_arithmetic_rules, spirv_atomic_rules,
    spirv_chain_rules, spirv_composite_rules, spirv_constant_rules, spirv_control_rules,
    spirv_conversion_rules, spirv_cooperative_rules, spirv_extended_rules, spirv_graph_rules,
    spirv_group_rules, spirv_image_rules, spirv_memory_rules, spirv_mode_rules, spirv_pipe_rules,
    spirv_qualcomm_rules, spirv_ray_rules, spirv_stage_rules, spirv_tensor_rules, spirv_type_rules,
    spirv_variable_rules;

/* An integer as wide as an address. */
static inline spirv_term spirv_size_term(const spirv_checker *checker)
{
    return ONE_INT | (checker->addressing_model == SpvAddressingModelPhysical32 ? BITS32 : BITS64);
}

/* scopes.c. Each takes the index of an operand. */
void spirv_check_scope(spirv_checker *checker, uint32_t index);
void spirv_check_execution_scope(spirv_checker *checker, uint32_t index);
void spirv_check_memory_scope(spirv_checker *checker, uint32_t index);
void spirv_check_semantics(spirv_checker *checker, uint32_t index);

/* types.c */
void spirv_check_type_is_unique(spirv_checker *checker);

/* composites.c */
void spirv_check_constituents(spirv_checker *checker);
void spirv_check_replicate(spirv_checker *checker);
bool spirv_types_match_logically(spirv_checker *checker, const spirv_type *first,
                                 const spirv_type *second);

/* Refuses a type of 8 or 16 bits, or one that holds such, which the module may only store. */
void spirv_require_computable(spirv_checker *checker, const spirv_type *type);

/* memory.c. Checks the optional memory operands at `index`, and gives the index after them. */
typedef enum spirv_access { SPIRV_READS = 1, SPIRV_WRITES = 2 } spirv_access;
uint32_t spirv_check_memory_operands(spirv_checker *checker, uint32_t index,
                                     const spirv_type *pointer, uint32_t accesses);

/* chains.c */
spirv_id spirv_root_of(const spirv_checker *checker, spirv_id pointer);
void spirv_derive_result_from(spirv_checker *checker, spirv_id pointer);

/* ../decorations.c. For a value that entry points with these stages and traits use. */
void spirv_check_fast_math_default(spirv_checker *checker, spirv_id id, uint32_t stages);

/* modes.c */
void spirv_check_fast_math_flags(spirv_checker *checker, uint32_t flags);

/* variables.c */
bool spirv_has_explicit_layout(const spirv_checker *checker, uint32_t storage);

/* cooperative.c */
void spirv_require_same_cooperative_shape(spirv_checker *checker, const spirv_type *first,
                                          const spirv_type *second);

/* tensors.c */
void spirv_check_tensor_constituents(spirv_checker *checker);

/* stages.c. For what needs the neighbouring invocations of a quad. */
void spirv_require_derivatives(spirv_checker *checker);

/* qualcomm.c */
void spirv_check_processing_texture(spirv_checker *checker);
