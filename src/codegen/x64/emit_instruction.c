/* Emits moves, the rows of the instruction table, and the few sequences that stand for one. */
#include "codegen/x64/emit.h"

enum { WORD = 8 };

/* ---- Operands ---- */

static rm_target at_location(emitter *e, location place)
{
    if (location_kind_of(place) == LOCATION_SLOT)
        return at_stack(e->spills_offset + location_number(place));
    if (location_kind_of(place) != LOCATION_CONSTANT)
        return at_register(physical_of(place));
    return at_reference(REFERENCE_CODE, literal_label(e, place));
}

static uint8_t address_register(location place)
{
    return place == NO_OPERAND ? NO_REGISTER : (uint8_t)physical_of(place);
}

static rm_target second_operand(emitter *e, const machine_instruction *ins)
{
    uint32_t offset = (uint32_t)ins->displacement;
    rm_operand rm = {RM_MEMORY, RSP, address_register(ins->uses[USE_INDEX]), ins->scale, 0};
    switch (ins->addressing) {
    case ADDRESS_NONE:
        return at_location(e, ins->uses[USE_SECOND]);
    case ADDRESS_THREAD:
        return at_reference(REFERENCE_THREAD, offset);
    case ADDRESS_COUNTERS:
        return at_reference(REFERENCE_COUNTERS, offset);
    case ADDRESS_REGISTERS:
        rm.base = address_register(ins->uses[USE_BASE]);
        break;
    default:
        offset = offset_in_frame(e, ins->addressing, offset);
    }
    rm.displacement = (int32_t)offset;
    return (rm_target){.rm = rm};
}

/* ---- Moves, none of which changes the flags unless it may ---- */

static void copy_register(emitter *e, uint32_t to, uint32_t from, uint32_t size)
{
    if (to == from)
        return;
    if (to < XMM0 && from >= XMM0)
        put_with_register(&e->as, X64_VMOVD_OUT, size, from, at_register(to));
    else
        put_with_register(&e->as,
                          to < XMM0     ? X64_MOV
                          : from < XMM0 ? X64_VMOVD
                                        : X64_VMOVUPS,
                          MAX(size, 4), to, at_register(from));
}

static const machine_instruction *next_work(const emitter *e, const machine_instruction *ins)
{
    do
        ins++;
    while (ins + 1 < e->block_end && ins->opcode == MACHINE_MOVE);
    return ins;
}

static void load_integer(emitter *e, const machine_instruction *ins, uint32_t to, uint64_t bits)
{
    enum { MOVE_IMMEDIATE = 0xb8 };
    /* Looking far ahead for each of many constants would take quadratic time. */
    bool may_change_flags = ins[1].opcode != MACHINE_MOVE
                                ? !(ins[1].flags & READS_FLAGS)
                                : ins[2].opcode != MACHINE_MOVE && !(ins[2].flags & READS_FLAGS);
    if (bits == 0 && may_change_flags) {
        put_with_register(&e->as, X64_XOR, 4, to, at_register(to));
    } else if (bits > UINT32_MAX && (int64_t)bits == (int32_t)bits) {
        put_with_immediate(&e->as, X64_MOV_IMM, WORD, at_register(to), (int32_t)bits);
    } else {
        uint32_t size = bits > UINT32_MAX ? WORD : 4;
        put_in_opcode(&e->as, 0, MOVE_IMMEDIATE, size, to);
        put_number(&e->as, bits, size);
    }
}

/* Returns false if the constant must be read from memory. */
static bool make_constant(emitter *e, const machine_instruction *ins)
{
    const machine_constant *constant = constant_at(e, ins->uses[0]);
    uint64_t halves[4];
    memcpy(halves, constant->bits.bytes, sizeof halves);
    if (constant->reference != REFERENCE_NONE || (halves[1] | halves[2] | halves[3]) != 0)
        return false;
    if (location_kind_of(ins->def) == LOCATION_SLOT) {
        if (ins->size != WORD || (int64_t)halves[0] != (int32_t)halves[0])
            return false;
        put_with_immediate(&e->as, X64_MOV_IMM, WORD, at_location(e, ins->def), (int32_t)halves[0]);
        return true;
    }

    uint8_t to = (uint8_t)physical_of(ins->def);
    if (to < XMM0)
        load_integer(e, ins, to, halves[0]);
    else if (halves[0] == 0)
        put_encoded(&e->as, X64_VXORPS, (x64_operands){.reg = to, .vvvv = to}, at_register(to));
    return to < XMM0 || halves[0] == 0;
}

