/* Emits what builds and leaves a frame: the entry, calls and returns. */
#include "codegen/unwinding.h"
#include "codegen/x64/convention.h"
#include "codegen/x64/emit.h"

enum { WORD = 8, PUSH = 0x50, POP = 0x58, RETURN = 0xc3, RETURN_AND_POP = 0xc2 };

/* ---- The frame ---- */

void lay_out_frame(emitter *e)
{
    const machine_frame *frame = &e->fn->frame;
    machine_code *code = &e->as.code;
    uint32_t areas_size = lay_out_areas(e);
    uint32_t saved_size = WORD * register_count(e->saved);
    code->frame_size = areas_size + saved_size;
    if (frame->makes_calls || frame->locals_size > 0)
        code->frame_size = (uint32_t)align_up(code->frame_size + WORD, STACK_ALIGNMENT) - WORD;
    e->saved_offset = code->frame_size - saved_size;
    e->incoming_offset = code->frame_size + WORD;
}

static void move_stack_pointer(emitter *e, x64_opcode opcode, uint32_t distance)
{
    if (distance > 0)
        put_with_immediate(&e->as, opcode, WORD, at_register(RSP), (int32_t)distance);
}

/* As target_saved_depth has it. */
static const uint8_t saving_order[] = {RBP, RBX, R12, R13, R14, R15};

static rm_target saved_place(const emitter *e, uint32_t physical)
{
    return at_stack(e->as.code.frame_size - target_saved_depth(e->saved, physical));
}

/* ---- The entry ---- */

void emit_poll(emitter *e, uint32_t physical)
{
    put_with_register(&e->as, X64_CMP, WORD, physical,
                      at_reference(REFERENCE_THREAD, offsetof(thread_words, stack_limit)));
}

static void check_stack(emitter *e, value_id source)
{
    uint32_t size = e->as.code.frame_size;
    if (!checks_stack(e))
        return;
    if (size > LARGEST_UNCOUNTED_FRAME)
        put_with_register(&e->as, X64_LEA, WORD, RAX, at_stack(-size));
    emit_poll(e, size > LARGEST_UNCOUNTED_FRAME ? RAX : RSP);
    put_jump(&e->as, IF_BELOW, trap_stub(e, TRAP_ON_ENTRY, source));
}

static void clear_locals(emitter *e, uint32_t size)
{
    enum { STEP = 16, LONGEST_UNROLLED = 12 * STEP };
    assembler *as = &e->as;
    put_encoded(as, X64_VXORPS, (x64_operands){.reg = XMM15, .vvvv = XMM15}, at_register(XMM15));
    if (size <= LONGEST_UNROLLED) {
        for (uint32_t offset = 0; offset < size; offset += STEP)
            put_with_register(as, X64_VMOVUPS_STORE, STEP, XMM15,
                              at_stack(e->locals_offset + offset));
        return;
    }
    label again = new_labels(as, 1);
    rm_target last = at_stack(e->locals_offset - STEP);
    last.rm.index = RAX;
    put_with_immediate(as, X64_MOV_IMM, 4, at_register(RAX), (int32_t)size);
    bind_label(as, again);
    put_with_register(as, X64_VMOVUPS_STORE, STEP, XMM15, last);
    put_with_immediate(as, X64_SUB_IMM, 4, at_register(RAX), STEP);
    put_jump(as, IF_NOT_EQUAL, again);
}

void emit_frame_link(emitter *e)
{
    if (e->fn->frame.frame_pointer)
        put_with_register(&e->as, X64_LEA, WORD, RBP, saved_place(e, RBP));
}

void emit_enter(emitter *e, const machine_instruction *ins)
{
    check_stack(e, ins->source);
    uint32_t size = WORD;
    for (uint32_t i = 0; i < COUNT_OF(saving_order); i++) {
        if (e->saved & only(saving_order[i])) {
            put_in_opcode(&e->as, 0, PUSH, 4, saving_order[i]);
            note_frame(e, size += WORD, 0);
        }
    }
    move_stack_pointer(e, X64_SUB_IMM, e->saved_offset);
    note_whole_frame(e);
    emit_frame_link(e);
    if (ins->immediate > 0)
        clear_locals(e, (uint32_t)ins->immediate);
    const index_vector *references = &e->fn->frame.reference_spills;
    for (uint32_t i = 0; i < unmapped_spill_count(&e->fn->frame); i++)
        put_with_immediate(&e->as, X64_MOV_IMM, WORD,
                           at_stack(e->spills_offset + references->items[i]), 0);
}

/* ---- Calls ---- */

static rm_target callee_of(const machine_instruction *ins)
{
    if (ins->flags & CALL_TO_C)
        return at_register(TARGET_REGISTER);
    if (ins->flags & CALL_THROUGH_TARGET)
        return (rm_target){.rm = rm_memory(TARGET_REGISTER, 0)};
    return at_reference(REFERENCE_SYMBOL, (uint32_t)ins->displacement);
}

