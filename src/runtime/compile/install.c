#include "runtime/compile/install.h"

#include "base/error.h"
#include "runtime/code/assumptions.h"
#include "runtime/code/installed.h"
#include "runtime/misuse.h"
#include "runtime/tiering/surprises.h"
#include "runtime/tiering/tiering.h"

bool is_outdated(const compile_job *job)
{
    if (job->goal == GOAL_FIRST_CODE && job->record->code)
        return true;
    for (uint32_t i = 0; i < job->fn->inlined_frames.count; i++) {
        const function_record *part = record_of(job->fn->inlined_frames.items[i].function);
        if (part->discarded_at > (job->is_restored ? 0 : job->started_at) || part->is_freed)
            return true;
    }
    for (uint32_t i = 0; i < job->assumptions.count && !job->is_last_try; i++)
        if (!weft_assumption_holds(job->assumptions.items[i]))
            return true;
    if (job->exit)
        return job->exit->code;
    return job->loop && job->profile->loop_entries[job->loop];
}

static void report(const compile_job *job, const inlined_frame *decision)
{
    const engine_options *options = &job->record->engine->options;
    const inlined_frame *caller = &job->fn->inlined_frames.items[decision->call_site.frame];
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_HOST);
    set_calling_back(job->record->engine, true);
    options->report(&(weft_inlining){decision->function->name, caller->function->name,
                                     decision->call_site.offset, (weft_guard)decision->guard,
                                     decision->verdict < VERDICT_TOO_LARGE,
                                     verdict_text(decision->verdict)},
                    options->report_data);
    set_calling_back(job->record->engine, false);
    weft_set_float_mode(former);
}

static void account_for(const compile_job *job, const installed_code *code)
{
    weft_engine *engine = job->record->engine;
    _Atomic uint64_t *statistics = engine->statistics;
    statistics[STATISTIC_CODE_BYTES] += code->size;
    statistics[job->is_restored ? STATISTIC_CACHE_FUNCTIONS : STATISTIC_COMPILE_FUNCTIONS]++;
    if (job->is_restored)
        return;
    if (job->compilation.observer)
        job->compilation.observer->see_code(&job->compilation, &job->code, code->start);
    statistics[STATISTIC_COMPILE_OPTIMIZED] += job->compilation.is_optimizing;
    statistics[STATISTIC_THREAD_BLOCKS] += job->threaded_blocks;
    statistics[STATISTIC_SPLIT_BLOCKS] += job->split_blocks;
    for (uint32_t i = 1; i < code->frame_count; i++) {
        statistics[code->frames[i].guard ? STATISTIC_INLINE_GUARDED : STATISTIC_INLINE_DIRECT]++;
        if (engine->options.report)
            report(job, &code->frames[i]);
    }
    for (uint32_t i = 0; engine->options.report && i < job->feedback.refusals.count; i++)
        report(job, &job->feedback.refusals.items[i]);
}

static void replace_code(compile_job *job, installed_code *code)
{
    function_record *record = job->record;
    installed_code *former = record->code;
    record->code = code;
    cell_of(record)->entry = code->entrance.address;
    if (former)
        retire_code(former);
    if (!is_counting(job) || job->shares_profile)
        return;
    if (record->profile)
        release_resource(record->engine, &record->profile->lifetime);
    record->profile = job->profile;
    job->profile = NULL;
}

weft_error *install_job(compile_job *job)
{
    function_record *record = job->record;
    if (is_outdated(job)) {
        if (job->is_restored && !record->code) /* so that the image is not asked again */
            record->discarded_at = ++record->engine->clock;
        return NULL;
    }
    installed_code *code = code_install(job);
    if (!code)
        return error_out_of_memory();
    for (uint32_t i = 0; i < job->assumptions.count; i++)
        if (!weft_assumption_holds(job->assumptions.items[i]))
            code_patch(code, job->assumptions.items[i]);

    account_for(job, code);
    if (job->exit)
        open_exit(job->exit, code);
    else if (job->loop)
        offer_loop_entry(code);
    else
        replace_code(job, code);
    return NULL;
}
