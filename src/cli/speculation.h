/* --stress, --profile-in, --profile-out and --inline-report. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "weft/weft.h"

/* Exits if the profile is refused. */
void speculation_prepare(const command_line *line, const input_file *program, weft_engine *engine);

/* Reports a failure to write the profile, and returns the exit status for it. */
int speculation_conclude(const command_line *line, const input_file *program, weft_engine *engine);
