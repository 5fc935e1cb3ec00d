/* Selects loads, stores, atomics and counters.
 *
 * An address is a base with either an offset or an index. The `scale` of an indexed one is twice
 * the index's extension, plus one if it is scaled by the size of the access. */
#include "codegen/arm64/select.h"
#include "ir/alias.h"
#include "ir/counters.h"
#include "weft/heap.h"

/* ---- Addresses ---- */

static bool scales_by(const selector *s, value_id index, uint32_t size)
{
    uint64_t count;
    return is_with_constant(s, index, WEFT_OP_SHL, &count) && count == lowest_bit(size) &&
           is_nearby(s, index);
}

static void add_index(selector *s, value_id index, uint32_t size, operand *memory)
{
    bool is_scaled = scales_by(s, index, size);
    if (is_scaled)
        index = definition(s, index)->operands[0];
    const instruction *ins = definition(s, index);
    extension kind = WHOLE_REGISTER;
    if (ins->op == WEFT_OP_EXTEND_S && is_nearby(s, index))
        kind = SIGNED_WORD;
    else if (ins->op == WEFT_OP_EXTEND_U && definition(s, ins->operands[0])->op == WEFT_OP_WRAP)
        kind = UNSIGNED_WORD;
    memory->index = kind == WHOLE_REGISTER ? use(s, index) : use_low(s, ins->operands[0]);
    memory->scale = (uint8_t)(2 * kind + is_scaled);
}

/* A sum that later accesses need for their offsets is used as it is, which lets them form pairs. */
static bool splits_sum(const selector *s, value_id address, const operand *memory)
{
    const instruction *sum = definition(s, address);
    return sum->op == WEFT_OP_ADD && memory->displacement == 0 && !s->values[address].is_wanted &&
           (is_nearby(s, address) || definition(s, sum->operands[1])->op == WEFT_OP_EXTEND_U);
}

operand address_of_access(selector *s, value_id access)
{
    const instruction *ins = definition(s, access);
    operand memory = start_address(s, access);
    if (memory.addressing != ADDRESS_REGISTERS)
        return memory;
    value_id address = strip_constants(s, ins->operands[0], &memory);
    if (!splits_sum(s, address, &memory)) {
        add_base(s, address, &memory);
        return memory;
    }
    uint32_t size = size_of_access(s->fn, ins);
    value_id base = definition(s, address)->operands[0];
    value_id index = definition(s, address)->operands[1];
    if (scales_by(s, base, size) || definition(s, base)->op == WEFT_OP_EXTEND_S)
        SWAP(base, index);
    memory.base = use(s, base);
    add_index(s, index, size, &memory);
    return memory;
}

/* ---- Loads and stores ---- */

void add_access(selector *s, arm64_opcode opcode, uint32_t size, virtual_register def,
                virtual_register stored, operand memory)
{
    add_with_flags(s, opcode, memory.may_fault ? fault_flags(s, memory.access) : 0, size, def,
                   stored, memory);
}

void add_load(selector *s, weft_type type, virtual_register def, operand memory)
{
    add_access(s, registers_for_type(type) == target.vectors ? A64_LDR_V : A64_LDR, type_size(type),
               def, NO_OPERAND, memory);
}

/* A zero comes from the zero register, and the bits of a float from the float's own. */
static void store_low_bytes(selector *s, operand memory, value_id value, uint32_t size)
{
    const instruction *ins = definition(s, value);
    uint64_t bits;
    if (is_constant(s, value, &bits) && bits == 0)
        add_access(s, A64_STR, size, NO_OPERAND, NO_OPERAND, memory);
    else if ((ins->op == WEFT_OP_F32_BITS || ins->op == WEFT_OP_F64_BITS) && size >= 4 &&
             is_exclusive(s, value))
        add_access(s, A64_STR_V, size, NO_OPERAND, use(s, ins->operands[0]), memory);
    else
        add_access(s, registers_for_type(ins->type) == target.vectors ? A64_STR_V : A64_STR, size,
                   NO_OPERAND, use_low(s, value), memory);
}

