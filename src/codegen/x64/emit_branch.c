/* Emits jumps, patch points, dispatches and the calls that trap. */
#include "codegen/x64/emit.h"

void emit_jump(emitter *e, label goal)
{
    put_jump(&e->as, ALWAYS, goal);
}

void emit_jump_if(emitter *e, const machine_instruction *ins, uint32_t condition, label goal)
{
    (void)ins;
    put_jump(&e->as, condition, goal);
}

/* A `test eax` whose immediate is the distance, so that changing one byte makes the jump. */
void emit_patch_point(emitter *e, label goal, value_id assume)
{
    enum { TEST_EAX = 0xa9, DISTANCE_SIZE = 4 };
    assembler *as = &e->as;
    add_relocation(as, code_offset(as), RELOCATE_PATCH_POINT, REFERENCE_NONE, assume);
    PUT(as, TEST_EAX);
    add_label_use(as, code_offset(as), goal);
    put_number(as, (uint64_t)-DISTANCE_SIZE, DISTANCE_SIZE);
}

void emit_dispatch(emitter *e, const machine_instruction *ins, label table, label otherwise)
{
    assembler *as = &e->as;
    uint8_t index = (uint8_t)physical_of(ins->uses[USE_FIRST]);
    uint8_t base = (uint8_t)physical_of(ins->def);
    put_with_immediate(as, X64_CMP_IMM, 4, at_register(index), ins->immediate - 1);
    put_jump(as, IF_ABOVE_EQUAL, otherwise);
    put_with_register(as, X64_LEA, 8, base, at_reference(REFERENCE_CODE, table));
    put_with_register(as, X64_JMP, 4, 0, (rm_target){.rm = {RM_MEMORY, base, index, 3, 0}});
}

void emit_table_entry(emitter *e, uint32_t index, label goal)
{
    (void)index;
    put_address(&e->as, REFERENCE_CODE, goal);
}

void emit_store_number(emitter *e, uint32_t offset, uint32_t number)
{
    put_with_immediate(&e->as, X64_MOV_IMM, 4, at_stack(offset), (int32_t)number);
}

void clear_upper_halves(emitter *e)
{
    if (e->fn->frame.has_wide_vectors)
        PUT(&e->as, 0xc5, 0xf8, 0x77); /* vzeroupper */
}

void emit_trap_call(emitter *e, uint32_t code)
{
    (void)code;
    clear_upper_halves(e);
    put_with_register(&e->as, X64_CALL, 4, 0, at_reference(REFERENCE_ROUTINE, ROUTINE_TRAP));
}

/* Every call reaches its cell by itself. */
void emit_veneers(emitter *e)
{
    (void)e;
}

/* Jumps and moves are short here, so sharing code would save little. */
void prepare_emission(emitter *e)
{
    (void)e;
}
