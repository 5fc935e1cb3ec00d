/* Tells gdb of compiled code, so that it can name and unwind its frames. */
#pragma once

#include "codegen/target.h"

typedef struct debug_record debug_record;

/* These require an engine's lock, so that no fork finds gdb's list locked. NULL without memory. */
debug_record *debugger_add(const weft_function *declaration, const machine_code *made,
                           uintptr_t start);
void debugger_remove(debug_record *record);
