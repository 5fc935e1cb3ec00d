/* How C passes narrow integers and small structs, told in the words and floats that the convention
 * knows. Each field lies in a piece, and each piece is an argument or a result of an ordinary call.
 */
#pragma once

#include "codegen/convention.h"
#include "weft/c_types.h"

enum { MOST_C_FIELDS = 64, LARGEST_C_STRUCT = 16 };

typedef struct c_field {
    uint8_t scalar; /* a weft_c_scalar */
    uint8_t piece;
    uint8_t offset; /* within the piece */
} c_field;

/* The arguments of a prototype, or its result. A piece without fields only uses up a register. */
typedef struct c_passage {
    uint32_t field_count;
    uint32_t piece_count;
    c_field fields[MOST_C_FIELDS];
    weft_type pieces[2 * MOST_C_FIELDS + INTEGER_ARGUMENT_COUNT];
} c_passage;

typedef struct c_plan {
    c_passage arguments;
    c_passage results;
} c_plan;

/* Equal prototypes give plans with equal bytes. */
weft_error *plan_c_call(const weft_c_prototype *prototype, c_plan *plan);

uint32_t c_scalar_size(uint32_t scalar);
weft_type c_scalar_type(uint32_t scalar);
