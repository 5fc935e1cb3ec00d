#include "runtime/compile/jobs.h"

#include "os/threads.h"
#include "runtime/compile/compile.h"
#include "runtime/compile/precompile.h"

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

bool start_job(compile_job *job)
{
    weft_engine *engine = job->record->engine;
    job->workspace = list_member(engine->spare_workspaces.first, workspace, in_engine);
    if (job->workspace) {
        list_remove(&job->workspace->in_engine);
        engine->spare_count--;
    } else {
        job->workspace = calloc(1, sizeof *job->workspace);
    }
    if (job->workspace) {
        job->memory = &job->workspace->memory;
        job->workspace->memory.is_frugal = job->workspace->scratch.is_frugal = job->is_frugal;
        job->workspace->memory.is_eager = !job->is_in_background && job->goal == GOAL_FIRST_CODE;
    }
    job->started_at = engine->clock;
    job->is_building = job->is_in_background;
    return job->workspace;
}

void free_workspaces(weft_engine *engine)
{
    for_each_member (spare, &engine->spare_workspaces, workspace, in_engine)
        free_workspace(spare);
}

/* ---- Jobs ---- */

compile_job *job_new(function_record *record, job_goal goal)
{
    compile_job *job = malloc(sizeof *job);
    if (!job)
        return NULL;
    *job = (compile_job){.record = record, .goal = goal, .thread = pthread_self()};
    list_add(&record->engine->jobs, &job->in_engine);
    return job;
}

void end_building(compile_job *job)
{
    if (job->is_building)
        pthread_cond_broadcast(&job->record->engine->has_built);
    job->is_building = false;
}

void job_free(compile_job *job)
{
    weft_engine *engine = job->record->engine;
    end_building(job);
    if (job->is_precompiling)
        pthread_cond_broadcast(&engine->has_built);
    if (job->workspace)
        return_workspace(engine, job->workspace);
    if (is_counting(job) && job->profile && !job->shares_profile)
        release_resource(engine, &job->profile->lifetime);
    list_remove(&job->in_engine);
    free(job);
}

compile_job *find_job(const function_record *record, job_goal goal)
{
    for_each_member (job, &record->engine->jobs, compile_job, in_engine)
        if (job->record == record && job->goal == goal)
            return job;
    return NULL;
}

static bool has_builder_since(const weft_engine *engine, uint64_t time)
{
    for_each_member (job, &engine->jobs, compile_job, in_engine)
        if (job->is_building && job->started_at < time &&
            !pthread_equal(job->thread, pthread_self()))
            return true;
    return false;
}

/* What is dropped here is asked for again, if it still runs. */
void wait_for_builders(weft_engine *engine)
{
    for_each_member (job, &engine->jobs, compile_job, in_engine)
        if (job->is_waiting && !job->fn)
            job_free(job);
    while (engine->precompile_queue.first)
        list_remove(engine->precompile_queue.first);
    uint64_t now = ++engine->clock;
    while (has_builder_since(engine, now))
        pthread_cond_wait(&engine->has_built, &engine->lock);
}

/* A job that ran is left as it is, since its arena may be in any state. */
void forget_other_jobs(weft_engine *engine)
{
    for_each_member (job, &engine->jobs, compile_job, in_engine) {
        if (job->is_waiting)
            job_free(job);
        else if (!pthread_equal(job->thread, pthread_self()))
            list_remove(&job->in_engine);
    }
}

/* ---- Workers ---- */

void take_job(compile_job *job)
{
    job->is_waiting = false;
    job->thread = pthread_self();
}

/* Code goes on ticking while it waits, the more the less it costs to compile. */
static compile_job *hottest_waiting(const weft_engine *engine)
{
    compile_job *hottest = NULL;
    uint32_t most = 0;
    for_each_member (job, &engine->jobs, compile_job, in_engine) {
        if (!job->is_waiting)
            continue;
        uint32_t heat = job->profile ? job->profile->heat : UINT32_MAX;
        if (heat >= most) {
            hottest = job;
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
        compile_job *job = hottest_waiting(engine);
        job = job ? job : next_precompile_job(engine);
        if (job) {
            take_job(job);
            job->is_in_background = true;
            weft_error_free(run_job(job));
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
            os_start_thread(&workers->threads[workers->count], work_in_background, engine);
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
    for_each_member (job, &engine->jobs, compile_job, in_engine)
        job_free(job);
    reclaim_when_due(engine);
    engine_unlock(engine);
}
