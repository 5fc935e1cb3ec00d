/* Emits the rows of the instruction table, and the few sequences that stand for one. */
#include "codegen/arm64/emit.h"

enum { WORD = 8, LANE_SIZE = 4, VECTOR_SIZE = 16 };

static void emit_row(emitter *e, const machine_instruction *ins)
{
    const location *uses = ins->uses;
    uint32_t def = register_or_zero(ins->def);
    if (ins->flags & TWO_ADDRESS)
        put_copy(&e->as, def, physical_of(*uses++), VECTOR_SIZE);
    arm64_operands operands = {(uint8_t)def, (uint8_t)register_or_zero(uses[0]),
                               (uint8_t)register_or_zero(uses[1]),
                               (uint8_t)register_or_zero(uses[2]), (uint32_t)ins->immediate};
    note_fault(e, ins);
    put_word(&e->as, arm64_encode(ins->opcode, ins->size, operands));
}

/* These two name their registers in another order than that of the fields. */
static void emit_atomic_write(emitter *e, const machine_instruction *ins)
{
    uint32_t compared = ins->opcode == A64_CASAL ? physical_of(ins->def) : 0;
    if (ins->opcode == A64_CASAL)
        put_copy(&e->as, compared, physical_of(ins->uses[USE_FIRST]), ins->size);
    note_fault(e, ins);
    put(&e->as, ins->opcode, ins->size, register_or_zero(ins->uses[USE_SECOND]),
        physical_of(ins->uses[USE_BASE]), compared, 0);
}

static void emit_address(emitter *e, const machine_instruction *ins)
{
    uint32_t def = physical_of(ins->def);
    uint32_t offset = (uint32_t)ins->displacement;
    if (ins->addressing != ADDRESS_COUNTERS) {
        put_sum(&e->as, def, SP, (int32_t)offset_in_frame(e, ins->addressing, offset));
        return;
    }
    put_page(&e->as, REFERENCE_COUNTERS, offset);
    add_relocation(&e->as, code_offset(&e->as), RELOCATE_BYTE_IN_PAGE, REFERENCE_COUNTERS, offset);
    put(&e->as, A64_ADD_IMM, WORD, def, X16, 0, 0);
}

static void emit_count(emitter *e, const machine_instruction *ins)
{
    uint32_t offset = (uint32_t)ins->displacement;
    bool falls = ins->immediate < 0;
    put_page(&e->as, REFERENCE_COUNTERS, offset);
    put_in_page(&e->as, A64_LDR, X17, REFERENCE_COUNTERS, offset);
    put(&e->as, falls ? A64_SUBS_IMM : A64_ADDS_IMM, WORD, X17, X17, 0,
        arithmetic_bits((uint32_t)(falls ? -ins->immediate : ins->immediate)));
    put_in_page(&e->as, A64_STR, X17, REFERENCE_COUNTERS, offset);
}

static void emit_vector_choice(emitter *e, const machine_instruction *ins)
{
    label done = new_labels(&e->as, 1);
    put_copy(&e->as, physical_of(ins->def), physical_of(ins->uses[USE_FIRST]), VECTOR_SIZE);
    put_branch(&e->as, encode_branch(ins->condition ^ 1U, 0, 0, 0), done);
    put_copy(&e->as, physical_of(ins->def), physical_of(ins->uses[USE_SECOND]), VECTOR_SIZE);
    bind_label(&e->as, done);
}

static void emit_lane_access(emitter *e, const machine_instruction *ins, uint32_t lane)
{
    assembler *as = &e->as;
    uint32_t named = lane_bits(LANE_SIZE, lane);
    arm64_access access = {A64_LDR, LANE_SIZE, X17, (uint8_t)physical_of(ins->uses[USE_BASE]),
                           (int32_t)(LANE_SIZE * lane)};
    if (ins->opcode == A64_STORE_LANES) {
        access.opcode = A64_STR;
        put(as, A64_UMOV, LANE_SIZE, X17, physical_of(ins->uses[USE_SECOND]), 0, named);
    }
    if (ins->uses[USE_INDEX]) {
        put(as, A64_UMOV, LANE_SIZE, X16, physical_of(ins->uses[USE_INDEX]), 0, named);
        put_word(as, encode_indexed_access(access, X16, SIGNED_WORD, false));
    } else {
        put_word(as, encode_access(access));
    }
    if (ins->opcode == A64_LOAD_LANES)
        put(as, A64_INS, LANE_SIZE, physical_of(ins->def), X17, 0, named);
}

/* NEON has no masks, so each lane has a branch around its access. */
static void emit_lanes(emitter *e, const machine_instruction *ins)
{
    assembler *as = &e->as;
    if (ins->def)
        put(as, A64_MOVI, VECTOR_SIZE, physical_of(ins->def), 0, 0, byte_bits(0));
    for (uint32_t lane = 0; lane < VECTOR_SIZE / LANE_SIZE; lane++) {
        label done = new_labels(as, 1);
        if (ins->uses[USE_FIRST]) {
            put(as, A64_UMOV, LANE_SIZE, X16, physical_of(ins->uses[USE_FIRST]), 0,
                lane_bits(LANE_SIZE, lane));
            put_branch(as, encode_branch(IF_BIT_CLEAR, LANE_SIZE, X16, 8 * LANE_SIZE - 1), done);
        }
        emit_lane_access(e, ins, lane);
        bind_label(as, done);
    }
}

const machine_instruction *emit_instruction(emitter *e, const machine_instruction *ins)
{
    static void (*const sequences[])(emitter *, const machine_instruction *) = {
        [MACHINE_ENTER] = emit_enter,
        [MACHINE_CALL] = emit_call,
        [MACHINE_RETURN] = emit_return,
        [MACHINE_TAIL_CALL] = emit_tail_call,
        [A64_STLR] = emit_atomic_write,
        [A64_CASAL] = emit_atomic_write,
        [A64_ADDRESS] = emit_address,
        [A64_COUNT] = emit_count,
        [A64_CHOOSE_VECTOR] = emit_vector_choice,
        [A64_LOAD_LANES] = emit_lanes,
        [A64_STORE_LANES] = emit_lanes,
    };
    if (ins->opcode == MACHINE_MOVE)
        return emit_move(e, ins);
    if (sequences[ins->opcode])
        sequences[ins->opcode](e, ins);
    else if (ins->opcode == A64_POLL)
        emit_poll(e, SP);
    else if (arm64_encodings[ins->opcode].sizing == BYTES)
        return emit_access(e, ins);
    else if (!e->savings || !e->savings->is_repeated[ins - e->fn->code.items])
        emit_row(e, ins);
    return ins;
}
