/* Where arguments and results travel. Arguments are placed as System V places them, so the same
 * rules serve calls to C, except that a compiled callee pops its own.
 *
 * Results that find no register lie just above the stack arguments, where a tail call leaves them
 * too. An i32 in a register has zeros above it. */
#pragma once

#include "codegen/x64/encode.h"

typedef struct passing_place {
    uint32_t physical; /* an x64_register, or NO_REGISTER for the stack */
    uint32_t offset;   /* among the stack arguments, or among the stack results */
} passing_place;

/* Starts as all zeros, and runs through one list of types. */
typedef struct passing_cursor {
    uint32_t integers;
    uint32_t vectors;
    uint32_t stack_size;
} passing_cursor;

enum { STACK_ALIGNMENT = 16, MOST_REGISTER_ARGUMENTS = 14, MOST_REGISTER_RESULTS = 4 };

passing_place place_argument(passing_cursor *cursor, uint32_t type);
passing_place place_result(passing_cursor *cursor, uint32_t type);

/* In bytes, and multiples of STACK_ALIGNMENT. */
uint32_t stack_arguments_size(const weft_signature *signature);
uint32_t stack_results_size(const weft_signature *signature);