void add_store(selector *s, operand memory, value_id value)
{
    store_low_bytes(s, memory, value, type_size(type_of(s->fn, value)));
}

void select_load(selector *s, const instruction *ins)
{
    bool is_signed =
        ins->op == WEFT_OP_LOAD8_S || ins->op == WEFT_OP_LOAD16_S || ins->op == WEFT_OP_LOAD32_S;
    operand memory = address_of_access(s, s->current);
    uint32_t size = size_of_access(s->fn, ins);
    if (ins->op == WEFT_OP_LOAD) {
        add_load(s, ins->type, s->current, memory);
    } else if (ins->type != WEFT_V128) {
        add_access(s,
                   !is_signed              ? A64_LDR
                   : ins->type == WEFT_I64 ? A64_LDRS_X
                                           : A64_LDRS_W,
                   size, s->current, NO_OPERAND, memory);
    } else {
        virtual_register lanes = temporary(s, WEFT_V128);
        add_access(s, A64_LDR_V, size, lanes, NO_OPERAND, memory);
        for (uint32_t lane_size = size / 4; lane_size < 4; lane_size *= 2)
            lanes = compute(
                s, lane_size, WEFT_V128,
                ROW(is_signed ? A64_SSHLL : A64_USHLL, {lanes}, lane_shift_bits(lane_size, 0)));
        define_current(s);
    }
}

void select_store(selector *s, const instruction *ins)
{
    value_id value = ins->operands[1];
    uint32_t size = size_of_access(s->fn, ins);
    if (ins->op == WEFT_OP_STORE || type_of(s->fn, value) != WEFT_V128) {
        store_low_bytes(s, address_of_access(s, s->current), value, size);
        return;
    }
    virtual_register lanes = use(s, value);
    for (uint32_t lane_size = 2; lane_size >= size / 4; lane_size /= 2)
        lanes = compute(s, lane_size, WEFT_V128, ROW(A64_XTN, {lanes}));
    add_access(s, A64_STR_V, size, NO_OPERAND, lanes, address_of_access(s, s->current));
}

void select_masked(selector *s, const instruction *ins)
{
    value_id mask = ins->operands[operations[ins->op].operand_count - 1];
    operand lanes = {.base = use(s, ins->operands[0])};
    virtual_register active = is_filled_with(s->fn, mask, UINT8_MAX) ? NO_OPERAND : use(s, mask);
    if (ins->op == WEFT_OP_STORE_MASKED) {
        lanes.value = use(s, ins->operands[1]);
        add_with_flags(s, A64_STORE_LANES, 0, VECTOR_SIZE, NO_OPERAND, active, lanes);
        return;
    }
    if (ins->op == WEFT_OP_GATHER)
        lanes.index = use(s, ins->operands[1]);
    add_with_flags(s, A64_LOAD_LANES, EARLY_DEF, VECTOR_SIZE, s->current, active, lanes);
}

/* Sets the card of the place, as weft_heap_note_store does. */
void select_barrier(selector *s, const instruction *ins)
{
    virtual_register card =
        compute(s, 4, WEFT_I32,
                ROW(A64_UBFM, {use(s, ins->operands[1])}, bitfield_bits(WEFT_CARD_SHIFT, 31)));
    operand place = {.addressing = ADDRESS_REGISTERS, .displacement = WEFT_CARDS_OFFSET};
    place.base = compute(s, 8, WEFT_I64, ROW(A64_ADD, {use(s, ins->operands[0]), card}));
    add_access(s, A64_STR, 1, NO_OPERAND, scalar_register(s, WEFT_I32, 1), place);
}

/* ---- Atomics ----
 *
 * These are the instructions to which Arm maps C11's sequentially consistent atomics. A load that
 * acquires is ordered after any earlier store that releases, so together they have one total order.
 * An exchange whose result goes to the zero register would not count as acquiring, so each has a
 * register for it. All are aligned, so none can fault after writing a part. */

