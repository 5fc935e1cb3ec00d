#include "tools/preview.h"

#include "runtime/compile/bodies.h"

bool can_preview(const char *name)
{
    const step *found = find_step(name);
    return found &&
           (found->is_optional || (found->phase == PHASE_GENERATE && found->product == MAKES_IR));
}

/* Steps of the back end leave the IR as it is. */
weft_error *run_preview(arena *memory, weft_function *declaration, preview wanted, compile_job *job)
{
    *job = (compile_job){
        .record = record_of(declaration), .memory = memory, .is_literal = wanted.is_literal};
    prepare_job(job, CODE_OPTIMIZED);
    job->feedback.can_deoptimize = true;
    weft_error *error = run_step(job, pipeline);
    for (uint32_t i = 0; i < wanted.step_count && !error; i++)
        if (find_step(wanted.steps[i])->product == MAKES_IR)
            error = run_step(job, find_step(wanted.steps[i]));

    const step *end = wanted.step_count ? pipeline + 1 : find_step("lower");
    for (const step *next = pipeline + 1; next < end && !error; next++)
        if (takes_step(job, next))
            error = run_step(job, next);
    return error;
}
