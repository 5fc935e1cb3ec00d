/* The roots on the two stacks: that of scripts, and that of C. */
#pragma once

#include "js/objects/code.h"

void js_trace_stacks(js_vm *vm, weft_tracer *tracer);

/* Frees what that has learned of bytecode, which may be about to die. */
void js_forget_frame_maps(js_vm *vm);
void js_sweep_frame_maps(js_vm *vm); /* in a major collection */
