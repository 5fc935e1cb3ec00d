/* Runs: the stretches of the C stack in which the interpreter or optimized code is at work.
 *
 * The collector scans the frames of C code conservatively, and any word that such a frame has not
 * written may hold a stale reference. One that is left in a frame for long could keep all of a
 * growing list alive. So the frames that live long, those of the interpreter and of the code that
 * enters and leaves the tiers, hold no reference of their own, and are not scanned:
 *
 *     js_evaluate, js_call          scanned; it waits for run 1
 *     js_interpret, execute         run 1: its script frames are scanned by their live registers
 *     js_run_optimized, weft_run    run 2: its compiled frames are scanned by their stack maps
 *     js_finish_call, array_map     scanned, up to the end of run 2
 *     js_allocate_cell              collects */
#pragma once

#include "js/values/value.h"

typedef struct js_frame js_frame;

/* The frames that are scanned should not be laid over stale words either. So the stack below is
 * zeroed before C code that may live long: the embedder's call, a job, or a native
 * function that is given a function. A loop could keep laying short-lived frames over the same
 * stale word, so it zeroes more when it starts, and at its first turn after each collection. */
enum { JS_WIPED_FOR_CALL = 768, JS_WIPED_FOR_LOOP = 4096 };

void js_wipe_for_loop(js_vm *vm);

/* Who starts a run. Only C code has references of its own, in its frames and in registers. */
typedef enum js_caller { JS_FROM_C, JS_FROM_SCRIPT } js_caller;

typedef struct js_run {
    struct js_run *outer;
    js_frame *first_frame;
    const void *waiting_c_frames; /* the lowest address of those that have started it, or NULL */
    const void *start;            /* an address above its frames */
    const void *end; /* an address below them; of optimized code, only while collecting */
    js_value kept;   /* for whoever has started it */
    bool is_optimized;
} js_run;

/* An address below the caller's frame. */
const void *js_stack_pointer(void);

/* The same, once the caller's frame also holds all that its callers had left in registers. */
#define JS_C_FRAMES() (__builtin_unwind_init(), js_stack_pointer())

/* Declares the run `name` as the innermost. Its function ends with `vm->run = name.outer`. */
#define JS_OPEN_RUN(name, vm, frame, caller, optimized)                                     \
    const void *name##_start = JS_C_FRAMES();                                               \
    js_run name = {(vm)->run,    frame,        (caller) == JS_FROM_C ? name##_start : NULL, \
                   name##_start, name##_start, JS_UNDEFINED,                                \
                   optimized};                                                              \
    (vm)->run = &(name)
