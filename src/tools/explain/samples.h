/* Where the process spends its time, from a timer's signal. One sampler serves a process. */
#pragma once

#include "base/common.h"

typedef struct sample {
    uintptr_t address;
    uint32_t epoch;
} sample;

typedef struct sample_span {
    const sample *items;
    uint32_t count;
} sample_span;

/* Makes room for the samples. False if memory ran out. */
bool sampler_prepare(void);
void sampler_start(void);

/* Marks later samples with the next epoch; the first is 0. Freed code's addresses are used again,
 * so an address means something only with its time. */
void sampler_advance(void);
sample_span sampler_stop(void);
