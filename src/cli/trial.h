/* Judges variants by running commands on them: that of --test, or `weft run` for --compare, or for
 * --optimizer `weft run`, the optimizer, and `weft run` again. Up to --jobs run at once. */
#pragma once

#include "cli/child.h"
#include "cli/files.h"
#include "cli/options.h"
#include "cli/symptoms.h"

/* How a command ended. */
typedef struct trial_outcome {
    child process;
    const char *message; /* from its standard error, if that was kept; else empty */
    byte_vector results; /* of `weft run` */
} trial_outcome;

typedef struct trial {
    const command_line *line;
    const char *extension;
    double seconds;
    const char *folder; /* temporary; holds one for each job */
    struct trial_job *jobs;
    uint32_t job_count;
    sigset_t outer_mask;

    bool has_judged_original;
    trial_outcome expected;  /* of the original */
    double original_seconds; /* of its longest command */
    symptom_table symptoms;
    uint32_t late_count;
    int signal;        /* that asked weft to stop, or 0 */
    weft_error *error; /* why a command could not be run; the caller's to free */
} trial;

/* From now until trial_close, Ctrl-C and the like make the next verdict VERDICT_STOP. */
weft_error *trial_open(trial *test, const command_line *line, const char *extension);
void trial_close(trial *test);

/* The first call is for the original alone. Under --compare, its own fault is a crash or a hang.
 * Faults have different symptoms only with --optimizer or --keep-going. */
void trial_judge(trial *test, const fuzz_file *variants, uint32_t count, fuzz_verdict *verdicts);
