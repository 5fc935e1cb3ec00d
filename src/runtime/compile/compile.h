/* Takes a function from its callback to installed code. */
#pragma once

#include "runtime/compile/jobs.h"

/* Gives the function code if it has none. Threads that race here each compile; the first wins. */
weft_error *ensure_compiled(function_record *record, bool is_in_batch);

/* These two are called with the engine's lock, give it up meanwhile, and free the job. */
weft_error *run_job(compile_job *job);

/* The same in the background where there is one, as far as the function's callback allows. */
void run_job_soon(compile_job *job);
