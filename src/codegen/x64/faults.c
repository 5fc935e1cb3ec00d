/* Turns a fault into a call of the trap routine. */
#include "codegen/border.h"
#include "os/signals.h"

void target_divert_to_trap(void *machine_context, uint32_t frame_size)
{
    (void)frame_size;
    uintptr_t *top = (uintptr_t *)os_saved_register(machine_context, OS_STACK_POINTER) - 1;
    *top = os_saved_register(machine_context, OS_PROGRAM_COUNTER) + FAULT_SITE_OFFSET;
    os_set_saved_register(machine_context, OS_STACK_POINTER, (uintptr_t)top);
    os_set_saved_register(machine_context, OS_PROGRAM_COUNTER, (uintptr_t)trap_routine);
}
