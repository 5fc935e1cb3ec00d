/* Messages on standard error, and the exit statuses that go with them. */
#pragma once

#include "cli/options.h"
#include "inspect/source.h"
#include "weft/error.h"

enum {
    EXIT_INVALID = 1, /* the input is invalid or past a limit, or an exception was not caught */
    EXIT_USAGE = 2,   /* the command line is wrong, or a file cannot be read or written */
    EXIT_FOUND = 3,   /* a hunt with --fail-on-find has found a fault */
    EXIT_TIMEOUT = 124,
    EXIT_TRAP = 134,
};

/* Prints `FILE:PLACE: error: MESSAGE` and any backtrace, frees the error and returns the exit
 * status that it calls for. NULL is success, and a program's own exit is silent. */
int report_error(const char *file, weft_error *error);

/* The same, given what the positions in a backtrace count. */
int report_failure(const char *file, position_unit unit, weft_error *error);

/* An error that ends the command with this status, and that says nothing when it is reported. */
weft_error *exit_with(int status);

/* Prints `FILE:PLACE: warning: MESSAGE`. The place may be empty. */
void report_warning(const char *file, const char *place, const char *format, ...) WEFT_PRINTF(3, 4);

_Noreturn void fail(int status, const char *format, ...) WEFT_PRINTF(2, 3);

/* Also says where the help is. `line` is NULL until a command is known. */
_Noreturn void usage_error(const command_line *line, const char *format, ...) WEFT_PRINTF(2, 3);
