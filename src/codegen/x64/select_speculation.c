/* Selects counters, polls and the reading of assumptions. */
#include "codegen/x64/select.h"
#include "ir/counters.h"

static operand counter_at(uint32_t offset)
{
    return (operand){.addressing = ADDRESS_COUNTERS, .displacement = (int32_t)offset};
}

static void add_to(selector *s, operand counter, uint32_t size, int32_t amount)
{
    add(s, X64_ADD_IMM, size, NO_OPERAND, NO_OPERAND, counter)->immediate = amount;
}

void select_count_target(selector *s, const instruction *ins)
{
    enum { ENTRY_SHIFT = 3 };
    _Static_assert(sizeof(struct target_count) == 1 << ENTRY_SHIFT, "an index is scaled");
    virtual_register callee = use(s, ins->operands[0]);
    virtual_register shifted =
        compute(s, X64_RORX, 4, WEFT_I32, NO_OPERAND, callee, TARGET_INDEX_SHIFT);
    operand entry = {
        .addressing = ADDRESS_REGISTERS,
        .index = compute(s, X64_AND_IMM, 4, WEFT_I32, shifted, NO_OPERAND, TARGET_TABLE_SIZE - 1),
        .scale = ENTRY_SHIFT,
        .base = temporary(s, WEFT_I64),
    };
    add(s, X64_LEA, 8, entry.base, NO_OPERAND, counter_at(ins->immediate));
    add(s, X64_MOV_STORE, 4, NO_OPERAND, callee, entry);
    entry.displacement = offsetof(struct target_count, count);
    add_to(s, entry, 4, 1);
}

uint32_t add_count(selector *s, uint32_t offset, int32_t amount)
{
    add_to(s, counter_at(offset), 8, amount);
    return IF_SIGN;
}

void select_assumption(selector *s, const instruction *ins)
{
    operand byte = {.addressing = ADDRESS_REGISTERS,
                    .base = scalar_register(s, WEFT_I64, constant_bits(ins))};
    add(s, X64_MOVZX_8, 4, s->current, NO_OPERAND, byte);
}

void add_poll(selector *s)
{
    add_bare(s, X64_POLL);
    add_trap_if(s, IF_BELOW, WEFT_TRAP_STACK_EXHAUSTED);
}
