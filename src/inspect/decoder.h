/* Reads one machine instruction, by way of a library for each CPU. */
#pragma once

#include "base/common.h"
#include "weft/error.h"

typedef struct decoded_instruction {
    uint32_t length;
    uint32_t goal;  /* the offset to which it may jump, which then ends the text; or NO_INDEX */
    uint32_t datum; /* the offset of data that it names; or NO_INDEX */
    char text[128];
} decoded_instruction;

/* For listing_load_decoder, which lets it succeed only once. */
weft_error *decoder_load(void);

/* The instruction at an offset of `size` bytes of code. Requires the decoder to be loaded. */
decoded_instruction decode_instruction(const uint8_t *code, uint32_t size, uint32_t offset);
