/* Assumptions, and the code that relies on them. */
#pragma once

#include "runtime/compile/jobs.h"

struct weft_assumption {
    _Atomic bool holds; /* first, since an `assume` names both by one address */
    weft_engine *engine;
    resource lifetime;
    list_link in_engine;
};

static inline weft_assumption *assumption_of(const instruction *assume)
{
    return (weft_assumption *)constant_bits(assume);
}

/* Lists those of the job's function. Unwinds when memory runs out. */
void find_assumptions(compile_job *job);

void free_assumptions(weft_engine *engine);
