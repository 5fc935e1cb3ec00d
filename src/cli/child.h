/* Child processes with a time limit. Each has a process group of its own, which is killed when the
 * child ends or its time does. */
#pragma once

#include "base/common.h"

#include <signal.h>
#include <sys/types.h>

typedef struct child {
    pid_t id; /* 0 unless it runs */
    double start;
    double seconds; /* its limit; once it has ended, what it took */
    int status;     /* as waitpid gives it */
    bool is_late;
} child;

/* Between these two, Ctrl-C and the like wait for children_await. */
void children_open(sigset_t *outer_mask);
void children_close(const sigset_t *outer_mask);

/* `words` ends with NULL. The child has no input. Returns an error number. */
int child_start(child *process, const char *const *words, const char *output_path,
                const char *errors_path, const sigset_t *outer_mask, double seconds);

/* Waits until a child may have ended, or at most until this one is late. Gives the signal that asks
 * weft to stop, or 0. */
int children_await(const child *most_urgent);

/* Ends a running child if it is done or late, or else if `is_forced`, and says whether it did. */
bool child_collect(child *process, bool is_forced);

bool child_has_exited_with(const child *process, int status);

static inline double child_deadline(const child *process)
{
    return process->start + process->seconds;
}
