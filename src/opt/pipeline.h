/* The optimizer. A pass replaces `*fn` with a function in the same arena. These calls fail only if
 * the job is checking, and a pass has broken the IR's rules. */
#pragma once

#include "ir/compilation.h"

/* Runs the passes of the job's tier. */
weft_error *optimize(compilation *job, function **fn);

/* Runs one pass. Those of the back end leave the IR as it is. */
weft_error *run_pass(compilation *job, pass_id id, function **fn);
