/* Swaps a method of the library for the self-hosted copy that belongs to one call site. Both mean
 * the same, so nothing depends on whether this happens. */

#include "js/objects/hosting.h"

#include "js/interpreter/operation.h"
#include "js/objects/call_profile.h"

/* A call counts for as much as it has elements to visit. */
static bool has_become_warm(js_frame *frame)
{
    enum { USUAL_SIZE = 8 };
    js_value receiver = REGISTER(1);
    int64_t size =
        js_has_kind(receiver, JS_KIND_ARRAY) ? js_as_object(receiver)->array_length : USUAL_SIZE;
    OPERAND(3) = (int32_t)MAX(OPERAND(3) - size - 1, -1);
    return OPERAND(3) < 0;
}

static void start_hosting(js_vm *vm, js_frame *frame)
{
    js_instruction *call = js_instruction_at(frame->instruction, SIZE_OF_select_hosted);
    js_value hosting = vm->hooks.host_method(vm, REGISTER(0), (uint32_t)call->operands[2]);
    if (js_is_undefined(hosting)) {
        OPERAND(3) = INT32_MAX;
        return;
    }
    js_store(vm, &CONSTANT(4), hosting);
    js_forget_call_profile(call);
}

JS_OPERATION(select_hosted)
{
    if (js_is_undefined(CONSTANT(4)) && js_has_kind(REGISTER(0), JS_KIND_NATIVE) &&
        has_become_warm(frame))
        start_hosting(vm, frame);
    if (js_is_undefined(CONSTANT(4)))
        return JS_UNDEFINED;
    const js_value *hosting = js_as_items(CONSTANT(4));
    if (js_identical(REGISTER(0), hosting[JS_HOSTING_NATIVE]) && js_is_callable(REGISTER(2)) &&
        (js_has_kind(REGISTER(1), JS_KIND_ARRAY) ||
         !js_as_boolean(hosting[JS_HOSTING_NEEDS_ARRAY])))
        REGISTER(0) = hosting[JS_HOSTING_CLOSURE];
    else
        frame->instruction->feedback |= JS_SAW_OTHER;
    return JS_UNDEFINED;
}