/* Both instructions see the stack pointer as it was. */
static void copy_memory(emitter *e, rm_target to, rm_target from, uint32_t size)
{
    for (uint32_t done = 0; done < size; done += WORD) {
        put_with_register(&e->as, X64_PUSH, 4, 0, from);
        put_with_register(&e->as, X64_POP, 4, 0, to);
        from.rm.displacement += WORD;
        to.rm.displacement += WORD;
    }
}

static void emit_move(emitter *e, const machine_instruction *ins)
{
    location from = ins->uses[0];
    if (location_kind_of(from) == LOCATION_CONSTANT && make_constant(e, ins))
        return;
    bool is_store = location_kind_of(ins->def) != LOCATION_REGISTER;
    bool is_load = location_kind_of(from) != LOCATION_REGISTER;
    if (is_store && is_load) {
        copy_memory(e, at_location(e, ins->def), at_location(e, from), ins->size);
    } else if (is_store || is_load) {
        static const uint16_t opcodes[][2] = {{X64_MOV, X64_MOV_STORE},
                                              {X64_VMOVSS, X64_VMOVSS_STORE},
                                              {X64_VMOVUPS, X64_VMOVUPS_STORE}};
        uint32_t physical = physical_of(is_store ? from : ins->def);
        uint32_t row = physical < XMM0 ? 0 : ins->size <= WORD ? 1 : 2;
        put_with_register(&e->as, opcodes[row][is_store], ins->size, physical,
                          at_location(e, is_store ? ins->def : from));
    } else {
        copy_register(e, physical_of(ins->def), physical_of(from), ins->size);
    }
}

/* ---- Sequences ---- */

static void emit_sum(emitter *e, const machine_instruction *ins)
{
    uint32_t def = physical_of(ins->def);
    uint32_t first = physical_of(ins->uses[USE_FIRST]);
    location second = ins->uses[USE_SECOND];
    rm_target sum = {.rm = rm_memory(first, ins->immediate)};
    if (def == first && second == NO_OPERAND) {
        put_with_immediate(&e->as, X64_ADD_IMM, ins->size, at_register(def), ins->immediate);
    } else if (def == first) {
        put_with_register(&e->as, X64_ADD, ins->size, def, at_location(e, second));
    } else if (second == NO_OPERAND ||
               (location_kind_of(second) == LOCATION_REGISTER && second != ins->def)) {
        sum.rm.index = address_register(second);
        put_with_register(&e->as, X64_LEA, ins->size, def, sum);
    } else {
        if (second != ins->def)
            put_with_register(&e->as, X64_MOV, ins->size, def, at_location(e, second));
        put_with_register(&e->as, X64_ADD, ins->size, def, at_register(first));
    }
}

static void emit_set(emitter *e, const machine_instruction *ins)
{
    assembler *as = &e->as;
    uint32_t def = physical_of(ins->def);
    if (ins->condition < IF_FLOAT_EQUAL) {
        put_encoded(as, X64_SETO, (x64_operands){.condition = ins->condition}, at_register(def));
    } else {
        bool is_equality = ins->condition == IF_FLOAT_EQUAL;
        label done = new_labels(as, 1);
        put_with_immediate(as, X64_MOV_IMM, 4, at_register(def), !is_equality);
        put_jump(as, IF_PARITY, done);
        put_encoded(as, X64_SETO,
                    (x64_operands){.condition = is_equality ? IF_EQUAL : IF_NOT_EQUAL},
                    at_register(def));
        bind_label(as, done);
    }
    put_with_register(as, X64_MOVZX_8, 4, def, at_register(def));
}

