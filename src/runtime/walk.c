/* There is no frame pointer: a return address leads to its code, which knows its frame's size. */
#include "runtime/walk.h"

static stack_frame frame_in(const code_space *space, const uintptr_t *return_address,
                            uint32_t popped)
{
    installed_code *code = space_owner(space, *return_address - 1);
    if (!code)
        return (stack_frame){0};
    const code_site *site = find_site(code, *return_address);
    assert(site);
    return (stack_frame){code, site, (uintptr_t)(return_address + 1) + popped - site->popped};
}

stack_frame frame_returned_to(const activation *run, const uintptr_t *return_address,
                              uint32_t popped)
{
    return frame_in(&run->engine->space, return_address, popped);
}

stack_frame frame_at_exit(const activation *run, uintptr_t exit_frame)
{
    return exit_frame ? frame_returned_to(run, (const uintptr_t *)exit_frame - 1, 0)
                      : (stack_frame){0};
}

stack_frame frame_caller(const stack_frame *frame)
{
    const function_record *owner = frame->code->owner;
    uint32_t size = frame->site->trap == TRAP_ON_ENTRY ? 0 : frame->code->frame_size;
    return frame_in(&owner->engine->space, (const uintptr_t *)(frame->base + size),
                    target_popped_size(owner->declaration.signature));
}
