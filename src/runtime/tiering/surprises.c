/* A sentinel is surprised while its arrivals come faster than the profile said. Once that has
 * lasted about ten times as long as the code took to compile, the function goes back to quick code,
 * and so do the functions whose inlined bodies hold the sentinel. They keep a little of their
 * counts, so a program that changes back and forth ends with code that serves both paths.
 *
 * Each further surprise must last twice as long. Their number has a limit too, since a frame that
 * leaves by an exit stays on the stack beneath its successor. */
#include "runtime/tiering/surprises.h"

#include "os/clock.h"
#include "runtime/compile/compile.h"
#include "runtime/stack/walk.h"
#include "runtime/tiering/tiering.h"

enum {
    ARRIVALS_PER_TICK = 4096,
    NANOSECONDS_PER_BYTE = 3000, /* of code, for which the first surprise must last */
    LEAST_SHARE_OF_TIME = 4,     /* one part of surprise to so many without */
    MOST_SURPRISES = 10,
    MOST_UNDER_STRESS = 2,
};

static bool has_surprises_left(const function_record *record)
{
    return record->surprises <
           (record->engine->options.is_stressed ? MOST_UNDER_STRESS : MOST_SURPRISES);
}

bool may_count_again(function_record *record)
{
    engine_lock(record->engine);
    bool may = !record->is_hot && has_surprises_left(record);
    engine_unlock(record->engine);
    return may && weft_engine_runs_pass(record->engine, "recount");
}

/* Other functions that have inlined this one keep their code, which has its own sentinels. */
static void count_again(function_record *record)
{
    if (!record->profile || record->is_hot)
        return;
    age_profile(record->profile);
    record->discarded_at = ++record->engine->clock;
    for_each_member (link, &record->lifetime.dependents, dependency, in_resource)
        if (link->code->owner == record && link->code->is_optimized)
            retire_code(link->code);
}

void open_exit(code_exit *exit, installed_code *code)
{
    code->is_retired = true; /* so that nothing else frees it */
    exit->code = code;
    exit->target = (uintptr_t)&code->entrance.address;
}

static void compile_exit(const installed_code *code, code_exit *exit)
{
    compile_job *job = job_new(code->owner, GOAL_COUNTING_ENTRY);
    if (!job)
        return;
    job->profile = code->profile;
    job->shares_profile = true;
    job->exit = exit;
    weft_error_free(run_job(job));
}

static void answer_surprise(const stack_frame *frame, code_exit *exit)
{
    installed_code *code = frame->code;
    code->owner->surprises++;
    if (!code->is_retired) {
        code->owner->engine->statistics[STATISTIC_RECOUNTS]++;
        for (uint32_t at = frame->site->position.frame; at; at = code->frames[at].call_site.frame)
            if (record_of(code->frames[at].function) != code->owner)
                count_again(record_of(code->frames[at].function));
        count_again(code->owner);
        retire_code(code);
    }
    if (exit)
        compile_exit(code, exit);
}

static bool is_surprised_enough(sentinel *watcher, const installed_code *code)
{
    uint64_t now = nanoseconds();
    uint64_t elapsed = now - watcher->ticked_at;
    watcher->ticked_at = now;
    if (elapsed < (uint64_t)ARRIVALS_PER_TICK * watcher->patience)
        watcher->surprised_for += elapsed;
    else
        watcher->surprised_for -= MIN(watcher->surprised_for, elapsed / LEAST_SHARE_OF_TIME);
    return watcher->surprised_for >> code->owner->surprises >=
           (uint64_t)NANOSECONDS_PER_BYTE * code->size;
}

uint64_t on_sentinel_tick(uint64_t number)
{
    stack_frame frame = calling_frame();
    const installed_code *code = frame.code;
    weft_engine *engine = code->owner->engine;
    sentinel *watcher = &code->sentinels[number];
    engine_lock(engine);
    code_exit *exit = watcher->exit == NO_INDEX ? NULL : &code->code_exits[watcher->exit];
    exit = exit && !exit->code ? exit : NULL;
    bool has_use = (exit || !code->is_retired) && has_surprises_left(code->owner);
    tick_grant(&watcher->arrivals, has_use ? ARRIVALS_PER_TICK : INT64_MAX / 2);
    if (has_use && (engine->options.is_stressed || is_surprised_enough(watcher, code))) {
        watcher->surprised_for = 0;
        answer_surprise(&frame, exit);
    }
    engine_unlock(engine);
    return 0;
}
