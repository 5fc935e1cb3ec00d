#include "cli/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000 };

static sigset_t awaited_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (uint32_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    return signals;
}

void children_open(sigset_t *outer_mask)
{
    sigset_t signals = awaited_signals();
    sigprocmask(SIG_BLOCK, &signals, outer_mask);
    signal(SIGCHLD, SIG_DFL);
}

void children_close(const sigset_t *outer_mask)
{
    sigprocmask(SIG_SETMASK, outer_mask, NULL);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / NANOSECONDS;
}

int child_start(child *process, const char *const *words, const char *output_path,
                const char *errors_path, const sigset_t *outer_mask, double seconds)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int writing = O_WRONLY | O_CREAT | O_TRUNC;
    mode_t mode = S_IRUSR | S_IWUSR;
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output_path, writing, mode);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors_path, writing, mode);

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, outer_mask);
    posix_spawnattr_setsigdefault(&attributes, &all);

    pid_t id;
    int failure = posix_spawn(&id, words[0], &files, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    *process = (child){.id = failure ? 0 : id, .start = now(), .seconds = seconds};
    return failure;
}

int children_await(const child *most_urgent)
{
    sigset_t signals = awaited_signals();
    double seconds = child_deadline(most_urgent) - now();
    int64_t left = (int64_t)(MAX(MIN(seconds, 1), 0) * NANOSECONDS);
    int number =
        sigtimedwait(&signals, NULL, &(struct timespec){left / NANOSECONDS, left % NANOSECONDS});
    return number > 0 && number != SIGCHLD ? number : 0;
}

/* Does not reap it, so that the number of its group cannot pass to another. */
static bool has_ended(pid_t id)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool child_collect(child *process, bool is_forced)
{
    bool is_done = has_ended(process->id);
    process->is_late = !is_done && now() >= child_deadline(process);
    if (!is_done && !process->is_late && !is_forced)
        return false;
    kill(-process->id, SIGKILL);
    waitpid(process->id, &process->status, 0);
    process->id = 0;
    process->seconds = now() - process->start;
    return true;
}

bool child_has_exited_with(const child *process, int status)
{
    return !process->is_late && WIFEXITED(process->status) &&
           WEXITSTATUS(process->status) == status;
}