static void emit_select(emitter *e, const machine_instruction *ins)
{
    bool is_negated = ins->def == ins->uses[USE_SECOND];
    uint8_t condition = ins->condition ^ is_negated;
    uint8_t def = (uint8_t)physical_of(ins->def);
    uint32_t other = physical_of(ins->uses[is_negated ? USE_FIRST : USE_SECOND]);
    if (!is_negated)
        copy_register(e, def, physical_of(ins->uses[USE_FIRST]), ins->size);
    if (def < XMM0) {
        put_encoded(&e->as, X64_CMOVO, (x64_operands){ins->size, condition, .reg = def},
                    at_register(other));
        return;
    }
    label done = new_labels(&e->as, 1);
    put_jump(&e->as, condition ^ 1U, done);
    copy_register(e, def, other, ins->size);
    bind_label(&e->as, done);
}

static void divide(assembler *as, x64_opcode opcode, uint32_t size)
{
    enum { SPREAD_SIGN = 0x99 };
    if (opcode == X64_IDIV)
        put_in_opcode(as, 0, SPREAD_SIGN, size, RAX);
    else
        put_with_register(as, X64_XOR, 4, RDX, at_register(RDX));
    put_with_register(as, opcode, size, 0, at_register(RCX));
}

/* Many CPUs take several times as long to divide eight bytes as four. */
static void divide_long(assembler *as, x64_opcode opcode)
{
    label large = new_labels(as, 2);
    label done = large + 1;
    put_with_register(as, X64_MOV, WORD, RDX, at_register(RAX));
    put_with_register(as, X64_OR, WORD, RDX, at_register(RCX));
    put_with_immediate(as, X64_SHR_IMM, WORD, at_register(RDX), 32);
    put_jump(as, IF_NOT_EQUAL, large);
    put_with_register(as, X64_DIV, 4, 0, at_register(RCX));
    put_jump(as, ALWAYS, done);
    bind_label(as, large);
    divide(as, opcode, WORD);
    bind_label(as, done);
}

/* The instruction destroys its mask, and keeps what `def` has in the lanes that it leaves out. */
static void emit_gather(emitter *e, const machine_instruction *ins)
{
    uint8_t def = (uint8_t)physical_of(ins->def);
    x64_operands under_mask = {.size = ins->size, .reg = XMM15, .vvvv = XMM15};
    if (ins->uses[USE_FIRST] == NO_OPERAND)
        put_encoded(&e->as, X64_VPCMPEQD, under_mask, at_register(XMM15));
    else
        copy_register(e, XMM15, physical_of(ins->uses[USE_FIRST]), ins->size);
    put_encoded(&e->as, X64_VPXOR, (x64_operands){.reg = def, .vvvv = def}, at_register(def));
    under_mask.reg = def;
    put_encoded(&e->as, X64_VPGATHERDD, under_mask, second_operand(e, ins));
}

static void emit_on_rcx(emitter *e, const machine_instruction *ins)
{
    x64_opcode opcode = (x64_opcode)ins->immediate;
    bool is_division = opcode == X64_DIV || opcode == X64_IDIV;
    note_fault(e, ins);
    if (is_division && ins->size == WORD)
        divide_long(&e->as, opcode);
    else if (is_division)
        divide(&e->as, opcode, ins->size);
    else if (opcode == X64_CMPXCHG)
        put_with_register(&e->as, opcode, ins->size, RCX, (rm_target){.rm = rm_memory(RDX, 0)});
    else
        put_with_register(&e->as, opcode, ins->size, 0,
                          at_register(opcode == X64_ROL_CL || opcode == X64_ROR_CL ? RAX : RCX));
}

/* Whether the instruction has left the zero flag as a test of its result would. */
static bool tests_its_result(const machine_instruction *ins)
{
    if (ins->opcode == X64_SUM)
        return ins->def == ins->uses[USE_FIRST];
    return ins->opcode >= X64_ADD && ins->opcode <= X64_XOR_STORE;
}

static void emit_test_of_register(emitter *e, const machine_instruction *ins)
{
    location tested = ins->uses[USE_SECOND];
    bool is_first_of_block = is_machine_terminator(ins[-1].opcode);
    uint32_t condition = next_work(e, ins)->condition;
    if (!is_first_of_block && ins[-1].def == tested && ins[-1].size == ins->size &&
        tests_its_result(ins - 1) && (condition == IF_EQUAL || condition == IF_NOT_EQUAL))
        return;
    put_with_register(&e->as, X64_TEST, ins->size, physical_of(tested),
                      at_register(physical_of(tested)));
}

