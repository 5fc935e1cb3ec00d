/* Machine code in place, with what a stack walk needs to know of it. */
#pragma once

#include "codegen/unwinding.h"
#include "runtime/compile/jobs.h"

typedef struct patch_point {
    const weft_assumption *assumption;
    uintptr_t address;
    uint32_t jump; /* for target_patch */
} patch_point;

struct installed_code {
    code_entrance entrance; /* before `start` if it counts; also the cell of a loop entry */
    function_record *owner;
    uintptr_t start;
    profile *profile; /* that it counts in, or that its loop or its sentinels are from; or NULL */
    uint32_t loop;    /* the tick of that loop, or 0 */
    uint32_t popped_size;
    uint32_t size;
    uint32_t frame_size;
    uint32_t site_count;
    uint32_t reference_count;
    uint32_t frame_count;
    inlined_frame *frames;
    code_site *sites;
    uint32_t *references;
    frame_table unwinding;
    struct debug_record *debug; /* NULL if there was no memory for it */

    exit_tables exits;
    _Atomic(struct failure_site *) *exit_sites; /* of each exit, or NULL until it is taken */
    patch_point *patch_points;
    dependency *dependencies;
    function_record **named; /* are held, so that a call of one that has been freed is an error */
    uint32_t patch_point_count;
    uint32_t dependency_count;
    uint32_t named_count;

    sentinel *sentinels;   /* in the engine's data */
    code_exit *code_exits; /* whose code is freed with this */
    uint32_t sentinel_count;
    uint32_t code_exit_count;

    bool is_optimized;
    bool has_prelude;
    bool is_retired;
    bool is_marked;      /* as being on the stack of the thread that has the lock */
    uint64_t retired_at; /* the engine's epoch */
    list_link in_retired;
};

/* Copies and relocates the job's code; nothing calls it yet. NULL without memory. These three
 * require the engine's lock. */
installed_code *code_install(const compile_job *job);
void code_patch(const installed_code *code, const weft_assumption *broken);
void code_free(installed_code *code);

/* What any code of the function may need of an entry from C. */
uint32_t most_needs(const weft_function *declaration);

/* NULL if there is none at that address. */
const code_site *find_site(const installed_code *code, uintptr_t address);
