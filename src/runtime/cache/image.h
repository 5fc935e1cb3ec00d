/* What compilation asks of a function's image. Both unwind if the arena is exhausted. */
#pragma once

#include "runtime/compile/jobs.h"

/* False if there is no saved code. Of `fn`, only the symbols and inlined frames are filled in. */
bool image_restore(compile_job *job);

/* Does nothing if this code cannot be saved. It must not be code that counts, or enters a loop. */
weft_error *image_keep(compile_job *job);
