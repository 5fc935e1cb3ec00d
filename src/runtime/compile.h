/* Takes a function from its callback to installed code. */
#pragma once

#include "runtime/attempts.h"

/* Gives the function code if it has none. Threads that race here each compile; the first wins. */
weft_error *ensure_compiled(function_record *record, bool is_wholesale);

/* These two are called with the engine's lock, give it up meanwhile, and free the attempt. */
weft_error *carry_out(attempt *work);

/* The same in the background where there is one, as far as the function's callback allows. */
void carry_out_soon(attempt *work);
