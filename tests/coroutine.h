/* Running a test's code on stacks that are not its thread's, in a way that the sanitizers follow.
 */
#pragma once

#include "test.h"

#include "base/common.h"

#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

typedef struct test_coroutine {
    ucontext_t context;
    void (*body)(void);
    struct test_coroutine *resumer;
    const void *stack;
    size_t size;
    void *shadow; /* a sanitizer's */
    bool has_ended;
} test_coroutine;

static _Thread_local test_coroutine *running_coroutine;

static inline void arrive_in(test_coroutine *self, test_coroutine *left)
{
    (void)self;
    (void)left;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(self->shadow, left ? &left->stack : NULL,
                                    left ? &left->size : NULL);
#endif
}

static inline void switch_coroutines(test_coroutine *from, test_coroutine *to)
{
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(from->has_ended ? NULL : &from->shadow, to->stack, to->size);
#endif
#ifdef __SANITIZE_THREAD__
    from->shadow = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->shadow, 0);
#endif
    /* AddressSanitizer warns of swapcontext, even where it has been told all. */
    volatile bool is_back = false;
    getcontext(&from->context);
    if (!is_back) {
        is_back = true;
        void (*volatile leave)(const ucontext_t *) =
            (void (*)(const ucontext_t *))(uintptr_t)setcontext;
        leave(&to->context);
    }
}

static inline void resume_coroutine(test_coroutine *resumed)
{
    test_coroutine here = {0};
    test_coroutine *outer = running_coroutine;
    resumed->resumer = &here;
    running_coroutine = resumed;
    switch_coroutines(&here, resumed);
    arrive_in(&here, NULL);
    running_coroutine = outer;
}

static inline void yield_coroutine(void)
{
    test_coroutine *self = running_coroutine;
    switch_coroutines(self, self->resumer);
    arrive_in(self, self->resumer);
}

static inline void coroutine_main(void)
{
    test_coroutine *self = running_coroutine;
    arrive_in(self, self->resumer);
    self->body();
    self->has_ended = true;
    switch_coroutines(self, self->resumer);
}

static inline void prepare_coroutine(test_coroutine *made, void (*body)(void), void *stack,
                                     size_t size)
{
    *made = (test_coroutine){.body = body, .stack = stack, .size = size};
#ifdef __SANITIZE_THREAD__
    made->shadow = __tsan_create_fiber(0);
#endif
    getcontext(&made->context);
    made->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    makecontext(&made->context, coroutine_main, 0);
}

static inline void dispose_of_coroutine(test_coroutine *old)
{
    (void)old;
#ifdef __SANITIZE_ADDRESS__
    __asan_unpoison_memory_region(old->stack, old->size);
#endif
#ifdef __SANITIZE_THREAD__
    __tsan_destroy_fiber(old->shadow);
#endif
}

static inline void run_on_stack(void (*body)(void), void *stack, size_t size)
{
    test_coroutine only;
    prepare_coroutine(&only, body, stack, size);
    resume_coroutine(&only);
    dispose_of_coroutine(&only);
}
