/* Traps are named in the words of the WebAssembly tests. */
#include "base/common.h"
#include "weft/weft.h"

#include <inttypes.h>

static const char *const trap_messages[] = {
    [WEFT_TRAP_UNREACHABLE] = "unreachable",
    [WEFT_TRAP_DIVIDE_BY_ZERO] = "integer divide by zero",
    [WEFT_TRAP_OVERFLOW] = "integer overflow",
    [WEFT_TRAP_INVALID_CONVERSION] = "invalid conversion to integer",
    [WEFT_TRAP_MEMORY_BOUNDS] = "out of bounds memory access",
    [WEFT_TRAP_TABLE_BOUNDS] = "out of bounds table access",
    [WEFT_TRAP_UNDEFINED_ELEMENT] = "undefined element",
    [WEFT_TRAP_UNINITIALIZED_ELEMENT] = "uninitialized element",
    [WEFT_TRAP_CALL_TYPE] = "indirect call type mismatch",
    [WEFT_TRAP_STACK_EXHAUSTED] = "call stack exhausted",
    [WEFT_TRAP_NULL_REFERENCE] = "null reference",
    [WEFT_TRAP_CAST] = "cast failure",
    [WEFT_TRAP_ARRAY_BOUNDS] = "out of bounds array access",
    [WEFT_TRAP_ARRAY_SIZE] = "array too large",
    [WEFT_TRAP_OUT_OF_MEMORY] = "out of memory",
    [WEFT_TRAP_UNALIGNED] = "unaligned atomic",
    [WEFT_TRAP_UNSHARED_WAIT] = "expected shared memory",
    [WEFT_TRAP_WRONG_RANGE] = "an integer is outside the range that the compiler inferred",
};

weft_error *weft_trap_error(uint32_t code)
{
    const char *message = code < COUNT_OF(trap_messages) ? trap_messages[code] : NULL;
    return weft_error_set_code(message ? weft_error_new(WEFT_TRAP, "%s", message)
                                       : weft_error_new(WEFT_TRAP, "trap %" PRIu32, code),
                               code);
}
