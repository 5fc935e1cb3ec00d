/* Writes a binary module as the text that spirv-dis would. */
#pragma once

#include "base/text.h"

/* Asks that each instruction fit the grammar, but not that they stand in a legal order. */
weft_error *spirv_disassemble(arena *memory, const uint8_t *bytes, size_t size, bool uses_names,
                              text_buffer *text);
