/* Compiles functions before their first call, on background threads that have nothing else to do.
 * All of these require the engine's lock. */
#pragma once

#include "runtime/compile/jobs.h"

/* Notes what the job's body calls, if a caller is waiting for that body. */
void precompile_callees(const compile_job *job);

/* A new job for the likeliest of those, or NULL. */
compile_job *next_precompile_job(weft_engine *engine);

/* Gives up the lock meanwhile. */
void wait_for_precompile_job(const function_record *record);
