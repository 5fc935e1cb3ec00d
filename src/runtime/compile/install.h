/* Puts the code of a job to use. These require the engine's lock. */
#pragma once

#include "runtime/compile/jobs.h"

/* Whether the code is no longer wanted, or was built from what no longer holds. */
bool is_outdated(const compile_job *job);

/* Does nothing to a job that is outdated. */
weft_error *install_job(compile_job *job);
