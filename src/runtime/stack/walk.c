/* There is no frame pointer: a return address leads to its code, which knows its frame's size. */
#include "runtime/stack/walk.h"

static stack_frame frame_in(const code_space *space, const uintptr_t *return_address,
                            uint32_t popped)
{
    installed_code *code = space_owner(space, *return_address - 1);
#ifdef __SANITIZE_THREAD__
    /* The sanitizer has not seen compiled code load the cell that published this code. */
    if (code)
        (void)PEEK(cell_of(code->owner)->entry);
#endif
    const code_site *site = code ? find_site(code, *return_address) : NULL;
    if (!site)
        return (stack_frame){0};
    return (stack_frame){code, site, (uintptr_t)(return_address + 1) + popped - site->popped};
}

stack_frame frame_returned_to(const activation *run, const uintptr_t *return_address,
                              uint32_t popped)
{
    return frame_in(&run->engine->space, return_address, popped);
}

stack_frame frame_at_exit(const activation *run, uintptr_t exit_frame)
{
    if (!exit_frame || !run->engine)
        return (stack_frame){0};
    return frame_returned_to(run, (const uintptr_t *)exit_frame - 1, run->exit_popped);
}

stack_frame frame_caller(const stack_frame *frame)
{
    const installed_code *code = frame->code;
    uint32_t size = frame->site->trap == TRAP_ON_ENTRY ? 0 : code->frame_size;
    return frame_in(&code->owner->engine->space, (const uintptr_t *)(frame->base + size),
                    code->popped_size);
}

stack_frame calling_frame(void)
{
    const activation *run = current_run();
    assert(run);
    return frame_at_exit(run, this_thread.words.exit_frame);
}

bool visit_source_frames(stack_frame frame, uint32_t run, weft_frame_callback *visit, void *data)
{
    for (; frame.code; frame = frame_caller(&frame)) {
        source_position position = frame.site->position;
        for (bool is_due = position.offset != HIDDEN_POSITION; is_due;) {
            const inlined_frame *inlined = &frame.code->frames[position.frame];
            if (!visit(inlined->function, inlined->function->data, position.offset, run, data))
                return false;
            is_due = position.frame != 0;
            position = inlined->call_site;
        }
    }
    return true;
}

void weft_walk_frames(weft_frame_callback *visit, void *data)
{
    const activation *run = current_run();
    uintptr_t exit_frame = this_thread.words.exit_frame;
    uint32_t depth = 0;
    for (; run; run = run->outer) {
        if (!visit_source_frames(frame_at_exit(run, exit_frame), depth++, visit, data))
            return;
        exit_frame = run->outer_exit_frame;
    }
}

typedef struct reference_walk {
    weft_reference_callback *visit;
    void *data;
} reference_walk;

static void visit_list(const stack_frame *frame, uint32_t start, const reference_walk *walk)
{
    const uint32_t *list = frame->code->references + start;
    for (uint32_t i = 1; i <= list[0]; i++)
        walk->visit((uint64_t *)(frame->base + list[i]), walk->data);
}

static void visit_references(const activation *innermost, uintptr_t exit_frame,
                             const reference_walk *walk)
{
    for_each_frame (frame, run, innermost, exit_frame) {
        if (frame.code->reference_count)
            visit_list(&frame, 0, walk);
        if (frame.site->stack_map)
            visit_list(&frame, frame.site->stack_map, walk);
    }
}

static void visit_suspended(const run_stack *stack, void *walk)
{
    visit_references(stack->innermost, stack->exit_frame, walk);
}

void weft_walk_references(weft_reference_callback *visit, void *data)
{
    reference_walk walk = {visit, data};
    const activation *innermost = current_run();
    visit_references(innermost, this_thread.words.exit_frame, &walk);
    visit_suspended_stacks(visit_suspended, &walk);
}

void weft_walk_runs(weft_run_callback *visit, void *data)
{
    const activation *run = current_run();
    uintptr_t exit_frame = this_thread.words.exit_frame;
    for (; run; run = run->outer) {
        if (exit_frame)
            visit((const void *)exit_frame, data);
        exit_frame = run->outer_exit_frame;
    }
}
