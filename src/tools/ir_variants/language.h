/* IR text as a language for `weft fuzz` and `weft reduce`. */
#pragma once

#include "fuzz/language.h"

extern const fuzz_language ir_fuzz_language;
