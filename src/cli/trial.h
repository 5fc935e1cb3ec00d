/* Runs a command on one variant after another: that of --test, or `weft run` for --compare. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "fuzz/search.h"

#include <signal.h>

typedef struct trial_outcome {
    int status; /* as waitpid gives it */
    bool is_late;
    byte_vector results;   /* this and the next are kept for --compare alone */
    const char *complaint; /* the first line on standard error */
} trial_outcome;

typedef struct trial {
    const command_line *line;
    const char *extension;
    double seconds;
    const char *folder; /* temporary; holds the files below */
    const char *variant_path;
    const char *output_path;
    const char *errors_path;
    word_vector result_paths;
    word_vector words;
    sigset_t outer_mask;
    trial_outcome expected; /* of the original */
    uint32_t late_count;
    int signal;        /* that asked weft to stop, or 0 */
    weft_error *error; /* why the command could not be run; the caller's to free */
} trial;

/* From now until trial_close, Ctrl-C and the like make the next verdict VERDICT_STOP. */
weft_error *trial_open(trial *test, const command_line *line, const char *extension);
void trial_close(trial *test);

/* Comes first. Under --compare, the original's own fault is a crash or a hang. */
fuzz_verdict trial_judge_original(trial *test, fuzz_file original);
fuzz_verdict trial_judge(trial *test, fuzz_file variant);
