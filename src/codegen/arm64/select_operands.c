/* Folds constants, shifts and extensions into the instructions that can take them. */
#include "codegen/arm64/select.h"

machine_instruction *add_row(selector *s, uint32_t size, virtual_register def, recipe row)
{
    bool is_tied = row.opcode < A64_ROW_LIMIT && arm64_encodings[row.opcode].form & IS_TIED;
    machine_instruction *ins =
        add_with_flags(s, row.opcode, is_tied ? TWO_ADDRESS : 0, size, def, row.uses[0],
                       (operand){.value = row.uses[1], .base = row.uses[2]});
    ins->immediate = (int32_t)row.bits;
    return ins;
}

virtual_register compute(selector *s, uint32_t size, weft_type type, recipe row)
{
    virtual_register result = temporary(s, type);
    add_row(s, size, result, row);
    return result;
}

bool is_constant(const selector *s, value_id value, uint64_t *bits)
{
    *bits = constant_bits(definition(s, value));
    return is_scalar_constant(definition(s, value));
}

bool is_with_constant(const selector *s, value_id value, weft_op op, uint64_t *bits)
{
    const instruction *ins = definition(s, value);
    return ins->op == op && is_constant(s, ins->operands[1], bits);
}

virtual_register use_or_zero(selector *s, value_id value)
{
    uint64_t bits;
    return is_constant(s, value, &bits) && bits == 0 ? NO_OPERAND : use_low(s, value);
}

void add_address(selector *s, virtual_register def, operand memory)
{
    add_with_flags(s, A64_ADDRESS, 0, 8, def, NO_OPERAND, memory);
}

void add_wrap(selector *s, virtual_register def, virtual_register word)
{
    add_row(s, 4, def, ROW(A64_ORR, {NO_OPERAND, word}));
}
