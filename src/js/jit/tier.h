/* What the rest of the engine needs of the optimizing tier. */
#pragma once

#include "js/objects/code.h"

/* For a callee whose countdown has run out: gives it bytecode if it has none, optimizes it if it is
 * hot, and says whether this call is for js_run_optimized. */
bool js_prepare_call(js_vm *vm, js_closure *callee);

/* Like js_interpret, for a frame at its start. */
js_value js_run_optimized(js_vm *vm, js_frame *frame, js_caller caller);

/* For a frame at a `loop` whose countdown has run out. Gives what the function returns; or JS_HOLE
 * if the interpreter is to go on, from the instruction of vm->frame. */
js_value js_enter_loop(js_vm *vm, js_frame *frame);

/* Discards the code that relies on this property of the object; with zero bits, on any. */
void js_break_assumptions(js_vm *vm, js_object *object, js_key key);

/* For the collector. These mark what a code's optimized forms need, and what those on the stack
 * need besides. The last frees the units of dead code, and discards code that has a dead constant.
 */
void js_trace_units(js_vm *vm, const js_code *code);
void js_trace_running_units(js_vm *vm);
void js_sweep_units(js_vm *vm, bool is_major);

/* For the heap, when optimized code cannot allocate: sets vm->termination, and the place. */
weft_error *js_describe_exhaustion(weft_status cause, void *vm);

void js_jit_open(js_vm *vm);
void js_jit_free(js_vm *vm);
