/* The steps that take a function from its callback to installed code. pipeline.c lists them. */
#pragma once

#include "runtime/compile/jobs.h"

/* A job may wait, or move to another thread, between two phases. */
typedef enum phase {
    PHASE_BUILD,    /* runs the embedder's callbacks, without the engine's lock */
    PHASE_GENERATE, /* needs nothing from outside, and so can run on any thread */
    PHASE_SAVE,     /* uses the function's image */
    PHASE_INSTALL,  /* holds the engine's lock */
} phase;

/* What a step leaves, which says how it is verified and whether `weft explain` shows it. */
typedef enum product { MAKES_NOTHING, MAKES_IR, MAKES_MACHINE_CODE, MAKES_ALLOCATION } product;

typedef struct step {
    const char *name;
    phase phase;
    uint32_t kinds; /* the code_kinds that take this step */
    product product;

    /* A step is one of these two. A pass needs only the function, and returns it or a new one. */
    function *(*pass)(function *fn);
    weft_error *(*run)(compile_job *job);

    const char *after; /* a step that must come earlier, if it runs at all; may be NULL */
    bool is_optional;  /* weft_pass_name lists it, and it can be disabled */
} step;

/* Ends with a row that has no name. */
extern const step pipeline[];

/* NULL if there is no step of that name. */
const step *find_step(const char *name);

/* Whether the job's kind of code takes the step, and the engine has not disabled it. */
bool takes_step(const compile_job *job, const step *which);

/* These unwind if one of the job's arenas is exhausted. */
weft_error *run_step(compile_job *job, const step *which);
weft_error *run_phase(compile_job *job, phase which);
