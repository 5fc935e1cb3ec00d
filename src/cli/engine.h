/* The options that all kinds of program share: the engine's settings, --stats and --timeout. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "weft/weft.h"

/* Exits unless `name` is one of weft_pass_name. */
void engine_require_pass(const command_line *line, const char *name);

weft_error *engine_open(const command_line *line, const input_file *input, weft_engine **engine);

/* Comes after the work, before anything is freed. Gives what --stats, --inline-report and
 * --profile-out ask for. Returns the work's `outcome`, unless that was good and this failed. */
weft_error *engine_conclude(const command_line *line, const input_file *input, weft_engine *engine,
                            weft_error *outcome);

/* Runs in a signal handler. */
typedef void timeout_callback(void *data);

/* Calls `interrupt` when --timeout, if given, runs out. A process that is still busy a second
 * later, as in a long compilation, is ended. */
void timeout_start(const command_line *line, timeout_callback *interrupt, void *data);

/* Returns `outcome`, reworded if the timeout caused it. */
weft_error *timeout_stop(weft_error *outcome);
