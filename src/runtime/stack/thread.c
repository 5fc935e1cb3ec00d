/* Stack limits, and the interrupts that work by tripping them.
 *
 * A run first names its thread in the handle and then looks at the flag. An interrupt first sets
 * the flag and then looks for the thread. So one of them sees the other, provided that neither is
 * reordered. The interrupt sees to that for both, and a run needs no fence. */
#include "runtime/stack/stacks.h"

#include "os/threads.h"
#include "runtime/misuse.h"

#include <stdlib.h>

/* Below the limit lies room for C callees, among them the compiler at a first call. */
enum { STACK_SLACK = 256 << 10 };

_Thread_local system_thread this_thread;

weft_thread *weft_thread_new(void)
{
    return calloc(1, sizeof(weft_thread));
}

void weft_thread_free(weft_thread *thread)
{
    if (thread && thread->run_count && is_running_beneath(thread))
        report_misuse("a weft_thread, or what owns one, was freed within its own run");
    if (thread && thread->run_count)
        end_runs_of_handle(thread);
    free(thread);
}

void weft_thread_set_stack(weft_thread *thread, void *lowest, size_t size)
{
    thread->stack = (stack_bounds){(uintptr_t)lowest, size};
}

bool weft_thread_is_running(const weft_thread *thread)
{
    return thread->run_count > 0;
}

void weft_thread_interrupt(weft_thread *thread)
{
    thread->interrupters++;
    thread->is_interrupted = true;
    os_fence_threads();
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

/* An interrupt that comes before the store is seen by its flag, and one after it stays. */
void reset_stack_limit(void)
{
    stack_bounds stack = this_thread.current->bounds;
    this_thread.words.stack_limit = stack.lowest + MIN(STACK_SLACK, stack.size / 2);
    for (const activation *run = this_thread.innermost; run; run = run->outer)
        if (run->handle && run->handle->is_interrupted)
            this_thread.words.stack_limit = INTERRUPTING_LIMIT;
}

void await_interrupters(const weft_thread *handle)
{
    while (handle->interrupters)
        os_yield();
}

void recover_from_interrupt(const weft_thread *handle)
{
    await_interrupters(handle);
    reset_stack_limit();
}
