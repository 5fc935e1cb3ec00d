/* The options that all kinds of program share: the engine's settings, --stats and --timeout. */

#include "cli/engine.h"

#include "cli/command.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/speculation.h"
#include "cli/words.h"
#include "os/processors.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

enum { MOST_THREADS = 256, MICROSECONDS = 1000000, LONGEST_TIMEOUT = INT32_MAX };

void engine_require_pass(const command_line *line, const char *name)
{
    suggestion nearest = {.typed = name};
    for (uint32_t i = 0; weft_pass_name(i); i++) {
        if (strcmp(weft_pass_name(i), name) == 0)
            return;
        suggestion_offer(&nearest, weft_pass_name(i));
    }
    if (nearest.best)
        usage_error(line, "unknown pass '%s'; did you mean '%s'?", name, nearest.best);
    usage_error(line, "unknown pass '%s'; 'weft --list-passes' lists them", name);
}

weft_error *engine_open(const command_line *line, const input_file *input, weft_engine **engine)
{
    const word_vector *disabled = &line->values[OPTION_DISABLE];
    for (uint32_t i = 0; i < disabled->count; i++)
        engine_require_pass(line, disabled->items[i]);
    bool has_timeout = option_seconds(line, OPTION_TIMEOUT) > 0;
    uint32_t processors = os_processor_count();
    uint64_t threads =
        option_number(line, OPTION_THREADS, 1, MOST_THREADS, MIN(processors, MOST_THREADS));

    weft_error *error = weft_engine_new(engine);
    if (error)
        return error;
    /* The choices of these options stand in the order of their enumerators. */
    weft_tier tier = (weft_tier)option_choice(line, OPTION_TIER);
    bool will_run = line->command != &compile_command;
    weft_engine_set_tier(*engine, tier == WEFT_TIER_AUTO && !will_run ? WEFT_TIER_OPTIMIZED : tier);
    weft_engine_set_layout(*engine, (weft_layout)option_choice(line, OPTION_LAYOUT));
    weft_engine_set_threads(*engine, (uint32_t)threads);
    weft_engine_set_unwinding(*engine, false);
    weft_engine_set_interruptible(*engine, has_timeout);
    if (option_given(line, OPTION_VERIFY))
        weft_engine_set_checking(*engine, true);
    speculation_prepare(line, input, *engine);
    if (option_given(line, OPTION_PERF_MAP))
        error = weft_engine_write_perf_map(*engine);
    for (uint32_t i = 0; i < disabled->count && !error; i++)
        error = weft_engine_disable_pass(*engine, disabled->items[i]);
    if (error)
        weft_engine_free(*engine);
    else if (line->command->meet_engine)
        line->command->meet_engine(*engine);
    return error;
}

static void print_statistics(weft_engine *engine)
{
    fflush(stdout);
    for (uint32_t i = 0; weft_statistic_name(i); i++) {
        double value = weft_engine_statistic(engine, i);
        int decimals = value == (double)(int64_t)value ? 0 : 6;
        fprintf(stderr, "%s: %.*f\n", weft_statistic_name(i), decimals, value);
    }
}

weft_error *engine_conclude(const command_line *line, const input_file *input, weft_engine *engine,
                            weft_error *outcome)
{
    if (line->command->leave_engine)
        line->command->leave_engine(engine);
    progress_clear();
    int status = speculation_conclude(line, input, engine);
    if (option_given(line, OPTION_STATS))
        print_statistics(engine);
    bool has_failed =
        outcome && (weft_error_status(outcome) != WEFT_EXIT || weft_error_code(outcome) != 0);
    if (status == 0 || has_failed)
        return outcome;
    weft_error_free(outcome);
    return exit_with(status);
}

static struct {
    timeout_callback *interrupt;
    void *data;
    double seconds;
    volatile sig_atomic_t has_run_out;
} timeout;

static void on_alarm(int number)
{
    (void)number;
    if (timeout.has_run_out) {
        static const char message[] = "weft: error: timeout\n";
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
        _exit(EXIT_TIMEOUT);
    }
    timeout.has_run_out = true;
    timeout.interrupt(timeout.data);
}

void timeout_start(const command_line *line, timeout_callback *interrupt, void *data)
{
    timeout.interrupt = interrupt;
    timeout.data = data;
    timeout.seconds = option_seconds(line, OPTION_TIMEOUT);
    if (timeout.seconds == 0)
        return;

    struct sigaction action = {.sa_handler = on_alarm, .sa_flags = SA_ONSTACK};
    sigaction(SIGALRM, &action, NULL);
    sigaddset(&action.sa_mask, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
    int64_t delay = (int64_t)(MIN(timeout.seconds, LONGEST_TIMEOUT) * MICROSECONDS) + 1;
    struct itimerval timer = {.it_value = {delay / MICROSECONDS, delay % MICROSECONDS},
                              .it_interval = {.tv_sec = 1}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

weft_error *timeout_stop(weft_error *outcome)
{
    if (timeout.seconds > 0)
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (!outcome || weft_error_status(outcome) != WEFT_INTERRUPTED)
        return outcome;

    weft_error *error =
        weft_error_new(WEFT_INTERRUPTED, "timeout: interrupted after %g s", timeout.seconds);
    for (uint32_t i = 0; i < weft_error_frame_count(outcome); i++)
        weft_error_add_frame(error, weft_error_frame_name(outcome, i),
                             weft_error_frame_position(outcome, i));
    weft_error_free(outcome);
    return error;
}
