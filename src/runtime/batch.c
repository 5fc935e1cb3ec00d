/* weft_compile: threads take the functions of a list in turn. Those whose callbacks are not
 * thread-safe are left to the caller's thread. */
#include "runtime/compile.h"
#include "runtime/signals.h"

enum { MOST_HELPERS = 63, FUNCTIONS_PER_HELPER = 8 };

typedef struct batch {
    weft_function *const *functions;
    _Atomic uint64_t next;

    /* The error is that of the first function in the list to fail, however the threads run. */
    pthread_mutex_t lock;
    _Atomic uint32_t failed_index;
    weft_error *error;
} batch;

static bool is_thread_safe(const batch *work, uint64_t index)
{
    return work->functions[index]->flags & WEFT_FUNCTION_THREAD_SAFE;
}

static void compile_one(batch *work, uint32_t index)
{
    weft_error *error = ensure_compiled(record_of(work->functions[index]));
    if (!error)
        return;
    pthread_mutex_lock(&work->lock);
    if (index < work->failed_index) {
        work->failed_index = index;
        SWAP(work->error, error);
    }
    pthread_mutex_unlock(&work->lock);
    weft_error_free(error);
}

static void *compile_shared(void *data)
{
    batch *work = data;
    for (uint64_t index = work->next++; index < work->failed_index; index = work->next++)
        if (is_thread_safe(work, index))
            compile_one(work, (uint32_t)index);
    return NULL;
}

weft_error *weft_compile(weft_function *const *functions, uint32_t count)
{
    if (count == 0)
        return NULL;
    batch work = {functions, .lock = PTHREAD_MUTEX_INITIALIZER, .failed_index = count};
    uint32_t wanted = record_of(functions[0])->engine->options.thread_count - 1;
    wanted = MIN(wanted, MIN(count / FUNCTIONS_PER_HELPER, MOST_HELPERS));

    pthread_t helpers[MOST_HELPERS];
    uint32_t started = 0;
    while (started < wanted && start_deaf_thread(&helpers[started], compile_shared, &work))
        started++;
    for (uint32_t i = 0; i < work.failed_index; i++)
        if (!is_thread_safe(&work, i))
            compile_one(&work, i);
    compile_shared(&work);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    return work.error;
}