/* ---- Rows ---- */

static void emit_row(emitter *e, const machine_instruction *ins)
{
    machine_instruction swapped;
    if (ins->flags & COMMUTES && ins->def == ins->uses[USE_SECOND]) {
        swapped = *ins;
        SWAP(swapped.uses[USE_FIRST], swapped.uses[USE_SECOND]);
        ins = &swapped;
    }
    uint8_t def = (uint8_t)location_number(ins->def);
    uint8_t first = (uint8_t)location_number(ins->uses[USE_FIRST]);
    bool is_on_ymm = ins->flags & ON_YMM;
    if (ins->flags & TWO_ADDRESS)
        copy_register(e, def, first, is_on_ymm ? sizeof(wide_datum) : ins->size);

    x64_form form = x64_encodings[ins->opcode].form;
    uint8_t third = (uint8_t)location_number(
        ins->uses[ins->addressing == ADDRESS_NONE ? USE_INDEX : USE_SECOND]);
    bool reads_reg =
        form == FORM_MR || form == FORM_V_MR || form == FORM_V_OUT || form == FORM_V_MVR;
    bool writes_rm = (form == FORM_UPDATE || form == FORM_V_OUT) && ins->def != NO_OPERAND;
    note_fault(e, ins);
    put_encoded(&e->as, ins->opcode,
                (x64_operands){.size = ins->size,
                               .reg = reads_reg ? first : def,
                               .vvvv = form == FORM_V_VM                            ? def
                                       : form == FORM_V_FUSED || form == FORM_V_MVR ? third
                                                                                    : first,
                               .is_on_ymm = is_on_ymm,
                               .immediate = form == FORM_V_BLEND ? third << 4 : ins->immediate},
                writes_rm ? at_register(def) : second_operand(e, ins));
}

const machine_instruction *emit_instruction(emitter *e, const machine_instruction *ins)
{
    enum { ESCAPE = 0x0f, BYTE_SWAP = 0xc8 };
    switch (ins->opcode) {
    case MACHINE_MOVE:
        emit_move(e, ins);
        break;
    case MACHINE_ENTER:
        emit_enter(e, ins);
        break;
    case MACHINE_CALL:
        clear_upper_halves(e);
        emit_call(e, ins);
        break;
    case MACHINE_RETURN:
        clear_upper_halves(e);
        emit_return(e, ins);
        break;
    case MACHINE_TAIL_CALL:
        clear_upper_halves(e);
        emit_tail_call(e, ins);
        break;
    case X64_SUM:
        emit_sum(e, ins);
        break;
    case X64_SET:
        emit_set(e, ins);
        break;
    case X64_SELECT:
        emit_select(e, ins);
        break;
    case X64_BYTE_SWAP:
        copy_register(e, physical_of(ins->def), physical_of(ins->uses[USE_FIRST]), ins->size);
        put_in_opcode(&e->as, ESCAPE, BYTE_SWAP, ins->size, physical_of(ins->def));
        break;
    case X64_ON_RCX:
        emit_on_rcx(e, ins);
        break;
    case X64_GATHER:
        emit_gather(e, ins);
        break;
    case X64_MOV:
    case X64_VMOVUPS:
        if (ins->addressing != ADDRESS_NONE || ins->def != ins->uses[USE_SECOND] ||
            (ins->opcode == X64_MOV && ins->size < WORD))
            emit_row(e, ins);
        break;
    case X64_FENCE:
        PUT(&e->as, ESCAPE, 0xae, 0xf0); /* mfence */
        break;
    case X64_POLL:
        emit_poll(e, RSP);
        break;
    default:
        if (ins->opcode == X64_CMP_IMM && ins->immediate == 0 &&
            location_kind_of(ins->uses[USE_SECOND]) == LOCATION_REGISTER)
            emit_test_of_register(e, ins);
        else
            emit_row(e, ins);
    }
    return ins;
}
