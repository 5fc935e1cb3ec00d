/* Emits jumps, patch points, dispatches, and the calls of the runtime's routines. */
#include "codegen/arm64/emit.h"

enum { WORD = 8, ENTRY_SIZE = 4 };

void emit_jump(emitter *e, label goal)
{
    put_branch(&e->as, JUMP_WORD, goal);
}

void emit_jump_if(emitter *e, const machine_instruction *ins, uint32_t condition, label goal)
{
    put_branch(
        &e->as,
        encode_branch(condition, ins->size, register_or_zero(ins->uses[USE_FIRST]), ins->scale),
        goal);
}

/* target_open_patch_point takes the jump out, and keeps it for later. */
void emit_patch_point(emitter *e, label goal, value_id assume)
{
    add_relocation(&e->as, code_offset(&e->as), RELOCATE_PATCH_POINT, REFERENCE_NONE, assume);
    emit_jump(e, goal);
}

void emit_dispatch(emitter *e, const machine_instruction *ins, label table, label otherwise)
{
    assembler *as = &e->as;
    uint32_t index = physical_of(ins->uses[USE_FIRST]);
    uint32_t base = physical_of(ins->def);
    uint32_t last = (uint32_t)ins->immediate - 1;
    if (arithmetic_bits(last) != NO_ENCODING) {
        put(as, A64_SUBS_IMM, 4, ZR, index, 0, arithmetic_bits(last));
    } else {
        put_constant(as, X16, last);
        put(as, A64_SUBS, 4, ZR, index, X16, 0);
    }
    put_branch(as, encode_branch(IF_ABOVE_EQUAL, 0, 0, 0), otherwise);
    put_reference(as, encode_address(base), table);
    put_word(as,
             encode_indexed_access((arm64_access){A64_LDRS_X, ENTRY_SIZE, X16, (uint8_t)base, 0},
                                   index, UNSIGNED_WORD, true));
    put(as, A64_ADD, WORD, X16, base, X16, 0);
    put(as, A64_BR, WORD, 0, X16, 0, 0);
}

/* The distance from the start of the table. */
void emit_table_entry(emitter *e, uint32_t index, label goal)
{
    add_label_use(&e->as, code_offset(&e->as), goal);
    put_word(&e->as, index * ENTRY_SIZE);
}

void emit_store_number(emitter *e, uint32_t offset, uint32_t number)
{
    put_constant(&e->as, X17, number);
    put_access(&e->as, A64_STR, WORD, X17, SP, offset);
}

/* ---- Cells, which lie beyond the reach of a call ---- */

void emit_through_cell(emitter *e, arm64_opcode opcode, reference_kind reference, uint32_t index)
{
    put_page(&e->as, reference, index);
    put_in_page(&e->as, A64_LDR, X16, reference, index);
    put(&e->as, opcode, WORD, 0, X16, 0, 0);
}

static label veneer_of(emitter *e, uint32_t routine)
{
    if (!e->routine_labels[routine])
        e->routine_labels[routine] = new_labels(&e->as, 1);
    return e->routine_labels[routine];
}

void emit_routine_call(emitter *e, uint32_t routine)
{
    if (e->is_hot && !is_rare_block(e->fn, e->block))
        emit_through_cell(e, A64_BLR, REFERENCE_ROUTINE, routine);
    else
        put_branch(&e->as, CALL_WORD, veneer_of(e, routine));
}

/* Many a function has only one trap, the check of its stack, which then needs no veneer. */
void emit_trap_call(emitter *e, uint32_t code)
{
    bool lacks_frame = code == TRAP_ON_ENTRY || e->as.code.frame_size == 0;
    uint32_t routine = lacks_frame ? ROUTINE_TRAP : ROUTINE_TRAP_IN_FRAME;
    if (lacks_frame)
        put_copy(&e->as, X17, LR, WORD);
    if (e->block == NO_BLOCK && e->stubs.count == 1 && !e->routine_labels[routine])
        emit_through_cell(e, A64_BLR, REFERENCE_ROUTINE, routine);
    else
        put_branch(&e->as, CALL_WORD, veneer_of(e, routine));
}

void emit_veneers(emitter *e)
{
    note_frame(e, 0, FRAME_UNKNOWN);
    for (uint32_t routine = 0; routine < ROUTINE_COUNT; routine++) {
        if (!e->routine_labels[routine])
            continue;
        bind_label(&e->as, e->routine_labels[routine]);
        emit_through_cell(e, A64_BR, REFERENCE_ROUTINE, routine);
    }
    for (uint32_t callee = 0; e->savings && callee < e->fn->source->symbols.count; callee++) {
        if (!e->savings->call_veneers[callee])
            continue;
        bind_label(&e->as, e->savings->call_veneers[callee]);
        emit_through_cell(e, A64_BR, REFERENCE_SYMBOL, callee);
    }
    if (code_offset(&e->as) >= (uint32_t)reach_of(JUMP_WORD))
        arena_exhausted(e->as.memory);
}
