/* Gets the bodies of functions from their callbacks, and joins them with their profiles. These run
 * without the engine's lock, and unwind when memory runs out. */
#pragma once

#include "runtime/compile/jobs.h"

/* Sets up the job's `feedback`. */
void connect_feedback(compile_job *job);

/* Sets `fn`: with counters for quick code, and with what they have counted for optimized code. */
weft_error *build_own_body(compile_job *job);
