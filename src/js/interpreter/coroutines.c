/* The operations of generators, async functions and modules. */

#include "js/interpreter/operation.h"
#include "js/objects/coroutine.h"
#include "js/objects/module.h"

JS_OPERATION(new_coroutine)
{
    return js_coroutine_new(vm, frame->callee, (uint32_t)OPERAND(1));
}

void js_suspend_frame(js_vm *vm, js_frame *frame)
{
    js_value *items = js_as_items(REGISTER(0));
    const js_values *saved = js_as_cell(CONSTANT(3));
    for (uint32_t i = 0; i < saved->cell.length; i++)
        js_store(vm, &items[JS_COROUTINE_REGISTERS + i],
                 js_registers(frame)[js_as_int32(saved->items[i])]);
    items[JS_COROUTINE_POINT] = js_int32(OPERAND(2));
    items[JS_COROUTINE_MODE] = js_int32(OPERAND(4));
}

/* What is taken out is cleared, or the coroutine would keep it for as long as it runs. */
bool js_resume_frame(js_vm *vm, js_frame *frame)
{
    js_value *items = js_as_items(REGISTER(2));
    const js_values *saved = js_as_cell(CONSTANT(3));
    for (uint32_t i = 0; i < saved->cell.length; i++) {
        js_registers(frame)[js_as_int32(saved->items[i])] = items[JS_COROUTINE_REGISTERS + i];
        items[JS_COROUTINE_REGISTERS + i] = JS_UNDEFINED;
    }
    js_value sent = items[JS_COROUTINE_SENT];
    items[JS_COROUTINE_SENT] = JS_UNDEFINED;
    items[JS_COROUTINE_POINT] = js_int32(JS_IS_RUNNING);
    js_resumption mode = (js_resumption)js_as_int32(items[JS_COROUTINE_MODE]);
    if (mode == JS_RESUME_THROW)
        js_throw_again(vm, sent);
    REGISTER(1) = sent;
    return mode == JS_RESUME_RETURN;
}

JS_OPERATION(await_value)
{
    js_await(vm, REGISTER(1), REGISTER(2));
    return js_as_items(REGISTER(1))[JS_COROUTINE_OWNER];
}

JS_OPERATION(settle_coroutine)
{
    js_value *items = js_as_items(REGISTER(1));
    js_capability own = {items[JS_COROUTINE_OWNER], JS_UNDEFINED, JS_UNDEFINED};
    items[JS_COROUTINE_POINT] = js_int32(JS_HAS_RETURNED);
    js_settle_capability(vm, &own, OPERAND(3) ? JS_REJECTED : JS_FULFILLED, REGISTER(2));
    return own.promise;
}

JS_OPERATION(get_import)
{
    return js_follow_reference(REGISTER(1));
}

JS_OPERATION(import_module)
{
    js_place place = js_place_in_file(frame);
    return vm->hooks.import_dynamically(vm, place.script ? place.script->name : vm->empty_string,
                                        REGISTER(1), REGISTER(2));
}
