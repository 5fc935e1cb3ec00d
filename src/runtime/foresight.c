/* A large program spends its first second mostly waiting for quick code, one function at a time.
 * What a function names is likely to be called soon after it, the sooner the earlier it is named.
 * Guesses are not followed further, so the waste is bounded by the neighbours of what does run. */
#include "runtime/foresight.h"

enum { WORK_OF_A_SMALL_PROGRAM = 20000 }; /* in instructions */

static bool is_wanting(const function_record *record)
{
    return record->declaration.flags & WEFT_FUNCTION_THREAD_SAFE && cell_of(record)->record &&
           !record->code && !record->has_failed && !record->discarded_at;
}

void foresee_callees(const attempt *work)
{
    weft_engine *engine = work->record->engine;
    if (work->job.is_optimizing || work->is_early || work->is_wholesale)
        return;
    engine->quick_work += work->fn->code.count;
    if (engine->options.thread_count == 1 || engine->quick_work < WORK_OF_A_SMALL_PROGRAM)
        return;
    for (uint32_t i = work->fn->symbols.count; i-- > 0;) {
        function_record *callee = record_of(work->fn->symbols.items[i].function);
        if (callee && is_wanting(callee)) {
            list_remove(&callee->in_foreseen);
            list_add(&engine->foreseen, &callee->in_foreseen);
        }
    }
    if (engine->foreseen.first)
        call_worker(engine);
}

attempt *attempt_foreseen(weft_engine *engine)
{
    for_each_member (record, &engine->foreseen, function_record, in_foreseen) {
        list_remove(&record->in_foreseen);
        if (!is_wanting(record) || find_attempt(record, GOAL_FIRST_CODE))
            continue;
        attempt *work = attempt_new(record, GOAL_FIRST_CODE);
        if (work)
            work->is_early = true;
        return work;
    }
    return NULL;
}

void wait_for_early_attempt(const function_record *record)
{
    const attempt *work;
    while ((work = find_attempt(record, GOAL_FIRST_CODE)) && work->is_early &&
           !pthread_equal(work->thread, pthread_self()))
        pthread_cond_wait(&record->engine->has_built, &record->engine->lock);
}
