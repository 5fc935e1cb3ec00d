/* Text for the tests of this folder. */
#pragma once

#include "tools/ir_reader/read.h"

/* A file of this folder. */
char *load_sample(arena *memory, const char *name);

/* Fails the test on any error. */
text_module read_valid(arena *memory, const char *text);
