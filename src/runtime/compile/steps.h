/* The steps of the pipeline that hand parts of a job to the optimizer or to the back end. */
#pragma once

#include "runtime/compile/jobs.h"

weft_error *run_inliner(compile_job *job);
weft_error *keep_sentinels(compile_job *job);
weft_error *run_splitter(compile_job *job);
weft_error *lower_checks(compile_job *job);

weft_error *run_selector(compile_job *job);
weft_error *run_allocator(compile_job *job);

/* These three only choose. `place_blocks` then rewrites the edges and orders the blocks, and the
 * emitter makes the copies. */
weft_error *thread_jumps(compile_job *job);
weft_error *choose_layout(compile_job *job);
weft_error *allow_duplication(compile_job *job);

weft_error *place_blocks(compile_job *job);
weft_error *run_emitter(compile_job *job);
