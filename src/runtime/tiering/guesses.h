/* Guesses the targets of indirect calls, and guesses again where that goes wrong. */
#pragma once

#include "runtime/compile/jobs.h"

/* As speculation.guess_targets, for the feedback of a job. */
uint32_t guess_targets(speculation *feedback, const profiled_body *body, const call_site *site,
                       guess guesses[LONGEST_CHAIN]);

/* Called by compiled code, from the cold block of a chain. */
uint64_t on_failed_guess(void);
