#include "runtime/compile/bodies.h"

#include "base/error.h"
#include "ir/verify.h"
#include "opt/loop_entry.h"
#include "opt/passes.h"
#include "runtime/tiering/guesses.h"
#include "runtime/tiering/tiering.h"

enum { SMALL_FUNCTION_SIZE = 2000 }; /* in instructions */

static bool is_checked(const weft_engine *engine, const function *fn)
{
    return engine->options.checking == CHECK_EVERYTHING ||
           (engine->options.checking == CHECK_SMALL_FUNCTIONS &&
            fn->code.count <= SMALL_FUNCTION_SIZE);
}

/* Dispatch is threaded at once, so that counters see the jumps that the program really makes. */
static weft_error *run_callback(compile_job *job, function_record *record, bool is_counting,
                                function **fn)
{
    weft_builder *b = builder_new(&job->workspace->memory, &record->declaration);
    b->is_counting = is_counting;
    bool locks = !(record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE);
    if (locks)
        pthread_mutex_lock(&record->engine->callback_lock);
    weft_error *error = builder_run(b);
    if (locks)
        pthread_mutex_unlock(&record->engine->callback_lock);
    bool is_trusted = record->declaration.flags & WEFT_FUNCTION_TRUSTED;
    if (!error && (!is_trusted || is_checked(record->engine, b->fn)))
        error = verify_function(b->fn, &job->workspace->memory);
    *fn = error ? NULL : b->fn;
    if (!error && is_enabled(&job->compilation, PASS_DISPATCH))
        thread_dispatch(b->fn);
    if (!error && (is_counting || job->compilation.is_optimizing))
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

static profiled_body body_of(speculation *feedback, weft_function *callee)
{
    compile_job *job = (compile_job *)feedback;
    if (job->is_in_background && !(callee->flags & WEFT_FUNCTION_THREAD_SAFE))
        return (profiled_body){.refusal = VERDICT_NOT_THREAD_SAFE};
    const weft_function *own = &job->record->declaration;
    if (callee->types && (callee->types != own->types || callee->types_data != own->types_data))
        return (profiled_body){.refusal = VERDICT_OTHER_TYPES};
    const counters *counts = known_counts(record_of(callee));
    profiled_body body = {.refusal = VERDICT_NOT_BUILT};
    weft_error_free(run_callback(job, record_of(callee), counts != NULL, &body.fn));
    if (body.fn && counts) {
        counter_plan plan = plan_counters(body.fn);
        body.counts = apply_if_fitting(body.fn, &plan, counts);
    }
    return body;
}

void connect_feedback(compile_job *job)
{
    const weft_engine *engine = job->record->engine;
    job->feedback = (speculation){
        .memory = &job->workspace->memory,
        .is_stressed = engine->options.is_stressed,
        .is_in_batch = job->is_in_batch && !job->record->is_hot,
        .can_deoptimize = job->record->finish != NULL,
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

static weft_error *make_counting(compile_job *job, function *fn)
{
    weft_engine *engine = job->record->engine;
    counter_plan plan = plan_counters(fn);
    engine_lock(engine);
    profile *made = job->profile = profile_new(job->record, plan.shape);
    engine_unlock(engine);
    if (!made)
        return error_out_of_memory();

    made->size = job->record->declaration.size;
    if (plan.headers.count) {
        made->body_hash = hash_body(fn);
        made->has_tail_calls = has_tail_calls(fn);
    }
    add_counters(fn, &plan, &made->counts,
                 &(loop_hooks){engine->hooks[HOOK_LOOP_TICK], loop_entry_signature(fn)});
    start_ticking(made);
    return NULL;
}

static weft_error *make_optimized(compile_job *job, function *fn, const counters *counts)
{
    bool is_same = !job->loop || hash_body(fn) == job->profile->body_hash;
    counter_plan plan = plan_counters(fn);
    job->feedback.counts = apply_if_fitting(fn, &plan, counts);
    if (!is_enabled(&job->compilation, PASS_INLINE))
        drop_target_counts(fn);
    if (!job->loop)
        return NULL;
    if (!is_same || !job->feedback.counts)
        return weft_error_new(WEFT_INVALID, "the callback has built another body");

    if (job->may_widen)
        job->loop = widen_loop(fn, &plan, counts, job->loop);
    enter_at_loop(fn, &plan, counts->ticks[job->loop].block, loop_entry_signature(fn));
    return NULL;
}

weft_error *build_own_body(compile_job *job)
{
    const counters *counts = job->loop                        ? &job->profile->counts
                             : job->compilation.is_optimizing ? known_counts(job->record)
                                                              : NULL;
    function *fn;
    weft_error *error = run_callback(job, job->record, job->is_counting || counts, &fn);
    if (!error && job->is_counting)
        error = make_counting(job, fn);
    else if (!error && counts)
        error = make_optimized(job, fn, counts);
    job->fn = error ? NULL : fn;
    job->compilation.is_checking = !error && is_checked(job->record->engine, fn);
    return error;
}
