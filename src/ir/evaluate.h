/* The meaning of arithmetic, shared by constant folding and the reference interpreter. */
#pragma once

#include "ir/operation.h"

/* Computes an IS_ARITHMETIC operation whose first operand has `type`. In operands and result alike,
 * the bytes beyond a value's size are zero. Returns the trap's code, or 0. */
uint32_t evaluate(weft_op op, weft_type type, uint32_t lane, const weft_datum operands[3],
                  weft_datum *result);
