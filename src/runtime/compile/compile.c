/* Takes a job through the phases of the pipeline. The engine's lock is given up for all but the
 * last, so before it goes on, a job makes sure that nothing on which its code relies has changed.
 */
#include "runtime/compile/compile.h"

#include "base/error.h"
#include "os/clock.h"
#include "runtime/cache/image.h"
#include "runtime/compile/bodies.h"
#include "runtime/compile/install.h"
#include "runtime/compile/precompile.h"
#include "runtime/misuse.h"
#include "runtime/pipeline.h"

/* Code that comes from an image takes the place of the first phase, and skips the next two. */
static weft_error *run_until_exhausted(compile_job *job, phase which)
{
    jmp_buf exhausted;
    job->workspace->memory.on_exhausted = job->workspace->scratch.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    job->is_restored = job->is_restored && image_restore(job);
    return job->is_restored ? NULL : run_phase(job, which);
}

static weft_error *run_unlocked(compile_job *job, phase which)
{
    weft_engine *engine = job->record->engine;
    engine_unlock(engine);
    uint64_t start = nanoseconds();
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    weft_error *error = run_until_exhausted(job, which);
    weft_set_float_mode(former);
    engine->statistics[STATISTIC_COMPILE_NANOSECONDS] += nanoseconds() - start;
    engine_lock(engine);
    end_building(job);
    return error;
}

static code_kind choose_kind(const compile_job *job)
{
    const engine_options *options = &job->record->engine->options;
    if (options->tier == WEFT_TIER_QUICK)
        return options->is_profiling ? CODE_COUNTING : CODE_QUICK;
    if (job->goal == GOAL_COUNTING_ENTRY)
        return CODE_COUNTING_ENTRY;
    if (job->goal == GOAL_LOOP_ENTRY)
        return CODE_LOOP_ENTRY;
    if (job->goal == GOAL_OPTIMIZED || job->record->is_hot)
        return CODE_OPTIMIZED;
    if (options->tier == WEFT_TIER_OPTIMIZED)
        return options->is_profiling ? CODE_OPTIMIZED_COUNTING : CODE_OPTIMIZED;
    return CODE_COUNTING;
}

static weft_error *start_and_build(compile_job *job)
{
    if (!start_job(job))
        return error_out_of_memory();
    prepare_job(job, choose_kind(job));
    job->is_restored =
        job->goal == GOAL_FIRST_CODE && job->record->image && !job->record->discarded_at;
    return run_unlocked(job, PHASE_BUILD);
}

static weft_error *generate_and_install(compile_job *job)
{
    if (job->is_restored)
        return run_phase(job, PHASE_INSTALL);
    precompile_callees(job);
    job->scratch = job->is_frugal ? &job->workspace->scratch : NULL;
    weft_error *error = is_outdated(job) ? NULL : run_unlocked(job, PHASE_GENERATE);
    if (error || is_outdated(job))
        return error;
    if (job->goal == GOAL_FIRST_CODE && job->record->image) {
        job->is_building = true; /* so that the image outlasts this */
        weft_error_free(run_unlocked(job, PHASE_SAVE));
    }
    return run_phase(job, PHASE_INSTALL);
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
        if (job->fn && job->is_checking && weft_error_status(error) == WEFT_INVALID)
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
    weft_error *refusal = refuse_in_callback(record->engine, "run or compile");
    if (refusal)
        return refusal;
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
