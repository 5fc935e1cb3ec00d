/* What the runtime keeps for each system thread, for each stack, and for each weft_run on one. */
#pragma once

#include "base/list.h"
#include "codegen/target.h"
#include "os/stack.h"

#include <stdatomic.h>

/* The orders are the cheap ones; where more is needed, the rare side pays with os_fence_threads. */
#define PEEK(place) atomic_load_explicit(&(place), memory_order_acquire)
#define POST(place, value) atomic_store_explicit(&(place), value, memory_order_release)

enum { LONGEST_TRAIL = 32 };

/* The innermost frames that the latest exception has been in, up to the one that caught it. */
typedef struct exception_trail {
    uint64_t exception;
    uintptr_t catcher;        /* the base of that frame, or 0 if there is no trail */
    uint32_t destroyed_count; /* the engine's at that time: these functions exist while it stays */
    uint32_t count;
    struct {
        const weft_function *function;
        uint32_t position;
    } frames[LONGEST_TRAIL];
} exception_trail;

struct weft_thread {
    stack_bounds stack; /* of size 0 for the system thread's own */
    _Atomic bool is_interrupted;
    _Atomic(thread_words *) running_on; /* while a run on that thread's current stack holds it */
    _Atomic uint32_t interrupters;      /* calls of weft_thread_interrupt in progress */
    uint32_t run_count;                 /* of those that hold it, one to a stack */
    exception_trail trail;
};

/* One weft_run. The record does not lie on the stack, where a longjmp would leave it to be
 * overwritten. It serves each run at its depth in turn. */
typedef struct activation {
    uintptr_t entry_frame; /* of target_call; all the run's frames lie below */
    struct activation *outer;
    _Atomic(struct activation *) inner;
    _Atomic(weft_engine *) engine; /* NULL between runs */
    _Atomic uint64_t epoch;        /* the engine's, when the run began */
    _Atomic bool is_awaited;       /* by retired code, which can be freed when it ends */
    weft_thread *handle;           /* NULL if it has none, or an outer run holds it */
    uintptr_t outer_exit_frame;
    uint32_t exit_popped;  /* what the callee pops, if the exit was on the way into a function */
    uint32_t signal_mask;  /* for os_reblock_faults */
    bool leaves_host_mode; /* of floating point, and must return to it */
} activation;

typedef struct system_thread system_thread;

/* A thread's own stack, or a fiber's. stacks.c says how a thread goes from one to another. */
typedef struct run_stack {
    stack_bounds bounds;
    system_thread *thread; /* that ran on it last; NULL once that has ended */
    activation first;
    activation *innermost; /* these two only while it is suspended */
    uintptr_t exit_frame;
    list_link in_thread; /* likewise */
    bool may_fault;      /* one of its runs has needed the signals for faults */
    list_link in_process;
} run_stack;

struct system_thread {
    thread_words words;
    activation *innermost; /* on the current stack */
    run_stack *current;
    run_stack *own; /* NULL until the thread is prepared */

    /* An address in this range is on the current stack. The size may be 0. */
    uintptr_t surely_from;
    _Atomic size_t surely_size;

    linked_list suspended; /* the other stacks that have runs */
    _Atomic uint32_t suspended_count;
};

/* Compiled code reaches it at one offset on every thread, which only this model promises. */
extern _Thread_local system_thread this_thread __attribute__((tls_model("initial-exec")));

#define INTERRUPTING_LIMIT UINTPTR_MAX

/* Where it stood before the call of the function that asks. */
#define STACK_POINTER() ((uintptr_t)__builtin_dwarf_cfa())

/* Gives the thread the limit of its current stack, unless one of its runs is interrupted. */
void reset_stack_limit(void);

/* Makes interrupts of the handle stop changing the limit of a thread. Returns false if one is in
 * progress, which must then be awaited. */
static inline bool let_go_of(weft_thread *handle)
{
    POST(handle->running_on, NULL);
    atomic_signal_fence(memory_order_seq_cst);
    return PEEK(handle->interrupters) == 0;
}

void await_interrupters(const weft_thread *handle);

/* Undoes what the interrupts of a handle that has been let go may have done to this thread. */
void recover_from_interrupt(const weft_thread *handle);

/* These fields are zero between runs, since few runs have a use for them. */
static inline void clear_run(activation *run)
{
    run->exit_popped = 0;
    run->signal_mask = 0;
    run->leaves_host_mode = false;
}

/* Takes the innermost run off the current stack. The loads come first: in many virtual machines, a
 * load waits until the addresses of all earlier stores are known. */
static inline void end_run(activation *run)
{
    weft_thread *handle = run->handle;
    this_thread.innermost = run->outer;
    this_thread.words.exit_frame = run->outer_exit_frame;
    POST(run->engine, NULL);
    if (!handle)
        return;
    handle->run_count--;
    if (UNLIKELY(!let_go_of(handle) || PEEK(this_thread.words.stack_limit) == INTERRUPTING_LIMIT))
        recover_from_interrupt(handle);
}

weft_error *interruption_error(void);
