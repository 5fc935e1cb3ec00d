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

/* ---- Routines, whose cells lie beyond the reach of a call ---- */

static void go_to_routine(emitter *e, arm64_opcode opcode, uint32_t routine)
{
    put_page(&e->as, REFERENCE_ROUTINE, routine);
    put_in_page(&e->as, A64_LDR, X16, REFERENCE_ROUTINE, routine);
    put(&e->as, opcode, WORD, 0, X16, 0, 0);
}

/* The label after it is for a trap that has set x17 itself. */
static label veneer_of(emitter *e, uint32_t routine)
{
    if (!e->routine_labels[routine])
        e->routine_labels[routine] = new_labels(&e->as, 2);
    return e->routine_labels[routine];
}

void emit_routine_call(emitter *e, uint32_t routine)
{
    if (e->is_hot)
        go_to_routine(e, A64_BLR, routine);
    else
        put_branch(&e->as, CALL_WORD, veneer_of(e, routine));
}

/* The routine takes in x17 the return address of a function that has not stored it, or else 0. */
void emit_trap_call(emitter *e, uint32_t code)
{
    bool lacks_frame = code == TRAP_ON_ENTRY || e->as.code.frame_size == 0;
    if (lacks_frame)
        put_copy(&e->as, X17, LR, WORD);
    put_branch(&e->as, CALL_WORD, veneer_of(e, ROUTINE_TRAP) + lacks_frame);
}

void emit_veneers(emitter *e)
{
    note_frame(e, 0, FRAME_UNKNOWN);
    for (uint32_t routine = 0; routine < ROUTINE_COUNT; routine++) {
        if (!e->routine_labels[routine])
            continue;
        bind_label(&e->as, e->routine_labels[routine]);
        if (routine == ROUTINE_TRAP && e->as.code.frame_size > 0)
            put_constant(&e->as, X17, 0);
        bind_label(&e->as, e->routine_labels[routine] + 1);
        go_to_routine(e, A64_BR, routine);
    }
    if (code_offset(&e->as) >= (uint32_t)reach_of(JUMP_WORD))
        arena_exhausted(e->as.memory);
}
