/* Compiles functions before their first call, on background threads that have nothing else to do.
 * All of these require the engine's lock. */
#pragma once

#include "runtime/attempts.h"

/* Notes what the attempt's body calls, if a caller is waiting for that body. */
void foresee_callees(const attempt *work);

/* A new attempt for the likeliest of those, or NULL. */
attempt *attempt_foreseen(weft_engine *engine);

/* Gives up the lock meanwhile. */
void wait_for_early_attempt(const function_record *record);
