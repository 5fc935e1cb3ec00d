/* The passes that shrink a module, and the removal of instructions that they share.
 *
 * A pass walks its places in a fixed order, asks spirv_cuts_next about each, and simplifies those
 * that are in the cut. The module is a copy, in whose arena a pass may keep anything. */
#pragma once

#include "fuzz/shrink.h"
#include "spirv/transform/calls.h"
#include "spirv/transform/types.h"

typedef struct spirv_reducer {
    spirv_editor *editor;
    spirv_module *module;
    fuzz_cut cut;
    uint32_t place_count;

    spirv_instructions removals;
    number_map substitutes; /* by the result of each removal: what takes its place, or 0 */
    number_map nulls;       /* by type */
} spirv_reducer;

/* Counts a place, and says whether it is in the cut. */
static inline bool spirv_cuts_next(spirv_reducer *reducer)
{
    uint32_t place = reducer->place_count++;
    return place >= reducer->cut.first && place < reducer->cut.end;
}

/* An id that nothing defines or describes. */
spirv_id spirv_unused_id(spirv_module *module);

/* The null of a type that has one. */
spirv_id spirv_null_of(spirv_reducer *reducer, spirv_id type);

/* ---- Removals ---- */

/* Notes that the instruction is to go; an OpFunction stands for its function. Its users get the
 * substitute. If that is 0 they get a null, or where there can be none, they go too. */
void spirv_remove(spirv_reducer *reducer, spirv_instruction *instruction, spirv_id substitute);

/* Carries out what has been noted. It is called after each pass. */
void spirv_finish_removals(spirv_reducer *reducer);

/* ---- Passes ---- */

typedef void spirv_shrinking_pass(spirv_reducer *reducer);

/* code.c */
spirv_shrinking_pass spirv_remove_code, spirv_forward_values;

/* control.c */
spirv_shrinking_pass spirv_skip_constructs, spirv_take_arms, spirv_dissolve_constructs,
    spirv_remove_cases, spirv_remove_dead_code, spirv_join_blocks;

/* functions.c */
spirv_shrinking_pass spirv_remove_functions, spirv_inline_only_calls, spirv_remove_parameters,
    spirv_remove_results, spirv_replace_entry_point;

/* globals.c and members.c */
spirv_shrinking_pass spirv_remove_notes, spirv_remove_globals, spirv_merge_constants,
    spirv_remove_members;
