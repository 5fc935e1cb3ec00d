#include "runtime/install.h"

#include "base/error.h"
#include "runtime/assumptions.h"
#include "runtime/code.h"
#include "runtime/tiering.h"

bool is_outdated(const attempt *work)
{
    if (work->goal == GOAL_FIRST_CODE && work->record->code)
        return true;
    for (uint32_t i = 0; i < work->fn->inlined_frames.count; i++) {
        const function_record *part = record_of(work->fn->inlined_frames.items[i].function);
        if (part->discarded_at > (work->is_restored ? 0 : work->started_at) ||
            !cell_of(part)->record)
            return true;
    }
    for (uint32_t i = 0; i < work->assumptions.count && !work->is_last_try; i++)
        if (!weft_assumption_holds(work->assumptions.items[i]))
            return true;
    return work->loop && work->profile->loop_entries[work->loop];
}

static void report(const attempt *work, const inlined_frame *decision)
{
    const engine_options *options = &work->record->engine->options;
    const inlined_frame *caller = &work->fn->inlined_frames.items[decision->call_site.frame];
    options->report(&(weft_inlining){decision->function->name, caller->function->name,
                                     decision->call_site.offset, (weft_guard)decision->guard,
                                     decision->verdict < VERDICT_TOO_LARGE,
                                     verdict_text(decision->verdict)},
                    options->report_data);
}

static void account_for(const attempt *work, const installed_code *code)
{
    weft_engine *engine = work->record->engine;
    _Atomic uint64_t *statistics = engine->statistics;
    statistics[STATISTIC_CODE_BYTES] += code->size;
    statistics[work->is_restored ? STATISTIC_CACHE_FUNCTIONS : STATISTIC_COMPILE_FUNCTIONS]++;
    if (work->is_restored)
        return;
    if (work->job.observer)
        work->job.observer->see_code(&work->job, &work->code, code->start);
    statistics[STATISTIC_COMPILE_OPTIMIZED] += work->job.is_optimizing;
    statistics[STATISTIC_THREAD_BLOCKS] += work->job.threaded_blocks;
    statistics[STATISTIC_SPLIT_BLOCKS] += work->job.split_blocks;
    for (uint32_t i = 1; i < code->frame_count; i++) {
        statistics[code->frames[i].guard ? STATISTIC_INLINE_GUARDED : STATISTIC_INLINE_DIRECT]++;
        if (engine->options.report)
            report(work, &code->frames[i]);
    }
    for (uint32_t i = 0; engine->options.report && i < work->adviser.refusals.count; i++)
        report(work, &work->adviser.refusals.items[i]);
}

static void replace_code(attempt *work, installed_code *code)
{
    function_record *record = work->record;
    installed_code *former = record->code;
    record->code = code;
    cell_of(record)->entry = code->entry;
    if (former)
        retire_code(former);
    if (!work->is_counting)
        return;
    if (record->profile)
        release_resource(record->engine, &record->profile->lifetime);
    record->profile = work->profile;
    work->profile = NULL;
}

weft_error *install_attempt(attempt *work)
{
    function_record *record = work->record;
    if (is_outdated(work)) {
        if (work->is_restored && !record->code) /* so that the image is not asked again */
            record->discarded_at = ++record->engine->clock;
        return NULL;
    }
    installed_code *code = code_install(work);
    if (!code)
        return error_out_of_memory();
    for (uint32_t i = 0; i < work->assumptions.count; i++)
        if (!weft_assumption_holds(work->assumptions.items[i]))
            code_patch(code, work->assumptions.items[i]);

    account_for(work, code);
    if (work->loop)
        offer_loop_entry(code);
    else
        replace_code(work, code);
    return NULL;
}
