/* A profile that has been loaded. docs/adapting.md describes the format. */
#pragma once

#include "runtime/functions.h"

/* For a function that has just been declared. Requires the engine's lock. */
void attach_saved_profile(function_record *record);
