/* Emits what builds and leaves a frame: the entry, calls and returns.
 *
 * The saved registers lie in pairs at the top of the frame, and the last of them is x30. So the
 * return address stands just where x86-64 has it, and the runtime walks both kinds of frame alike.
 * A leaf that needs no memory has no frame; its size is then 0, and the trap routine makes up for
 * that. */
#include "codegen/arm64/emit.h"
#include "codegen/convention.h"
#include "codegen/unwinding.h"

enum { WORD = 8, PAIR = 2 * WORD, MOST_SAVED = 12 };

/* ---- The frame ---- */

/* From the lowest address up. ZR fills the first place if their number is odd. */
typedef struct saved_list {
    uint8_t items[MOST_SAVED];
    uint32_t count;
} saved_list;

static saved_list list_saved(const emitter *e)
{
    saved_list list = {{ZR}, register_count(e->saved) % 2 == 0};
    for_each_bit (physical, e->saved | only(LR))
        list.items[list.count++] = (uint8_t)physical;
    return list;
}

void lay_out_frame(emitter *e)
{
    e->saved_offset = (uint32_t)align_up(lay_out_areas(e), STACK_ALIGNMENT);
    if (e->saved_offset == 0 && !e->saved && !e->fn->frame.makes_calls)
        return;
    e->incoming_offset = e->saved_offset + WORD * list_saved(e).count;
    e->as.code.frame_size = e->incoming_offset - WORD;
}

/* The pair from place `first` of the list on. */
static void put_saved_pair(emitter *e, arm64_opcode opcode, const saved_list *list, uint32_t first,
                           int32_t offset, pair_mode mode)
{
    put_word(&e->as,
             encode_pair((arm64_access){(uint16_t)opcode, WORD, list->items[first], SP, offset},
                         list->items[first + 1], mode));
}

/* Tells an unwinder of a move that is one instruction, and hides any other from it. */
static void move_stack_pointer(emitter *e, int32_t distance)
{
    if (arithmetic_bits((uint32_t)(distance < 0 ? -distance : distance)) == NO_ENCODING)
        note_frame(e, 0, FRAME_UNKNOWN);
    put_sum(&e->as, SP, SP, distance);
}

static void build_frame(emitter *e)
{
    saved_list list = list_saved(e);
    put_saved_pair(e, A64_STR, &list, 0, -(int32_t)(WORD * list.count), MOVE_THEN_PAIR);
    note_frame(e, WORD * list.count, 0);
    for (uint32_t i = 2; i < list.count; i += 2)
        put_saved_pair(e, A64_STR, &list, i, (int32_t)(WORD * i), PAIR_AT_OFFSET);
    move_stack_pointer(e, -(int32_t)e->saved_offset);
    note_whole_frame(e);
}

/* Also pops the function's arguments. */
static void tear_down(emitter *e)
{
    if (e->as.code.frame_size > 0) {
        saved_list list = list_saved(e);
        move_stack_pointer(e, (int32_t)e->saved_offset);
        note_frame(e, WORD * list.count, FRAME_SAVED);
        for (uint32_t i = list.count - 2; i > 0; i -= 2)
            put_saved_pair(e, A64_LDR, &list, i, (int32_t)(WORD * i), PAIR_AT_OFFSET);
        put_saved_pair(e, A64_LDR, &list, 0, (int32_t)(WORD * list.count), PAIR_THEN_MOVE);
        note_no_frame(e);
    }
    move_stack_pointer(e, (int32_t)e->popped_size);
    note_frame(e, -e->popped_size, 0);
}

static void reload(emitter *e, uint32_t physical)
{
    put_access(&e->as, A64_LDR, WORD, physical, SP,
               e->as.code.frame_size - target_saved_depth(e->saved, physical));
}

/* ---- The entry ---- */

void emit_frame_link(emitter *e)
{
    if (e->fn->frame.frame_pointer)
        put_sum(&e->as, X29, SP, (int32_t)(e->as.code.frame_size - WORD));
}

void emit_poll(emitter *e, uint32_t physical)
{
    put_access(&e->as, A64_LDR, WORD, X16, THREAD_REGISTER, offsetof(thread_words, stack_limit));
    put(&e->as, A64_SUBS_EXT, WORD, ZR, physical, X16, extension_bits(WHOLE_REGISTER, 0));
}

static void check_stack(emitter *e, uint32_t physical, uint32_t trap, value_id source)
{
    emit_poll(e, physical);
    put_branch(&e->as, encode_branch(IF_BELOW, 0, 0, 0), trap_stub(e, trap, source));
}

