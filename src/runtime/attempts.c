#include "runtime/attempts.h"

#include "runtime/compile.h"
#include "runtime/foresight.h"
#include "runtime/signals.h"

#include <stdlib.h>

/* ---- Workspaces: the memory of one compilation, kept warm for the next ---- */

static void free_workspace(workspace *room)
{
    arena_free(&room->memory);
    arena_free(&room->scratch);
    free(room);
}

static void return_workspace(weft_engine *engine, workspace *room)
{
    if (engine->spare_count > engine->options.thread_count) {
        free_workspace(room);
        return;
    }
    arena_reset(&room->memory);
    arena_reset(&room->scratch);
    list_add(&engine->spare_workspaces, &room->in_engine);
    engine->spare_count++;
}

bool start_attempt(attempt *work)
{
    weft_engine *engine = work->record->engine;
    work->room = list_member(engine->spare_workspaces.first, workspace, in_engine);
    if (work->room) {
        list_remove(&work->room->in_engine);
        engine->spare_count--;
    } else {
        work->room = calloc(1, sizeof *work->room);
    }
    if (work->room) {
        work->room->memory.is_frugal = work->room->scratch.is_frugal = work->is_frugal;
        work->room->memory.is_eager = !work->is_in_background && work->goal == GOAL_FIRST_CODE;
    }
    work->started_at = engine->clock;
    work->is_building = work->is_in_background;
    return work->room;
}

void free_workspaces(weft_engine *engine)
{
    for_each_member (spare, &engine->spare_workspaces, workspace, in_engine)
        free_workspace(spare);
}

/* ---- Attempts ---- */

attempt *attempt_new(function_record *record, attempt_goal goal)
{
    attempt *work = malloc(sizeof *work);
    if (!work)
        return NULL;
    *work = (attempt){.record = record, .goal = goal, .thread = pthread_self()};
    list_add(&record->engine->attempts, &work->in_engine);
    return work;
}

void end_building(attempt *work)
{
    if (work->is_building)
        pthread_cond_broadcast(&work->record->engine->has_built);
    work->is_building = false;
}

void attempt_free(attempt *work)
{
    weft_engine *engine = work->record->engine;
    end_building(work);
    if (work->is_early)
        pthread_cond_broadcast(&engine->has_built);
    if (work->room)
        return_workspace(engine, work->room);
    if (work->is_counting && work->profile)
        release_resource(engine, &work->profile->lifetime);
    list_remove(&work->in_engine);
    free(work);
}

attempt *find_attempt(const function_record *record, attempt_goal goal)
{
    for_each_member (work, &record->engine->attempts, attempt, in_engine)
        if (work->record == record && work->goal == goal)
            return work;
    return NULL;
}

static bool has_builder_since(const weft_engine *engine, uint64_t time)
{
    for_each_member (work, &engine->attempts, attempt, in_engine)
        if (work->is_building && work->started_at < time &&
            !pthread_equal(work->thread, pthread_self()))
            return true;
    return false;
}

/* What is dropped here is asked for again, if it still runs. */
void wait_for_builders(weft_engine *engine)
{
    for_each_member (work, &engine->attempts, attempt, in_engine)
        if (work->is_waiting && !work->fn)
            attempt_free(work);
    while (engine->foreseen.first)
        list_remove(engine->foreseen.first);
    uint64_t now = ++engine->clock;
    while (has_builder_since(engine, now))
        pthread_cond_wait(&engine->has_built, &engine->lock);
}

/* An attempt that ran is left as it is, since its arena may be in any state. */
void forget_other_attempts(weft_engine *engine)
{
    for_each_member (work, &engine->attempts, attempt, in_engine) {
        if (work->is_waiting)
            attempt_free(work);
        else if (!pthread_equal(work->thread, pthread_self()))
            list_remove(&work->in_engine);
    }
}

/* ---- Workers ---- */

void take_attempt(attempt *work)
{
    work->is_waiting = false;
    work->thread = pthread_self();
}

/* Code goes on ticking while it waits, the more the less it costs to compile. */
static attempt *hottest_waiting(const weft_engine *engine)
{
    attempt *hottest = NULL;
    uint32_t most = 0;
    for_each_member (work, &engine->attempts, attempt, in_engine) {
        if (!work->is_waiting)
            continue;
        uint32_t heat = work->profile ? work->profile->heat : UINT32_MAX;
        if (heat >= most) {
            hottest = work;
            most = heat;
        }
    }
    return hottest;
}

static void *work_in_background(void *data)
{
    weft_engine *engine = data;
    worker_pool *workers = &engine->workers;
    engine_lock(engine);
    while (!workers->is_closing) {
        attempt *work = hottest_waiting(engine);
        work = work ? work : attempt_foreseen(engine);
        if (work) {
            take_attempt(work);
            work->is_in_background = true;
            weft_error_free(carry_out(work));
        } else {
            workers->idle_count++;
            pthread_cond_wait(&workers->has_work, &engine->lock);
            workers->idle_count--;
        }
    }
    engine_unlock(engine);
    return NULL;
}

static bool may_start_worker(const weft_engine *engine)
{
    return engine->workers.count < MIN(engine->options.thread_count - 1, MOST_WORKERS);
}

bool are_workers_busy(const weft_engine *engine)
{
    const worker_pool *workers = &engine->workers;
    return workers->count &&
           (hottest_waiting(engine) || (!workers->idle_count && !may_start_worker(engine)));
}

bool call_worker(weft_engine *engine)
{
    worker_pool *workers = &engine->workers;
    if (workers->idle_count)
        pthread_cond_signal(&workers->has_work);
    else if (may_start_worker(engine))
        workers->count +=
            start_deaf_thread(&workers->threads[workers->count], work_in_background, engine);
    return workers->count > 0;
}

void stop_workers(weft_engine *engine)
{
    worker_pool *workers = &engine->workers;
    engine_lock(engine);
    workers->is_closing = true;
    pthread_cond_broadcast(&workers->has_work);
    engine_unlock(engine);
    for (uint32_t i = 0; i < workers->count; i++)
        pthread_join(workers->threads[i], NULL);

    engine_lock(engine);
    for_each_member (work, &engine->attempts, attempt, in_engine)
        attempt_free(work);
    reclaim_when_due(engine);
    engine_unlock(engine);
}
