#include "inspect/explain/samples.h"

#include "os/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>

enum { MOST_SAMPLES = 1 << 20, INTERVAL_MICROSECONDS = 1000 };

/* A signal may still be on its way when the timer stops, so neither the handler nor this goes away.
 */
static sample *samples;
static _Atomic uint32_t sample_count;
static _Atomic uint32_t epoch;
static atomic_bool is_taken;

static void take_sample(int number, siginfo_t *details, void *machine_context)
{
    (void)number;
    (void)details;
    uint32_t index = sample_count++;
    if (index < MOST_SAMPLES)
        samples[index] = (sample){os_saved_register(machine_context, OS_PROGRAM_COUNTER), epoch};
}

weft_error *sampler_start(uint32_t first_epoch)
{
    if (atomic_exchange(&is_taken, true))
        return weft_error_new(WEFT_INVALID, "this process is being sampled already");
    samples = samples ? samples : calloc(MOST_SAMPLES, sizeof *samples);
    if (!samples) {
        is_taken = false;
        return weft_error_new(WEFT_OUT_OF_MEMORY, "out of memory");
    }
    sample_count = 0;
    epoch = first_epoch;
    struct sigaction action = {.sa_sigaction = take_sample,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigaction(SIGPROF, &action, NULL);
    struct timeval interval = {.tv_usec = INTERVAL_MICROSECONDS};
    setitimer(ITIMER_PROF, &(struct itimerval){interval, interval}, NULL);
    return NULL;
}

void sampler_advance(void)
{
    epoch++;
}

uint32_t sampler_stop(sample_visitor *visit, void *data)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    uint32_t count = MIN(sample_count, MOST_SAMPLES);
    for (uint32_t i = 0; i < count; i++)
        visit(samples[i], data);
    is_taken = false;
    return count;
}
