/* Turns a fault into a call of the trap routine. */
#include "codegen/arm64/instructions.h"
#include "codegen/border.h"
#include "os/signals.h"

void target_divert_to_trap(void *machine_context, uint32_t frame_size)
{
    uintptr_t site = os_saved_register(machine_context, OS_PROGRAM_COUNTER) + FAULT_SITE_OFFSET;
    os_set_saved_register(machine_context, X17,
                          frame_size == 0 ? os_saved_register(machine_context, LR) : 0);
    os_set_saved_register(machine_context, LR, site);
    os_set_saved_register(machine_context, OS_PROGRAM_COUNTER, (uintptr_t)trap_routine);
}
