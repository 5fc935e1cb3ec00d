/* Reads one machine instruction, by way of a library for each CPU. */
#pragma once

#include "base/common.h"

typedef struct decoded_instruction {
    uint32_t length;
    uint32_t goal;  /* the offset to which it may jump, which then ends the text; or NO_INDEX */
    uint32_t datum; /* the offset of data that it names; or NO_INDEX */
    char text[128];
} decoded_instruction;

/* The instruction at an offset of `size` bytes of code. Requires listing_load_decoder. */
decoded_instruction decode_instruction(const uint8_t *code, uint32_t size, uint32_t offset);
