/* The pointers through which C calls compiled functions as if they were its own. */
#pragma once

#include "runtime/functions.h"

/* weft_function_pointer, but the function may have two results. */
weft_error *make_c_entry(weft_function *callee, void *context, weft_error_callback *on_error,
                         weft_c_function **pointer);

/* Requires the engine's lock. */
void free_c_entries(function_record *record);
