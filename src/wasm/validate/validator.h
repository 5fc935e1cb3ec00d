/* The state of type-checking one function body, shared by the files of this folder. */
#pragma once

#include "wasm/body.h"

/* The type of an operand that unreachable code takes from an empty stack. */
#define ANY_TYPE ((weft_wasm_type)0)

typedef struct open_block {
    const weft_wasm_signature *type;
    uint32_t height;
    uint32_t last_table; /* the offset of the last br_table that was checked against this label */
    uint8_t form;
    bool is_unreachable;
} open_block;

typedef struct validator {
    wasm_reader reader;
    const weft_wasm_module *module;
    uint32_t function;
    arena *scratch;
    wasm_locals locals;
    VECTOR(weft_wasm_type) operands;
    VECTOR(open_block) frames;
    uint32_t floor; /* the height of the innermost frame */
    const uint8_t *instruction;
} validator;

/* Checks the body of `v->function`, over which the reader stands. The vectors may have been used
 * for another. */
void wasm_check_body(validator *v);
