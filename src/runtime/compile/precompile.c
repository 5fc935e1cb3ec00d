/* A large program spends its first second mostly waiting for quick code, one function at a time.
 * What a function names is likely to be called soon after it, the sooner the earlier it is named.
 * Guesses are not followed further, so the waste is bounded by the neighbours of what does run. */
#include "runtime/compile/precompile.h"

enum { WORK_OF_A_SMALL_PROGRAM = 20000 }; /* in instructions */

static bool needs_first_code(const function_record *record)
{
    return record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE && !record->is_freed &&
           !record->code && !record->has_failed && !record->discarded_at;
}

void precompile_callees(const compile_job *job)
{
    weft_engine *engine = job->record->engine;
    if (job->compilation.is_optimizing || job->is_precompiling || job->is_in_batch)
        return;
    engine->quick_work += job->fn->code.count;
    if (engine->options.thread_count == 1 || engine->quick_work < WORK_OF_A_SMALL_PROGRAM)
        return;
    for (uint32_t i = job->fn->symbols.count; i-- > 0;) {
        function_record *callee = record_of(job->fn->symbols.items[i].function);
        if (callee && needs_first_code(callee)) {
            list_remove(&callee->in_precompile_queue);
            list_add(&engine->precompile_queue, &callee->in_precompile_queue);
        }
    }
    if (engine->precompile_queue.first)
        call_worker(engine);
}

compile_job *next_precompile_job(weft_engine *engine)
{
    for_each_member (record, &engine->precompile_queue, function_record, in_precompile_queue) {
        list_remove(&record->in_precompile_queue);
        if (!needs_first_code(record) || find_job(record, GOAL_FIRST_CODE))
            continue;
        compile_job *job = job_new(record, GOAL_FIRST_CODE);
        if (job)
            job->is_precompiling = true;
        return job;
    }
    return NULL;
}

void wait_for_precompile_job(const function_record *record)
{
    const compile_job *job;
    while ((job = find_job(record, GOAL_FIRST_CODE)) && job->is_precompiling &&
           !pthread_equal(job->thread, pthread_self()))
        pthread_cond_wait(&record->engine->has_built, &record->engine->lock);
}
