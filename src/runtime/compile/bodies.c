#include "runtime/compile/bodies.h"

#include "base/error.h"
#include "ir/verify.h"
#include "opt/loop_entry.h"
#include "runtime/pipeline.h"
#include "runtime/tiering/guesses.h"
#include "runtime/tiering/tiering.h"

enum { SMALL_FUNCTION_SIZE = 2000 }; /* in instructions */

/* ---- Jobs ---- */

static profiled_body body_of(speculation *feedback, weft_function *callee)
{
    const compile_job *job = (compile_job *)feedback;
    if (job->is_in_background && !(callee->flags & WEFT_FUNCTION_THREAD_SAFE))
        return (profiled_body){.refusal = VERDICT_NOT_THREAD_SAFE};
    const weft_function *own = &job->record->declaration;
    if ((callee->types && (callee->types != own->types || callee->types_data != own->types_data)) ||
        callee->flags & ~own->flags & WEFT_FUNCTION_BOXES_REFERENCES)
        return (profiled_body){.refusal = VERDICT_OTHER_TYPES};

    compile_job inner = {.record = record_of(callee), .memory = job->memory, .kind = CODE_INLINED};
    weft_error *error = run_phase(&inner, PHASE_BUILD);
    profiled_body body = {error ? NULL : inner.fn, VERDICT_NOT_BUILT, inner.feedback.counts};
    weft_error_free(error);
    return body;
}

void prepare_job(compile_job *job, code_kind kind)
{
    const weft_engine *engine = job->record->engine;
    const engine_options *options = &engine->options;
    bool must_poll = job->record->declaration.flags & WEFT_FUNCTION_INTERRUPTIBLE;
    job->kind = kind;
    job->layout = WEFT_LAYOUT_SOURCE;
    job->compilation = (compilation){.is_optimizing = !(kind & (CODE_QUICK | CODE_COUNTING)),
                                     .polls_in_loops = options->is_interruptible || must_poll,
                                     .observer = options->observer,
                                     .speculation = &job->feedback};
    job->feedback = (speculation){
        .is_stressed = options->is_stressed,
        .is_in_batch = job->is_in_batch && !job->record->is_hot,
        .is_hot = job->record->is_hot,
        .can_deoptimize = job->record->finish != NULL,
        .reports = options->report || options->observer,
        .body_of = body_of,
        .guess_targets = guess_targets,
        .on_failed_guess = engine->hooks[HOOK_FAILED_GUESS],
        .on_failed_check = engine->hooks[HOOK_FAILED_CHECK],
        .on_stress = engine->hooks[HOOK_STRESS],
    };
}

/* ---- Building ---- */

static const counters *counts_for(const compile_job *job)
{
    if (job->loop)
        return &job->profile->counts;
    if (!(job->kind & (CODE_OPTIMIZED | CODE_INLINED)))
        return NULL;
    engine_lock(job->record->engine);
    const counters *counts = counts_of(job->record);
    engine_unlock(job->record->engine);
    return counts;
}

static bool is_checked(const weft_engine *engine, const function *fn)
{
    return engine->options.checking == CHECK_EVERYTHING ||
           (engine->options.checking == CHECK_SMALL_FUNCTIONS &&
            fn->code.count <= SMALL_FUNCTION_SIZE);
}

/* A body that is to take counts must be built just as the one that gathered them. A body that is
 * invalid is the front end's fault and not a step's, so it is verified here, and not kept. */
weft_error *build_body(compile_job *job)
{
    function_record *record = job->record;
    job->counts = counts_for(job);
    weft_builder *b = builder_new(job->memory, &record->declaration);
    b->is_counting = is_counting(job) || job->counts;
    b->is_literal = job->is_literal;
    bool locks = !(record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE);
    if (locks)
        pthread_mutex_lock(&record->engine->callback_lock);
    weft_error *error = builder_run(b);
    if (locks)
        pthread_mutex_unlock(&record->engine->callback_lock);

    job->is_checking = is_checked(record->engine, b->fn);
    if (!error && (job->is_checking || !(record->declaration.flags & WEFT_FUNCTION_TRUSTED)))
        error = verify_function(b->fn, job->memory);
    if (error)
        return error;
    job->fn = b->fn;
    if (job->kind != CODE_QUICK)
        record->declaration.size = MAX(body_size(b->fn), 1);
    return NULL;
}

/* ---- Profiles ---- */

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

weft_error *make_counting(compile_job *job)
{
    weft_engine *engine = job->record->engine;
    function *fn = job->fn;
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

/* Counts that are those of another body are ignored, but a loop cannot be entered without them. */
weft_error *apply_profile(compile_job *job)
{
    if (!job->counts)
        return NULL;
    function *fn = job->fn;
    bool is_same = !job->loop || hash_body(fn) == job->profile->body_hash;
    job->plan = plan_counters(fn);
    is_same = is_same && is_same_shape(job->plan.shape, job->counts->shape);
    if (is_same) {
        apply_counts(fn, &job->plan, job->counts);
        job->feedback.counts = job->counts;
    }
    if (!is_same || !weft_engine_runs_pass(job->record->engine, "inline"))
        drop_target_counts(fn);
    if (is_same || !job->loop)
        return NULL;
    job->fn = NULL;
    return weft_error_new(WEFT_INVALID, "the callback has built another body");
}

weft_error *make_loop_entry(compile_job *job)
{
    if (job->may_widen)
        job->loop = widen_loop(job->fn, &job->plan, job->counts, job->loop);
    enter_at_loop(job->fn, &job->plan, job->counts->ticks[job->loop].block,
                  loop_entry_signature(job->fn));
    return NULL;
}
