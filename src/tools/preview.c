#include "tools/preview.h"

#include "runtime/compile/bodies.h"

bool can_preview(const char *name)
{
    const step *found = find_step(name);
    return found &&
           (found->is_optional || (found->phase == PHASE_GENERATE && found->product == MAKES_IR));
}

static bool names_recount(preview wanted)
{
    for (uint32_t i = 0; i < wanted.step_count; i++)
        if (strcmp(wanted.steps[i], "recount") == 0)
            return true;
    return false;
}

/* Text has no profile, so the probabilities that it gives stand in for one. */
static void take_frequencies_for_counts(compile_job *job)
{
    function *fn = job->fn;
    job->plan = plan_counters(fn);
    known_facts(fn);
    double *runs = arena_array(fn->memory, double, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++)
        runs[id] = block_at(fn, id)->frequency;
    job->runs = runs;
    job->feedback.has_sentinels = true;
}

/* Steps of the back end leave the IR as it is. */
weft_error *run_preview(arena *memory, weft_function *declaration, preview wanted, compile_job *job)
{
    *job = (compile_job){.record = record_of(declaration),
                         .memory = memory,
                         .is_literal = wanted.is_literal,
                         .has_room_for_counters = names_recount(wanted)};
    prepare_job(job, CODE_OPTIMIZED);
    job->feedback.can_deoptimize = true;
    weft_error *error = run_step(job, pipeline);
    if (!error && job->has_room_for_counters)
        take_frequencies_for_counts(job);
    for (uint32_t i = 0; i < wanted.step_count && !error; i++)
        if (find_step(wanted.steps[i])->product == MAKES_IR)
            error = run_step(job, find_step(wanted.steps[i]));

    const step *end = wanted.step_count ? pipeline + 1 : find_step("lower");
    for (const step *next = pipeline + 1; next < end && !error; next++)
        if (takes_step(job, next))
            error = run_step(job, next);
    return error;
}
