/* Steps through the compiled frames of one weft_run, from the innermost out. */
#pragma once

#include "runtime/code/installed.h"
#include "runtime/stack/stacks.h"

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

/* The same for the innermost run of the caller's stack, which there must be. */
stack_frame calling_frame(void);

/* Declares `frame` and `run`, and goes through all frames of a stack, given where it has left its
 * innermost run. */
#define for_each_frame(frame, run, innermost, exit_frame)                                         \
    for (uintptr_t frame##_exit = (exit_frame), frame##_once = 1; frame##_once; frame##_once = 0) \
        for (const activation *run = (innermost); run;                                            \
             frame##_exit = (run)->outer_exit_frame, (run) = (run)->outer)                        \
            for (stack_frame frame = frame_at_exit(run, frame##_exit); (frame).code;              \
                 (frame) = frame_caller(&(frame)))

/* From `frame` outwards, with the inlined ones. Returns false if `visit` has. */
bool visit_source_frames(stack_frame frame, uint32_t run, weft_frame_callback *visit, void *data);

/* Ends the innermost run with `error`, to whose backtrace it adds the frames from `innermost` on.
 */
_Noreturn void abandon_run(weft_error *error, stack_frame innermost);

/* What weft_rethrow calls. */
_Noreturn void runtime_rethrow_hook(uint64_t exception);
