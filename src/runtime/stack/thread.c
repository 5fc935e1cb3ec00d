/* Stack limits, and the interrupts that work by tripping them. */
#include "runtime/stack/thread.h"

#include "os/signals.h"
#include "runtime/stack/faults.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Below the limit lies room for C callees, among them the compiler at a first call. */
    STACK_SLACK = 256 << 10,
    /* Endless recursion must end soon even where stacks are unlimited. */
    LARGEST_STACK = 1 << 30,
};

_Thread_local system_thread this_thread;

weft_thread *weft_thread_new(void)
{
    return calloc(1, sizeof(weft_thread));
}

void weft_thread_free(weft_thread *thread)
{
    free(thread);
}

void weft_thread_set_stack(weft_thread *thread, void *lowest, size_t size)
{
    thread->stack = (stack_bounds){(uintptr_t)lowest, size};
}

void weft_thread_interrupt(weft_thread *thread)
{
    thread->interrupters++;
    thread->is_interrupted = true;
    thread_words *words = thread->running_on;
    if (words)
        words->stack_limit = INTERRUPTING_LIMIT;
    thread->interrupters--;
}

void weft_thread_resume(weft_thread *thread)
{
    thread->is_interrupted = false;
}

bool weft_thread_is_interrupted(const weft_thread *thread)
{
    return thread->is_interrupted;
}

weft_error *interruption_error(void)
{
    return weft_error_new(WEFT_INTERRUPTED, "interrupted");
}

static weft_error *refusal(const char *what, int cause)
{
    return weft_error_new(cause == ENOMEM ? WEFT_OUT_OF_MEMORY : WEFT_SYSTEM, "cannot %s: %s", what,
                          strerror(cause));
}

static weft_error *prepare_this_thread(void)
{
    stack_bounds stack;
    int failure = os_find_stack(&stack);
    if (failure)
        return refusal("find the stack", failure);
    failure = os_handle_faults(divert_fault);
    if (failure)
        return refusal("handle faults", failure);
    size_t usable = MIN(stack.size, LARGEST_STACK);
    this_thread.stack = (stack_bounds){stack.lowest + stack.size - usable, usable};
    return NULL;
}

static bool is_on_stack(stack_bounds stack)
{
    return (uintptr_t)__builtin_frame_address(0) - stack.lowest < stack.size;
}

static stack_bounds stack_of(const activation *run)
{
    if (run->handle && run->handle->stack.size)
        return run->handle->stack;
    return run->outer && is_on_stack(run->outer->stack) ? run->outer->stack : this_thread.stack;
}

static uintptr_t limit_of(const activation *run)
{
    return run ? run->stack.lowest + MIN(STACK_SLACK, run->stack.size / 2) : 0;
}

/* An interrupt that comes before the store is seen by its flag, and one after it stays. */
static void reset_limit(void)
{
    this_thread.words.stack_limit = limit_of(this_thread.innermost);
    for (const activation *run = this_thread.innermost; run; run = run->outer)
        if (run->handle && run->handle->is_interrupted)
            this_thread.words.stack_limit = INTERRUPTING_LIMIT;
}

/* A nested run that changes nothing is the common case, and leaves the limit alone. */
static bool changes_limit(const activation *run)
{
    return run->handle || limit_of(run) != limit_of(run->outer);
}

weft_error *activation_enter(activation *run)
{
    weft_error *error = this_thread.stack.size ? NULL : prepare_this_thread();
    if (error)
        return error;

    run->outer = this_thread.innermost;
    run->stack = stack_of(run);
    if (!is_on_stack(run->stack))
        return weft_error_new(WEFT_INVALID, "this is not the thread's own stack, and weft was not "
                                            "given its bounds");
    run->outer_exit_frame = this_thread.words.exit_frame;
    this_thread.words.exit_frame = 0;
    this_thread.innermost = run;

    /* Only the outermost run of a handle holds it. */
    if (run->handle && run->handle->running_on == &this_thread.words)
        run->handle = NULL;
    if (run->handle) {
        run->handle->running_on = &this_thread.words;
        run->handle->trail.catcher = 0;
    }
    if (changes_limit(run))
        reset_limit();
    return NULL;
}

void activation_leave(activation *run)
{
    if (run->handle) {
        run->handle->running_on = NULL;
        while (run->handle->interrupters)
            sched_yield();
    }
    this_thread.innermost = run->outer;
    this_thread.words.exit_frame = run->outer_exit_frame;
    if (changes_limit(run))
        reset_limit();
}
