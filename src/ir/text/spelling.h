/* The words of the text form that the table of operations does not have. */
#pragma once

#include "ir/operation.h"
#include "weft/policy.h"

typedef struct spelling {
    char word[24];
    uint32_t number;
} spelling;

static const spelling trap_spellings[] = {
    {"unreachable", WEFT_TRAP_UNREACHABLE},
    {"divide_by_zero", WEFT_TRAP_DIVIDE_BY_ZERO},
    {"overflow", WEFT_TRAP_OVERFLOW},
    {"invalid_conversion", WEFT_TRAP_INVALID_CONVERSION},
    {"memory_bounds", WEFT_TRAP_MEMORY_BOUNDS},
    {"table_bounds", WEFT_TRAP_TABLE_BOUNDS},
    {"undefined_element", WEFT_TRAP_UNDEFINED_ELEMENT},
    {"uninitialized_element", WEFT_TRAP_UNINITIALIZED_ELEMENT},
    {"call_type", WEFT_TRAP_CALL_TYPE},
    {"stack_exhausted", WEFT_TRAP_STACK_EXHAUSTED},
    {"null_reference", WEFT_TRAP_NULL_REFERENCE},
    {"cast", WEFT_TRAP_CAST},
    {"array_bounds", WEFT_TRAP_ARRAY_BOUNDS},
    {"array_size", WEFT_TRAP_ARRAY_SIZE},
    {"out_of_memory", WEFT_TRAP_OUT_OF_MEMORY},
};

static const spelling access_spellings[] = {
    {"may_fault", WEFT_MAY_FAULT},
    {"movable", WEFT_MOVABLE},
    {"invariant", WEFT_INVARIANT},
};

static const spelling flag_spellings[] = {
    {"leaves_context", WEFT_FUNCTION_LEAVES_CONTEXT},
    {"boxes_references", WEFT_FUNCTION_BOXES_REFERENCES},
};

static const spelling guard_spellings[] = {
    {"class", WEFT_GUARD_CLASS},
    {"method", WEFT_GUARD_METHOD},
    {"patch_point", WEFT_GUARD_PATCH_POINT},
};

/* WEFT_DEOPTIMIZE is what is left out. */
static const spelling treatment_spellings[] = {
    {"keep", WEFT_KEEP},
    {"box", WEFT_BOX},
    {"widen", WEFT_WIDEN},
    {"convert", WEFT_CONVERT},
};

/* NULL if the number has no word. */
static inline const char *spelled(const spelling *spellings, uint32_t count, uint32_t number)
{
    for (uint32_t i = 0; i < count; i++)
        if (spellings[i].number == number)
            return spellings[i].word;
    return NULL;
}

#define SPELLED(spellings, number) spelled(spellings, COUNT_OF(spellings), number)

/* Of names, labels, keywords and numbers. */
static inline bool is_word_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || (character && strchr("_.+-", character));
}

static inline bool has_access(uint32_t op)
{
    return op_is(op, IS_LOAD | IS_STORE | IS_ATOMIC | IS_MASKED) && op != WEFT_OP_FENCE;
}

/* Whether its value has a name. A frame state has no type, and the results of a call follow it. */
static inline bool gives_value(uint32_t op)
{
    return operations[op].result != RULE_NONE || op == WEFT_OP_FRAME_STATE;
}

/* Whether nothing but an annotation tells the types of its results. */
static inline bool needs_annotation(uint32_t op)
{
    return op == WEFT_OP_CALL_INDIRECT || op == WEFT_OP_CALL_C ||
           (operations[op].result == RULE_GIVEN && !op_is(op, IS_FLOATING) && op != WEFT_OP_GET);
}
