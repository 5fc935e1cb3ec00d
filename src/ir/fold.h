/* The builder's local rules of arithmetic. */
#pragma once

#include "ir/builder.h"

/* Returns a value equal to an arithmetic instruction, building cheaper ones if need be. Or returns
 * NO_VALUE, having perhaps put the instruction in a canonical form. */
value_id fold(weft_builder *b, instruction *ins);

/* Strips comparisons with zero from a condition. Returns whether that negated it. */
bool fold_condition(const function *fn, value_id *condition);

/* Division and remainder by a constant, without dividing. NO_VALUE if the operation can trap. */
value_id fold_division(weft_builder *b, weft_op op, value_id dividend, uint64_t divisor);

/* For an `or` of integers. NO_VALUE unless it completes a swap of all bytes. */
value_id fold_byte_swap(weft_builder *b, const instruction *ins);

/* The rules for vectors. Any constant of a commutative operation is its second operand. */
value_id fold_vector(weft_builder *b, const instruction *ins);

/* A binary operation whose second operand is a constant. */
static inline value_id build_with(weft_builder *b, weft_op op, value_id x, uint64_t constant)
{
    return build_binary(b, op, x, build_constant(b, type_of(b->fn, x), constant));
}
