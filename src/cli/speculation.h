/* --stress, --profile-in, --profile-out and --inline-report. Both calls exit if a file fails them.
 */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "weft/weft.h"

void speculation_prepare(const command_line *line, const input_file *program, weft_engine *engine);
void speculation_conclude(const command_line *line, const input_file *program, weft_engine *engine);
