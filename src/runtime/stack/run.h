/* Entering compiled code. */
#pragma once

#include "runtime/functions.h"

/* weft_run, for arguments in whatever form the method's loader reads. */
weft_error *run_by_method(weft_thread *thread, function_record *callee, void *context,
                          const void *arguments, weft_datum *results, const entry_method *method);
