/* An attempt has three steps. Building runs the embedder's callbacks, and ends once calls have been
 * inlined. Generating needs nothing from outside, so any thread may do it. Installing makes sure
 * that nothing on which the code relies has changed meanwhile. */
#include "runtime/compile.h"

#include "base/error.h"
#include "codegen/generate.h"
#include "opt/pipeline.h"
#include "runtime/assumptions.h"
#include "runtime/bodies.h"
#include "runtime/clock.h"
#include "runtime/foresight.h"
#include "runtime/image.h"
#include "runtime/install.h"

typedef weft_error *attempt_step(attempt *work);

/* Runs a step without the engine's lock. */
static weft_error *run_step(attempt *work, attempt_step *step)
{
    weft_engine *engine = work->record->engine;
    engine_unlock(engine);
    uint64_t start = nanoseconds();
    jmp_buf exhausted;
    work->room->memory.on_exhausted = work->room->scratch.on_exhausted = &exhausted;
    weft_error *error = NULL;
    if (setjmp(exhausted))
        error = error_out_of_memory();
    else
        error = step(work);
    engine->statistics[STATISTIC_COMPILE_NANOSECONDS] += nanoseconds() - start;
    engine_lock(engine);
    end_building(work);
    return error;
}

static void choose_tier(attempt *work)
{
    const function_record *record = work->record;
    const engine_options *options = &record->engine->options;
    bool may_optimize = options->tier != WEFT_TIER_QUICK;
    bool is_first = work->goal == GOAL_FIRST_CODE;
    bool skips_quick =
        record->is_hot || (options->tier == WEFT_TIER_OPTIMIZED && !options->is_profiling);
    bool is_optimizing = may_optimize && (!is_first || skips_quick);
    work->is_counting = !is_optimizing && (may_optimize || options->is_profiling);
    work->job = (compilation){.is_optimizing = is_optimizing,
                              .polls_in_loops = options->is_interruptible,
                              .disabled_passes = options->disabled_passes,
                              .layout = options->layout,
                              .observer = options->observer,
                              .speculation = &work->adviser};
    work->is_restored =
        is_first && !record->discarded_at && !options->is_profiling && record->image;
}

static weft_error *build(attempt *work)
{
    advise(work);
    work->is_restored = work->is_restored && image_restore(work);
    if (work->is_restored)
        return NULL;

    weft_error *error = build_own_body(work);
    if (error)
        return error;
    observe_stage(&work->job, "build", work->fn);
    if (work->job.is_optimizing && is_enabled(&work->job, PASS_INLINE))
        error = run_pass(&work->job, PASS_INLINE, &work->fn);
    work->job.disabled_passes |= 1U << PASS_DISPATCH | 1U << PASS_INLINE; /* they have been run */
    return error;
}

static weft_error *generate(attempt *work)
{
    if (work->is_frugal)
        work->job.scratch = &work->room->scratch;
    weft_error *error = optimize(&work->job, &work->fn);
    if (error)
        return error;
    lower_speculation(&work->adviser, work->fn);
    observe_stage(&work->job, "lower", work->fn);
    if (work->adviser.exits.count && !work->adviser.can_deoptimize)
        return weft_error_new(WEFT_INVALID, "%s has checks, but no deoptimizer",
                              work->record->name);
    find_assumptions(work);
    if (work->job.scratch)
        work->fn->memory = work->job.scratch;
    return generate_code(&work->job, work->fn, &work->code);
}

static weft_error *keep(attempt *work)
{
    image_keep(work);
    return NULL;
}

static weft_error *start_and_build(attempt *work)
{
    if (!start_attempt(work))
        return error_out_of_memory();
    choose_tier(work);
    return run_step(work, build);
}

static weft_error *generate_and_install(attempt *work)
{
    if (work->is_restored)
        return install_attempt(work);
    foresee_callees(work);
    weft_error *error = is_outdated(work) ? NULL : run_step(work, generate);
    if (error || is_outdated(work))
        return error;
    if (work->goal == GOAL_FIRST_CODE && work->record->image) {
        work->is_building = true; /* so that the image outlasts this */
        weft_error_free(run_step(work, keep));
    }
    return install_attempt(work);
}

/* Code that cannot be optimized goes on as it is. A fault that the checkers find must be seen. */
static weft_error *conclude(attempt *work, weft_error *error)
{
    weft_engine *engine = work->record->engine;
    profile *asking = work->goal == GOAL_FIRST_CODE ? NULL : work->profile;
    if (work->goal == GOAL_FIRST_CODE)
        work->record->has_failed = error != NULL;
    if (error && asking) {
        asking->has_failed = true;
        if (work->fn && work->job.is_checking && weft_error_status(error) == WEFT_INVALID)
            SWAP(asking->fault, error);
        weft_error_free(error);
        error = NULL;
    }
    attempt_free(work);
    reclaim_when_due(engine);
    return error;
}

weft_error *carry_out(attempt *work)
{
    weft_error *error = work->fn ? NULL : start_and_build(work);
    if (!error)
        error = generate_and_install(work);
    return conclude(work, error);
}

void carry_out_soon(attempt *work)
{
    weft_engine *engine = work->record->engine;
    if (!(work->record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE)) {
        weft_error *error = start_and_build(work);
        if (error) {
            weft_error_free(conclude(work, error));
            return;
        }
    }
    work->is_waiting = !engine->options.is_stressed && call_worker(engine);
    if (!work->is_waiting)
        weft_error_free(carry_out(work));
}

weft_error *ensure_compiled(function_record *record, bool is_wholesale)
{
    if (cell_of(record)->entry != record->stub)
        return NULL;
    weft_engine *engine = record->engine;
    weft_error *error = NULL;
    engine_lock(engine);
    wait_for_early_attempt(record);
    for (uint32_t tries = 0; !error && !record->code; tries++) {
        attempt *work = attempt_new(record, GOAL_FIRST_CODE);
        if (work) {
            work->is_last_try = tries >= 2;
            work->is_wholesale = is_wholesale;
        }
        error = work ? carry_out(work) : error_out_of_memory();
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
    if (!record->code && !record->has_failed && !find_attempt(record, GOAL_FIRST_CODE) &&
        !must_wait_to_build(record)) {
        attempt *work = attempt_new(record, GOAL_FIRST_CODE);
        if (work) {
            work->is_frugal = true;
            carry_out_soon(work);
        }
    }
    bool is_done = record->code || record->has_failed;
    engine_unlock(engine);
    return is_done;
}
