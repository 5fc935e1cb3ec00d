/* Takes a function through a part of the pipeline, to show its IR. Nothing is installed. */
#pragma once

#include "runtime/pipeline.h"

typedef struct preview {
    /* Without any, the function takes all the optimizer's steps that come before `lower`. Otherwise
     * it takes these alone, each of which `can_preview`. */
    const char *const *steps;
    uint32_t step_count;
    bool is_literal; /* the builder neither folds nor numbers values */
} preview;

/* Whether there is a step of that name that can be run by itself. */
bool can_preview(const char *name);

/* Leaves the function in `job->fn`, and all else that the steps have found in the rest of `job`. */
weft_error *run_preview(arena *memory, weft_function *declaration, preview wanted,
                        compile_job *job);
