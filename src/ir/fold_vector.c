/* Algebraic rules for vectors. Most serve code under masks, where a mask is often a constant. */
#include "ir/fold.h"

static value_id fold_halves(const function *fn, const instruction *ins)
{
    const instruction *first = instruction_at(fn, ins->operands[0]);
    if (ins->op != WEFT_OP_V256_JOIN)
        return first->op == WEFT_OP_V256_JOIN ? first->operands[ins->op == WEFT_OP_V256_HIGH]
                                              : NO_VALUE;
    const instruction *second = instruction_at(fn, ins->operands[1]);
    bool is_whole = first->op == WEFT_OP_V256_LOW && second->op == WEFT_OP_V256_HIGH &&
                    first->operands[0] == second->operands[0];
    return is_whole ? first->operands[0] : NO_VALUE;
}

/* The operation gives its first operand if the second is `neutral`, and the second if that is the
 * opposite. */
static value_id fold_lattice(const function *fn, value_id x, value_id y, uint8_t neutral)
{
    if (x == y || is_filled_with(fn, y, neutral))
        return x;
    return is_filled_with(fn, y, (uint8_t)~neutral) ? y : NO_VALUE;
}

static value_id fold_difference(weft_builder *b, const instruction *ins)
{
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    if (x == y || is_filled_with(b->fn, y, UINT8_MAX))
        return build_constant(b, ins->type, 0);
    if (is_filled_with(b->fn, x, UINT8_MAX))
        return build_unary(b, WEFT_OP_V128_NOT, y);
    return is_filled_with(b->fn, x, 0) || is_filled_with(b->fn, y, 0) ? x : NO_VALUE;
}

value_id fold_vector(weft_builder *b, const instruction *ins)
{
    const function *fn = b->fn;
    value_id x = ins->operands[0];
    value_id y = ins->operands[1];
    switch (ins->op) {
    case WEFT_OP_V256_JOIN:
    case WEFT_OP_V256_LOW:
    case WEFT_OP_V256_HIGH:
        return fold_halves(fn, ins);
    case WEFT_OP_V128_NOT:
        return instruction_at(fn, x)->op == ins->op ? instruction_at(fn, x)->operands[0] : NO_VALUE;
    case WEFT_OP_V128_AND:
        if (instruction_at(fn, y)->op == WEFT_OP_V128_NOT)
            return build_binary(b, WEFT_OP_V128_ANDNOT, x, instruction_at(fn, y)->operands[0]);
        return fold_lattice(fn, x, y, UINT8_MAX);
    case WEFT_OP_V128_OR:
        return fold_lattice(fn, x, y, 0);
    case WEFT_OP_V128_ANDNOT:
        return fold_difference(b, ins);
    case WEFT_OP_V128_XOR:
    case WEFT_OP_I32X4_ADD:
    case WEFT_OP_I32X4_SUB:
    case WEFT_OP_I64X2_ADD:
    case WEFT_OP_I64X2_SUB:
        return is_filled_with(fn, y, 0) ? x : NO_VALUE;
    case WEFT_OP_V128_BITSELECT:
    case WEFT_OP_I32X4_BLEND:
    case WEFT_OP_I64X2_BLEND:
        if (x == y || is_filled_with(fn, ins->operands[2], UINT8_MAX))
            return x;
        return is_filled_with(fn, ins->operands[2], 0) ? y : NO_VALUE;
    default:
        return NO_VALUE;
    }
}
