#include "tools/explain/samples.h"

#include "codegen/target.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

enum { MOST_SAMPLES = 1 << 20, INTERVAL_MICROSECONDS = 1000 };

static sample *samples;
static _Atomic uint32_t sample_count;
static _Atomic uint32_t epoch;

static void take_sample(int number, siginfo_t *details, void *machine_context)
{
    (void)number;
    (void)details;
    uint32_t index = sample_count++;
    if (index < MOST_SAMPLES)
        samples[index] = (sample){target_fault_address(machine_context), epoch};
}

bool sampler_prepare(void)
{
    samples = calloc(MOST_SAMPLES, sizeof *samples);
    return samples != NULL;
}

void sampler_start(void)
{
    struct sigaction action = {.sa_sigaction = take_sample,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigaction(SIGPROF, &action, NULL);
    struct timeval interval = {.tv_usec = INTERVAL_MICROSECONDS};
    setitimer(ITIMER_PROF, &(struct itimerval){interval, interval}, NULL);
}

void sampler_advance(void)
{
    epoch++;
}

sample_span sampler_stop(void)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return (sample_span){samples, MIN(sample_count, MOST_SAMPLES)};
}
