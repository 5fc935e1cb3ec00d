/* Arithmetic on integers of up to a few thousand bits, by the methods that are taught at school.
 * At these sizes the library's allocations take longer than the work. */
#pragma once

#include "js/values/bigint.h"

enum { JS_SHORT_DIGITS = 72 };

/* Neither operand has more digits than that, and a divisor is not 0. NULL for the operators that
 * are left to the library. */
js_bigint *js_bigint_short_binary(js_vm *vm, js_bigint_operator operation, js_bigint *a,
                                  js_bigint *b);
