/* The C stack: where it ends, entering it from the embedder, and interrupts. */

#include "js/values/vm.h"

#include "os/stack.h"
#include "weft/speculate.h"

enum {
    C_STACK_RESERVE = 320 << 10, /* more than weft keeps, so that a script can catch the error */
    MAX_C_STACK = 64 << 20,
};

__attribute__((noinline)) const void *js_stack_pointer(void)
{
    __asm__ volatile("" ::: "memory"); /* keeps the call where it stands */
    return __builtin_frame_address(0);
}

void js_wipe_for_loop(js_vm *vm)
{
    vm->is_wipe_due = false;
    os_wipe_stack(JS_WIPED_FOR_LOOP);
}

void js_find_thread_stack(js_vm *vm)
{
    stack_bounds stack = {0};
    os_find_stack(&stack);
    vm->c_stack_lowest = stack.lowest;
    vm->c_stack_size = stack.size;
    vm->c_stack_owner = pthread_self();
}

void js_set_c_stack(js_vm *vm, void *lowest, size_t size)
{
    vm->c_stack_lowest = (uintptr_t)lowest;
    vm->c_stack_size = size;
    vm->is_c_stack_given = size > 0;
    if (vm->thread)
        weft_thread_set_stack(vm->thread, lowest, size);
}

static bool is_in_c_stack(const js_vm *vm, uintptr_t address)
{
    return address - vm->c_stack_lowest < vm->c_stack_size;
}

/* Where the system will not say where a thread's stack is, any passes. */
bool js_is_on_its_stack(js_vm *vm)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    bool is_current = is_in_c_stack(vm, here) && pthread_equal(vm->c_stack_owner, pthread_self());
    if (!is_current && !vm->catcher && !vm->is_c_stack_given)
        js_find_thread_stack(vm);
    return vm->c_stack_size == 0 || is_in_c_stack(vm, here);
}

static uintptr_t find_stack_floor(const js_vm *vm, uintptr_t here)
{
    if (!is_in_c_stack(vm, here))
        return here - C_STACK_RESERVE;
    return MAX(vm->c_stack_lowest + MIN(C_STACK_RESERVE, vm->c_stack_size / 8 * 5),
               here - MIN(here, MAX_C_STACK));
}

bool js_enter(js_vm *vm, void (*body)(js_vm *vm, void *context), void *context)
{
    if (vm->catcher)
        return js_protect(vm, body, context);
    vm->c_stack_base = (uintptr_t)__builtin_frame_address(0);
    vm->termination = JS_NOT_TERMINATED;
    uintptr_t old = vm->c_stack_floor;
    vm->c_stack_floor = find_stack_floor(vm, vm->c_stack_base);
    if (vm->c_stack_floor != old)
        atomic_compare_exchange_strong(&vm->stack_limit, &old, vm->c_stack_floor);
    os_wipe_stack(JS_WIPED_FOR_CALL);
    bool returned = js_protect(vm, body, context);
    vm->c_stack_base = 0;
    return returned;
}

void js_interrupt(js_vm *vm)
{
    atomic_store(&vm->stack_limit, UINTPTR_MAX);
    if (vm->thread)
        weft_thread_interrupt(vm->thread);
}

void js_resume(js_vm *vm)
{
    if (vm->thread)
        weft_thread_resume(vm->thread);
    atomic_store(&vm->stack_limit, vm->c_stack_floor);
}
