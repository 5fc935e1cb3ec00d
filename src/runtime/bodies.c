#include "runtime/bodies.h"

#include "base/error.h"
#include "ir/verify.h"
#include "opt/loop_entry.h"
#include "opt/passes.h"
#include "runtime/guesses.h"
#include "runtime/tiering.h"

enum { SMALL_FUNCTION_SIZE = 2000 }; /* in instructions */

static bool is_checked(const weft_engine *engine, const function *fn)
{
    return engine->options.checking == CHECK_EVERYTHING ||
           (engine->options.checking == CHECK_SMALL_FUNCTIONS &&
            fn->code.count <= SMALL_FUNCTION_SIZE);
}

/* Dispatch is threaded at once, so that counters see the jumps that the program really makes. */
static weft_error *run_callback(attempt *work, function_record *record, bool is_counting,
                                function **fn)
{
    weft_builder *b = builder_new(&work->room->memory, &record->declaration);
    b->is_counting = is_counting;
    bool locks = !(record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE);
    if (locks)
        pthread_mutex_lock(&record->engine->callback_lock);
    weft_error *error = builder_run(b);
    if (locks)
        pthread_mutex_unlock(&record->engine->callback_lock);
    bool is_trusted = record->declaration.flags & WEFT_FUNCTION_TRUSTED;
    if (!error && (!is_trusted || is_checked(record->engine, b->fn)))
        error = verify_function(b->fn, &work->room->memory);
    *fn = error ? NULL : b->fn;
    if (!error && is_enabled(&work->job, PASS_DISPATCH))
        thread_dispatch(b->fn);
    if (!error && (is_counting || work->job.is_optimizing))
        record->declaration.size = MAX(body_size(b->fn), 1);
    return error;
}

static const counters *known_counts(const function_record *record)
{
    engine_lock(record->engine);
    const counters *counts = counts_of(record);
    engine_unlock(record->engine);
    return counts;
}

/* Returns the counts, or NULL if they are those of another body. */
static const counters *apply_if_fitting(function *fn, const counter_plan *plan,
                                        const counters *counts)
{
    if (is_same_shape(plan->shape, counts->shape)) {
        apply_counts(fn, plan, counts);
        return counts;
    }
    drop_target_counts(fn);
    return NULL;
}

/* ---- Callees ---- */

static profiled_body body_of(speculation *adviser, weft_function *callee)
{
    attempt *work = (attempt *)adviser;
    if (work->is_in_background && !(callee->flags & WEFT_FUNCTION_THREAD_SAFE))
        return (profiled_body){.refusal = VERDICT_NOT_THREAD_SAFE};
    const weft_function *own = &work->record->declaration;
    if (callee->types && (callee->types != own->types || callee->types_data != own->types_data))
        return (profiled_body){.refusal = VERDICT_OTHER_TYPES};
    const counters *counts = known_counts(record_of(callee));
    profiled_body body = {.refusal = VERDICT_NOT_BUILT};
    weft_error_free(run_callback(work, record_of(callee), counts != NULL, &body.fn));
    if (body.fn && counts) {
        counter_plan plan = plan_counters(body.fn);
        body.counts = apply_if_fitting(body.fn, &plan, counts);
    }
    return body;
}

void advise(attempt *work)
{
    const weft_engine *engine = work->record->engine;
    work->adviser = (speculation){
        .memory = &work->room->memory,
        .is_stressed = engine->options.is_stressed,
        .is_wholesale = work->is_wholesale && !work->record->is_hot,
        .can_deoptimize = work->record->finish != NULL,
        .reports = engine->options.report || engine->options.observer,
        .body_of = body_of,
        .guess_targets = guess_targets,
        .on_failed_guess = engine->hooks[HOOK_FAILED_GUESS],
        .on_failed_check = engine->hooks[HOOK_FAILED_CHECK],
        .on_stress = engine->hooks[HOOK_STRESS],
    };
}

/* ---- The function itself ---- */

static const weft_signature *loop_entry_signature(const function *fn)
{
    static const uint8_t buffer[] = {WEFT_I64};
    const weft_signature *own = fn->declaration->signature;
    weft_signature entry = {COUNT_OF(buffer), own->result_count, buffer, own->results};
    return arena_copy(fn->memory, &entry, sizeof entry);
}

static bool has_tail_calls(const function *fn)
{
    for (block_id id = 0; id < fn->blocks.count; id++)
        if (block_at(fn, id)->end != NO_VALUE && is_tail_call(block_terminator(fn, id)->op))
            return true;
    return false;
}

static weft_error *make_counting(attempt *work, function *fn)
{
    weft_engine *engine = work->record->engine;
    counter_plan plan = plan_counters(fn);
    engine_lock(engine);
    profile *made = work->profile = profile_new(work->record, plan.shape);
    engine_unlock(engine);
    if (!made)
        return error_out_of_memory();

    made->size = work->record->declaration.size;
    if (plan.headers.count) {
        made->body_hash = hash_body(fn);
        made->has_tail_calls = has_tail_calls(fn);
    }
    add_counters(fn, &plan, &made->counts,
                 &(loop_hooks){engine->hooks[HOOK_LOOP_TICK], loop_entry_signature(fn)});
    start_ticking(made);
    return NULL;
}

static weft_error *make_optimized(attempt *work, function *fn, const counters *counts)
{
    bool is_same = !work->loop || hash_body(fn) == work->profile->body_hash;
    counter_plan plan = plan_counters(fn);
    work->adviser.counts = apply_if_fitting(fn, &plan, counts);
    if (!is_enabled(&work->job, PASS_INLINE))
        drop_target_counts(fn);
    if (!work->loop)
        return NULL;
    if (!is_same || !work->adviser.counts)
        return weft_error_new(WEFT_INVALID, "the callback has built another body");

    if (work->may_widen)
        work->loop = widen_loop(fn, &plan, counts, work->loop);
    enter_at_loop(fn, &plan, counts->ticks[work->loop].block, loop_entry_signature(fn));
    return NULL;
}

weft_error *build_own_body(attempt *work)
{
    const counters *counts = work->loop                ? &work->profile->counts
                             : work->job.is_optimizing ? known_counts(work->record)
                                                       : NULL;
    function *fn;
    weft_error *error = run_callback(work, work->record, work->is_counting || counts, &fn);
    if (!error && work->is_counting)
        error = make_counting(work, fn);
    else if (!error && counts)
        error = make_optimized(work, fn, counts);
    work->fn = error ? NULL : fn;
    work->job.is_checking = !error && is_checked(work->record->engine, fn);
    return error;
}
