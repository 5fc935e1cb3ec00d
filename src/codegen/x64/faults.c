/* Turns a fault into a call of the trap routine. */
#include "codegen/border.h"

#include <ucontext.h>

void target_divert_to_trap(void *machine_context, uint32_t frame_size)
{
    (void)frame_size;
    greg_t *registers = ((ucontext_t *)machine_context)->uc_mcontext.gregs;
    registers[REG_RSP] -= (greg_t)sizeof(greg_t);
    *(greg_t *)registers[REG_RSP] = registers[REG_RIP] + FAULT_SITE_OFFSET;
    registers[REG_RIP] = (greg_t)trap_routine;
}
