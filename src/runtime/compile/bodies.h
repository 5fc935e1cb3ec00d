/* The first steps of the pipeline, which get a body from its callback and join it with its profile.
 * They run without the engine's lock, and unwind when memory runs out. */
#pragma once

#include "runtime/compile/jobs.h"

/* Sets up a job, which has its record and its memory, to make code of that kind. */
void prepare_job(compile_job *job, code_kind kind);

weft_error *build_body(compile_job *job);
weft_error *make_counting(compile_job *job);
weft_error *apply_profile(compile_job *job);
weft_error *watch_rare_blocks(compile_job *job);
weft_error *make_entry(compile_job *job);
