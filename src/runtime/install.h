/* Puts the code of an attempt to use. These require the engine's lock. */
#pragma once

#include "runtime/attempts.h"

/* Whether the code is no longer wanted, or was built from what no longer holds. */
bool is_outdated(const attempt *work);

/* Does nothing to an attempt that is outdated. */
weft_error *install_attempt(attempt *work);
