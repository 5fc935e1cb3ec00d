#include "runtime/compile/bodies.h"

#include "base/error.h"
#include "ir/verify.h"
#include "opt/loop_entry.h"
#include "runtime/pipeline.h"
#include "runtime/tiering/guesses.h"
#include "runtime/tiering/surprises.h"
#include "runtime/tiering/tiering.h"

enum { SMALL_FUNCTION_SIZE = 2000 }; /* in instructions */

/* ---- Jobs ---- */

static profiled_body body_of(speculation *feedback, weft_function *callee)
{
    const compile_job *job = (compile_job *)feedback;
    if (job->is_in_background && !(callee->flags & WEFT_FUNCTION_THREAD_SAFE))
        return (profiled_body){.refusal = VERDICT_NOT_THREAD_SAFE};
    const weft_function *own = &job->record->declaration;
    if ((callee->types &&
         (callee->types != own->types || callee->extended_types != own->extended_types ||
          callee->types_data != own->types_data)) ||
        callee->flags & ~own->flags & WEFT_FUNCTION_BOXES_REFERENCES)
        return (profiled_body){.refusal = VERDICT_OTHER_TYPES};

    compile_job inner = {.record = record_of(callee), .memory = job->memory, .kind = CODE_INLINED};
    inner.feedback.has_sentinels = feedback->has_sentinels;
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
    job->compilation =
        (compilation){.is_optimizing = !(kind & (CODE_QUICK | CODE_COUNTING | CODE_COUNTING_ENTRY)),
                      .polls_in_loops = options->is_interruptible || must_poll,
                      .links_frames = engine->perf_map != NULL,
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
    if (record->is_freed)
        return weft_error_new(WEFT_INVALID, "the function %s has been freed", record->name);
    job->counts = counts_for(job);
    weft_builder *b = builder_new(job->memory, &record->declaration);
    b->is_counting = is_counting(job) || job->counts || job->has_room_for_counters;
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
    job->fn->tests_ranges =
        record->engine->options.checking == CHECK_EVERYTHING && record->engine->options.is_stressed;
    if (job->kind != CODE_QUICK)
        record->declaration.size = job->fn->size = MAX(body_size(b->fn), 1);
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

static weft_error *refuse_other_body(compile_job *job)
{
    job->fn = NULL;
    return weft_error_new(WEFT_INVALID, "the callback has built another body");
}

/* A function that counts again goes on in its old profile, if the body is still the same. */
static bool share_profile(compile_job *job, uint64_t body_hash)
{
    engine_lock(job->record->engine);
    profile *old = job->exit ? job->profile : job->record->profile;
    bool fits = old && (job->exit || old->is_aged) && !old->has_failed &&
                old->body_hash == body_hash && is_same_shape(old->counts.shape, job->plan.shape);
    engine_unlock(job->record->engine);
    if (fits) {
        job->profile = old;
        job->shares_profile = true;
    }
    return fits;
}

static bool make_profile(compile_job *job, const handover *loops, uint64_t body_hash)
{
    engine_lock(job->record->engine);
    profile *made = job->profile = profile_new(job->record, job->plan.shape);
    engine_unlock(job->record->engine);
    if (!made)
        return false;
    made->size = job->record->declaration.size;
    made->body_hash = body_hash;
    made->has_tail_calls = job->plan.headers.count && has_tail_calls(job->fn);
    describe_ticks(job->fn, &job->plan, loops, &made->counts);
    start_ticking(made);
    return true;
}

weft_error *make_counting(compile_job *job)
{
    function *fn = job->fn;
    job->plan = plan_counters(fn);
    handover loops = find_handover(fn, &job->plan.facts, job->plan.headers);
    uint64_t body_hash = job->plan.headers.count ? hash_body(fn) : 0;
    if (!share_profile(job, body_hash)) {
        if (job->exit)
            return refuse_other_body(job);
        if (!make_profile(job, &loops, body_hash))
            return error_out_of_memory();
    }
    if (job->exit)
        job->state = handover_at_exit(fn, &job->plan, job->exit->block);
    add_counters(
        fn, &job->plan, &loops, &job->profile->counts,
        &(loop_hooks){job->record->engine->hooks[HOOK_LOOP_TICK], loop_entry_signature(fn)});
    return NULL;
}

/* Counts that are those of another body are ignored, but a loop cannot be entered without them. */
weft_error *apply_profile(compile_job *job)
{
    if (!job->counts)
        return NULL;
    function *fn = job->fn;
    job->plan = plan_counters(fn);
    bool fits = is_same_shape(job->plan.shape, job->counts->shape);
    bool is_same = fits && job->profile && job->counts == &job->profile->counts &&
                   (!job->plan.headers.count || hash_body(fn) == job->profile->body_hash);
    if (job->loop && !is_same)
        return refuse_other_body(job);
    if (job->loop)
        job->state = find_handover(fn, &job->plan.facts, job->plan.headers);
    if (job->kind != CODE_INLINED)
        job->feedback.has_sentinels = is_same && may_count_again(job->record);
    if (fits) {
        job->runs = apply_counts(fn, &job->plan, job->counts);
        job->feedback.counts = job->counts;
    }
    if (!fits || !weft_engine_runs_pass(job->record->engine, "inline"))
        drop_target_counts(fn);
    return NULL;
}

weft_error *watch_rare_blocks(compile_job *job)
{
    job->watch.shared_exit = NO_INDEX;
    if (!job->feedback.has_sentinels || !job->runs)
        return NULL;
    mark_sentinels(job->fn, job->runs);
    if (job->kind != CODE_INLINED && job->plan.headers.count)
        add_exits(&job->watch, job->fn, &job->plan, job->loop, loop_entry_signature(job->fn));
    return NULL;
}

weft_error *make_entry(compile_job *job)
{
    if (job->may_widen)
        job->loop = widen_loop(job->fn, &job->plan, job->counts, job->loop);
    block_id start = job->exit ? job->exit->block : job->counts->ticks[job->loop].block;
    enter_at_block(job->fn, &job->state, start, loop_entry_signature(job->fn));
    return NULL;
}
