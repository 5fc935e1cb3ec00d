/* What frames and calls have in common on every CPU: their areas, and where their references are.
 */
#include "codegen/convention.h"
#include "codegen/emit/emitter.h"
#include "codegen/stages.h"
#include "codegen/unwinding.h"

static void list_references(emitter *e, const uint32_t *offsets, uint32_t count, uint32_t area)
{
    for (uint32_t i = 0; i < count; i++)
        vector_push(e->as.memory, &e->as.code.references, area + offsets[i]);
}

uint32_t unmapped_spill_count(const machine_frame *frame)
{
    return frame->has_stack_maps || !frame->makes_calls ? 0 : frame->reference_spills.count;
}

static void list_lasting_references(emitter *e)
{
    const machine_frame *frame = &e->fn->frame;
    const index_vector *locals = &frame->reference_locals;
    if (locals->count + frame->reference_spills.count == 0)
        return;
    vector_push(e->as.memory, &e->as.code.references, locals->count + unmapped_spill_count(frame));
    list_references(e, locals->items, locals->count, e->locals_offset);
    list_references(e, frame->reference_spills.items, unmapped_spill_count(frame),
                    e->spills_offset);
    e->listed_maps = arena_zeroed(e->as.memory, uint32_t, frame->stack_maps.count);
}

/* Returns the site's `stack_map`. */
static uint32_t list_stack_map(emitter *e, const safepoint *call)
{
    if (!call || !e->fn->frame.has_stack_maps || call->map.count == 0)
        return 0;
    uint32_t *listed = &e->listed_maps[call->map.start];
    if (!*listed) {
        *listed = e->as.code.references.count;
        vector_push(e->as.memory, &e->as.code.references, call->map.count);
        list_references(e, e->fn->frame.stack_maps.items + call->map.start, call->map.count,
                        e->spills_offset);
    }
    return *listed;
}

void note_frame_at(emitter *e, uint32_t offset, uint32_t size, uint32_t flags)
{
    machine_code *code = &e->as.code;
    frame_row row = {offset, (e->popped_size + size) | flags};
    if (code->frame_rows.count && vector_last(&code->frame_rows).offset == offset)
        code->frame_rows.count--;
    if (!code->frame_rows.count || vector_last(&code->frame_rows).state != row.state)
        vector_push(e->as.memory, &code->frame_rows, row);
}

void note_frame(emitter *e, uint32_t size, uint32_t flags)
{
    note_frame_at(e, code_offset(&e->as), size, flags);
}

void note_no_frame(emitter *e)
{
    note_frame(e, target_dwarf.has_link_register ? 0 : sizeof(uintptr_t), 0);
}

void note_whole_frame(emitter *e)
{
    uint32_t size = e->as.code.frame_size;
    if (size == 0)
        note_no_frame(e);
    else
        note_frame(e, size + (uint32_t)sizeof(uintptr_t), FRAME_SAVED);
}

uint32_t lay_out_areas(emitter *e)
{
    const machine_frame *frame = &e->fn->frame;
    uint32_t alignment = frame->has_floats ? sizeof(weft_datum) : sizeof(uint64_t);
    e->saved =
        (frame->used_registers & (target.preserved | only(target.context))) | frame->frame_pointer;
    e->locals_offset = frame->outgoing_size;
    e->spills_offset = e->locals_offset + (uint32_t)align_up(frame->locals_size, alignment);
    e->as.code.uses_floats = frame->has_floats;
    e->as.code.saved = e->saved;
    e->popped_size = stack_arguments_size(e->fn->source->declaration->signature);
    note_no_frame(e);
    list_lasting_references(e);
    return e->spills_offset + frame->spill_size;
}

bool checks_stack(const emitter *e)
{
    return e->fn->frame.makes_calls || e->as.code.frame_size > LARGEST_UNCHECKED_LEAF;
}

const safepoint *safepoint_of(const emitter *e, const machine_instruction *call)
{
    return safepoint_at(&e->fn->frame, (uint32_t)(call - e->fn->code.items));
}

uint32_t note_return(emitter *e, const machine_instruction *call, const safepoint *point)
{
    uint32_t popped = call->flags & CALL_TO_C ? 0 : (uint32_t)call->immediate;
    add_site(e, code_offset(&e->as), 0, call->source);
    vector_last(&e->as.code.sites).popped = popped;
    vector_last(&e->as.code.sites).stack_map = list_stack_map(e, point);
    /* An unwinder looks a caller up one byte before the return address. */
    if (popped)
        note_frame_at(e, code_offset(&e->as) - 1,
                      e->as.code.frame_size + (uint32_t)sizeof(uintptr_t) - popped, FRAME_SAVED);
    return popped;
}

bool calls_in_host_mode(const emitter *e, const machine_instruction *ins)
{
    const function *fn = e->fn->source;
    const weft_function *caller =
        fn->inlined_frames.items[fn->positions.items[ins->source].frame].function;
    return ins->flags & CALL_TO_C && !(caller->flags & WEFT_FUNCTION_STANDARD_FLOATS);
}
