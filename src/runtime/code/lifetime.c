/* Each retirement advances the engine's epoch, and each run notes the epoch in which it began. A
 * run cannot enter code that was retired before that. So retired code is unused once all older runs
 * have ended. No thread walks another's stack, but it need not wait for the runs of its own.
 *
 * A run that holds code back is marked, and looks for unused code again when it ends. */
#include "runtime/code/lifetime.h"

#include "os/threads.h"
#include "runtime/profile/profiles.h"
#include "runtime/stack/walk.h"

enum { FRAMES_PER_RETIREMENT = 32 };

static void queue_if_unused(weft_engine *engine, resource *self)
{
    if (self->is_released && !self->dependents.first && !self->holds)
        list_add(&engine->unused, &self->in_unused);
}

void release_resource(weft_engine *engine, resource *self)
{
    self->is_released = true;
    queue_if_unused(engine, self);
}

void drop_dependency(weft_engine *engine, dependency *link)
{
    list_remove(&link->in_resource);
    queue_if_unused(engine, link->needed);
}

void hold_resource(resource *self)
{
    self->holds++;
    list_remove(&self->in_unused);
}

void drop_hold(weft_engine *engine, resource *self)
{
    self->holds--;
    queue_if_unused(engine, self);
}

void retire_code(installed_code *code)
{
    function_record *owner = code->owner;
    if (code->is_retired)
        return;
    code->is_retired = true;
    if (owner->code == code) {
        owner->code = NULL;
        cell_of(owner)->entry = owner->stub;
    }
    if (code->loop) {
        code->profile->loop_entries[code->loop] = NULL;
        code->profile->loop_count--;
    }
    code->retired_at = ++owner->engine->epoch;
    list_add(&owner->engine->retired, &code->in_retired);
    owner->engine->retired_count++;
}

void retire_dependents(const resource *self)
{
    for_each_member (link, &self->dependents, dependency, in_resource)
        retire_code(link->code);
}

/* Returns how many frames it has walked. */
static uint32_t mark_own_frames(const weft_engine *engine)
{
    uint32_t count = 0;
    const activation *innermost = this_thread.innermost;
    for_each_frame (frame, run, innermost, this_thread.words.exit_frame) {
        if (run->engine == engine && frame.code->is_retired)
            frame.code->is_marked = true;
        count++;
    }
    return count;
}

static void await_own_runs(const weft_engine *engine)
{
    activation *outermost = NULL;
    for (activation *run = this_thread.innermost; run; run = run->outer)
        outermost = run->engine == engine ? run : outermost;
    if (outermost)
        outermost->is_awaited = true;
}

static bool is_unused(const installed_code *code, const run_survey *others)
{
    return !code->is_marked && code->retired_at <= others->oldest_epoch &&
           !(others->has_direct_calls && !(code->entrance.needs & NEEDS_RUN));
}

/* The fence is slow, so it waits until something seems to be unused. */
static run_survey survey_surely(const weft_engine *engine)
{
    run_survey others = survey_other_runs(engine, engine->epoch);
    if (!has_other_threads())
        return others;
    for_each_member (code, &engine->retired, installed_code, in_retired) {
        if (is_unused(code, &others)) {
            os_fence_threads();
            return survey_other_runs(engine, engine->epoch);
        }
    }
    return others;
}

static void free_retired(weft_engine *engine, installed_code *code)
{
    list_remove(&code->in_retired);
    engine->retired_count--;
    code_free(code);
}

static void free_unused_code(weft_engine *engine)
{
    uint32_t depth = current_run() ? mark_own_frames(engine) : 0;
    run_survey others = survey_surely(engine);
    for_each_member (code, &engine->retired, installed_code, in_retired) {
        if (is_unused(code, &others))
            free_retired(engine, code);
        else
            code->is_marked = false;
    }
    engine->reclaim_at = engine->retired_count + engine->retired_count / 4 +
                         (depth + others.cost) / FRAMES_PER_RETIREMENT;
    if (depth && engine->reclaim_at)
        await_own_runs(engine);
}

void reclaim_when_due(weft_engine *engine)
{
    if (engine->is_closing) {
        for_each_member (code, &engine->retired, installed_code, in_retired)
            free_retired(engine, code);
    } else if (engine->retired_count > engine->reclaim_at) {
        free_unused_code(engine);
    }
    while (engine->unused.first && !engine->jobs.first) {
        resource *unused = list_member(engine->unused.first, resource, in_unused);
        list_remove(&unused->in_unused);
        unused->destroy(engine, unused);
    }
}

void reclaim_after_run(weft_engine *engine)
{
    engine_lock(engine);
    engine->reclaim_at = 0;
    reclaim_when_due(engine);
    engine_unlock(engine);
}
