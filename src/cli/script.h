/* Turns a user's command, with {} and {out} in it, into a script for /bin/sh.
 *
 * The paths go by variables of the environment, which the shell does not parse. Each is one word,
 * whatever quotes stand around its placeholder. */
#pragma once

#include "base/arena.h"

#define SCRIPT_VARIANT "WEFT_VARIANT"
#define SCRIPT_OUTPUT "WEFT_OUTPUT"

/* Without {}, the variant's path comes last. {out} stays as it is unless `has_output`. */
const char *script_of(arena *memory, const char *command_text, bool has_output);

bool script_names_output(const char *command_text);
