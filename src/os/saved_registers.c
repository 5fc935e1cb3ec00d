#include "os/signals.h"

#include <stddef.h>
#include <string.h>
#include <ucontext.h>

static size_t offset_of_register(uint32_t which)
{
#ifdef __x86_64__
    return offsetof(ucontext_t, uc_mcontext.gregs) +
           sizeof(greg_t) * (which == OS_PROGRAM_COUNTER ? REG_RIP : REG_RSP);
#else
    return which == OS_PROGRAM_COUNTER ? offsetof(ucontext_t, uc_mcontext.pc)
           : which == OS_STACK_POINTER
               ? offsetof(ucontext_t, uc_mcontext.sp)
               : offsetof(ucontext_t, uc_mcontext.regs) + sizeof(uintptr_t) * which;
#endif
}

uintptr_t os_saved_register(const void *machine_context, uint32_t which)
{
    uintptr_t value;
    memcpy(&value, (const uint8_t *)machine_context + offset_of_register(which), sizeof value);
    return value;
}

void os_set_saved_register(void *machine_context, uint32_t which, uintptr_t value)
{
    memcpy((uint8_t *)machine_context + offset_of_register(which), &value, sizeof value);
}
