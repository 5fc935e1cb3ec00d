/* The engine's compile jobs, and the threads that take those which wait. */
#pragma once

#include "opt/sentinels.h"
#include "runtime/profile/profiles.h"

typedef enum job_goal {
    GOAL_FIRST_CODE, /* for a function that has none */
    GOAL_OPTIMIZED,
    GOAL_LOOP_ENTRY,
    GOAL_COUNTING_ENTRY, /* for frames that leave optimized code by an exit */
} job_goal;

/* What a job makes, which decides the steps that it takes. Each is a bit, for sets of them. */
typedef enum code_kind {
    CODE_QUICK = 1 << 0,
    CODE_COUNTING = 1 << 1,           /* quick code that gathers a profile */
    CODE_OPTIMIZED_COUNTING = 1 << 2, /* the same, but worth more work, such as for a cache */
    CODE_OPTIMIZED = 1 << 3,
    CODE_LOOP_ENTRY = 1 << 4,
    CODE_INLINED = 1 << 5,        /* only a body, for the job of a caller */
    CODE_COUNTING_ENTRY = 1 << 6, /* quick code that counts, and starts at an exit's block */
} code_kind;

typedef struct workspace {
    arena memory;
    arena scratch; /* for one pass at a time, and then for the back end */
    list_link in_engine;
} workspace;

typedef struct compile_job {
    speculation feedback; /* first, so that its callbacks can find the rest */
    function_record *record;
    job_goal goal;
    profile *profile;     /* that counts in the new code, or that asked for it; may be NULL */
    uint32_t loop;        /* the tick of the loop to enter, or 0 */
    code_exit *exit;      /* that leads to the new code, or NULL */
    bool shares_profile;  /* the new code counts in one that is not its own */
    bool may_widen;       /* to a loop around that one */
    bool is_last_try;     /* so its code is installed even if an assumption has been broken */
    bool is_in_batch;     /* one of many that are compiled together */
    bool is_precompiling; /* for a function that has not been called yet */

    workspace *workspace;
    bool is_frugal; /* with memory rather than time: its front end does not wait for it */
    arena *memory;
    arena *scratch; /* if not NULL, each pass may empty it */
    code_kind kind;
    compilation compilation;
    bool is_checking;           /* verifies what each step leaves */
    bool has_room_for_counters; /* in its body, although it has no counts */
    bool is_literal;            /* builds just what the callback says, for a tool */
    bool is_restored;           /* from the function's image, and not compiled */

    /* What the steps leave for each other. */
    function *fn; /* NULL until it has been built */
    const counters *counts;
    counter_plan plan;
    const double *runs; /* by block, if the counts fit the body */
    handover state;     /* where an entry starts */
    watch_plan watch;
    VECTOR(weft_assumption *) assumptions;
    const machine_function *selected;
    machine_function *machine;
    const block_id *forwarding; /* NULL if jumps are not threaded */
    weft_layout layout;
    machine_code code;
    uint32_t split_blocks;
    uint32_t threaded_blocks;

    /* Guarded by the engine's lock. */
    list_link in_engine;
    pthread_t thread;
    uint64_t started_at; /* by the engine's clock */
    bool is_waiting;
    bool is_in_background;
    bool is_building; /* and may use what the embedder is free to give up meanwhile */
} compile_job;

static inline bool is_counting(const compile_job *job)
{
    return job->kind & (CODE_COUNTING | CODE_OPTIMIZED_COUNTING | CODE_COUNTING_ENTRY);
}

/* All of these but the last three require the engine's lock. */

/* This thread's, and NULL without memory. */
compile_job *job_new(function_record *record, job_goal goal);
void job_free(compile_job *job);
compile_job *find_job(const function_record *record, job_goal goal);

/* Gives it memory to work in; false if there is none. */
bool start_job(compile_job *job);
void end_building(compile_job *job);

/* Has a background thread look for work. False if there can be none. */
bool call_worker(weft_engine *engine);

/* Whether a job that was handed over now would have to wait. */
bool are_workers_busy(const weft_engine *engine);

/* Takes one that waits. */
void take_job(compile_job *job);

/* Once this returns, no callback runs for what was declared before, except for a function that is
 * called, or runs, from now on. */
void wait_for_builders(weft_engine *engine);

void stop_workers(weft_engine *engine);
void free_workspaces(weft_engine *engine);

/* In the child of a fork, which has no threads but one. */
void forget_other_jobs(weft_engine *engine);