static void transfer(emitter *e, x64_opcode opcode, const machine_instruction *ins)
{
    if (ins->flags & CALL_SETS_CONTEXT)
        put_with_register(&e->as, X64_MOV, WORD, CONTEXT_REGISTER,
                          at_register(NEW_CONTEXT_REGISTER));
    put_with_register(&e->as, opcode, 4, 0, callee_of(ins));
    e->as.code.calls_compiled_code |= !(ins->flags & CALL_TO_C);
}

void emit_context_reload(emitter *e)
{
    assert(e->saved & 1U << CONTEXT_REGISTER);
    put_with_register(&e->as, X64_MOV, WORD, CONTEXT_REGISTER, saved_place(e, CONTEXT_REGISTER));
}

static void call_routine(emitter *e, runtime_routine routine)
{
    put_with_register(&e->as, X64_CALL, 4, 0, at_reference(REFERENCE_ROUTINE, routine));
}

static rm_target exit_frame(void)
{
    return at_reference(REFERENCE_THREAD, offsetof(thread_words, exit_frame));
}

/* The callee may have let another fiber run, or have caught a longjmp from an inner run. */
static void resume_after_c(emitter *e)
{
    label unchanged = new_labels(&e->as, 1);
    put_with_register(&e->as, X64_CMP, WORD, RSP, exit_frame());
    put_jump(&e->as, IF_EQUAL, unchanged);
    call_routine(e, ROUTINE_RESUME);
    bind_label(&e->as, unchanged);
}

void emit_call(emitter *e, const machine_instruction *ins)
{
    enum { MOVE_TO_AL = 0xb0 };
    assembler *as = &e->as;
    const safepoint *point = safepoint_of(e, ins);
    for_each_bit (physical, point ? point->stale : 0)
        put_with_register(as, X64_XOR, 4, (uint32_t)physical, at_register((uint32_t)physical));
    if (calls_in_host_mode(e, ins))
        call_routine(e, ROUTINE_HOST_FLOATS);
    if (ins->flags & CALL_TO_C) {
        put_with_register(as, X64_MOV_STORE, WORD, RSP, exit_frame());
        PUT(as, MOVE_TO_AL, ins->scale);
    }
    transfer(e, X64_CALL, ins);

    move_stack_pointer(e, X64_SUB_IMM, note_return(e, ins, point));
    note_whole_frame(e);
    if (ins->flags & CALL_TO_C)
        resume_after_c(e);
    if (calls_in_host_mode(e, ins))
        call_routine(e, ROUTINE_STANDARD_FLOATS);
    if (ins->flags & CALL_RESTORES_CONTEXT)
        emit_context_reload(e);
}

/* ---- Leaving ---- */

/* A register that has been popped is still in its place too, where no signal overwrites it. */
static void tear_down(emitter *e)
{
    uint32_t size = WORD + e->as.code.frame_size - e->saved_offset;
    move_stack_pointer(e, X64_ADD_IMM, e->saved_offset);
    for (uint32_t i = COUNT_OF(saving_order); i-- > 0;) {
        if (e->saved & only(saving_order[i])) {
            note_frame(e, size, FRAME_SAVED);
            put_in_opcode(&e->as, 0, POP, 4, saving_order[i]);
            size -= WORD;
        }
    }
    note_no_frame(e);
}

void emit_return(emitter *e, const machine_instruction *ins)
{
    tear_down(e);
    uint32_t popped = (uint32_t)ins->immediate;
    if (popped > UINT16_MAX) {
        note_frame(e, WORD, FRAME_UNKNOWN);
        put_in_opcode(&e->as, 0, POP, 4, RCX);
        move_stack_pointer(e, X64_ADD_IMM, popped);
        put_in_opcode(&e->as, 0, PUSH, 4, RCX);
        popped = 0;
    }
    PUT(&e->as, popped ? RETURN_AND_POP : RETURN);
    put_number(&e->as, popped, popped ? sizeof(uint16_t) : 0);
    note_whole_frame(e);
}

/* The new arguments end where the old ones did. They may cover the frame, so what is wanted of that
 * is read first. */
static void replace_arguments(emitter *e, uint32_t old_size, uint32_t new_size)
{
    assembler *as = &e->as;
    uint32_t new_top = as->code.frame_size + old_size - new_size;
    note_frame(e, WORD, FRAME_UNKNOWN);
    for_each_bit (physical, e->saved)
        put_with_register(as, X64_MOV, WORD, (uint32_t)physical,
                          saved_place(e, (uint32_t)physical));
    put_with_register(as, X64_MOV, WORD, RAX, at_stack(as->code.frame_size));
    for (uint32_t offset = new_size; offset > 0; offset -= WORD) {
        put_with_register(as, X64_VMOVSS, WORD, XMM15, at_stack(offset - WORD));
        put_with_register(as, X64_VMOVSS_STORE, WORD, XMM15, at_stack(new_top + offset));
    }
    put_with_register(as, X64_MOV_STORE, WORD, RAX, at_stack(new_top));
    move_stack_pointer(e, X64_ADD_IMM, new_top);
}

void emit_tail_call(emitter *e, const machine_instruction *ins)
{
    if (e->popped_size > 0 || ins->immediate > 0)
        replace_arguments(e, e->popped_size, (uint32_t)ins->immediate);
    else
        tear_down(e);
    transfer(e, X64_JMP, ins);
    note_whole_frame(e);
}
