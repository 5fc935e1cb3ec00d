#include "runtime/stack/faults.h"

#include "os/signals.h"
#include "runtime/code/installed.h"

bool divert_fault(void *machine_context)
{
    const activation *run = this_thread.innermost;
    const weft_engine *engine = run ? run->engine : NULL;
    if (!engine)
        return false;
    uintptr_t address = os_saved_register(machine_context, OS_PROGRAM_COUNTER);
    const installed_code *code = space_owner(&engine->space, address);
    const code_site *site = code ? find_site(code, address + FAULT_SITE_OFFSET) : NULL;
    if (!site || !is_fault_trap(site->trap))
        return false;
    target_divert_to_trap(machine_context, code->frame_size);
    return true;
}
