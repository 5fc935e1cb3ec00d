/* A job has three steps. Building runs the embedder's callbacks, and ends once calls have been
 * inlined. Generating needs nothing from outside, so any thread may do it. Installing makes sure
 * that nothing on which the code relies has changed meanwhile. */
#include "runtime/compile/compile.h"

#include "base/error.h"
#include "codegen/generate.h"
#include "opt/pipeline.h"
#include "os/clock.h"
#include "runtime/cache/image.h"
#include "runtime/code/assumptions.h"
#include "runtime/compile/bodies.h"
#include "runtime/compile/install.h"
#include "runtime/compile/precompile.h"

typedef weft_error *job_step(compile_job *job);

/* Runs a step without the engine's lock. */
static weft_error *run_step(compile_job *job, job_step *step)
{
    weft_engine *engine = job->record->engine;
    engine_unlock(engine);
    uint64_t start = nanoseconds();
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    jmp_buf exhausted;
    job->workspace->memory.on_exhausted = job->workspace->scratch.on_exhausted = &exhausted;
    weft_error *error = NULL;
    if (setjmp(exhausted))
        error = error_out_of_memory();
    else
        error = step(job);
    weft_set_float_mode(former);
    engine->statistics[STATISTIC_COMPILE_NANOSECONDS] += nanoseconds() - start;
    engine_lock(engine);
    end_building(job);
    return error;
}

static void choose_tier(compile_job *job)
{
    const function_record *record = job->record;
    const engine_options *options = &record->engine->options;
    bool may_optimize = options->tier != WEFT_TIER_QUICK;
    bool is_first = job->goal == GOAL_FIRST_CODE;
    bool skips_quick =
        record->is_hot || (options->tier == WEFT_TIER_OPTIMIZED && !options->is_profiling);
    bool is_optimizing = may_optimize && (!is_first || skips_quick);
    job->is_counting = !is_optimizing && (may_optimize || options->is_profiling);
    job->compilation = (compilation){.is_optimizing = is_optimizing,
                                     .polls_in_loops = options->is_interruptible,
                                     .disabled_passes = options->disabled_passes,
                                     .layout = options->layout,
                                     .observer = options->observer,
                                     .speculation = &job->feedback};
    job->is_restored = is_first && !record->discarded_at && !options->is_profiling && record->image;
}

static weft_error *build(compile_job *job)
{
    connect_feedback(job);
    job->is_restored = job->is_restored && image_restore(job);
    if (job->is_restored)
        return NULL;

    weft_error *error = build_own_body(job);
    if (error)
        return error;
    observe_stage(&job->compilation, "build", job->fn);
    if (job->compilation.is_optimizing && is_enabled(&job->compilation, PASS_INLINE))
        error = run_pass(&job->compilation, PASS_INLINE, &job->fn);
    job->compilation.disabled_passes |=
        1U << PASS_DISPATCH | 1U << PASS_INLINE; /* they have been run */
    return error;
}

static weft_error *generate(compile_job *job)
{
    if (job->is_frugal)
        job->compilation.scratch = &job->workspace->scratch;
    weft_error *error = optimize(&job->compilation, &job->fn);
    if (error)
        return error;
    lower_speculation(&job->feedback, job->fn);
    observe_stage(&job->compilation, "lower", job->fn);
    if (job->feedback.exits.count && !job->feedback.can_deoptimize)
        return weft_error_new(WEFT_INVALID, "%s has checks, but no deoptimizer", job->record->name);
    find_assumptions(job);
    if (job->compilation.scratch)
        job->fn->memory = job->compilation.scratch;
    return generate_code(&job->compilation, job->fn, &job->code);
}

static weft_error *keep(compile_job *job)
{
    image_keep(job);
    return NULL;
}

static weft_error *start_and_build(compile_job *job)
{
    if (!start_job(job))
        return error_out_of_memory();
    choose_tier(job);
    return run_step(job, build);
}

static weft_error *generate_and_install(compile_job *job)
{
    if (job->is_restored)
        return install_job(job);
    precompile_callees(job);
    weft_error *error = is_outdated(job) ? NULL : run_step(job, generate);
    if (error || is_outdated(job))
        return error;
    if (job->goal == GOAL_FIRST_CODE && job->record->image) {
        job->is_building = true; /* so that the image outlasts this */
        weft_error_free(run_step(job, keep));
    }
    return install_job(job);
}

/* Code that cannot be optimized goes on as it is. A fault that the checkers find must be seen. */
static weft_error *conclude(compile_job *job, weft_error *error)
{
    weft_engine *engine = job->record->engine;
    profile *asking = job->goal == GOAL_FIRST_CODE ? NULL : job->profile;
    if (job->goal == GOAL_FIRST_CODE)
        job->record->has_failed = error != NULL;
    if (error && asking) {
        asking->has_failed = true;
        if (job->fn && job->compilation.is_checking && weft_error_status(error) == WEFT_INVALID)
            SWAP(asking->fault, error);
        weft_error_free(error);
        error = NULL;
    }
    job_free(job);
    reclaim_when_due(engine);
    return error;
}

weft_error *run_job(compile_job *job)
{
    weft_error *error = job->fn ? NULL : start_and_build(job);
    if (!error)
        error = generate_and_install(job);
    return conclude(job, error);
}

void run_job_soon(compile_job *job)
{
    weft_engine *engine = job->record->engine;
    if (!(job->record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE)) {
        weft_error *error = start_and_build(job);
        if (error) {
            weft_error_free(conclude(job, error));
            return;
        }
    }
    job->is_waiting = !engine->options.is_stressed && call_worker(engine);
    if (!job->is_waiting)
        weft_error_free(run_job(job));
}

weft_error *ensure_compiled(function_record *record, bool is_in_batch)
{
    if (cell_of(record)->entry != record->stub)
        return NULL;
    weft_engine *engine = record->engine;
    weft_error *error = NULL;
    engine_lock(engine);
    wait_for_precompile_job(record);
    for (uint32_t tries = 0; !error && !record->code; tries++) {
        compile_job *job = job_new(record, GOAL_FIRST_CODE);
        if (job) {
            job->is_last_try = tries >= 2;
            job->is_in_batch = is_in_batch;
        }
        error = job ? run_job(job) : error_out_of_memory();
    }
    engine_unlock(engine);
    return error;
}

/* A body that was built long before its turn would only hold memory, and miss the latest profile.
 */
static bool must_wait_to_build(const function_record *record)
{
    return !(record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE) &&
           are_workers_busy(record->engine);
}

bool weft_compile_soon(weft_function *declaration)
{
    function_record *record = record_of(declaration);
    weft_engine *engine = record->engine;
    if (cell_of(record)->entry != record->stub)
        return true;
    engine_lock(engine);
    if (!record->code && !record->has_failed && !find_job(record, GOAL_FIRST_CODE) &&
        !must_wait_to_build(record)) {
        compile_job *job = job_new(record, GOAL_FIRST_CODE);
        if (job) {
            job->is_frugal = true;
            run_job_soon(job);
        }
    }
    bool is_done = record->code || record->has_failed;
    engine_unlock(engine);
    return is_done;
}
