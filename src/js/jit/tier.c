/* When code moves from one tier to the other. */

#include "js/vm/tier.h"

#include "js/parse/compile.h"

enum { CALLS_BETWEEN_POLLS = 1000 };

bool js_prepare_call(js_vm *vm, js_closure *callee)
{
    js_code *code = callee->code;
    code->countdown = 0;
    js_poll(vm);
    if (!code->instructions)
        js_compile_function(vm, code);
    code->countdown = CALLS_BETWEEN_POLLS;
    return false;
}

js_value js_run_optimized(js_vm *vm, js_frame *frame)
{
    return js_interpret(vm, frame);
}

int32_t js_first_loop_countdown(const js_vm *vm)
{
    (void)vm;
    return INT32_MAX;
}

js_value js_enter_loop(js_vm *vm, js_frame *frame)
{
    (void)vm;
    frame->instruction->operands[0] = INT32_MAX;
    return JS_HOLE;
}

void js_break_assumptions(js_vm *vm, js_object *object, js_key key)
{
    (void)vm;
    (void)object;
    (void)key;
}

void js_jit_free(js_vm *vm)
{
    (void)vm;
}
