/* Steps through the compiled frames of one weft_run, from the innermost out. */
#pragma once

#include "runtime/code.h"
#include "runtime/thread.h"

typedef struct stack_frame {
    installed_code *code; /* NULL past the outermost */
    const code_site *site;
    uintptr_t base; /* the stack pointer within the function's body */
} stack_frame;

/* The frame that a return address on the stack leads to; the return would pop `popped` bytes. */
stack_frame frame_returned_to(const activation *run, const uintptr_t *return_address,
                              uint32_t popped);

/* The frame that has called C, given thread_words.exit_frame. */
stack_frame frame_at_exit(const activation *run, uintptr_t exit_frame);
stack_frame frame_caller(const stack_frame *frame);
