/* Selects counters, patch points and the exception that a handler receives. */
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

static void select_count_target(selector *s, const instruction *ins)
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

void select_speculation(selector *s, const instruction *ins)
{
    switch (ins->op) {
    case WEFT_OP_EXCEPTION:
        add_load(s, ins->type, s->current,
                 (operand){.addressing = ADDRESS_THREAD,
                           .displacement = offsetof(thread_words, exception)});
        break;
    case WEFT_OP_ASSUME:
        add(s, X64_MOVZX_8, 4, s->current, NO_OPERAND,
            (operand){.addressing = ADDRESS_REGISTERS,
                      .base = scalar_register(s, WEFT_I64, constant_bits(ins))});
        break;
    case WEFT_OP_COUNT:
        add_to(s, counter_at(ins->immediate), 8, 1);
        break;
    case WEFT_OP_TICK:
        add_to(s, counter_at(ins->immediate), 8, -1);
        add_set(s, s->current, IF_SIGN);
        break;
    default:
        select_count_target(s, ins);
    }
}

/* Nothing between the question and the branch can have changed the answer. */
static bool is_patch_point(const selector *s, value_id assume)
{
    if (!is_nearby(s, assume))
        return false;
    for (value_id value = assume; value < s->current; value++)
        if (op_is(definition(s, value)->op, IS_CALL | IS_ATOMIC))
            return false;
    return true;
}

bool select_speculative_branch(selector *s, const instruction *branch)
{
    value_id condition = branch->operands[0];
    const instruction *ins = definition(s, condition);
    if (ins->op == WEFT_OP_ASSUME && is_patch_point(s, condition)) {
        add(s, MACHINE_PATCH_POINT, 0, NO_OPERAND, NO_OPERAND, in_register(NO_OPERAND))->immediate =
            (int32_t)condition;
        return true;
    }
    if (ins->op != WEFT_OP_TICK || !is_exclusive(s, condition))
        return false;
    s->values[condition].is_covered = true;
    add_to(s, counter_at(ins->immediate), 8, -1);
    machine_instruction *jump =
        add(s, MACHINE_BRANCH, 0, NO_OPERAND, NO_OPERAND, in_register(NO_OPERAND));
    jump->condition = IF_SIGN;
    jump->flags |= READS_FLAGS;
    return true;
}
