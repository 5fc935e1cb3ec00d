/* Keeps a command's outputs from replacing its inputs, or each other. */
#pragma once

#include "cli/options.h"

/* Exits if one would. Whether -o may replace FILE is left to each command: see input_protect. */
void collisions_refuse(const command_line *line);

/* Exits if an output would replace this input, which the command line does not name. */
void collisions_protect(const command_line *line, const char *input);

/* Whether the command line names this file, for an output whose path is made up later. */
bool collisions_concern(const command_line *line, const char *output);
