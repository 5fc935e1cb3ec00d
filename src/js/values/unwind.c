/* Catching, and the ways to throw that need no objects. */

#include "js/values/vm.h"

#include "weft/speculate.h"

bool js_protect(js_vm *vm, void (*body)(js_vm *vm, void *context), void *context)
{
    js_frame *frame = vm->frame;
    /* All of it is written, since the collector may scan it. */
    js_catcher catcher = {.outer = vm->catcher, .run = vm->run, .pauses = vm->heap_pauses};
    if (setjmp(catcher.target)) {
        vm->catcher = catcher.outer;
        vm->throwing_frame = vm->frame;
        vm->frame = frame;
        return false;
    }
    vm->catcher = &catcher;
    body(vm, context);
    vm->catcher = catcher.outer;
    return true;
}

void js_rethrow(js_vm *vm)
{
    vm->is_exception_caught = false;
    vm->run = vm->catcher->run;
    js_set_heap_pauses(vm, vm->catcher->pauses);
    if (vm->catcher->is_boundary)
        weft_throw_from_c(0);
    longjmp(vm->catcher->target, 1);
}

bool js_try(js_vm *vm, void (*body)(js_vm *vm, void *context), void *context)
{
    bool returned = js_protect(vm, body, context);
    if (!returned && vm->termination)
        js_rethrow(vm);
    return returned;
}

void js_terminate(js_vm *vm, js_termination reason)
{
    vm->hooks.throw_limit_error(vm, reason, NULL);
    UNREACHABLE();
}

void js_throw_past_limit(js_vm *vm, const char *message)
{
    vm->hooks.throw_limit_error(vm, JS_NOT_TERMINATED, message);
    UNREACHABLE();
}

void js_stack_limit_reached(js_vm *vm)
{
    if (atomic_load(&vm->stack_limit) == UINTPTR_MAX)
        js_terminate(vm, JS_INTERRUPTED);
    js_throw_past_limit(vm, "maximum call stack size exceeded");
}
