/* No thread looks at another's stack. Runs are counted in two groups, and retired code is unused
 * once each group has been seen without a run that could be in it. New runs join the group that was
 * last seen empty, so the other drains however busy the engine is. A thread need not wait for its
 * own runs, whose frames it can walk. */
#include "runtime/code/lifetime.h"

#include "runtime/profile/profiles.h"
#include "runtime/stack/walk.h"

enum { BOTH_GROUPS = 3, FRAMES_PER_RETIREMENT = 32 };

static void queue_if_unused(weft_engine *engine, resource *self)
{
    if (self->is_released && !self->dependents.first)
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
    list_add(&owner->engine->retired, &code->in_retired);
    owner->engine->retired_count++;
}

void retire_dependents(const resource *self)
{
    for_each_member (link, &self->dependents, dependency, in_resource)
        retire_code(link->code);
}

static uint32_t own_runs(const weft_engine *engine, uint32_t group)
{
    uint32_t count = 0;
    for (const activation *run = this_thread.innermost; run; run = run->outer)
        count += run->engine == engine && run->group == group;
    return count;
}

bool is_running_elsewhere(const weft_engine *engine)
{
    return engine->run_counts[0] != own_runs(engine, 0) ||
           engine->run_counts[1] != own_runs(engine, 1);
}

/* Returns how many frames it has walked. */
static uint32_t mark_own_frames(const weft_engine *engine)
{
    uint32_t count = 0;
    for_each_frame (frame, run) {
        if (run->engine == engine && frame.code->is_retired)
            frame.code->is_marked = true;
        count++;
    }
    return count;
}

static void free_unused_code(weft_engine *engine)
{
    uint32_t clear = 0; /* the groups without a run of another thread */
    for (uint32_t group = 0; group < COUNT_OF(engine->run_counts); group++)
        clear |= (uint32_t)(engine->run_counts[group] == own_runs(engine, group)) << group;
    if (clear >> (engine->group ^ 1) & 1)
        engine->group ^= 1;

    uint32_t depth = mark_own_frames(engine);
    for_each_member (code, &engine->retired, installed_code, in_retired) {
        code->cleared_groups |= code->is_marked ? 0 : (uint8_t)clear;
        code->is_marked = false;
        if (code->cleared_groups == BOTH_GROUPS) {
            list_remove(&code->in_retired);
            engine->retired_count--;
            code_free(code);
        }
    }
    engine->reclaim_at =
        engine->retired_count + engine->retired_count / 4 + depth / FRAMES_PER_RETIREMENT;
}

static bool is_idle(const weft_engine *engine)
{
    return engine->run_counts[0] == 0 && engine->run_counts[1] == 0;
}

void reclaim_when_due(weft_engine *engine)
{
    if (engine->retired_count > (is_idle(engine) ? 0 : engine->reclaim_at))
        free_unused_code(engine);
    while (engine->unused.first && !engine->jobs.first) {
        resource *unused = list_member(engine->unused.first, resource, in_unused);
        list_remove(&unused->in_unused);
        unused->destroy(engine, unused);
    }
}

void count_run(activation *run)
{
    bool is_nested = run->outer && run->outer->engine == run->engine;
    run->group = is_nested ? NO_INDEX : run->engine->group;
    if (!is_nested)
        run->engine->run_counts[run->group]++;
}

void uncount_run(const activation *run)
{
    weft_engine *engine = run->engine;
    if (run->group == NO_INDEX)
        return;
    engine->run_counts[run->group]--;
    if (engine->retired_count && is_idle(engine)) {
        engine_lock(engine);
        reclaim_when_due(engine);
        engine_unlock(engine);
    }
}

void forget_other_runs(weft_engine *engine)
{
    for (uint32_t group = 0; group < COUNT_OF(engine->run_counts); group++)
        engine->run_counts[group] = own_runs(engine, group);
}
