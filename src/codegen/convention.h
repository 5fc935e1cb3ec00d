/* Where arguments and results travel. Arguments are placed as the C of this CPU places them, so the
 * same rules serve calls to C, except that a compiled callee pops its own.
 *
 * Results that find no register lie just above the stack arguments, where a tail call leaves them
 * too. An i32 in a register has zeros above it. */
#pragma once

#include "codegen/machine.h"

typedef struct passing_place {
    uint32_t physical; /* NO_REGISTER for the stack */
    uint32_t offset;   /* among the stack arguments, or among the stack results */
} passing_place;

/* Starts as all zeros, and runs through one list of types. */
typedef struct passing_cursor {
    uint32_t integers;
    uint32_t vectors;
    uint32_t stack_size;
} passing_cursor;

enum { STACK_ALIGNMENT = 16, VECTOR_ARGUMENT_COUNT = 8, INTEGER_RESULT_COUNT = 2 };
enum { MOST_REGISTER_ARGUMENTS = INTEGER_ARGUMENT_COUNT + VECTOR_ARGUMENT_COUNT };

typedef struct target_convention {
    uint8_t integer_arguments[INTEGER_ARGUMENT_COUNT];
    uint8_t integer_results[INTEGER_RESULT_COUNT];
    uint8_t first_vector; /* of the arguments, and of the results */
    uint8_t call_target;
    uint8_t new_context;

    /* How C passes a small struct. Without the first, each of its words that holds only floats
     * takes a vector register. With it, only a struct of like floats takes any, and one for each.
     */
    bool spreads_floats;
    bool closes_registers; /* of a class to later arguments, if it finds too few */
} target_convention;

extern const target_convention convention;

passing_place place_argument(passing_cursor *cursor, uint32_t type);
passing_place place_result(passing_cursor *cursor, uint32_t type);

/* In bytes, and multiples of STACK_ALIGNMENT. */
uint32_t stack_arguments_size(const weft_signature *signature);
uint32_t stack_results_size(const weft_signature *signature);
