/* Calling a closure from C. */

#include "js/interpreter/operation.h"

js_value js_call_closure(js_vm *vm, js_closure *closure, js_value this_value,
                         const js_value *values, uint32_t count, js_object *new_target)
{
    js_code *code = closure->code;
    if (UNLIKELY(code->realm != vm->realm))
        return js_call_in_realm(
            vm, &closure->object,
            &(js_arguments){this_value, values, count, .new_target = new_target});
    bool is_optimized = js_count_call(vm, closure);
    if (UNLIKELY(vm->is_wipe_due)) /* the loop may be that of a native function */
        js_wipe_for_loop(vm);
    js_value *top = js_stack_top(vm);
    if (UNLIKELY((ptrdiff_t)code->frame_size + count > vm->stack_end - top))
        js_stack_limit_reached(vm);

    js_frame *frame = (js_frame *)top;
    *frame = (js_frame){
        .callee = closure,
        .this_value = this_value,
        .scope = closure->scope,
        .new_target = new_target,
        .caller = vm->frame,
        .instruction = code->instructions,
        .argument_count = count,
        .flags = JS_FRAME_RETURNS_TO_C | (new_target ? JS_FRAME_CONSTRUCTS : 0),
    };
    for (uint32_t i = 0; i < MAX(count, code->parameter_count); i++)
        frame->arguments[i] = i < count ? values[i] : JS_UNDEFINED;
    vm->frame = frame;
    return is_optimized ? vm->hooks.run_optimized(vm, frame, JS_FROM_C)
                        : js_interpret(vm, frame, JS_FROM_C);
}
