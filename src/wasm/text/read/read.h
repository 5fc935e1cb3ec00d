/* Reading a module that stands within a longer text, as in a test script. */
#pragma once

#include "wasm/text/lexer.h"
#include "weft/wasm_text.h"

/* Reads fields, up to a closing parenthesis or the end. The result lies in the lexer's arena. */
weft_wasm_assembly wat_read_fields(wat_lexer *lexer, weft_wasm_name name);

/* Reads an identifier and a @name, if they are there, and gives the last. NULL text if neither. */
weft_wasm_name wat_read_binding(wat_lexer *lexer);

/* Whether the lexer stands on a field of a module. */
bool wat_at_field(const wat_lexer *lexer);

/* The shape of a vector's lanes, such as "f32x4". */
typedef struct wat_shape {
    const char *keyword;
    uint32_t lane_bits;
    wat_number_parser *parse;
} wat_shape;

wat_shape wat_read_shape(wat_lexer *lexer);
