/* Optimizing a function costs time in proportion to its size, and pays once the quick code has lost
 * as much. So a tick stands for a fixed number of instructions run for each one of the function,
 * and a few ticks make it hot: fewer if another thread does the work.
 *
 * A hot function gets optimized code for its next calls. A frame that goes on ticking after that,
 * or that is the function's only one so far, gets code that enters its loop. */
#include "runtime/tiering/tiering.h"

#include "runtime/compile/compile.h"
#include "runtime/stack/walk.h"

enum {
    RUNS_PER_TICK = 128,
    FIXED_COST = 40, /* of a compilation, as a size */
    HOT_IN_BACKGROUND = 4,
    HOT = 12,
    OVERDUE = 48, /* for the background, so that the thread that waits does the work itself */
    TURNS_BEFORE_ENTRY = 16, /* for a new frame, in a loop that can be entered */
};

static int64_t interval_of(const profile *counted, const tick *counter)
{
    const engine_options *options = &counted->owner->engine->options;
    if (options->tier == WEFT_TIER_QUICK || counted->has_failed)
        return INT64_MAX / 2;
    if (options->is_stressed)
        return 1;
    return (int64_t)RUNS_PER_TICK * (counted->size + FIXED_COST) / counter->weight;
}

static uint32_t hot_after(const weft_engine *engine)
{
    if (engine->options.is_stressed)
        return 1;
    return engine->options.thread_count > 1 ? HOT_IN_BACKGROUND : HOT;
}

void start_ticking(profile *counted)
{
    for (uint32_t i = 0; i < counted->counts.shape.tick_count; i++)
        tick_grant(&counted->counts.ticks[i], interval_of(counted, &counted->counts.ticks[i]));
}

static void age_table(target_table *table, uint32_t divisor)
{
    for (uint32_t i = 0; i < TARGET_TABLE_SIZE; i++)
        table->entries[i].count = table->entries[i].count / divisor;
}

/* What is left stands for the work of one tick, so a few new ticks outweigh it. */
void age_profile(profile *counted)
{
    const counters *counts = &counted->counts;
    uint32_t divisor = MAX(counted->heat, 1);
    for (uint32_t i = 0; i < counts->shape.tick_count; i++) {
        tick *counter = &counts->ticks[i];
        counter->granted = (tick_count(counter) + divisor - 1) / divisor;
        counter->remaining = 0;
    }
    for (uint32_t i = 0; i < counts->shape.edge_count; i++)
        counts->edges[i] = (counts->edges[i] + divisor - 1) / divisor;
    for (uint32_t i = 0; i < counts->shape.table_count; i++)
        age_table(&counts->tables[i], divisor);
    counted->heat = counted->loop_heat = 0;
    counted->is_aged = true;
    start_ticking(counted);
}

bool has_been_hot(const profile *counted)
{
    double work = 0;
    for (uint32_t i = 0; i < counted->counts.shape.tick_count; i++)
        work += (double)tick_count(&counted->counts.ticks[i]) * counted->counts.ticks[i].weight;
    return counted->is_aged || counted->heat >= HOT_IN_BACKGROUND ||
           work >= (double)HOT_IN_BACKGROUND * RUNS_PER_TICK * (counted->size + FIXED_COST);
}

static void ask_for(profile *counted, job_goal goal, uint32_t loop)
{
    compile_job *job = find_job(counted->owner, goal);
    if (job) {
        if (job->is_waiting && counted->heat >= OVERDUE) {
            take_job(job);
            weft_error_free(run_job(job));
        }
        return;
    }
    job = job_new(counted->owner, goal);
    if (!job)
        return;
    job->profile = counted;
    job->loop = loop;
    job->may_widen = counted->loop_count == 0;
    run_job_soon(job);
}

static bool is_optimized(const function_record *record)
{
    return record->code && record->code->is_optimized;
}

/* Returns whether the function is hot. */
static bool count_tick(profile *counted, uint32_t index)
{
    tick *counter = &counted->counts.ticks[index];
    tick_grant(counter, interval_of(counted, counter));
    return ++counted->heat >= hot_after(counted->owner->engine) && !counted->has_failed;
}

static weft_error *take_fault(profile *counted)
{
    weft_error *fault = counted->fault;
    counted->fault = NULL;
    return fault;
}

weft_error *on_entry_tick(profile *counted)
{
    function_record *record = counted->owner;
    engine_lock(record->engine);
    if (count_tick(counted, 0) && !is_optimized(record))
        ask_for(counted, GOAL_OPTIMIZED, 0);

    /* No frame keeps the profile, so only the function's latest is sure to be there still. */
    weft_error *fault = record->profile ? take_fault(record->profile) : NULL;
    engine_unlock(record->engine);
    return fault;
}

/* The quick frame stays beneath a loop entry, so tail calls must not lead back to quick code. */
static void on_hot_loop(profile *counted, uint32_t index)
{
    const function_record *record = counted->owner;
    tick *entry = &counted->counts.ticks[0];
    if (record->profile == counted && record->code && !is_optimized(record)) {
        if (tick_count(entry) > 1 || counted->has_tail_calls) {
            ask_for(counted, GOAL_OPTIMIZED, 0);
            counted->loop_heat = counted->heat + hot_after(record->engine);
            return;
        }
        tick_grant(entry, 0);
    }
    if (counted->heat >= counted->loop_heat && counted->counts.ticks[index].can_be_entered)
        ask_for(counted, GOAL_LOOP_ENTRY, index);
}

uint64_t on_loop_tick(uint64_t index)
{
    profile *counted = calling_frame().code->profile;
    weft_engine *engine = counted->owner->engine;
    engine_lock(engine);
    if (!counted->loop_entries[index] && count_tick(counted, (uint32_t)index))
        on_hot_loop(counted, (uint32_t)index);

    const installed_code *code = counted->loop_entries[index];
    if (code) {
        tick_grant(&counted->counts.ticks[index],
                   engine->options.is_stressed ? 1 : TURNS_BEFORE_ENTRY);
        engine->statistics[STATISTIC_OSR_ENTRIES]++;
    }
    weft_error *fault = take_fault(counted);
    engine_unlock(engine);
    if (fault)
        weft_raise(fault);
    return code ? (uintptr_t)&code->entrance.address : 0;
}

/* Each entry that is not enough doubles the wait for the next. */
void offer_loop_entry(installed_code *code)
{
    enum { LONGEST_DOUBLING = 20 };
    profile *counted = code->profile;
    counted->loop_entries[code->loop] = code;
    counted->loop_count++;
    counted->loop_heat = counted->heat + (hot_after(code->owner->engine)
                                          << MIN(counted->loop_count, LONGEST_DOUBLING));
    tick_grant(&counted->counts.ticks[code->loop], 0);
}
