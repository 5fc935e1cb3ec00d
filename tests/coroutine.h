/* Running a test's code on a stack that is not its thread's. */
#pragma once

#include "test.h"

#include <ucontext.h>

/* The sanitizers do not follow swapcontext. */
static inline void skip_without_coroutines(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
}

static inline void run_on_stack(void (*body)(void), void *stack, size_t size)
{
    ucontext_t here;
    ucontext_t there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    there.uc_link = &here;
    makecontext(&there, body, 0);
    swapcontext(&here, &there);
}
