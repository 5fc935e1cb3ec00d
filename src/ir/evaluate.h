/* The meaning of arithmetic, shared by constant folding and the reference interpreter. */
#pragma once

#include "ir/operation.h"

/* Computes an IS_ARITHMETIC operation whose first operand has `type`. In operands and result alike,
 * the bytes beyond a value's size are zero. Returns the trap's code, or 0.
 *
 * A NaN has the bits that compiled code gives it, so that no tier prints "nan" where another prints
 * "-nan". Only which of two NaN operands is passed on is left open. */
uint32_t evaluate(weft_op op, weft_type type, uint32_t lane, const weft_datum operands[3],
                  weft_datum *result);

/* The same for all operations, those on a v256 among them. */
uint32_t evaluate_wide(weft_op op, weft_type type, uint32_t lane, const wide_datum operands[3],
                       wide_datum *result);

/* The parts of `evaluate`. Scalars are given as bits, extended with zeros; the operation is
 * not a select, and does not trap on these operands. */
uint64_t evaluate_scalar(weft_op op, weft_type type, uint64_t a, uint64_t b);
uint64_t evaluate_fma(weft_type type, uint64_t a, uint64_t b, uint64_t c);
weft_datum evaluate_vector(weft_op op, uint32_t lane, const weft_datum operands[3]);

/* The low `width` bits, read as a signed number. */
static inline int64_t sign_extend(uint64_t bits, uint32_t width)
{
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}
