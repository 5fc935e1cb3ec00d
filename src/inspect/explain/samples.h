/* Where the process spends its time, from a timer's signal. One sampler serves a process. */
#pragma once

#include "base/common.h"
#include "weft/error.h"

typedef struct sample {
    uintptr_t address;
    uint32_t epoch;
} sample;

/* Fails if the sampler is running already. */
weft_error *sampler_start(uint32_t first_epoch);

/* Marks later samples with the next epoch. Freed code's addresses are used again, so an address
 * means something only with its time. */
void sampler_advance(void);

/* Returns how many samples it has visited. */
typedef void sample_visitor(sample taken, void *data);
uint32_t sampler_stop(sample_visitor *visit, void *data);
