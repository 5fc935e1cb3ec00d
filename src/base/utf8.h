/* UTF-8, for the layers that have no library of Unicode. */
#pragma once

#include "base/common.h"

enum { UTF8_MOST_BYTES = 4 };

static inline bool is_unicode_scalar(uint64_t code)
{
    return code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);
}

/* The length of the sequence at `bytes`, or 0 if it is not the shortest form of a scalar. */
uint32_t utf8_sequence_length(const uint8_t *bytes, size_t available);

/* How many of the bytes come before the first malformed sequence. */
size_t utf8_valid_length(const uint8_t *bytes, size_t size);

/* Gives the number of bytes. */
uint32_t utf8_encode(uint32_t scalar, uint8_t bytes[UTF8_MOST_BYTES]);
