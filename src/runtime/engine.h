/* The engine's record, which all of the runtime shares. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "base/vector.h"
#include "codegen/target.h"
#include "opt/speculation.h"
#include "runtime/code/space.h"

#include <pthread.h>
#include <stdio.h>

#define STATISTICS(X)                         \
    X(COMPILE_NANOSECONDS, "compile.seconds") \
    X(COMPILE_FUNCTIONS, "compile.functions") \
    X(COMPILE_OPTIMIZED, "compile.optimized") \
    X(CACHE_FUNCTIONS, "cache.functions")     \
    X(CODE_BYTES, "code.bytes")               \
    X(CODE_FREED, "code.freed")               \
    X(THREAD_BLOCKS, "thread.blocks")         \
    X(INLINE_DIRECT, "inline.direct")         \
    X(INLINE_GUARDED, "inline.guarded")       \
    X(GUARD_FAILED, "guard.failed")           \
    X(SPLIT_BLOCKS, "split.blocks")           \
    X(OSR_ENTRIES, "osr.entries")             \
    X(DEOPT_COUNT, "deopt.count")             \
    X(RECOUNTS, "profile.recounts")

typedef enum statistic_id {
#define X(id, name) STATISTIC_##id,
    STATISTICS(X)
#undef X
        STATISTIC_COUNT
} statistic_id;

typedef struct engine_options {
    weft_tier tier;
    weft_layout layout;
    uint32_t thread_count;
    uint64_t disabled_steps; /* a bit for each row of the pipeline */
    bool is_interruptible;
    bool is_stressed;
    bool is_profiling;
    bool hides_frames; /* from foreign unwinders */
    weft_inlining_callback *report;
    void *report_data;
    enum { CHECK_NOTHING, CHECK_SMALL_FUNCTIONS, CHECK_EVERYTHING } checking;
    observer *observer;
} engine_options;

/* The runtime's functions that compiled code calls as it does any in C. */
typedef enum hook_id {
    HOOK_LOOP_TICK,
    HOOK_FAILED_GUESS,
    HOOK_FAILED_CHECK,
    HOOK_STRESS,
    HOOK_THROW,
    HOOK_RETHROW,
    HOOK_SENTINEL,
    HOOK_COUNT,
} hook_id;

enum { MOST_WORKERS = 7 };

/* The threads that compile in the background. */
typedef struct worker_pool {
    pthread_t threads[MOST_WORKERS];
    uint32_t count;
    uint32_t idle_count;
    bool is_closing;
    pthread_cond_t has_work;
} worker_pool;

struct weft_engine {
    engine_options options;
    _Atomic uint64_t statistics[STATISTIC_COUNT];
    uintptr_t *routine_cells; /* by runtime_routine */
    runtime_hook hooks[HOOK_COUNT];
    _Atomic bool has_assumptions;
    _Atomic(struct unwinding_offer *) unwinding;
    _Atomic uint64_t stress_count;

    _Atomic uint64_t epoch; /* advances whenever code is retired */

    /* Held, before `lock`, around each callback that is not thread-safe. */
    pthread_mutex_t callback_lock;

    /* Guards all that follows, and the engine's functions. Never held across a build callback. */
    pthread_mutex_t lock;
    _Atomic(const struct system_thread *) calling_back; /* with that lock; mostly NULL */
    void (*wait_for_lock)(weft_engine *engine); /* a pointer, so that weft-inspect can call it */
    code_space space;
    linked_list functions;
    uint32_t declared_count;
    _Atomic uint32_t destroyed_count; /* of functions; it may wrap around */
    linked_list assumptions;
    linked_list failure_sites;
    uint64_t clock; /* advances with each discard, and each wait for the builders */
    FILE *perf_map; /* mostly NULL */

    linked_list jobs; /* to compile, whether they run or wait */
    pthread_cond_t has_built;
    linked_list precompile_queue; /* functions that may soon be called, the likeliest first */
    uint64_t
        quick_work; /* the instructions that callers have waited for the quick tier to compile */
    worker_pool workers;
    linked_list spare_workspaces;
    uint32_t spare_count;

    linked_list retired; /* code that nothing enters any more */
    uint32_t retired_count;
    bool is_closing;     /* so that none of its code is running */
    uint32_t reclaim_at; /* the `retired_count` at which it is worth looking for unused code */
    linked_list unused;  /* resources that only a job may still use */

    struct saved_profile *saved; /* or NULL */
    arena memory;                /* holds that and the signatures */
    string_map signature_indices;
    VECTOR(const weft_signature *) signatures;

    list_link in_process;
};

static inline void engine_lock(weft_engine *engine)
{
    if (UNLIKELY(pthread_mutex_trylock(&engine->lock)))
        engine->wait_for_lock(engine);
}

static inline void engine_unlock(weft_engine *engine)
{
    pthread_mutex_unlock(&engine->lock);
}

void engine_initialize_locks(weft_engine *engine);
