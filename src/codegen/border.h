/* What the routines at the border with C share with C code. Each target has them in assembly. */
#pragma once

#include "codegen/convention.h"
#include "codegen/target.h"

/* The registers that carry arguments and results, by their numbers, or for vectors their order. */
typedef struct passing_registers {
    uint64_t integers[10];
    weft_datum vectors[8];
} passing_registers;

struct c_call {
    passing_registers registers;
    uint64_t routines_own[3];
    uintptr_t return_address;
    uint8_t stack[];
};

/* The arguments are copied from the front of `stack`, and the results to just behind them. */
typedef struct outgoing_call {
    passing_registers registers;
    uint8_t *stack;
    size_t arguments_size;
    size_t results_size;
} outgoing_call;

_Static_assert(offsetof(passing_registers, vectors) == 80 && offsetof(c_call, stack) == 240 &&
                   offsetof(outgoing_call, stack) == 208 &&
                   offsetof(entry_method, result_type) == 8 &&
                   offsetof(code_entrance, needs) == 8 && offsetof(thread_words, exit_frame) == 8 &&
                   offsetof(thread_words, direct_call) == 24 &&
                   offsetof(thread_words, float_mode) == 28 && NEEDS_STANDARD_FLOATS == 2 &&
                   DIRECT_CALL_IN_PROGRESS == 2,
               "the routines know these numbers");

weft_error *enter_routine(uintptr_t code, outgoing_call *call, void *context,
                          uintptr_t *entry_frame);
void resume_routine(void);
void trap_routine(void);
void compile_routine(void);
void tick_routine(void);
void c_entry_routine(void);
void direct_entry_routine(void);
void c_call_loader(void);
void host_floats_routine(void);
void standard_floats_routine(void);

/* Those from FIRST_TARGET_ROUTINE on. */
uintptr_t target_own_routine(runtime_routine routine);