void select_atomic(selector *s, const instruction *ins)
{
    if (ins->op == WEFT_OP_FENCE) {
        add_bare(s, A64_DMB);
        return;
    }
    weft_type type = ins->op == WEFT_OP_ATOMIC_STORE ? type_of(s->fn, ins->operands[1]) : ins->type;
    virtual_register address = use(s, ins->operands[0]);
    virtual_register given =
        ins->op == WEFT_OP_ATOMIC_LOAD ? NO_OPERAND : use_low(s, ins->operands[1]);
    recipe row = ROW(ins->op == WEFT_OP_ATOMIC_ADD ? A64_LDADDAL : A64_SWPAL, {address, given});
    if (ins->op == WEFT_OP_ATOMIC_LOAD)
        row = ROW(A64_LDAR, {address});
    else if (ins->op == WEFT_OP_ATOMIC_STORE)
        row = ROW(A64_STLR, {NO_OPERAND, given, address});
    else if (ins->op == WEFT_OP_ATOMIC_COMPARE_SWAP)
        row = ROW(A64_CASAL, {given, use_low(s, ins->operands[2]), address});

    machine_instruction *made =
        add_row(s, type_size(type), ins->type == TYPE_NONE ? NO_OPERAND : s->current, row);
    made->flags |=
        (row.opcode == A64_CASAL ? EARLY_DEF : 0) | (ins->access & WEFT_MAY_FAULT ? MAY_FAULT : 0);
}

/* ---- What the runtime shares with compiled code ----
 *
 * These accesses are plain ones. Counters may lose counts. The stack limit and an assumption's byte
 * are flags that need only be seen in the end, and no data is read on the strength of either. */

uint32_t add_count(selector *s, uint32_t offset, int32_t amount)
{
    machine_instruction *count = add_bare(s, A64_COUNT);
    count->displacement = (int32_t)offset;
    count->immediate = amount;
    return IF_NEGATIVE;
}

void select_count_target(selector *s, const instruction *ins)
{
    virtual_register callee = use(s, ins->operands[0]);
    virtual_register table = temporary(s, WEFT_I64);
    add_address(s, table,
                (operand){.addressing = ADDRESS_COUNTERS, .displacement = (int32_t)ins->immediate});
    virtual_register index =
        compute(s, 4, WEFT_I32,
                ROW(A64_UBFM, {callee},
                    bitfield_bits(TARGET_INDEX_SHIFT,
                                  TARGET_INDEX_SHIFT + lowest_bit(TARGET_TABLE_SIZE) - 1)));
    operand entry = {.addressing = ADDRESS_REGISTERS,
                     .displacement = offsetof(struct target_count, count)};
    entry.base = compute(s, 8, WEFT_I64,
                         ROW(A64_ADD, {table, index},
                             shift_bits(SHIFT_LEFT, lowest_bit(sizeof(struct target_count)))));

    virtual_register count = temporary(s, WEFT_I32);
    add_load(s, WEFT_I32, count, entry);
    add_access(s, A64_STR, 4, NO_OPERAND,
               compute(s, 4, WEFT_I32, ROW(A64_ADD_IMM, {count}, arithmetic_bits(1))), entry);
    entry.displacement = offsetof(struct target_count, target);
    add_access(s, A64_STR, 4, NO_OPERAND, callee, entry);
}

void select_assumption(selector *s, const instruction *ins)
{
    add_access(s, A64_LDR, 1, s->current, NO_OPERAND,
               (operand){.addressing = ADDRESS_REGISTERS,
                         .base = scalar_register(s, WEFT_I64, constant_bits(ins))});
}

void add_poll(selector *s)
{
    add_bare(s, A64_POLL);
    add_trap_if(s, IF_BELOW, WEFT_TRAP_STACK_EXHAUSTED);
}
