/* The steps on SPIR-V, one to a file. */
#pragma once

#include "spirv/transform/fuzz/subject.h"

// clang-format off
#define SPIRV_STEPS(X)                                                                             \
    X(move_block_down) X(split_block) X(merge_blocks) X(add_dead_block) X(add_dead_break)          \
    X(add_dead_continue) X(add_loop_preheader) X(swap_branch_operands) X(wrap_in_selection)        \
    X(permute_phi_operands) X(select_to_branch) X(set_branch_weights) X(set_loop_control)          \
    X(set_selection_control) X(add_synonym) X(obscure_constant) X(swap_operands)                   \
    X(pass_through_composite) X(rebuild_composite) X(pass_through_variable) X(pass_through_phi)    \
    X(add_dead_store) X(add_parameter) X(outline_function) X(inline_function)                      \
    X(set_function_control)
// clang-format on

#define SPIRV_DECLARE_STEP(name) extern const transformation spirv_step_##name;
SPIRV_STEPS(SPIRV_DECLARE_STEP)
#undef SPIRV_DECLARE_STEP
