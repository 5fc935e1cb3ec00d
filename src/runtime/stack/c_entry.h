/* The pointers through which C calls compiled functions as if they were its own. */
#pragma once

#include "runtime/functions.h"

/* Requires the engine's lock. */
void free_c_entries(function_record *record);
