/* The text of --help, made from the tables of commands and options. */
#pragma once

#include "cli/command.h"

/* `commands` ends with NULL. */
void help_overview(const command *const *commands);
void help_command(const command *action);
