/* What the command gives to a script. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "weft/js.h"

/* js_console.c */
typedef struct script_console script_console;

/* Defines `print` and `console`, after the web's globals. It is to be freed even on failure. */
weft_error *define_console(weft_js *js, script_console **console);
void script_console_free(script_console *console);

/* js_test262.c */
weft_error *define_test262(weft_js *js);

/* js_loader.c. Modules come from files beneath the input's folder, or those of --dir and --dir-ro.
 */
weft_error *set_file_loader(weft_js *js, const command_line *line, const input_file *input);

/* js_timers.c */
typedef struct timer_queue timer_queue;

double milliseconds_now(void);

/* Defines setTimeout and its kin, and queueMicrotask. The queue is to be freed even on failure. */
weft_error *define_timers(weft_js *js, timer_queue **queue);
void timer_queue_free(timer_queue *queue);

/* Runs jobs and timers until there are none. */
weft_error *run_event_loop(weft_js *js, timer_queue *queue);
