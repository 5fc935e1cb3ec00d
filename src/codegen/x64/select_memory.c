/* Selects loads, stores and atomics. */
#include "codegen/x64/select.h"
#include "weft/heap.h"

/* ---- Loads and stores ---- */

void add_load(selector *s, weft_type type, virtual_register def, operand memory)
{
    uint32_t opcode = is_vector_type(type)                         ? X64_VMOVUPS
                      : registers_for_type(type) == target.vectors ? X64_VMOVSS
                                                                   : X64_MOV;
    add(s, opcode, type_size(type), def, NO_OPERAND, memory);
}

void select_load(selector *s, const instruction *load)
{
    static const struct {
        uint16_t opcode;
        bool is_signed;
    } narrow[] = {
        [WEFT_OP_LOAD8_S] = {X64_MOVSX_8, true},   [WEFT_OP_LOAD8_U] = {X64_MOVZX_8, false},
        [WEFT_OP_LOAD16_S] = {X64_MOVSX_16, true}, [WEFT_OP_LOAD16_U] = {X64_MOVZX_16, false},
        [WEFT_OP_LOAD32_S] = {X64_MOVSXD, true},   [WEFT_OP_LOAD32_U] = {X64_MOV, false},
    };
    if (load->op == WEFT_OP_LOAD || !op_is(load->op, IS_LOAD))
        add_load(s, load->type, s->current, address_of_access(s, s->current));
    else if (is_vector_type(load->type))
        select_widening_load(s, load);
    else
        add(s, narrow[load->op].opcode, narrow[load->op].is_signed ? type_size(load->type) : 4,
            s->current, NO_OPERAND, address_of_access(s, s->current));
}

static void add_integer_store(selector *s, operand memory, value_id value, uint32_t size)
{
    /* An immediate of two bytes would stall the CPU's decoder. */
    int32_t immediate;
    if (size != 2 && is_immediate(s, value, &immediate))
        add(s, X64_MOV_IMM, size, NO_OPERAND, NO_OPERAND, memory)->immediate = immediate;
    else
        add(s, X64_MOV_STORE, size, NO_OPERAND, use_low(s, value), memory);
}

void add_store(selector *s, operand memory, value_id value)
{
    uint32_t type = type_of(s->fn, value);
    if (registers_for_type(type) == target.integers)
        add_integer_store(s, memory, value, type_size(type));
    else
        add(s, is_vector_type(type) ? X64_VMOVUPS_STORE : X64_VMOVSS_STORE, type_size(type),
            NO_OPERAND, use(s, value), memory);
}

static bool reads_same_memory(const selector *s, value_id value, const instruction *store,
                              uint32_t size)
{
    const instruction *load = definition(s, value);
    return can_fold_load(s, value) && load->operands[0] == store->operands[0] &&
           load->offset == store->offset && access_size(load->op, load->type) == size &&
           !((load->access ^ store->access) & WEFT_MAY_FAULT);
}

/* A load, an operation and a store back, as one instruction. */
static bool select_update(selector *s, const instruction *store, uint32_t size)
{
    static const uint16_t updates[][3] = {
        {WEFT_OP_ADD, X64_ADD_STORE, X64_ADD_IMM}, {WEFT_OP_SUB, X64_SUB_STORE, X64_SUB_IMM},
        {WEFT_OP_AND, X64_AND_STORE, X64_AND_IMM}, {WEFT_OP_OR, X64_OR_STORE, X64_OR_IMM},
        {WEFT_OP_XOR, X64_XOR_STORE, X64_XOR_IMM},
    };
    const instruction *change = definition(s, store->operands[1]);
    uint32_t row = 0;
    while (row < COUNT_OF(updates) && updates[row][0] != change->op)
        row++;
    if (row == COUNT_OF(updates) || size == 2 || !is_exclusive(s, store->operands[1]))
        return false;

    value_id load = change->operands[0];
    value_id other = change->operands[1];
    if (op_is(change->op, IS_COMMUTATIVE) && reads_same_memory(s, other, store, size))
        SWAP(load, other);
    if (!reads_same_memory(s, load, store, size))
        return false;

    operand memory = fold_load(s, load);
    int32_t immediate;
    if (is_immediate(s, other, &immediate))
        add(s, updates[row][2], size, NO_OPERAND, NO_OPERAND, memory)->immediate = immediate;
    else
        add(s, updates[row][1], size, NO_OPERAND, use_low(s, other), memory);
    return true;
}

