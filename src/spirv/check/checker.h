/* What the groups of rules share. Each group may rely on those that check.c runs before it. */
#pragma once

#include "base/bitset.h"
#include "spirv/cfg.h"
#include "spirv/failure.h"

typedef struct spirv_checker {
    spirv_failure failure;
    const spirv_module *module;
    arena memory; /* emptied after each function */

    bool is_shader;
    bool has_pointer_values; /* a pointer may pass through a phi, or be returned */
    bool has_handle_values;  /* so may an image or a sampler */
    bool has_addresses;

    /* By id, as of the instruction being checked. */
    bitset defined;
    bitset promised; /* by an OpTypeForwardPointer */

    const spirv_function *function;
    spirv_cfg cfg; /* of `function`, over its branches alone */
} spirv_checker;

/* Ends the check. NAME spells an id for the message; it needs `checker` in scope. */
#define reject(checker, instruction, ...) spirv_fail(&(checker)->failure, instruction, __VA_ARGS__)
#define NAME(id) spirv_id_name(checker->module, id)

void spirv_check_layout(spirv_checker *checker);
void spirv_check_limits(spirv_checker *checker);
void spirv_check_reconvergence(spirv_checker *checker);

/* Of one instruction, taken in the module's order. */
void spirv_check_ids(spirv_checker *checker, const spirv_instruction *instruction);
void spirv_check_types(spirv_checker *checker, const spirv_instruction *instruction);

/* Of `checker->function`. The first makes it safe to build the graph, which the others need. */
void spirv_check_block_forms(spirv_checker *checker);
void spirv_check_block_order(spirv_checker *checker);
void spirv_check_phi_parents(spirv_checker *checker);
void spirv_check_structure(spirv_checker *checker);
