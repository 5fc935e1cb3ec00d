#include "runtime/compile/steps.h"

#include "codegen/stages.h"
#include "runtime/code/assumptions.h"

weft_error *run_inliner(compile_job *job)
{
    inline_calls(&job->feedback, job->fn);
    return NULL;
}

weft_error *keep_sentinels(compile_job *job)
{
    if (job->feedback.has_sentinels)
        choose_sentinels(&job->watch, job->fn);
    return NULL;
}

weft_error *run_splitter(compile_job *job)
{
    job->split_blocks = split_guards(job->fn);
    return NULL;
}

weft_error *lower_checks(compile_job *job)
{
    if (job->watch.sentinels.count)
        lower_sentinels(job->fn, &job->record->engine->hooks[HOOK_SENTINEL]);
    lower_speculation(&job->feedback, job->fn);
    if (job->fn->finisher && !job->feedback.can_deoptimize)
        return weft_error_new(WEFT_INVALID, "%s has checks, but no deoptimizer", job->record->name);
    find_assumptions(job);
    return NULL;
}

weft_error *run_selector(compile_job *job)
{
    function *fn = job->fn;
    if (job->scratch)
        fn->memory = job->scratch;
    analysis facts = fn->facts ? *fn->facts : analyze_frequencies(fn);
    job->selected = job->machine = select_instructions(&job->compilation, fn, &facts);
    return NULL;
}

weft_error *run_allocator(compile_job *job)
{
    job->machine = allocate_registers(job->selected, job->compilation.is_optimizing);
    return NULL;
}

weft_error *thread_jumps(compile_job *job)
{
    job->forwarding = find_forwarding(job->machine);
    return NULL;
}

/* Quick code has no frequencies that would make chains worth their time. */
weft_error *choose_layout(compile_job *job)
{
    job->layout = job->record->engine->options.layout;
    if (!job->compilation.is_optimizing && job->layout == WEFT_LAYOUT_PETTIS_HANSEN)
        job->layout = WEFT_LAYOUT_EXILE;
    return NULL;
}

weft_error *allow_duplication(compile_job *job)
{
    job->compilation.duplicates_blocks = true;
    return NULL;
}

weft_error *place_blocks(compile_job *job)
{
    job->threaded_blocks = forward_and_lay_out(job->machine, job->forwarding, job->layout);
    return NULL;
}

weft_error *run_emitter(compile_job *job)
{
    job->code = emit_code(&job->compilation, job->machine);
    return NULL;
}
