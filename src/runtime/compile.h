/* Takes a function from its callback to installed code. */
#pragma once

#include "runtime/functions.h"

/* Gives the function code if it has none. Threads that race here each compile; the first wins. */
weft_error *ensure_compiled(function_record *record);

void free_workspaces(weft_engine *engine);
