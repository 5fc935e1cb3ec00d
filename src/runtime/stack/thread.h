/* What the runtime keeps for each system thread, and for each weft_run in progress on it. */
#pragma once

#include "codegen/target.h"
#include "os/stack.h"

#include <setjmp.h>

enum { LONGEST_TRAIL = 32 };

/* The innermost frames that the latest exception has been in, up to the one that caught it. */
typedef struct exception_trail {
    uint64_t exception;
    uintptr_t catcher; /* the base of that frame, or 0 if there is no trail */
    uint32_t count;
    struct {
        const weft_function *function;
        uint32_t position;
    } frames[LONGEST_TRAIL];
} exception_trail;

struct weft_thread {
    stack_bounds stack; /* of size 0 for the system thread's own */
    _Atomic bool is_interrupted;
    _Atomic(thread_words *) running_on;
    _Atomic uint32_t interrupters; /* calls of weft_thread_interrupt in progress */
    exception_trail trail;
};

/* One weft_run. */
typedef struct activation {
    struct activation *outer;
    weft_engine *engine;
    weft_thread *handle; /* may be NULL */
    stack_bounds stack;
    uintptr_t outer_exit_frame;
    uint32_t exit_popped; /* what the callee pops, if the exit was on the way into a function */
    uint32_t group; /* in which the engine counts it; NO_INDEX if an outer run stands for it */
    weft_error *volatile error;
    jmp_buf abandoned;
} activation;

typedef struct system_thread {
    thread_words words;
    activation *innermost;
    stack_bounds stack; /* of size 0 until the thread is prepared */
} system_thread;

/* Compiled code reaches it at one offset on every thread, which only this model promises. */
extern _Thread_local system_thread this_thread __attribute__((tls_model("initial-exec")));

#define INTERRUPTING_LIMIT UINTPTR_MAX

/* Makes `run` the innermost, given its engine and handle. Unless this fails, leave it. */
weft_error *activation_enter(activation *run);
void activation_leave(activation *run);

weft_error *interruption_error(void);
