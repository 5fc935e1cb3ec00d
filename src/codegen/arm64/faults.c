/* Turns a fault into a call of the trap routine. */
#include "codegen/arm64/instructions.h"
#include "codegen/border.h"

#include <ucontext.h>

void target_divert_to_trap(void *machine_context, uint32_t frame_size)
{
    mcontext_t *stopped = &((ucontext_t *)machine_context)->uc_mcontext;
    stopped->regs[X17] = frame_size == 0 ? stopped->regs[LR] : 0;
    stopped->regs[LR] = stopped->pc + FAULT_SITE_OFFSET;
    stopped->pc = (uintptr_t)trap_routine;
}
