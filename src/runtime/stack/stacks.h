/* Which stack a thread is on, and the runs of all stacks. */
#pragma once

#include "runtime/stack/thread.h"

static inline bool is_surely_on_stack(uintptr_t here)
{
    return here - this_thread.surely_from < PEEK(this_thread.surely_size);
}

/* Whether `this_thread` describes the stack that holds this address, and no run below it. */
static inline bool is_up_to_date(uintptr_t here)
{
    return is_surely_on_stack(here) &&
           (!this_thread.innermost || here < this_thread.innermost->entry_frame);
}

/* Makes it so, for a run that is about to begin. `given` has size 0 if the host has named no stack.
 */
weft_error *enter_stack(uintptr_t here, stack_bounds given);

/* Does the same where no run begins. Nothing changes if the stack is unknown. */
void catch_up(uintptr_t here);

/* Only makes that stack the current one. Returns false if it is unknown. */
bool move_to_stack_at(uintptr_t here);

/* The innermost run of the caller's stack, or NULL. C code that the host calls must ask this before
 * it trusts `this_thread`. */
static inline activation *current_run(void)
{
    if (UNLIKELY(!is_up_to_date(STACK_POINTER())))
        catch_up(STACK_POINTER());
    return this_thread.innermost;
}

/* Visits each stack that this thread has left in the middle of a run. `visit` may take no lock. */
typedef void stack_visitor(const run_stack *stack, void *data);
void visit_suspended_stacks(stack_visitor *visit, void *data);

/* Whether the handle has a run on the caller's stack; and whether the engine has one there, or on a
 * thread's own stack. Unlike those of a fiber that waits, such runs cannot be given up. */
bool is_running_beneath(const weft_thread *handle);
bool is_engine_running(const weft_engine *engine);

/* For a handle or an engine that is being freed, whose runs must therefore have been abandoned. */
void end_runs_of_handle(const weft_thread *handle);
void forget_runs_of_engine(const weft_engine *engine);

/* What the stacks other than the current one are doing with an engine. */
typedef struct run_survey {
    uint64_t oldest_epoch; /* of their runs, or UINT64_MAX */
    bool has_direct_calls; /* in progress, of any engine */
    uint32_t cost;         /* how many records it has looked at */
} run_survey;

/* Marks the oldest run as awaited, if it began before `epoch`. The survey can miss a run that has
 * just begun on another thread, unless it follows os_fence_threads. */
run_survey survey_other_runs(const weft_engine *engine, uint64_t epoch);

/* Whether any other thread that still exists has ever run code. */
bool has_other_threads(void);

void stacks_before_fork(void);
void stacks_after_fork(bool is_child);
