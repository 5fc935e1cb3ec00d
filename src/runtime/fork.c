/* Every engine is locked across a fork, so that the child finds it whole. What other threads were
 * compiling is lost to the child, which compiles it again when it is needed. */
#include "runtime/fork.h"

#include "runtime/compile/jobs.h"

static struct {
    pthread_once_t once;
    pthread_mutex_t lock;
    linked_list engines;
} process = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

static void before_fork(void)
{
    pthread_mutex_lock(&process.lock);
    for_each_member (engine, &process.engines, weft_engine, in_process) {
        engine_lock(engine);
        space_before_fork(&engine->space);
    }
    stacks_before_fork();
}

static void after_fork(bool is_child)
{
    stacks_after_fork(is_child);
    for_each_member (engine, &process.engines, weft_engine, in_process) {
        space_after_fork(&engine->space, is_child);
        engine_unlock(engine);
        if (is_child) {
            engine_initialize_locks(engine);
            forget_other_jobs(engine);
        }
    }
    pthread_mutex_unlock(&process.lock);
}

static void in_parent(void)
{
    after_fork(false);
}

static void in_child(void)
{
    after_fork(true);
}

static void register_handlers(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

void fork_protect(weft_engine *engine)
{
    pthread_once(&process.once, register_handlers);
    pthread_mutex_lock(&process.lock);
    list_add(&process.engines, &engine->in_process);
    pthread_mutex_unlock(&process.lock);
}

void fork_forget(weft_engine *engine)
{
    pthread_mutex_lock(&process.lock);
    list_remove(&engine->in_process);
    pthread_mutex_unlock(&process.lock);
}
