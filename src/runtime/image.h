/* What compilation asks of a function's image. Both unwind if the arena is exhausted. */
#pragma once

#include "runtime/functions.h"

/* False if there is no saved code. Of `*fn`, only the symbols and inlined frames are filled in. */
bool image_restore(function_record *record, arena *memory, function **fn, machine_code *code);

/* Does nothing if the function is in no image, or if this code cannot be saved. */
void image_keep(const function_record *record, const function *fn, const machine_code *code);
