/* WebAssembly's text format. Once it is assembled, such a file is of the binary's kind. */
#pragma once

#include "cli/files.h"

/* Whether the text opens a module, perhaps after comments. */
bool wat_looks_like_module(const input_file *input);

/* Replaces the input's bytes by the binary, and sets its `assembly`. */
weft_error *wat_assemble_input(arena *memory, input_file *input);

/* Gives an error in an assembled input a line and a column, and its frames lines. */
weft_error *wat_place_error(const input_file *input, weft_error *error);
