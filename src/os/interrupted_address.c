#include "os/signals.h"

#include <ucontext.h>

uintptr_t os_interrupted_address(const void *machine_context)
{
    const mcontext_t *registers = &((const ucontext_t *)machine_context)->uc_mcontext;
#ifdef __x86_64__
    return (uintptr_t)registers->gregs[REG_RIP];
#else
    return registers->pc;
#endif
}
