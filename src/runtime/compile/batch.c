/* Work that the engine's threads share, by taking the jobs of a list in turn. */
#include "os/threads.h"
#include "runtime/compile/compile.h"

enum { MOST_HELPERS = 63, JOBS_PER_HELPER = 2, SMALLEST_BATCH = 16 };

typedef struct batch {
    weft_job_callback *job;
    void *data;
    _Atomic uint64_t next;

    /* The error is that of the first job in the list to fail, however the threads run. */
    pthread_mutex_t lock;
    _Atomic uint32_t failed_index;
    weft_error *error;
} batch;

static void record_failure(batch *work, uint32_t index, weft_error *error)
{
    pthread_mutex_lock(&work->lock);
    if (index < work->failed_index) {
        work->failed_index = index;
        SWAP(work->error, error);
    }
    pthread_mutex_unlock(&work->lock);
    weft_error_free(error);
}

static void *take_jobs(void *data)
{
    batch *work = data;
    for (uint64_t index = work->next++; index < work->failed_index; index = work->next++) {
        weft_error *error = work->job((uint32_t)index, work->data);
        if (error)
            record_failure(work, (uint32_t)index, error);
    }
    return NULL;
}

weft_error *weft_engine_share_work(weft_engine *engine, uint32_t count, weft_job_callback *job,
                                   void *data)
{
    batch work = {job, data, .lock = PTHREAD_MUTEX_INITIALIZER, .failed_index = count};
    uint32_t wanted = engine ? engine->options.thread_count - 1 : 0;
    wanted = MIN(wanted, MIN(count / JOBS_PER_HELPER, MOST_HELPERS));

    pthread_t helpers[MOST_HELPERS];
    uint32_t started = 0;
    while (started < wanted && os_start_thread(&helpers[started], take_jobs, &work))
        started++;
    take_jobs(&work);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    return work.error;
}

typedef struct function_list {
    weft_function *const *items;
    uint32_t count;
} function_list;

static weft_error *compile_listed(uint32_t index, void *data)
{
    const function_list *listed = data;
    return ensure_compiled(record_of(listed->items[index]), listed->count >= SMALLEST_BATCH);
}

/* Callbacks that are not thread-safe run on the caller's thread, before any helper starts. */
weft_error *weft_compile(weft_function *const *functions, uint32_t count)
{
    function_list listed = {functions, count};
    uint32_t shared_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!functions[i])
            return missing_function_error();
        bool is_shared = functions[i]->flags & WEFT_FUNCTION_THREAD_SAFE;
        weft_error *error = is_shared ? NULL : compile_listed(i, &listed);
        if (error)
            return error;
        shared_count += is_shared;
    }
    weft_engine *engine = shared_count > 1 ? record_of(functions[0])->engine : NULL;
    return weft_engine_share_work(engine, count, compile_listed, &listed);
}