static void clear_locals(emitter *e, uint32_t size)
{
    enum { LONGEST_UNROLLED = 12 * PAIR, FARTHEST_PAIR = 512 };
    assembler *as = &e->as;
    arm64_access zeros = {A64_STR, WORD, ZR, SP, (int32_t)e->locals_offset};
    if (size <= LONGEST_UNROLLED && e->locals_offset + size <= FARTHEST_PAIR) {
        for (uint32_t done = 0; done < size; done += PAIR, zeros.offset += PAIR)
            put_word(as, encode_pair(zeros, ZR, PAIR_AT_OFFSET));
        return;
    }
    label again = new_labels(as, 1);
    put_sum(as, X17, SP, zeros.offset);
    put_constant(as, X16, size / PAIR);
    bind_label(as, again);
    put_word(as, encode_pair((arm64_access){A64_STR, WORD, ZR, X17, PAIR}, ZR, PAIR_THEN_MOVE));
    put(as, A64_SUB_IMM, 4, X16, X16, 0, arithmetic_bits(1));
    put_branch(as, encode_branch(IF_NOT_ZERO, 4, X16, 0), again);
}

/* A frame for which there is sure to be room is built first, which makes the trap an ordinary one.
 */
void emit_enter(emitter *e, const machine_instruction *ins)
{
    uint32_t size = e->as.code.frame_size;
    if (size > LARGEST_UNCOUNTED_FRAME) {
        put_sum(&e->as, X17, SP, -(int32_t)size);
        check_stack(e, X17, TRAP_ON_ENTRY, ins->source);
    }
    if (size > 0)
        build_frame(e);
    emit_frame_link(e);
    if (size <= LARGEST_UNCOUNTED_FRAME && checks_stack(e))
        check_stack(e, SP, WEFT_TRAP_STACK_EXHAUSTED, ins->source);
    if (ins->immediate > 0)
        clear_locals(e, (uint32_t)ins->immediate);
    const index_vector *references = &e->fn->frame.reference_spills;
    for (uint32_t i = 0; i < unmapped_spill_count(&e->fn->frame); i++)
        put_access(&e->as, A64_STR, WORD, ZR, SP, e->spills_offset + references->items[i]);
}

/* ---- Calls ---- */

static void transfer(emitter *e, arm64_opcode opcode, const machine_instruction *ins)
{
    assembler *as = &e->as;
    if (ins->flags & CALL_SETS_CONTEXT)
        put_copy(as, CONTEXT_REGISTER, convention.new_context, WORD);
    uint32_t callee = (uint32_t)ins->displacement;
    if (ins->flags & CALL_THROUGH_TARGET) {
        put_access(as, A64_LDR, WORD, X16, convention.call_target, 0);
        put(as, opcode, WORD, 0, X16, 0, 0);
    } else if (opcode == A64_BLR && e->savings && e->savings->call_veneers[callee] &&
               is_rare_block(e->fn, e->block)) {
        put_branch(as, CALL_WORD, e->savings->call_veneers[callee]);
    } else {
        emit_through_cell(e, opcode, REFERENCE_SYMBOL, callee);
    }
    as->code.calls_compiled_code = true;
}

void emit_context_reload(emitter *e)
{
    assert(e->saved & only(CONTEXT_REGISTER));
    reload(e, CONTEXT_REGISTER);
}

void emit_call(emitter *e, const machine_instruction *ins)
{
    const safepoint *point = safepoint_of(e, ins);
    for_each_bit (physical, point ? point->stale : 0)
        put_constant(&e->as, (uint32_t)physical, 0);
    if (calls_in_host_mode(e, ins))
        emit_routine_call(e, ROUTINE_HOST_FLOATS);
    if (!(ins->flags & CALL_TO_C)) {
        transfer(e, A64_BLR, ins);
    } else if (ins->immediate == 0) {
        emit_routine_call(e, ROUTINE_CALL_C);
    } else {
        put_constant(&e->as, X10, (uint32_t)ins->immediate);
        emit_routine_call(e, ROUTINE_CALL_C_WITH_STACK);
    }

    move_stack_pointer(e, -(int32_t)note_return(e, ins, point));
    note_whole_frame(e);
    if (calls_in_host_mode(e, ins))
        emit_routine_call(e, ROUTINE_STANDARD_FLOATS);
    if (ins->flags & CALL_RESTORES_CONTEXT)
        emit_context_reload(e);
}

/* ---- Leaving ---- */

void emit_return(emitter *e, const machine_instruction *ins)
{
    (void)ins;
    tear_down(e);
    put(&e->as, A64_RET, WORD, 0, LR, 0, 0);
    note_whole_frame(e);
}

/* The new arguments end where the old ones did. They may cover the frame, so what is wanted of that
 * is read first. */
void emit_tail_call(emitter *e, const machine_instruction *ins)
{
    assembler *as = &e->as;
    uint32_t new_size = (uint32_t)ins->immediate;
    if (new_size == 0) {
        tear_down(e);
    } else {
        uint32_t new_top = e->incoming_offset + e->popped_size - new_size;
        note_frame(e, 0, FRAME_UNKNOWN);
        for_each_bit (physical, e->saved | only(LR))
            reload(e, (uint32_t)physical);
        for (uint32_t offset = new_size; offset > 0; offset -= PAIR) {
            put_access(as, A64_LDR_V, PAIR, V31, SP, offset - PAIR);
            put_access(as, A64_STR_V, PAIR, V31, SP, new_top + offset - PAIR);
        }
        put_sum(as, SP, SP, (int32_t)new_top);
    }
    transfer(e, A64_BR, ins);
    note_whole_frame(e);
}
