/* The registers follow AAPCS64 without Apple's changes: variadic arguments travel like any others.
 * No vector register outlasts a call, since C keeps only the low halves of v8 to v15. */
#include "codegen/convention.h"

#include "codegen/arm64/instructions.h"
#include "codegen/target.h"

/* From `first` up to `end`. */
#define SPAN(first, end) (REGISTER_BIT(end) - REGISTER_BIT(first))
#define PRESERVED (SPAN(X19, THREAD_REGISTER) | REGISTER_BIT(X29))

const target_registers target = {
    .integers = SPAN(X0, X16) | SPAN(X17 + 1, X19) | PRESERVED,
    .vectors = SPAN(V0, V31),
    .preserved = PRESERVED,
    .context = CONTEXT_REGISTER,
    .scratch = V31,
};

const target_convention convention = {
    .integer_arguments = {X0, X0 + 1, X0 + 2, X0 + 3, X0 + 4, X0 + 5, X0 + 6, X0 + 7},
    .integer_results = {X0, X0 + 1},
    .first_vector = V0,
    .call_target = X9,
    .new_context = X10,
    .spreads_floats = true,
    .closes_registers = true,
};
