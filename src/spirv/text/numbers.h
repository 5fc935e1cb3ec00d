/* Literal numbers, to and from the text that SPIRV-Tools gives them. */
#pragma once

#include "base/text.h"

typedef struct spirv_number_type {
    uint8_t width;         /* in bits; 0 if the type is no number that can be written */
    uint8_t fraction_bits; /* 0 for an integer */
    bool is_signed;
} spirv_number_type;

#define SPIRV_WORD_TYPE ((spirv_number_type){32, 0, false})
#define SPIRV_FLOAT_TYPE ((spirv_number_type){32, 23, true})

/* The type that an instruction declares. `operands` are those after its result. */
spirv_number_type spirv_number_type_of(uint32_t opcode, const uint32_t *operands, uint32_t count);

/* Reads all of `text`. A signed integer's bits are extended to 64. False if it is no number of the
 * type, or too large for it. */
bool spirv_parse_number(const char *text, spirv_number_type type, uint64_t *bits);

/* Whether the bits of the words above the type's width repeat an integer's sign, or else are 0. */
bool spirv_is_canonical(spirv_number_type type, const uint32_t *words);

/* Prints what reads back as the same words, if those are canonical. */
void spirv_print_number(arena *memory, text_buffer *text, spirv_number_type type,
                        const uint32_t *words);

void spirv_print_decimal(arena *memory, text_buffer *text, uint64_t number);