void select_store(selector *s, const instruction *store)
{
    value_id value = store->operands[1];
    uint32_t size = access_size(store->op, type_of(s->fn, value));
    if (select_update(s, store, size))
        return;
    if (store->op == WEFT_OP_STORE)
        add_store(s, address_of_access(s, s->current), value);
    else if (is_vector_type(type_of(s->fn, value)))
        select_narrowing_store(s, store);
    else
        add_integer_store(s, address_of_access(s, s->current), value, size);
}

void select_masked(selector *s, const instruction *ins)
{
    value_id mask = ins->operands[operations[ins->op].operand_count - 1];
    uint32_t size = type_size(type_of(s->fn, mask));
    if (ins->op == WEFT_OP_GATHER) {
        operand lanes = {.addressing = ADDRESS_REGISTERS, .index = use(s, ins->operands[1])};
        lanes.base = use(s, strip_constants(s, ins->operands[0], &lanes));
        virtual_register active =
            is_filled_with(s->fn, mask, UINT8_MAX) ? NO_OPERAND : use(s, mask);
        add(s, X64_GATHER, size, s->current, active, lanes)->flags |= EARLY_DEF;
        return;
    }
    operand memory = address_of_access(s, s->current);
    if (ins->op == WEFT_OP_LOAD_MASKED) {
        add(s, X64_VPMASKMOVD, size, s->current, use(s, mask), memory);
    } else {
        add(s, X64_VPMASKMOVD_STORE, size, NO_OPERAND, use(s, ins->operands[1]), memory);
        add_third(s, use(s, mask));
    }
}

/* Sets the card of the place, as weft_heap_note_store does. */
void select_barrier(selector *s, const instruction *barrier)
{
    operand place = {.addressing = ADDRESS_REGISTERS};
    place.base = use(s, strip_constants(s, barrier->operands[1], &place));
    virtual_register low = temporary(s, WEFT_I32);
    add(s, X64_LEA, 4, low, NO_OPERAND, place);
    operand card = {.addressing = ADDRESS_REGISTERS, .displacement = WEFT_CARDS_OFFSET};
    card.index = compute(s, X64_SHR_IMM, 4, WEFT_I32, low, NO_OPERAND, WEFT_CARD_SHIFT);
    card.base = use(s, barrier->operands[0]);
    add(s, X64_MOV_IMM, 1, NO_OPERAND, NO_OPERAND, card)->immediate = 1;
}

/* ---- Atomics ---- */

static void select_exchange(selector *s, const instruction *ins)
{
    uint8_t type = type_of(s->fn, ins->operands[1]);
    virtual_register old = ins->type == TYPE_NONE ? temporary(s, type) : s->current;
    operand memory = address_of_access(s, s->current);
    add(s, ins->op == WEFT_OP_ATOMIC_ADD ? X64_XADD : X64_XCHG, type_size(type), old,
        use(s, ins->operands[1]), memory)
        ->flags |= EARLY_DEF;
}

static void select_compare_swap(selector *s, const instruction *ins)
{
    fixed_operand inputs[] = {{NO_OPERAND, RDX}, {NO_OPERAND, RAX}, {NO_OPERAND, RCX}};
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i].value = use(s, ins->operands[i]);
    machine_instruction *swap =
        add_on_rcx(s, X64_CMPXCHG, type_size(ins->type), inputs, COUNT_OF(inputs), s->current, RAX);
    if (ins->access & WEFT_MAY_FAULT)
        swap->flags |= MAY_FAULT;
}

void select_atomic(selector *s, const instruction *ins)
{
    if (ins->op == WEFT_OP_ATOMIC_LOAD)
        select_load(s, ins);
    else if (ins->op == WEFT_OP_FENCE)
        add_bare(s, X64_FENCE);
    else if (ins->op == WEFT_OP_ATOMIC_COMPARE_SWAP)
        select_compare_swap(s, ins);
    else
        select_exchange(s, ins);
}
